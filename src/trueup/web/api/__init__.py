"""The JSON API. Routes and keys are a contract: add to them, and never rename one."""

from collections.abc import Iterator

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.dependencies.models import Dependant

from trueup.model.text import printable, truncate
from trueup.web.api import commands, decisions, findings, locks, tokens, triggers
from trueup.web.auth import principal

PREFIX = "/api/v1"


def _refuse_unknown_parameters(request: Request) -> None:
    """FastAPI ignores them, and a filter that is ignored gives an answer that looks right."""
    known = sorted(set(_parameters_of(request.scope["route"].dependant)))
    for name in request.query_params:
        if name not in known:
            given = truncate(printable(name), 60)
            takes = ", ".join(known) or "none"
            raise HTTPException(422, f"query.{given}: no such parameter; this route takes {takes}")
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f"query.{name}: give it only once")


def _parameters_of(dependant: Dependant) -> Iterator[str]:
    yield from (field.alias for field in dependant.query_params)
    for inner in dependant.dependencies:
        yield from _parameters_of(inner)


router = APIRouter(
    prefix=PREFIX, dependencies=[Depends(principal), Depends(_refuse_unknown_parameters)]
)
for _part in (findings, decisions, locks, triggers, tokens, commands):
    router.include_router(_part.router)
