"""Deployment locks and the global pause."""

from typing import Literal

from fastapi import APIRouter

from trueup.config.base import Duration
from trueup.model.access import UserAction
from trueup.store.drift import listings
from trueup.store.triage.locks import DEFAULT_TTL, Lock, Scope
from trueup.triage import deployment_locks
from trueup.web.api.schemas import Name, Page, Paging, Reason, RequestBody
from trueup.web.auth import Caller, Here, allowed

router = APIRouter(tags=["locks"])


class NewLock(RequestBody):
    scope: Literal["workspace", "account", "resource", "everything"]
    name: Name | None = None
    reason: Reason = ""
    ttl: Duration | None = None


class Renewal(RequestBody):
    ttl: Duration | None = None


@router.get("/locks")
def list_locks(project: Here, paging: Paging) -> Page[Lock]:
    with project.store.read() as connection:
        return paging.page(listings.live_locks(connection, paging.after_key(), paging.rows_to_read))


@router.post("/locks", status_code=201, dependencies=allowed(UserAction.LOCK))
def acquire_lock(caller: Caller, project: Here, body: NewLock) -> Lock:
    """A lock lasts 45 minutes unless `ttl` says otherwise; `everything` lasts until released."""
    if body.scope == "everything":
        return deployment_locks.pause(project, caller, body.reason, body.ttl)
    scope = Scope(body.scope)
    ttl = DEFAULT_TTL if body.ttl is None else body.ttl
    return deployment_locks.acquire(project, caller, scope, body.name or "", body.reason, ttl)


@router.post("/locks/{lock_id}/renew", status_code=204, dependencies=allowed(UserAction.LOCK))
def renew_lock(caller: Caller, project: Here, lock_id: str, body: Renewal | None = None) -> None:
    ttl = DEFAULT_TTL if body is None or body.ttl is None else body.ttl
    deployment_locks.renew(project, caller, lock_id, ttl)


@router.delete("/locks/{lock_id}", status_code=204, dependencies=allowed(UserAction.LOCK))
def release_lock(caller: Caller, project: Here, lock_id: str) -> None:
    """It is no error if the lock has gone. Only an admin may release another's."""
    deployment_locks.release(project, caller, lock_id)
