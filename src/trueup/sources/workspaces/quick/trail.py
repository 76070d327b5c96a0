"""The writes in CloudTrail that a quick scan has not yet looked into."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from trueup.aws.cloudtrail.records import named_ids
from trueup.aws.inventory.digests import BulkReader
from trueup.model.estate.target import Place

DELAY = timedelta(minutes=20)  # CloudTrail delivers in about five
_CLOCK_SKEW = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Writes:
    times: dict[str, list[datetime]]  # by each id or name in a call
    is_complete: bool = True

    def name(self, names: Collection[str], since: datetime, until: datetime | None = None) -> bool:
        """Whether a write in this span names any of these."""
        return any(
            time >= since - _CLOCK_SKEW and (until is None or time <= until + _CLOCK_SKEW)
            for name in names
            for time in self.times.get(name, ())
        )


def writes_in(bulk: BulkReader, places: Collection[Place], checked_at: datetime) -> Writes | None:
    """None if CloudTrail cannot be read."""
    times: dict[str, list[datetime]] = {}
    is_complete = True
    for place in sorted({*places, *(Place(account, None) for account, _ in places)}, key=str):
        history = bulk.events(*place, checked_at - DELAY)
        if history is None:
            return None
        is_complete &= history.complete
        for record in history.records:
            for name in named_ids(record):
                times.setdefault(name, []).append(datetime.fromisoformat(record["eventTime"]))
    return Writes(times, is_complete) if places else None
