"""Correct a plan for what it cannot know: an apply that is running, and which code is deployed.

A scan passes each plan through `reviewed`. A write first asks `objections_to_write`.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from trueup.aws.client import AwsClients
from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.scan import NOT_MENDABLE, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.refusal import Objection, Stop
from trueup.ownership.claims import Claims
from trueup.ownership.unread import StateLock
from trueup.project import Project
from trueup.repositories.checkouts import Checkouts, CodeStatus
from trueup.sources.children.candidates import Unchecked
from trueup.sources.cloud import cloud_for
from trueup.sources.observation import Observation
from trueup.sources.workspaces.drift import applied_values
from trueup.sources.workspaces.planning import deployed
from trueup.sources.workspaces.planning.planner import PlanContext, PlannedWorkspace
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.store.estate import targets
from trueup.terraform.discovery.workspaces import workspace_for
from trueup.terraform.states import location
from trueup.terraform.states.backends import open_state
from trueup.terraform.states.stored_state import StoredState

_BEHIND = "its state has moved, and the deployed branch has commits that this checkout lacks"
_PULL = Gap("behind", "Pull the deployed branch, or name the repository under `repositories`.")


def reviewed(
    cloud: AwsClients, checkouts: Checkouts, planned: PlannedWorkspace, context: PlanContext
) -> PlannedWorkspace:
    """Call once the cloud has been read, so that an apply which began meanwhile is seen."""
    state = open_state(planned.states.own, cloud) if planned.states else None
    lock = _lock_on(state)
    is_known = deployed.known_by(planned.earlier)
    has_new_findings = not all(map(is_known, planned.candidates))
    if lock and lock.is_applying:
        why = f"an apply is running: {lock}"
        return _during_an_apply(planned, context, why, has_new_findings)
    if (
        has_new_findings
        and planned.serial is not None
        and _serial_of(state) not in (None, planned.serial)
    ):
        why = "its state was written during the scan"
        return _during_an_apply(planned, context, why, has_new_findings)
    if lock and lock.looks_abandoned:
        planned = _with_coverage_reason(planned, str(lock))
    status = deployed.code_status(context.workspace, checkouts)
    has_moved = planned.serial is None or planned.serial != context.memory.baseline.get("serial")
    if (
        planned.candidates
        and has_moved
        and status.checkout
        and checkouts.is_behind(status.checkout)
    ):
        return _for_an_old_checkout(planned, context)
    return _for_undeployed_code(planned, context, status) if status.why_not else planned


def objections_to_write(project: Project, finding: Finding) -> list[Objection]:
    workspace = workspace_for(project, finding)
    if busy := why_busy(project, workspace):
        return [Objection(Stop.BUSY, busy)]
    # The checkout's values may be older than those that a teammate has just applied.
    if finding.child is None and _is_behind(project, workspace):
        with project.store.read() as connection:
            baseline = targets.load_scan_state(connection, workspace.target, BASELINE_TOPIC) or {}
        serial = _serial_of(_state_of(project, workspace))
        if serial is None or serial != baseline.get("serial"):
            return [Objection(Stop.STALE, f"{_BEHIND}; pull it, and scan again")]
    return []


def why_busy(project: Project, workspace: Workspace) -> str | None:
    lock = _lock_on(_state_of(project, workspace))
    if lock is None:
        return None
    wait = "" if lock.looks_abandoned else "; try again when that has ended"
    return f"{workspace.target} is locked: {lock}{wait}"


def _state_of(project: Project, workspace: Workspace) -> StoredState | None:
    with project.store.read() as connection:
        memory = targets.load_scan_state(connection, workspace.target, location.TOPIC)
    states = location.load_states(workspace, memory)
    return open_state(states.own, cloud_for(project)) if states else None


def _is_behind(project: Project, workspace: Workspace) -> bool:
    checkouts = Checkouts(project.config)
    checkout = checkouts.of(workspace.directory, workspace.deployed_branch, workspace.fetched_ref)
    return checkout is not None and checkouts.is_behind(checkout)


def _lock_on(state: StoredState | None) -> StateLock | None:
    """A lock that cannot be read holds nothing back. The search for owners names it."""
    with suppress(TrueupError, OSError):
        return state.lock() if state else None
    return None


def _serial_of(state: StoredState | None) -> int | None:
    with suppress(TrueupError, OSError, ValueError, KeyError, TypeError):
        return int(json.loads(state.read())["serial"]) if state else None
    return None


def _during_an_apply(
    planned: PlannedWorkspace, context: PlanContext, why: str, has_new_findings: bool
) -> PlannedWorkspace:
    """The cloud is ahead of the state, so this plan raises nothing and resolves nothing."""
    seen = planned.observation
    reason = f"{why}, so new findings wait for the next scan" if has_new_findings else why
    coverage = replace(seen.coverage, reason=None, is_waiting=True).lacking(reason, NOT_MENDABLE)
    scan_state = {location.TOPIC: seen.scan_state[location.TOPIC]}
    waiting = Observation(coverage, seen.tool, warnings=seen.warnings, scan_state=scan_state)
    # Claims that no plan has confirmed would hide a rename from the next scan.
    held = None if seen.renames else _applied_claims(planned, _new_imports(context))
    return replace(planned, observation=waiting, held=held, candidates=(), unchecked=())


def _for_an_old_checkout(planned: PlannedWorkspace, context: PlanContext) -> PlannedWorkspace:
    is_known = deployed.known_by(planned.earlier)
    plan = context.evidence.plan
    candidates = [deployed.as_newer_code(plan, c, is_known) for c in planned.candidates]
    planned = replace(planned, candidates=candidates, is_behind=True)
    return _resolving_nothing(planned, context, _BEHIND, (_PULL,))


def _for_undeployed_code(
    planned: PlannedWorkspace, context: PlanContext, status: CodeStatus
) -> PlannedWorkspace:
    reason = f"{status.why_not}, so it resolves no finding"
    return _resolving_nothing(planned, context, reason, NOT_MENDABLE)


def _resolving_nothing(
    planned: PlannedWorkspace, context: PlanContext, reason: str, gaps: tuple[Gap, ...]
) -> PlannedWorkspace:
    evidence, memory = context.evidence, context.memory
    seen = planned.observation
    baseline = seen.scan_state[BASELINE_TOPIC] | {
        "serial": memory.baseline.get("serial"),
        "resources": memory.baseline.get("resources", {}),
        applied_values.MEMORY_KEY: memory.baseline.get(applied_values.MEMORY_KEY, {}),
    }
    # What the deployed code declared at the last scan still counts.
    deployed_claims = [claim for claim in memory.child_claims if claim.unapplied is not None]
    imports = _new_imports(context)
    held = _applied_claims(planned, imports)
    # What only this code imports is still unmanaged, so nothing on it is drift.
    candidates = [
        c for c in planned.candidates if c.kind is Kind.UNAPPLIED or c.about.address not in imports
    ]
    in_doubt = deployed.not_settled_by_code(evidence, context.left_to_code)
    return replace(
        planned,
        observation=replace(seen, scan_state={**seen.scan_state, BASELINE_TOPIC: baseline}),
        held=held and held._replace(children=[*held.children, *deployed_claims]),
        candidates=deployed.with_still_standing(evidence, candidates),
        unchecked=[Unchecked(reason, in_doubt, gaps), *planned.unchecked],
    )


def _new_imports(context: PlanContext) -> set[str]:
    """The addresses that this code imports, and that the deployed code did not at the last scan."""
    held = {(claim.resource_type, claim.resource_id) for claim in context.memory.claims}
    planned = context.evidence.plan.resources
    return {r.address for r in planned if r.importing and (r.type, r.id) not in held}


def _applied_claims(planned: PlannedWorkspace, imports: Collection[str]) -> Claims | None:
    held = planned.held
    return held and held._replace(
        claims=[claim for claim in held.claims if claim.address not in imports],
        children=[c for c in held.children if c.unapplied is None and c.address not in imports],
    )


def _with_coverage_reason(planned: PlannedWorkspace, reason: str) -> PlannedWorkspace:
    seen = planned.observation
    said = "; ".join(filter(None, (reason, seen.coverage.reason)))
    return replace(planned, observation=replace(seen, coverage=replace(seen.coverage, reason=said)))
