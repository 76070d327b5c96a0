"""The list of findings."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import BaseModel, model_validator

from trueup.model.drift.finding import ACCEPTED, Category, Finding, Kind, Severity, Status
from trueup.store.database import Connection
from trueup.store.drift import browse, choices, findings, tallies
from trueup.store.drift.choices import workspace_names
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.inputs import parse_since
from trueup.triage.suppressions.status_rules import in_security_team
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
PAGE_SIZE = 50
MOST_MATCHING = 2000  # that one decision takes, and that a list counts one by one
_STATUSES: dict[str, tuple[Status, ...]] = {
    Status.OPEN: (Status.OPEN,),
    "accepted": ACCEPTED,
    **{status: (status,) for status in Status},
    "any": (),
}

_NAMED: dict[str, choices.Field] = {
    "workspace": "workspace",
    "account": "account",
    "owner": "owner",
    "type": "resource_type",
}


class FindingQuery(BaseModel):
    q: Typed = ""
    status: Status | Literal["accepted", "any"] | None = None
    severity: Severity | None = None
    kind: Kind | None = None
    category: Category | None = None
    workspace: Typed = ""
    account: Typed = ""
    owner: Typed = ""
    type: Typed = ""
    since: Typed = ""
    actor: Typed = ""
    overdue: bool = False
    after: Typed = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != ""}

    @property
    def listed_status(self) -> str:
        """A question about the past covers resolved findings too."""
        return self.status or ("any" if self.since or self.actor else Status.OPEN)

    @property
    def wanted(self) -> FindingFilter:
        return FindingFilter(
            statuses=_STATUSES[self.listed_status],
            kinds=(self.kind,) if self.kind else (),
            # Unapplied code is open and yet not drift, so it is listed only when asked for.
            drift_only=self.listed_status == Status.OPEN and self.kind is None,
            severity=self.severity,
            category=self.category,
            workspace=self.workspace or None,
            account=self.account or None,
            owner=self.owner or None,
            types=(self.type,) if self.type else (),
            overdue=self.overdue,
            text=self.q,
            since=parse_since(self.since) if self.since else None,
            actor=self.actor or None,
        )


@router.get("/findings")
def listed(visit: Visitor, typed: Annotated[FindingQuery, Query()]) -> Response:
    is_widened = False
    with visit.project.store.read() as connection:
        offered = {name: choices.values_of(connection, field) for name, field in _NAMED.items()}
        workspaces = workspace_names(connection)
        offered["workspace"] = sorted({*offered["workspace"], *workspaces})
        asked, ambiguous = _completed(typed, offered)
        found, total = _page(connection, asked)
        # Whoever searches for a finding may not know that it is no longer open.
        if asked.q and asked.listed_status == Status.OPEN and not found and not asked.after:
            wider = asked.model_copy(update={"status": "any"})
            found, total = _page(connection, wider)
            if found:
                asked, is_widened = wider, True
    return visit.page(
        "findings.html",
        typed=typed,
        asked=asked,
        query=asked.model_dump(exclude_defaults=True, exclude={"after"}),
        findings=found[:PAGE_SIZE],
        more=len(found) > PAGE_SIZE,
        total=total,
        most=MOST_MATCHING,
        is_widened=is_widened,
        offered=offered,
        workspaces=workspaces,
        ambiguous=ambiguous,
        statuses=list(_STATUSES),
        choices={"severity": list(Severity)[::-1], "kind": list(Kind), "category": list(Category)},
        in_security_team=in_security_team(visit.who, visit.project.config.triage),
    )


def _completed(
    asked: FindingQuery, offered: dict[str, list[str]]
) -> tuple[FindingQuery, dict[str, list[str]]]:
    """Complete a part of a name that only one name has. Also gives the parts that several have."""
    ambiguous = {}
    for name, values in offered.items():
        typed = getattr(asked, name)
        alike = choices.containing(values, typed) if typed else []
        if len(alike) == 1 and len(values) < choices.MOST:
            asked = asked.model_copy(update={name: alike[0]})
        elif alike:
            ambiguous[name] = alike
    return asked, ambiguous


def _page(connection: Connection, asked: FindingQuery) -> tuple[list[Finding], int | None]:
    """One more than a page, and how many match. None stands for more than MOST_MATCHING."""
    after = findings.get(connection, asked.after) if asked.after else None
    total = asked.wanted.count(tallies.grades(connection))
    found = browse.page(connection, asked.wanted, PAGE_SIZE + 1, after) if total != 0 else []
    if total is None:
        is_all = not after and len(found) <= PAGE_SIZE
        total = len(found) if is_all else browse.count(connection, asked.wanted, MOST_MATCHING + 1)
        if total > MOST_MATCHING:
            return found, None
    return found, total
