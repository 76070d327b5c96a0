"""What a search of the code found: the workspaces to plan, and the folders that cannot be."""

from dataclasses import dataclass, field

from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.estate.workspace import Workspace


@dataclass(slots=True)
class Discovery:
    workspaces: list[Workspace] = field(default_factory=list)
    others: list[Coverage] = field(default_factory=list)  # what cannot be planned, and why

    @property
    def failed(self) -> list[Coverage]:
        return [entry for entry in self.others if entry.status is CoverageStatus.FAILED]
