"""A digest of each resource, from calls that describe many at once."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from trueup.aws.client import AwsClients, AwsError
from trueup.aws.inventory.digests import BulkReader, Digests
from trueup.aws.services import COMPLETED_BY, LISTINGS
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import AwsAccess, Workspace
from trueup.sources.workspaces.quick.held import HeldResource

_CALLS_AT_ONCE = 6


class CloudDigest(NamedTuple):
    digest: str
    is_whole: bool  # it covers all that a plan would read
    is_own: bool  # it comes from the resource's own description alone, and no call failed


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def places_of(cloud: AwsClients, workspace: Workspace, held: Iterable[HeldResource]) -> set[Place]:
    aws = [resource for resource in held if resource.type.startswith("aws_")]
    accounts = {resource.account for resource in aws if resource.account}
    if aws and not accounts:
        own = tuple(sorted(item for item in workspace.env.items() if item[0].startswith("AWS_")))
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
    types = {resource.type for resource in held.values()}
    types |= {kind for resource in held.values() for kind, _ in resource.parents if kind}

    def read(resource_type: str) -> _Answers:
        return _Answers(bulk, resource_type.replace("aws_default_", "aws_"), places)

    with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
        answers = dict(zip(types, pool.map(read, types), strict=True))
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
