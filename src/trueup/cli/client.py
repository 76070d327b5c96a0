"""Run a command's use cases here, or on the service that TRUEUP_SERVER names.

A command is written once, and does not know which:

    with connect(path) as client:
        waiting = client.query(bulk.select, wanted)
        client.act(decide.assign, waiting[0].id, "payments")

The client supplies the project, and for an action the caller too. `service.use_cases` lists the
functions that can be run on a service.
"""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Protocol, TypeVar

from trueup.model.access import Principal, Role
from trueup.model.drift.decision import Action
from trueup.model.errors import TrueupError
from trueup.project import Project, open_project, scanned_root
from trueup.store.drift.findings import UnknownFindingError
from trueup.triage.inputs import checked_name

if TYPE_CHECKING:
    from trueup.remedy.request import Confirm, RemedyOutcome, RemedyRequest

P = ParamSpec("P")
R = TypeVar("R")


class Client(Protocol):
    def query(
        self, use_case: Callable[Concatenate[Project, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R: ...

    def act(
        self,
        use_case: Callable[Concatenate[Project, Principal, P], R],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R: ...

    def fix(
        self, finding_id: str, action: Action, request: "RemedyRequest", confirm: "Confirm"
    ) -> "RemedyOutcome": ...


@dataclass(frozen=True, slots=True)
class LocalClient:
    project: Project

    def query(
        self, use_case: Callable[Concatenate[Project, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        return use_case(self.project, *args, **kwargs)

    def act(
        self,
        use_case: Callable[Concatenate[Project, Principal, P], R],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        return use_case(self.project, local_user(), *args, **kwargs)

    def fix(
        self, finding_id: str, action: Action, request: "RemedyRequest", confirm: "Confirm"
    ) -> "RemedyOutcome":
        from trueup.remedy.actions import run_remedy  # slow to import, and few commands fix

        return run_remedy(self.project, local_user(), finding_id, action, request, confirm)


def server() -> str:
    """The service's address as it was given, or nothing."""
    return os.environ.get("TRUEUP_SERVER", "").strip()


@contextmanager
def connect(path: Path | None) -> Iterator[Client]:
    if server():
        from trueup.cli.remote import ServiceClient

        with ServiceClient(server()) as client:
            yield client
    else:
        with project_at(path) as project:
            try:
                yield LocalClient(project)
            except UnknownFindingError as error:
                if os.environ.get("TRUEUP_STORE"):
                    raise
                hint = "For one from a service's notice, set TRUEUP_SERVER and TRUEUP_TOKEN"
                raise TrueupError(f"{error}. {hint}") from None


def project_at(path: Path | None) -> AbstractContextManager[Project]:
    """For a command that needs the store itself, and so cannot go through a service."""
    if server() and not os.environ.get("TRUEUP_STORE"):
        raise TrueupError(
            "this command does not go through TRUEUP_SERVER. Use the dashboard, or set "
            "TRUEUP_STORE to the service's store; for a local scan's store, unset TRUEUP_SERVER"
        )
    return open_project(scanned_root(path))


def person() -> str:
    """The user's name. It is not proven: whoever can write to the store can give any."""
    try:
        return checked_name(os.environ.get("TRUEUP_USER") or getpass.getuser(), "TRUEUP_USER")
    except (KeyError, OSError):
        raise TrueupError("this login has no name; set TRUEUP_USER to yours") from None


def local_user() -> Principal:
    """Who runs this command. They hold the store, so they are an admin."""
    return Principal(person(), Role.ADMIN)
