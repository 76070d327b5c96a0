"""The newest approvals, exceptions and incidents, each list with how many there are in all."""

from typing import TypeVar

from sqlalchemy import ColumnElement, Connection

from trueup.model.clock import now
from trueup.model.drift.decision import Approval, ApprovalState, Incident
from trueup.model.drift.suppression import Suppression
from trueup.store.record_table import RecordTable
from trueup.store.triage import decisions
from trueup.store.triage.suppressions import IS_AN_EXCEPTION, is_a_live_exception, suppressions

T = TypeVar("T")


def approvals(connection: Connection, most: int, *, live: bool) -> tuple[list[Approval], int]:
    condition = _approval_is_live() if live else ~_approval_is_live()
    return _newest(connection, decisions.approvals, most, condition)


def count_pending_approvals(connection: Connection) -> int:
    is_pending = decisions.approvals.c.state == ApprovalState.PENDING
    return decisions.approvals.count(connection, is_pending, _approval_is_live())


def exceptions(connection: Connection, most: int, *, live: bool) -> tuple[list[Suppression], int]:
    is_live = is_a_live_exception(now())
    return _newest(connection, suppressions, most, is_live if live else IS_AN_EXCEPTION & ~is_live)


def closed_incidents(connection: Connection, most: int) -> tuple[list[Incident], int]:
    is_closed = decisions.incidents.c.closed_at.is_not(None)
    return _newest(connection, decisions.incidents, most, is_closed)


def _newest(
    connection: Connection, table: RecordTable[T], most: int, condition: ColumnElement[bool]
) -> tuple[list[T], int]:
    return table.newest(connection, most, condition), table.count(connection, condition)


def _approval_is_live() -> ColumnElement[bool]:
    row = decisions.approvals.c
    return row.state.in_(decisions.LIVE_APPROVALS) & (row.expires_at > now())
