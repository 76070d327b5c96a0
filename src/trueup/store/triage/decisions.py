"""Decisions, incidents, approvals and the journal of writes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime

from sqlalchemy import (
    Connection,
    select,
)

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
from trueup.store.triage import audit

LIVE_APPROVALS = (ApprovalState.PENDING, ApprovalState.APPROVED)


decisions = RecordTable("decisions", Decision, key="id", order="id", indexed=["finding_id"])
incidents = RecordTable("incidents", Incident, key="name", order="opened_at")
approvals = RecordTable(
    "approvals", Approval, key="id", order="requested_at", indexed=["finding_id", "state"]
)
writes = RecordTable(
    "writes", Write, key="id", order="started_at", indexed=["finding_id", "started_at", "state"]
)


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
    for decision in decisions.among(connection, decisions.c.finding_id, finding_ids):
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
