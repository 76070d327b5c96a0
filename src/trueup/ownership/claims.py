"""Turn the resources of a state into claims.

A claim says that one state or stack holds one cloud object, or declares one child. `read_state`
gives those of a Terraform state file, and `claims_of` those of any resources in Terraform's shape.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from trueup.aws.children.keys import declared_children, inline_children
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.secrets.text import mask_address

LARGEST_STATE = 512 * 2**20
_JSON = json.JSONEncoder(ensure_ascii=False)
_ACCOUNT_ATTRIBUTES = ("owner_id", "registry_id")


class StateResource(NamedTuple):
    address: str
    resource_type: str
    attributes: dict[str, Any]  # in Terraform's shape
    provider: str = ""  # tells the provider configurations of one state apart


class Claims(NamedTuple):
    claims: list[Claim]
    children: list[ChildClaim]
    # What parents declare themselves. A state also holds there what a refresh took in.
    inline: Sequence[ChildClaim] = ()
    lineage: str | None = None  # a copy of a state keeps this
    accounts_read: Collection[str] = ()  # those that its data sources show it to reach


def read_state(target: str, content: bytes) -> Claims:
    return claims_in(target, parse_state(content))


def claims_in(target: str, state: dict[str, Any]) -> Claims:
    """`state` is from `parse_state`."""
    try:
        held = list(_instances(state, "managed"))
        data = list(_instances(state, "data"))
        callers = [source for source in data if source.resource_type == "aws_caller_identity"]
        accounts = {place_of(source.attributes)[0] for source in data}
        accounts |= {_text(caller.attributes, "account_id") for caller in callers}
        return claims_of(target, held, callers)._replace(
            inline=inline_claims(target, held),
            lineage=_text(state, "lineage"),
            accounts_read=set(filter(None, accounts)),
        )
    except (KeyError, TypeError, AttributeError):
        raise TrueupError("its resources are not in the form that a state has") from None


def parse_state(content: bytes) -> dict[str, Any]:
    try:
        state = json.loads(content)
    except (ValueError, RecursionError):
        raise TrueupError("it is not JSON, or is cut short") from None
    if isinstance(state, dict) and "encrypted_data" in state:
        raise TrueupError("it is encrypted; scan its code, or give what `tofu state pull` prints")
    if not isinstance(state, dict) or state.get("version") != 4:
        raise TrueupError("it is not a state of version 4, as `terraform state pull` prints")
    return state


def claims_of(
    target: str, resources: Sequence[StateResource], callers: Iterable[StateResource] = ()
) -> Claims:
    """A resource that does not say where it is gets the place of its provider's other resources.

    `callers` are `aws_caller_identity` data sources, which name their provider's account.
    """
    places = [place_of(held.attributes) for held in resources]
    accounts: dict[str, set[str | None]] = defaultdict(set)
    regions: dict[str, set[str | None]] = defaultdict(set)
    for held, (account, region) in zip(resources, places, strict=True):
        accounts[held.provider].add(account)
        regions[held.provider].add(region)
    for caller in callers:
        accounts[caller.provider] = {_text(caller.attributes, "account_id")}
    found = Claims([], [])
    for held, (account, region) in zip(resources, places, strict=True):
        account = account or _only(accounts[held.provider])
        names = (_text(held.attributes, "id"), _text(held.attributes, "arn"))
        found.claims.append(
            Claim(target, held.address, held.resource_type, *names, account, region)
        )
        # Before version 6, the AWS provider recorded no region for most children.
        region = region or _only(regions[held.provider])
        found.children.extend(
            ChildClaim(target, held.address, child.family, child.parent, child.key, account, region)
            for child in declared_children(held.resource_type, held.attributes)
        )
    return found


def inline_claims(target: str, resources: Iterable[StateResource]) -> list[ChildClaim]:
    return [
        ChildClaim(target, held.address, c.family, c.parent, c.key, *place_of(held.attributes))
        for held in resources
        for c in inline_children(held.resource_type, held.attributes)
    ]


def instance_address(resource: dict[str, Any], instance: dict[str, Any]) -> str:
    """The engine's address for an instance of a state's resource, with any secret masked."""
    address = ".".join(filter(None, (resource.get("module"), resource["type"], resource["name"])))
    if "index_key" in instance:
        address += f"[{_JSON.encode(instance['index_key'])}]"
    return mask_address(address)


def _instances(state: dict[str, Any], mode: str) -> Iterator[StateResource]:
    for resource in state.get("resources") or ():
        if resource["mode"] != mode:
            continue
        for instance in resource.get("instances") or ():
            # With `for_each` on a provider, OpenTofu names it on the instance.
            provider = instance.get("provider") or resource.get("provider") or ""
            attributes = instance.get("attributes") or {}
            address = instance_address(resource, instance)
            yield StateResource(address, resource["type"], attributes, str(provider))


def _only(values: set[str | None]) -> str | None:
    known = values - {None}
    return next(iter(known)) if len(known) == 1 else None


def _text(attributes: dict[str, Any], name: str) -> str | None:
    value = attributes.get(name)
    return value if value and isinstance(value, str) else None


def place_of(attributes: dict[str, Any]) -> tuple[str | None, str | None]:
    """Its account and its region, where they are known."""
    parts = (_text(attributes, "arn") or "").split(":")
    region, in_arn = parts[3:5] if len(parts) > 5 else ("", "")
    named = (in_arn, *(_text(attributes, name) or "" for name in _ACCOUNT_ATTRIBUTES))
    account = next((name for name in named if len(name) == 12 and name.isdecimal()), None)
    return account, region or _text(attributes, "region")
