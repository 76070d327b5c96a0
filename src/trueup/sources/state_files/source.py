"""Bare state files as a source. With no code, only what hangs on their resources is checked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from trueup.aws.client import AwsError
from trueup.model.finding import Tool
from trueup.model.proof import Proof
from trueup.model.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.target import TargetKind
from trueup.model.workspace import AwsAccess, Claim
from trueup.ownership.claims import Claims
from trueup.ownership.found_states import Listing
from trueup.ownership.owners import Holdings, OwnerFinder, Ownership, Search
from trueup.ownership.unread import unread_owners
from trueup.project import Project
from trueup.sources.children.unplanned import LiveChildren, read_children, with_children
from trueup.sources.observation import Observation, failure
from trueup.sources.retire import unseen_targets
from trueup.sources.source import ScanInputs, Source, SourceScan
from trueup.sources.state_files.observe import StateFile, read_state_files
from trueup.sources.terraform.discovery.workspaces import Discovery
from trueup.store import findings, targets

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
        self._doubles: list[Observation] = []

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        scan = self._scan
        finder = _NewStateFiles(scan)
        if not (scan.project.config.states and scan.options.wants_any(TargetKind.STATE_FILE)):
            return Holdings(gone=unseen_targets(scan, TargetKind.STATE_FILE, ()), finder=finder)
        workspaces = _WorkspaceStates(scan.project, earlier)
        claims = {}
        for file in read_state_files(scan.project, scan.cloud, scan.options.wants):
            if file.held and (workspace := workspaces.holder_of(file.held)):
                if double := self._as_double(file.target, file.held, workspace):
                    self._doubles.append(double)
                    claims[file.target] = Claims([], [])
                continue
            self._files.append(file)
            if file.held:
                claims[file.target] = file.held._replace(lineage=None)
                owned = self._placed(file.held)
                self._children[file.target] = read_children(scan, file.target, owned)
        failed = [file.target for file in self._files if file.held is None]
        unread = unread_owners(scan.project, failed)
        gone = unseen_targets(scan, TargetKind.STATE_FILE, {*claims, *failed}, unread)
        return Holdings(claims, unread, gone, finder=finder)

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        yield from self._doubles
        for file in self._files:
            if file.held is None:
                yield failure(file.target, Tool.INVENTORY, file.problem)
                continue
            coverage = Coverage(file.target, CoverageStatus.SKIPPED, _NO_CODE, NOT_MENDABLE)
            seen = Observation(coverage, Tool.INVENTORY, proof=Proof(is_whole=True))
            yield with_children(self._scan, seen, self._children[file.target], ownership)

    def _as_double(self, target: str, held: Claims, workspace: str) -> Observation | None:
        """A workspace's state is no target of its own. It is shown once, to end its findings."""
        with self._scan.project.store.read() as connection:
            if not findings.unresolved_ids(connection, [target]):
                return None
        reason = f"it is the state of {workspace}, which has its findings"
        parents = {claim.resource_id for claim in held.claims if claim.resource_id}
        coverage = Coverage(target, CoverageStatus.SKIPPED, reason, NOT_MENDABLE)
        return Observation(coverage, Tool.INVENTORY, proof=Proof(children_read_on=parents))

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


class _WorkspaceStates:
    """Recognises the state of a workspace, wherever a copy of it lies."""

    def __init__(self, project: Project, read: Sequence[Holdings]) -> None:
        self._project = project
        self._read = {name: held for part in read for name, held in part.claims.items()}
        with project.store.read() as connection:
            self._by_lineage = targets.lineages(connection)
        for name, held in self._read.items():
            if held.lineage:
                self._by_lineage.setdefault(held.lineage, []).append(name)

    def holder_of(self, state: Claims) -> str | None:
        """A state that was split off by copying has the lineage too, but no resource in common."""
        objects = {(claim.resource_type, claim.resource_id) for claim in state.claims}
        for name in self._by_lineage.get(state.lineage or "", ()):
            if any((c.resource_type, c.resource_id) in objects for c in self._claims_of(name)):
                return name
        return None

    def _claims_of(self, name: str) -> list[Claim]:
        if name in self._read:
            return self._read[name].claims
        with self._project.store.read() as connection:
            return list(targets.claims_where(connection, target=name))


@dataclass(frozen=True)
class _NewStateFiles(OwnerFinder):
    """The files under `states` that no scan has read yet."""

    scan: ScanInputs

    def latest(self, account: str | None, region: str | None) -> Search:
        return self._search

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        return (), {name.partition(":")[2] for name in self._known}

    @cached_property
    def _known(self) -> set[str]:
        if not self.scan.project.config.states:
            return set()
        with self.scan.project.store.read() as connection:
            holders = targets.accounts_by_target(connection)
        return {name for name in holders if name.startswith(f"{TargetKind.STATE_FILE}:")}

    @cached_property
    def _search(self) -> Search:
        scan = self.scan
        if scan.options.only is None:
            return Search()
        new = read_state_files(scan.project, scan.cloud, lambda name: name not in self._known)
        return Search.joined(
            Search(file.held.claims, file.held.children)
            if file.held
            else Search(unsearched=[f"{file.target} ({file.problem})"])
            for file in new
        )


def _is_unplaced(claim: Claim) -> bool:
    is_global = claim.resource_type in ("aws_s3_bucket", "aws_route53_zone")
    return is_global and claim.account is None and claim.arn is not None
