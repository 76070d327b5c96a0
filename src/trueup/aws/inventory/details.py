"""Read more about one resource that no state holds: its origin, and all that bears on access to it.

`with_details` is called for each such item whose `raw` is kept. It makes a fixed number of calls
for one item, and shares the bulk reads, such as those of IAM and of EC2's rules, among all items.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsError
from trueup.aws.expressions import pick
from trueup.aws.inventory.access import (
    access_families,
    access_in,
    exposed_children,
    exposures_of,
    shown,
)
from trueup.aws.inventory.lister import answers, checked_item
from trueup.aws.pagination import is_unserved
from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.services import LISTINGS
from trueup.model.estate.cloud_object import FoundExposure, InventoryItem


def with_details(reader: ChildReader, item: InventoryItem) -> InventoryItem:
    """Raises if its type's `details` cannot be read. Any other failed read is named in the item."""
    listing = LISTINGS.get(item.resource_type)
    if not listing or item.raw is None:
        return item
    raw = _joined(reader, item, listing, listing.details, item.raw)
    detailed = _with_origin(reader, listing, _reread(reader, item, raw))
    if detailed.built_in and not detailed.is_sign:
        return replace(detailed, raw=None)
    errors: list[AwsError] = []
    access: dict[str, Any] = {}
    try:
        raw = _joined(reader, detailed, listing, listing.access_details, raw)
        if listing.access_read:
            raw = raw | listing.access_read(reader.api(item.account, None), raw)
        access = access_in(listing, raw)
        detailed = replace(detailed, exposures=_reread(reader, item, raw).exposures)
    except AwsError as error:
        errors.append(error)
    exposures = list(detailed.exposures)
    exposures += _read_children(reader, detailed, access, errors)
    exposures += exposures_of(access, item.account, exposures)
    return replace(
        detailed,
        raw=None,
        access=access,
        exposures=tuple(exposures),
        unread=next((str(error) for error in errors if not is_unserved(error)), None),
        unserved=next((str(error) for error in errors if is_unserved(error)), None),
    )


def _joined(
    reader: ChildReader, item: InventoryItem, listing: Listing, details: Iterable[Detail], raw: Any
) -> Any:
    for detail in details:
        client = reader.cloud.client(item.account, listing.service, item.region)
        arguments = {name: pick(value, raw) for name, value in detail.arguments.items()}
        try:
            for answer in answers(client, detail.call, arguments):
                raw = raw | {name: _added(raw.get(name), value) for name, value in answer.items()}
        except AwsError as error:
            if error.code not in detail.absent:
                raise
    return raw


def _added(earlier: Any, later: Any) -> Any:
    """A list goes on from page to page."""
    return earlier + later if isinstance(earlier, list) and isinstance(later, list) else later


def _reread(reader: ChildReader, item: InventoryItem, raw: Any) -> InventoryItem:
    if raw is item.raw:
        return item
    fresh = checked_item(reader.cloud, item.resource_type, raw, item.account, item.region)
    return replace(fresh, digest=item.digest, twin_region=item.twin_region)


def _with_origin(reader: ChildReader, listing: Listing, item: InventoryItem) -> InventoryItem:
    """Evidence that cannot be read is no evidence, so the item is then reported."""
    if listing.origin:
        with suppress(AwsError, LookupError):
            if origin := listing.origin(partial(reader.api, item.account), item):
                why = f"made by {origin.maker}"
                return replace(item, built_in=why, is_sign=not origin.is_proven)
    return item


def _read_children(
    reader: ChildReader, item: InventoryItem, access: dict[str, Any], errors: list[AwsError]
) -> Iterator[FoundExposure]:
    """Add each family's children to `access`, and give the exposures among them."""
    for family in access_families(item.resource_type):
        parent = family.parent_name(item.resource_id, item.arn)
        if parent is None:
            continue
        try:
            found = reader.children(family, parent, item.account, item.region)
        except AwsError as error:
            errors.append(error)
            continue
        # A service's own grants come and go. A lone setting is kept, so that its loss shows.
        children = [c for c in found if family.one_per_parent or not family.is_default(c.value)]
        access[family.access_name] = shown(family, children)
        yield from exposed_children(family, children, item.account)
