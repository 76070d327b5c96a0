"""Dependencies of routes: `Caller` is who holds the token or session, and `Here` the project."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from trueup.model.access import Principal, UserAction
from trueup.project import Project
from trueup.service import tokens

_BEARER = HTTPBearer(auto_error=False, description="A token from `trueup token create`.")


def _project(request: Request) -> Project:
    project: Project = request.app.state.project
    return project


def principal(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> Principal:
    """Identify the caller. A cookie may only read, so no other site can make a browser write."""
    found: Principal | None = None
    if bearer:
        found = tokens.authenticate(_project(request).store, bearer.credentials)
    elif request.method in ("GET", "HEAD"):
        found = request.app.state.session_principal(request)
    if found is None:
        message = "send a valid token as `Authorization: Bearer TOKEN`"
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    return found


def allowed(*operations: UserAction) -> list[Any]:
    """Refuse a caller who may do none of these before their body is checked: 403 precedes 422.

    The use case that the route then calls makes the check that counts.
    """

    def check(caller: Caller) -> None:
        caller.require(*operations)

    return [Depends(check)]


Here = Annotated[Project, Depends(_project)]
Caller = Annotated[Principal, Depends(principal)]
