"""Ask AWS for the children of many parents, through each family's own calls.

A scan makes one `ChildReader` and calls `read` for each target. A failed read is named in the
result, and is never taken for an empty one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from jmespath.exceptions import JMESPathError

from trueup.aws.children.keys import EVERY_KEY, claim_of, declarations_of
from trueup.aws.client import AwsClients, AwsError
from trueup.aws.pagination import is_unserved, pages
from trueup.aws.rows.additions import Origin
from trueup.aws.rows.children import OUT_OF_SIGHT, ChildFamily, ReadApi, Values
from trueup.aws.services import FAMILIES, families_of
from trueup.aws.single_flight import SingleFlight
from trueup.model.drift.finding import Child
from trueup.model.estate.workspace import ChildClaim, Claim

T = TypeVar("T")
ACTIONS = frozenset(
    action
    for family in FAMILIES.values()
    for actions in (family.read_actions, *(addition.actions for addition in family.additions))
    for action in actions
)
_UNREAD_DOCUMENT = "the document that declares them is in S3, or could not be worked out"
_AT_ONCE = 6
_NOT_THERE = re.compile("NotFound|NoSuch|NonExistent|DoesNotExist")  # the parent, or its one child
_GLOBAL = ("aws_iam_", "aws_route53_zone", "aws_s3_bucket")


class ParentsWithChild:
    """The parents that have been seen with a child whose loss is drift. Kept between scans."""

    def __init__(self, memory: Mapping[str, Any]) -> None:
        names = (family.loss_state_key for family in FAMILIES.values())
        self._parents = {name: set(memory.get(name, ())) for name in names if name}

    def as_memory(self) -> dict[str, list[str]]:
        return {name: sorted(parents) for name, parents in self._parents.items()}

    def with_losses(self, family: ChildFamily, parent: str, found: list[Child]) -> list[Child]:
        """Remember a parent that has such a child. If it had one and now has none, report that."""
        if family.loss_state_key is None:
            return found
        seen = self._parents[family.loss_state_key]
        if found:
            seen.add(parent)
            return found
        return family.lost(parent) if parent in seen else []


@dataclass(slots=True)
class ChildReadResult:
    """What hangs on one target's parents, besides what that target declares."""

    found: list[tuple[Claim, Child]] = field(default_factory=list)
    built_in: list[tuple[Claim, str]] = field(default_factory=list)  # families with AWS's own
    # By family: the reason for each address on which a read was denied, throttled or broken.
    unread: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    # The same where the user cannot mend it, as when the endpoint does not serve the call.
    unserved: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))


class ChildReader:
    """Reads each parent's children once, for one scan. Safe to share between threads."""

    def __init__(self, cloud: AwsClients) -> None:
        self.cloud = cloud
        self._shared = SingleFlight()

    def read(
        self,
        parents: Iterable[Claim],
        declared: Iterable[ChildClaim],
        is_wanted: Callable[[Claim, ChildFamily], bool],
        seen: ParentsWithChild,
    ) -> ChildReadResult:
        keys: dict[tuple[str, str], set[str]] = defaultdict(set)
        for claim in declared:
            keys[claim.family, claim.parent].add(claim.key)
        wanted = [
            (parent, family, name)
            for parent in parents
            for family in families_of(parent.resource_type)
            if (name := family.parent_name(parent.resource_id or "", parent.arn))
            and is_wanted(parent, family)
        ]
        asked = [(p, f, name) for p, f, name in wanted if _may_have_others(f, keys[f.name, name])]
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            answers = list(pool.map(lambda question: self._answer(*question), asked))
        read = ChildReadResult()
        for parent, family, name in wanted:
            if OUT_OF_SIGHT in keys[family.name, name]:
                read.unserved[family.name][parent.address] = _UNREAD_DOCUMENT
        # A snapshot is reached from its volume and from itself, and is reported on the first.
        holders: dict[object, Claim] = {}
        for (parent, family, name), answer in zip(asked, answers, strict=True):
            if isinstance(answer, AwsError):
                gaps = read.unserved if is_unserved(answer) else read.unread
                gaps[family.name][parent.address] = str(answer)
                continue
            others = [
                child
                for child in seen.with_losses(family, name, answer)
                if not any(key in keys[family.name, on] for on, key in declarations_of(child))
            ]
            by_hand = [c for c in others if _is_by_hand(family, c, bool(keys[family.name, name]))]
            for child in by_hand:
                identity = (family.name, claim_of(child), parent.account, parent.region)
                if holders.setdefault(identity, parent) is parent:
                    read.found.append((parent, child))
            if len(by_hand) < len(others):
                read.built_in.append((parent, family.name))
        return read

    def origin_of(self, child: Child, account: str | None, region: str | None) -> Origin | None:
        """What added a child that no code declares, if that was AWS, a provider or a controller.

        Evidence that cannot be read is no evidence, so the child is then reported.
        """
        family = FAMILIES.get(child.family)
        if family is None:
            return None
        for addition in family.additions:
            if account and region and addition.has_shape(child):
                with suppress(AwsError, LookupError):
                    if addition.is_in_use(self.api(account, region), child):
                        return Origin(addition.maker, is_proven=True)
            if addition.has_sign(child):
                return Origin(addition.maker, is_proven=False)
        return None

    def children(
        self, family: ChildFamily, parent: str, account: str, region: str | None
    ) -> list[Child]:
        """All of one family on one parent, those that AWS makes too."""
        api = self.api(account, region, family.absent_codes)
        question = (family.name, parent, account, region)
        return self._shared.ask(question, lambda: _children(api, family, parent))

    def api(self, account: str, region: str | None, absent_codes: tuple[str, ...] = ()) -> ReadApi:
        return _PlaceApi(self.cloud, account, region, self._shared, absent_codes)

    def _answer(self, parent: Claim, family: ChildFamily, name: str) -> list[Child] | AwsError:
        if parent.account is None:
            return AwsError("its account is not known")
        if parent.region is None and not parent.resource_type.startswith(_GLOBAL):
            return AwsError("its region is not known")
        is_regional = not parent.resource_type.startswith(("aws_iam_", "aws_route53_zone"))
        region = parent.region if is_regional else None
        try:
            # Checked on every call, since a later plan may supply credentials for the account.
            self.cloud.verify(parent.account)
            return self.children(family, name, parent.account, region)
        except AwsError as error:
            return error


def _may_have_others(family: ChildFamily, declared: set[str]) -> bool:
    return not (EVERY_KEY in declared or (family.one_per_parent and declared))


def _is_by_hand(family: ChildFamily, child: Child, has_declared_siblings: bool) -> bool:
    if family.is_default(child.value):
        return False
    return has_declared_siblings or not family.may_be_automatic(child)


def _children(api: ReadApi, family: ChildFamily, parent: str) -> list[Child]:
    try:
        return family.read(api, parent)
    except (JMESPathError, AttributeError, LookupError, TypeError, ValueError):
        # The error's own text would quote the answer, which may hold secrets.
        raise AwsError("AWS gave an answer of an unknown shape") from None


@dataclass(frozen=True, slots=True)
class _PlaceApi:
    cloud: AwsClients
    account: str
    region: str | None
    shared: SingleFlight
    absent_codes: tuple[str, ...] = ()

    def pages(self, service: str, operation: str, **arguments: Any) -> Iterator[Values]:
        client = self.cloud.client(self.account, service, self.region)
        has_begun = False
        try:
            for page in pages(client, operation, **arguments):
                has_begun = True
                yield page
        except AwsError as error:
            is_absent = error.code in self.absent_codes or _NOT_THERE.search(error.code)
            if has_begun or not is_absent:
                raise

    def once_for_region(self, read: Callable[[ReadApi], T]) -> T:
        return self.shared.ask((read, self.account, self.region), lambda: read(self))

    def once_for_account(self, read: Callable[[ReadApi], T]) -> T:
        return replace(self, region=None).once_for_region(read)
