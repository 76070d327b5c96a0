"""What one look at a target really read. Only this can resolve a finding.

A source adds a `Reading` for each resource that it reads. The scan then asks the `Proof` about each
earlier finding that was not raised again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from trueup.model.drift.finding import Finding
from trueup.model.estate.cloud_object import CloudObject, ObjectIndex


class Seen(Enum):
    COMPARED = auto()  # read from the cloud, and held against the code
    GONE = auto()  # looked for in the cloud, and not there
    NOT_READ = auto()  # the code or the state has it, and this look cannot speak for the cloud


@dataclass(frozen=True, slots=True)
class Reading:
    seen: Seen
    cloud_object: CloudObject | None
    account: str | None = None
    is_held: bool = True  # False for an object that has left the code and the state


@dataclass(slots=True)
class Proof:
    """It starts empty, so a source that says nothing resolves nothing."""

    is_whole: bool = False  # the addresses are all that the code and the state hold
    by_address: dict[str, Reading] = field(default_factory=dict)
    by_object: ObjectIndex[Reading] = field(default_factory=ObjectIndex)
    listed_types: set[str] = field(default_factory=set)  # by an inventory, to the last page
    children_read_on: set[str] = field(default_factory=set)  # ids of parents that have no plan
    gone: frozenset[str] = frozenset()  # ids of findings whose objects AWS no longer lists
    gaps: list[Callable[[Finding], bool]] = field(default_factory=list)  # findings left in doubt

    def add(self, address: str | None, reading: Reading) -> None:
        """`address` is None for an object that no address stands for."""
        if address is not None:
            self.by_address[address] = reading
        self.by_object.add(reading.cloud_object, reading)
