"""One scan: observe every target, judge across them, classify and record."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from datetime import datetime

from trueup.aws.children import ChildReader
from trueup.detect.summary import summarise
from trueup.iac.process import stopped_by
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.finding import Finding, Tool
from trueup.model.scan import Coverage, CoverageStatus, ScanResult
from trueup.model.targets import is_estate
from trueup.model.text import some
from trueup.model.workspace import Workspace
from trueup.policy.classify import classify_all
from trueup.scan import estate
from trueup.scan.conclude import Blind, conclude, unread_workspaces
from trueup.scan.observation import Observation, failure
from trueup.scan.options import ScanOptions
from trueup.scan.planned import Planned, Planner
from trueup.scan.project import Project
from trueup.scan.record import record, store_knowledge
from trueup.scan.tag_hooks import without_own_writes
from trueup.scan.workspaces import Discovered, cloud_for, discover
from trueup.store import targets

_MOST_JOBS = 8
_PLANNED_BY_ENGINES = (Tool.TOFU, Tool.TERRAFORM, Tool.TERRAGRUNT)


def scan(project: Project, options: ScanOptions | None = None) -> ScanResult:
    options, at = options or ScanOptions(), now()
    found = discover(project, options.engine)
    chosen = _chosen(project, found, options)
    cloud = cloud_for(project)
    planner = Planner(project, cloud, ChildReader(cloud), options.progress)
    with closing(estate.EstateScan(project, options, cloud)) as wider:
        plans: dict[str, Planned] = {}
        for planned in _plan_all(planner, chosen, options, at):
            plans[planned.observation.coverage.target] = planned
            wider.expect(planned.places)
        others = _stored(project, wider.owners(), at)
        unread = [w for w in chosen if plans[w.target].observation.coverage.status == "failed"]
        blind = Blind(unread_workspaces(project, found, unread), wider.blind_accounts())
        observations = [conclude(project, planned, blind) for planned in plans.values()]
        observations += others + _stored(project, wider.unmanaged([*unread, *found.failed]), at)
        observations += _not_planned(project, found, options)
        seen = wider.attribute(_without_own_tags(project, observations))
        observations += wider.remaining()
    passed_over = [entry for entry in found.others if entry.status is CoverageStatus.SKIPPED]
    passed_over = [] if options.only is not None else passed_over + _unlisted(chosen, plans)
    classified = classify_all(seen, project.config, summarise)
    return record(project, observations, classified, passed_over, at, options.trigger)


def _chosen(project: Project, found: Discovered, options: ScanOptions) -> list[Workspace]:
    names = [workspace.target for workspace in found.workspaces]
    failed = {entry.target for entry in found.failed}
    if options.only is not None:
        if missing := sorted(t for t in options.only - {*names, *failed} if not is_estate(t)):
            raise TrueupError(f"no workspace is named {some(missing)}; there are {some(names, 8)}")
        return [workspace for workspace in found.workspaces if workspace.target in options.only]
    if not (names or failed or estate.has_targets(project)):
        passed = "".join(f"\n{entry.target}: {entry.reason}" for entry in found.others[:10])
        raise TrueupError(
            f"there is no root module, unit or project in {project.root}. Give the folder that "
            f"holds your code, or name `accounts` in trueup.yaml{passed}"
        )
    return found.workspaces


def _plan_all(
    planner: Planner, workspaces: Sequence[Workspace], options: ScanOptions, at: datetime
) -> Iterator[Planned]:
    project, stop = planner.project, threading.Event()

    def look(workspace: Workspace) -> Planned:
        with stopped_by(stop):
            planned = planner.look(workspace)
        store_knowledge(project, planned.observation, at)
        return planned

    for workspace in workspaces:
        options.progress(workspace.target, "waiting")
    pool = ThreadPoolExecutor(
        options.jobs or project.config.jobs or min(os.cpu_count() or 1, _MOST_JOBS)
    )
    try:
        for done in as_completed([pool.submit(look, workspace) for workspace in workspaces]):
            yield done.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _stored(
    project: Project, observations: Iterable[Observation], at: datetime
) -> list[Observation]:
    kept = []
    for observation in observations:
        store_knowledge(project, observation, at)
        kept.append(observation)
    return kept


def _without_own_tags(project: Project, observations: list[Observation]) -> list[Finding]:
    seen = [finding for observation in observations for finding in observation.findings]
    with project.store.read() as connection:
        seen, dropped = without_own_writes(connection, seen, project.config)
    by_target = {observation.coverage.target: observation for observation in observations}
    for difference in dropped:
        by_target[difference.workspace].dropped.append(difference)
    return seen


def _not_planned(project: Project, found: Discovered, options: ScanOptions) -> list[Observation]:
    """Targets that could not be set up, and workspaces that earlier scans saw and this one not."""
    failed = [
        failure(entry.target, Tool.TOFU, entry.reason or "")
        for entry in found.failed
        if options.only is None or entry.target in options.only
    ]
    if options.only is not None:
        return failed
    present = {w.target for w in found.workspaces} | {o.coverage.target for o in failed}
    with project.store.read() as connection:
        known = targets.known(connection)
    why = "an earlier scan saw it and this one does not; `trueup forget` drops it and its findings"
    return failed + [
        Observation(Coverage(name, CoverageStatus.SKIPPED, why), target.tool)
        for name, target in known.items()
        if name not in present
        and target.tool in _PLANNED_BY_ENGINES
        and target.root == project.root
    ]


def _unlisted(workspaces: Sequence[Workspace], plans: dict[str, Planned]) -> list[Coverage]:
    """Named workspaces may each need their own variables, so none is scanned unasked."""
    scanned = {(workspace.directory, workspace.name) for workspace in workspaces}
    why = "list it under `workspaces` in trueup.yaml, with its variables, to scan it"
    return [
        Coverage(f"{workspace.target.partition(':')[0]}:{name}", CoverageStatus.SKIPPED, why)
        for workspace in workspaces
        for name in plans[workspace.target].named
        if name != "default" and (workspace.directory, name) not in scanned
    ]
