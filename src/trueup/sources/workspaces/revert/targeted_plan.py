"""`targeted_plan` saves one targeted plan, and gives a `Fix` that applies that same file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from trueup.diff.normalise import UNKNOWN, has_unknown
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import IGNORE_ALL, ResourceCode
from trueup.model.remedies.fix import Fix
from trueup.model.remedies.refusal import Objection, Stop, StoppedError
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.source import RevertContext
from trueup.sources.workspaces.drift import applied_values
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.sources.workspaces.revert.held_back import (
    dependencies_to_ignore,
    is_unreported,
    with_purity,
)
from trueup.sources.workspaces.revert.other_drift import apply_leaving_no_trace
from trueup.sources.workspaces.revert.steps import steps_of
from trueup.sources.workspaces.revert.unrecorded_content import unrecorded_content
from trueup.sources.workspaces.revert.written_values import WrittenValues
from trueup.store.estate import targets
from trueup.terraform.discovery.workspaces import workspace_for
from trueup.terraform.engine.code_fingerprint import code_digest
from trueup.terraform.engine.session import EngineError, EngineSession, SavedPlan, StateLockedError
from trueup.terraform.hcl.outline import read_modules
from trueup.terraform.plan.changes import identity, ignore_entry, planned, set_ignores
from trueup.terraform.plan.document import Plan, config_address, read_plan
from trueup.terraform.plan.wrong_place import wrong_account
from trueup.terraform.sessions import open_session

_PENDING_MOVE = re.compile(r"Moved resource instances excluded by targeting")


@contextmanager
def targeted_plan(context: RevertContext) -> Iterator[Fix]:
    project = context.project
    finding = context.finding
    workspace = workspace_for(project, finding)
    with open_session(workspace) as session:
        saved, plan, code = _plan_only_chosen(context, session)
        changes = _now_known(context, plan)
        if not _plans_all_changes(plan, finding, changes):
            context.confirm_unchanged()
            raise StoppedError(
                Stop.STALE, "the plan would not make this change; scan and look again"
            )
        with project.store.read() as connection:
            memory = targets.load_scan_state(connection, finding.workspace, BASELINE_TOPIC) or {}

        def recheck() -> None:
            if objection := next(_unvouched(plan, session.files.cwd), None):
                raise StoppedError(Stop.STALE, f"a file changed meanwhile: {objection.message}")

        yield Fix(
            steps_of(plan, code, finding, changes),
            lambda: apply_leaving_no_trace(session, saved, plan),
            code_digest(workspace),
            (*_unshown_effects(plan, code), *_unvouched(plan, session.files.cwd)),
            values=tuple(WrittenValues(plan, code, memory.get(applied_values.MEMORY_KEY, {}))),
            recheck=recheck,
        )


def state_is_locked(project: Project, finding: Finding) -> bool:
    try:
        with open_session(workspace_for(project, finding)) as session:
            session.plan([str(finding.address)], lock=True)
    except TrueupError as error:
        return isinstance(error, StateLockedError)
    return False


def _unshown_effects(plan: Plan, code: Mapping[str, ResourceCode]) -> Iterator[Objection]:
    """Provisioners and actions run scripts and read files that no plan shows or records."""
    effects = [
        f"the {kind} provisioner of {resource.address}"
        for resource in plan.resources
        if resource.action in ("create", "replace", "delete")
        if (block := code.get(resource.config_address))
        for kind in block.provisioners
    ]
    effects += [entry["address"] for entry in plan.document.get("action_invocations") or ()]
    if effects:
        message = (
            f"it would run {join_truncated(dict.fromkeys(effects))}, and no preview can show "
            "what that does; let your pipeline apply it"
        )
        yield Objection(Stop.UNFIXABLE, message)


def _unvouched(plan: Plan, folder: Path) -> Iterator[Objection]:
    for resource in plan.by_address.values():
        if content := unrecorded_content(plan, resource, folder):
            message = (
                f"it would send {resource.address} {join_truncated(content)}, and no record shows "
                "that this is what was applied before; let your pipeline apply it"
            )
            yield Objection(Stop.UNAPPLIED, message)


def _plan_only_chosen(
    context: RevertContext, session: EngineSession
) -> tuple[SavedPlan, Plan, Mapping[str, ResourceCode]]:
    """Ignores are set, in the shadow only, so that just the chosen changes are planned."""
    finding = context.finding
    writing = context.writing
    address = str(finding.address)
    saved, plan = _plan(session, address, writing)
    if cause := wrong_account(session.workspace, plan, cloud_for(context.project), [finding]):
        raise StoppedError(Stop.STALE, cause)
    code = read_modules(session.modules(), session.workspace.engine)
    code = with_purity(code, session.modules(), [config_address(address)])
    block = code.get(config_address(address))
    if block is None:
        return saved, plan, code
    if held := dependencies_to_ignore(plan, code, address, context.drift_on):
        for name in held:
            set_ignores(session, name, code[name], [IGNORE_ALL])
        saved, plan = _plan(session, address, writing)
    if finding.kind is Kind.DELETED:
        return saved, plan, code
    ignores = list(block.ignores)
    if finding.kind is Kind.HIDDEN:
        ignores = []
        set_ignores(session, config_address(address), block, ignores)
        saved, plan = _plan(session, address, writing)
    if kept := _to_keep(context, plan, code):
        set_ignores(session, config_address(address), block, [*ignores, *kept])
        saved, plan = _plan(session, address, writing)
    return saved, plan, code


def _plan(session: EngineSession, address: str, writing: bool) -> tuple[SavedPlan, Plan]:
    try:
        saved = session.plan([address], lock=writing)
    except StateLockedError:
        message = "someone holds the state lock; try again when they have finished"
        raise StoppedError(Stop.BUSY, message) from None
    except EngineError as error:
        if _PENDING_MOVE.search(str(error)):
            message = "a pending `moved` block stops a targeted plan; apply the move first"
        elif "prevent_destroy" in str(error):
            message = "it would destroy a resource that has `prevent_destroy`"
        else:
            raise
        raise StoppedError(Stop.UNFIXABLE, message) from None
    return saved, read_plan(saved.document, session.workspace.secret_attributes)


def _to_keep(context: RevertContext, plan: Plan, code: Mapping[str, ResourceCode]) -> list[str]:
    """Entries for what stays: what the code ignores, drift not chosen, and trueup's own tags."""
    finding = context.finding
    changes = _now_known(context, plan)
    resource = plan.by_address.get(str(finding.address))
    if resource is None:
        return []
    evidence = WorkspaceEvidence(finding.workspace, finding.tool, plan, code=code)
    made = planned(plan, resource)
    others = context.other_drift()
    others += context.own_tags([change for _, change in made])
    wanted, drifted = set(map(identity, changes)), set(map(identity, others))
    shared = {change.attribute for change in changes}
    block = code[resource.config_address]
    drifted |= {identity(c) for d, c in made if is_unreported(resource, block, d)}
    kept = [
        ignore_entry(resource.live, difference.steps[: None if change.attribute in shared else 1])
        for difference, change in made
        if identity(change) not in wanted
        and (identity(change) in drifted or evidence.ignore_over(resource, difference.names))
    ]
    # An entry that would hide a chosen change too is left out, for the scope guard to see.
    return sorted(set(kept) - shared)


def _now_known(context: RevertContext, plan: Plan) -> list[Change]:
    """The chosen changes. Drift in a dependency may have kept the code's value from the scan."""
    resource = plan.by_address.get(str(context.finding.address))
    unknown = {change.attribute for change in context.changes if change.declared == UNKNOWN}
    known = [
        change
        for difference, change in (planned(plan, resource) if resource else ())
        if change.attribute in unknown and not has_unknown(difference.declared)
    ]
    replaced = {change.attribute for change in known}
    return [*(c for c in context.changes if c.attribute not in replaced), *known]


def _plans_all_changes(plan: Plan, finding: Finding, changes: Sequence[Change]) -> bool:
    resource = plan.by_address.get(str(finding.address))
    if resource is None or finding.kind is Kind.DELETED:
        return resource is not None and resource.action == "create"
    made = planned(plan, resource)
    unknown = {change.attribute for difference, change in made if has_unknown(difference.declared)}
    identities = {identity(change) for _, change in made}
    return all(identity(c) in identities or c.attribute in unknown for c in changes)
