"""What the governance report reads of the past."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from trueup.model.drift.decision import Action, Incident, Write
from trueup.model.drift.finding import Category, Finding, FindingEvent, Kind, Severity, Status
from trueup.model.drift.suppression import Suppression
from trueup.store.drift.findings import decode
from trueup.store.schema import claims, finding_events, findings, scans
from trueup.store.statements import Lookup
from trueup.store.triage.decisions import incidents, writes
from trueup.store.triage.suppressions import IS_AN_EXCEPTION, suppressions


class FindingTransition(NamedTuple):
    """One event in a finding's life, and how it was graded afterwards."""

    finding_id: str
    at: datetime
    event: FindingEvent
    status: Status
    kind: Kind
    severity: Severity
    category: Category
    workspace: str
    resource: str


def moves(connection: Connection) -> Iterator[FindingTransition]:
    """Every event in every finding's life, oldest first."""
    resource = func.coalesce(findings.c.address, findings.c.resource_id, findings.c.id)
    query = (
        select(finding_events, findings.c.workspace, resource.label("resource"))
        .join(findings, findings.c.id == finding_events.c.finding_id)
        .order_by(finding_events.c.id)
    )
    levels = list(Severity)
    for row in connection.execute(query):
        grade = (Status(row.status), Kind(row.kind), levels[row.severity], Category(row.category))
        yield FindingTransition(
            row.finding_id, row.at, FindingEvent(row.event), *grade, row.workspace, row.resource
        )


def findings_since(connection: Connection, since: datetime) -> dict[str, Finding]:
    """All that were unresolved at some time since then."""
    recent = (findings.c.status != Status.RESOLVED) | (findings.c.resolved_at >= since)
    rows = connection.execute(select(findings.c.id, findings.c.body).where(recent))
    return {row.id: decode(row.body) for row in rows}


def triggers(connection: Connection, since: datetime) -> dict[str, int]:
    """How many scans each trigger started."""
    query = select(scans.c.trigger, func.count()).where(scans.c.started_at >= since)
    return {row[0]: row[1] for row in connection.execute(query.group_by(scans.c.trigger))}


def places(
    connection: Connection, names: Collection[str] | None = None
) -> dict[str, set[tuple[str, str | None]]]:
    """The accounts and regions in which each target has resources."""
    query = select(claims.c.target, claims.c.account, claims.c.region).distinct()
    found: dict[str, set[tuple[str, str | None]]] = {}
    query = query.where(claims.c.account.is_not(None))
    for target, account, region in Lookup(query, claims.c.target).rows(connection, names):
        found.setdefault(target, set()).add((account, region or None))
    return found


def automatic_reverts(connection: Connection, since: datetime) -> list[Write]:
    unattended = (writes.c.unattended.is_(True), writes.c.action == Action.REVERT)
    return writes.where(connection, writes.c.started_at >= since, *unattended)


def exceptions_lasting_to(connection: Connection, at: datetime) -> list[Suppression]:
    return suppressions.where(connection, IS_AN_EXCEPTION, suppressions.c.until >= at)


def exceptions_ended_since(connection: Connection, since: datetime) -> list[Suppression]:
    return suppressions.where(connection, IS_AN_EXCEPTION, suppressions.c.ended_at >= since)


def incidents_since(connection: Connection, since: datetime) -> list[Incident]:
    """Those that were open at some time since then."""
    recent = incidents.c.closed_at.is_(None) | (incidents.c.closed_at >= since)
    return incidents.where(connection, recent)
