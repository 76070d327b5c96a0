"""Work out the edit that adopts or exempts a finding, and prove it."""

from dataclasses import replace

from trueup.model.clock import now
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import ON_VALUES, Finding, Kind
from trueup.model.errors import TrueupError
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.refusal import Stop, StoppedError, UnsafeEditError
from trueup.model.text import join_truncated
from trueup.policy.harm import is_function_code
from trueup.project import Project
from trueup.remedy.code.expect_value import expect_in_config, is_beyond_ignores
from trueup.remedy.code.import_parts import with_parts
from trueup.remedy.request import RemedyRequest
from trueup.scan.import_targets import import_targets
from trueup.sources.registry import source_for
from trueup.sources.source import EditContext, ProvenEdit
from trueup.store.estate import targets
from trueup.terraform import (
    find_workspaces,
    workspace_for,
)
from trueup.triage.inputs import checked_name, chosen_changes
from trueup.triage.suppressions.exceptions import known_workspace


def proven_edits(
    project: Project, finding: Finding, action: Action, request: RemedyRequest
) -> ProvenEdit:
    """Raises StoppedError or UnsafeEditError where there is no such edit."""
    has_code = finding.tool.capabilities.edits_code
    why = finding.obstacles.ignore if has_code else f"this is from {_origin(finding)}"
    if action is Action.EXEMPT and finding.kind in ON_VALUES:
        changes = chosen_changes(finding, request.attributes)
        if is_beyond_ignores(changes):
            beyond = "an ignore covers only the repositories that the code names"
            return expect_in_config(project, finding, changes, _owned_by(finding, request), beyond)
    if action is Action.EXEMPT and finding.kind is Kind.CHANGED and why:
        changes = chosen_changes(finding, request.attributes)
        return expect_in_config(project, finding, changes, _owned_by(finding, request), why)
    workspace = workspace_to_edit(project, finding, action, request)
    if finding.kind is Kind.UNMANAGED:
        return _proven_import(project, finding, workspace, request)
    changes = chosen_changes(finding, request.attributes)
    if action is Action.ADOPT and any(map(is_function_code, changes)):
        message = (
            "the function's code was edited, and that code is not in the repository; download "
            "it (`aws lambda get-function`), commit it, and let your pipeline deploy it"
        )
        raise StoppedError(Stop.UNFIXABLE, message)
    is_exemption = action is Action.EXEMPT
    remark = _owned_by(finding, request) if is_exemption else adoption_remark(request)
    context = EditContext(project, finding, action, changes, workspace, remark)
    try:
        return source_for(workspace.engine).prepare_edit(context)
    except UnsafeEditError as error:
        if not is_exemption:
            raise
        return expect_in_config(project, finding, changes, _owned_by(finding, request), str(error))


def _proven_import(
    project: Project, finding: Finding, workspace: Workspace, request: RemedyRequest
) -> ProvenEdit:
    selection = with_parts(project, [finding], request)
    proven = ProvenEdit({})
    if selection.imports:
        source = source_for(workspace.engine)
        proven = source.prepare_imports(
            project, workspace, selection.imports, adoption_remark(request)
        )
        selection.leave_out(proven.left_out)
    if objection := next((why for item, why in selection.left_out if item.is_chosen), None):
        raise StoppedError(Stop(objection.guard), objection.message)
    parts = [other for other in selection.findings() if other.id != finding.id]
    caveat = "\n".join([proven.caveat, *selection.left_out_lines()])
    return replace(proven, caveat=caveat, parts=parts)


def workspace_to_edit(
    project: Project, finding: Finding, action: Action, request: RemedyRequest
) -> Workspace:
    _check_kind(finding, action)
    if finding.kind is Kind.UNMANAGED:
        return _import_target(project, finding, request)
    return workspace_for(project, finding)


def for_workspace(request: RemedyRequest, workspace: Workspace | None) -> RemedyRequest:
    """A checkout that trueup made of one of `repositories` is changed by pull request alone."""
    if workspace and workspace.fetched_ref:
        return replace(request, pull_request=True)
    return request


def base_branch(project: Project, workspace: Workspace | None) -> str | None:
    """The branch that was planned, for a checkout that trueup made. None for the usual one."""
    ref = workspace.fetched_ref if workspace else None
    return None if ref == "HEAD" or project.config.forge.base else ref


def adoption_remark(request: RemedyRequest) -> str | None:
    return f"Adopted from the cloud ({_dated(request)}): {request.why}" if request.comment else None


def _dated(request: RemedyRequest) -> str:
    return f"{now():%Y-%m-%d}, {request.who}"


def _origin(finding: Finding) -> str:
    if kind_of(finding.workspace) is TargetKind.STATE_FILE:
        return "a state with no code at hand; scan the folder with its code"
    return str(finding.tool)


def _check_kind(finding: Finding, action: Action) -> None:
    if finding.kind is Kind.UNAPPLIED:
        raise StoppedError(Stop.UNAPPLIED, "this is unapplied code, not drift")
    if not finding.tool.capabilities.edits_code and finding.kind is not Kind.UNMANAGED:
        raise UnsafeEditError(
            f"trueup edits only HCL that it has planned, and this is from {_origin(finding)}"
        )
    if action is Action.EXEMPT and finding.kind is Kind.HIDDEN:
        entries = join_truncated(dict.fromkeys(str(change.ignored) for change in finding.changes))
        raise StoppedError(Stop.UNFIXABLE, f"ignore_changes already covers it ({entries})")
    if action is Action.EXEMPT and finding.kind is not Kind.CHANGED:
        message = f"no ignore_changes entry can cover what is {finding.kind}; adopt or except it"
        raise StoppedError(Stop.UNFIXABLE, message)


def _owned_by(finding: Finding, request: RemedyRequest) -> str:
    system = request.system or (finding.actor.name if finding.actor else None)
    owner = (
        f"Owned by {checked_name(system, 'the system')}" if system else "Owned outside this code"
    )
    return f"{owner}{f': {request.reason}' if request.reason else ''} ({_dated(request)})"


def _import_target(project: Project, finding: Finding, request: RemedyRequest) -> Workspace:
    """The workspace that is to manage an unmanaged resource."""
    workspaces = {workspace.target: workspace for workspace in find_workspaces(project)}
    with project.store.read() as connection:
        near = import_targets(connection, finding.account, finding.region)
        names = [known_workspace(connection, request.workspace)] if request.workspace else near
        names = sorted(name for name in names if name in workspaces)
        if not (names or request.workspace):
            place = " ".join(filter(None, (finding.account, finding.region)))
            raise UnsafeEditError(
                f"no workspace manages anything in {place}; add one, and scan again"
            )
        if not names:
            raise TrueupError(
                f"the code of {request.workspace} is not under {project.root}; run this in its "
                f"repository, or choose from: {join_truncated(sorted(workspaces), 10) or 'none'}"
            )
        if len(names) > 1:
            choice = join_truncated(names, 10)
            raise TrueupError(f"say which workspace is to manage it (--workspace): {choice}")
        known = targets.known(connection, names)[names[0]]
    return replace(workspaces[names[0]], engine=known.tool)
