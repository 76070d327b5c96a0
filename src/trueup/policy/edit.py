"""One difference as the assessors see it, and what they share in reading it.

A source makes an `Edit` from a difference before it is masked, and passes it to
`policy.assess.assess`.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from trueup.model.drift.assessment import Assessment, Stake
from trueup.model.paths import Steps

# Past this many elements, each is judged alone, so that the time stays linear. Alone, an element
# that only replaces a wider one counts as new access, which is the safe side.
_MOST_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Edit:
    """One difference, not yet masked. For an element, the steps lead to its list."""

    steps: Steps
    intended: Any
    live: Any
    is_element: bool = False
    intended_list: Any = None  # for an element, the whole list as it should be
    live_list: Any = None  # and as it is

    @property
    def is_in_a_long_list(self) -> bool:
        return (
            max(len(items_of(self.intended_list)), len(items_of(self.live_list))) > _MOST_COMPARED
        )

    def whole_values(self) -> tuple[Any, Any]:
        """The attribute as it should be and as it is. Of a long list, one more element will do."""
        if not self.is_element:
            return self.intended, self.live
        if not self.is_in_a_long_list:
            return self.intended_list or self.intended, self.live_list or self.live
        if not self.intended_list or not self.live_list:
            return self.intended, self.live
        other = next((item for item in self.live_list if item != self.live), None)
        return [other, self.intended], [other, self.live]

    def replacements(self) -> list[Any]:
        """For an element that came, those that went from its list; for one that went, the new."""
        if not self.is_element or None not in (self.intended, self.live) or self.is_in_a_long_list:
            return []
        intended, live = items_of(self.intended_list), items_of(self.live_list)
        others, own = (intended, live) if self.intended is None else (live, intended)
        held = set(map(repr, own))
        return [item for item in others if repr(item) not in held]


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def parsed(value: Any) -> Any:
    """The JSON document that a string holds, or else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def gravest(stakes: Iterable[Stake | None]) -> Stake | None:
    return min(filter(None, stakes), key=lambda stake: stake.rank, default=None)


def both_ways(forward: Stake | None, back: Stake | None, neither: Stake) -> Assessment:
    """Make an assessment of what the change puts at stake, and what its revert would."""
    if forward:
        return Assessment(forward, True, revert_stake=back)
    if back:
        return Assessment(back, False, revert_stake=back)
    return Assessment(neither, None)
