"""Which workspaces use which modules and states. `scan.module_graph.build_graph` makes one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Module:
    source: str  # a path relative to the scanned folder, or an address without its ref
    version: str | None = None  # the installed version if known, else the constraint or git ref
    folder: Path | None = field(default=None, compare=False)  # for a local module
    is_computed: bool = False  # the source is an expression, so it could be any module

    @property
    def label(self) -> str:
        return f"{self.source} @ {self.version}" if self.version else self.source


@dataclass(frozen=True, slots=True)
class ModuleEdge:
    caller: Module | None  # None for the workspace itself
    module: Module


@dataclass(frozen=True, slots=True)
class StateLink:
    reader: str
    source: str  # a workspace's target or, if none here has that state, where the state is
    is_workspace: bool


@dataclass(frozen=True, slots=True)
class ModuleGraph:
    calls: Mapping[str, tuple[ModuleEdge, ...]]  # for every workspace, at any depth
    links: tuple[StateLink, ...] = ()
    inputs: Mapping[str, frozenset[Path]] = field(
        default_factory=dict
    )  # files and folders it reads
    gaps: tuple[str, ...] = ()  # what could not be followed

    def readers_of(self, targets: set[str]) -> set[str]:
        """The targets, and all that read their state, directly or not."""
        readers: dict[str, list[str]] = {}
        for link in self.links:
            readers.setdefault(link.source, []).append(link.reader)
        found, waiting = set(targets), list(targets)
        while waiting:
            new = set(readers.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found
