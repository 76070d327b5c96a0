"""The session cookie, and the values that are bound to it."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from fastapi import Request, Response

from trueup.config.governance import DashboardSettings
from trueup.model.access import Principal
from trueup.model.clock import now
from trueup.project import Project
from trueup.service import tokens
from trueup.store.database import Store
from trueup.store.service import sessions
from trueup.store.service.sessions import SignIn
from trueup.store.triage import audit

COOKIE = "trueup_session"


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def derived(secret: str, purpose: str) -> str:
    """Only the cookie's holder can work it out, and it does not give the cookie away."""
    return hmac.new(secret.encode(), purpose.encode(), hashlib.sha256).hexdigest()


def is_derived(given: object, secret: str | None, purpose: str) -> bool:
    expected = derived(secret or "", purpose).encode()
    return bool(secret) and hmac.compare_digest(str(given).encode(errors="replace"), expected)


def signed_in(store: Store, request: Request) -> tuple[Principal | None, SignIn | None]:
    if not (secret := request.cookies.get(COOKIE)):
        return None, None
    with store.read() as connection:
        session = sessions.sessions.get(connection, derived(secret, "session"))
    if session is None or session.expires_at <= now():
        return None, None
    if session.token_id:
        return tokens.holder(store, session.token_id), session
    return Principal(session.name, session.role), session


def begin(project: Project, request: Request, response: Response, who: Principal) -> None:
    """With a new cookie, so that one planted before the sign-in is worth nothing."""
    settings, secret = project.config.dashboard, new_secret()
    until = now() + settings.session
    detail = {"role": who.role, "token": who.token_id}
    with project.store.write() as connection:
        sessions.end(connection, derived(request.cookies.get(COOKIE, ""), "session"))
        session = SignIn(derived(secret, "session"), who.name, who.role, who.token_id, until)
        sessions.sessions.add(connection, session)
        audit.append(
            connection, audit.AuditEntry(who.name, "sign-in", "done", who.name, "", detail)
        )
    set_cookie(request, response, settings, COOKIE, secret, settings.session)


def set_cookie(
    request: Request,
    response: Response,
    settings: DashboardSettings,
    name: str,
    value: str,
    life: timedelta,
) -> None:
    over_tls = request.url.scheme == "https" or (settings.url or "").startswith("https:")
    seconds = int(life.total_seconds())
    response.set_cookie(name, value, seconds, secure=over_tls, httponly=True, samesite="lax")
