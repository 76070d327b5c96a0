"""The use cases of triage, which the CLI, the API and the dashboard all call.

Each checks the caller's role first, and records what it does under the caller's name. One that
lets drift stand has to be told what the caller was `shown`.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from trueup.model.access import Principal, RoleError, UserAction
from trueup.model.drift.decision import Approval, Decision, Incident, same_person
from trueup.model.drift.finding import Finding
from trueup.model.drift.suppression import Suppression
from trueup.project import Project
from trueup.store.triage import decisions, locks
from trueup.store.triage.locks import DEFAULT_TTL, Lock, LockState, Scope
from trueup.triage import decide, deployment_locks, tickets
from trueup.triage.approvals import approvals
from trueup.triage.bulk import BulkResult
from trueup.triage.decide import Shown
from trueup.triage.incidents import incidents
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes as baseline
from trueup.triage.suppressions.baseline.listing import ListedEntry


def assign(
    project: Project,
    caller: Principal,
    finding_id: str,
    owner: str,
    reason: str = "",
    shown: Shown = None,
) -> Finding:
    caller.require(UserAction.ASSIGN)
    return decide.assign(project, finding_id, owner, caller.name, reason, shown)


def acknowledge(
    project: Project, caller: Principal, finding_id: str, reason: str, shown: Shown
) -> Finding:
    caller.require(UserAction.ACKNOWLEDGE)
    return decide.acknowledge(project, finding_id, caller.name, reason, shown)


def unacknowledge(
    project: Project, caller: Principal, finding_id: str, reason: str = ""
) -> Finding:
    caller.require(UserAction.UNACKNOWLEDGE)
    return decide.unacknowledge(project, finding_id, caller.name, reason)


def sign_off(
    project: Project, caller: Principal, finding_id: str, reason: str, shown: Shown
) -> Finding:
    caller.require(UserAction.SIGN_OFF)
    return decide.sign_off(project, finding_id, caller.name, reason, shown)


def open_ticket(project: Project, caller: Principal, finding_id: str) -> Decision:
    """Open the finding's ticket, unless it has one. The decision's `detail` is its URL."""
    caller.require(UserAction.OPEN_TICKET)
    with project.store.read() as connection:
        finding = decide.undecided(connection, finding_id)
    return tickets.open_ticket(project, finding, caller.name)


def add_exception(
    project: Project,
    caller: Principal,
    finding_id: str,
    until: datetime,
    reason: str,
    attributes: Sequence[str],
    shown: Shown,
) -> list[Suppression]:
    caller.require(UserAction.ADD_EXCEPTION)
    return exceptions.add(project, finding_id, until, caller.name, reason, attributes, shown)


def declare_exception(
    project: Project,
    caller: Principal,
    workspace: str,
    address: str,
    attribute: str,
    until: datetime,
    reason: str,
    value: str | None = None,
) -> Suppression:
    caller.require(UserAction.ADD_EXCEPTION)
    return exceptions.declare(
        project, workspace, address, attribute, until, caller.name, reason, value
    )


def end_exception(
    project: Project, caller: Principal, exception_id: str, reason: str = ""
) -> Suppression:
    caller.require(UserAction.END_EXCEPTION)
    return exceptions.end(project, exception_id, caller.name, reason)


def accept_baseline(
    project: Project, caller: Principal, shown: Sequence[Finding], reason: str, *, in_file: bool
) -> BulkResult:
    caller.require(UserAction.ACCEPT_BASELINE)
    return baseline.accept(project, shown, caller.name, reason, in_file=in_file)


def remove_from_baseline(
    project: Project, caller: Principal, ids: Collection[str], reason: str, *, in_file: bool
) -> list[ListedEntry]:
    caller.require(UserAction.SHRINK_BASELINE)
    return baseline.remove(project, ids, caller.name, reason, in_file=in_file)


def prune_baseline(project: Project, caller: Principal, *, in_file: bool) -> list[ListedEntry]:
    caller.require(UserAction.SHRINK_BASELINE)
    return baseline.prune(project, caller.name, in_file=in_file)


def export_baseline(project: Project, caller: Principal) -> int:
    caller.require(UserAction.ACCEPT_BASELINE)
    return baseline.export(project, caller.name)


def open_incident(project: Project, caller: Principal, name: str, reason: str) -> Incident:
    caller.require(UserAction.KEEP_INCIDENTS)
    return incidents.open_incident(project, name, caller.name, reason)


def log_change(
    project: Project,
    caller: Principal,
    incident: str,
    subject: str,
    reason: str,
    attributes: Sequence[str],
    shown: Shown,
) -> Suppression:
    caller.require(UserAction.KEEP_INCIDENTS)
    return incidents.log_change(project, incident, subject, caller.name, reason, attributes, shown)


def remove_change(
    project: Project, caller: Principal, incident: str, subject: str, reason: str
) -> Suppression:
    caller.require(UserAction.KEEP_INCIDENTS)
    return incidents.remove_change(project, incident, subject, caller.name, reason)


def close_incident(project: Project, caller: Principal, name: str, reason: str = "") -> None:
    caller.require(UserAction.KEEP_INCIDENTS)
    incidents.close_incident(project, name, caller.name, reason)


def approve(project: Project, caller: Principal, approval_id: str, reason: str = "") -> Approval:
    caller.require(UserAction.APPROVE)
    return approvals.approve(project, approval_id, caller.name, reason)


def reject(project: Project, caller: Principal, approval_id: str, reason: str = "") -> Approval:
    """Reject a request. Withdrawing one's own takes a lower role."""
    with project.store.read() as connection:
        request = decisions.approvals.get(connection, approval_id)
    is_own = request is not None and same_person(request.requested_by, caller.name)
    caller.require(UserAction.WITHDRAW if is_own else UserAction.REJECT)
    return approvals.reject(project, approval_id, caller.name, reason)


def acquire_lock(
    project: Project,
    caller: Principal,
    scope: Scope,
    name: str,
    reason: str = "",
    ttl: timedelta = DEFAULT_TTL,
    state: LockState = LockState.RUNNING,
) -> Lock:
    caller.require(UserAction.LOCK)
    return deployment_locks.acquire(project, scope, name, caller.name, reason, ttl, state)


def renew_lock(
    project: Project, caller: Principal, lock_id: str, ttl: timedelta = DEFAULT_TTL
) -> None:
    _require_holder(project, caller, lock_id)
    deployment_locks.renew(project, lock_id, ttl)


def release_lock(project: Project, caller: Principal, lock_id: str) -> bool:
    """Release a lock. Returns False if it had already gone."""
    _require_holder(project, caller, lock_id)
    return deployment_locks.release(project, lock_id, caller.name)


def pause(project: Project, caller: Principal, reason: str, ttl: timedelta | None = None) -> Lock:
    caller.require(UserAction.LOCK)
    return deployment_locks.pause(project, caller.name, reason, ttl)


def resume(project: Project, caller: Principal) -> bool:
    """End every pause, whoever began it. Returns False if there was none."""
    caller.require(UserAction.END_ANY_LOCK)
    return deployment_locks.resume(project, caller.name)


def _require_holder(project: Project, caller: Principal, lock_id: str) -> None:
    caller.require(UserAction.LOCK)
    if caller.may(UserAction.END_ANY_LOCK):
        return
    with project.store.read() as connection:
        held = locks.live(connection)
    for lock in held:
        if lock.id == lock_id.strip() and lock.holder != caller.name:
            raise RoleError(f"{lock.holder} holds this lock; only they or an admin may end it")
