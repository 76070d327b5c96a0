"""`adopt` and `exempt`: work out an edit, prove it, then write it or open a pull request."""

import re
from dataclasses import replace
from functools import partial

from trueup.guards import ownership
from trueup.model.drift.decision import Action, Verb
from trueup.model.drift.finding import Finding, Kind, Status, Tool
from trueup.model.remedies.refusal import Objection, Stop, StoppedError
from trueup.model.secrets.hashing import keyed_hash
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.remedy import rescan
from trueup.remedy.attempt import exclusively, unless_agreed
from trueup.remedy.code.edits import base_branch, for_workspace, proven_edits
from trueup.remedy.code.patch import Patch
from trueup.remedy.code.pull_request import open_pull_request
from trueup.remedy.refusals import checked, refused, stale_preview, with_objections
from trueup.remedy.request import Confirm, Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.scan.run import current_ownership
from trueup.sources.source import ProvenEdit
from trueup.store.estate import targets
from trueup.store.triage import audit
from trueup.terraform import sources_of
from trueup.triage import tickets
from trueup.triage.decide import missing_sign_off, note

_NEW_REMARK = re.compile(r'\+\s*(#|"?reason"?: )')


def adopt(
    project: Project, finding_id: str, request: RemedyRequest, confirm: Confirm | None = None
) -> RemedyOutcome:
    return _run(project, finding_id, Action.ADOPT, checked(request), confirm)


def exempt(
    project: Project, finding_id: str, request: RemedyRequest, confirm: Confirm | None = None
) -> RemedyOutcome:
    return _run(project, finding_id, Action.EXEMPT, checked(request), confirm)


def _run(
    project: Project,
    finding_id: str,
    action: Action,
    request: RemedyRequest,
    confirm: Confirm | None,
) -> RemedyOutcome:
    finding = rescan.load_finding(project, finding_id)
    proposal = Proposal(finding, action)
    if finding.status is Status.RESOLVED:
        message = f"{finding.id} is resolved: there is nothing to {action}."
        return RemedyOutcome(Result.NOTHING, message, proposal)
    work = partial(_attempt, project, proposal, request, confirm)
    return exclusively(project, proposal, request, work)


def _attempt(
    project: Project, proposal: Proposal, request: RemedyRequest, confirm: Confirm | None
) -> RemedyOutcome:
    finding = proposal.finding
    if proposal.action is Action.ADOPT:
        proposal = with_objections(proposal, request, _against_adoption(project, finding))
        if proposal.objections:
            return refused(project, proposal, request)
    proven = proven_edits(project, finding, proposal.action, request)
    request = for_workspace(request, proven.workspace)
    proven_with = _sources(proven)
    patch = Patch.against_disk(project.root, proven.edits, proven.secrets)
    proposal = _proposal(project, replace(proposal, caveat=proven.caveat), request, patch)
    step = "open the pull request" if request.pull_request else "write this edit"
    dry_run = f"Dry run{', proven by a plan' if proven.workspace else ''}. Add --apply to {step}."
    if outcome := unless_agreed(project, proposal, request, confirm, dry_run):
        return outcome
    if patch.moved() or _sources(proven) != proven_with:
        raise StoppedError(Stop.STALE, "the code was edited meanwhile; run this again")
    if request.pull_request:
        return _propose(project, proposal, request, proven)
    return _write(project, proposal, request, proven, patch)


def _against_adoption(project: Project, finding: Finding) -> list[Objection]:
    if busy := ownership.against_any_write(project, finding):
        return busy
    if finding.kind not in (Kind.ATTACHED, Kind.UNMANAGED):
        return []
    with current_ownership(project) as owners:
        return ownership.against_import(owners, finding)


def _sources(proven: ProvenEdit) -> dict[str, str]:
    return sources_of(proven.workspace) if proven.workspace else {}


def _digest(patch: Patch, action: Action) -> str:
    """Of the unmasked edit. It is keyed, so that it confirms no guess at a masked value."""
    diff = patch.unmasked_diff(("", ""), context=0)
    # An exemption's remark holds the date and the reason, which may be given after the preview.
    return keyed_hash([x for x in diff if not (action is Action.EXEMPT and _NEW_REMARK.match(x))])


def _proposal(
    project: Project,
    proposal: Proposal,
    request: RemedyRequest,
    patch: Patch,
) -> Proposal:
    diff = patch.masked_diff()
    lines = tuple(
        f"{'edit' if patch.originals[path] else 'add'} {patch.name(path)}" for path in patch.edits
    )
    digest = _digest(patch, proposal.action)
    proposal = replace(proposal, lines=lines, digest=digest, diff="\n".join(diff))
    with project.store.read() as connection:
        missing = missing_sign_off(connection, project, proposal.finding, request.who)
    # A break-glass change gets its pull request at once, and security reviews it there.
    unsigned = [Objection(Stop.SIGN_OFF, missing)] if missing and not request.unattended else []
    if request.unattended and not request.pull_request:
        unsigned.append(Objection(Stop.POLICY, "automation changes code only by pull request"))
    return with_objections(proposal, request, [*unsigned, *stale_preview(proposal, request)])


def _propose(
    project: Project, proposal: Proposal, request: RemedyRequest, proven: ProvenEdit
) -> RemedyOutcome:
    finding = proposal.finding
    action = proposal.action
    title = f"{action.title()} drift in {tickets.title(finding)}"
    body = [f"Asked for by {request.who}: {request.why}"]
    if proven.workspace:
        body.append(
            "A plan with this edit shows that the drift is gone and that nothing else moves."
        )
    body += [*proposal.caveat.splitlines(), "", *tickets.facts(finding)]
    body += [f"Overridden, {objection}" for objection in proposal.overridden]
    with project.store.read() as connection:
        if missing := missing_sign_off(connection, project, finding, request.who):
            body.append(f"Before merging: {missing}")
    branch = f"trueup/{action}-{finding.id}"
    text = "\n".join(body)
    covered = [finding, *proven.parts]
    ids = [one.id for one in covered]
    base = base_branch(project, proven.workspace)
    opened = open_pull_request(project, proven.edits, branch, title, text, request.who, ids, base)
    with project.store.write() as connection:
        for one in covered:
            note(connection, project, one, Verb.PROPOSED, request.who, request.why, opened.url)
    state = "Opened" if opened.created else "Already open:"
    message = f"{state} {opened.url} The finding stays until a scan sees the merged code."
    return RemedyOutcome(Result.DONE, message, proposal, url=opened.url)


def _write(
    project: Project, proposal: Proposal, request: RemedyRequest, proven: ProvenEdit, patch: Patch
) -> RemedyOutcome:
    finding = proposal.finding
    action = proposal.action
    covered = [finding, *proven.parts]

    def record(outcome: str, reason: str) -> None:
        if outcome == "intent":
            reason = request.why
        detail = {"changes": proposal.lines}
        if proposal.overridden:
            detail["overridden"] = tuple(map(str, proposal.overridden))
        entries = (
            audit.AuditEntry(request.who, action, outcome, f.id, reason, detail) for f in covered
        )
        with project.store.write() as connection:
            audit.append(connection, *entries)

    patch.write(record)
    with project.store.write() as connection:
        verb = Verb.ADOPTED if action is Action.ADOPT else Verb.EXEMPTED
        for one in covered:
            note(connection, project, one, verb, request.who, request.why)
    status = _status_after(project, finding, proven)
    files = join_truncated(line.partition(" ")[2] for line in proposal.lines)
    imports = finding.kind in (Kind.ATTACHED, Kind.UNMANAGED)
    message = f"Wrote {files}; commit it" + (
        ", and your next apply imports it." if imports else "."
    )
    return RemedyOutcome(Result.DONE, f"{message} {status}", proposal)


def _status_after(project: Project, finding: Finding, proven: ProvenEdit) -> str:
    if finding.tool is Tool.PLAN_FILE:
        return "It takes effect with the next scan."
    edited = [proven.workspace.target] if proven.workspace else []
    project = replace(project, config=proven.config or project.config)
    rescan.rescan(
        project, *dict.fromkeys((*edited, *(f.workspace for f in (finding, *proven.parts))))
    )
    status = rescan.load_finding(project, finding.id).status
    is_settled = status is (Status.EXPECTED if proven.config else Status.RESOLVED)
    with project.store.read() as connection:
        scanned = targets.known(connection, edited).values()
    if not is_settled and any(t.coverage.code and not t.coverage.code.is_deployed for t in scanned):
        return f"{finding.id} stays {status} until the edit is on the deployed branch."
    return f"A scan shows {finding.id} as {status if is_settled else f'still {status}'}."
