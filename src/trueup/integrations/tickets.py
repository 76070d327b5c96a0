"""Open Jira issues and ServiceNow change requests. `tracker_for` gives the configured one."""

import base64
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from time import sleep
from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import Field, HttpUrl

from trueup.config.decisions import TicketSettings
from trueup.integrations.rest import Rest, RestError, secret
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import MaskedText, outgoing
from trueup.model.text import printable, truncate

_MOST_LINES = 100
_MOST_PAGES = 20
_SEARCH_WAITS = (1, 2, 4, 8)  # Jira's search shows a new issue only after some seconds


class TicketState(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Ticket:
    id: str
    url: str


class Tracker(ABC):
    def __init__(self, name: str, settings: TicketSettings) -> None:
        self._settings = settings
        self._rest = Rest(name, settings.url, {"Authorization": _authorization()})

    def open(self, key: str, title: str, lines: Sequence[str]) -> Ticket:
        """The ticket that carries `key`, made if there is none."""
        if found := self._find(key):
            return found
        shown = [outgoing(printable(line), 250) for line in lines[:_MOST_LINES]]
        if len(lines) > _MOST_LINES:
            shown.append(outgoing(f"and {len(lines) - _MOST_LINES} more lines", 250))
        try:
            return self._create(key, outgoing(printable(title), 255), shown)
        except RestError as error:
            if error.in_doubt and (found := self._find_new(key)):
                return found
            raise

    def _find_new(self, key: str) -> Ticket | None:
        """Look for a ticket that may have been made a moment ago."""
        for seconds in _SEARCH_WAITS:
            if found := self._find(key):
                return found
            sleep(seconds)
        return self._find(key)

    @abstractmethod
    def state(self, ticket_id: str) -> TicketState: ...

    @abstractmethod
    def _find(self, key: str) -> Ticket | None: ...

    @abstractmethod
    def _create(self, key: str, title: MaskedText, lines: Sequence[MaskedText]) -> Ticket: ...


@dataclass
class _Issue:
    key: str


@dataclass
class _Issues:
    issues: list[_Issue]
    next_page: Annotated[str | None, Field(alias="nextPageToken")] = None


@dataclass
class _ServerInfo:
    site: Annotated[HttpUrl, Field(alias="baseUrl")]


@dataclass
class _Named:
    name: str


@dataclass
class _IssueStatus:
    fields: dict[str, _Named]


class Jira(Tracker):
    """Jira Cloud's REST API, version 3."""

    def state(self, ticket_id: str) -> TicketState:
        path = f"/rest/api/3/issue/{quote(ticket_id, safe='')}"
        status = self._rest.get(path, _IssueStatus, fields="status").fields.get("status")
        name = status.name.casefold() if status else ""
        if name in map(str.casefold, self._settings.rejected):
            return TicketState.REJECTED
        approved = name in map(str.casefold, self._settings.approved)
        return TicketState.APPROVED if approved else TicketState.WAITING

    def _find(self, key: str) -> Ticket | None:
        jql = f'project = "{self._settings.project}" AND labels = "{key}"'
        query = {"jql": jql, "fields": "key"}
        for _ in range(_MOST_PAGES):
            found = self._rest.get("/rest/api/3/search/jql", _Issues, **query)
            if found.issues:
                return self._ticket(found.issues[0])
            if not found.next_page:
                return None
            query["nextPageToken"] = found.next_page
        raise TrueupError(f"Jira's search gave {_MOST_PAGES} empty pages and no end")

    def _create(self, key: str, title: MaskedText, lines: Sequence[MaskedText]) -> Ticket:
        # A code block, so that nothing from the cloud becomes a link or a mention.
        text = "\n".join(lines) or title  # an empty text node is invalid
        block = {"type": "codeBlock", "content": [{"type": "text", "text": text}]}
        fields = {
            "project": {"key": str(self._settings.project).upper()},
            "issuetype": {"name": self._settings.issue_type},
            "summary": title,
            "description": {"type": "doc", "version": 1, "content": [block]},
            "labels": ["trueup", key],
        }
        return self._ticket(
            self._rest.write("POST", "/rest/api/3/issue", _Issue, {"fields": fields})
        )

    def _ticket(self, issue: _Issue) -> Ticket:
        return Ticket(issue.key, f"{self._site}/browse/{quote(issue.key)}")

    @cached_property
    def _site(self) -> str:
        """Where people read issues. A scoped token works only at a gateway, which has no pages."""
        url = self._settings.url
        if not urlsplit(url).path.startswith("/ex/jira/"):
            return url
        try:
            return str(self._rest.get("/rest/api/3/serverInfo", _ServerInfo).site).rstrip("/")
        except RestError:
            return url  # the issue exists by now, and its link still gives the key


@dataclass
class _Change:
    sys_id: str
    correlation_id: str = ""
    approval: str | None = None
    state: str | None = None
    on_hold: str = "false"


@dataclass
class _OneChange:
    result: _Change


@dataclass
class _Changes:
    result: list[_Change]


class ServiceNow(Tracker):
    """The Table API, on `change_request`."""

    _TABLE = "/api/now/table/change_request"
    _OVER = ("3", "4")  # closed or cancelled, which can leave `approval` at approved

    def state(self, ticket_id: str) -> TicketState:
        change = self._rest.get(f"{self._TABLE}/{quote(ticket_id, safe='')}", _OneChange).result
        if change.approval == "rejected" or change.state in self._OVER:
            return TicketState.REJECTED
        # A field that the user may not read is left out, and a cancelled change would pass.
        if change.approval is None or change.state is None:
            raise TrueupError(
                "ServiceNow did not show the change's `approval` and `state`; "
                "let trueup's user read both fields"
            )
        approved = change.approval == "approved" and change.on_hold != "true"
        return TicketState.APPROVED if approved else TicketState.WAITING

    def _find(self, key: str) -> Ticket | None:
        query = f"correlation_id={key}"
        found = self._rest.get(self._TABLE, _Changes, sysparm_query=query, sysparm_limit=5).result
        # ServiceNow drops a condition that it cannot evaluate, and returns other records.
        return next((self._ticket(c) for c in found if c.correlation_id == key), None)

    def _create(self, key: str, title: MaskedText, lines: Sequence[MaskedText]) -> Ticket:
        fields = {
            "type": "normal",
            "short_description": truncate(title, 160),
            "description": truncate("\n".join(lines), 4000),
            "correlation_id": key,
        }
        return self._ticket(self._rest.write("POST", self._TABLE, _OneChange, fields).result)

    def _ticket(self, change: _Change) -> Ticket:
        url = f"{self._settings.url}/change_request.do?sys_id={quote(change.sys_id)}"
        return Ticket(change.sys_id, url)


def tracker_for(settings: TicketSettings | None) -> Tracker:
    if settings is None:
        raise TrueupError("this needs a ticket system: add `tickets` to trueup.yaml")
    if settings.system == "jira":
        return Jira("Jira", settings)
    return ServiceNow("ServiceNow", settings)


def _authorization() -> str:
    token = secret("TRUEUP_TICKET_TOKEN")
    if user := os.environ.get("TRUEUP_TICKET_USER"):
        return "Basic " + base64.b64encode(f"{user}:{token}".encode()).decode()
    return f"Bearer {token}"
