"""Revert a finding, or undo that: prepare, guard, approve, record, write, verify."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from trueup.guards import context as context_guards
from trueup.guards import ownership
from trueup.guards.applied_before import unapplied_value_objections
from trueup.guards.attached_policies import with_policies_read
from trueup.guards.automation import not_known_safe
from trueup.guards.steps import check_steps, foreseen_step
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Approval, ApprovalState, Write, WriteState
from trueup.model.drift.finding import Change, Finding, Kind, RemedyMode, Status, Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.remedies.fix import Fix, Step
from trueup.model.remedies.refusal import Objection, Stop, StoppedError
from trueup.project import Project
from trueup.remedy import approval_policy
from trueup.remedy.attempt import exclusively, unless_agreed
from trueup.remedy.cloud import children, journal
from trueup.remedy.cloud.child_record import revert_to_undo
from trueup.remedy.refusals import checked, refused, stale_preview, with_objections
from trueup.remedy.request import Confirm, Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.remedy.rescan import confirm_unchanged, load_finding
from trueup.scan.run import current_ownership
from trueup.sources.registry import source_for
from trueup.sources.source import RevertContext
from trueup.store.database import Connection
from trueup.store.triage import audit
from trueup.store.triage.decisions import approvals, writes
from trueup.triage.approvals.approvals import move, void_obsolete_requests
from trueup.triage.inputs import chosen_changes


def revert(
    project: Project, finding_id: str, request: RemedyRequest, confirm: Confirm | None = None
) -> RemedyOutcome:
    return _run(project, finding_id, Action.REVERT, checked(request), confirm)


def undo(
    project: Project, finding_id: str, request: RemedyRequest, confirm: Confirm | None = None
) -> RemedyOutcome:
    """Put back the child that a revert removed, or the value that it replaced."""
    return _run(project, finding_id, Action.UNDO, checked(request), confirm)


def _run(
    project: Project,
    finding_id: str,
    action: Action,
    request: RemedyRequest,
    confirm: Confirm | None,
) -> RemedyOutcome:
    finding = load_finding(project, finding_id)
    blank = Proposal(finding, action)
    return exclusively(project, blank, request, partial(_attempt, project, blank, request, confirm))


def _attempt(
    project: Project, blank: Proposal, request: RemedyRequest, confirm: Confirm | None
) -> RemedyOutcome:
    action = blank.action
    earlier = journal.recover_writes(project, blank.finding.id) if request.apply else []
    if any(write.state in journal.UNFINISHED_WRITES for write in earlier):
        message = "an earlier write may still be running, or no scan can yet confirm it"
        raise StoppedError(Stop.BUSY, message)
    finding = load_finding(project, blank.finding.id)
    if action is Action.REVERT and finding.status is Status.RESOLVED:
        return _nothing(project, finding, earlier)
    if action is Action.UNDO and (done := next(filter(_is_done_undo, earlier), None)):
        return _undone(project, Proposal(finding, action), done)
    try:
        changes = _to_revert(finding, request) if action is Action.REVERT else ()
        return _Attempt(project, finding, action, changes, request).run(confirm)
    except StoppedError as stopped:
        now_seen = load_finding(project, finding.id)
        if action is Action.REVERT and now_seen.status is Status.RESOLVED:
            return _nothing(project, now_seen, [])
        if request.apply and stopped.objection.guard is not Stop.BUSY:
            proposal = Proposal(finding, action)
            approval_policy.void_changed_requests(project, proposal, request, str(stopped))
        raise


def _is_done_undo(write: Write) -> bool:
    return write.action is Action.UNDO and write.state is WriteState.DONE


def _undone(project: Project, proposal: Proposal, write: Write) -> RemedyOutcome:
    again = f"{write.finding_id} is drift again."
    if fault := journal.undo_fault(project, write):
        return RemedyOutcome(Result.FAILED, f"Put back, but {fault}. {again}", proposal)
    message = f"Put back, and AWS's answer equals the one that was saved. {again}"
    return RemedyOutcome(Result.DONE, message, proposal)


def _nothing(project: Project, finding: Finding, recovered: Sequence[Write]) -> RemedyOutcome:
    with project.store.write() as connection:
        void_obsolete_requests(connection)
    how = "An interrupted revert had taken effect. " if recovered else ""
    message = f"{how}{finding.id} is resolved: there is nothing to revert."
    return RemedyOutcome(Result.NOTHING, message, Proposal(finding, Action.REVERT))


def _to_revert(finding: Finding, request: RemedyRequest) -> tuple[Change, ...]:
    if finding.kind is Kind.UNMANAGED:
        message = "trueup never deletes a resource that no code manages; adopt it, or ask its owner"
        raise StoppedError(Stop.UNMANAGED, message)
    if finding.kind is Kind.UNAPPLIED:
        raise StoppedError(Stop.UNAPPLIED, "this is unapplied code, which is your pipeline's job")
    if finding.tool is Tool.PLAN_FILE:
        raise StoppedError(Stop.UNFIXABLE, "this came from a saved plan; scan its workspace")
    if finding.child is None and kind_of(finding.workspace) is TargetKind.STATE_FILE:
        message = "this came from a state alone; scan the folder with its code, and it keeps its id"
        raise StoppedError(Stop.UNFIXABLE, message)
    changes = chosen_changes(finding, request.attributes)
    if finding.kind is Kind.CHANGED and not finding.revertible(changes):
        message = (
            f"the code leaves {changes[0].path} unset, so no plan would restore it: "
            "declare the value that you want, or adopt the live one"
        )
        raise StoppedError(Stop.UNFIXABLE, message)
    return finding.revertible(changes)


@dataclass(frozen=True, slots=True)
class _Attempt:
    project: Project
    finding: Finding
    action: Action
    changes: tuple[Change, ...]
    request: RemedyRequest

    def run(self, confirm: Confirm | None) -> RemedyOutcome:
        project = self.project
        finding = self.finding
        request = self.request
        with project.store.read() as connection:
            proposal = self._guarded_by_context(connection, Proposal(finding, self.action))
        if self._is_automatic and request.apply:
            # A service asks again every round, and should not lock the state for a known refusal.
            foreseen = [foreseen_step(finding, self.changes)]
            objections = self._against(with_policies_read(project, finding, foreseen))
            proposal = with_objections(proposal, request, objections)
        if proposal.objections and (request.apply or finding.remedy is RemedyMode.NEVER):
            return refused(project, proposal, request)
        proposal = self._guarded_by_owners(proposal, finding)
        if any(isinstance(objection.guard, Stop) for objection in proposal.objections):
            return refused(project, proposal, request)
        with self._prepared() as fix:
            proposal = self._judged(proposal, fix)
            if proposal.objections and request.apply:
                approval_policy.void_changed_requests(project, proposal, request)
            if outcome := unless_agreed(project, proposal, request, confirm, _dry_run(finding)):
                return outcome
            if fix.recheck:
                fix.recheck()
            proposal = self._guarded_by_owners(proposal, load_finding(project, finding.id))
            if proposal.objections:
                return refused(project, proposal, request)
            approval = None
            if finding.remedy in approval_policy.NEED_APPROVAL:
                approval = approval_policy.approval_for(project, proposal, request)
                if approval is None:
                    why = approval_policy.why_no_approval(project, proposal, request)
                    raise StoppedError(Stop.POLICY, why or "nobody has asked for these changes")
                if approval.state is not ApprovalState.APPROVED or request.ask_only:
                    return self._waiting(proposal, approval)
            proposal, write = self._begin(proposal, fix, approval)
            if write is None:
                return refused(project, proposal, request)
            error = _attempted(fix)
        return self._reported(proposal, journal.conclude(project, write, error), error)

    def _waiting(self, proposal: Proposal, approval: Approval) -> RemedyOutcome:
        message = approval_policy.waiting_for(approval)
        earlier = approval_policy.why_no_approval(self.project, proposal, self.request)
        if earlier and approval.state is ApprovalState.PENDING:
            message += f" The earlier {earlier}"
        return RemedyOutcome(Result.WAITING, message, proposal, approval)

    def _prepared(self) -> AbstractContextManager[Fix]:
        project = self.project
        finding = self.finding
        unmoved = partial(confirm_unchanged, project, finding)
        context = RevertContext(project, finding, self.changes, self.request.apply, unmoved)
        if self.action is Action.UNDO:
            last = revert_to_undo(project, finding)
            if finding.kind is Kind.ATTACHED:
                return children.restoration(context, last)
            return source_for(finding.tool).prepare_undo(context, last.removed)
        if finding.kind is Kind.ATTACHED:
            return children.removal(context)
        return source_for(finding.tool).prepare_revert(context)

    def _judged(self, proposal: Proposal, fix: Fix) -> Proposal:
        shown = Proposal(
            self.finding,
            self.action,
            (*fix.lines, *_place(self.finding)),
            fix.digest,
            proposal.objections,
            proposal.overridden,
        )
        if self.action is Action.UNDO:
            # It puts back just what a revert removed, so the direction of that is not judged.
            steps = [replace(step, changes=()) for step in fix.steps]
        else:
            steps = with_policies_read(self.project, self.finding, fix.steps)
        found = self._against(steps)
        found += unapplied_value_objections(self.finding, fix)
        stale = stale_preview(shown, self.request)
        return with_objections(shown, self.request, [*fix.objections, *found, *stale])

    def _against(self, steps: Sequence[Step]) -> list[Objection]:
        config = self.project.config
        found = check_steps(self.finding, steps, config.remedies)
        if self._is_automatic and not found:
            found += not_known_safe(config, self.finding, steps)
        return found

    @property
    def _is_automatic(self) -> bool:
        """Whether no person has chosen these changes, by running or by approving them."""
        return self.request.unattended and self.finding.remedy is RemedyMode.AUTO

    def _guarded_by_context(self, connection: Connection, proposal: Proposal) -> Proposal:
        project, request = self.project, self.request
        # Read afresh: a scan on the way here may have changed its policy or named its actor.
        finding = load_finding(project, self.finding.id)
        found = [
            *context_guards.forbidden(finding, request.unattended),
            *context_guards.held(project.store, finding),
        ]
        if finding.remedy is not self.finding.remedy:
            found.append(Objection(Stop.STALE, f"its remedy is now `{finding.remedy}`; run again"))
        needs_approval = finding.remedy in approval_policy.NEED_APPROVAL
        if request.ask_only and not needs_approval:
            found.append(Objection(Stop.STALE, "it no longer needs an approval; preview it again"))
        if self.action is Action.REVERT:
            is_automatic = request.unattended and not (request.approved and needs_approval)
            found += context_guards.against_revert(
                connection, project.config, finding, self.changes, is_automatic
            )
        return with_objections(proposal, request, found)

    def _guarded_by_owners(self, proposal: Proposal, finding: Finding) -> Proposal:
        """This reads backends and stacks, so it must not run inside a transaction."""
        if self.action is Action.REVERT:
            found = ownership.against_revert(
                self.project, finding, self._is_automatic, current_ownership
            )
        else:
            found = ownership.against_any_write(self.project, finding)
        return with_objections(proposal, self.request, found)

    def _begin(
        self, proposal: Proposal, fix: Fix, approval: Approval | None
    ) -> tuple[Proposal, Write | None]:
        """Check again and record the intent in one transaction, so caps hold in a fleet."""
        request, finding = self.request, self.finding
        write = Write(
            id=secrets.token_hex(6),
            finding_id=finding.id,
            action=self.action,
            account=finding.account,
            who=request.who,
            reason=request.reason or (approval.reason if approval else request.why),
            unattended=request.unattended,
            started_at=now(),
            attributes=tuple(dict.fromkeys(change.path for change in self.changes)),
            removed=fix.removed,
        )
        detail = {
            "write": write.id,
            "workspace": finding.workspace,
            "account": finding.account,
            "digest": proposal.digest,
            "changes": proposal.lines,
            "approval": approval and approval.id,
        }
        with self.project.store.write() as connection:
            proposal = self._guarded_by_context(connection, proposal)
            if approval and (
                approvals.get(connection, approval.id) != approval or approval.expires_at <= now()
            ):
                lapsed = Objection(Stop.POLICY, f"request {approval.id} no longer stands")
                proposal = with_objections(proposal, request, [lapsed])
            if proposal.objections:
                return proposal, None
            if approval:
                move(connection, approval, ApprovalState.USED, request.who)
                approvals.set(connection, approval.id, write_id=write.id)
            writes.add(connection, write)
            detail["overridden"] = tuple(map(str, proposal.overridden))
            entry = audit.AuditEntry(
                write.who, self.action, "intent", finding.id, write.reason, detail
            )
            audit.append(connection, entry)
        return proposal, write

    def _reported(self, proposal: Proposal, write: Write, error: str) -> RemedyOutcome:
        finding = load_finding(self.project, self.finding.id)
        if write.state is WriteState.UNVERIFIED:
            said = f"The write failed ({error})" if error else "The write was sent"
            message = (
                f"{said}, and no scan could confirm its effect, so it is unverified. "
                "`trueup heal --apply`, the service, or this same command will check again."
            )
            return RemedyOutcome(Result.FAILED, message, proposal)
        if write.state is not WriteState.DONE:
            said = f"The write failed: {error}" if error else "A scan shows that it had no effect."
            return RemedyOutcome(Result.FAILED, said, proposal)
        if self.action is Action.UNDO:
            return _undone(self.project, proposal, write)
        if finding.status is Status.RESOLVED:
            message = f"Reverted, and a scan confirms it. {finding.id} is resolved."
        else:
            message = f"Reverted, and a scan confirms it. What is left: {finding.summary}"
        if write.removed:
            message += f" To put it back: `trueup undo {finding.id}`."
        if error:
            message += f" The engine also said: {error}"
        return RemedyOutcome(Result.DONE, message, proposal)


def _place(finding: Finding) -> tuple[str, ...]:
    """The preview's line on where the write goes. Outside AWS a finding has no account."""
    if finding.account is None and finding.region is None:
        return ()
    account = f"account {finding.account}" if finding.account else "an unknown account"
    return (f"in {account}, {finding.region or 'global'}",)


def _attempted(fix: Fix) -> str:
    try:
        fix.write()
    except TrueupError as error:
        return str(error)
    return ""


def _dry_run(finding: Finding) -> str:
    if finding.remedy in approval_policy.NEED_APPROVAL:
        return f"Dry run. Its remedy is `{finding.remedy}`: --apply asks for approval."
    return "Dry run. Add --apply to make this change."
