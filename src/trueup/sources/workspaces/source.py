"""The `Source` for Terraform, OpenTofu and Terragrunt. A scan plans many workspaces through it."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial

from trueup.config.folders import repository_of
from trueup.integrations.private_folder import sweep_leftovers
from trueup.integrations.process import stopped_by
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus, Gap
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target, TargetKind
from trueup.model.estate.workspace import Discovery, Workspace
from trueup.model.remedies.fix import Fix
from trueup.model.remedies.imports import Import
from trueup.model.remedies.refusal import Objection
from trueup.ownership.owners import Holdings, Ownership
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.repositories.checkouts import Checkouts
from trueup.repositories.roots import fetch_again
from trueup.sources.children.undeclared import with_findings
from trueup.sources.observation import Observation, failure, passed_over
from trueup.sources.source import (
    EditContext,
    ProvenEdit,
    RevertContext,
    ScanInputs,
    Source,
    SourceScan,
)
from trueup.sources.workspaces.edits.prepare import proven_edit, proven_imports
from trueup.sources.workspaces.planning.deployed import code_status
from trueup.sources.workspaces.planning.planner import PlannedWorkspace, Planner
from trueup.sources.workspaces.planning.scan_state import TOOLS, ScanState
from trueup.sources.workspaces.quick import change_detector
from trueup.sources.workspaces.quick.change_detector import ChangeDetector
from trueup.sources.workspaces.quick.reread import Reread, reread
from trueup.sources.workspaces.quick.selection import Selection
from trueup.sources.workspaces.quick.without_plan import without_plan
from trueup.sources.workspaces.reach import unread_workspace
from trueup.sources.workspaces.refresh.fallback import Fallback, open_fallback, still_failed
from trueup.sources.workspaces.refresh.places import OpenedState
from trueup.sources.workspaces.refresh.reader import StateReader
from trueup.sources.workspaces.refresh.scan import StateScans
from trueup.sources.workspaces.revert.targeted_plan import state_is_locked, targeted_plan
from trueup.sources.workspaces.review import objections_to_write, reviewed
from trueup.sources.workspaces.state_finder import WorkspaceFinder
from trueup.store.estate import targets
from trueup.store.estate.ownership import failed_without_claims
from trueup.store.estate.targets import TargetRecord
from trueup.terraform.editing.editor import SharedCode
from trueup.terraform.engine import code_fingerprint
from trueup.terraform.sessions import LazySession

_VANISHED = "an earlier scan saw it and this one does not, so what it holds is no longer checked"
_RESTORE_IT = Gap("vanished", "Put its folder back, or `trueup forget` it and its findings.")
_UNLISTED = "it is a named workspace, and may need variables of its own"
_LIST_IT = Gap("unlisted", "List it under `workspaces` in trueup.yaml, with its variables.")
_MOST_JOBS = 8
_FEW_TARGETS = 50  # a targeted plan of so few is tried, however small the workspace
_LARGE = 200  # resources


def vanished(target: str) -> Coverage:
    """The coverage of a workspace whose code has gone."""
    return Coverage(target, CoverageStatus.SKIPPED, _VANISHED, (_RESTORE_IT,))


class TerraformSource(Source):
    tools = TOOLS

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        has_gaps = any(entry.open_gaps for entry in discovery.others)
        return bool(discovery.workspaces or discovery.failed or has_gaps)

    def start(self, scan: ScanInputs) -> SourceScan:
        return TerraformScan(scan)

    def prepare_revert(self, context: RevertContext) -> AbstractContextManager[Fix]:
        return targeted_plan(context)

    def prepare_edit(self, context: EditContext) -> ProvenEdit:
        return proven_edit(context)

    def prepare_imports(
        self,
        project: Project,
        workspace: Workspace,
        imports: Sequence[Import],
        remark: str | None,
    ) -> ProvenEdit:
        return proven_imports(project, workspace, imports, remark)

    def objections_to_write(self, project: Project, finding: Finding) -> list[Objection]:
        return objections_to_write(project, finding)

    def may_be_writing(self, project: Project, finding: Finding) -> bool:
        return state_is_locked(project, finding)


class TerraformScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._options = scan.options
        present = {workspace.target for workspace in scan.discovery.workspaces}
        present |= {entry.target for entry in scan.discovery.failed}
        self._present = present
        self._checkouts = Checkouts(scan.project.config)
        self._sees_all = scan.options.only is None and not scan.options.states_only
        self._scan_state = ScanState(scan.project, present, self._sees_all)
        self._states = StateScans(scan)
        # For quick scans, which plan what it cannot read.
        self._reader = StateReader(scan.project, scan.cloud, scan.options, may_fetch=False)
        self._gone: list[str] = []
        self._fallbacks: dict[str, Fallback] = {}
        self._planner = Planner(
            scan.cloud,
            scan.children,
            self._scan_state,
            scan.options.progress,
            SharedCode(scan.discovery.workspaces),
            partial(reviewed, scan.cloud, self._checkouts),
        )
        self._detector = ChangeDetector(scan.project, scan.lister, scan.children, scan.at)
        self._chosen = [w for w in scan.discovery.workspaces if scan.options.wants(w.target)]
        self._plans: dict[str, PlannedWorkspace] = {}

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        if kept := self._scan.kept:
            kept.ask(sweep_leftovers, sweep_leftovers)
        else:
            sweep_leftovers()
        self._scan_all(self._chosen, may_carry=True)
        self._fetch_and_plan_again()
        self._gone = self._never_read()
        return replace(self._holdings(self._chosen), gone=self._gone)

    def read_affected(self) -> Holdings:
        scan = self._scan
        names = self._detector.affected_by_others(self._plans)
        affected = [workspace for workspace in self._chosen if workspace.target in names]
        self._scan_all(affected, may_carry=False)
        plans = self._plans.items()
        states = {name: planned.states for name, planned in plans if planned.states}
        read = {name for name, planned in plans if not planned.failed} | self._fallbacks.keys()
        accounts = {place.account for _, planned in plans for place in planned.places}
        accounts |= {target.account for target in scan.options.named(TargetKind.INVENTORY)}
        accounts |= {target.account for target in scan.options.named(TargetKind.STACK)}
        finder = WorkspaceFinder(
            scan.project, scan.cloud, scan.workspaces, states, read, scan.kept, accounts
        )
        return replace(self._holdings(affected), unread=self._unread(), finder=finder)

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        self._reader.close()
        self._states.start(fallback.target for fallback in self._fallbacks.values())
        from_states = {seen.coverage.target: seen for seen in self._states.observations(ownership)}
        for workspace in self._chosen:
            seen = self._observation(workspace, ownership)
            from_state = from_states.get(workspace.target)
            yield still_failed(seen, from_state) if from_state else seen
        for entry in self._scan.discovery.failed:
            if self._options.wants(entry.target):
                yield failure(entry.target, Tool.TOFU, entry.reason or "")
        if self._sees_all:
            for name, target in self._absent().items():
                if name not in self._gone:
                    yield Observation(vanished(name), target.tool)
            yield from map(passed_over, self._skipped())

    def close(self) -> None:
        self._states.close()
        self._reader.close()

    def _holdings(self, workspaces: Sequence[Workspace]) -> Holdings:
        plans = {workspace.target: self._plans[workspace.target] for workspace in workspaces}
        return Holdings(
            {name: planned.held for name, planned in plans.items() if planned.held},
            renamed={name: p.former_name for name, p in plans.items() if p.former_name},
        )

    def _observation(self, workspace: Workspace, ownership: Ownership) -> Observation:
        planned = self._plans[workspace.target]
        earlier = [finding for on_address in planned.earlier.values() for finding in on_address]
        seen = with_findings(
            planned.observation,
            planned.candidates,
            earlier,
            planned.unchecked,
            ownership,
            self._scan.children,
        )
        # The next quick scan may rely on this one only if a full scan would have read no more.
        at_best = planned.observation.coverage
        for entry in reversed(planned.unchecked):
            if entry.is_lasting:
                at_best = at_best.lacking(entry.reason, entry.gaps)
        is_settled = seen.coverage == at_best and not (planned.failed or planned.is_waiting)
        watch = self._detector.next_scan_state(planned) if is_settled else {}
        version = code_status(workspace, self._checkouts).version
        if version and planned.is_behind:
            version = replace(version, is_deployed=False)
        return replace(
            seen,
            coverage=replace(seen.coverage, code=version),
            scan_state={**seen.scan_state, change_detector.TOPIC: watch},
        )

    def _fetch_and_plan_again(self) -> None:
        """Where trueup keeps the checkout, it fetches the newer code and plans that instead."""
        behind = [w for w in self._chosen if w.fetched_ref and self._plans[w.target].is_behind]
        for top in {repository_of(workspace.directory) for workspace in behind}:
            with suppress(TrueupError):  # its plans then stand, and say that they are behind
                fetch_again(self._scan.project, top)
        if behind:
            self._checkouts.forget()
            self._scan_all([w for w in behind if w.directory.is_dir()], may_carry=False)

    def _scan_all(self, workspaces: Sequence[Workspace], may_carry: bool) -> None:
        ended = threading.Event()

        def scan_one(workspace: Workspace) -> PlannedWorkspace:
            with (
                stopped_by(ended),
                stopped_by(self._scan.stop or ended),
                closing(LazySession(workspace)) as session,
            ):
                return self._carried_or_planned(session, may_carry)

        for workspace in workspaces:
            self._options.progress(workspace.target, "waiting")
        if len(workspaces) <= 1:
            for workspace in workspaces:
                self._keep(scan_one(workspace))
            return
        jobs = self._options.jobs or self._scan.project.config.jobs
        pool = ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, _MOST_JOBS))
        try:
            for done in as_completed([pool.submit(scan_one, w) for w in workspaces]):
                self._keep(done.result())
        finally:
            ended.set()
            pool.shutdown(cancel_futures=True)

    def _keep(self, planned: PlannedWorkspace) -> None:
        self._plans[planned.observation.coverage.target] = planned
        self._scan.accounts.add_used(planned.places)

    def _carried_or_planned(self, session: LazySession, may_carry: bool) -> PlannedWorkspace:
        workspace = session.workspace
        opened, selection = self._select(session) if may_carry else (None, None)
        if selection and not selection.chosen:
            self._options.progress(workspace.target, None)
            return self._detector.note(self._detector.carry(workspace))
        self._options.progress(workspace.target, "planning")
        planned = None
        if opened and selection:
            with suppress(TrueupError, OSError):  # the plan reports the cause
                planned = without_plan(
                    self._scan, self._planner, self._reader, session, opened, selection
                )
        if planned:
            self._options.progress(workspace.target, None)
        else:
            planned = self._planner.look(session, selection, self._is_large(workspace))
        return self._with_fallback(session, self._detector.note(planned))

    def _with_fallback(self, session: LazySession, planned: PlannedWorkspace) -> PlannedWorkspace:
        workspace = session.workspace
        self._fallbacks.pop(workspace.target, None)
        if not (planned.failed and planned.observation.is_target):
            return planned
        session.close()
        fallback = open_fallback(self._scan, self._states, self._scan_state, workspace)
        if fallback is None:
            return planned
        self._fallbacks[workspace.target] = fallback
        places = frozenset(fallback.places)
        return replace(planned, held=fallback.held, places=places, former_name=fallback.former_name)

    def _select(self, session: LazySession) -> tuple[OpenedState | None, Selection | None]:
        """Take the workspace's fingerprint, and choose what to read. None stands for all."""
        options = self._options
        workspace = session.workspace
        # Bulk calls read a whole account, which is too much for one small plan that someone awaits.
        if options.only is not None and not options.quick:
            return None, None
        if options.written and not self._is_large(workspace):
            return None, None
        options.progress(workspace.target, "reading")
        name = workspace.target
        try:
            # Only Terragrunt or Atmos knows all that its workspace reads.
            planned = session.opened().workspace if workspace.is_wrapped else workspace
            code = code_fingerprint.fingerprint(planned)
            opened = self._states.open(name, session.read_state())
            if options.quick and self._detector.was_watched(name):
                self._reader.warm(opened, planned)
            fingerprint = self._detector.watch(name, opened, planned, code)
        except (TrueupError, OSError):
            session.close()
            return None, None  # the plan reports the cause
        selection = self._detector.select(name, options.written) if options.quick else None
        if selection is None:
            return None, None
        self._scan.accounts.add_used(fingerprint.places)  # so the inventory need not wait

        def read(due: list[str]) -> Reread:
            wanted = [address for address in due if address not in selection.chosen]
            with_children = fingerprint.children.left_out
            return reread(self._scan, self._reader, planned, opened, wanted, with_children)

        wider = selection.including(self._detector.left_to_a_plan(name, read))
        return opened, (None if len(wider.chosen) > _FEW_TARGETS and wider.is_most else wider)

    def _is_large(self, workspace: Workspace) -> bool:
        return self._detector.size_of(workspace) >= _LARGE

    def _unread(self) -> list[UnreadOwner]:
        """Those whose plans failed, and those that this scan leaves out and none has yet read."""
        project = self._scan.project
        discovery = self._scan.discovery
        left_out = [w for w in discovery.workspaces if w.target not in self._plans]
        unread = [
            unread_workspace(project, workspace)
            for workspace in self._chosen
            if self._plans[workspace.target].failed and workspace.target not in self._fallbacks
        ]
        if left_out:
            with project.store.read() as connection:
                known = targets.known(connection, [workspace.target for workspace in left_out])
            unread += [
                unread_workspace(project, workspace, may_own_resources=False)
                for workspace in left_out
                if workspace.target not in known
            ]
        return unread + [UnreadOwner(entry.target) for entry in discovery.failed]

    def _absent(self) -> dict[str, TargetRecord]:
        """The workspaces of this folder that the store knows, and that this scan did not find."""
        if not self._sees_all:
            return {}
        project = self._scan.project
        with project.store.read() as connection:
            known = targets.known(connection)
        return {
            name: target
            for name, target in known.items()
            if name not in self._present and target.tool in TOOLS and target.root == project.root
        }

    def _never_read(self) -> list[str]:
        """Absent targets that only ever failed, such as a repository that could not be fetched."""
        if not self._sees_all:
            return []
        with self._scan.project.store.read() as connection:
            failed = set(failed_without_claims(connection))
        return [name for name, t in self._absent().items() if name in failed and not t.complete_at]

    def _skipped(self) -> list[Coverage]:
        """Named workspaces may each need their own variables, so none is scanned unasked."""
        entries = [e for e in self._scan.discovery.others if e.status is CoverageStatus.SKIPPED]
        scanned = {(workspace.directory, workspace.name) for workspace in self._chosen}
        for workspace in self._chosen:
            folder = Target.parse(workspace.target).folder
            for name in self._plans[workspace.target].named:
                if name != "default" and (workspace.directory, name) not in scanned:
                    unlisted = Target.workspace(folder, name).name
                    entries.append(
                        Coverage(unlisted, CoverageStatus.SKIPPED, _UNLISTED, (_LIST_IT,))
                    )
        return entries
