"""A `Selection` names the resources that a quick scan must read again from the cloud."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

from trueup.aws.cloudtrail.records import named_ids
from trueup.aws.inventory.digests import BulkReader
from trueup.model.estate.target import Place
from trueup.sources.workspaces.quick.fingerprint import HeldResource
from trueup.terraform.plan.document import config_address

_MOST_TARGETS = 500
_OWN_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]$')
DELAY = timedelta(minutes=20)  # CloudTrail delivers in about five
_CLOCK_SKEW = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Selection:
    held: Mapping[str, HeldResource]  # all that the state holds
    unsettled: frozenset[str]  # those whose state cannot stand in for the cloud
    chosen: frozenset[str] = frozenset()
    blocks: frozenset[str] = frozenset()  # planned whole, since they may gain instances

    @property
    def targets(self) -> list[str]:
        return sorted(self.blocks | {a for a in self.chosen if _block(a) not in self.blocks})

    @property
    def is_most(self) -> bool:
        """Whether a full plan would cost little more."""
        return len(self.chosen) > min(len(self.held) // 2, _MOST_TARGETS)

    def unread_ids(self) -> dict[str, set[str]]:
        """By type, those that the engine may plan as dependencies, and need not read."""
        ids: dict[str, set[str]] = {}
        for resource in self.held.values():
            ids.setdefault(resource.type, set()).add(resource.id)
        for address in self.chosen:
            ids[self.held[address].type].discard(self.held[address].id)
        return ids

    def including(self, addresses: Iterable[str]) -> Self:
        """Also with the unsettled resources that bear on these, or that these may put right."""
        chosen = self.chosen.union(addresses)
        chosen |= self._dependents(chosen & self.unsettled) & self.unsettled
        needed = {block for address in chosen for block in self.held[address].depends_on}
        return replace(
            self, chosen=chosen | {a for a in self.unsettled if config_address(a) in needed}
        )

    def including_dependents(self, addresses: Collection[str]) -> Self:
        dependents = self._dependents(addresses)
        whole = replace(self, blocks=self.blocks.union(map(_block, dependents)))
        return whole.including(dependents)

    def _dependents(self, addresses: Collection[str]) -> set[str]:
        blocks = set(map(config_address, addresses))
        return {
            a for a, resource in self.held.items() if not blocks.isdisjoint(resource.depends_on)
        }


def _block(address: str) -> str:
    """Within its own instance of a module."""
    return _OWN_KEY.sub("", address)


@dataclass(frozen=True, slots=True)
class Writes:
    times: dict[str, list[datetime]]  # by each id or name in a call
    is_complete: bool = True

    def name(self, names: Collection[str], since: datetime, until: datetime | None = None) -> bool:
        """Whether a write in this span names any of these."""
        return any(
            time >= since - _CLOCK_SKEW and (until is None or time <= until + _CLOCK_SKEW)
            for name in names
            for time in self.times.get(name, ())
        )


def writes_in(bulk: BulkReader, places: Collection[Place], checked_at: datetime) -> Writes | None:
    """None if CloudTrail cannot be read."""
    times: dict[str, list[datetime]] = {}
    is_complete = True
    for place in sorted({*places, *(Place(account, None) for account, _ in places)}, key=str):
        history = bulk.events(*place, checked_at - DELAY)
        if history is None:
            return None
        is_complete &= history.complete
        for record in history.records:
            for name in named_ids(record):
                times.setdefault(name, []).append(datetime.fromisoformat(record["eventTime"]))
    return Writes(times, is_complete) if places else None
