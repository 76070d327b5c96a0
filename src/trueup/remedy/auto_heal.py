"""Fixes that run with nobody present: approved ones, and those that policy marks `auto`.

`trueup heal` calls `heal`. The service queues `run_due_remedy` for each id that `due` gives. Each
function is safe to repeat, and to run on many workers.
"""

from collections.abc import Collection

from trueup.guards import context as context_guards
from trueup.model.drift.decision import (
    AUTOMATION,
    Action,
    Approval,
    ApprovalState,
    Decision,
    Verb,
    Write,
    finding_hash,
)
from trueup.model.drift.finding import Finding, Kind, RemedyMode, Status
from trueup.model.errors import TrueupError
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.project import Project
from trueup.remedy.attempt import mutex
from trueup.remedy.cloud import journal
from trueup.remedy.cloud.revert import revert, undo
from trueup.remedy.code.change import adopt
from trueup.remedy.refusals import refused
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.remedy.rescan import load_finding
from trueup.store.drift import browse, findings
from trueup.store.drift.finding_filter import OPEN_DRIFT, FindingFilter
from trueup.store.triage import decisions
from trueup.triage.approvals import approvals
from trueup.triage.decide import note
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.status_rules import latest_for_occurrence
from trueup.triage.tickets import open_ticket


def recover(project: Project) -> list[Write]:
    """Settle the record of each write whose process died. It writes nothing to the cloud."""
    with project.store.read() as connection:
        unsettled = decisions.writes_in(connection, journal.UNFINISHED_WRITES)
    settled = []
    for finding_id in dict.fromkeys(write.finding_id for write in unsettled):
        with mutex(project, finding_id) as free:
            if free:
                settled += journal.recover_writes(project, finding_id)
    return [write for write in settled if write.state not in journal.UNFINISHED_WRITES]


def due(project: Project, targets: Collection[str] | None = None) -> list[str]:
    """The ids of findings that are approved, then of those that policy marks `auto`."""
    with project.store.read() as connection:
        approved = findings.by_ids(connection, list(_approved(project))).values()
        open_drift = browse.every(connection, OPEN_DRIFT)
    automatic = [
        finding
        for finding in open_drift
        if finding.remedy is RemedyMode.AUTO and finding.kind is not Kind.UNMANAGED
    ]
    wanted = (f for f in (*approved, *automatic) if targets is None or f.workspace in targets)
    return list(dict.fromkeys(finding.id for finding in wanted))


def run_due_remedy(project: Project, finding_id: str, apply: bool = True) -> RemedyOutcome:
    """Run one finding's approved or automatic remedies. A failure is an outcome, not an error.

    Of several outcomes it gives one that is not done, if there is any.
    """
    outcomes = _carry_out_each(project, finding_id, apply)
    return next((one for one in outcomes if one.result is not Result.DONE), outcomes[-1])


def _carry_out_each(project: Project, finding_id: str, apply: bool) -> list[RemedyOutcome]:
    finding = load_finding(project, finding_id)
    approved = _approved(project).get(finding.id)
    if not approved:
        reason = f"policy marks it `auto` ({finding.rule})"
        request = RemedyRequest(AUTOMATION, reason, apply, unattended=True)
        return [_attempt(project, finding, Action.REVERT, request)]
    outcomes: list[RemedyOutcome] = []
    for approval in approved:
        if outcomes and approval not in _approved(project).get(finding.id, ()):
            continue  # the one before it has made it needless
        request = RemedyRequest(
            AUTOMATION, "", apply, approval.attributes, unattended=True, approved=True
        )
        outcome = _attempt(project, finding, approval.action, request)
        if apply and outcome.result in (Result.REFUSED, Result.FAILED):
            why = "; ".join(objection.message for objection in outcome.proposal.objections)
            _note_obstacle(project, approval, why or outcome.message)
        outcomes.append(outcome)
    return outcomes


def _note_obstacle(project: Project, approval: Approval, why: str) -> None:
    """A request that the attempt has made void keeps the reason for that."""
    with project.store.write() as connection:
        stored = decisions.approvals.get(connection, approval.id)
        if stored and stored.state is not ApprovalState.VOID:
            decisions.approvals.set(connection, approval.id, obstacle=why)


def _attempt(
    project: Project, finding: Finding, action: Action, request: RemedyRequest
) -> RemedyOutcome:
    remedy = undo if action is Action.UNDO else revert
    try:
        return remedy(project, finding.id, request)
    except TrueupError as error:
        return RemedyOutcome(Result.FAILED, str(error), Proposal(finding, action))


def heal(
    project: Project, targets: Collection[str] | None = None, apply: bool = True
) -> list[RemedyOutcome]:
    """Run the remedies that are due, the most urgent first, up to the cap for a run."""
    exceptions.expire(project)
    if apply:
        recover(project)
    approvals.poll_tickets(project)
    outcomes: list[RemedyOutcome] = []
    limit, spent = project.config.remedies.max_per_run, 0
    for finding_id in due(project, targets):
        if spent < limit:
            made = _carry_out_each(project, finding_id, apply)
            outcomes += made
            if any(one.result in (Result.DONE, Result.FAILED, Result.PREVIEW) for one in made):
                spent += 1
            continue
        message = f"this run has used its limit of {limit} (`remedies.max_per_run`)"
        capped = (Objection(Guard.CAP, message),)
        proposal = Proposal(load_finding(project, finding_id), Action.REVERT, objections=capped)
        outcomes.append(
            refused(project, proposal, RemedyRequest(AUTOMATION, "", apply, unattended=True))
        )
    return outcomes


def follow_up_break_glass(project: Project) -> list[str]:
    """Give each break-glass change its ticket and its adopt pull request. Returns what happened."""
    waiting = FindingFilter(statuses=(Status.ACKNOWLEDGED, Status.OPEN))
    with project.store.read() as connection:
        ids = decisions.findings_decided(connection, Verb.BREAK_GLASS)
        if not ids:
            return []
        unsettled = [finding for finding in browse.every(connection, waiting) if finding.id in ids]
        histories = decisions.about(connection, [finding.id for finding in unsettled])
    said = []
    for finding in unsettled:
        history = histories[finding.id]
        paused = any(o.guard is Guard.PAUSE for o in context_guards.held(project.store, finding))
        if paused or not latest_for_occurrence(finding, history, Verb.BREAK_GLASS):
            continue
        steps = []
        if project.config.tickets and not latest_for_occurrence(finding, history, Verb.TICKETED):
            steps.append(_ticket)
        if not _pull_request_was_tried(finding, history):
            steps.append(_pull_request)
        for step in steps:
            try:
                said.append(f"{finding.id}: {step(project, finding)}")
            except TrueupError as error:
                said.append(f"{finding.id}: {error}")
    return said


def _pull_request_was_tried(finding: Finding, history: list[Decision]) -> bool:
    tries = (
        latest_for_occurrence(finding, history, verb) for verb in (Verb.PROPOSED, Verb.NOT_PROPOSED)
    )
    return any(tried and tried.finding_hash == finding_hash(finding) for tried in tries)


def _ticket(project: Project, finding: Finding) -> str:
    return f"ticket {open_ticket(project, finding, AUTOMATION).detail}"


def _pull_request(project: Project, finding: Finding) -> str:
    reason = "keep a break-glass change"
    request = RemedyRequest(AUTOMATION, reason, apply=True, unattended=True, pull_request=True)
    outcome = adopt(project, finding.id, request)
    objections = outcome.proposal.objections
    if not objections or any(o.guard in (Stop.BUSY, Stop.STALE) for o in objections):
        return outcome.message
    why = "; ".join(objection.message for objection in objections)
    with project.store.write() as connection:
        note(connection, project, finding, Verb.NOT_PROPOSED, AUTOMATION, why)
    return f"no pull request: {why}"


def _approved(project: Project) -> dict[str, list[Approval]]:
    """The approved requests, by finding. One that overrides a guard is left for a person."""
    approved: dict[str, list[Approval]] = {}
    for approval in approvals.current(project):
        if approval.state is ApprovalState.APPROVED and not approval.overrides:
            approved.setdefault(approval.finding_id, []).append(approval)
    return approved
