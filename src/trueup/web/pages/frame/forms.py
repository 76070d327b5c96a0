"""Declare a form's handler with `form_route`, and return an `Answer` from it.

The route checks that the form is this session's, acts once on a double click, and shows a
`TrueupError` on the form's own page.
"""

import time
from collections.abc import Callable
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import ImmutableMultiDict

from trueup.model.access import RoleError
from trueup.model.drift.decision import digest_of
from trueup.model.errors import TrueupError
from trueup.store.database import StoreError
from trueup.web.pages.frame import session_memory
from trueup.web.pages.frame.layout import PageError, local_path
from trueup.web.pages.frame.page_request import PageRequest, Visitor
from trueup.web.pages.frame.session import COOKIE, is_derived
from trueup.web.pages.frame.session_memory import Answer

Fields = ImmutableMultiDict[str, str]
Handler = Callable[[PageRequest, Fields], Answer]
_POLL_SECONDS = 0.1


async def _read(request: Request) -> Fields:
    return ImmutableMultiDict(parse_qsl((await request.body()).decode(errors="replace")))


Unchecked = Annotated[Fields, Depends(_read)]


def form_route(router: APIRouter, path: str) -> Callable[[Handler], Handler]:
    """Add the route of a form that a signed-in person sends."""

    def add(handle: Handler) -> Handler:
        @router.post(path, name=handle.__name__)
        def posted(visit: Visitor, fields: Unchecked) -> Response:
            require_own(visit.request, fields)
            return visit.send(_once(visit, fields, handle))

        return handle

    return add


def require_own(request: Request, fields: Fields) -> None:
    """Refuse a form that was not shown to this very session."""
    foreign = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
    if foreign or not is_derived(fields.get("csrf"), request.cookies.get(COOKIE), "csrf"):
        raise PageError(
            403,
            "Nothing was saved: this form is out of date, or came from another site. "
            "Go back, reload the page and send it again.",
        )


def is_from_this_site(request: Request) -> bool:
    """Whether the browser vouches for it. Over plain HTTP it sends only the origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return urlsplit(request.headers.get("Origin", "")).netloc == request.url.netloc


def back_to(fields: Fields, otherwise: str) -> str:
    """Where a form leads when it has worked: by default, to the page that it was on."""
    return local_path(fields.get("back") or fields.get("page"), otherwise)


def to_keep(fields: Fields) -> list[tuple[str, str]]:
    return [(name, value) for name, value in fields.multi_items() if name != "csrf"]


def _once(visit: PageRequest, fields: Fields, handle: Handler) -> Answer:
    """A form that one showing of a page sends twice is a double click, and gets one answer."""
    if "showing" not in fields:
        return _answered(visit, fields, handle)
    store = visit.project.store
    digest = digest_of(visit.request.url.path, fields.multi_items())
    while first := session_memory.claim_form(store, visit.session, digest):
        if first.answer:
            return first.answer
        time.sleep(_POLL_SECONDS)
    answer = None
    try:
        answer = _answered(visit, fields, handle)
        return answer
    finally:
        session_memory.end_form(store, visit.session, digest, answer)


def _answered(visit: PageRequest, fields: Fields, handle: Handler) -> Answer:
    """A refusal is shown on the form's own page, with what was typed."""
    try:
        return handle(visit, fields)
    except (RoleError, StoreError):
        raise
    except TrueupError as error:
        page = local_path(fields.get("page"), "")
        if not page:
            raise
        return Answer(page, f"Nothing was saved: {error}", "critical", fields=to_keep(fields))
