"""What a listing found in the cloud."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.model.finding import Severity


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


@dataclass(slots=True)
class ListingResult:
    items: list[InventoryItem] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # the reason, by type
    unserved: dict[str, str] = field(default_factory=dict)  # those of them that the endpoint lacks
