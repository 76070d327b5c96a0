"""`list_aggregated` lists types with no bulk call, from AWS Config or Resource Explorer."""

import json
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any

from trueup.aws.client import AwsClients, AwsError
from trueup.aws.expressions import tail
from trueup.aws.inventory.lister import tag_map
from trueup.aws.inventory.made_by import maker_of, proven_maker
from trueup.aws.pagination import is_unserved, listed
from trueup.aws.rows.service import AggregatedType
from trueup.aws.services import AGGREGATED_TYPES
from trueup.config.estate import Aggregator, InventorySettings
from trueup.model.estate.cloud_object import InventoryItem, ListingResult

_EXPLORER_PAGE = 999  # at 1,000 it gives no next token
_Found = tuple[AggregatedType, str, Any]  # with the ARN and the tags


def aggregated_types(settings: InventorySettings, region: str | None) -> list[str]:
    if not (settings.config_aggregator or settings.resource_explorer_view):
        return []
    return [name for name, row in AGGREGATED_TYPES.items() if row.is_global == (region is None)]


def list_aggregated(
    cloud: AwsClients,
    settings: InventorySettings,
    account: str,
    region: str | None,
    types: Collection[str],
) -> ListingResult:
    rows = [AGGREGATED_TYPES[name] for name in types]
    found: list[_Found] = []
    try:
        if aggregator := settings.config_aggregator:
            found += _from_config(cloud, aggregator, account, region, rows)
        if view := settings.resource_explorer_view:
            found += _from_explorer(cloud, view, account, region, rows)
    except AwsError as error:
        unread = dict.fromkeys(types, str(error))
        return ListingResult(unread=unread, unserved=dict(unread) if is_unserved(error) else {})
    items = {arn: _item(row, arn, tag_map(tags), account, region) for row, arn, tags in found}
    return ListingResult(list(items.values()))


def _from_config(
    cloud: AwsClients,
    aggregator: Aggregator,
    account: str,
    region: str | None,
    rows: list[AggregatedType],
) -> Iterator[_Found]:
    by_type = {row.cloudformation: row for row in rows}
    # Every value in the query is a catalog constant, an account id or a region's name.
    query = (
        f"SELECT resourceType, arn, tags WHERE accountId = '{account}'"
        f" AND resourceType IN ({', '.join(map(repr, by_type))})"
        + (f" AND awsRegion = '{region}'" if region else "")
    )
    for text in listed(
        cloud.client(aggregator.account, "config", aggregator.region),
        "select_aggregate_resource_config",
        "Results",
        Expression=query,
        ConfigurationAggregatorName=aggregator.name,
    ):
        entry = json.loads(text)
        if entry.get("arn") and entry["resourceType"] in by_type:
            yield by_type[entry["resourceType"]], entry["arn"], entry.get("tags")


def _from_explorer(
    cloud: AwsClients, view: str, account: str, region: str | None, rows: list[AggregatedType]
) -> Iterator[_Found]:
    by_type = {row.explorer: row for row in rows}
    home_region, home_account = view.split(":")[3:5]
    for entry in listed(
        cloud.client(home_account, "resource-explorer-2", home_region),
        "list_resources",
        "Resources",
        ViewArn=view,
        Filters={"FilterString": f"accountid:{account} region:{region or 'global'}"},
        MaxResults=_EXPLORER_PAGE,
    ):
        if entry["ResourceType"] in by_type:
            tags = [p["Data"] for p in entry.get("Properties", ()) if p["Name"] == "tags"]
            yield by_type[entry["ResourceType"]], entry["Arn"], tags[0] if tags else None


def _item(
    row: AggregatedType, arn: str, tags: dict[str, str], account: str, region: str | None
) -> InventoryItem:
    # An alarm's name may hold slashes and colons.
    name = arn.split(":", 6)[6] if arn.count(":") > 5 else tail(arn)
    made_by_aws = any(fnmatchcase(arn, pattern) for pattern in row.built_in)
    return InventoryItem(
        row.name,
        arn if row.import_by_arn else name,
        account,
        region,
        arn,
        tags.get("Name"),
        (arn, name),
        tags,
        built_in="made by AWS" if made_by_aws else maker_of(row.name, name, tags),
        is_sign=not proven_maker(tags),
    )
