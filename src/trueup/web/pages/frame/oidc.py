"""Sign in through an OpenID Connect provider: the code flow, with PKCE and a nonce."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import quote, unquote

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from trueup.config.governance import OidcSettings
from trueup.model.access import Principal, Role
from trueup.model.drift.decision import AUTOMATION, same_person
from trueup.model.text import printable, truncate
from trueup.triage.inputs import checked_name
from trueup.web.auth import Here
from trueup.web.pages.frame import session
from trueup.web.pages.frame.layout import PageError, local_path, page_router, see

router = page_router()
_CALLBACK = "/sign-in/oidc/callback"
_COOKIE = "trueup_oidc"
_PATIENCE = timedelta(minutes=10)


def client_for(settings: OidcSettings | None) -> Any:
    if settings is None:
        return None
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=os.environ.get("TRUEUP_OIDC_SECRET"),
        server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(("openid", *settings.scopes))),
            "code_challenge_method": "S256",
            "timeout": 15,
        },
    )


@router.get("/sign-in/oidc")
async def start(request: Request, project: Here, next: str = "/") -> Response:
    settings, secret = project.config.dashboard, session.new_secret()
    _configured(settings.oidc)
    bound = {name: session.derived(secret, name) for name in ("state", "nonce", "code_verifier")}
    with _provider():
        asked = await request.app.state.oidc.create_authorization_url(
            f"{settings.url}{_CALLBACK}", **bound
        )
    response = see(asked["url"])
    kept = f"{secret}.{quote(local_path(next)[:1000], safe='')}"
    session.set_cookie(request, response, settings, _COOKIE, kept, _PATIENCE)
    return response


@router.get(_CALLBACK)
async def finish(request: Request, project: Here, state: str = "", code: str = "") -> Response:
    settings, client = _configured(project.config.dashboard.oidc), request.app.state.oidc
    secret, _, next = request.cookies.get(_COOKIE, "").partition(".")
    if not code:
        raise PageError(403, "The identity provider did not let you in.")
    if not session.is_derived(state, secret, "state"):
        raise PageError(400, "This sign-in took too long, or did not start here. Try again.")
    with _provider():
        token = await client.fetch_access_token(
            f"{project.config.dashboard.url}{_CALLBACK}",
            code=code,
            code_verifier=session.derived(secret, "code_verifier"),
        )
        claims = dict(await client.parse_id_token(token, session.derived(secret, "nonce")))
        if settings.groups_claim not in claims or settings.name_claim not in claims:
            more = await client.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    response = see(local_path(unquote(next)))
    response.delete_cookie(_COOKIE)
    await run_in_threadpool(session.begin, project, request, response, _person(claims, settings))
    return response


def _person(claims: Mapping[str, Any], settings: OidcSettings) -> Principal:
    name, listed = claims.get(settings.name_claim), claims.get(settings.groups_claim)
    if not isinstance(name, str) or same_person(name, AUTOMATION):
        raise PageError(403, f"The identity provider gave no usable `{settings.name_claim}` claim.")
    if settings.name_claim == "email" and claims.get("email_verified") in (False, "false"):
        raise PageError(403, "The identity provider has not verified your email address.")
    groups = listed if isinstance(listed, list) else [listed]
    held = {role for role, allowed in settings.roles.items() if any(g in allowed for g in groups)}
    if not held:
        raise PageError(403, "You are in no group that `dashboard.oidc.roles` gives a role.")
    highest = [role for role in Role if role in held][-1]
    return Principal(checked_name(name, "your name"), highest)


def _configured(settings: OidcSettings | None) -> OidcSettings:
    if settings is None:
        raise PageError(404, "No identity provider is set under `dashboard.oidc`.")
    return settings


@contextmanager
def _provider() -> Iterator[None]:
    """Authlib lets through the errors of its HTTP, JSON and JOSE libraries, with no common base."""
    try:
        yield
    except Exception as error:
        said = truncate(printable(f"{type(error).__name__}: {error}"), 300)
        logging.getLogger(__name__).warning("a sign-in by OIDC failed: %s", said)
        raise PageError(502, "The identity provider failed. The service's log says how.") from None
