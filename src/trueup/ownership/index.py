"""Look up, among given claims, the one on a cloud object or on a child.

Names repeat across partitions, accounts and regions, so a claim counts only in its own place.
Building an index and asking it are both linear.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from trueup.aws.children.keys import EVERY_KEY
from trueup.aws.services import FAMILIES, TYPES, terraform_type
from trueup.model.estate.cloud_object import may_be_equal
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.workspace import ChildClaim, ChildQuery, Claim
from trueup.ownership.unapplied import agrees

Asker = tuple[str, str | None]  # the target and address of a resource that asks about its child

# A name of these types is unique in its account, whichever region a provider or stack is in.
_GLOBAL_TYPES = ("aws_iam_", "aws_route53_zone", "aws_s3_bucket", "aws_cloudfront_")
_GLOBAL_FAMILIES = frozenset(
    family.name
    for name, row in TYPES.items()
    if name.startswith(_GLOBAL_TYPES)
    for family in row.children
)


class ClaimIndex:
    def __init__(self, claims: Iterable[Claim]) -> None:
        # The type is part of the key, since a bucket's policy has the bucket's own id.
        self._claims: dict[tuple[str, str, str | None], list[Claim]] = defaultdict(list)
        self.add(claims)

    def add(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            resource_type = terraform_type(claim.resource_type)
            for key in {claim.resource_id, claim.arn, _queue_name(resource_type, claim)}:
                if key:
                    account = None if key.startswith("arn:") else claim.account
                    self._claims[resource_type, key, account].append(claim)

    def of(
        self, resource_type: str, keys: Iterable[str], account: str | None, region: str | None
    ) -> Claim | None:
        """Find the claim on a resource, by any of its ids and ARNs.

        A claim that names no account or region counts for any. So does region None here.
        """
        keys = list(keys)
        hint = next((key for key in keys if key.startswith("arn:")), region)
        for key in keys:
            for holder in (account, None):
                for claim in self._claims.get((resource_type, key, holder), ()):
                    if key.startswith("arn:") or (
                        may_be_equal(claim.region, region)
                        and _in_one_partition(claim.arn or claim.region, hint)
                    ):
                        return claim
        return None


class ChildClaimIndex:
    def __init__(self, claims: Iterable[ChildClaim]) -> None:
        self._claims: dict[tuple[str, str, str], list[ChildClaim]] = defaultdict(list)
        self.add(claims)

    def add(self, claims: Iterable[ChildClaim]) -> None:
        for claim in claims:
            self._claims[claim.family, claim.parent, claim.key].append(claim)

    def __iter__(self) -> Iterator[ChildClaim]:
        return (claim for claims in self._claims.values() for claim in claims)

    def holder(self, query: ChildQuery, asker: Asker | None = None) -> ChildClaim | None:
        """Find the claim on a child. One by the asking resource itself does not count."""
        for claim in self._named_by(query):
            if (
                (claim.target, claim.address) != asker
                and is_in_place(claim, query.account, query.region)
                and agrees(claim, query.child)
            ):
                return claim
        return None

    def of(self, query: ChildQuery, asker: Asker) -> str | None:
        """Name the resource that declares a child, as the asker's own target would call it."""
        claim = self.holder(query, asker)
        if claim is None:
            return None
        return claim.address if claim.target == asker[0] else f"{claim.address} in {claim.target}"

    def _named_by(self, query: ChildQuery) -> Iterator[ChildClaim]:
        for family in query.families:
            for parent in query.parents:
                for key in (query.key, EVERY_KEY):
                    yield from self._claims.get((family, parent, key), ())


def is_in_place(claim: ChildClaim, account: str | None, region: str | None) -> bool:
    """Whether the parent that a claim names can be the one in this account and region."""
    if claim.parent.startswith("arn:"):
        return True  # it names its own place, and another account's code may declare a child on it
    if not (may_be_equal(claim.account, account) and _in_one_partition(claim.region, region)):
        return False
    is_global = claim.family in _GLOBAL_FAMILIES or claim.family.startswith(_GLOBAL_TYPES)
    return is_global or may_be_equal(claim.region, region)


def is_too_vague(claim: ChildClaim) -> bool:
    """Whether a claim from a state that does not say where it is would fit a stranger's child.

    Two accounts often have a parent of the same name. For its one policy, that name is all that
    the claim holds. A bucket's name, an ARN and a URL are unique in the world.
    """
    family = FAMILIES.get(claim.family)
    is_unique = claim.parent.startswith(("arn:", "http")) or claim.family.startswith("bucket_")
    return bool(family and family.one_per_parent and claim.account is None and not is_unique)


def _in_one_partition(one: str | None, other: str | None) -> bool:
    """Compare two regions or ARNs. Two partitions can each have an account with the same id."""
    return not one or not other or one == other or partition_of(one) is partition_of(other)


def _queue_name(resource_type: str, claim: Claim) -> str | None:
    """Reduce a queue's URL, which has several spellings, to one."""
    if resource_type == "aws_sqs_queue" and claim.resource_id and not claim.arn:
        return claim.resource_id.rpartition("/")[2]
    return None
