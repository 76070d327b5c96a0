"""Report a child that was added or removed, such as an opened port, without running the engine.

The code and the state are as they were at the last plan. If all that has moved in a resource is a
list of children that its block leaves unset, and that no code passes on, a plan would accept it and
change nothing. So the provider's reading serves as that plan. Anything else is left to the engine.
"""

import re
from collections.abc import Mapping

from trueup.aws.children.keys import MIRRORED, SHOWN
from trueup.aws.children.reads import ParentsWithChild
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import ResourceCode
from trueup.sources.children.candidates import left_out_of, unchecked_in
from trueup.sources.observation import Observation
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import history_of
from trueup.sources.workspaces.drift.probe_values import doubts
from trueup.sources.workspaces.planning import removed_from_state
from trueup.sources.workspaces.planning.children import candidates_in, read_children
from trueup.sources.workspaces.planning.planner import PlanContext, PlannedWorkspace, Planner
from trueup.sources.workspaces.planning.proof import plan_proof
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.sources.workspaces.quick.readings import plan_readings, values_digest
from trueup.sources.workspaces.quick.selection import Selection
from trueup.sources.workspaces.refresh.places import AWS, OpenedState
from trueup.sources.workspaces.refresh.reader import StateReader
from trueup.store.estate import targets
from trueup.terraform.hcl.own_code import read_code
from trueup.terraform.plan.document import PlannedResource, config_address
from trueup.terraform.sessions import LazySession
from trueup.terraform.states import location


def without_plan(
    scan: ScanInputs,
    planner: Planner,
    reader: StateReader,
    lazy: LazySession,
    opened: OpenedState,
    selection: Selection,
) -> PlannedWorkspace | None:
    """What a targeted plan of the selection would give, or None if only a plan can tell."""
    workspace, chosen = lazy.workspace, selection.chosen
    name = workspace.target
    instances = opened.document.instances
    if chosen & selection.unsettled or any(instances[a].source != AWS for a in chosen):
        return None
    session = lazy.opened()
    code = read_code(session.modules(), session.workspace.engine, session.home)
    blocks = [code.get(config_address(address)) for address in chosen]
    if not all(block and not block.ignores for block in blocks):
        return None
    reading = reader.read(opened, chosen, session.workspace)
    if reading.unread:
        return None
    plan, whole = opened.plans(reading.read, reading.sensitive, workspace.secret_attributes)
    text = session.files.code()
    if not all(_plans_nothing(resource, code, text) for resource in plan.resources):
        return None

    last = planner.scan_state.load(name, whole, opened.document.lineage)
    history = history_of(whole, last.unresolved, (), last.baseline.get("resources", {}))
    evidence = WorkspaceEvidence(
        name,
        workspace.engine,
        plan,
        workspace.root,
        code,
        baseline=history.digests,
        earlier=history.earlier,
        read_only=reading.is_read_only,
        environment=workspace.environment,
        owner=workspace.owner,
    )
    if doubts(evidence, ()):
        return None
    classified = resources.compute_findings(evidence, remember=False)
    seen = ParentsWithChild(last.baseline)
    children, left_to_code = read_children(scan.children, evidence, whole, seen)
    candidates = [*classified.verdicts, *candidates_in(children, evidence)]
    with scan.project.store.read() as connection:
        where = targets.load_scan_state(connection, name, location.TOPIC)
        warnings = targets.known(connection, [name])[name].warnings
    drifted = {candidate.about.address for candidate in candidates}
    stubs = removed_from_state.stubs_of(evidence, opened.document.stored, drifted)
    observation = Observation(
        Coverage(name, CoverageStatus.CHECKED),
        workspace.engine,
        dropped=classified.dropped + left_out_of(children),
        warnings=warnings,
        scan_state={
            BASELINE_TOPIC: last.baseline | seen.as_memory(),
            location.TOPIC: where,
            removed_from_state.TOPIC: last.stubs | stubs,
        },
        proof=plan_proof(plan, lambda _: True, is_whole=False),
        secrets=plan.secrets,
    )
    planned = PlannedWorkspace(
        observation,
        candidates=candidates,
        unchecked=unchecked_in(children),
        earlier=history.earlier,
        places=frozenset(opened.places),
        readings=plan_readings(evidence, classified),
        serial=opened.document.serial,
        states=location.load_states(workspace, where),
    )
    return planner.review(planned, PlanContext(workspace, evidence, last, frozenset(left_to_code)))


def _plans_nothing(
    resource: PlannedResource, code: Mapping[str, ResourceCode], text: bytes
) -> bool:
    """`text` is that of all the workspace's code."""
    if resource.live is None or resource.recorded is None:
        return False
    lists = {*SHOWN.get(resource.type, ()), *MIRRORED.get(resource.type, ())}
    unset = lists - code[resource.config_address].lines.keys()
    unused = {name for name in unset if not re.search(rf"\.{name}\b".encode(), text)}
    recorded, live = (
        values_digest(resource.type, {key: side[key] for key in sorted(side.keys() - unused)})
        for side in (resource.recorded, resource.live)
    )
    return recorded == live
