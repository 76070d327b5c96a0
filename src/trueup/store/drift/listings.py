"""The API's lists, a page at a time. Each gives the first `most` keys or rows after a key."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from trueup.model.clock import now
from trueup.model.drift.decision import Approval, ApprovalState, Decision
from trueup.model.drift.finding import Finding
from trueup.model.drift.suppression import Suppression
from trueup.store import schema
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.drift.findings import by_ids
from trueup.store.record_table import RecordTable
from trueup.store.service.health import watched
from trueup.store.service.tokens import Token, tokens
from trueup.store.triage import locks
from trueup.store.triage.decisions import approvals, decisions
from trueup.store.triage.suppressions import is_a_live_exception, suppressions


def findings(
    connection: Connection, wanted: FindingFilter, after: str | None, most: int
) -> list[Finding]:
    columns = schema.findings.c
    ids = _keys(connection, columns.id, after, most, *wanted.conditions(columns))
    found = by_ids(connection, ids)
    return [found[key] for key in ids]


def target_names(connection: Connection, after: str | None, most: int) -> list[str]:
    """The targets that have been scanned, or are watched."""
    every = select(schema.targets.c.name).union(select(watched.c.target)).subquery()
    return _keys(connection, every.c.name, after, most)


def numbered_decisions(
    connection: Connection, finding_id: str | None, after: int | None, most: int
) -> list[tuple[int, Decision]]:
    about = [decisions.c.finding_id == finding_id] if finding_id else []
    numbers = _keys(connection, decisions.c.id, after, most, *about)
    found = decisions.where(connection, decisions.c.id.in_(numbers))
    return list(zip(numbers, found, strict=True))


def live_exceptions(connection: Connection, after: str | None, most: int) -> list[Suppression]:
    return _records(connection, suppressions, after, most, is_a_live_exception(now()))


def approvals_in(
    connection: Connection, states: Collection[ApprovalState], after: str | None, most: int
) -> list[Approval]:
    return _records(connection, approvals, after, most, approvals.c.state.in_(states))


def unrevoked_tokens(connection: Connection, after: str | None, most: int) -> list[Token]:
    return _records(connection, tokens, after, most, tokens.c.revoked_at.is_(None))


def live_locks(connection: Connection, after: str | None, most: int) -> list[locks.Lock]:
    later = (lock for lock in locks.live(connection) if lock.id > (after or ""))
    return sorted(later, key=lambda lock: lock.id)[:most]


def _keys(
    connection: Connection,
    key: ColumnElement[Any],
    after: str | int | None,
    most: int,
    *conditions: ColumnElement[bool],
) -> list[Any]:
    query = select(key).where(*conditions).order_by(key).limit(most)
    if after is not None:
        query = query.where(key > after)
    return list(connection.scalars(query))


def _records(
    connection: Connection,
    table: RecordTable[Any],
    after: str | None,
    most: int,
    condition: ColumnElement[bool],
) -> list[Any]:
    ids = _keys(connection, table.c.id, after, most, condition)
    found = {record.id: record for record in table.where(connection, table.c.id.in_(ids))}
    return [found[key] for key in ids if key in found]
