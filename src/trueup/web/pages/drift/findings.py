"""The list of findings."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import BaseModel, model_validator

from trueup.model.drift.finding import ACCEPTED, Category, Finding, Kind, Severity, Status
from trueup.store.database import Connection
from trueup.store.drift import browse, findings, tallies
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.suppressions.status_rules import in_security_team
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
PAGE_SIZE = 50
_STATUSES: dict[str, tuple[Status, ...]] = {
    Status.OPEN: (Status.OPEN,),
    "accepted": ACCEPTED,
    **{status: (status,) for status in Status},
    "any": (),
}


class FindingQuery(BaseModel):
    q: Typed = ""
    status: Status | Literal["accepted", "any"] = Status.OPEN
    severity: Severity | None = None
    kind: Kind | None = None
    category: Category | None = None
    workspace: Typed = ""
    account: Typed = ""
    owner: Typed = ""
    type: Typed = ""
    overdue: bool = False
    after: Typed = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    @property
    def wanted(self) -> FindingFilter:
        return FindingFilter(
            statuses=_STATUSES[self.status],
            kinds=(self.kind,) if self.kind else (),
            # Unapplied code is open and yet not drift, so it is listed only when asked for.
            drift_only=self.status is Status.OPEN and self.kind is None,
            severity=self.severity,
            category=self.category,
            workspace=self.workspace or None,
            account=self.account or None,
            owner=self.owner or None,
            types=(self.type,) if self.type else (),
            overdue=self.overdue,
            text=self.q,
        )


@router.get("/findings")
def listed(visit: Visitor, asked: Annotated[FindingQuery, Query()]) -> Response:
    is_widened = False
    with visit.project.store.read() as connection:
        found, total = _page(connection, asked)
        # Whoever searches for a finding may not know that it is no longer open.
        if asked.q and asked.status is Status.OPEN and not found and not asked.after:
            wider = asked.model_copy(update={"status": "any"})
            found, total = _page(connection, wider)
            if found:
                asked, is_widened = wider, True
    return visit.page(
        "findings.html",
        asked=asked,
        query=asked.model_dump(exclude_defaults=True, exclude={"after"}),
        findings=found[:PAGE_SIZE],
        more=len(found) > PAGE_SIZE,
        total=total,
        is_widened=is_widened,
        statuses=list(_STATUSES),
        choices={"severity": list(Severity)[::-1], "kind": list(Kind), "category": list(Category)},
        in_security_team=in_security_team(visit.who, visit.project.config.triage),
    )


def _page(connection: Connection, asked: FindingQuery) -> tuple[list[Finding], int | None]:
    """One more than a page, and the number of all that match if the running counts have it."""
    after = findings.get(connection, asked.after) if asked.after else None
    total = asked.wanted.count(tallies.grades(connection))
    found = browse.page(connection, asked.wanted, PAGE_SIZE + 1, after) if total != 0 else []
    return found, total
