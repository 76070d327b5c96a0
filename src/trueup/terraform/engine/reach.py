"""`reach_of` reads a workspace's code to tell whether a plan may write, and to which paths."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.diagnostics import variable_files
from trueup.terraform.engine.environment import settings_starting
from trueup.terraform.hcl.outline import code_files

# Of all that a plan runs, only data sources are apt to write files, and not those of a cloud's
# own provider. In JSON the type is not told apart.
_MAY_WRITE = re.compile(
    rb'\b(data|ephemeral)\s+"?(?!aws_|azurerm_|google_|terraform_)\w+"?\s+"?[\w-]+"?\s*\{'
    rb'|"data"\s*:\s*[{\[]'
)
_ABSOLUTE = re.compile(rb"abspath\s*\(|path\.cwd")
_STRING = re.compile(rb'(?<=["}])[\w./@+~ -]{1,400}(?=\\?"|\$\{)')


@dataclass(frozen=True, slots=True)
class Reach:
    workspace: Workspace
    code: dict[Path, bytes]  # by module

    @property
    def may_write(self) -> bool:
        return any(map(_MAY_WRITE.search, self.code.values()))

    @property
    def uses_absolute_paths(self) -> bool:
        return any(map(_ABSOLUTE.search, self.code.values()))

    def named_paths(self) -> set[Path]:
        """Where the strings in the code and in its variables would lead."""
        workspace = self.workspace
        values = [*workspace.variables.values()]
        values += settings_starting(workspace, "TF_VAR_").values()
        given = [file.read_bytes() for file in variable_files(workspace)]
        given += [os.fsencode(f'"{value}"') for value in values]
        named = named_paths(given, [workspace.directory])
        for folder, text in self.code.items():
            named |= named_paths([text], {folder, workspace.directory})
        return named


def reach_of(workspace: Workspace, modules: Iterable[Path]) -> Reach:
    code = {
        folder: b"\n".join(file.read_bytes() for file in code_files(folder, workspace.engine))
        for folder in modules
    }
    return Reach(workspace, code)


def named_paths(texts: Iterable[bytes], folders: Iterable[Path]) -> set[Path]:
    """Where each plain piece of a string would lead from each folder. Most lead nowhere."""
    pieces = {piece for text in texts for piece in _pieces(text)}
    return {Path(os.path.normpath(folder / piece)) for folder in folders for piece in pieces}


def _pieces(text: bytes) -> Iterator[str]:
    for found in _STRING.finditer(text):
        piece = os.fsdecode(found[0])
        if text[found.start() - 1] == ord("}"):
            piece = piece.lstrip("/")
        if not piece.startswith("/") and (piece.strip("./ ") or ".." in piece):
            yield piece
