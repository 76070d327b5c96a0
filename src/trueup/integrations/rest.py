"""`Rest` is the JSON client under ticket systems and forges. It waits out their rate limits."""

import json
import os
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from itertools import count
from time import sleep, time
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, stop_after_attempt, wait_exponential

from trueup.model.errors import TrueupError
from trueup.model.secrets.known import strings_in
from trueup.model.text import printable, truncate

T = TypeVar("T")

_ATTEMPTS = 4
_LONGEST_WAIT = 60.0
_FIRST_WAIT = 0.5
_SECONDARY_LIMIT_WAIT = 60.0  # what GitHub asks for when it names no time
_MOST_REDIRECTS = 3
_PAGE_SIZE = 100


class RestError(TrueupError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status  # 0 when no answer came

    @property
    def in_doubt(self) -> bool:
        """The server may have done the work all the same."""
        return self.status == 0 or self.status >= 500


class Rest:
    def __init__(self, name: str, base_url: str, headers: Mapping[str, str]) -> None:
        self._name = name
        self._base_url = base_url
        self._headers = {"Accept": "application/json", "User-Agent": "trueup", **headers}

    def get(self, path: str, shape: type[T], **query: str | int) -> T:
        return self._parsed(self._send("GET", path, params=query), shape)

    def write(self, method: str, path: str, shape: type[T], body: Mapping[str, Any]) -> T:
        """Repeated only after a rate limit: after any other failure it may have taken effect."""
        return self._parsed(self._send(method, path, json=body), shape)

    def pages(self, path: str, shape: type[list[T]], **query: str | int) -> Iterator[T]:
        """Every item of a list that is paged with `page` and `per_page`.

        GitLab drops what the caller may not see after it has cut a page, so a short one may not
        be the last.
        """
        for page in count(1):
            response = self._send(
                "GET", path, params={**query, "per_page": _PAGE_SIZE, "page": page}
            )
            items = self._parsed(response, shape)
            yield from items
            if len(items) < _PAGE_SIZE and "next" not in response.links:
                return

    def _send(self, method: str, path: str, **parts: Any) -> httpx.Response:
        retrying = Retrying(
            retry=lambda state: _delay(state) is not None,
            wait=self._wait_within_reason,
            stop=stop_after_attempt(_ATTEMPTS),
            sleep=sleep,
            retry_error_callback=_response,
        )
        response = retrying(self._request, method, path, **parts)
        if response.is_success:
            return response
        said = truncate(printable(_error_text(response)), 300)
        raise RestError(
            f"{self._name} answered {response.status_code}: {said}", response.status_code
        )

    def _request(self, method: str, path: str, **parts: Any) -> httpx.Response:
        url = self._base_url + path
        try:
            with httpx.Client(headers=self._headers, timeout=30) as client:
                response = client.request(method, url, **parts)
                for _ in range(_MOST_REDIRECTS):
                    if moved := _redirected(response):
                        response = client.send(moved)
                return response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RestError(f"{self._name} did not answer: {error}") from None

    def _wait_within_reason(self, state: RetryCallState) -> float:
        wait = _delay(state) or 0
        if wait > _LONGEST_WAIT and state.attempt_number < _ATTEMPTS:
            message = f"{self._name} is limiting our rate; try again in {wait:.0f} s"
            raise RestError(message, _response(state).status_code)
        return wait

    def _parsed(self, response: httpx.Response, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(response.content)
        except ValidationError:
            raise RestError(
                f"{self._base_url} does not answer as {self._name} does; "
                "check that URL in trueup.yaml"
            ) from None


def secret(*names: str) -> str:
    """The first of these environment variables that is set."""
    for name in names:
        if value := os.environ.get(name, "").strip():
            if not (value.isascii() and value.isprintable()):
                raise TrueupError(
                    f"{name} holds characters that no token has; copy the token again"
                )
            return value
    raise TrueupError(f"{names[0]} is not set; set it in the environment")


def retry_after(headers: httpx.Headers) -> float | None:
    """The seconds that a Retry-After header asks for, whether as a number or as a date."""
    asked = headers.get("retry-after", "")
    if asked.isdecimal():
        return float(asked)
    try:
        return max(0, parsedate_to_datetime(asked).timestamp() - time())
    except ValueError:
        return None


def _error_text(response: httpx.Response) -> str:
    """The words of an error, without the JSON around them or a proxy's page of HTML."""
    try:
        words = strings_in(json.loads(response.text[:10_000]))
        said = "; ".join(w for w in words if w and not w.isdigit() and not w.startswith("http"))
    except (ValueError, RecursionError):
        is_a_page = response.text.lstrip().startswith("<")
        said = "" if is_a_page else " ".join(response.text[:1000].split())
    return said or response.reason_phrase


def _redirected(response: httpx.Response) -> httpx.Request | None:
    """The same request at its new address, as for a renamed repository.

    The token goes to no other server, and a POST does not become a GET.
    """
    sent, moved = response.request, response.next_request
    if moved is None or moved.method != sent.method:
        return None
    same_server = (moved.url.scheme, moved.url.netloc) == (sent.url.scheme, sent.url.netloc)
    return moved if same_server else None


def _response(state: RetryCallState) -> httpx.Response:
    """The last try's answer. If there was none, this raises its error."""
    assert state.outcome
    response: httpx.Response = state.outcome.result()
    return response


def _delay(state: RetryCallState) -> float | None:
    """How long to wait before trying again, or None if that would not help."""
    response = _response(state)
    backoff = wait_exponential(multiplier=_FIRST_WAIT)(state)
    status = response.status_code
    headers = response.headers
    after = retry_after(headers)
    if status >= 500 and response.request.method == "GET":
        return backoff if after is None else after
    if status not in (403, 429):
        return None
    if after is not None:
        return after
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(backoff, float(reset) - time())
    if "secondary rate limit" in response.text:
        return _SECONDARY_LIMIT_WAIT * 2.0 ** (state.attempt_number - 1)
    return backoff if status == 429 else None
