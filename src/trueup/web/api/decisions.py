"""Decisions, exceptions and approvals, under the same rules as on the command line."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from trueup.model.access import UserAction
from trueup.model.drift.decision import Approval, ApprovalState, Decision
from trueup.report.json_report import finding_json
from trueup.store.drift import listings
from trueup.store.triage.decisions import LIVE_APPROVALS
from trueup.triage import decide
from trueup.triage.approvals import approvals
from trueup.triage.inputs import checked_name, parse_until
from trueup.triage.suppressions import exceptions
from trueup.web.api.schemas import (
    DriftException,
    Name,
    Names,
    Page,
    Paging,
    Reason,
    RequestBody,
    When,
    finding_or_404,
)
from trueup.web.auth import Caller, Here, allowed

router = APIRouter(tags=["decisions"])

Revision = Annotated[
    Name | None,
    Field(description="The finding's `revision` as you read it. If it has moved, this is refused."),
]


class NewDecision(RequestBody):
    finding: Name
    decision: Literal["assign", "acknowledge", "unacknowledge", "sign-off"]
    owner: Name | None = None
    reason: Reason = ""
    revision: Revision = None


class NewException(RequestBody):
    finding: Name
    until: When
    reason: Reason
    attributes: Names = ()
    revision: Revision = None


class Verdict(RequestBody):
    reason: Reason = ""


@router.get("/decisions")
def list_decisions(project: Here, paging: Paging, finding: str | None = None) -> Page[Decision]:
    """Oldest first."""
    with project.store.read() as connection:
        about = finding_or_404(connection, finding).id if finding else None
        numbered = listings.numbered_decisions(
            connection, about, paging.after_number(), paging.rows_to_read
        )
    page = paging.page(numbered, lambda pair: pair[0])
    return Page(items=[decision for _, decision in page.items], next=page.next)


@router.post(
    "/decisions",
    status_code=201,
    dependencies=allowed(
        UserAction.ASSIGN, UserAction.ACKNOWLEDGE, UserAction.UNACKNOWLEDGE, UserAction.SIGN_OFF
    ),
)
def add_decision(caller: Caller, project: Here, body: NewDecision) -> dict[str, Any]:
    """Gives the finding as it then stands.

    `assign` needs `owner`; `acknowledge` and `sign-off` need `reason`. An `owner` beside another
    decision is assigned too.
    """
    shown = _shown(body.revision)
    if body.owner:
        checked_name(body.owner, "the owner")  # before anything is decided
    if body.decision == "assign":
        finding = decide.assign(project, caller, body.finding, body.owner or "", body.reason, shown)
    elif body.decision == "acknowledge":
        finding = decide.acknowledge(project, caller, body.finding, body.reason, shown)
    elif body.decision == "unacknowledge":
        finding = decide.unacknowledge(project, caller, body.finding, body.reason)
    else:
        finding = decide.sign_off(project, caller, body.finding, body.reason, shown)
    if body.owner and body.decision != "assign":
        finding = decide.assign(project, caller, finding.id, body.owner)
    return finding_json(finding)


@router.get("/exceptions")
def list_exceptions(project: Here, paging: Paging) -> Page[DriftException]:
    """Those in force."""
    with project.store.read() as connection:
        live = listings.live_exceptions(connection, paging.after_key(), paging.rows_to_read)
    return paging.page(list(map(DriftException.of, live)))


@router.post("/exceptions", status_code=201, dependencies=allowed(UserAction.ADD_EXCEPTION))
def add_exception(caller: Caller, project: Here, body: NewException) -> list[DriftException]:
    until = parse_until(body.until)
    made = exceptions.add(
        project, caller, body.finding, until, body.reason, body.attributes, _shown(body.revision)
    )
    return list(map(DriftException.of, made))


@router.delete(
    "/exceptions/{exception_id}", status_code=204, dependencies=allowed(UserAction.END_EXCEPTION)
)
def end_exception(caller: Caller, project: Here, exception_id: str) -> None:
    exceptions.end(project, caller, exception_id)


@router.get("/approvals")
def list_approvals(
    project: Here, paging: Paging, state: ApprovalState | None = None
) -> Page[Approval]:
    """By default, those that are pending or approved."""
    approvals.current(project)
    states = (state,) if state else LIVE_APPROVALS
    with project.store.read() as connection:
        found = listings.approvals_in(connection, states, paging.after_key(), paging.rows_to_read)
    return paging.page(found)


@router.post("/approvals/{approval_id}/approve", dependencies=allowed(UserAction.APPROVE))
def approve(
    caller: Caller, project: Here, approval_id: str, body: Verdict | None = None
) -> Approval:
    """A worker then carries it out. Nobody may approve their own request."""
    return approvals.approve(project, caller, approval_id, body.reason if body else "")


@router.post("/approvals/{approval_id}/reject", dependencies=allowed(UserAction.REJECT))
def reject(
    caller: Caller, project: Here, approval_id: str, body: Verdict | None = None
) -> Approval:
    return approvals.reject(project, caller, approval_id, body.reason if body else "")


def _shown(revision: str | None) -> list[str] | None:
    return None if revision is None else [revision]
