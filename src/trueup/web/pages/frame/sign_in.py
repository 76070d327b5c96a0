"""Sign in with a token, and sign out."""

from fastapi import Request, Response

from trueup.project import Project
from trueup.service import tokens
from trueup.store.service import sessions
from trueup.web.auth import Here
from trueup.web.pages.frame import session
from trueup.web.pages.frame.forms import Fields, Unchecked, is_from_this_site, require_own
from trueup.web.pages.frame.layout import local_path, page_router, render, see

router = page_router()
_UNSAVED = "Your sign-in had ended, so what you just sent was not saved. Sign in and send it again."


@router.get("/sign-in")
def form(request: Request, project: Here, next: str = "/", unsaved: bool = False) -> Response:
    return _form(request, project, next, _UNSAVED if unsaved else "")


@router.post("/sign-in")
def sign_in(request: Request, project: Here, fields: Unchecked) -> Response:
    person = tokens.authenticate(project.store, fields.get("token", ""))
    response = see(local_path(fields.get("next")))
    if person and person == session.signed_in(project.store, request)[0]:
        return response  # a second click, which already has the first one's cookie
    _require_this_site(request, fields)
    if person is None:
        problem = "That token is not valid. It may have expired or been revoked."
        return _form(request, project, fields.get("next"), problem, 401)
    session.begin(project, request, response, person)
    return response


@router.post("/sign-out")
def sign_out(request: Request, project: Here, fields: Unchecked) -> Response:
    _require_this_site(request, fields)
    if current := session.signed_in(project.store, request)[1]:
        with project.store.write() as connection:
            sessions.end(connection, current.hash)
    response = see("/sign-in")
    response.delete_cookie(session.COOKIE)
    return response


def _require_this_site(request: Request, fields: Fields) -> None:
    """An older tab was shown to an earlier session, and must still be able to sign in and out."""
    if not is_from_this_site(request):
        require_own(request, fields)


def _form(
    request: Request, project: Project, next: str | None, problem: str, status: int = 200
) -> Response:
    """A stranger gets a cookie too, to which this form is bound."""
    settings = project.config.dashboard
    secret = request.cookies.get(session.COOKIE) or session.new_secret()
    response = render(
        "sign_in.html",
        status,
        csrf=session.derived(secret, "csrf"),
        next=local_path(next),
        problem=problem,
        oidc=settings.oidc is not None,
    )
    if not request.cookies.get(session.COOKIE):
        session.set_cookie(request, response, settings, session.COOKIE, secret, settings.session)
    return response
