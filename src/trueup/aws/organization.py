"""The accounts of an AWS organisation."""

from collections.abc import Iterator
from typing import Any

from trueup.aws.client import AwsClients
from trueup.aws.pagination import listed
from trueup.config.estate import Organization
from trueup.model.estate.workspace import AwsAccess


def active_accounts(cloud: AwsClients, organization: Organization) -> list[str]:
    client = cloud.client_by(AwsAccess(profile=organization.profile), "organizations")
    if organization.units:
        accounts = [account for unit in organization.units for account in _below(client, unit)]
    else:
        accounts = listed(client, "list_accounts", "Accounts")
    active = {a["Id"] for a in accounts if (a.get("State") or a.get("Status")) == "ACTIVE"}
    return sorted(active - set(organization.exclude))


def _below(client: Any, unit: str) -> Iterator[dict[str, Any]]:
    yield from listed(client, "list_accounts_for_parent", "Accounts", ParentId=unit)
    operation = "list_organizational_units_for_parent"
    for child in listed(client, operation, "OrganizationalUnits", ParentId=unit):
        yield from _below(client, child["Id"])
