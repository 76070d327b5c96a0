"""Owners that cannot be asked just now. They may hold what looks unmanaged or attached.

A new finding that one of them could own is withheld, and the coverage says so.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from trueup.model.clock import format_duration, now
from trueup.model.drift.finding import Finding
from trueup.model.drift.scan import NOT_MENDABLE, Gap
from trueup.model.estate.cloud_object import InventoryItem
from trueup.model.estate.target import Target
from trueup.model.text import printable, truncate
from trueup.project import Project
from trueup.store.estate import targets

_LONGEST_APPLY = timedelta(hours=2)
_CLOCK_SLACK = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class UnreadOwner:
    """Each limit is empty or None where it is not known."""

    target: str
    accounts: frozenset[str] = frozenset()
    families: frozenset[str] | None = None  # of the children that it can declare
    may_own_resources: bool = True  # False where it is unread only because it was not asked for
    regions: frozenset[str] = frozenset()  # it can also own what is global
    types: frozenset[str] | None = None  # as the inventory names them
    is_applying: bool = False  # it was read, and an apply may be making what it does not yet hold
    is_mendable: bool = True

    @property
    def reason(self) -> str:
        if self.is_applying:
            return f"an apply is running on {self.target}"
        return f"{self.target} could not be read"

    @property
    def gaps(self) -> tuple[Gap, ...]:
        if self.is_applying or not self.is_mendable:
            return NOT_MENDABLE
        return (Gap(self.target, "Scan that target, and mend it if that fails."),)

    def may_use(self, account: str | None, region: str | None) -> bool:
        in_account = not self.accounts or account in self.accounts
        in_region = not self.regions or region is None or region in self.regions
        return in_account and in_region

    def may_own(self, item: InventoryItem) -> bool:
        region = None if item.spans_regions else item.region
        of_its_type = self.types is None or item.resource_type in self.types
        return of_its_type and self.may_use(item.account, region)

    def may_declare(self, finding: Finding) -> bool:
        family = finding.child.family if finding.child else None
        of_its_family = self.families is None or family in self.families
        return of_its_family and self.may_use(finding.account, finding.region)


@dataclass(frozen=True, slots=True)
class StateLock:
    """A lock that someone holds on a state. Backends do not all say who, why or since when."""

    who: str | None = None
    since: datetime | None = None
    is_for_a_plan: bool = False  # a plan takes the lock too, and changes nothing

    @property
    def looks_abandoned(self) -> bool:
        """A lock from the future would never grow old, so it counts as abandoned too."""
        return self.since is not None and not -_CLOCK_SLACK < now() - self.since < _LONGEST_APPLY

    @property
    def is_applying(self) -> bool:
        return not (self.is_for_a_plan or self.looks_abandoned)

    def __str__(self) -> str:
        who = truncate(printable(self.who), 80) if self.who else "someone"
        said = f"{who} holds its state's lock"
        if self.since:
            said = f"{who} has held its state's lock for {format_duration(now() - self.since)}"
        if self.looks_abandoned:
            said += ", so it looks abandoned; if no apply is running, `force-unlock` it"
        return said


def unread_owners(project: Project, names: Iterable[str]) -> list[UnreadOwner]:
    """A stack is in the place that it is named after; others are where their last claims were."""
    return [_unread_owner(project, name) for name in names]


def _unread_owner(project: Project, name: str) -> UnreadOwner:
    target = Target.parse(name)
    with project.store.read() as connection:
        accounts = {target.account} if target.account else targets.accounts_of(connection, name)
    regions = frozenset([target.region] if target.region else [])
    return UnreadOwner(name, frozenset(accounts), regions=regions)
