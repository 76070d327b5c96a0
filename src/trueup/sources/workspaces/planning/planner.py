"""Look at one workspace: plan it, probe it if need be, and read its children.

`Planner.look` gives a `PlannedWorkspace`. Its candidates become findings later, once every
source has said what it holds.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from os.path import relpath
from typing import Any

from trueup.aws.children.reads import ChildReader, ParentsWithChild
from trueup.aws.client import AwsClients, AwsError
from trueup.diff.noise import is_read_only, read_only_names
from trueup.model.drift.finding import Finding, Kind, Location
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import CodeWarning, Coverage, CoverageStatus, Gap
from trueup.model.errors import TrueupError, own_fault
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import IGNORE_ALL, ResourceCode, Workspace
from trueup.ownership.claims import Claims
from trueup.ownership.tag_keys import manifest_scan_state
from trueup.sources.children.candidates import Unchecked, left_out_of, unchecked_in
from trueup.sources.children.parents import Candidate
from trueup.sources.cloud import ACCESS_TOPIC
from trueup.sources.observation import Observation, failure
from trueup.sources.options import Progress
from trueup.sources.references import References
from trueup.sources.workspaces.drift import applied_values, resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import WorkspaceHistory, history_of, renamed
from trueup.sources.workspaces.drift.probe_values import doubts
from trueup.sources.workspaces.drift.upgrades import may_need_the_state, stored_state
from trueup.sources.workspaces.planning import removed_from_state
from trueup.sources.workspaces.planning.children import candidates_in, read_children
from trueup.sources.workspaces.planning.obstacles import with_obstacles
from trueup.sources.workspaces.planning.proof import plan_proof
from trueup.sources.workspaces.planning.scan_state import (
    BASELINE_TOPIC,
    LastScan,
    NameInUseError,
    ScanState,
)
from trueup.sources.workspaces.quick import targeted_plan
from trueup.sources.workspaces.quick.readings import PlanReading, plan_readings
from trueup.sources.workspaces.quick.selection import Selection
from trueup.sources.workspaces.quick.targeted_plan import NeedsFullPlanError, plan_selection
from trueup.terraform.editing.editor import CodeEditor, SharedCode
from trueup.terraform.engine.offline_plan import probe, state_in
from trueup.terraform.engine.session import EngineError, EngineSession, SavedPlan
from trueup.terraform.hcl.own_code import read_code
from trueup.terraform.plan.document import Plan, read_plan
from trueup.terraform.plan.provider_access import ProviderAccess, provider_access
from trueup.terraform.plan.provider_outputs import plan_with_provider_outputs
from trueup.terraform.plan.wrong_place import wrong_account, wrong_place
from trueup.terraform.sessions import LazySession
from trueup.terraform.states import location
from trueup.terraform.states.location import WorkspaceStates
from trueup.terraform.tags.manifest import manifest_of

_BLINDS = "`ignore_changes = all` hides every change to it from plans"
_UNREADABLE_CODE = Gap("code", "Mend the file that declares it, so that it is valid HCL.")
_PROBE_FAILED = Gap("ignore_changes", "Mend what the engine names, and scan again.")


@dataclass(frozen=True, slots=True)
class PlannedWorkspace:
    """An observation whose candidates await the claims of all other targets."""

    observation: Observation
    held: Claims | None = None  # None keeps the last scan's claims
    candidates: Sequence[Candidate] = ()
    unchecked: Sequence[Unchecked] = ()
    earlier: Mapping[str, Sequence[Finding]] = field(default_factory=dict)  # by address
    places: frozenset[Place] = frozenset()
    named: Sequence[str] = ()  # the backend's named workspaces
    readings: Mapping[str, PlanReading] = field(default_factory=dict)  # by address
    serial: int | None = None  # of the state that was planned
    states: WorkspaceStates | None = None
    former_name: str | None = None
    is_behind: bool = False  # its state has moved, and so has the deployed branch

    @property
    def failed(self) -> bool:
        return self.observation.coverage.status is CoverageStatus.FAILED

    @property
    def is_waiting(self) -> bool:
        return self.observation.coverage.is_waiting


@dataclass(frozen=True, slots=True)
class PlanContext:
    """What a plan was compared with. It holds the whole plan, so it ends with its session."""

    workspace: Workspace
    evidence: WorkspaceEvidence
    memory: LastScan
    left_to_code: frozenset[tuple[str, str]]  # each address, with a family that was not read


# Corrects a planned workspace for a running apply, or for code that is not deployed.
Review = Callable[[PlannedWorkspace, PlanContext], PlannedWorkspace]


@dataclass(frozen=True, slots=True)
class _PlanRun:
    """A plan that is known to be of the right state, in the right account."""

    session: EngineSession
    saved: SavedPlan
    whole: Plan
    selection: Selection | None
    state: dict[str, Any]
    states: WorkspaceStates
    providers: Mapping[str, ProviderAccess]
    memory: LastScan
    history: WorkspaceHistory

    @property
    def lineage(self) -> str:
        return str(self.state.get("lineage") or "")


@dataclass(frozen=True, slots=True)
class Planner:
    cloud: AwsClients
    children: ChildReader
    scan_state: ScanState
    progress: Progress
    shared_code: SharedCode
    review: Review

    def look(
        self, session: LazySession, selection: Selection | None, is_large: bool
    ) -> PlannedWorkspace:
        """Plan the selected resources or, if there are none or that cannot serve, all."""
        workspace = session.workspace
        try:
            if selection:
                with suppress(EngineError):
                    return self._compare(workspace, self._plan(session, selection))
                session.close()
            if is_large:
                session.opened().tune_for_many_resources()
            return self._compare(workspace, self._plan(session, None))
        except (TrueupError, OSError) as error:
            failed = failure(workspace.target, workspace.engine, str(error))
            # What the store has under a name that another project uses is not ours to touch.
            is_ours = not isinstance(error, NameInUseError)
            return PlannedWorkspace(replace(failed, is_target=is_ours))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return PlannedWorkspace(failure(workspace.target, workspace.engine, own_fault(error)))
        finally:
            self.progress(workspace.target, None)

    def _plan(self, lazy: LazySession, selection: Selection | None) -> _PlanRun:
        workspace = lazy.workspace
        session = lazy.opened()
        if selection:
            last_declared = self.scan_state.last_declared(workspace)
            saved, selection = plan_selection(session, selection, last_declared)
        else:
            saved = plan_with_provider_outputs(session)
        plan = read_plan(saved.document, workspace.secret_attributes)
        state = state_in(saved) or {}
        providers = provider_access(plan, workspace.env)
        self._locate(plan, providers)
        memory = self.scan_state.load(workspace.target, plan, str(state.get("lineage") or ""))
        remembered = memory.baseline.get("resources", {})
        cause = wrong_account(workspace, plan, self.cloud, (*memory.claims, *memory.unresolved))
        if cause := cause or wrong_place(plan, bool(remembered)):
            named = [name for name in session.names() if name != workspace.name]
            raise EngineError(cause + (f". Named workspaces: {', '.join(named)}" if named else ""))
        history = history_of(plan, memory.unresolved, memory.claims, remembered, memory.inherited)
        if selection and history.renames:
            raise NeedsFullPlanError("a resource has been renamed")
        states = location.states_of(workspace, session, plan)
        return _PlanRun(session, saved, plan, selection, state, states, providers, memory, history)

    def _compare(self, workspace: Workspace, run: _PlanRun) -> PlannedWorkspace:
        session, selection, memory = run.session, run.selection, run.memory
        named = session.names()
        evidence, unchecked = self._evidence(workspace, run)
        plan = evidence.plan
        classified = resources.compute_findings(evidence)
        seen = ParentsWithChild(memory.baseline)
        children, left_to_code = read_children(self.children, evidence, run.whole, seen)
        applied = renamed(memory.baseline.get(applied_values.MEMORY_KEY, {}), run.history.renames)
        applied = applied_values.remembered(evidence, applied)
        editor = CodeEditor(workspace, session.modules(), self.shared_code)
        whole = replace(evidence, plan=run.whole)
        candidates = with_obstacles(classified.verdicts, whole, editor, applied)
        candidates = [*candidates, *candidates_in(children, evidence)]
        elsewhere = self._missed_in_another_account(plan, run.providers)
        proof = plan_proof(plan, lambda r: r.address not in elsewhere, is_whole=not selection)
        held = Claims(classified.claims, classified.child_claims, lineage=run.lineage)
        baseline = {
            "resources": classified.baseline,
            applied_values.MEMORY_KEY: applied,
            **seen.as_memory(),
        }
        if selection:
            held = targeted_plan.claims_with_the_unread(held, memory, selection.chosen)
        observation = Observation(
            Coverage(
                workspace.target, CoverageStatus.CHECKED, "; ".join(classified.unwatched) or None
            ),
            workspace.engine,
            dropped=classified.dropped + left_out_of(children),
            warnings=list(_warnings(workspace, evidence.code or {})),
            scan_state=_next_scan_state(run, evidence, baseline, candidates, proof),
            proof=proof,
            renames=run.history.renames,
            inherited={finding.id for finding in memory.inherited},
            secrets=plan.secrets,
        )
        planned = PlannedWorkspace(
            observation,
            held,
            candidates,
            [*unchecked, *unchecked_in(children)],
            run.history.earlier,
            frozenset(Place(r.account, r.region) for r in run.whole.resources if r.account),
            named,
            plan_readings(evidence, classified),
            run.state.get("serial"),
            run.states,
            memory.former_name,
        )
        context = PlanContext(workspace, evidence, memory, frozenset(left_to_code))
        return self.review(planned, context)

    def _evidence(
        self, workspace: Workspace, run: _PlanRun
    ) -> tuple[WorkspaceEvidence, list[Unchecked]]:
        """With a second plan that looks under `ignore_changes`, where the code calls for one."""
        session, selection = run.session, run.selection
        plan = run.whole.narrowed(selection.chosen) if selection else run.whole
        evidence = WorkspaceEvidence(
            workspace.target,
            workspace.engine,
            plan,
            workspace.root,
            read_code(session.modules(), session.workspace.engine, session.home),
            baseline=run.history.digests,
            earlier=run.history.earlier,
            read_only=_read_only_by_schema(session),
            stored_state=stored_state(session),
            references=References(self.cloud),
            environment=workspace.environment,
            owner=workspace.owner,
        )
        unchecked = []
        if unread := [r.address for r in plan.resources if r.declared and not evidence.block(r)]:
            why = f"the code of {unread[0]} could not be read, so its ignores were not lifted"
            unchecked.append(Unchecked(why, lambda f: f.address in unread, (_UNREADABLE_CODE,)))
        standalone = resources.child_claims(evidence.target, plan)
        claimed = {(c.family, c.parent, c.key) for c in standalone if c.unapplied is None}
        evidence = replace(evidence, doubts=doubts(evidence, claimed))
        blocks = (evidence.block(resource) for resource in plan.resources if resource.live)
        if not evidence.doubts and not any(block and block.ignores for block in blocks):
            return evidence, unchecked
        self.progress(evidence.target, "looking under ignore_changes")
        if evidence.stored_state and may_need_the_state(plan):
            evidence.stored_state()  # after the probe, the session has only the refreshed state
        targets = selection.targets if selection else ()
        try:
            probed = probe(session, run.saved, evidence.doubts, targets)
        except TrueupError as error:
            why = f"could not look under `ignore_changes` and `dynamic` blocks: {error}"
            doubted = set(evidence.doubts)
            entry = Unchecked(
                why, lambda f: f.kind is Kind.HIDDEN or f.address in doubted, (_PROBE_FAILED,)
            )
            return evidence, [*unchecked, entry]
        return replace(evidence, probe=read_plan(probed)), unchecked

    def _missed_in_another_account(
        self, plan: Plan, providers: Mapping[str, ProviderAccess]
    ) -> set[str]:
        """The resources that look gone only because the credentials lead somewhere else."""
        return {
            resource.address
            for resource in plan.resources
            if resource.account and resource.live is None
            if self._account_of(providers.get(plan.provider_key(resource)))
            not in (None, resource.account)
        }

    def _locate(self, plan: Plan, providers: Mapping[str, ProviderAccess]) -> None:
        """Fill in the accounts and regions that the resources themselves do not give."""
        for way_in in providers.values():
            self.cloud.offer(way_in.access)
            self.cloud.expect(way_in.region)
        for resource in plan.resources:
            provider = providers.get(plan.provider_key(resource))
            if provider is None:
                continue
            if resource.account is None and resource.live:
                resource.account = self._account_of(provider)
            if not resource.type.startswith(("aws_iam_", "aws_route53_")):
                resource.region = resource.region or provider.region

    def _account_of(self, provider: ProviderAccess | None) -> str | None:
        if provider and provider.is_certain:
            with suppress(AwsError):
                return self.cloud.account_of(provider.access)
        return None


def _next_scan_state(
    run: _PlanRun,
    evidence: WorkspaceEvidence,
    baseline: Mapping[str, Any],
    candidates: Sequence[Candidate],
    proof: Proof,
) -> dict[str, Any]:
    """What the next scan of this workspace compares with, by topic."""
    memory = run.memory
    drifted = {c.about.address for c in candidates if c.kind is not Kind.UNAPPLIED}
    topics: dict[str, Any] = {
        BASELINE_TOPIC: {"lineage": run.lineage, "serial": run.state.get("serial"), **baseline},
        ACCESS_TOPIC: _profiles_and_roles(run.providers),
        location.TOPIC: run.states.as_memory(),
        removed_from_state.TOPIC: removed_from_state.stubs_of(evidence, run.state, drifted),
    }
    if run.selection:
        return targeted_plan.scan_state_with_the_unread(topics, memory, run.selection.chosen)
    manifest = manifest_of(run.session, evidence.plan, evidence.code or {}, evidence.probe)
    topics[removed_from_state.TOPIC] |= removed_from_state.find_removed_from_state(
        run.session, run.saved, proof, memory.unresolved, memory.stubs
    )
    return topics | manifest_scan_state(manifest)


def _profiles_and_roles(providers: Mapping[str, ProviderAccess]) -> list[list[str | None]]:
    """The profiles and roles that later commands need to reach the same accounts."""
    ways = (provider.access for provider in providers.values())
    return [[way.profile, way.role_arn] for way in ways if way.profile or way.role_arn]


def _read_only_by_schema(session: EngineSession) -> Callable[[str, tuple[str, ...]], bool]:
    @cache
    def schemas() -> dict[str, list[str]]:
        document = json.loads(session.run("providers", "schema", "-json"))
        return {
            name: read_only_names(schema["block"])
            for provider in document.get("provider_schemas", {}).values()
            for name, schema in provider.get("resource_schemas", {}).items()
        }

    def read_only(resource_type: str, names: tuple[str, ...]) -> bool:
        if resource_type not in schemas():
            return is_read_only(resource_type, names)
        dotted = ".".join(names) + "."
        return any(dotted.startswith(f"{name}.") for name in ("id", *schemas()[resource_type]))

    return read_only


def _warnings(workspace: Workspace, code: Mapping[str, ResourceCode]) -> Iterator[CodeWarning]:
    for address, block in code.items():
        if block.ignores == (IGNORE_ALL,) and block.ignores_at:
            file, line = block.ignores_at
            own = Location(relpath(file, workspace.root), line)
            location = block.location(workspace.root) if block.caller else own
            yield CodeWarning(workspace.target, address, _BLINDS, location)
