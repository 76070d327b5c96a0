"""`observe_saved` turns one saved plan into findings, with no engine and no cloud."""

from collections.abc import Sequence
from typing import Any

from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.errors import own_fault
from trueup.model.text import counted
from trueup.ownership.index import ChildClaimIndex
from trueup.project import Project
from trueup.sources.children.parents import assemble
from trueup.sources.observation import Observation, failure
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import history_of
from trueup.sources.workspaces.planning.proof import plan_proof
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.terraform.plan.document import Plan, PlannedResource, read_plan
from trueup.terraform.plan.wrong_place import wrong_place

_TOPIC = "planned at"  # for each resource with a finding, the time of the plan that showed it
_PARTIAL = "a saved plan shows neither other workspaces, the inventory, nor `ignore_changes`"


def observe_saved(
    project: Project, target: str, document: dict[str, Any], refreshed: bool
) -> Observation:
    """`refreshed` is the user's word that the plan was not made with `-refresh=false`."""
    if document.get("errored"):
        return failure(target, Tool.PLAN_FILE, "the plan ended in an error, so it is incomplete")
    with project.store.read() as connection:
        unresolved = findings.unresolved(connection, [target])
        shown_at = targets.load_scan_state(connection, target, _TOPIC) or {}
    try:
        plan = read_plan(document, project.config.secret_attributes, saved=True)
        return _observe(target, plan, unresolved, shown_at, refreshed)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError) as error:
        why = f"either it is not laid out as `show -json` lays out a plan, or {own_fault(error)}"
        return failure(target, Tool.PLAN_FILE, why)


def _observe(
    target: str,
    plan: Plan,
    unresolved: Sequence[Finding],
    shown_at: dict[str, str],
    refreshed: bool,
) -> Observation:
    # A first plan, of nothing but creates, is an everyday input here.
    if any(r.recorded for r in plan.resources) and (cause := wrong_place(plan, False)):
        return failure(target, Tool.PLAN_FILE, cause)
    history = history_of(plan, unresolved)
    evidence = WorkspaceEvidence(target, Tool.PLAN_FILE, plan, earlier=history.earlier)
    judged = resources.compute_findings(evidence, remember=False)
    found, dropped = assemble(judged.verdicts, ChildClaimIndex(judged.child_claims).of)
    made_at = str(plan.document.get("timestamp") or "")
    proof = _proof(plan, refreshed)
    proof.gaps.append(lambda earlier: made_at < shown_at.get(_name(earlier), ""))
    times = {name: shown_at[name] for name in map(_name, unresolved) if name in shown_at}
    times |= {name: max(made_at, shown_at.get(name, "")) for name in map(_name, found)}
    return Observation(
        Coverage(target, CoverageStatus.PARTIAL, _reason(plan), NOT_MENDABLE),
        Tool.PLAN_FILE,
        found,
        dropped=judged.dropped + dropped,
        scan_state={_TOPIC: times},
        proof=proof,
        renames=history.renames,
        secrets=plan.secrets,
    )


def _name(finding: Finding) -> str:
    return f"{finding.account} {finding.resource_id or finding.address}"


def _proof(plan: Plan, refreshed: bool) -> Proof:
    """A plan does not say if it was made with `-refresh=false`, but such a plan shows no drift."""
    planned = _planned_addresses(plan)
    shows_a_refresh = any(resource.recorded != resource.live for resource in plan.resources)

    def was_read(resource: PlannedResource) -> bool:
        if resource.recorded != resource.live:
            return True
        if plan.is_refresh_only:  # it does not list what it read
            return refreshed
        return resource.address in planned and (refreshed or shows_a_refresh)

    proof = plan_proof(plan, was_read, is_whole=False)
    left_out = _left_out(plan)
    proof.gaps.append(lambda earlier: earlier.address in left_out)
    return proof


def _planned_addresses(plan: Plan) -> set[str]:
    return {entry["address"] for entry in plan.document.get("resource_changes") or ()}


def _left_out(plan: Plan) -> set[str]:
    """The resources of the state that the plan did not look at."""
    unchanged = {r.address for r in plan.resources if r.recorded == r.live}
    return set() if plan.is_refresh_only else unchanged - _planned_addresses(plan)


def _reason(plan: Plan) -> str:
    if left_out := _left_out(plan):
        number = counted(len(left_out), "resource")
        return f"it leaves out {number} of its state, as a plan made with -target does; {_PARTIAL}"
    if plan.document.get("complete") is False or plan.document.get("deferred_changes"):
        return f"the engine marked it as incomplete; {_PARTIAL}"
    return _PARTIAL
