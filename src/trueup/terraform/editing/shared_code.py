"""Which workspaces read each folder of code and each variable file."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.diagnostics import variable_files
from trueup.terraform.hcl.outline import local_modules


class SharedCode:
    def __init__(self, workspaces: Sequence[Workspace]) -> None:
        """The workspaces are read only when an edit is first drafted."""
        self._workspaces = workspaces

    def readers_of(self, file: Path) -> list[str]:
        return self._readers.get(file.parent if file.suffix in (".tf", ".tofu") else file, [])

    @cached_property
    def _readers(self) -> dict[Path, list[str]]:
        readers: dict[Path, list[str]] = {}
        for workspace in self._workspaces:
            for path in (*variable_files(workspace), *local_modules(workspace.directory)):
                readers.setdefault(path, []).append(workspace.target)
        return readers
