"""What a session keeps between two requests: an answer to show, its last form, and its drafts."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from trueup.model.clock import now
from trueup.model.remedies.refusal import RefusedFinding
from trueup.store.database import Store
from trueup.store.service.sessions import SignIn, sessions

Pairs = list[tuple[str, str]]  # the fields of a form
_MOST_DRAFTS = 5
_DOUBLE_CLICK = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Answer:
    """Where a form leads, and what that page then says."""

    path: str
    message: str = ""
    tone: Literal["accent", "good", "medium", "critical"] = "accent"
    refusals: tuple[RefusedFinding, ...] = ()
    fields: Pairs = field(default_factory=list)  # of a refused form, to fill it in again

    def typed(self, form: str, name: str, otherwise: str = "") -> str:
        given = dict(self.fields)
        return given.get(name, otherwise) if given.get("form") == form else otherwise

    def was_ticked(self, name: str, value: str) -> bool:
        return (name, value) in self.fields


@dataclass(slots=True)
class SentForm:
    digest: str
    at: datetime
    answer: Answer | None = None  # none while it is being dealt with


@dataclass(slots=True)
class _Memory:
    answer: Answer | None = None
    last_form: SentForm | None = None
    drafts: dict[str, Pairs] = field(default_factory=dict)


_MEMORY = TypeAdapter(_Memory)


def leave_answer(store: Store, session: SignIn, answer: Answer) -> None:
    if answer.message:
        with _changing(store, session) as memory:
            memory.answer = answer


def take_answer(store: Store, session: SignIn, path: str) -> Answer:
    """The answer that awaits this page, and no other tab's. It is given once, and may be empty."""
    answer = _memory_of(session).answer
    if answer is None or urlsplit(answer.path).path != path:
        return Answer("")
    with _changing(store, session) as memory:
        memory.answer = None
    return answer


def claim_form(store: Store, session: SignIn, digest: str) -> SentForm | None:
    """Note that a form is being dealt with. If it has just been sent before, give that instead."""
    with _changing(store, session) as memory:
        last = memory.last_form
        if last and last.digest == digest and now() - last.at < _DOUBLE_CLICK:
            return last
        memory.last_form = SentForm(digest, now())
    return None


def end_form(store: Store, session: SignIn, digest: str, answer: Answer | None) -> None:
    """Keep a form's answer for a second click. With none, a second click is tried afresh."""
    with _changing(store, session) as memory:
        if memory.last_form and memory.last_form.digest == digest:
            memory.last_form = SentForm(digest, now(), answer) if answer else None


def keep_draft(store: Store, session: SignIn, fields: Pairs) -> str:
    """Keep a form that awaits its preview, so that the preview is a page with an address."""
    name = secrets.token_hex(6)
    with _changing(store, session) as memory:
        memory.drafts = dict([*memory.drafts.items(), (name, fields)][-_MOST_DRAFTS:])
    return name


def draft(session: SignIn, name: str) -> Pairs | None:
    return _memory_of(session).drafts.get(name)


def _memory_of(session: SignIn | None) -> _Memory:
    return _MEMORY.validate_python(session.details if session and session.details else {})


@contextmanager
def _changing(store: Store, session: SignIn) -> Iterator[_Memory]:
    with store.write() as connection:
        memory = _memory_of(sessions.get(connection, session.hash))
        yield memory
        sessions.set(connection, session.hash, details=_MEMORY.dump_python(memory, mode="json"))
