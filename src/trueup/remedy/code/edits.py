"""Work out the edit that adopts or exempts a finding, and prove it."""

from collections.abc import Sequence
from dataclasses import replace

from trueup.diff.secrets import secret_values
from trueup.model.clock import now
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.paths import split_path
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.model.secrets.known import KnownSecrets, is_distinctive
from trueup.model.text import join_truncated
from trueup.policy.harm import is_function_code
from trueup.project import Project
from trueup.remedy.code.expect_value import expect_in_config, is_beyond_ignores
from trueup.remedy.request import RemedyRequest
from trueup.scan.import_targets import import_targets
from trueup.sources.workspaces.edits import adopt_import, adopt_value, proof
from trueup.sources.workspaces.edits.exempt_value import add_ignores
from trueup.sources.workspaces.edits.import_batch import import_resource
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit, ProvenEdit
from trueup.store.estate import targets
from trueup.terraform import (
    EngineError,
    Plan,
    UnsafeEditError,
    config_address,
    find_workspaces,
    ignore_entry,
    workspace_for,
)
from trueup.triage.inputs import checked_name, chosen_changes
from trueup.triage.suppressions.exceptions import known_workspace


def proven_edits(
    project: Project, finding: Finding, action: Action, request: RemedyRequest
) -> ProvenEdit:
    """Raises StoppedError or UnsafeEditError where there is no such edit."""
    has_code = finding.tool.capabilities.edits_code
    why = finding.obstacles.ignore if has_code else f"this is from {finding.tool}"
    if action is Action.EXEMPT and finding.kind in (Kind.CHANGED, Kind.HIDDEN):
        changes = chosen_changes(finding, request.attributes)
        if is_beyond_ignores(changes):
            beyond = "an ignore covers only the repositories that the code names"
            return expect_in_config(project, finding, changes, _owned_by(finding, request), beyond)
    if action is Action.EXEMPT and finding.kind is Kind.CHANGED and why:
        changes = chosen_changes(finding, request.attributes)
        return expect_in_config(project, finding, changes, _owned_by(finding, request), why)
    workspace = workspace_to_edit(project, finding, action, request)
    changes = chosen_changes(finding, request.attributes)
    if action is Action.ADOPT and any(map(is_function_code, changes)):
        message = (
            "the function's code was edited, and that code is not in the repository; download "
            "it (`aws lambda get-function`), commit it, and let your pipeline deploy it"
        )
        raise StoppedError(Stop.UNFIXABLE, message)
    lifted = finding.address if finding.kind is Kind.HIDDEN else None
    remark = adoption_remark(request)
    with proof.plan_before(workspace, find_workspaces(project), lifted) as before:
        if action is Action.EXEMPT:
            owner = _owned_by(finding, request)
            try:
                edits = _exemption(before, finding, changes, owner)
            except UnsafeEditError as error:
                return expect_in_config(project, finding, changes, owner, str(error))
        elif finding.kind is Kind.UNMANAGED:
            edits = import_resource(before, finding, remark)
        elif finding.child:
            edits = adopt_import.import_child(before, finding, finding.child, remark)
        else:
            edits = adopt_value.take_live_values(before, finding, changes, remark)
    return ProvenEdit(edits, workspace, secrets=_secrets_beside(before.plan, finding))


def _secrets_beside(plan: Plan, finding: Finding) -> KnownSecrets:
    """What an edited line may also hold: the plan's secrets, and the resource's other variables."""
    resource = plan.by_address.get(finding.address or "")
    placed = secret_values(resource.declared, resource.type) if resource else ()
    return KnownSecrets([*plan.secrets.in_names, *filter(is_distinctive, placed)])


def workspace_to_edit(
    project: Project, finding: Finding, action: Action, request: RemedyRequest
) -> Workspace:
    _check_kind(finding, action)
    unmanaged = finding.kind is Kind.UNMANAGED
    workspace = _home(project, finding, request) if unmanaged else workspace_for(project, finding)
    if not request.pull_request and ".trueup" in workspace.directory.parts:
        raise UnsafeEditError(
            f"{workspace.target} is trueup's own copy of a repository; open a pull request (--pr)"
        )
    return workspace


def adoption_remark(request: RemedyRequest) -> str | None:
    return f"Adopted from the cloud ({_dated(request)}): {request.why}" if request.comment else None


def _dated(request: RemedyRequest) -> str:
    return f"{now():%Y-%m-%d}, {request.who}"


def _check_kind(finding: Finding, action: Action) -> None:
    if finding.kind is Kind.UNAPPLIED:
        raise StoppedError(Stop.UNAPPLIED, "this is unapplied code, not drift")
    if not finding.tool.capabilities.edits_code and finding.kind is not Kind.UNMANAGED:
        raise UnsafeEditError(
            f"trueup edits only HCL that it has planned, and this is from {finding.tool}"
        )
    if action is Action.EXEMPT and finding.kind is Kind.HIDDEN:
        entries = join_truncated(dict.fromkeys(str(change.ignored) for change in finding.changes))
        raise StoppedError(Stop.UNFIXABLE, f"ignore_changes already covers it ({entries})")
    if action is Action.EXEMPT and finding.kind is not Kind.CHANGED:
        message = f"no ignore_changes entry can cover what is {finding.kind}; adopt or except it"
        raise StoppedError(Stop.UNFIXABLE, message)


def _exemption(
    before: PlanBeforeEdit, finding: Finding, changes: Sequence[Change], remark: str
) -> Edits:
    resource = proof.current(before, finding, changes)
    values = resource.declared or {}, resource.live or {}
    precise = sorted(
        {max((ignore_entry(v, split_path(c.path)) for v in values), key=len) for c in changes}
    )
    # A plan does not say which blocks form a set, and the engine lets nobody index into one.
    coarse = sorted({entry.partition("[0]")[0] for entry in precise})
    for entries in (precise, coarse):
        add_ignores(before.sources, config_address(resource.address), entries, remark)
        edits = before.sources.edits()
        try:
            after = proof.plan_after(before, edits)
        except EngineError as error:
            if entries == coarse:
                raise proof.unplannable(error) from None
        else:
            break
    proof.prove(before, after, resource.address, changes)
    return edits


def _owned_by(finding: Finding, request: RemedyRequest) -> str:
    system = request.system or (finding.actor.name if finding.actor else None)
    owner = (
        f"Owned by {checked_name(system, 'the system')}" if system else "Owned outside this code"
    )
    return f"{owner}{f': {request.reason}' if request.reason else ''} ({_dated(request)})"


def _home(project: Project, finding: Finding, request: RemedyRequest) -> Workspace:
    """The workspace that is to manage an unmanaged resource."""
    workspaces = {workspace.target: workspace for workspace in find_workspaces(project)}
    with project.store.read() as connection:
        near = import_targets(connection, finding.account, finding.region)
        names = [known_workspace(connection, request.workspace)] if request.workspace else near
        names = sorted(name for name in names if name in workspaces)
        if len(names) != 1:
            choice = f": {join_truncated(names, 10)}" if names else ""
            raise TrueupError(f"say which workspace is to manage it (--workspace){choice}")
        known = targets.known(connection, names)[names[0]]
    return replace(workspaces[names[0]], engine=known.tool)
