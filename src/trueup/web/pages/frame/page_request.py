"""A page takes a `Visitor`, which requires a sign-in, and answers with `visit.page`."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from pydantic import AfterValidator, Field

from trueup.model.access import Principal, UserAction
from trueup.model.clock import now
from trueup.model.text import printable
from trueup.project import Project
from trueup.store.drift import tallies
from trueup.store.service import health
from trueup.store.service.sessions import SignIn
from trueup.store.triage import decision_lists
from trueup.web.auth import Here
from trueup.web.pages.frame import session_memory
from trueup.web.pages.frame.layout import NotSignedInError, render, see
from trueup.web.pages.frame.session import COOKIE, derived, new_secret, signed_in
from trueup.web.pages.frame.session_memory import Answer

# Text in a URL: PostgreSQL takes no NUL.
Typed = Annotated[str, Field(max_length=1000), AfterValidator(lambda t: printable(t.strip()))]


@dataclass(frozen=True, slots=True)
class PageRequest:
    request: Request
    project: Project
    person: Principal
    session: SignIn

    @property
    def who(self) -> str:
        return self.person.name

    @property
    def csrf(self) -> str:
        return derived(self.request.cookies[COOKIE], "csrf")

    @property
    def here(self) -> str:
        return f"{self.request.url.path}?{self.request.url.query}".rstrip("?")

    def may(self, operation: str) -> bool:
        """Whether a template should show the operation's controls."""
        return self.person.may(UserAction(operation))

    def page(self, template: str, /, **values: Any) -> Response:
        return render(
            template,
            visit=self,
            root=self.project.root,
            answer=session_memory.take_answer(
                self.project.store, self.session, self.request.url.path
            ),
            showing=new_secret(),
            badges=self._badges(),
            now=now(),
            **values,
        )

    def send(self, answer: Answer) -> Response:
        """Go to the answer's page, which then shows it."""
        session_memory.leave_answer(self.project.store, self.session, answer)
        return see(answer.path)

    def _badges(self) -> dict[str, int]:
        with self.project.store.read() as connection:
            grades = tallies.grades(connection)
            return {
                "/findings": sum(n for grade, n in grades.items() if grade.is_open_drift),
                "/approvals": decision_lists.count_pending_approvals(connection),
                "/health": health.alarms.count(connection),
            }


def _visit(request: Request, project: Here) -> PageRequest:
    person, session = signed_in(project.store, request)
    if person is None or session is None:
        raise NotSignedInError
    return PageRequest(request, project, person, session)


Visitor = Annotated[PageRequest, Depends(_visit)]
