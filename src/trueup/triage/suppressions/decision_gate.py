"""The one gate of every decision: it covers only what the person saw.

`require_unchanged` holds a decision to that when it is made, and `covers` when it is applied.
"""

from collections.abc import Collection
from datetime import datetime

from trueup.model.drift.change_records import revision
from trueup.model.drift.finding import ChangeRecord, Finding, SeenValue
from trueup.model.errors import RefusedError


class FindingChangedError(RefusedError):
    """The finding is no longer what the person was shown."""


def require_unchanged(finding: Finding, shown: Collection[str] | None) -> None:
    """Refuse unless the finding's revision is among those `shown`. None means that none was."""
    if shown is not None and revision(finding) not in shown:
        raise FindingChangedError(
            f"{finding.id} has changed since the preview or page that you saw; look again. "
            f"It is now {finding.severity}: {finding.summary}"
        )


def covers(seen: SeenValue | None, record: ChangeRecord, *, after_return: bool = False) -> bool:
    """Whether a decision that saw `seen` of an attribute or element covers it as it now is.

    It must have the same value and be no worse. Drift that went and came back is covered only
    `after_return`.
    """
    if seen is None or seen.mark != record.mark:
        return False
    if record.severity and record.is_worse_than(seen):
        return False
    # A secret that was replaced may have leaked, so its return is not what anyone accepted.
    if record.masked and seen.value_since not in (None, record.value_since):
        return False
    return after_return or record.is_same_occurrence(seen)


def covers_since(seen: SeenValue | None, record: ChangeRecord, decided_at: datetime) -> bool:
    """As `covers`, for a decision that may have been made with another store, and so other ages."""
    if record.ended_at and record.ended_at > decided_at:
        return False
    settled_at = max(decided_at, record.opened_at or decided_at)
    if record.masked and record.value_since and record.value_since > settled_at:
        return False
    return covers(seen, record, after_return=True)
