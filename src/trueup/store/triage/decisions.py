"""Decisions, incidents, approvals and the journal of writes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Dialect,
    Integer,
    Table,
    Text,
    TypeDecorator,
    select,
)

from trueup.model.batches import batches
from trueup.model.clock import timestamp
from trueup.model.drift.decision import (
    Action,
    Approval,
    ApprovalState,
    Decision,
    Incident,
    Verb,
    Write,
    WriteState,
)
from trueup.model.drift.finding import SeenValue
from trueup.store.record_table import RecordTable
from trueup.store.schema import UtcTime, metadata
from trueup.store.triage import audit

LIVE_APPROVALS = (ApprovalState.PENDING, ApprovalState.APPROVED)


class JsonRecords(TypeDecorator[Any]):
    """A JSON column that holds dataclasses of the given shape, under their stored names."""

    impl = JSON
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._adapter = TypeAdapter(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return self._adapter.dump_python(self._adapter.validate_python(value), mode="json")


_decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding_id", Text, nullable=False, index=True),
    Column("at", UtcTime, nullable=False),
    Column("who", Text, nullable=False),
    Column("verb", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("until", UtcTime),
    Column("sighting", Text, key="finding_hash", nullable=False),
    Column("covered", JsonRecords(dict[str, SeenValue]), nullable=False, server_default="{}"),
)

_incidents = Table(
    "incidents",
    metadata,
    Column("name", Text, primary_key=True),
    Column("who", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("opened_at", UtcTime, nullable=False),
    Column("closed_at", UtcTime),
)

_approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("finding_id", Text, nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("lines", JSON, nullable=False),
    Column("attributes", JSON, nullable=False),
    Column("overrides", JSON, nullable=False),
    Column("requested_by", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("requested_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("decided_by", Text),
    Column("ticket", Text),
    Column("ticket_url", Text),
    Column("comment", Text, nullable=False, server_default=""),
    Column("obstacle", Text, nullable=False, server_default=""),
    Column("write_id", Text),
)

_writes = Table(
    "writes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("finding_id", Text, nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("account", Text),
    Column("who", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("unattended", Boolean, nullable=False),
    Column("started_at", UtcTime, nullable=False, index=True),
    Column("attributes", JSON, nullable=False),
    Column("removed", JSON),
    Column("state", Text, nullable=False, index=True),
    Column("finished_at", UtcTime),
)

decisions = RecordTable[Decision](_decisions, Decision, "id")
incidents = RecordTable[Incident](_incidents, Incident, "opened_at")
approvals = RecordTable[Approval](_approvals, Approval, "requested_at")
writes = RecordTable[Write](_writes, Write, "started_at")


def record(connection: Connection, decision: Decision) -> None:
    """Keep a decision with its finding, and in the audit trail."""
    decisions.add(connection, decision)
    detail = {"detail": decision.detail, "until": decision.until and timestamp(decision.until)}
    entry = audit.AuditEntry(
        decision.who,
        "decision",
        decision.verb,
        decision.finding_id,
        decision.reason,
        {key: value for key, value in detail.items() if value},
    )
    audit.append(connection, entry)


def about(connection: Connection, finding_ids: Collection[str]) -> dict[str, list[Decision]]:
    """Each finding's decisions, oldest first, through all of its recurrences."""
    found = defaultdict(list)
    for batch in batches(list(finding_ids)):
        for decision in decisions.where(connection, decisions.c.finding_id.in_(batch)):
            found[decision.finding_id].append(decision)
    return found


def change_covered(
    connection: Connection,
    finding_id: str,
    change: Callable[[Mapping[str, SeenValue]], Mapping[str, SeenValue]],
) -> None:
    """Rewrite what each of a finding's decisions covers."""
    about_it = decisions.c.finding_id == finding_id
    rows = connection.scalars(select(decisions.c.id).where(about_it).order_by(decisions.c.id)).all()
    for row, decision in zip(rows, decisions.where(connection, about_it), strict=True):
        decisions.set(connection, row, covered=change(decision.covered))


def live_approvals(connection: Connection, finding_id: str | None = None) -> list[Approval]:
    """The requests marked pending or approved, for one finding or for all."""
    about = [approvals.c.finding_id == finding_id] if finding_id else []
    return approvals.where(connection, approvals.c.state.in_(LIVE_APPROVALS), *about)


def lapsed_approvals(connection: Connection, at: datetime) -> list[Approval]:
    """The requests that are past their time and have not yet been marked expired."""
    is_live = approvals.c.state.in_(LIVE_APPROVALS)
    return approvals.where(connection, is_live, approvals.c.expires_at <= at)


def open_incidents(connection: Connection) -> list[Incident]:
    return incidents.where(connection, incidents.c.closed_at.is_(None))


def writes_of(connection: Connection, finding_id: str) -> list[Write]:
    """Every attempt to change the cloud for this finding, oldest first."""
    return writes.where(connection, writes.c.finding_id == finding_id)


def last_write_of(connection: Connection, finding_id: str) -> Write | None:
    return next(iter(writes.newest(connection, 1, writes.c.finding_id == finding_id)), None)


def writes_in(connection: Connection, states: Collection[WriteState]) -> list[Write]:
    return writes.where(connection, writes.c.state.in_(states))


def reverts_since(connection: Connection, account: str | None, since: datetime) -> list[Write]:
    return writes.where(
        connection,
        writes.c.account == account,
        writes.c.action == Action.REVERT,
        writes.c.started_at > since,
    )


def findings_decided(connection: Connection, verb: Verb) -> set[str]:
    """The ids of the findings that have ever had such a decision."""
    return set(connection.scalars(select(decisions.c.finding_id).where(decisions.c.verb == verb)))
