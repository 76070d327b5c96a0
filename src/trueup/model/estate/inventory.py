"""What a listing found in the cloud.

`aws/inventory` makes these values, and `sources/inventory` turns the items that no code holds into
findings.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.model.drift.finding import Severity


@dataclass(frozen=True, slots=True)
class FoundExposure:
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
