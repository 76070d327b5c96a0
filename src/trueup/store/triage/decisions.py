"""Decisions, exceptions, incidents, approvals and the journal of writes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    Table,
    Text,
    TypeDecorator,
    delete,
    select,
    update,
)

from trueup.model.batches import batches
from trueup.model.clock import now, timestamp
from trueup.model.drift.decision import (
    Action,
    Approval,
    ApprovalState,
    Decision,
    DriftException,
    Incident,
    LoggedChange,
    Verb,
    Write,
    WriteState,
    resource_of,
)
from trueup.model.drift.finding import Finding, SeenValue
from trueup.store.record_table import RecordTable
from trueup.store.schema import UtcTime, metadata
from trueup.store.triage import audit

LIVE_APPROVALS = (ApprovalState.PENDING, ApprovalState.APPROVED)


class _JsonRecords(TypeDecorator[Any]):
    """JSON that may be given as dataclasses and times."""

    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return to_jsonable_python(value)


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
    Column("sighting", Text, nullable=False),
    Column("covered", _JsonRecords, nullable=False, server_default="{}"),
)

_exceptions = Table(
    "exceptions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace", Text, nullable=False),
    Column("resource", Text, nullable=False),
    Column("attribute", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("until", UtcTime, nullable=False),
    Column("marks", JSON, nullable=False),
    Column("value", Text),
    Column("older_marks", JSON, nullable=False),
    Column("ended_at", UtcTime, index=True),
    Column("bound_to", _JsonRecords),
    Column("labels", JSON, nullable=False, server_default="{}"),
    Column("covered", _JsonRecords, nullable=False, server_default="{}"),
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

_logged_changes = Table(
    "incident_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("incident", Text, nullable=False, index=True),
    Column("subject", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("resources", _JsonRecords, nullable=False, server_default="[]"),
    Column("covered", _JsonRecords, nullable=False, server_default="{}"),
    Column("older_marks", JSON, nullable=False, server_default="[]"),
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
exceptions = RecordTable[DriftException](_exceptions, DriftException, "created_at")
incidents = RecordTable[Incident](_incidents, Incident, "opened_at")
logged_changes = RecordTable[LoggedChange](_logged_changes, LoggedChange, "id")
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


def live_exceptions(connection: Connection, at: datetime) -> list[DriftException]:
    return exceptions.where(connection, exception_is_live(at))


def exception_is_live(at: datetime) -> ColumnElement[bool]:
    return exceptions.c.ended_at.is_(None) & (exceptions.c.until > at)


def lapsed_exceptions(connection: Connection, at: datetime) -> list[DriftException]:
    """Those that are past their time and have not yet been ended."""
    return exceptions.where(connection, exceptions.c.ended_at.is_(None), exceptions.c.until <= at)


def unended_exceptions_on(connection: Connection, finding: Finding) -> list[DriftException]:
    in_place = exceptions.where(
        connection,
        exceptions.c.ended_at.is_(None),
        exceptions.c.workspace == finding.workspace,
        exceptions.c.resource == resource_of(finding),
    )
    return [exception for exception in in_place if exception.is_on(finding)]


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


def changes_logged_in(connection: Connection, names: Collection[str]) -> list[LoggedChange]:
    return logged_changes.where(connection, logged_changes.c.incident.in_(names))


def in_open_incidents(connection: Connection) -> list[LoggedChange]:
    still_open = select(incidents.c.name).where(incidents.c.closed_at.is_(None))
    return logged_changes.where(connection, logged_changes.c.incident.in_(still_open))


def pin_logged_change(connection: Connection, entry: LoggedChange) -> None:
    """Keep what an entry covers, now that a scan has seen its change."""
    query = update(_logged_changes).where(_is_entry(entry))
    connection.execute(query.values(covered=entry.covered, older_marks=entry.older_marks))


def remove_logged_change(connection: Connection, entry: LoggedChange) -> None:
    connection.execute(delete(_logged_changes).where(_is_entry(entry)))


def _is_entry(entry: LoggedChange) -> ColumnElement[bool]:
    row = logged_changes.c
    return (row.incident == entry.incident) & (row.subject == entry.subject) & (row.at == entry.at)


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


def move_exceptions(
    connection: Connection, moves: Mapping[tuple[str, str], tuple[str, str]]
) -> None:
    """Give live exceptions a new target and resource. Two resources may swap names."""
    if not moves:
        return
    for exception in live_exceptions(connection, now()):
        if moved := moves.get((exception.workspace, exception.resource)):
            exceptions.set(connection, exception.id, workspace=moved[0], resource=moved[1])
