"""Tell the person who logged a change what their entry covers."""

from collections.abc import Sequence

from trueup.model.drift.change_records import records_of
from trueup.model.drift.finding import Finding, Status
from trueup.model.drift.suppression import Suppression
from trueup.report.wording import lines_of


def entry_lines(entry: Suppression, drift: Sequence[Finding]) -> list[str]:
    """`drift` is all that the entry's resource has."""
    lines = []
    if not entry.covered:
        lines.append("It will cover what the next complete scan finds new on this resource.")
    for finding in drift:
        lines += [f"Covers {finding.id}: {line}" for line in lines_of(finding, entry.covered)]
    for finding in drift:
        others = {r.key for r in records_of(finding) if r.status is Status.OPEN}
        left_out = lines_of(finding, others - entry.covered.keys())
        lines += [f"Still open, unless you log {finding.id}: {line}" for line in left_out]
    return lines
