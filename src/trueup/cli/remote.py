"""The `Client` for TRUEUP_SERVER: it runs use cases on the service, under TRUEUP_TOKEN's role."""

import gzip
import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import httpx
from pydantic import BaseModel, ValidationError
from tenacity import RetryCallState, Retrying, stop_after_attempt, wait_exponential

from trueup.cli import output
from trueup.integrations.rest import secret
from trueup.model.drift.decision import Action
from trueup.model.errors import TrueupError
from trueup.service import use_cases
from trueup.service.use_cases import UseCase
from trueup.store.database import StoreError

if TYPE_CHECKING:
    from trueup.remedy.request import Confirm, RemedyOutcome, RemedyRequest

_PREFIX = "/api/v1"
_TIMEOUT = httpx.Timeout(300, connect=10)
_ATTEMPTS = 5
_FIRST_WAIT = 0.5
_POLL_SECONDS = 0.5
_NO_WORKER_SECONDS = 30  # a worker that is restarting is back by then
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout)
_HINTS = {
    401: "TRUEUP_TOKEN is wrong, has expired or was revoked; ask an admin for a new one",
    404: "check TRUEUP_SERVER, and that the service is not an older release than this command",
    413: "if the limit is a proxy's, raise the size of body that it allows",
    422: "the service may be an older release than this command",
}


class ServiceError(StoreError):
    """The service gave no answer of a use case. Like a lost store, it ends a bulk decision."""


class _Failure(BaseModel):
    detail: str = ""
    error: str = ""  # one of `use_cases.ERRORS`, if the use case itself raised it


class ServiceClient:
    def __init__(self, address: str) -> None:
        self._url = _base_url(address)
        headers = {
            "Authorization": f"Bearer {secret('TRUEUP_TOKEN')}",
            "Content-Type": "application/json",
            "Content-Encoding": "gzip",
            "User-Agent": "trueup",
        }
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def query(self, use_case: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        remote = use_cases.of(use_case)
        given = dict(zip(remote.arguments.model_fields, args, strict=False)) | kwargs
        body = remote.arguments(**given).model_dump_json(exclude_defaults=True)
        response = self._post(remote, gzip.compress(body.encode(), 3))
        if not response.is_success:
            raise self._error(remote, response)
        try:
            return remote.result.validate_python(json.loads(response.content))
        except ValueError:
            raise ServiceError(
                f"{self._url} does not answer as this release of trueup does; {_HINTS[404]}"
            ) from None

    act = query  # the service takes the caller from the token

    def fix(
        self, finding_id: str, action: Action, request: "RemedyRequest", confirm: "Confirm"
    ) -> "RemedyOutcome":
        """A worker makes a preview, and then, if that is agreed to, just those changes."""
        from trueup.remedy.request import Result
        from trueup.service import requests

        # The user's files are not the worker's, so an edit can only reach them as a pull request.
        request = replace(request, pull_request=action in (Action.ADOPT, Action.EXEMPT))
        job = self.act(requests.enqueue_remedy, finding_id, action, replace(request, apply=False))
        preview = self._outcome_of(job)
        if request.apply and preview.result is Result.REFUSED:
            refusal: RemedyOutcome = self.act(requests.refuse_fix, job)
            return refusal
        if not request.apply or preview.result is not Result.PREVIEW:
            return preview
        if not confirm(preview.proposal):
            return replace(preview, message="Called off. Nothing was changed.")
        agreed = replace(request, digest=preview.proposal.digest)
        job = self.act(requests.enqueue_remedy, preview.proposal.finding.id, action, agreed)
        try:
            return self._outcome_of(job)
        except (ServiceError, KeyboardInterrupt):
            output.say(f"The service still has the {action}: {self._url}/remedies/{job}")
            raise

    def _outcome_of(self, job: str) -> "RemedyOutcome":
        from trueup.service import requests

        served_at = time.monotonic()
        while True:
            status: requests.FixStatus = self.query(requests.fix_status, job)
            if status.outcome:
                return status.outcome
            if status.has_workers:
                served_at = time.monotonic()
            elif time.monotonic() - served_at > _NO_WORKER_SECONDS:
                raise ServiceError("the service has no worker that takes fixes; start one")
            time.sleep(_POLL_SECONDS)

    def _post(self, use_case: UseCase, body: bytes) -> httpx.Response:
        retrying = Retrying(
            retry=lambda state: _may_repeat(use_case, state),
            wait=wait_exponential(_FIRST_WAIT),
            stop=stop_after_attempt(_ATTEMPTS),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        url = f"{self._url}{_PREFIX}{use_cases.PATH}/{use_case.name}"
        try:
            return retrying(self._http.post, url, content=body)
        except httpx.HTTPError as error:
            hint = "check TRUEUP_SERVER" if isinstance(error, _NEVER_SENT) else _doubt(use_case)
            cause = str(error) or type(error).__name__
            raise ServiceError(f"{self._url} did not answer ({cause}); {hint}") from None

    def _error(self, use_case: UseCase, response: httpx.Response) -> TrueupError:
        try:
            failure = _Failure.model_validate_json(response.content)
        except ValidationError:
            failure = _Failure()
        if failure.error:
            return use_cases.ERRORS.get(failure.error, TrueupError)(failure.detail)
        status = response.status_code
        if moved := response.next_request:  # not followed, so that the token goes nowhere else
            place = f"{moved.url.scheme}://{moved.url.netloc.decode()}"
            hint = f"it redirects to {place}; set TRUEUP_SERVER to the service's own address"
        else:
            hint = _doubt(use_case) if status >= 500 else _HINTS.get(status, "")
        detail = "" if status == 401 else failure.detail
        said = "; ".join(filter(None, (detail, hint))) or response.reason_phrase
        return ServiceError(f"{self._url} answered {status}: {said}")


def _base_url(address: str) -> str:
    """People paste the dashboard's address or the API's, with or without the scheme."""
    try:
        url = httpx.URL(address if "://" in address else f"https://{address}")
    except httpx.InvalidURL:
        url = httpx.URL()
    is_plain = not (url.userinfo or url.query or url.fragment) and (url.port or 0) < 2**16
    if not (url.scheme in ("https", "http") and url.host and is_plain):
        raise TrueupError("TRUEUP_SERVER should look like https://drift.example.com")
    return str(url).rstrip("/").removesuffix(_PREFIX)


def _may_repeat(use_case: UseCase, state: RetryCallState) -> bool:
    """An action is sent again only if it cannot have been carried out."""
    assert state.outcome
    if error := state.outcome.exception():
        return isinstance(error, httpx.TransportError if use_case.is_query else _NEVER_SENT)
    status: int = state.outcome.result().status_code
    return status == 429 or (use_case.is_query and status in (502, 503, 504))


def _doubt(use_case: UseCase) -> str:
    return (
        "try again" if use_case.is_query else "it may have been done, so look before you repeat it"
    )
