"""Digest a workspace's code, its state and each of its resources in the cloud, without a plan.

`take_fingerprint` uses bulk calls, which describe many resources at once, and reads a limited
number of children. `ChangeDetector` compares the digests with those of the last scan.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.aws.children.reads import ChildReader, ParentsWithChild
from trueup.aws.client import AwsClients, AwsError
from trueup.aws.inventory.digests import BulkReader, Digests
from trueup.aws.inventory.lister import canonical_text
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import COMPLETED_BY, LISTINGS, PARENT_TYPES, families_of
from trueup.model.drift.finding import Risk
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import AwsAccess, Claim
from trueup.sources.workspaces.refresh.places import OpenedState
from trueup.terraform.engine.code_fingerprint import CodeFingerprint

_CALLS_AT_ONCE = 6
_WORST_FIRST = tuple(Risk)


@dataclass(slots=True)
class HeldResource:
    type: str
    id: str
    arn: str | None = None
    account: str | None = None
    region: str | None = None
    # The types and ids of the resources on which it declares a child, such as a rule's group.
    parents: list[tuple[str, str]] = field(default_factory=list)
    depends_on: frozenset[str] = frozenset()  # blocks, at any distance
    is_local: bool = False  # it exists only in the state, as a random name does, and cannot move

    @property
    def names(self) -> set[str]:
        """The ids and ARNs that a call which changes it would hold."""
        return {self.id, self.arn or "", *(name for _, name in self.parents)} - {""}


def _held_in(opened: OpenedState) -> dict[str, HeldResource]:
    """By address."""
    instances = opened.document.instances
    held = {}
    for claim in opened.held.claims:
        instance = instances.get(claim.address)
        # A deposed object has a claim at the same address.
        if instance and (
            claim.address not in held or claim.resource_id == instance.attributes.get("id")
        ):
            where = (claim.arn, claim.account, claim.region)
            held[claim.address] = HeldResource(
                instance.type,
                claim.resource_id or "",
                *where,
                depends_on=frozenset(instance.depends_on),
                is_local=instance.is_local,
            )
    for child in opened.held.children:
        parent = (PARENT_TYPES.get(child.family, ""), child.parent)
        if child.address in held and parent not in held[child.address].parents:
            held[child.address].parents.append(parent)
    return held


class CloudDigest(NamedTuple):
    digest: str
    is_whole: bool  # it covers all that a plan would read
    is_own: bool  # it comes from the resource's own description alone, and no call failed


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _places_of(
    cloud: AwsClients, env: Mapping[str, str], held: Iterable[HeldResource]
) -> set[Place]:
    aws = [resource for resource in held if resource.type.startswith("aws_")]
    accounts = {resource.account for resource in aws if resource.account}
    if aws and not accounts:
        own = tuple(sorted(item for item in env.items() if item[0].startswith("AWS_")))
        try:
            accounts = {cloud.account_of(AwsAccess(own))}
        except AwsError:
            return set()
    return {
        Place(account, resource.region)
        for resource in aws
        for account in ([resource.account] if resource.account else accounts)
    }


def cloud_digests(
    bulk: BulkReader, held: Mapping[str, HeldResource], places: Collection[Place]
) -> dict[str, CloudDigest]:
    """By address."""
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
        return _digests_from(_ask_for_each_type(pool, bulk, held, places), held)


def _ask_for_each_type(
    pool: Executor, bulk: BulkReader, held: Mapping[str, HeldResource], places: Collection[Place]
) -> "dict[str, Future[_Answers]]":
    types = {resource.type for resource in held.values()}
    types |= {kind for resource in held.values() for kind, _ in resource.parents if kind}
    return {
        kind: pool.submit(_Answers, bulk, kind.replace("aws_default_", "aws_"), places)
        for kind in types
    }


def _digests_from(
    asked: "Mapping[str, Future[_Answers]]", held: Mapping[str, HeldResource]
) -> dict[str, CloudDigest]:
    answers = {kind: future.result() for kind, future in asked.items()}
    return {address: _digest_of(resource, answers) for address, resource in held.items()}


class _Answers:
    """What the bulk calls for one type say in each place."""

    def __init__(self, bulk: BulkReader, resource_type: str, places: Collection[Place]) -> None:
        listing = LISTINGS.get(resource_type)
        self._is_complete = resource_type in COMPLETED_BY or bool(listing and listing.whole)
        self._by_place: list[list[Digests | None]] = [
            bulk.digests(resource_type, *place) for place in sorted(places, key=str)
        ]

    def about(self, name: str) -> CloudDigest:
        found = [
            [None if answer is None else sorted(answer.get(name, ())) for answer in answers]
            for answers in self._by_place
        ]
        is_whole = self._is_complete and any(here and all(here) for here in found)
        was_answered = any(found) and not any(None in here for here in found)
        return CloudDigest(short_digest(found), is_whole, is_own=was_answered)


def _digest_of(resource: HeldResource, answers: Mapping[str, _Answers]) -> CloudDigest:
    own = answers[resource.type].about(resource.id)
    parents = [answers[kind].about(name) for kind, name in resource.parents if kind]
    if own.is_whole or not parents:
        return own
    is_whole = resource.type not in COMPLETED_BY and all(parent.is_whole for parent in parents)
    digests = [parent.digest for parent in parents]
    return CloudDigest(short_digest(own.digest, digests), is_whole, is_own=False)


@dataclass(frozen=True, slots=True)
class ChildFingerprint:
    digests: dict[str, str]  # by the parent's address
    left_out: frozenset[str]  # the parents that have a family which was not read


def child_fingerprint(
    reader: ChildReader, held: Mapping[str, HeldResource], places: set[Place], limit: int
) -> ChildFingerprint:
    """Digest the children that no bulk call shows. A plan that follows reuses the answers."""
    accounts = {place.account for place in places}
    only = accounts.pop() if len(accounts) == 1 else None
    parents = (
        Claim(
            "", address, parent.type, parent.id, parent.arn, parent.account or only, parent.region
        )
        for address, parent in held.items()
    )
    chosen, left_out = families_within(limit, held)
    read = reader.read(parents, (), lambda _, family: family.name in chosen, ParentsWithChild({}))
    shown = defaultdict(list)
    for parent, child in read.found:
        shown[parent.address].append(
            f"{child.family} {child.key} {canonical_text(child.value, ())}"
        )
    for parent, family in read.built_in:
        shown[parent.address].append(f"{family} by AWS")
    for family, reasons in read.unread.items():
        for address in reasons:
            shown[address].append(f"{family} unread")
    digests = {address: short_digest(sorted(found)) for address, found in shown.items()}
    return ChildFingerprint(digests, left_out)


def families_within(
    limit: int, held: Mapping[str, HeldResource]
) -> tuple[set[str], frozenset[str]]:
    """The families to read, the most dangerous first, and the parents of those that do not fit.

    A family costs one read for each parent, and is read on all of them or on none.
    """
    families: dict[str, ChildFamily] = {}
    parents = defaultdict(list)
    for address, resource in held.items():
        for family in families_of(resource.type):
            if not (family.in_bulk_read or family.shown_in):
                families[family.name] = family
                parents[family.name].append(address)

    def urgency(name: str) -> tuple[int, int, str]:
        return _WORST_FIRST.index(families[name].worst_risk), len(parents[name]), name

    chosen: set[str] = set()
    left_out: set[str] = set()
    for name in sorted(families, key=urgency):
        if len(parents[name]) <= limit:
            limit -= len(parents[name])
            chosen.add(name)
        else:
            left_out.update(parents[name])
    return chosen, frozenset(left_out)


@dataclass(frozen=True, slots=True)
class WorkspaceFingerprint:
    inputs: str  # a digest of its code, variables and state
    code: CodeFingerprint | None  # None for a state that is scanned by itself
    serial: int | None  # of its state
    held: dict[str, HeldResource]
    places: set[Place]
    cloud: dict[str, CloudDigest]
    children: ChildFingerprint

    @property
    def names(self) -> set[str]:
        return {name for resource in self.held.values() for name in resource.names}

    @property
    def unwatched(self) -> list[str]:
        return [address for address in self.cloud if not self.shows_all_of(address)]

    def shows_all_of(self, address: str) -> bool:
        is_shown = self.cloud[address].is_whole or self.held[address].is_local
        return is_shown and address not in self.children.left_out


@dataclass(frozen=True, slots=True)
class CloudReaders:
    clients: AwsClients
    bulk: BulkReader
    children: ChildReader
    child_read_limit: int


def take_fingerprint(
    opened: OpenedState,
    cloud: CloudReaders,
    settings: str,
    code: CodeFingerprint | None,
    env: Mapping[str, str],
) -> WorkspaceFingerprint:
    """`settings` is a digest of all else that bears on a scan. `env` is the workspace's own."""
    held = _held_in(opened)
    places = _places_of(cloud.clients, env, held.values())
    inputs = short_digest(settings, code and code.digest, opened.digest)
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
        asked = _ask_for_each_type(pool, cloud.bulk, held, places)
        children = child_fingerprint(cloud.children, held, places, cloud.child_read_limit)
    digests = _digests_from(asked, held)
    serial = opened.document.serial
    return WorkspaceFingerprint(inputs, code, serial, held, places, digests, children)
