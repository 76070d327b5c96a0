"""Load what the last scan of a workspace stored: its baseline, claims and open findings.

A workspace's name is not enough to find these, because folders are renamed and two projects can
share a store. So `ScanState` also checks the state's lineage, and raises `NameInUseError` if the
name belongs to another project.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from trueup.model.drift.finding import Finding, Kind, Tool
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.model.estate.target import Target, TargetKind, kind_of
from trueup.model.estate.workspace import ChildClaim, Claim, Workspace
from trueup.project import Project
from trueup.sources.workspaces.planning import removed_from_state
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.terraform.engine.session import EngineError
from trueup.terraform.hcl.outline import code_files
from trueup.terraform.plan.document import Plan

BASELINE_TOPIC = "baseline"
TOOLS = (Tool.TOFU, Tool.TERRAFORM, Tool.TERRAGRUNT)
_ON_AN_OBJECT = (Kind.CHANGED, Kind.HIDDEN, Kind.ATTACHED)


class NameInUseError(EngineError):
    """Another project that shares the store has a workspace with this name."""


@dataclass(frozen=True, slots=True)
class LastScan:
    baseline: dict[str, Any]
    stubs: removed_from_state.Stubs
    claims: list[Claim]
    child_claims: list[ChildClaim]
    unresolved: list[Finding]
    inherited: list[Finding]  # other targets' findings on objects that have just come here
    former_name: str | None = None  # under which the store still knows it, after a rename


class ScanState:
    """For one scan. `present` names the workspaces that it found; `sees_all` if that is all."""

    def __init__(self, project: Project, present: Collection[str], sees_all: bool) -> None:
        self._project = project
        self._present = present
        self._sees_all = sees_all
        self._renamed: set[str] = set()  # former names, each of which only one workspace takes over

    def last_declared(self, workspace: Workspace) -> dict[str, str]:
        """By address, the digests of what the code declared at the last scan."""
        with self._project.store.read() as connection:
            baseline = targets.load_scan_state(connection, workspace.target, BASELINE_TOPIC) or {}
        return dict(baseline.get("resources", {}))

    def load(self, target: str, plan: Plan, lineage: str) -> LastScan:
        """Raises if the plan is of another state than the one that the store knows by its name."""
        topics = (BASELINE_TOPIC, removed_from_state.TOPIC)
        with self._project.store.read() as connection:
            baseline, stubs = targets.load_topics(connection, target, *topics)
            former = None
            if baseline is None and lineage:
                former = self._vanished(connection, lineage)
                former = former or self._scanned_as_a_state(plan, lineage)
            if former:
                baseline, stubs = targets.load_topics(connection, former, *topics)
            stored_as = former or target
            baseline = baseline or {}
            claims = targets.claims_of(connection, stored_as)
            may_be_anothers = (baseline or claims) and not former
            known = targets.known(connection, [target]).get(target) if may_be_anothers else None
            if known and known.root != self._project.root:
                _check_is_ours(known.root, baseline, claims, plan, lineage)
            children = targets.children_declared_by(connection, stored_as)
            unresolved = findings.unresolved(connection, {target, stored_as})
            return LastScan(
                _of_this_state(baseline, plan, lineage),
                stubs or {},
                [replace(claim, target=target) for claim in claims],
                [replace(claim, target=target) for claim in children],
                [replace(finding, workspace=target) for finding in unresolved],
                inherited_findings(connection, stored_as, claims, _claims_of(plan)),
                former,
            )

    def _vanished(self, connection: Connection, lineage: str) -> str | None:
        """The workspace that had this state, and whose code is no longer where it was."""
        for name, root in targets.roots(connection, TOOLS, lineage).items():
            if name not in self._renamed and self._has_vanished(name, Path(root)):
                baseline = targets.load_scan_state(connection, name, BASELINE_TOPIC) or {}
                if baseline.get("lineage") == lineage:
                    self._renamed.add(name)
                    return name
        return None

    def _scanned_as_a_state(self, plan: Plan, lineage: str) -> str | None:
        """The target under which this very state was scanned, before its code was at hand."""
        names = self._bare_states.get(lineage)
        if not names:
            return None
        planned = ObjectIndex((resource.cloud_object, resource) for resource in plan.resources)
        for name in list(names):
            with self._project.store.read() as connection:
                claims = targets.claims_of(connection, name)
            if any(planned.find(object_of(claim)) for claim in claims) and name in names:
                names.remove(name)
                return name
        return None

    @cached_property
    def _bare_states(self) -> dict[str, list[str]]:
        by_lineage: dict[str, list[str]] = {}
        with self._project.store.read() as connection:
            for name in targets.names_starting(connection, f"{TargetKind.STATE_FILE}:"):
                if kind_of(name) is TargetKind.STATE_FILE:
                    baseline = targets.load_scan_state(connection, name, BASELINE_TOPIC) or {}
                    by_lineage.setdefault(baseline.get("lineage", ""), []).append(name)
        return by_lineage

    def _has_vanished(self, name: str, root: Path) -> bool:
        if name in self._present:
            return False
        if self._sees_all and root == self._project.root:
            return True
        folder = root / Target.parse(name).folder
        return not folder.is_dir() or not (code_files(folder) or any(folder.glob("*.hcl")))


def _check_is_ours(
    root: Path, baseline: dict[str, Any], claims: list[Claim], plan: Plan, lineage: str
) -> None:
    """The name was last scanned from another folder: another checkout, or another project."""
    if lineage and baseline.get("lineage"):
        is_ours = lineage == baseline["lineage"]
    else:
        planned = ObjectIndex((resource.cloud_object, resource) for resource in plan.resources)
        is_ours = not claims or any(planned.find(object_of(claim)) for claim in claims)
    if not is_ours:
        raise NameInUseError(
            f"the store has a workspace with this name and another state, scanned from {root}. "
            "If that is another project, give this one a `name` under `workspaces` in trueup.yaml, "
            "or its own TRUEUP_STORE. If the state was replaced, run `trueup forget` on this target"
        )


def _of_this_state(baseline: dict[str, Any], plan: Plan, lineage: str) -> dict[str, Any]:
    """What was seen in one state says nothing of another."""
    if baseline.get("lineage", lineage) == lineage or not baseline["resources"]:
        return baseline
    if any(resource.recorded for resource in plan.resources):
        raise EngineError(
            "this is not the state that the last scan saw, so the backend or workspace may be "
            "the wrong one. If it was replaced on purpose, run `trueup forget` on this target"
        )
    return {}


def _claims_of(plan: Plan) -> list[Claim]:
    held = (resource for resource in plan.resources if resource.cloud_object)
    return [Claim("", r.address, r.type, r.safe_id, r.safe_arn, r.account, r.region) for r in held]


def inherited_findings(
    connection: Connection, target: str, before: list[Claim], now: list[Claim]
) -> list[Finding]:
    """Other targets' findings on the objects that this one holds now, and did not before.

    Only where the account is known: two clusters or databases may use the same ids.
    """
    same = {
        (claim.resource_type, claim.resource_id, claim.account, claim.region) for claim in before
    }
    others = [
        claim
        for claim in now
        if claim.account
        and (claim.resource_type, claim.resource_id, claim.account, claim.region) not in same
    ]
    if not others:
        return []
    held = ObjectIndex((object_of(claim), claim) for claim in before)
    arrived = [new for new in map(object_of, others) if new and not held.find(new)]
    index = ObjectIndex((cloud_object, cloud_object) for cloud_object in arrived)
    ids = [cloud_object.id for cloud_object in arrived]
    return [
        finding
        for finding in findings.about_objects(connection, ids, *_ON_AN_OBJECT)
        if finding.workspace != target
        and finding.tool is not Tool.PLAN_FILE
        and finding.account
        and index.find(object_of(finding))
    ]
