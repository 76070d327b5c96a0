"""The targets that the service watches. The scheduler adds them, and alarms read their ages."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from trueup.model.estate.target import TargetKind, kind_of
from trueup.store.schema import targets
from trueup.store.service.health import WatchedTarget, watched
from trueup.store.statements import Lookup, is_among

_ACCOUNTS = Lookup(select(watched.c.target, watched.c.account), watched.c.target)
_UNTRIED_ACCOUNTS = select(watched.c.account).where(~watched.c.tried).distinct()


class Freshness(NamedTuple):
    target: str
    since: datetime
    complete_at: datetime | None
    stale_seconds: float
    reason: str | None  # what its last scan said


def add(connection: Connection, new: Sequence[WatchedTarget]) -> None:
    watched.add(connection, *new)


def remove(connection: Connection, unwanted: Collection[str]) -> None:
    watched.delete(connection, is_among(watched.c.target, unwanted))


def names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(watched.c.target)))


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count(watched.c.target))) or 0


def accounts(connection: Connection, among: Collection[str]) -> dict[str, str | None]:
    """The account of each of these targets that is watched, or None where it is not known."""
    return {row.target: row.account for row in _ACCOUNTS.rows(connection, among)}


def first_untried(connection: Connection) -> str | None:
    """A target that awaits its first scan, if there is one."""
    name: str | None = connection.scalar(select(watched.c.target).where(~watched.c.tried).limit(1))
    return name


def untried_accounts(connection: Connection) -> list[str | None]:
    """The accounts of the targets that await their first scan. None is one that is not known."""
    return list(connection.scalars(_UNTRIED_ACCOUNTS))


def has_untried_owner(connection: Connection) -> bool:
    """Whether a target that may hold resources, which is any but an account, awaits a scan."""
    untried = select(watched.c.target).where(~watched.c.tried)
    # A prefix only narrows it down: `account:prod` is a workspace.
    looks_like_account = watched.c.target.startswith(f"{TargetKind.ACCOUNT}:")
    if connection.scalar(untried.where(~looks_like_account).limit(1)):
        return True
    return any(
        kind_of(name) is not TargetKind.ACCOUNT for name in connection.scalars(untried).all()
    )


def freshness(connection: Connection) -> Iterator[Freshness]:
    row = watched.c
    query = select(row.target, row.since, row.complete_at, row.stale_seconds, targets.c.reason)
    rows = connection.execute(query.outerjoin(targets, targets.c.name == row.target))
    return (Freshness(*values) for values in rows)
