"""Figures about the whole store, for the metrics and the health checks."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal, select

from trueup.model.clock import now
from trueup.model.drift.finding import Severity, Status
from trueup.store.schema import findings, targets
from trueup.store.service import jobs
from trueup.store.service.health import Alarm, alarms, canary_runs, watched, workers


def ping(connection: Connection) -> None:
    """Raise if the store does not answer."""
    connection.execute(select(literal(1)))


def unresolved_findings(connection: Connection) -> dict[tuple[Severity, str, str], int]:
    """How many there are of each severity, kind and status."""
    row = findings.c
    counts = _grouped(
        connection, [row.severity, row.kind, row.status], row.status != Status.RESOLVED
    )
    levels = list(Severity)
    return {(levels[rank], kind, status): n for (rank, kind, status), n in counts.items()}


def overdue_findings(connection: Connection) -> int:
    late = (findings.c.status == Status.OPEN, findings.c.due <= now())
    return connection.scalar(select(func.count()).where(*late)) or 0


def targets_by_status(connection: Connection) -> dict[tuple[str, ...], int]:
    return _grouped(connection, [targets.c.status])


def unchecked_since(connection: Connection) -> datetime | None:
    """Since when the longest-waiting watched target has had no complete scan."""
    oldest: datetime | None = connection.scalar(
        select(func.min(func.coalesce(watched.c.complete_at, watched.c.since)))
    )
    return oldest


def unfinished_jobs(connection: Connection) -> dict[tuple[str, ...], int]:
    """How many there are in each lane and state."""
    row = jobs.table.c
    return _grouped(connection, [row.lane, row.state], row.state != jobs.JobState.DONE)


def workers_seen_since(connection: Connection, since: datetime) -> int:
    return workers.count(connection, workers.c.seen_at > since)


def oldest_alarms(connection: Connection, most: int) -> list[Alarm]:
    first = select(alarms.c.name).order_by(alarms.c.since).limit(most)
    return alarms.where(connection, alarms.c.name.in_(first))


def last_canary_pass(connection: Connection) -> datetime | None:
    last: datetime | None = connection.scalar(select(func.max(canary_runs.c.delivered_at)))
    return last


def _grouped(
    connection: Connection, by: Sequence[ColumnElement[Any]], *conditions: ColumnElement[bool]
) -> dict[tuple[Any, ...], int]:
    query = select(*by, func.count()).where(*conditions).group_by(*by)
    return {tuple(row[:-1]): row[-1] for row in connection.execute(query)}
