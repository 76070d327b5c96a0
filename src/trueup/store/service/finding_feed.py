"""Queries that tell the service's jobs what has happened to findings and approvals."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from trueup.model.clock import now
from trueup.model.drift.decision import ApprovalState, Verb, WriteState
from trueup.model.drift.finding import Finding, Kind, Status
from trueup.store.drift.findings import matching
from trueup.store.schema import finding_events, findings
from trueup.store.service import notices
from trueup.store.triage.decisions import approvals, decisions, writes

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


def approval_ids(connection: Connection) -> dict[str, str]:
    """The approvals that have been given and not yet used, by finding, with spaces between."""
    standing = approvals.where(connection, approvals.c.state == ApprovalState.APPROVED)
    ids: dict[str, list[str]] = {}
    for approval in standing:
        ids.setdefault(approval.finding_id, []).append(approval.id)
    return {finding_id: " ".join(given) for finding_id, given in ids.items()}


def has_write_in(connection: Connection, states: Collection[WriteState]) -> bool:
    query = select(writes.c.id).where(writes.c.state.in_(states))
    return connection.scalar(query.limit(1)) is not None


def has_break_glass_since(connection: Connection, since: datetime) -> bool:
    query = select(decisions.c.id).where(
        decisions.c.verb == Verb.BREAK_GLASS, decisions.c.at > since
    )
    return connection.scalar(query.limit(1)) is not None


def written_unattended_since(connection: Connection, since: datetime) -> list[str]:
    """The finding of each such write."""
    query = select(writes.c.finding_id).where(writes.c.unattended, writes.c.started_at > since)
    return list(connection.scalars(query))
