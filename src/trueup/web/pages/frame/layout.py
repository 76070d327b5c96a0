"""Templates and links. A `page_router` adds the security headers, and shows errors as pages."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from trueup.diff.summary import shown
from trueup.model.access import RoleError
from trueup.model.drift.category_names import category_name, group_name
from trueup.model.drift.change_records import revision
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.text import printable
from trueup.report import wording
from trueup.report.templating import environment, prose
from trueup.store.database import StoreError
from trueup.web.pages.frame.page_text import for_a_page, laid_out, when

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PageError(TrueupError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class NotSignedInError(Exception):
    pass


def link(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


def local_path(given: str | None, otherwise: str = "/") -> str:
    """The path to redirect to. It never leads to another site, however a browser reads it."""
    path = given or ""
    here = path.startswith("/") and not path.startswith("//") and "\\" not in path
    return path if here and path.isprintable() and len(path) <= 2000 else otherwise


@pass_context
def _message(context: Context, text: object) -> Markup:
    """For what trueup or an engine said. What a person typed is shown as it is."""
    return prose(_message_text(context, text))


@pass_context
def _message_text(context: Context, text: object) -> str:
    """The same with no markup yet, so that it can be cut."""
    return for_a_page(str(text), context.get("root"))


_TEMPLATES = environment("trueup.web.pages")
_TEMPLATES.filters.update(
    when=when,
    printable=printable,
    shown=shown,
    laid_out=laid_out,
    message=_message,
    message_text=_message_text,
)
_TEMPLATES.globals.update(
    link=link, words=wording, revision=revision, category_name=category_name, group_name=group_name
)


def render(template: str, status: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status)


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


def refreshing(page: Response) -> Response:
    """Have the browser ask for the page again, while it follows a piece of work."""
    page.headers["Refresh"] = "1"
    return page


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def framed(request: Request) -> Response:
            root = request.app.state.project.root
            try:
                response = await handle(request)
            except NotSignedInError:
                response = await _to_sign_in(request)
            except RequestValidationError as error:
                first = error.errors()[0]
                response = _problem(400, f"{first['loc'][-1]}: {first['msg']}", root)
            except RoleError as error:
                response = _problem(403, f"{str(error).capitalize()}.", root)
            except PageError as error:
                response = _problem(error.status, str(error), root)
            except StoreError:  # strangers can reach this page, and its own words name its host
                response = _problem(503, "The store cannot be reached. Try again shortly.", root)
            except TrueupError as error:
                status = 403 if isinstance(error, RefusedError) else 400
                response = _problem(status, str(error), root)
            response.headers.update(_HEADERS)
            return response

        return framed


async def _to_sign_in(request: Request) -> Response:
    """Sign in, and then return to the page. If a form was lost, say so."""
    if request.method == "GET":
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        return see(link("/sign-in", next=wanted != "/" and wanted))
    fields = dict(parse_qsl((await request.body()).decode(errors="replace")))
    return see(link("/sign-in", next=local_path(fields.get("page"), ""), unsaved="yes"))


def _problem(status: int, message: str, root: Path) -> Response:
    return render("problem.html", status, status=status, message=message, root=root)


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute)
