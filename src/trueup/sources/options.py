"""`ScanOptions` says how one scan runs. A front builds it, and every source reads it."""

from collections.abc import Callable
from dataclasses import dataclass

from trueup.model.drift.finding import Tool
from trueup.model.estate.target import Target, TargetKind

# Called with a target and what is being done to it, or None when it is finished.
Progress = Callable[[str, str | None], None]


def no_progress(target: str, step: str | None) -> None:
    pass


@dataclass(frozen=True, slots=True)
class ScanOptions:
    engine: Tool | None = None
    jobs: int | None = None
    only: frozenset[str] | None = None  # targets; what earlier scans know of the others is kept
    quick: bool = False
    trigger: str = "manual"
    progress: Progress = no_progress
    written: frozenset[str] = frozenset()  # for a quick scan, the ids that events have named
    states_only: bool = False  # look for no code, and run none

    def wants(self, target: str) -> bool:
        return self.only is None or target in self.only

    def wants_any(self, kind: TargetKind) -> bool:
        return self.only is None or bool(self.named(kind))

    def named(self, kind: TargetKind) -> list[Target]:
        """The targets of one kind that are asked for by name."""
        return [target for target in map(Target.parse, self.only or ()) if target.kind is kind]
