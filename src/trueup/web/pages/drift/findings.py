"""The list of findings, and one finding's page. `chosen_findings` reads a form's ticks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from fastapi import Query, Response
from pydantic import BaseModel, ValidationError, model_validator

from trueup.model.clock import format_duration, now
from trueup.model.drift.change_records import revision
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import ACCEPTED, Category, Finding, Kind, Severity, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.project import Project
from trueup.report.wording import change_notes
from trueup.scan.import_targets import import_targets
from trueup.store.database import Connection, StoreError
from trueup.store.drift import browse, findings, tallies
from trueup.store.drift.browse import workspace_names
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.triage import decisions, suppressions
from trueup.triage.approvals import approvals
from trueup.triage.available import REMEDIES, available_actions
from trueup.triage.history import history_of
from trueup.triage.inputs import checked_name, parse_since
from trueup.triage.links import code_line, links_to, repository_name
from trueup.triage.suppressions.status_rules import in_security_team
from trueup.web.pages.frame.forms import Fields
from trueup.web.pages.frame.layout import PageError, page_router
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

_NAMED: dict[str, browse.ChoiceField] = {
    "workspace": "workspace",
    "account": "account",
    "owner": "owner",
    "type": "resource_type",
}
_MOST_ENTRIES = 100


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
        offered = {name: browse.values_of(connection, field) for name, field in _NAMED.items()}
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
        alike = browse.containing(values, typed) if typed else []
        if len(alike) == 1 and len(values) < browse.MOST_CHOICES:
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


def chosen_findings(project: Project, fields: Fields) -> list[Finding]:
    """The field `matching` is the address of a list, and stands for all of its pages."""
    if "matching" in fields:
        return _matching(project, fields["matching"], left_out(fields))
    ticked = list(dict.fromkeys(fields.getlist("finding")))
    if not 0 < len(ticked) <= PAGE_SIZE:
        raise PageError(400, f"Choose from 1 to {PAGE_SIZE} findings.")
    with project.store.read() as connection:
        return [findings.get(connection, checked_name(name, "a finding's id")) for name in ticked]


def left_out(fields: Fields) -> set[str]:
    """The rows that were unticked beside "All that match". A preview passes them on by name."""
    ticked = set(fields.getlist("finding"))
    unticked = set(fields.getlist("listed")) - ticked if ticked else set()
    return unticked | set(fields.getlist("left_out"))


def selection_digest(chosen: Sequence[Finding]) -> str:
    """Stands for more revisions than a form can carry."""
    return digest_of(sorted(map(revision, chosen)))[:20]


def shown_revisions(chosen: Sequence[Finding], fields: Fields) -> list[str]:
    if "matching" not in fields:
        return fields.getlist("revision")
    if fields.get("selection") != selection_digest(chosen):
        raise RefusedError("the findings that match have changed since the preview; look again")
    return list(map(revision, chosen))


def _matching(project: Project, address: str, unticked: set[str]) -> list[Finding]:
    try:
        asked = FindingQuery.model_validate(dict(parse_qsl(urlsplit(address).query)))
    except (ValidationError, ValueError):
        raise PageError(400, "That is not the address of a list of findings.") from None
    with project.store.read() as connection:
        found = browse.page(connection, asked.wanted, MOST_MATCHING + len(unticked) + 1)
    found = [finding for finding in found if finding.id not in unticked]
    if not found:
        raise PageError(400, "No finding matches any more.")
    if len(found) > MOST_MATCHING:
        raise PageError(400, f"One decision takes {MOST_MATCHING:,} findings. Narrow the filters.")
    return found


@router.get("/findings/{typed}")
def one(visit: Visitor, typed: str) -> Response:
    settings = visit.project.config.triage
    with visit.project.store.read() as connection:
        try:
            finding = findings.get(connection, typed)
        except StoreError:
            raise
        except TrueupError:
            raise PageError(404, "No single finding has that id.") from None
        history = history_of(connection, finding.id)
        live = decisions.live_approvals(connection, finding.id)
        requests = [row for row in approvals.with_states(connection, live) if row.is_live]
        last_write = decisions.last_write_of(connection, finding.id)
        running = decisions.open_incidents(connection)[::-1]
        is_unmanaged = finding.kind is Kind.UNMANAGED
        homes = import_targets(connection, finding.account, finding.region) if is_unmanaged else []
        has_stored_entry = bool(suppressions.baseline(connection, [finding.id]))
    in_security = in_security_team(visit.who, settings)
    actions = available_actions(finding, last_write, in_security_team=in_security)
    return visit.page(
        "finding.html",
        finding=finding,
        history=history[::-1][:_MOST_ENTRIES],
        requests=requests,
        notes=change_notes(finding, now()),
        incidents=running,
        actions=[action for action in actions if visit.person.may(action)],
        remedies=REMEDIES,
        homes=homes,
        version=finding.code and replace(finding.code, repository=repository_name(finding)),
        code_url=links_to(visit.project.config, finding).get("code"),
        code_line=finding.location and code_line(finding.location),
        has_stored_entry=has_stored_entry,
        longest_exception=format_duration(settings.longest_exception),
        is_drift=finding.status is not Status.RESOLVED and finding.kind is not Kind.UNAPPLIED,
        paths=list(dict.fromkeys(change.path for change in finding.changes)),
    )
