"""`approval_for` finds or requests the approval that a write needs, and voids outdated ones."""

import secrets
from dataclasses import replace

from trueup.integrations.tickets import tracker_for
from trueup.model.clock import now, timestamp
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import AUTOMATION, Approval, ApprovalState
from trueup.model.drift.finding import Finding, RemedyMode
from trueup.model.remedies.refusal import Guard, Stop
from trueup.project import Project
from trueup.remedy.request import Proposal, RemedyRequest
from trueup.store.triage import audit
from trueup.store.triage.decisions import LIVE_APPROVALS, approvals
from trueup.triage import tickets
from trueup.triage.approvals.approvals import current, follow_ticket, move

NEED_APPROVAL = (RemedyMode.TWO_PERSON, RemedyMode.TICKET)


def void_changed_requests(
    project: Project, proposal: Proposal, request: RemedyRequest, why: str = ""
) -> list[Approval]:
    """Void the earlier requests for this same thing whose changes it no longer has.

    Returns those that are for just the proposal's changes. One for other attributes stands.
    """
    finding = proposal.finding
    fitting = []
    for approval in current(project, finding.id):
        asked = (approval.action, set(approval.attributes))
        if approval.mode is not finding.remedy:
            reason = f"policy has since made its remedy {finding.remedy}"
        elif (approval.action, approval.digest) == (proposal.action, proposal.digest):
            fitting.append(approval)
            continue
        elif asked == (proposal.action, set(request.attributes)):
            reason = why or _what_moved(approval, proposal)
        else:
            continue
        with project.store.write() as connection:
            move(connection, approval, ApprovalState.VOID, AUTOMATION, reason)
    return fitting


def _what_moved(approval: Approval, proposal: Proposal) -> str:
    finding = proposal.finding
    is_about_code = any(o.guard in (Stop.UNAPPLIED, Guard.SCOPE) for o in proposal.objections)
    is_shown_alike = set(proposal.lines) <= set(approval.lines)
    has_new_value = any(
        record.value_since and record.value_since > approval.requested_at
        for record in records_of(finding)
    )
    if has_new_value or not (is_shown_alike or is_about_code):
        return f"the cloud moved after it was asked for, and is now: {finding.summary}"
    return "the code was edited after it was asked for"


def why_no_approval(project: Project, proposal: Proposal, request: RemedyRequest) -> str:
    """Say what became of the latest request for the same thing. Empty if it was carried out."""
    with project.store.read() as connection:
        made = approvals.where(connection, approvals.c.finding_id == proposal.finding.id)
    ended = [a for a in made if a.action is proposal.action and a.state not in LIVE_APPROVALS]
    alike = [a for a in ended if set(a.attributes) == set(request.attributes)] or ended
    if not alike or alike[-1].state is ApprovalState.USED:
        return ""
    last = alike[-1]
    return f"request {last.id} is {last.state}" + (f": {last.comment}" if last.comment else "")


def approval_for(project: Project, proposal: Proposal, request: RemedyRequest) -> Approval | None:
    """The request for exactly these changes. A person's attempt makes one if there is none."""
    overrides = tuple(sorted({str(objection.guard) for objection in proposal.overridden}))
    fitting = [
        approval
        for approval in void_changed_requests(project, proposal, request)
        if set(overrides) <= set(approval.overrides)
    ]
    if not fitting and request.unattended:
        return None
    approval = fitting[-1] if fitting else _ask(project, proposal, request, overrides)
    if approval.mode is RemedyMode.TICKET and not approval.ticket:
        return _with_ticket(project, proposal.finding, approval)
    return follow_ticket(project, approval)


def waiting_for(approval: Approval) -> str:
    if approval.state is ApprovalState.REJECTED:
        return f"Request {approval.id} was rejected in {approval.ticket_url}."
    if approval.state is ApprovalState.APPROVED:
        return f"Nothing was changed. Request {approval.id} is already approved."
    who = (
        f"approval in {approval.ticket_url}"
        if approval.ticket
        else f"a second person: `trueup approvals approve {approval.id}`"
    )
    return (
        f"Nothing was changed. Request {approval.id} waits for {who}. "
        f"Then run this again, before {timestamp(approval.expires_at)}."
    )


def _ask(
    project: Project, proposal: Proposal, request: RemedyRequest, overrides: tuple[str, ...]
) -> Approval:
    finding, at = proposal.finding, now()
    if finding.remedy is RemedyMode.TICKET:
        tracker_for(project.config.tickets)  # fail before a request is left without its ticket
    approval = Approval(
        id=secrets.token_hex(4),
        finding_id=finding.id,
        action=proposal.action,
        mode=finding.remedy,
        digest=proposal.digest,
        lines=(*proposal.lines, *(f"overrides {objection}" for objection in proposal.overridden)),
        attributes=request.attributes,
        overrides=overrides,
        requested_by=request.who,
        reason=request.why,
        requested_at=at,
        expires_at=at + project.config.remedies.approval_ttl,
    )
    detail = {"approval": approval.id, "digest": approval.digest, "changes": approval.lines}
    with project.store.write() as connection:
        approvals.add(connection, approval)
        entry = audit.AuditEntry(
            request.who, "approval", "requested", finding.id, request.why, detail
        )
        audit.append(connection, entry)
    return approval


def _with_ticket(project: Project, finding: Finding, approval: Approval) -> Approval:
    lines = [
        f"{approval.requested_by} asks to {approval.action} this drift: {approval.reason}",
        *approval.lines,
        f"Approval holds for these changes only ({approval.digest[:12]}), "
        f"until {timestamp(approval.expires_at)}.",
        *tickets.facts(finding),
    ]
    title = f"Approve: {approval.action} {tickets.title(finding)}"
    ticket = tracker_for(project.config.tickets).open(f"trueup-{approval.id}", title, lines)
    with project.store.write() as connection:
        approvals.set(connection, approval.id, ticket=ticket.id, ticket_url=ticket.url)
        audit.append(
            connection,
            audit.AuditEntry(approval.requested_by, "ticket", "done", finding.id, ticket.url),
        )
    return replace(approval, ticket=ticket.id, ticket_url=ticket.url)
