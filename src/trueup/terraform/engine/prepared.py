"""A session on a module that a wrapper, Terragrunt or Atmos, has prepared in a private folder.

Findings and edits must name the user's own files. So the session is told which prepared folder is
a copy of which folder of the user's, and translates between the two.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from trueup.integrations.private_folder import PrivateFolder
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.session import EngineError, EngineSession
from trueup.terraform.engine.shadow_tree import ShadowTree


@dataclass(frozen=True, slots=True)
class Prepared:
    workspace: Workspace  # its `directory` is the private one
    copies: Mapping[Path, Path]  # the prepared folders, by the user's that they stand for
    why_no_plan: str | None = None  # its state can be read, but a plan of it would mislead


class PreparedSession(EngineSession):
    def __init__(
        self, prepared: Prepared, edits: Mapping[Path, bytes], private: PrivateFolder, home: Path
    ) -> None:
        copies = prepared.copies
        moved = {_copy_of(file, copies): content for file, content in edits.items()}
        if stray := next((file for file in moved if not file.is_relative_to(private.path)), None):
            raise EngineError(f"{stray} is not part of the module that is prepared for this plan")
        self._originals = {copy: original for original, copy in copies.items()}
        self._why_no_plan = prepared.why_no_plan
        super().__init__(prepared.workspace, moved, private)
        self.files.shadow = _TranslatingShadow(self.shadow.of(Path("/")), copies)
        self.home = home

    def modules(self) -> dict[str, Path]:
        return {key: self._originals.get(copy, copy) for key, copy in super().modules().items()}

    def run(self, *arguments: str) -> bytes:
        if self._why_no_plan and arguments[0] == "plan":
            raise EngineError(self._why_no_plan)
        return super().run(*arguments)


class _TranslatingShadow(ShadowTree):
    """Takes a path in the user's module to mean its prepared copy."""

    def __init__(self, base: Path, copies: Mapping[Path, Path]) -> None:
        super().__init__(base)
        self._copies = copies

    def of(self, real: Path) -> Path:
        return super().of(_copy_of(real, self._copies))

    def open_folder(self, real: Path) -> Path:
        return super().open_folder(_copy_of(real, self._copies))


def _copy_of(path: Path, copies: Mapping[Path, Path]) -> Path:
    if path in copies:
        return copies[path]
    return copies[path.parent] / path.name if path.parent in copies else path
