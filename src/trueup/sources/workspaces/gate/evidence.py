"""`gather` collects the drift on a plan's resources, from the plan and from earlier scans."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from trueup.model.drift.finding import Finding, Kind, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.model.text import join_truncated
from trueup.ownership.index import ChildClaimIndex
from trueup.ownership.owners import stored_child_claims
from trueup.sources.children.parents import assemble, parents_in
from trueup.sources.observation import Observation
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import history_of
from trueup.sources.workspaces.gate.effects import (
    child_writers,
    new_resources_by_name,
    without_destroys,
)
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.terraform.hcl.outline import code_files
from trueup.terraform.plan.document import Plan

_ON_AN_OBJECT = (Kind.CHANGED, Kind.HIDDEN, Kind.ATTACHED, Kind.DELETED, Kind.UNMANAGED)


@dataclass(frozen=True, slots=True)
class GateEvidence:
    observation: Observation  # its findings are those that the plan shows
    stored: list[Finding]
    has_history: bool


def gather(connection: Connection, target: str, plan: Plan) -> GateEvidence:
    own = findings.unresolved(connection, [target])
    others = _of_other_targets(connection, target, plan)
    claims = targets.claims_of(connection, target)
    baseline = targets.load_scan_state(connection, target, BASELINE_TOPIC) or {}
    history = history_of(plan, own, claims, baseline.get("resources"), others)
    evidence = WorkspaceEvidence(
        target,
        Tool.PLAN_FILE,
        without_destroys(plan),
        baseline=history.digests,
        earlier=history.earlier,
    )
    classified = resources.compute_findings(evidence, remember=False)
    elsewhere = stored_child_claims(connection, parents_in(classified.verdicts))
    declared = [*classified.child_claims, *(claim for claim in elsewhere if claim.target != target)]
    found, _ = assemble(classified.verdicts, ChildClaimIndex(declared).of)
    coverage = Coverage(target, CoverageStatus.PARTIAL)
    return GateEvidence(
        Observation(coverage, Tool.PLAN_FILE, found, renames=history.renames),
        [finding for finding in own if finding.is_drift] + others,
        has_history=bool(baseline),
    )


def _of_other_targets(connection: Connection, target: str, plan: Plan) -> list[Finding]:
    """A plan can reach another workspace's resource, and a saved plan's findings have its name."""
    ids = {resource.id for resource in plan.resources if resource.id}
    ids |= {child.parent for child, _ in child_writers(plan)}
    ids |= new_resources_by_name(plan).keys()
    return [
        finding
        for finding in findings.about_objects(connection, ids, *_ON_AN_OBJECT)
        # With no account, an id may mean another cluster's or database's object.
        if finding.workspace != target and (finding.account or finding.tool is Tool.PLAN_FILE)
    ]


def workspace_of(connection: Connection, plan: Plan, named: str | None, fallback: str) -> str:
    """The named workspace, or else the one that held the plan's resources at its last scan."""
    holders = _holders(connection, plan)
    if named:
        if holders and named not in holders:
            raise TrueupError(
                f"the last scan found this plan's resources in {join_truncated(sorted(holders))}, "
                f"not in {named}; correct --workspace, or leave it out"
            )
        return named
    most = max(holders.values(), default=0)
    likeliest = sorted(name for name, held in holders.items() if held == most)
    if len(likeliest) > 1 and fallback not in likeliest:
        raise TrueupError(f"this plan fits {join_truncated(likeliest)}; name one with --workspace")
    return likeliest[0] if len(likeliest) == 1 else fallback


def name_by_place(root: Path, file: Path) -> str:
    """A plan is usually saved beside its code. Any other gets the name that a scan gives it."""
    is_piped = str(file) == "-"
    folder = (Path() if is_piped else file.parent).resolve()
    if folder.is_relative_to(root) and code_files(folder):
        return folder.relative_to(root).as_posix()
    return "stdin" if is_piped else file.name


def _holders(connection: Connection, plan: Plan) -> Counter[str]:
    objects = [resource.cloud_object for resource in plan.resources if resource.cloud_object]
    planned = ObjectIndex((cloud_object, cloud_object) for cloud_object in objects)
    claims = targets.claims_on(connection, {cloud_object.id for cloud_object in objects})
    return Counter(claim.target for claim in claims if planned.find(object_of(claim)))
