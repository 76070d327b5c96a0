"""The inventory as a source: list each place in the background, then subtract what is owned."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from trueup.aws.client import AwsError
from trueup.aws.inventory.aggregators import aggregated_types, list_aggregated
from trueup.aws.inventory.details import with_details
from trueup.aws.inventory.lister import types_in
from trueup.aws.services import LISTINGS
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.cloud_object import InventoryItem, ListingResult
from trueup.model.estate.target import Place, Target, TargetKind
from trueup.model.estate.workspace import Claim, Discovery
from trueup.ownership.index import ClaimIndex
from trueup.ownership.owners import Holdings, Ownership
from trueup.ownership.unread import UnreadOwner, unread_owners
from trueup.project import Project
from trueup.sources.inventory import rotation
from trueup.sources.inventory.findings import owner_of, unmanaged_id
from trueup.sources.inventory.unmanaged import RegionInventory, compute_inventory_findings
from trueup.sources.observation import Observation
from trueup.sources.retire import unseen_targets
from trueup.sources.source import ScanInputs, Source, SourceScan
from trueup.sources.workspaces.reach import unread_workspace
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.store.estate.ownership import claims_in, claims_named
from trueup.store.estate.targets import TargetRecord

_BACKEND = "part of the backend that keeps the states"
_NEVER_COVERED = "the states (no full scan has covered this place)"


class InventorySource(Source):
    tools = (Tool.INVENTORY,)

    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        config = project.config
        return bool(config.accounts or config.organization or config.regions)

    def start(self, scan: ScanInputs) -> SourceScan:
        return InventoryScan(scan)


@dataclass(frozen=True, slots=True)
class PendingInventory:
    types: list[str]
    parts: list[Future[ListingResult]]
    skipped: rotation.EmptyTypes | None

    def result(self) -> ListingResult:
        whole = ListingResult()
        for part in self.parts:
            whole.items += part.result().items
            whole.unread |= part.result().unread
            whole.unserved |= part.result().unserved
        # An aggregator repeats what was listed directly, which comes first and says more.
        unique = {(item.resource_type, item.resource_id): item for item in reversed(whole.items)}
        whole.items = list(reversed(unique.values()))
        return whole


class InventoryScan(SourceScan):
    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._settings = scan.project.config.inventory
        self._lock = threading.Lock()
        self._pending: dict[Place, PendingInventory] = {}
        self._listed: dict[Place, ListingResult] = {}
        self._accounts: list[Coverage] = []
        scan.accounts.on_place(self._list)
        for target in scan.options.named(TargetKind.INVENTORY):
            self._list(target.place)

    def read(self, earlier: Sequence[Holdings]) -> Holdings:
        scan = self._scan
        self._accounts = scan.accounts.wait()
        scan.options.progress("inventory", "listing")
        self._listed = {place: pending.result() for place, pending in self._pending.items()}
        seen = {coverage.target for coverage in self._accounts}
        return Holdings(gone=unseen_targets(scan, TargetKind.ACCOUNT, seen))

    def compute_findings(self, ownership: Ownership) -> Iterator[Observation]:
        yield from (Observation(coverage, Tool.INVENTORY) for coverage in self._accounts)
        if self._listed:
            yield from self._inventories(ownership)
        self._scan.options.progress("inventory", None)

    def _inventories(self, ownership: Ownership) -> Iterator[Observation]:
        scan = self._scan
        with scan.project.store.read() as connection:
            inventories = [Target.inventory(*place).name for place in self._listed]
            claims = self._claims(connection)
            bearing = {*inventories, *targets.failed(connection), *(c.target for c in claims)}
            known = targets.known(connection, bearing)
            open_ids = findings.unresolved_ids(connection, inventories)
        unread = [owner for owner in ownership.unread if owner.may_own_resources]
        unread += self._failed_earlier(known)
        just_planned = self._types_just_planned(claims, known, unread)
        owners = ClaimIndex(claims)
        for place in sorted(self._listed, key=str):
            pending = self._pending.pop(place)
            listed = self._listed.pop(place)
            listed = replace(listed, items=[_marked(i, owners, ownership) for i in listed.items])
            target = Target.inventory(*place).name
            unread_here = [owner for owner in unread if owner.may_use(*place)]
            if scan.options.only is not None and target not in known:
                unread_here.append(UnreadOwner(_NEVER_COVERED))
            applying = _search_further(place, listed.items, owners, open_ids, ownership)
            inventory = RegionInventory(
                target,
                place.account,
                pending.types,
                listed,
                [*unread_here, *applying],
                open_ids,
                just_planned[place],
                {r or "" for account, r in ownership.stack_places if account == place.account},
            )
            seen = compute_inventory_findings(inventory, owners, self._with_details)
            names = frozenset(owner.target for owner in unread_here)
            seen = replace(
                seen,
                coverage=replace(seen.coverage, is_waiting=bool(applying), unread_owners=names),
                findings=[ownership.with_search_noted(finding) for finding in seen.findings],
            )
            if pending.skipped:
                yield rotation.with_skipped(seen, pending.skipped, scan.at)
            else:
                yield replace(seen, scan_state=rotation.memory_of(pending.types, listed, scan.at))

    def _claims(self, connection: Connection) -> list[Claim]:
        """All that may be on something listed. An ARN may be held from any account."""
        if self._scan.options.only is None:
            return list(targets.claims_where(connection))
        items = [item for listed in self._listed.values() for item in listed.items]
        accounts = {place.account for place in self._listed}
        accounts |= {account for item in items for account in item.shared_with}
        claims = claims_in(connection, accounts)
        held = {name for claim in claims for name in (claim.resource_id, claim.arn)}
        arns = {key for item in items for key in item.keys if key.startswith("arn:")}
        return claims + claims_named(connection, arns - held)

    def _list(self, place: Place) -> None:
        account, region = place
        skipped = self._not_yet_due(place)
        direct = self._not_excluded(types_in(region))
        direct = [name for name in direct if not (skipped and name in skipped.types)]
        aggregated = self._not_excluded(aggregated_types(self._settings, region))
        by_service = defaultdict(list)
        for name in direct:
            by_service[LISTINGS[name].service].append(name)
        submit = self._scan.pool.submit
        with self._lock:
            if not self._settings.enabled or place in self._pending:
                return
            parts = [
                submit(account, self._scan.lister.place, account, region, names)
                for names in by_service.values()
            ]
            if aggregated:
                asked = (self._scan.cloud, self._settings, account, region, aggregated)
                parts.append(submit(account, list_aggregated, *asked))
            types = list(dict.fromkeys(direct + aggregated))
            self._pending[place] = PendingInventory(types, parts, skipped)

    def _not_yet_due(self, place: Place) -> rotation.EmptyTypes | None:
        """A place that is asked for by name is listed whole, since an event may be the reason."""
        scan = self._scan
        if not scan.options.quick or scan.options.only is not None:
            return None
        target = Target.inventory(*place).name
        with scan.project.store.read() as connection:
            return rotation.not_yet_due(
                connection, target, scan.at, scan.project.config.reread_after
            )

    def _not_excluded(self, types: Iterable[str]) -> list[str]:
        excluded = self._settings.exclude_types
        return [name for name in types if not any(fnmatchcase(name, p) for p in excluded)]

    def _failed_earlier(self, known: Mapping[str, TargetRecord]) -> list[UnreadOwner]:
        """Targets that this scan leaves out, and whose own last scan failed."""
        failed = {
            name
            for name, target in known.items()
            if target.coverage.status is CoverageStatus.FAILED
            and target.kind is not TargetKind.ACCOUNT
            and not self._scan.options.wants(name)
        }
        project = self._scan.project
        workspaces = {workspace.target: workspace for workspace in self._scan.workspaces}
        return [
            *(unread_workspace(project, workspaces[name]) for name in failed & workspaces.keys()),
            *unread_owners(project, failed - workspaces.keys()),
        ]

    def _types_just_planned(
        self,
        claims: Sequence[Claim],
        known: Mapping[str, TargetRecord],
        unread: Sequence[UnreadOwner],
    ) -> dict[Place, set[str]]:
        """The types of which this scan's plans read one, so that an empty list cannot be right."""
        types: dict[Place, set[str]] = defaultdict(set)
        if self._scan.options.only is not None:
            return types
        not_planned = {owner.target for owner in unread}
        not_planned |= {n for n, t in known.items() if t.coverage.status is CoverageStatus.SKIPPED}
        for claim in claims:
            planned = claim.target not in not_planned and Target.parse(claim.target).is_workspace
            if claim.account and planned and not _is_never_listed(claim):
                types[Place(claim.account, claim.region)].add(claim.resource_type)
                types[Place(claim.account, None)].add(claim.resource_type)
        return types

    def _with_details(self, items: Sequence[InventoryItem]) -> Iterator[InventoryItem | AwsError]:
        submit = self._scan.pool.submit
        pending = [
            item if item.raw is None else submit(item.account, self._detailed, item)
            for item in items
        ]
        return (entry if isinstance(entry, InventoryItem) else entry.result() for entry in pending)

    def _detailed(self, item: InventoryItem) -> InventoryItem | AwsError:
        try:
            detailed = with_details(self._scan.children, item)
        except AwsError as error:
            return error
        return _as_backend(detailed) if item.built_in == _BACKEND else detailed


def _is_never_listed(claim: Claim) -> bool:
    listing = LISTINGS.get(claim.resource_type)
    return bool(listing and listing.leaves_out and fnmatchcase(claim.arn or "", listing.leaves_out))


def _marked(item: InventoryItem, owners: ClaimIndex, ownership: Ownership) -> InventoryItem:
    """The states' own bucket or lock table is reported only if it is exposed."""
    may_be_one = item.resource_type in ("aws_s3_bucket", "aws_dynamodb_table")
    if not may_be_one or item.built_in or owner_of(item, owners):
        return item
    if (item.resource_type, item.resource_id) not in ownership.backends:
        return item
    return _as_backend(item)


def _as_backend(item: InventoryItem) -> InventoryItem:
    return replace(item, built_in=_BACKEND, is_sign=True)


def _search_further(
    place: Place,
    items: Sequence[InventoryItem],
    owners: ClaimIndex,
    open_ids: Collection[str],
    ownership: Ownership,
) -> Sequence[UnreadOwner]:
    """Add to `owners` what other states and recent applies hold. Gives the applies that run."""

    def strays(among: Iterable[InventoryItem]) -> list[InventoryItem]:
        return [i for i in among if (i.is_sign or not i.built_in) and not owner_of(i, owners)]

    unheld = strays(items)
    if unheld:
        owners.add(ownership.found_claims({key for item in unheld for key in item.keys}))
    if all(item.built_in or unmanaged_id(item) in open_ids for item in strays(unheld)):
        return ()
    latest = ownership.latest(*place)
    owners.add(latest.claims)
    return latest.unread
