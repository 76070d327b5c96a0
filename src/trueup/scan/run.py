"""One scan, as a line of steps: read, find the owners, compute findings, attribute, grade, record.

Each step gives a new value and changes none of its arguments. The claims are stored as soon as
they are read, for other scans to use. All else is stored by the last step, in one transaction.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from trueup.aws.account_pool import AccountPool
from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsClients
from trueup.aws.inventory.lister import Lister
from trueup.aws.single_flight import SingleFlight
from trueup.config.folders import real_path, repository_of
from trueup.diff.summary import summarise
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Location
from trueup.model.drift.scan import ScanResult
from trueup.model.errors import TrueupError
from trueup.model.estate.target import TargetKind
from trueup.model.estate.workspace import Discovery, Workspace
from trueup.model.text import join_truncated, storable
from trueup.ownership.owners import Holdings, Ownership, save_claims
from trueup.ownership.signs import with_signs
from trueup.ownership.unread import UnreadOwner
from trueup.policy.classify import classify_all
from trueup.project import Project
from trueup.scan import coverage
from trueup.scan.attribution import attribute
from trueup.scan.identity import with_stored_ids
from trueup.scan.import_targets import with_homes
from trueup.scan.record import record
from trueup.scan.removed_from_state import with_departed
from trueup.sources.accounts import AccountScan
from trueup.sources.cloud import cloud_for
from trueup.sources.observation import Observation, drop_noise
from trueup.sources.options import ScanOptions
from trueup.sources.own_tags import without_own_writes
from trueup.sources.registry import SOURCES, has_targets
from trueup.sources.source import ScanInputs, SourceScan
from trueup.store.estate import targets
from trueup.terraform import discover


@dataclass(frozen=True, slots=True)
class ScanContext:
    """What a long-running process already has, so that a scan of one target costs no more."""

    discovery: Discovery | None = None
    cloud: AwsClients | None = None
    unread: Sequence[UnreadOwner] = ()  # other workspaces that have never been read
    workspaces: Collection[Workspace] = ()  # all of them, where `discovery` has only some
    attribute: Callable[[list[Finding]], list[Finding]] = list  # adds actors from live events
    stop: threading.Event | None = None  # setting it makes the scan raise KeyboardInterrupt
    kept: SingleFlight | None = None  # see `ScanInputs`


def scan(
    project: Project, options: ScanOptions | None = None, context: ScanContext | None = None
) -> ScanResult:
    options = options or ScanOptions()
    context = context or ScanContext()
    known_before = _known_among_named(project, options, context)
    with _started(project, options, context) as (inputs, sources):
        holdings = _read(inputs, sources)
        ownership = Ownership(project, [Holdings(unread=context.unread), *holdings])
        observations = _compute_findings(inputs, sources, ownership, holdings)
        observations = [_with_code_version(project.root, seen) for seen in observations]
        found = [finding for seen in observations for finding in seen.findings]
        attributed = attribute(inputs, context.attribute(found))
    observations += attributed.observations
    gone = [*attributed.gone, *(name for read in holdings for name in read.gone)]
    observations += coverage.account_for_the_rest(inputs, observations, known_before, gone)
    scanned = {seen.coverage.target for seen in observations if seen.is_target}
    found = with_homes(project, [with_signs(finding) for finding in attributed.findings], scanned)
    graded = classify_all(found, project.config, summarise)
    stored = [seen for seen in observations if seen.is_target]
    passed_over = [seen.coverage for seen in observations if not seen.is_target]
    return record(project, stored, graded, passed_over, inputs.at, options.trigger, gone)


@contextmanager
def current_ownership(project: Project) -> Iterator[Ownership]:
    """Who holds what just now, for a guard. It is a scan of no target, and records nothing."""
    context = ScanContext(discover(project, fetch=False))
    with _started(project, ScanOptions(only=frozenset()), context) as (inputs, sources):
        yield Ownership(project, _read(inputs, sources))


@contextmanager
def _started(
    project: Project, options: ScanOptions, context: ScanContext
) -> Iterator[tuple[ScanInputs, list[SourceScan]]]:
    """Begin what can run in the background, and stop it however the block ends."""
    at = now()
    discovery = context.discovery or discover(project, options.engine)
    _check_targets(project, discovery, options)
    cloud = context.cloud or cloud_for(project)
    with ExitStack() as background:
        pool = AccountPool(project.config.account_limits.concurrency)
        background.callback(pool.close)
        inputs = ScanInputs(
            project=project,
            options=options,
            at=at,
            lister=Lister(cloud),
            children=ChildReader(cloud),
            pool=pool,
            accounts=AccountScan(project.config, options, cloud, pool),
            discovery=discovery,
            workspaces=context.workspaces or discovery.workspaces,
            stop=context.stop,
            kept=context.kept,
        )
        sources = [background.enter_context(closing(source.start(inputs))) for source in SOURCES]
        inputs.accounts.start()
        yield inputs, sources


def _known_among_named(project: Project, options: ScanOptions, context: ScanContext) -> set[str]:
    """But for the workspaces that are at hand, which are sure to get an observation."""
    at_hand = context.discovery.workspaces if context.discovery else ()
    names = set(options.only or ()) - {workspace.target for workspace in at_hand}
    if not names:
        return set()
    with project.store.read() as connection:
        return set(targets.known(connection, names))


def _read(inputs: ScanInputs, sources: Sequence[SourceScan]) -> list[Holdings]:
    holdings: list[Holdings] = []
    for source in sources:
        holdings.append(source.read(tuple(holdings)))
    save_claims(inputs.project, holdings, inputs.at)
    affected = [source.read_affected() for source in sources]
    save_claims(inputs.project, affected, inputs.at)
    return holdings + affected


def _compute_findings(
    inputs: ScanInputs,
    sources: Sequence[SourceScan],
    ownership: Ownership,
    holdings: Sequence[Holdings],
) -> list[Observation]:
    project = inputs.project
    observations = [seen for source in sources for seen in source.compute_findings(ownership)]
    observations += coverage.of_the_gone(project, [name for h in holdings for name in h.gone])
    observations = [drop_noise(seen, project.config) for seen in observations]
    observations = with_stored_ids(project, observations)
    observations = with_departed(project, inputs.lister, observations)
    return [_without_own_tags(project, seen) for seen in observations]


def _check_targets(project: Project, discovery: Discovery, options: ScanOptions) -> None:
    names = [workspace.target for workspace in discovery.workspaces]
    asked = {target.name for target in options.named(TargetKind.WORKSPACE)}
    if missing := sorted(asked - {*names, *(entry.target for entry in discovery.failed)}):
        raise TrueupError(
            f"no workspace is named {join_truncated(missing)}; there are {join_truncated(names, 8)}"
        )
    if options.only is None and not has_targets(project, discovery):
        passed = "".join(f"\n{entry.target}: {entry.reason}" for entry in discovery.others[:10])
        raise TrueupError(
            f"there is no root module, unit or project in {project.root}. Give the folder that "
            f"holds your code, give your states with --states, or name `accounts` in "
            f"trueup.yaml{passed}"
        )


def _without_own_tags(project: Project, seen: Observation) -> Observation:
    if not seen.findings:
        return seen
    with project.store.read() as connection:
        kept, dropped = without_own_writes(connection, list(seen.findings), project.config)
    return replace(seen, findings=kept, dropped=[*seen.dropped, *dropped])


def _with_code_version(root: Path, seen: Observation) -> Observation:
    code = seen.coverage.code
    if code is None:
        return seen
    findings = [
        replace(f, code=code, location=f.location and _in_repository(root, f.location))
        for f in seen.findings
    ]
    warnings = [replace(w, location=_in_repository(root, w.location)) for w in seen.warnings]
    return replace(seen, findings=findings, warnings=warnings)


def _in_repository(root: Path, location: Location) -> Location:
    file = real_path(root / location.file)
    inside = file.relative_to(repository_of(file.parent))
    return replace(location, in_repository=storable(inside.as_posix()))
