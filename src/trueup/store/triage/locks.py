"""Deployment locks and the global pause. A write first asks `blocking`, and stops if any is."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection

from trueup.model.clock import now, timestamp
from trueup.model.estate.target import Target
from trueup.store.database import Store, StoreError
from trueup.store.record_table import RecordTable

DEFAULT_TTL = timedelta(minutes=45)


class Scope(StrEnum):
    WORKSPACE = "workspace"
    ACCOUNT = "account"
    RESOURCE = "resource"  # by ARN, id or address
    EVERYTHING = "everything"  # the global pause
    UNKNOWN = "unknown"  # the locks could not be read


class LockState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"


@dataclass(frozen=True, slots=True)
class Lock:
    id: str
    scope: Scope
    name: str
    holder: str
    reason: str
    state: LockState
    acquired_at: datetime
    expires_at: datetime | None

    def covers(self, workspace: str | None, account: str | None, resources: Iterable[str]) -> bool:
        if self.scope is Scope.WORKSPACE:
            if workspace is None:
                return False
            # A lock on a folder covers each of its named workspaces.
            target = Target.parse(workspace)
            return self.name == workspace or (target.is_workspace and self.name == target.folder)
        if self.scope is Scope.ACCOUNT:
            return account in (self.name, None)
        return self.name in resources if self.scope is Scope.RESOURCE else True

    def __str__(self) -> str:
        why = f" ({self.reason})" if self.reason else ""
        until = f" until {timestamp(self.expires_at)}" if self.expires_at else ""
        if self.scope is Scope.UNKNOWN:
            return f"the locks cannot be read, so one is assumed to be held{why}"
        if self.scope is Scope.EVERYTHING:
            return f"{self.holder} paused all writes{until}{why}"
        return f"{self.holder} holds a {self.state} lock on {self.scope} {self.name}{until}{why}"


locks = RecordTable("locks", Lock, key="id", order="acquired_at")


def new_lock(
    scope: Scope,
    name: str,
    holder: str,
    reason: str = "",
    ttl: timedelta | None = DEFAULT_TTL,
    state: LockState = LockState.RUNNING,
) -> Lock:
    at = now()
    expires_at = None if ttl is None else at + ttl
    return Lock(secrets.token_hex(4), scope, name, holder, reason, state, at, expires_at)


def add(connection: Connection, lock: Lock) -> None:
    locks.delete(connection, locks.c.expires_at <= now())
    locks.add(connection, lock)


def renew(connection: Connection, lock_id: str, ttl: timedelta, state: LockState) -> bool:
    return locks.set(connection, lock_id, expires_at=now() + ttl, state=state)


def remove(connection: Connection, lock_id: str) -> None:
    locks.delete(connection, locks.c.id == lock_id)


def live(connection: Connection) -> list[Lock]:
    return locks.where(connection, locks.c.expires_at.is_(None) | (locks.c.expires_at > now()))


def in_force(store: Store) -> list[Lock]:
    """Every live lock. If they cannot be read, one that covers everything."""
    try:
        with store.read() as connection:
            return live(connection)
    except StoreError as error:
        return [new_lock(Scope.UNKNOWN, "", "", str(error), None)]


def blocking(
    store: Store, workspace: str | None, account: str | None, resources: Iterable[str | None] = ()
) -> list[Lock]:
    names = set(filter(None, resources))
    return [lock for lock in in_force(store) if lock.covers(workspace, account, names)]
