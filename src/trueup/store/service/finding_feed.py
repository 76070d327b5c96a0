"""What has happened to findings, for those who announce it or act on it."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Kind, Status
from trueup.store.drift.findings import matching
from trueup.store.schema import finding_events, findings
from trueup.store.service import notices

_OPEN_DRIFT = (findings.c.status == Status.OPEN, findings.c.kind != Kind.UNAPPLIED)


class FeedEntry(NamedTuple):
    id: int
    finding_id: str
    event: str
    status: str
    kind: str


def newest_id(connection: Connection) -> int:
    """The id of the latest event, or 0."""
    return connection.scalar(select(func.max(finding_events.c.id))) or 0


def after(connection: Connection, event_id: int, most: int) -> list[FeedEntry]:
    row = finding_events.c
    query = select(*(row[name] for name in FeedEntry._fields)).where(row.id > event_id)
    return [FeedEntry(*values) for values in connection.execute(query.order_by(row.id).limit(most))]


def open_drift_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(findings.c.id).where(*_OPEN_DRIFT)))


def newly_overdue(connection: Connection, among: Collection[str] | None = None) -> list[Finding]:
    """Open drift that has missed its deadline, with no notice of that yet."""
    sent = notices.table.c
    escalated = select(sent.id).where(
        sent.subject == findings.c.id,
        sent.news == notices.NoticeKind.OVERDUE,
        sent.created_at >= findings.c.due,
    )
    wanted = [*_OPEN_DRIFT, findings.c.due <= now(), ~escalated.exists()]
    if among is not None:
        wanted.append(findings.c.id.in_(among))
    return matching(connection, *wanted)
