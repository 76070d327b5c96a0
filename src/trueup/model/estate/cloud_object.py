"""One thing in the cloud, whatever the code calls it.

An address changes when code is moved, and an id can repeat in another region. Compare findings and
claims by `object_of`, and look them up with an `ObjectIndex`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from trueup.model.drift.finding import Finding, Severity
from trueup.model.estate.workspace import Claim
from trueup.model.secrets.text import MASK, has_name_hash, name_hash

T = TypeVar("T")


class CloudObject(NamedTuple):
    resource_type: str
    id: str
    account: str | None = None
    region: str | None = None
    arn: str | None = None  # it outlasts a provider's change to the form of its ids

    @property
    def names(self) -> set[str]:
        """A stored finding may know it by its masked id, which has the same hash."""
        return {self.id, name_hash(self.id), self.arn or self.id}

    def is_same(self, other: "CloudObject | None") -> bool:
        return (
            other is not None
            and self.resource_type == other.resource_type
            and not self.names.isdisjoint(other.names)
            and may_be_equal(self.account, other.account)
            and may_be_equal(self.region, other.region)
        )


def may_be_equal(one: str | None, other: str | None) -> bool:
    """Compare two accounts or regions, of which a plan may not name either."""
    return not one or not other or one == other


def object_of(about: Finding | Claim) -> CloudObject | None:
    """None for a resource that has neither an id nor an ARN that tells it from others."""
    name = about.resource_id or about.arn
    if not name or (MASK in name and not has_name_hash(name)):
        return None
    return CloudObject(about.resource_type, name, about.account, about.region, about.arn)


class ObjectIndex(Generic[T]):
    """Values by the cloud object that they are about."""

    def __init__(self, pairs: Iterable[tuple[CloudObject | None, T]] = ()) -> None:
        self._by_name: dict[str, list[tuple[CloudObject, T]]] = {}
        for cloud_object, value in pairs:
            self.add(cloud_object, value)

    def add(self, cloud_object: CloudObject | None, value: T) -> None:
        if cloud_object:
            entry = (cloud_object, value)
            for name in cloud_object.names:
                self._by_name.setdefault(name, []).append(entry)

    def find(self, wanted: CloudObject | None) -> list[T]:
        if wanted is None or not self._by_name:
            return []
        alike = {id(e): e for name in sorted(wanted.names) for e in self._by_name.get(name, ())}
        return [value for cloud_object, value in alike.values() if cloud_object.is_same(wanted)]


@dataclass(frozen=True, slots=True)
class FoundExposure:
    """What a listing found in the cloud.

    `aws/inventory` makes these values, and `sources/inventory` turns the items that no code holds
    into findings.
    """

    attribute: str
    value: Any
    words: str
    severity: Severity


@dataclass(frozen=True, slots=True)
class InventoryItem:
    resource_type: str  # as Terraform spells it
    resource_id: str  # what `terraform import` takes
    account: str
    region: str | None
    arn: str | None = None
    name: str | None = None
    keys: tuple[str, ...] = ()  # every id, the ARN too, by which a state or stack may know it
    tags: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""  # of its bulk description, without what moves alone
    built_in: str | None = None  # why it is nobody's to manage
    spans_regions: bool = False
    exposures: tuple[FoundExposure, ...] = ()
    # Kept only where a later call adds to it. It may hold secrets.
    raw: Any = field(default=None, repr=False, compare=False)
    shared_with: tuple[str, ...] = ()  # other accounts, whose code may hold it too
    is_sign: bool = False  # `built_in` rests on a tag or a name, which anyone can forge
    access: Mapping[str, Any] = field(default_factory=dict, repr=False)  # all that bears on it
    unread: str | None = None  # why a part of `access` is missing
    unserved: str | None = None  # the same, where the endpoint lacks the call
    twin_region: str | None = None  # where code holds one of the same name, which it may copy

    @property
    def is_exposed(self) -> bool:
        """Whether it is too dangerous for a sign of another owner to hide."""
        return any(one.severity.rank >= Severity.HIGH.rank for one in self.exposures)


@dataclass(slots=True)
class ListingResult:
    items: list[InventoryItem] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # the reason, by type
    unserved: dict[str, str] = field(default_factory=dict)  # those of them that the endpoint lacks
