"""Bare state files as a source. With no code, only what hangs on their resources is checked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from trueup.aws.client import AwsError
from trueup.config.folders import real_path
from trueup.model.drift.finding import Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.estate.target import TargetKind
from trueup.model.estate.workspace import AwsAccess, Claim, Discovery
from trueup.ownership.claims import Claims
from trueup.ownership.found_states import Listing
from trueup.ownership.owners import Holdings, OwnerFinder, Ownership, Search
from trueup.ownership.unread import unread_owners
from trueup.project import Project
from trueup.sources.children.unplanned import LiveChildren, read_children, with_children
from trueup.sources.observation import Observation, failure, passed_over
from trueup.sources.retire import unseen_targets
from trueup.sources.source import ScanInputs, Source, SourceScan
from trueup.sources.state_files.observe import StateFile, read_state_files
from trueup.sources.workspaces.state_finder import WorkspaceFinder
from trueup.store.drift import findings
from trueup.store.estate import targets

_NO_CODE = "read for what it owns; it has no code here"


class StateFileSource(Source):
    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        return bool(project.config.states)

    def start(self, scan: ScanInputs) -> SourceScan:
        return StateFileScan(scan)


class StateFileScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._files: list[StateFile] = []
        self._children: dict[str, LiveChildren | None] = {}
        self._doubles: set[str] = set()  # the files that are workspaces' states
        self._ended: list[Observation] = []

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        scan = self._scan
        if not scan.project.config.states:
            return Holdings(gone=unseen_targets(scan, TargetKind.STATE_FILE, ()))
        workspaces = _WorkspaceStates(scan, earlier)
        finder = _NewStateFiles(scan, workspaces)
        if not scan.options.wants_any(TargetKind.STATE_FILE):
            return Holdings(finder=finder)
        with scan.project.store.read() as connection:
            unresolved = findings.unresolved(connection, finder.known)
        troubled = {finding.workspace for finding in unresolved}

        def is_wanted(name: str) -> bool:
            if scan.options.wants(name) and name not in troubled and workspaces.are_at(name):
                self._doubles.add(name)
            return scan.options.wants(name) and name not in self._doubles

        claims = {}
        for file in read_state_files(scan.project, scan.cloud, is_wanted):
            is_double = file.held is not None and workspaces.include(file.held)
            if file.held and is_double and file.target in troubled:
                self._ended.append(_ending_its_findings(file.target, file.held))
                claims[file.target] = file.held._replace(lineage=None)
            elif is_double:
                self._doubles.add(file.target)
            else:
                self._files.append(file)
                if file.held:
                    claims[file.target] = file.held._replace(lineage=None)
                    owned = self._placed(file.held)
                    self._children[file.target] = read_children(scan, file.target, owned)
        failed = [file.target for file in self._files if file.held is None]
        unread = unread_owners(scan.project, failed)
        gone = unseen_targets(scan, TargetKind.STATE_FILE, {*claims, *failed}, unread)
        return Holdings(claims, unread, {*gone, *(self._doubles & finder.known)}, finder=finder)

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        yield from self._ended
        if self._scan.options.only is not None:
            yield from (passed_over(_as_double(name)) for name in sorted(self._doubles))
        for file in self._files:
            if file.held is None:
                yield failure(file.target, Tool.INVENTORY, file.problem)
                continue
            coverage = Coverage(file.target, CoverageStatus.SKIPPED, _NO_CODE, NOT_MENDABLE)
            seen = Observation(coverage, Tool.INVENTORY, proof=Proof(is_whole=True))
            yield with_children(self._scan, seen, self._children[file.target], ownership)

    def _placed(self, held: Claims) -> Claims:
        """A bucket's or a zone's name is unique in the world, and its ARN has no account."""
        if not any(_is_unplaced(claim) for claim in held.claims):
            return held
        try:
            own = self._scan.cloud.account_of(AwsAccess())
        except AwsError:
            return held
        claims = [replace(c, account=own) if _is_unplaced(c) else c for c in held.claims]
        return held._replace(claims=claims)


def _as_double(target: str) -> Coverage:
    reason = "it is the state of a workspace, which has its findings"
    return Coverage(target, CoverageStatus.SKIPPED, reason, NOT_MENDABLE)


def _ending_its_findings(target: str, held: Claims) -> Observation:
    """For a file that was scanned by itself until its workspace was."""
    parents = {claim.resource_id for claim in held.claims if claim.resource_id}
    return Observation(_as_double(target), Tool.INVENTORY, proof=Proof(children_read_on=parents))


class _WorkspaceStates:
    """Recognises the state of a workspace, by its place or, for a copy, by what it holds."""

    def __init__(self, scan: ScanInputs, read: Sequence[Holdings]) -> None:
        self._scan = scan
        self._project = scan.project
        self._read = {name: held for part in read for name, held in part.claims.items()}

    def are_at(self, target: str) -> bool:
        place = target.partition(":")[2]
        return not self._urls.isdisjoint({place, str(real_path(self._project.root / place))})

    def include(self, state: Claims) -> bool:
        """A state that was split off by copying has the lineage too, but no resource in common."""
        objects = {(claim.resource_type, claim.resource_id) for claim in state.claims}
        names = self._by_lineage.get(state.lineage or "", ())
        held = (claim for name in names for claim in self._claims_of(name))
        return any((claim.resource_type, claim.resource_id) in objects for claim in held)

    @cached_property
    def _urls(self) -> set[str]:
        """Of the workspaces that have been planned. One that never was leaves its state to this."""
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
            return list(targets.claims_where(connection, target=name))


@dataclass(frozen=True)
class _NewStateFiles(OwnerFinder):
    """The files under `states` that no scan has read yet."""

    scan: ScanInputs
    workspaces: _WorkspaceStates

    def latest(self, account: str | None, region: str | None) -> Search:
        return self._search

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        return (), {name.partition(":")[2] for name in self._holders()}

    @cached_property
    def known(self) -> set[str]:
        """As it was before this scan stored its claims."""
        return self._holders()

    def _holders(self) -> set[str]:
        with self.scan.project.store.read() as connection:
            holders = targets.accounts_by_target(connection)
        return {name for name in holders if name.startswith(f"{TargetKind.STATE_FILE}:")}

    @cached_property
    def _search(self) -> Search:
        scan = self.scan
        if scan.options.only is None:
            return Search()
        new = read_state_files(
            scan.project,
            scan.cloud,
            lambda name: not (name in self.known or self.workspaces.are_at(name)),
        )
        return Search.joined(
            Search(file.held.claims, file.held.children)
            if file.held
            else Search(unsearched=[f"{file.target} ({file.problem})"])
            for file in new
        )


def _is_unplaced(claim: Claim) -> bool:
    is_global = claim.resource_type in ("aws_s3_bucket", "aws_route53_zone")
    return is_global and claim.account is None and claim.arn is not None
