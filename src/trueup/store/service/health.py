"""What the service knows of itself: workers, watched targets, failures, alarms and the canary.

A repeating task calls `note_failure` or `note_success`, and `service.alarms` turns lasting failures
into alarms. A bookmark is a named value that all processes share.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Connection, Table, Text, bindparam, select

from trueup.model.clock import now
from trueup.model.drift.scan import Coverage
from trueup.store.record_table import RecordTable
from trueup.store.schema import UtcTime, metadata
from trueup.store.statements import upsert

_SKIPPED_CODE = "skipped code"  # a bookmark


@dataclass(frozen=True, slots=True)
class Worker:
    id: str
    host: str
    lanes: tuple[str, ...]
    started_at: datetime
    seen_at: datetime


@dataclass(frozen=True, slots=True)
class WatchedTarget:
    """A target that is on a schedule, whether or not it has been scanned yet."""

    target: str
    account: str | None  # whose limits its scans count against
    since: datetime
    stale_seconds: float
    complete_at: datetime | None = None
    tried: bool = False  # until then, nobody knows what it declares


@dataclass(frozen=True, slots=True)
class OngoingFailure:
    """Something that has failed on each try since it last worked."""

    name: str  # `channel NAME`, `events`, ...
    error: str
    since: datetime
    failures: int
    last_at: datetime


@dataclass(frozen=True, slots=True)
class Alarm:
    name: str
    message: str
    since: datetime


@dataclass(frozen=True, slots=True)
class CanaryRun:
    id: str
    resource: str
    who: str
    started_at: datetime
    deadline: datetime
    prompted: bool = False  # it asked for its own scan, so it says nothing of events or schedules
    workspace: str | None = None
    account: str | None = None
    region: str | None = None
    original: str | None = None  # the tag's value; set before the change is made
    changed_at: datetime | None = None
    finding_id: str | None = None
    detected_at: datetime | None = None
    delivered_at: datetime | None = None
    failure: str | None = None
    finished_at: datetime | None = None  # once the resource is as it was

    @property
    def passed(self) -> bool:
        return self.delivered_at is not None and self.failure is None

    def seconds_to(self, moment: datetime | None) -> float | None:
        return (moment - self.changed_at).total_seconds() if moment and self.changed_at else None


bookmarks = Table(
    "bookmarks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)
# Events that led to a scan: a repeat is known by its id, and the record says who did it.
sightings = Table(
    "sightings",
    metadata,
    Column("target", Text, primary_key=True),
    Column("event_id", Text, primary_key=True),
    Column("at", UtcTime, nullable=False, index=True),
    Column("record", JSON),
)

workers = RecordTable("workers", Worker, key="id", order="started_at")
watched = RecordTable("watched", WatchedTarget, key="target", order="target")
troubles = RecordTable("troubles", OngoingFailure, key="name", order="since")
alarms = RecordTable("alarms", Alarm, key="name", order="since")
canary_runs = RecordTable("canary_runs", CanaryRun, key="id", order="started_at")
_BOOKMARK = select(bookmarks.c.value).where(bookmarks.c.name == bindparam("name"))
_SET_BOOKMARK = upsert(bookmarks)


def bookmark(connection: Connection, name: str) -> Any:
    return connection.scalar(_BOOKMARK, {"name": name})


def set_bookmark(connection: Connection, name: str, value: Any) -> None:
    connection.execute(_SET_BOOKMARK, {"name": name, "value": value})


def note_skipped_code(connection: Connection, entries: Iterable[Coverage]) -> None:
    """It is no target, so it has no scan and never goes stale. The latest list replaces all."""
    listed = [[entry.target, entry.reason, bool(entry.open_gaps)] for entry in entries]
    set_bookmark(connection, _SKIPPED_CODE, listed)


def skipped_code(connection: Connection) -> list[tuple[str, str, bool]]:
    """The name of each piece of code that is not scanned, why, and whether that is a gap."""
    return [tuple(entry) for entry in bookmark(connection, _SKIPPED_CODE) or ()]


def note_failure(connection: Connection, name: str, error: str) -> None:
    if earlier := troubles.get(connection, name):
        troubles.set(connection, name, error=error, failures=earlier.failures + 1, last_at=now())
    else:
        troubles.add(connection, OngoingFailure(name, error, now(), 1, now()))


def note_success(connection: Connection, name: str) -> None:
    troubles.remove(connection, name)


def latest_canaries(connection: Connection, most: int) -> list[CanaryRun]:
    return canary_runs.newest(connection, most)


def unfinished_canaries(connection: Connection) -> list[CanaryRun]:
    return canary_runs.where(connection, canary_runs.c.finished_at.is_(None))


def canaries_since(connection: Connection, since: datetime) -> list[CanaryRun]:
    return canary_runs.where(connection, canary_runs.c.started_at >= since)


def canary_failure(connection: Connection) -> str | None:
    """Why the latest run that has an outcome failed, if it did."""
    row = canary_runs.c
    decided = select(row.failure).where(row.failure.is_not(None) | row.delivered_at.is_not(None))
    failure: str | None = connection.scalar(decided.order_by(row.started_at.desc()).limit(1))
    return failure


def lasting_failures(connection: Connection, tries: int, since: datetime) -> list[OngoingFailure]:
    """What has failed at least `tries` times, starting no later than `since`."""
    return troubles.where(connection, troubles.c.failures >= tries, troubles.c.since <= since)


def alarm_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(alarms.c.name)))


def end_alarm(connection: Connection, name: str) -> None:
    alarms.remove(connection, name)


def worker_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(workers.c.id)))


def has_worker_since(connection: Connection, since: datetime) -> bool:
    query = select(workers.c.id).where(workers.c.seen_at > since)
    return connection.scalar(query.limit(1)) is not None


def remove_worker(connection: Connection, worker_id: str) -> None:
    workers.remove(connection, worker_id)


def remove_workers_silent_since(connection: Connection, since: datetime) -> None:
    workers.delete(connection, workers.c.seen_at < since)


def has_workers(connection: Connection, lane: str) -> bool:
    return any(lane in worker.lanes for worker in workers.where(connection))
