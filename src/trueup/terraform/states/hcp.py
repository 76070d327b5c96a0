"""A state in HCP Terraform or Terraform Enterprise, and the organisation's other states."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from itertools import islice
from urllib.parse import quote, urljoin, urlsplit

import httpx

from trueup.integrations.rest import Rest, RestError
from trueup.model.errors import TrueupError
from trueup.ownership.claims import LARGEST_STATE
from trueup.ownership.found_states import LARGEST_FOUND_STATE, ListedState, Listing
from trueup.ownership.unread import StateLock
from trueup.terraform.engine import hcp
from trueup.terraform.engine.environment import engine_environment
from trueup.terraform.engine.hcp import Record
from trueup.terraform.states.location import StateLocation
from trueup.terraform.states.stored_state import StoredState, moment

MOST_WORKSPACES = 20_000
# A run holds the lock from its plan on, and may then wait for days to be confirmed.
_WRITES = ("confirmed", "queuing_apply", "apply_queued", "pre_apply_running", "applying")


class HcpState(StoredState):
    def __init__(self, location: StateLocation) -> None:
        self._location = location
        self._host = location.text("hostname", "TF_CLOUD_HOSTNAME") or hcp.DEFAULT_HOST
        self._organization = location.text("organization", "TF_CLOUD_ORGANIZATION")
        chosen = location.block("workspaces")
        prefix = chosen.get("prefix") or ""
        self._name = chosen.get("name") or prefix + location.workspace.removeprefix(prefix)
        self._workspaces = f"organizations/{quote(self._organization, safe='')}/workspaces"

    @property
    def url(self) -> str:
        return f"{self.container}/{self._name}"

    @property
    def container(self) -> str:
        return f"{self._host}/{self._organization}"

    def read(self) -> bytes:
        with self._understood():
            return self._state_of(self._record()["id"], LARGEST_STATE)

    def lock(self) -> StateLock | None:
        with self._understood():
            return self._lock_on(self._record())

    def listing(self, wanted: Sequence[StoredState]) -> Listing:
        states = []
        locks = {}
        with self._understood():
            for record in islice(hcp.listed(self._api, self._workspaces), MOST_WORKSPACES):
                url = f"{self.container}/{record['attributes']['name']}"
                version = _related(record, "current-state-version").get("id")
                read = partial(self._state_of, record["id"], LARGEST_FOUND_STATE)
                states.append(ListedState(url, version, read))
                if lock := self._lock_on(record):
                    locks[url] = lock
        is_cut = len(states) == MOST_WORKSPACES
        named = {state.url for state in wanted}
        states.sort(key=lambda state: state.url not in named)
        problem = f"it has over {MOST_WORKSPACES:,} workspaces" if is_cut else None
        return Listing(self.container, states, locks, problem)

    def beside(self, name: str) -> "HcpState":
        """Another workspace of its organisation, reached through the same client."""
        other = copy(self)
        other._name = name
        return other

    def _record(self) -> Record:
        record: Record = self._get(f"{self._workspaces}/{quote(self._name, safe='')}")
        return record

    def _lock_on(self, record: Record) -> StateLock | None:
        if not record["attributes"].get("locked"):
            return None
        holder = _related(record, "locked-by")
        since = moment(record["attributes"].get("updated-at"))
        if holder.get("type") != "runs":
            return StateLock(holder.get("id"), since)
        run = self._get(f"runs/{quote(holder['id'], safe='')}")["attributes"]
        began = moment((run.get("status-timestamps") or {}).get("applying-at"))
        return StateLock(holder["id"], began, is_for_a_plan=run["status"] not in _WRITES)

    def _state_of(self, workspace_id: str, largest: int) -> bytes:
        with self._understood():
            try:
                path = f"workspaces/{quote(workspace_id, safe='')}/current-state-version"
                link = self._get(path)["attributes"]["hosted-state-download-url"]
            except RestError as error:
                if error.status == 404:
                    return b""
                raise
            return self._download(urljoin(f"https://{self._host}/", link), largest)

    def _download(self, url: str, largest: int) -> bytes:
        """The token goes to the API's own host alone. httpx drops it on a redirect elsewhere."""
        is_own = urlsplit(url)[:2] == ("https", self._host)
        headers = {"Authorization": f"Bearer {self._token}"} if is_own else {}
        content = bytearray()
        try:
            with httpx.stream("GET", url, headers=headers, follow_redirects=True) as answer:
                if not answer.is_success:
                    raise TrueupError(f"{self._host} answered {answer.status_code}")
                for chunk in answer.iter_bytes():
                    content += chunk
                    if len(content) > largest:
                        raise TrueupError(f"it is over {largest >> 20} MB")
        except httpx.HTTPError as error:  # its text would quote the signed link
            raise TrueupError(f"{self._host} did not answer ({type(error).__name__})") from None
        return bytes(content)

    def _get(self, path: str) -> Record:
        record: Record = self._api.get(path, Record)["data"]
        return record

    @cached_property
    def _token(self) -> str:
        env = engine_environment(self._location.reader)
        token = self._location.text("token") or hcp.token_for(self._host, env)
        if not (token and self._organization):
            raise TrueupError(f"no token or organisation for {self._host} is known here")
        return token

    @cached_property
    def _api(self) -> Rest:
        return hcp.api_of(self._host, self._token)

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError):
            raise TrueupError(f"{self._host} does not answer as HCP Terraform does") from None


def _related(record: Record, name: str) -> Record:
    return ((record.get("relationships") or {}).get(name) or {}).get("data") or {}
