"""What to do about the gaps that keep a scan from exit 0."""

import json

from trueup.model.drift.scan import Gap, ScanResult
from trueup.model.text import join_truncated

_MOST_LINES = 8


def ways_to_mend(result: ScanResult) -> list[str]:
    """Each fix once, and then the lines of trueup.yaml that accept the gaps instead."""
    gaps = [(entry.target, gap) for entry in result.coverage for gap in entry.open_gaps]
    if not gaps:
        return []
    by_fix: dict[str, dict[str, None]] = {}
    for target, gap in gaps:
        by_fix.setdefault(gap.fix, {})[target] = None
    return [
        *(f"{join_truncated(targets)}: {fix}" for fix, targets in by_fix.items()),
        "Or accept what is not checked, in trueup.yaml:",
        "  accepted_gaps:",
        *(f"    - {json.dumps(name, ensure_ascii=False)}" for name in _names(gaps)),
    ]


def _names(gaps: list[tuple[str, Gap]]) -> list[str]:
    """The narrowest names that fit in a few lines. The JSON report has every one."""
    exact = [gap.name_in(target) for target, gap in gaps]
    by_subject = [gap.name_in("*") for _, gap in gaps]
    by_target = [f"{target} *" for target, _ in gaps]
    choices = [list(dict.fromkeys(names)) for names in (exact, by_subject, by_target)]
    return next((names for names in choices if len(names) <= _MOST_LINES), min(choices, key=len))
