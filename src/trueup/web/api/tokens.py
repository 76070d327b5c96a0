"""Tokens, for admins."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel

from trueup.model.access import Role, UserAction
from trueup.service import requests
from trueup.store.drift import listings
from trueup.triage.inputs import parse_until
from trueup.web.api.schemas import Name, Page, Paging, RequestBody, When
from trueup.web.auth import Caller, Here, allowed

router = APIRouter(tags=["tokens"])


class NewToken(RequestBody):
    name: Name
    role: Role
    until: When | None = None


class Issued(BaseModel):
    token: str


class Listed(BaseModel, from_attributes=True):
    id: str
    name: str
    role: Role
    created_by: str
    created_at: datetime
    expires_at: datetime | None


@router.get("/tokens", dependencies=allowed(UserAction.MANAGE_TOKENS))
def list_tokens(project: Here, paging: Paging) -> Page[Listed]:
    """Those that have not been revoked."""
    with project.store.read() as connection:
        page = paging.page(
            listings.unrevoked_tokens(connection, paging.after_key(), paging.rows_to_read)
        )
    return Page(items=[Listed.model_validate(token) for token in page.items], next=page.next)


@router.post("/tokens", status_code=201, dependencies=allowed(UserAction.MANAGE_TOKENS))
def issue_token(caller: Caller, project: Here, body: NewToken) -> Issued:
    """The token cannot be had again."""
    until = parse_until(body.until) if body.until else None
    return Issued(token=requests.issue_token(project, caller, body.name, body.role, until))


@router.delete(
    "/tokens/{token_id}", status_code=204, dependencies=allowed(UserAction.MANAGE_TOKENS)
)
def revoke_token(caller: Caller, project: Here, token_id: str) -> None:
    requests.revoke_token(project, caller, token_id)
