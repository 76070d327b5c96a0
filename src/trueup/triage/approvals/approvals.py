"""Approve, reject and expire requests for a fix, which `remedy.approval_policy` makes.

`with_states` says what has become of each, for a list.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from trueup.integrations.tickets import TicketState, tracker_for
from trueup.model.access import Principal, UserAction
from trueup.model.clock import now
from trueup.model.drift.decision import (
    AUTOMATION,
    Action,
    Approval,
    ApprovalState,
    WriteState,
    same_person,
)
from trueup.model.drift.finding import Finding, RemedyMode, Status
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import audit, decision_lists, decisions
from trueup.store.triage.decisions import (
    LIVE_APPROVALS,
    approvals,
    lapsed_approvals,
    live_approvals,
)
from trueup.triage.decide import refusal
from trueup.triage.inputs import checked_name, checked_reason, within

_MOST_PAST = 10


class RequestState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    HELD_UP = "held up"  # approved, and refused when a worker tried it
    RUNNING = "running"
    DONE = "carried out"
    FAILED = "failed"
    UNVERIFIED = "not confirmed"
    USED = "used"  # from before a request kept its write
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    VOID = "void"


_OF_WRITE = {
    WriteState.STARTED: RequestState.RUNNING,
    WriteState.DONE: RequestState.DONE,
    WriteState.FAILED: RequestState.FAILED,
    WriteState.INTERRUPTED: RequestState.FAILED,
    WriteState.UNVERIFIED: RequestState.UNVERIFIED,
}


@dataclass(frozen=True, slots=True)
class ListedRequest:
    approval: Approval
    state: RequestState
    finding: Finding

    @property
    def is_live(self) -> bool:
        return self.state in (RequestState.PENDING, RequestState.APPROVED, RequestState.HELD_UP)

    @property
    def why(self) -> str:
        """What stands in its way, or else what was said when it was decided."""
        return self.approval.obstacle or self.approval.comment


def current(project: Project, finding_id: str | None = None) -> list[Approval]:
    """Pending and approved requests. Those past their time or purpose are ended on the way."""
    with project.store.write() as connection:
        for lapsed in lapsed_approvals(connection, now()):
            move(connection, lapsed, ApprovalState.EXPIRED, AUTOMATION)
        void_obsolete_requests(connection)
        return live_approvals(connection, finding_id)


def list_recent(project: Project) -> tuple[list[Approval], list[ListedRequest]]:
    """The requests that are pending or approved, and those that have lately ended."""
    live = current(project)
    with project.store.read() as connection:
        past, _ = decision_lists.approvals(connection, _MOST_PAST, live=False)
        return live, with_states(connection, [a for a in past if a.expires_at > now()])


def void_obsolete_requests(connection: Connection) -> None:
    """End the requests for a fix that has happened in some other way."""
    live = live_approvals(connection)
    about = findings.by_ids(connection, {approval.finding_id for approval in live})
    for approval in live:
        finding = about.get(approval.finding_id)
        if finding and (why := _why_needless(approval, finding)):
            move(connection, approval, ApprovalState.VOID, AUTOMATION, why)


def approve(project: Project, caller: Principal, approval_id: str, reason: str = "") -> Approval:
    """A second approval by the same person is the first one again."""
    caller.require(UserAction.APPROVE)
    who = caller.name
    approval = _waiting(project, approval_id)
    if approval.state is ApprovalState.APPROVED:
        if same_person(who, approval.decided_by or ""):
            return approval
        raise TrueupError(f"request {approval.id} is already approved, by {approval.decided_by}")
    if approval.mode is RemedyMode.TICKET:
        message = f"this is approved in its ticket: {approval.ticket_url or 'not yet opened'}"
    elif same_person(who, approval.requested_by):
        message = f"{who} made this request, so another person must approve it"
    else:
        return _decide(project, approval, ApprovalState.APPROVED, who, reason)
    raise refusal(project, who, "approval", approval.finding_id, message)


def reject(project: Project, caller: Principal, approval_id: str, reason: str = "") -> Approval:
    """Reject a request. Withdrawing one's own takes a lower role."""
    with project.store.read() as connection:
        request = approvals.get(connection, approval_id)
    is_own = request is not None and same_person(request.requested_by, caller.name)
    caller.require(UserAction.WITHDRAW if is_own else UserAction.REJECT)
    approval = _waiting(project, approval_id)
    return _decide(project, approval, ApprovalState.REJECTED, caller.name, reason)


def poll_tickets(project: Project) -> list[str]:
    """Take over the verdict of each pending request's ticket. Returns what could not be read."""
    problems = []
    for approval in current(project):
        if approval.ticket and approval.state is ApprovalState.PENDING:
            try:
                follow_ticket(project, approval)
            except TrueupError as error:
                problems.append(f"the ticket for request {approval.id}: {error}")
    return problems


def follow_ticket(project: Project, approval: Approval) -> Approval:
    """Take over the ticket's verdict. It can be withdrawn, so run this just before a write too."""
    if not approval.ticket:
        return approval
    verdict = tracker_for(project.config.tickets).state(approval.ticket)
    state = {
        TicketState.APPROVED: ApprovalState.APPROVED,
        TicketState.REJECTED: ApprovalState.REJECTED,
        TicketState.WAITING: ApprovalState.PENDING,
    }[verdict]
    if state is approval.state:
        return approval
    return _decide(project, approval, state, approval.ticket_url or approval.ticket, "")


def move(
    connection: Connection, approval: Approval, state: ApprovalState, who: str, reason: str = ""
) -> None:
    """Give a request a new state, and audit it."""
    approvals.set(connection, approval.id, state=state, obstacle="")
    if state is not ApprovalState.USED:
        approvals.set(connection, approval.id, comment=reason)
    if state in (ApprovalState.APPROVED, ApprovalState.REJECTED):
        approvals.set(connection, approval.id, decided_by=who)
    detail = {"approval": approval.id, "digest": approval.digest}
    audit.append(
        connection, audit.AuditEntry(who, "approval", state, approval.finding_id, reason, detail)
    )


def _decide(
    project: Project, approval: Approval, state: ApprovalState, who: str, reason: str
) -> Approval:
    reason = checked_reason(reason, required=False)
    with project.store.write() as connection:
        if _stored(connection, approval.id).state is not approval.state:
            raise TrueupError(f"request {approval.id} has just been decided by someone else")
        move(connection, approval, state, who, reason)
        return _stored(connection, approval.id)


def _waiting(project: Project, approval_id: str) -> Approval:
    current(project)
    with project.store.read() as connection:
        approval = _stored(connection, checked_name(approval_id, "the id").lower())
    if approval.state not in LIVE_APPROVALS:
        why = f" ({approval.comment})" if approval.comment else ""
        raise TrueupError(f"request {approval.id} is {approval.state}{why}; ask again (`--apply`)")
    return approval


def _why_needless(approval: Approval, finding: Finding) -> str | None:
    is_resolved = finding.status is Status.RESOLVED
    if approval.action is Action.UNDO:
        return None if is_resolved else "what it would put back is there again"
    if is_resolved:
        return "a scan saw the finding resolved"
    paths = [change.path for change in finding.changes]
    for attribute in approval.attributes:
        if not any(within(path, attribute) for path in paths):
            return f"{attribute} no longer differs"
    return None


def _stored(connection: Connection, approval_id: str) -> Approval:
    approval = approvals.get(connection, approval_id)
    if approval is None:
        raise TrueupError(f"no request has the id {approval_id!r}; `trueup approvals` lists them")
    return approval


def with_states(connection: Connection, listed: Sequence[Approval]) -> list[ListedRequest]:
    about = findings.by_ids(connection, {approval.finding_id for approval in listed})
    return [
        ListedRequest(approval, _state(connection, approval), about[approval.finding_id])
        for approval in listed
    ]


def _state(connection: Connection, approval: Approval) -> RequestState:
    if approval.state in decisions.LIVE_APPROVALS and approval.expires_at <= now():
        return RequestState.EXPIRED
    if approval.state is ApprovalState.APPROVED and approval.obstacle:
        return RequestState.HELD_UP
    is_own = same_person(approval.decided_by or "", approval.requested_by)
    if approval.state is ApprovalState.REJECTED and is_own:
        return RequestState.WITHDRAWN
    if approval.write_id and (write := decisions.writes.get(connection, approval.write_id)):
        return _OF_WRITE[write.state]
    return RequestState(approval.state)
