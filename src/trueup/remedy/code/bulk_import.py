"""Import many findings as one edit: `prepare` proves it, and `deliver_imports` writes it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trueup.config.folders import repository_of
from trueup.guards import ownership
from trueup.model.access import Principal, Role
from trueup.model.drift.decision import Action, Verb, digest_of
from trueup.model.drift.finding import Finding, Kind, Status
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.refusal import StoppedError, UnsafeEditError
from trueup.model.text import counted
from trueup.project import Project
from trueup.remedy import rescan
from trueup.remedy.actions import permitted
from trueup.remedy.code import edits
from trueup.remedy.code.import_parts import with_parts
from trueup.remedy.code.patch import Patch
from trueup.remedy.code.pull_request import open_pull_request
from trueup.remedy.refusals import checked, stale_preview
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.sources.registry import source_for
from trueup.store.drift import findings
from trueup.store.triage import audit
from trueup.triage.bulk import BulkResult
from trueup.triage.decide import missing_sign_off, note

IMPORTED_KINDS = (Kind.UNMANAGED, Kind.ATTACHED)
MOST_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class WorkspaceImport:
    workspace: Workspace
    files: Mapping[Path, bytes]
    findings: Sequence[Finding]
    preview: str


@dataclass(frozen=True, slots=True)
class BulkImport:
    """An edit that plans have proven, and that is yet to be written."""

    request: RemedyRequest
    result: BulkResult
    patch: Patch
    by_workspace: Sequence[WorkspaceImport]
    resources: int  # how many a plan imports
    preview: Sequence[str]  # the tree of those, and the parts that are left out


def prepare(
    project: Project, caller: Principal, chosen: Sequence[Finding], request: RemedyRequest
) -> BulkImport:
    request = checked(permitted(caller, Action.ADOPT, request))
    if len(chosen) > MOST_AT_ONCE:
        raise TrueupError(
            f"that is {len(chosen)} findings, and one import takes {MOST_AT_ONCE} at most; "
            "narrow the filters, to one type for example (--type)"
        )
    result = BulkResult()
    homes = _not_busy(project, _by_home(project, chosen, request, result), request, result)
    selection = with_parts(project, [f for _, members in homes for f in members], request)
    proven_imports = []
    for workspace, members in homes:
        if not (imports := selection.under(members)):
            continue
        source = source_for(workspace.engine)
        proven = source.prepare_imports(project, workspace, imports, edits.adoption_remark(request))
        selection.leave_out(proven.left_out)
        if proven.edits:
            kept = {item.id for item in imports}
            done = [finding for finding in selection.findings() if finding.id in kept]
            proven_imports.append(WorkspaceImport(workspace, proven.edits, done, proven.caveat))
            request = edits.for_workspace(request, workspace)
    result.done += selection.findings()
    result.refused += [(i.finding, why.message) for i, why in selection.left_out if i.is_chosen]
    files = {path: content for one in proven_imports for path, content in one.files.items()}
    preview = [line for one in proven_imports for line in one.preview.splitlines()]
    preview += selection.left_out_lines()
    patch = Patch.against_disk(project.root, files)
    return BulkImport(request, result, patch, proven_imports, len(selection.imports), preview)


def deliver_imports(project: Project, prepared: BulkImport) -> str:
    """Write the edit or propose it, and say what became of it."""
    request, adopted = prepared.request, prepared.result.done
    if request.pull_request:
        by_repository = defaultdict(list)
        for one in prepared.by_workspace:
            by_repository[repository_of(one.workspace.directory)].append(one)
        urls = " and ".join(_propose(project, request, some) for some in by_repository.values())
        return f"The pull request is {urls} The findings stay until a scan sees the merged code."

    def record(outcome: str, reason: str) -> None:
        said = (request.who, Action.ADOPT, outcome)
        with project.store.write() as connection:
            entries = (audit.AuditEntry(*said, f.id, reason or request.why) for f in adopted)
            audit.append(connection, *entries)

    prepared.patch.write(record)
    _note(project, request, adopted, Verb.ADOPTED)
    edited = {one.workspace.target for one in prepared.by_workspace}
    rescan.rescan(project, *edited.union(finding.workspace for finding in adopted))
    with project.store.read() as connection:
        stored = findings.by_ids(connection, [finding.id for finding in adopted]).values()
    resolved = sum(finding.status is Status.RESOLVED for finding in stored)
    return (
        f"Wrote {counted(len(prepared.patch.edits), 'file')}. Commit the change, and your next "
        f"apply imports it. A scan shows {resolved} of {len(adopted)} as resolved."
    )


def _by_home(
    project: Project, chosen: Sequence[Finding], request: RemedyRequest, result: BulkResult
) -> list[tuple[Workspace, list[Finding]]]:
    """The findings that may be imported, by the workspace that takes them."""
    by_target = defaultdict(list)  # the findings of one target and region share their home
    with project.store.read() as connection:
        for finding in chosen:
            if finding.kind not in IMPORTED_KINDS:
                why = f"this is no import; adopt it by itself (`trueup adopt {finding.id}`)"
                result.refused.append((finding, why))
            elif finding.status is Status.RESOLVED:
                result.refused.append((finding, "it is already resolved"))
            elif missing := missing_sign_off(connection, project, finding, request.who):
                result.refused.append((finding, missing))
            else:
                by_target[finding.workspace, finding.region].append(finding)
    homes: dict[str, tuple[Workspace, list[Finding]]] = {}
    for members in by_target.values():
        try:
            home = edits.workspace_to_edit(project, members[0], Action.ADOPT, request)
        except (StoppedError, UnsafeEditError) as error:
            result.refused += [(finding, str(error)) for finding in members]
        else:
            homes.setdefault(home.target, (home, []))[1].extend(members)
    return list(homes.values())


def _not_busy(
    project: Project,
    homes: Sequence[tuple[Workspace, list[Finding]]],
    request: RemedyRequest,
    result: BulkResult,
) -> list[tuple[Workspace, list[Finding]]]:
    """Leave out all that would go to a workspace that is being applied."""
    left = []
    for home, members in homes:
        at_home = replace(members[0], workspace=home.target, tool=home.engine)
        busy = ownership.against_any_write(project, at_home)
        if objection := next((o for o in busy if o.guard not in request.overrides), None):
            result.refused += [(finding, objection.message) for finding in members]
        else:
            left.append((home, members))
    return left


def _propose(project: Project, request: RemedyRequest, imports: Sequence[WorkspaceImport]) -> str:
    adopted = [finding for one in imports for finding in one.findings]
    body = [
        f"Asked for by {request.who}: {request.why}",
        "A plan with this edit imports each of these.",
        "",
        *(one.preview for one in imports),
    ]
    ids = [finding.id for finding in adopted]
    branch = f"trueup/import-{digest_of(sorted(ids))[:12]}"
    title = f"Import {counted(len(adopted), 'resource')}"
    files = {path: content for one in imports for path, content in one.files.items()}
    base = edits.base_branch(project, imports[0].workspace)
    url = open_pull_request(
        project, files, branch, title, "\n".join(body), request.who, ids, base
    ).url
    _note(project, request, adopted, Verb.PROPOSED, url)
    return url


def _note(
    project: Project,
    request: RemedyRequest,
    adopted: Sequence[Finding],
    verb: Verb,
    detail: str = "",
) -> None:
    with project.store.write() as connection:
        for finding in adopted:
            note(connection, project, finding, verb, request.who, request.why, detail)


def import_all(project: Project, ids: Sequence[str], request: RemedyRequest) -> RemedyOutcome:
    """The asker's role was checked when the job was queued. Applying is bound to the preview."""
    with project.store.read() as connection:
        stored = findings.by_ids(connection, ids)
    chosen = [stored[name] for name in ids]
    prepared = prepare(project, Principal(request.who, Role.OPERATOR), chosen, request)
    patch = prepared.patch
    digest = digest_of(list(patch.unmasked_diff(("", ""), context=0)))
    diff, caveat = "\n".join(patch.masked_diff()), "\n".join(prepared.preview)
    proposal = Proposal(chosen[0], Action.ADOPT, digest=digest, diff=diff, caveat=caveat)

    def ended(result: Result, message: str) -> RemedyOutcome:
        return RemedyOutcome(result, message, proposal, left_out=prepared.result.refusals)

    if not prepared.result.done:
        return ended(Result.REFUSED, "None of these can be imported. Nothing was changed.")
    if stale := stale_preview(proposal, request):
        return ended(Result.REFUSED, f"Nothing was changed: {stale[0].message}.")
    if request.apply:
        return ended(Result.DONE, deliver_imports(project, prepared))
    imported = counted(prepared.resources, "resource")
    return ended(Result.PREVIEW, f"A plan proves that this imports {imported}. Nothing is written.")
