"""Queries with which jobs are handed to DBOS, and taken back from it."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update
from sqlalchemy.exc import DBAPIError

from trueup.model.clock import now
from trueup.model.estate.target import TargetKind, kind_of
from trueup.store.service import watchlist
from trueup.store.service.jobs import AFTER_THE_REST, Job, JobState, Lane, Task, jobs, table
from trueup.store.statements import is_among

DriverError = DBAPIError  # DBOS lets these through from its own tables

_ROW = table.c
_WAITING = _ROW.state == JobState.WAITING
_HANDED_OVER = _ROW.state.in_([JobState.QUEUED, JobState.RUNNING])
_ANY_DUE = select(_ROW.key).where(_WAITING, _ROW.start_at <= bindparam("at")).limit(1)
_QUEUED_BY_LANE = (
    select(_ROW.lane, func.count()).where(_ROW.state == JobState.QUEUED).group_by(_ROW.lane)
)


def due(connection: Connection, most: int) -> list[Job]:
    """Jobs whose time has come, but for those that must wait for other targets' first scans."""
    at = now()
    if not connection.scalar(_ANY_DUE, {"at": at}):  # as in most of the turns of an idle service
        return []
    wanted = [_WAITING, _ROW.start_at <= at]
    if watchlist.first_untried(connection):
        wanted.append((_ROW.trigger != AFTER_THE_REST) | _ROW.full)
        # An inventory is judged against what every owner holds.
        if watchlist.has_untried_owner(connection):
            wanted.append(_is_not_an_account(connection))
    if _is_scanning_everything(connection):
        wanted.append(_is_not_an_account(connection) | ~_ROW.full)
    first = select(_ROW.key).where(*wanted).order_by(_ROW.lane == Lane.ROUTINE, _ROW.start_at)
    return jobs.where(connection, _ROW.key.in_(first.limit(most)))


def mark_queued(connection: Connection, handed: Sequence[Job]) -> None:
    keys = is_among(_ROW.key, [job.key for job in handed])
    run_ids = is_among(_ROW.run_id, [job.run_id for job in handed])
    connection.execute(update(table).where(keys, run_ids, _WAITING).values(state=JobState.QUEUED))


def run_ids_handed_over(connection: Connection) -> set[str]:
    return set(connection.scalars(select(_ROW.run_id).where(_HANDED_OVER)))


def handed_over(connection: Connection, run_ids: Collection[str]) -> list[Job]:
    return jobs.where(connection, _HANDED_OVER, is_among(_ROW.run_id, run_ids))


def queued_by_lane(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(_QUEUED_BY_LANE).all())


def _is_scanning_everything(connection: Connection) -> bool:
    """Whether an account awaits a full scan while a workspace's is unfinished. It goes last."""
    asked = select(_ROW.subject).where(_ROW.task == Task.SCAN, _ROW.full, _ROW.lane == Lane.ROUTINE)
    alike = _ROW.subject.startswith(f"{TargetKind.ACCOUNT}:")
    return bool(
        connection.scalar(asked.where(_WAITING, alike).limit(1))
        and connection.scalar(asked.where(_ROW.state != JobState.DONE, ~alike).limit(1))
    )


def _is_not_an_account(connection: Connection) -> ColumnElement[bool]:
    """A condition on a job's subject. A prefix is not enough: `account:prod` is a workspace."""
    alike = _ROW.subject.startswith(f"{TargetKind.ACCOUNT}:")
    names = connection.scalars(select(_ROW.subject).where(_WAITING, alike))
    workspaces = [name for name in names if kind_of(name) is not TargetKind.ACCOUNT]
    return ~alike | _ROW.subject.in_(workspaces)
