"""The dashboard's lists of approvals, exceptions and incidents. Each is newest first."""

from sqlalchemy import ColumnElement, Connection, func, select

from trueup.model.clock import now
from trueup.model.drift.decision import Approval, ApprovalState, Incident
from trueup.model.drift.suppression import Suppression
from trueup.store.triage.decisions import LIVE_APPROVALS, approvals, incidents
from trueup.store.triage.suppressions import IS_AN_EXCEPTION, is_a_live_exception, suppressions


def live_approvals(connection: Connection, most: int) -> list[Approval]:
    return approvals.newest(connection, most, _approval_is_live())


def pending_approvals(connection: Connection, most: int) -> list[Approval]:
    is_pending = approvals.c.state == ApprovalState.PENDING
    return approvals.newest(connection, most, is_pending, _approval_is_live())


def past_approvals(connection: Connection, most: int) -> list[Approval]:
    return approvals.newest(connection, most, ~_approval_is_live())


def live_exceptions(connection: Connection, most: int) -> list[Suppression]:
    return suppressions.newest(connection, most, is_a_live_exception(now()))


def past_exceptions(connection: Connection, most: int) -> list[Suppression]:
    return suppressions.newest(connection, most, IS_AN_EXCEPTION, ~is_a_live_exception(now()))


def open_incidents(connection: Connection, most: int) -> list[Incident]:
    return incidents.newest(connection, most, incidents.c.closed_at.is_(None))


def closed_incidents(connection: Connection, most: int) -> list[Incident]:
    return incidents.newest(connection, most, incidents.c.closed_at.is_not(None))


def count_approvals(connection: Connection, *, live: bool) -> int:
    return _count(connection, _approval_is_live() if live else ~_approval_is_live())


def count_exceptions(connection: Connection, *, live: bool) -> int:
    is_live = is_a_live_exception(now())
    return _count(connection, is_live if live else IS_AN_EXCEPTION & ~is_live)


def count_closed_incidents(connection: Connection) -> int:
    return _count(connection, incidents.c.closed_at.is_not(None))


def _count(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).where(condition)) or 0


def _approval_is_live() -> ColumnElement[bool]:
    return approvals.c.state.in_(LIVE_APPROVALS) & (approvals.c.expires_at > now())
