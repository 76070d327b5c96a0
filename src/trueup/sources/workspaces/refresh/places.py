"""Work out the account and region in which each AWS resource of a state has to be read.

A state does not record its providers' settings. But one provider configuration has one account,
and most resources name theirs in an ARN. `Locator.open` gives a `Location` for each resource
whose account can be shown. The others get none, and are not read: in another account they would
look deleted, or a namesake would be taken for them.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from trueup.aws.children.keys import declared_children
from trueup.aws.client import AwsError
from trueup.aws.inventory.lister import Lister
from trueup.aws.services import is_global
from trueup.config.schema import Config
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import AwsAccess, Claim
from trueup.model.patterns import Attributes
from trueup.ownership.claims import Claims, claims_in, parse_state, place_of
from trueup.ownership.owners import AnyClaim
from trueup.sources.accounts import configured_accounts
from trueup.sources.workspaces.drift.attached import echo_claims
from trueup.sources.workspaces.drift.mirrors import mirror_claims
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.states.document import (
    Instance,
    Refreshed,
    Sensitive,
    StateDocument,
    read_document,
)

AWS = "hashicorp/aws"
_CLEAR_MAJORITY = 0.75
_EC2_ID = re.compile(r"([a-z]+)-[0-9a-f]{8,17}")
_EC2_TYPES = {"sg": "aws_security_group", "rtb": "aws_route_table", "acl": "aws_network_acl"}

LastClaims = Callable[[], Iterable[Claim]]


class Location(NamedTuple):
    account: str
    region: str | None  # None if the state does not say
    # Whether a resource that is not found there is gone. It is not, if the region is a guess, or
    # if its provider's other resources are in another account, as with one that is shared.
    is_sure: bool


@dataclass(frozen=True, slots=True)
class OpenedState:
    document: StateDocument
    held: Claims
    located: dict[str, Location]  # by address
    digest: str  # of its text
    size: int

    @property
    def places(self) -> set[Place]:
        return {Place(location.account, location.region) for location in self.located.values()}

    def all_claims(self, target: str) -> Claims:
        """With those that a plan adds, on the attributes of parents that only repeat a resource."""
        children = list(self.held.children)
        for address, instance in self.document.instances.items():
            resource = PlannedResource(address, instance.type, live=instance.attributes)
            if location := self.located.get(address):
                resource.account, resource.region = location.account, location.region
            children += [*echo_claims(target, resource), *mirror_claims(target, resource)]
        claims = self.held.claims
        # Another provider's id can be a secret, as a random string's is.
        if not all(claim.resource_type.startswith("aws_") for claim in claims):
            safe = {(r.address, r.id): r.safe_id for r in self.plans({})[1].resources}
            claims = [
                replace(c, resource_id=safe.get((c.address, c.resource_id), c.resource_id))
                for c in claims
            ]
        return self.held._replace(claims=claims, children=children, inline=())

    def plans(
        self,
        read: Mapping[str, Refreshed],
        sensitive: Sensitive = lambda _: (),
        secret: Sequence[Attributes] = (),
    ) -> tuple[Plan, Plan]:
        """One of the resources that were read, and one of all. Each knows its account."""
        whole = self.document.plan(read, sensitive, secret)
        for resource in whole.resources:
            location = self.located.get(resource.address)
            resource.account = location.account if location else None
            if location and not is_global(resource.type):
                resource.region = resource.region or location.region
        plan = whole.narrowed(read)
        plan.secrets = whole.secrets
        return plan, whole


class Locator:
    """For one scan. Safe to share between threads."""

    def __init__(self, config: Config, lister: Lister) -> None:
        self._config = config
        self._lister = lister

    def open(self, target: str, content: bytes, remembered: LastClaims) -> OpenedState:
        """`remembered` gives the last scan's claims, which place what has since been deleted.

        Raises TrueupError if it is no state that can be read.
        """
        state = parse_state(content)
        document = read_document(state)
        held = claims_in(target, state)
        try:
            located = self._locate(document, remembered)
        except (TypeError, AttributeError):
            raise TrueupError("its resources are not in the form that a state has") from None
        digest = hashlib.sha256(content).hexdigest()
        held = _with_accounts(held, located)
        return OpenedState(document, held, located, digest, len(content))

    def _locate(self, state: StateDocument, remembered: LastClaims) -> dict[str, Location]:
        callers = {
            source.provider: source.attributes.get("account_id")
            for source in state.data_sources
            if source.type == "aws_caller_identity"
        }
        by_provider = defaultdict(list)
        for instance in state.instances.values():
            if instance.type.startswith("aws_"):
                by_provider[instance.provider].append(instance)
        located = {}
        for provider, instances in by_provider.items():
            places = [_named_place(instance) for instance in instances]
            region = _usual(region for _, region in places)
            home = callers.get(provider) or _usual(account for account, _ in places)
            if not any(account for account, _ in places):
                home = home or _last_account(instances, remembered())
                home = home or self._listing_account(instances, region)
            for instance, (account, own_region) in zip(instances, places, strict=True):
                if account := account or home:
                    has_region = bool(own_region or region) or is_global(instance.type)
                    is_sure = has_region and home in (None, account)
                    located[instance.address] = Location(account, own_region or region, is_sure)
        return located

    def _listing_account(self, instances: Sequence[Instance], region: str | None) -> str | None:
        """The account that lists one of these resources, or its parent, under a unique name."""
        wanted = defaultdict(set)
        for instance in instances:
            for resource_type, name in _unique_names(instance):
                wanted[resource_type].add(name)
        for account in self._accounts if wanted else ():
            for resource_type, names in wanted.items():
                with suppress(AwsError):
                    where = None
                    if resource_type in _EC2_TYPES.values():
                        where = region or self._lister.cloud.verify(account)
                    items = self._lister.items(account, where, resource_type)
                    if any(item.resource_id in names for item in items):
                        return account
        return None

    @cached_property
    def _accounts(self) -> list[str]:
        cloud = self._lister.cloud
        accounts = list(configured_accounts(self._config, cloud).regions)
        with suppress(AwsError):
            accounts.insert(0, cloud.account_of(AwsAccess()))
        return list(dict.fromkeys(accounts))


def _with_accounts(held: Claims, located: dict[str, Location]) -> Claims:
    """The claims, with the accounts that their resources do not name themselves."""

    def placed(claim: AnyClaim) -> AnyClaim:
        if claim.account or claim.address not in located:
            return claim
        return replace(claim, account=located[claim.address].account)

    claims = [placed(claim) for claim in held.claims]
    return held._replace(claims=claims, children=[placed(child) for child in held.children])


def _named_place(instance: Instance) -> tuple[str | None, str | None]:
    account, region = place_of(instance.attributes)
    if account is None and instance.type.startswith("aws_iam_"):
        # A policy can be attached only within its own account.
        account = place_of({"arn": instance.attributes.get("policy_arn")})[0]
    return account, region


def _last_account(instances: Iterable[Instance], remembered: Iterable[Claim]) -> str | None:
    known = {(c.resource_type, c.resource_id): c.account for c in remembered if c.account}
    return _usual(known.get((i.type, str(i.attributes.get("id")))) for i in instances)


def _usual(values: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    for value, count in counts.most_common(1):
        if count >= _CLEAR_MAJORITY * counts.total():
            return value
    return None


def _unique_names(instance: Instance) -> Iterator[tuple[str, str]]:
    """Each type and name, of the resource or its parent, that no second account can have."""
    attributes = instance.attributes
    if instance.type.startswith("aws_s3_") and attributes.get("bucket"):
        yield "aws_s3_bucket", str(attributes["bucket"])
    if instance.type.startswith("aws_route53_") and attributes.get("zone_id"):
        yield "aws_route53_zone", str(attributes["zone_id"])
    for child in declared_children(instance.type, attributes):
        if (found := _EC2_ID.fullmatch(child.parent)) and found[1] in _EC2_TYPES:
            yield _EC2_TYPES[found[1]], child.parent
