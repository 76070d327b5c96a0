"""The `Limits` middleware refuses what is too large, slow or frequent before a route sees it."""

import asyncio

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trueup.integrations.rate_limit import RateLimiter

LARGEST_BODY = 64 * 1024
LONGEST_URL = 4096
PLAN_UPLOAD = "gate"  # this command's route reads a larger body itself, once it knows the caller
PER_SECOND = 50
BURST = 500
_BODY_SECONDS = 10
_MOST_CLIENTS = 10_000
_TOO_LARGE = f"a request's body may have {LARGEST_BODY} bytes at most"


class _RefusalError(Exception):
    pass


class Limits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._limiters: LRUCache[str, RateLimiter] = LRUCache(_MOST_CLIENTS)  # by address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            is_a_plan = scope["path"] == f"/api/v1/commands/{PLAN_UPLOAD}"
            self._check(scope, is_a_plan)
            body: list[Message] = []
            if not is_a_plan:
                body.append({"type": "http.request", "body": await _body(receive)})
        except _RefusalError as refusal:
            status, detail, *headers = refusal.args
            response = JSONResponse({"detail": detail}, status, dict(headers))
            return await response(scope, receive, send)

        async def replay() -> Message:
            return body.pop() if body else await receive()

        return await self._app(scope, replay, send)

    def _check(self, scope: Scope, is_a_plan: bool) -> None:
        headers = Headers(scope=scope)
        path = scope["path"]
        query = scope["query_string"]
        if path != "/healthz" and not self._has_room((scope.get("client") or [""])[0]):
            detail = f"one address may make {PER_SECOND} requests a second"
            raise _RefusalError(429, detail, ("Retry-After", "1"))
        if len(path) + len(query) > LONGEST_URL:
            raise _RefusalError(414, f"a URL may have {LONGEST_URL} characters at most")
        if "\0" in path or b"%00" in query:
            raise _RefusalError(400, "a URL may not hold a NUL")
        length = headers.get("content-length", "0")
        is_small = length.isdecimal() and len(length) <= 9 and int(length) <= LARGEST_BODY
        if not (is_small or is_a_plan):
            raise _RefusalError(413, _TOO_LARGE, ("Connection", "close"))
        # FastAPI would parse a stranger's body before it asked who they are.
        writes = path.startswith("/api/") and scope["method"] not in ("GET", "HEAD")
        if writes and "authorization" not in headers:
            detail = "send a valid token as `Authorization: Bearer TOKEN`"
            raise _RefusalError(401, detail, ("WWW-Authenticate", "Bearer"))

    def _has_room(self, address: str) -> bool:
        if address not in self._limiters:
            self._limiters[address] = RateLimiter(PER_SECOND, BURST)
        return self._limiters[address].allow()


async def _body(receive: Receive) -> bytes:
    body = b""
    more = True
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    raise _RefusalError(400, "the request was cut short")
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > LARGEST_BODY:
                    raise _RefusalError(413, _TOO_LARGE, ("Connection", "close"))
    except TimeoutError:
        detail = f"a request's body must arrive within {_BODY_SECONDS} s"
        raise _RefusalError(408, detail, ("Connection", "close")) from None
    return body
