"""List what exists in an account and region, with each service's bulk calls.

A scan shares one `Lister`, and calls `place` for each account and region. The calls and the
expressions come from each type's `Listing` in `aws/services`.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from botocore import xform_name
from jmespath.exceptions import JMESPathError

from trueup.aws.client import NO_ENDPOINT, AwsClients, AwsError
from trueup.aws.expressions import pick
from trueup.aws.inventory.access import access_families, access_in
from trueup.aws.inventory.made_by import maker_of, proven_maker
from trueup.aws.models import is_offered
from trueup.aws.pagination import is_unserved, pages
from trueup.aws.rows.listing import Listing
from trueup.aws.services import LISTINGS
from trueup.aws.single_flight import SingleFlight
from trueup.model.estate.cloud_object import FoundExposure, InventoryItem, ListingResult
from trueup.model.estate.partitions import COMMERCIAL, Partition, partition_of


def types_in(region: str | None) -> list[str]:
    """The types that are listed in a region, or for None the global ones."""
    return [name for name, listing in LISTINGS.items() if listing.is_global == (region is None)]


class Lister:
    """Lists each type once in each place, for one scan. Safe to share between threads."""

    def __init__(self, cloud: AwsClients) -> None:
        self.cloud = cloud
        self._once = SingleFlight()

    def place(self, account: str, region: str | None, types: Collection[str]) -> ListingResult:
        """List the given types in one account and region.

        A type is either listed to its last page, or named in `unread` with no items at all.
        """
        found = ListingResult()
        for name in (name for name in LISTINGS if name in types):
            try:
                items = self.items(account, region, name)
                if LISTINGS[name].built_in_with and items:
                    default_vpcs = _built_in_ids(self.items(account, region, "aws_vpc"))
                    items = [_with_default_vpc(item, default_vpcs) for item in items]
                found.items += items
            except AwsError as error:
                found.unread[name] = str(error)
                if is_unserved(error):
                    found.unserved[name] = str(error)
        found.unread |= dict.fromkeys(set(types) - LISTINGS.keys(), "this type cannot be listed")
        return found

    def items(self, account: str, region: str | None, name: str) -> list[InventoryItem]:
        # Checked on every call, since a later plan may supply credentials for the account.
        self.cloud.verify(account)
        key = (account, region, name)
        return self._once.ask(key, lambda: _list_type(self.cloud, *key))


def list_place(
    cloud: AwsClients, account: str, region: str | None, types: Collection[str] | None = None
) -> ListingResult:
    return Lister(cloud).place(account, region, types_in(region) if types is None else types)


def _built_in_ids(items: list[InventoryItem]) -> set[str]:
    return {item.resource_id for item in items if item.built_in}


def _with_default_vpc(item: InventoryItem, default_vpcs: set[str]) -> InventoryItem:
    vpcs = pick(LISTINGS[item.resource_type].built_in_with, item.raw) or ()
    return item if default_vpcs.isdisjoint(vpcs) else replace(item, built_in="the default VPC's")


def _list_type(
    cloud: AwsClients, account: str, region: str | None, name: str
) -> list[InventoryItem]:
    region = None if LISTINGS[name].is_global else region
    raws = descriptions(cloud, account, region, name)
    return [checked_item(cloud, name, raw, account, region) for raw in raws]


def descriptions(cloud: AwsClients, account: str, region: str | None, name: str) -> list[Any]:
    """What the type's listing says of each of the account's resources. It may hold secrets."""
    listing = LISTINGS[name]
    client = cloud.client(account, listing.service, region)
    if within := listing.within:
        raws = [
            {"Parent": parent, "Item": raw}
            for parent in _entries(client, within.call, within.items, {})
            for raw in _entries(client, listing.call, listing.items, {within.argument: parent})
        ]
    else:
        raws = _unless_not_offered(client, listing)
    return [raw for raw in raws if account in (_owners(listing, raw) or [account])]


def _unless_not_offered(client: Any, listing: Listing) -> list[Any]:
    """A service that the account has not signed up for, or that the region lacks, has nothing."""
    try:
        return list(_entries(client, listing.call, listing.items, dict(listing.arguments)))
    except AwsError as error:
        is_absent = error.code == NO_ENDPOINT and not is_offered(client)
        if is_absent or error.code == "SubscriptionRequiredException":
            return []
        raise


def _owners(listing: Listing, raw: Any) -> tuple[str, ...]:
    return tuple(filter(None, pick(listing.owners, raw) or ()))


def answers(client: Any, call: str, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for page in pages(client, xform_name(call), **arguments):
        page.pop("ResponseMetadata", None)
        # As plain JSON, so that expressions can compare times.
        yield json.loads(json.dumps(page, default=str))


def _entries(client: Any, call: str, items: str, arguments: dict[str, Any]) -> Iterator[Any]:
    for page in answers(client, call, arguments):
        yield from pick(items, page) or ()


def checked_item(
    cloud: AwsClients, resource_type: str, raw: Any, account: str, region: str | None
) -> InventoryItem:
    partition = partition_of(region) if region else cloud.partition(account)
    try:
        return item_from(resource_type, raw, account, region, partition)
    except (JMESPathError, ValueError):
        # The error's own text would quote the description, which may hold secrets.
        raise AwsError(f"{LISTINGS[resource_type].call} gave an item of an unknown shape") from None


def item_from(
    resource_type: str,
    raw: Any,
    account: str,
    region: str | None,
    partition: Partition = COMMERCIAL,
) -> InventoryItem:
    listing = LISTINGS[resource_type]
    name = pick(listing.name, raw)
    if listing.id.startswith("arn:"):
        resource_id = partition.localised(listing.id).format(
            region=region, account=account, name=name
        )
    else:
        resource_id = pick(listing.id, raw)
    if not isinstance(resource_id, str):
        raise ValueError("no id")
    if listing.arn.startswith("arn:"):
        template = partition.localised(listing.arn)
        arn = template.format(region=region, account=account, id=resource_id, name=name)
    else:
        arn = pick(listing.arn, raw)
    tags = tag_map(pick(listing.tags, raw))
    proof = _first_met(listing.built_in, raw) or proven_maker(tags)
    sign = _first_met(listing.signs, raw) or maker_of(resource_type, resource_id, tags)
    sign = sign or maker_of(resource_type, name or "", {})
    has_more = listing.has_details or access_families(resource_type)
    return InventoryItem(
        resource_type,
        resource_id,
        account,
        pick(listing.region, raw) or region,
        arn,
        name or tags.get("Name"),
        tuple(filter(None, (resource_id, arn, *(pick(listing.other_ids, raw) or ())))),
        tags,
        hashlib.sha256(canonical_text(raw, listing.volatile).encode()).hexdigest()[:16],
        proof or sign,
        bool(pick(listing.spans_regions, raw)),
        tuple(
            FoundExposure(exposure.attribute, value, exposure.words, exposure.severity)
            for exposure in listing.exposures
            if (value := pick(exposure.value, raw))
        ),
        raw if has_more or listing.built_in_with else None,
        tuple(owner for owner in _owners(listing, raw) if owner != account),
        is_sign=bool(sign and not proof),
        access={} if has_more else access_in(listing, raw),
    )


def _first_met(conditions: Mapping[str, str], raw: Any) -> str | None:
    return next((why for why, when in conditions.items() if pick(when, raw)), None)


def tag_map(tags: Any) -> dict[str, str]:
    if isinstance(tags, dict):
        return tags
    return {t.get("Key") or t.get("key"): t.get("Value", t.get("value", "")) for t in tags or ()}


def canonical_text(value: Any, volatile: tuple[str, ...]) -> str:
    """Text that is the same for the same configuration, in whatever order AWS lists it."""
    if isinstance(value, dict):
        kept = sorted(key for key in value if key not in volatile)
        return (
            "{" + ",".join(f"{key!r}:{canonical_text(value[key], volatile)}" for key in kept) + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(sorted(canonical_text(item, volatile) for item in value)) + "]"
    return repr(value)
