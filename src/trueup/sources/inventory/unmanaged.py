"""Subtract all that states and stacks hold from one place's inventory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from trueup.aws.client import AwsError
from trueup.aws.pagination import is_unserved
from trueup.aws.services import LISTINGS
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import Coverage, CoverageStatus, Dropped, Gap, ManagedShare
from trueup.model.estate.cloud_object import InventoryItem, ListingResult
from trueup.model.text import counted, join_truncated, truncate
from trueup.ownership.index import ClaimIndex
from trueup.ownership.unread import UnreadOwner
from trueup.sources.inventory.findings import owner_of, unmanaged_finding, unmanaged_id
from trueup.sources.observation import Observation

# Gives each item with its details, or why they could not be read.
Detailer = Callable[[Sequence[InventoryItem]], Iterator[InventoryItem | AwsError]]
# Only their details tell AWS's keys, a controller's balancers and replicas from a person's.
_KNOWN_BY_DETAILS = (
    "aws_kms_key",
    "aws_lb",
    "aws_elb",
    "aws_lb_target_group",
    "aws_dynamodb_table",
)
_LET_IT_READ = "Allow the read (`trueup guardrails iam` prints the policy), and scan again."


@dataclass(frozen=True, slots=True)
class RegionInventory:
    target: str
    account: str
    types: Collection[str]  # those that were to be listed
    listed: ListingResult
    unread_owners: Sequence[UnreadOwner] = ()  # states and stacks that may own something here
    open_ids: Collection[str] = ()  # of the findings that earlier scans left open
    expected: Collection[str] = ()  # types of which plans have just seen one here
    stack_regions: Collection[str] = ()  # those in which the account's stacks were read


@dataclass(slots=True)
class _Tally:
    unread: dict[str, str]  # the reason, by type. None of such a type's findings is resolved.
    unserved: dict[str, str]  # the types for which the endpoint lacks a call
    findings: list[Finding] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    managed: Counter[str] = field(default_factory=Counter)  # by type
    withheld: Counter[str] = field(default_factory=Counter)


def compute_inventory_findings(
    inventory: RegionInventory, owners: ClaimIndex, with_details: Detailer
) -> Observation:
    tally = _Tally(dict(inventory.listed.unread), dict(inventory.listed.unserved))
    unread = tally.unread
    empty = set(inventory.expected).intersection(inventory.types) - unread.keys()
    empty -= {item.resource_type for item in inventory.listed.items}
    unread |= dict.fromkeys(sorted(empty), "the list came back empty, though a plan read one")
    strays = []
    for item in inventory.listed.items:
        if owner_of(item, owners):
            tally.managed[item.resource_type] += 1
        elif item.built_in and not item.is_sign:
            tally.dropped.append(_dropped(inventory.target, item, item.built_in))
        elif not item.built_in and _may_be_owned(item, inventory):
            tally.withheld[item.resource_type] += 1
        else:
            strays.append(_with_twin(item, owners))
    for item, detailed in zip(strays, with_details(strays), strict=True):
        if isinstance(detailed, AwsError):
            _add_undetailed(tally, inventory, item, detailed)
        elif owner_of(detailed, owners):
            tally.managed[item.resource_type] += 1
        else:
            _add_stray(tally, inventory, detailed)
    unmanaged = Counter(finding.resource_type for finding in tally.findings)
    managed, withheld = tally.managed, tally.withheld
    known = sorted((managed | unmanaged | withheld).keys() - unread.keys())
    return Observation(
        _coverage(inventory, tally),
        Tool.INVENTORY,
        tally.findings,
        dropped=tally.dropped,
        shares=[
            ManagedShare(inventory.account, name, managed[name], unmanaged[name], withheld[name])
            for name in known
        ],
        proof=Proof(is_whole=not unread, listed_types=set(inventory.types) - unread.keys()),
    )


def _with_twin(item: InventoryItem, owners: ClaimIndex) -> InventoryItem:
    listing = LISTINGS.get(item.resource_type)
    if listing and listing.origin and item.region:
        twin = owners.of(item.resource_type, [item.resource_id], item.account, None)
        return replace(item, twin_region=twin.region if twin else None)
    return item


def _add_undetailed(
    tally: _Tally, inventory: RegionInventory, item: InventoryItem, error: AwsError
) -> None:
    name = item.resource_type
    if name not in tally.unread or name in tally.unserved:
        tally.unread[name] = str(error)
        tally.unserved.pop(name, None)
        if is_unserved(error):
            tally.unserved[name] = str(error)
    # An open finding stays as it is, since without details it would look less exposed.
    if name not in _KNOWN_BY_DETAILS and unmanaged_id(item) not in inventory.open_ids:
        _add_stray(tally, inventory, item)


def _add_stray(tally: _Tally, inventory: RegionInventory, item: InventoryItem) -> None:
    name = item.resource_type
    if item.unread:
        tally.unread.setdefault(name, item.unread)
    if item.unserved:
        tally.unserved.setdefault(name, item.unserved)
    made_by = None if item.is_sign and item.is_exposed else item.built_in
    if why := made_by or _in_unread_stack(item, inventory.stack_regions):
        tally.dropped.append(_dropped(inventory.target, item, why))
    elif _may_be_owned(item, inventory):
        tally.withheld[name] += 1
    elif not (item.unread and unmanaged_id(item) in inventory.open_ids):
        tally.findings.append(unmanaged_finding(item, inventory.target))


def _may_be_owned(item: InventoryItem, inventory: RegionInventory) -> bool:
    """By something that was not read. A finding that is already open is reported again."""
    has_possible_owner = any(owner.may_own(item) for owner in inventory.unread_owners)
    return has_possible_owner and unmanaged_id(item) not in inventory.open_ids


def _in_unread_stack(item: InventoryItem, regions: Collection[str]) -> str | None:
    """Whether a resource's tag puts it in a stack that was not read.

    Where stacks were read, their own lists decide: a retained resource keeps this tag.
    """
    stack_id = item.tags.get("aws:cloudformation:stack-id", "").split(":")
    if len(stack_id) > 3 and stack_id[3] not in regions:
        return f"made by a stack in {stack_id[3]}, which is not scanned"
    return None


def _dropped(target: str, item: InventoryItem, why: str) -> Dropped:
    return Dropped(target, f"{item.resource_type} {item.resource_id}", "", "built-in", why)


def _coverage(inventory: RegionInventory, tally: _Tally) -> Coverage:
    withheld = tally.withheld
    mendable = {name: why for name, why in tally.unread.items() if tally.unserved.get(name) != why}
    gaps = [Gap(name, _LET_IT_READ) for name in mendable]
    by_reason = defaultdict(list)
    for resource_type, reason in [*mendable.items(), *tally.unserved.items()]:
        by_reason[reason].append(resource_type)
    problems = [
        f"{join_truncated(types)}: {truncate(reason, 200)}"
        for reason, types in list(by_reason.items())[:3]
    ]
    if rest := [name for types in list(by_reason.values())[3:] for name in types]:
        problems.append(f"also not read: {join_truncated(rest, 10)}")
    if owners := inventory.unread_owners:
        gaps += [gap for owner in owners for gap in owner.gaps]
        types = join_truncated((f"{number} {name}" for name, number in withheld.most_common()), 5)
        problems.append(
            f"{join_truncated(owner.reason for owner in owners)}, so "
            f"{counted(withheld.total(), 'resource')} "
            "that may be theirs went unreported" + (f": {types}" if types else "")
        )
    if problems:
        return Coverage(inventory.target, CoverageStatus.PARTIAL, "; ".join(problems), tuple(gaps))
    return Coverage(inventory.target, CoverageStatus.CHECKED)
