"""States whose code is not at hand, as a source. Their providers read what they record.

`read` opens each state for its claims, and leaves out those that a workspace or a newer copy
answers for. `workspaces.refresh` then scans the rest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

from trueup.model.drift.finding import Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.estate.workspace import Claim, Discovery
from trueup.ownership.claims import Claims
from trueup.ownership.owners import Holdings, Ownership
from trueup.ownership.unread import unread_owners
from trueup.project import Project
from trueup.sources.observation import Observation, failure, passed_over
from trueup.sources.retire import unseen_targets
from trueup.sources.source import ScanInputs, Source, SourceScan
from trueup.sources.state_files import observe
from trueup.sources.state_files.finder import StateFileFinder
from trueup.sources.state_files.observe import StateFiles, known_patterns, list_state_files
from trueup.sources.workspaces.planning.scan_state import inherited_findings
from trueup.sources.workspaces.refresh.fallback import as_claims_of
from trueup.sources.workspaces.refresh.findings import Subject
from trueup.sources.workspaces.refresh.scan import StateScans, StateTarget
from trueup.sources.workspaces.state_finder import WorkspaceFinder
from trueup.store.drift import findings
from trueup.store.estate import targets

_READERS = 8
_LARGE = 16 * 2**20  # states of over this many bytes are opened one at a time
_OF_A_WORKSPACE = "it is the state of a workspace, which has its findings"


class StateFileSource(Source):
    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        return bool(project.config.states)

    def start(self, scan: ScanInputs) -> SourceScan:
        return StateFileScan(scan)


@dataclass(frozen=True, slots=True)
class _Opened:
    name: str
    held: Claims
    serial: int
    size: int


class StateFileScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._states = StateScans(scan)
        self._listed = StateFiles()
        self._failures: dict[str, str] = {}
        self._skipped: dict[str, str] = {}  # why, for each state that another target answers for
        self._ended: list[Observation] = []

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        scan = self._scan
        workspaces = _WorkspaceStates(scan, earlier)
        if not scan.options.wants_any(TargetKind.STATE_FILE):
            return Holdings(finder=StateFileFinder(scan, {}, self._listed, workspaces.are_at))
        named = [target.name for target in scan.options.named(TargetKind.STATE_FILE)]
        patterns = known_patterns(scan.project, named)
        self._listed = list_state_files(scan.project, scan.cloud, patterns)
        self._failures |= self._listed.failures
        renamed = {former for read in earlier for former in read.renamed.values()}
        with scan.project.store.read() as connection:
            known = [
                n
                for n in targets.names_starting(connection, f"{TargetKind.STATE_FILE}:")
                if kind_of(n) is TargetKind.STATE_FILE
            ]
            troubled = {f.workspace for f in findings.unresolved(connection, known)} - renamed
        wanted = []
        for name in filter(scan.options.wants, self._listed.states):
            if name not in troubled and workspaces.are_at(self._listed.states[name].stored.url):
                self._skipped[name] = _OF_A_WORKSPACE
            else:
                wanted.append(name)
        claims = self._begin(self._open_all(wanted), workspaces, troubled)
        unread = unread_owners(scan.project, self._failures)
        unseen = unseen_targets(scan, TargetKind.STATE_FILE, {*claims, *self._failures}, unread)
        # One that this scan was not given may well still exist, and keeps its findings.
        not_given = troubled.intersection(unseen) - self._no_longer_listed(unseen)
        gone = {*unseen, *self._skipped.keys() & set(known)} - not_given - renamed
        versions = {name: self._listed.states[name].version for name in wanted}
        finder = StateFileFinder(scan, versions, self._listed, workspaces.are_at)
        return Holdings(claims, unread, gone, finder=finder)

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        yield from self._ended
        for name, why in self._skipped.items():
            if why != _OF_A_WORKSPACE or self._scan.options.only is not None:
                yield passed_over(Coverage(name, CoverageStatus.SKIPPED, why, NOT_MENDABLE))
        for name, why in self._failures.items():
            yield self._with_pattern(failure(name, Tool.INVENTORY, why))
        yield from map(self._with_pattern, self._states.observations(ownership))

    def close(self) -> None:
        self._states.close()

    def _open_all(self, names: Sequence[str]) -> list[_Opened]:
        large = {name for name in names if self._listed.states[name].size > _LARGE}
        pool = ThreadPoolExecutor(_READERS)
        try:
            opened = list(pool.map(self._open, (name for name in names if name not in large)))
        finally:
            pool.shutdown(cancel_futures=True)
        return list(filter(None, [*opened, *map(self._open, sorted(large))]))

    def _open(self, name: str) -> _Opened | None:
        try:
            content = self._listed.states[name].stored.read()
            if not content and self._listed.states[name].version is None:
                self._skipped[name] = "nothing has been applied in it"
                return None
            if not content:
                raise TrueupError(
                    "it is empty or has just gone, or the credentials may not read it"
                )
            opened = self._states.open(name, content)
        except (TrueupError, OSError) as error:
            self._failures[name] = str(error)
            return None
        self._states.keep(name, opened)
        self._scan.accounts.add_used(opened.places)
        return _Opened(name, opened.all_claims(name), opened.document.serial, opened.size)

    def _begin(
        self, opened: Sequence[_Opened], workspaces: "_WorkspaceStates", troubled: Collection[str]
    ) -> dict[str, Claims]:
        """Start to scan the states that no other target answers for. Gives the claims to store."""
        claims = {}
        begun = []
        newer = _newer_copies(opened)
        # States of one account follow each other, and so share a provider.
        for state in sorted(opened, key=lambda state: (_first_account(state.held), state.name)):
            name = state.name
            subject = None
            if name in newer:
                self._skipped[name] = f"it is a copy of {newer[name]}, and no newer"
            elif (workspace := workspaces.holder_of(state.held)) is None:
                claims[name] = state.held._replace(lineage=None)
                subject = self._own_subject(state)
            elif self._scan.options.states_only:
                with self._scan.project.store.read() as connection:
                    planned = list(targets.children_declared_by(connection, workspace))
                claims[workspace] = as_claims_of(workspace, state.held, planned)
                subject = Subject(workspace, workspaces.tool_of(workspace), stands_in=True)
            elif name in troubled:
                claims[name] = state.held._replace(lineage=None)
                self._ended.append(_ending_its_findings(name, state.held))
            else:
                self._skipped[name] = _OF_A_WORKSPACE
            if subject:
                stored = self._listed.states[name].stored
                begun.append(StateTarget(subject, stored.read, stored, state.size))
        self._states.start(begun)
        return claims

    def _own_subject(self, state: _Opened) -> Subject:
        with self._scan.project.store.read() as connection:
            before = targets.claims_of(connection, state.name)
            found = inherited_findings(connection, state.name, before, state.held.claims)
        # A workspace's findings know its code, and stay with it.
        inherited = [f for f in found if kind_of(f.workspace) is TargetKind.STATE_FILE]
        return Subject(state.name, Tool.INVENTORY, inherited)

    def _no_longer_listed(self, names: Collection[str]) -> set[str]:
        """Those whose own pattern has just been listed without them."""
        with self._scan.project.store.read() as connection:
            remembered = targets.scan_state_by_target(connection, observe.TOPIC, names)
        listed = set(self._listed.patterns.values())
        return {name for name in names if remembered.get(name, {}).get("pattern") in listed}

    def _with_pattern(self, seen: Observation) -> Observation:
        name = seen.coverage.target
        if name not in self._listed.states:
            return seen
        is_read = seen.coverage.status is not CoverageStatus.FAILED
        version = self._listed.states[name].version if is_read else None
        listed_by = {"pattern": self._listed.patterns[name], "version": version}
        return replace(seen, scan_state={**seen.scan_state, observe.TOPIC: listed_by})


def _first_account(held: Claims) -> str:
    return next((claim.account for claim in held.claims if claim.account), "")


def _objects(claims: Sequence[Claim]) -> set[tuple[str, str | None, str | None, str | None]]:
    return {(c.resource_type, c.resource_id, c.account, c.region) for c in claims if c.resource_id}


def _newer_copies(opened: Sequence[_Opened]) -> dict[str, str]:
    """For each backup or leftover of a migration, the state that has superseded it.

    A state that was split off by copying has the lineage too, but no resource in common.
    """
    by_lineage = defaultdict(list)
    for state in opened:
        if state.held.lineage:
            by_lineage[state.held.lineage].append(state)
    newer = {}
    for copies in by_lineage.values():
        holders: dict[object, str] = {}
        for state in sorted(copies, key=lambda state: (-state.serial, len(state.name), state.name)):
            objects = _objects(state.held.claims)
            shared = [holders[held] for held in objects if held in holders]
            if len(shared) * 2 > len(objects):
                newer[state.name] = min(shared)
            else:
                holders |= dict.fromkeys(objects, state.name)
    return newer


def _ending_its_findings(target: str, held: Claims) -> Observation:
    """For a file that was scanned by itself while its workspace could not take its findings."""
    parents = {claim.resource_id for claim in held.claims if claim.resource_id}
    coverage = Coverage(target, CoverageStatus.SKIPPED, _OF_A_WORKSPACE, NOT_MENDABLE)
    return Observation(coverage, Tool.INVENTORY, proof=Proof(children_read_on=parents))


class _WorkspaceStates:
    """Recognises the state of a workspace, by its place or, for a copy, by what it holds."""

    def __init__(self, scan: ScanInputs, read: Sequence[Holdings]) -> None:
        self._scan = scan
        self._project = scan.project
        self._read = {name: held for part in read for name, held in part.claims.items()}

    def are_at(self, url: str) -> bool:
        return url in self._urls

    def holder_of(self, state: Claims) -> str | None:
        """A state that was split off by copying has the lineage too, but no resource in common."""
        objects = {(claim.resource_type, claim.resource_id) for claim in state.claims}
        for name in self._by_lineage.get(state.lineage or "", ()):
            if any((c.resource_type, c.resource_id) in objects for c in self._claims_of(name)):
                return name
        return None

    def tool_of(self, name: str) -> Tool:
        with self._project.store.read() as connection:
            known = targets.known(connection, [name])
        return known[name].tool if known else Tool.TOFU

    @cached_property
    def _urls(self) -> set[str]:
        """Of the workspaces that have been read. One that never was leaves its state to this."""
        planned = {name for names in self._by_lineage.values() for name in names}
        workspaces = [w for w in self._scan.workspaces if w.target in planned]
        return WorkspaceFinder(self._project, self._scan.cloud, workspaces).own_urls()

    @cached_property
    def _by_lineage(self) -> dict[str, list[str]]:
        with self._project.store.read() as connection:
            by_lineage = targets.lineages(connection)
        for name, held in self._read.items():
            if held.lineage:
                by_lineage.setdefault(held.lineage, []).append(name)
        return by_lineage

    def _claims_of(self, name: str) -> list[Claim]:
        if name in self._read:
            return self._read[name].claims
        with self._project.store.read() as connection:
            return targets.claims_of(connection, name)
