"""The result of `trueup gate`: what an apply would do to changes made outside the code."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from trueup.model.drift.finding import Finding

UNDECIDED, KEPT = 2, 3


class Effect(StrEnum):
    OVERWRITES = "overwrites"
    REMOVES = "removes"
    RECREATES = "recreates"
    DESTROYS = "destroys"  # the resource goes or is replaced, and the change with it


@dataclass(frozen=True, slots=True)
class UndoneDrift:
    finding: Finding  # with only the changes that the apply undoes
    effect: Effect
    kept_because: str | None  # None if nobody has decided
    is_stored: bool  # whether `trueup show` knows its id


@dataclass(frozen=True, slots=True)
class GateResult:
    at: datetime
    workspaces: tuple[str, ...]
    undone: tuple[UndoneDrift, ...]
    caveats: tuple[tuple[str, str], ...]  # a workspace, and what cannot be told of it

    @property
    def exit_code(self) -> int:
        if any(drift.kept_because for drift in self.undone):
            return KEPT
        return UNDECIDED if self.undone else 0
