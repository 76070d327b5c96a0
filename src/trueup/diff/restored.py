"""Whether a value that had drifted is back, for when there is no plan to say so."""

from typing import Any

from trueup.diff.normalise import same
from trueup.model.drift.finding import Change
from trueup.model.paths import split_path, value_at


def is_restored(values: dict[str, Any], change: Change) -> bool:
    """False also where it cannot be told: for a secret, or inside a JSON document."""
    steps = split_path(change.path)
    parents = (value_at(values, steps[:length]) for length in range(1, len(steps)))
    if change.masked or any(isinstance(parent, str) for parent in parents):
        return False
    wanted = change.declared if change.planned else change.recorded
    current = value_at(values, steps)
    if not change.element:
        return same(current, wanted) and not same(current, change.live)
    if not isinstance(current, list | None):
        return False
    has_wanted = wanted is None or any(same(item, wanted) for item in current or ())
    has_drifted = change.live is not None and any(same(item, change.live) for item in current or ())
    return has_wanted and not has_drifted
