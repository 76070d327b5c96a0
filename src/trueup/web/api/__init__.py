"""The JSON API. Routes and keys are a contract: add to them, and never rename one."""

from fastapi import APIRouter, Depends

from trueup.web.api import decisions, findings, locks, tokens, triggers
from trueup.web.auth import principal

PREFIX = "/api/v1"

router = APIRouter(prefix=PREFIX, dependencies=[Depends(principal)])
for _part in (findings, decisions, locks, triggers, tokens):
    router.include_router(_part.router)
