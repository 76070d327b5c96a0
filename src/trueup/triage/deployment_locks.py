"""Take and release deployment locks and the global pause, on the record."""

import re
from datetime import timedelta

from trueup.model.access import Principal, RoleError, UserAction
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.store.estate import targets
from trueup.store.triage import audit, locks
from trueup.store.triage.locks import DEFAULT_TTL, Lock, LockState, Scope
from trueup.triage.inputs import checked_name, checked_reason, target_name

_SHORTEST = timedelta(seconds=1)
_LONGEST = timedelta(days=30)


def list_live(project: Project) -> list[Lock]:
    with project.store.read() as connection:
        return locks.live(connection)


def names_no_workspace(project: Project, lock: Lock) -> bool:
    with project.store.read() as connection:
        return not any(lock.covers(name, None, ()) for name in targets.known(connection))


def acquire(
    project: Project,
    caller: Principal,
    scope: Scope,
    name: str,
    reason: str = "",
    ttl: timedelta = DEFAULT_TTL,
    state: LockState = LockState.RUNNING,
) -> Lock:
    """Take a lock. It keeps only trueup out: several deployments may hold one scope."""
    caller.require(UserAction.LOCK)
    return _take(project, checked_lock(scope, name, caller.name, reason, ttl, state))


def checked_lock(
    scope: Scope,
    name: str,
    who: str,
    reason: str = "",
    ttl: timedelta = DEFAULT_TTL,
    state: LockState = LockState.RUNNING,
) -> Lock:
    name = checked_name(name, f"the {scope}")
    if scope is Scope.ACCOUNT and not re.fullmatch(r"[0-9]{12}", name):
        raise TrueupError(f"{name!r} is not an AWS account id, which has 12 digits")
    if scope is Scope.WORKSPACE:
        name = target_name(name)
    reason = checked_reason(reason, required=False)
    return locks.new_lock(scope, name, who, reason, _checked(ttl), state)


def renew(project: Project, caller: Principal, lock_id: str, ttl: timedelta = DEFAULT_TTL) -> None:
    _require_holder(project, caller, lock_id)
    with project.store.write() as connection:
        if not locks.renew(
            connection, checked_name(lock_id, "the id"), _checked(ttl), LockState.RUNNING
        ):
            raise TrueupError(f"no lock has the id {lock_id!r}; it may have expired")


def release(project: Project, caller: Principal, lock_id: str) -> bool:
    """Release a lock. Returns False if it had already gone, which is no error."""
    _require_holder(project, caller, lock_id)
    with project.store.write() as connection:
        held = [lock for lock in locks.live(connection) if lock.id == lock_id.strip()]
        for lock in held:
            locks.remove(connection, lock.id)
            audit.append(connection, _entry(lock, caller.name, "released"))
    return bool(held)


def pause(project: Project, caller: Principal, reason: str, ttl: timedelta | None = None) -> Lock:
    caller.require(UserAction.LOCK)
    lasting = None if ttl is None else _checked(ttl)
    return _take(
        project, locks.new_lock(Scope.EVERYTHING, "", caller.name, checked_reason(reason), lasting)
    )


def resume(project: Project, caller: Principal) -> bool:
    """End every pause, whoever began it. Returns False if there was none."""
    caller.require(UserAction.END_ANY_LOCK)
    with project.store.read() as connection:
        pauses = [lock for lock in locks.live(connection) if lock.scope is Scope.EVERYTHING]
    for lock in pauses:
        release(project, caller, lock.id)
    return bool(pauses)


def _take(project: Project, lock: Lock) -> Lock:
    with project.store.write() as connection:
        locks.add(connection, lock)
        audit.append(connection, _entry(lock, lock.holder, "acquired"))
    return lock


def _checked(ttl: timedelta) -> timedelta:
    if not _SHORTEST <= ttl <= _LONGEST:
        raise TrueupError("a lock lasts from 1 second to 30 days; give a --ttl such as 2h")
    return ttl


def _entry(lock: Lock, who: str, outcome: str) -> audit.AuditEntry:
    action = "pause" if lock.scope is Scope.EVERYTHING else "lock"
    subject = f"{lock.scope} {lock.name}".strip()
    return audit.AuditEntry(who, action, outcome, subject, lock.reason, {"lock": lock.id})


def _require_holder(project: Project, caller: Principal, lock_id: str) -> None:
    caller.require(UserAction.LOCK)
    if caller.may(UserAction.END_ANY_LOCK):
        return
    with project.store.read() as connection:
        held = locks.live(connection)
    for lock in held:
        if lock.id == lock_id.strip() and lock.holder != caller.name:
            raise RoleError(f"{lock.holder} holds this lock; only they or an admin may end it")
