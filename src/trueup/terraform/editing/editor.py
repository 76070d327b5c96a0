"""Find blocks and variables in a workspace's code, and collect edits to it in memory.

`CodeEditor.splice` refuses a file that other code shares, since one plan could not prove the edit.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.refusal import UnsafeEditError as UnsafeEditError
from trueup.model.text import join_truncated
from trueup.terraform import hcl
from trueup.terraform.editing.file_paths import FilePaths, parsed
from trueup.terraform.engine.diagnostics import variable_files, variables_in
from trueup.terraform.engine.environment import settings_starting
from trueup.terraform.hcl import edit
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.terraform.hcl.own_code import is_downloaded
from trueup.terraform.terragrunt.units import unit_of

_TAKES_COMMENTS = (".tf", ".tofu", ".tfvars", ".hcl", ".yaml", ".yml")


class SharedCode:
    """Which workspaces read each folder of code, and each variable file or data file."""

    def __init__(self, workspaces: Sequence[Workspace]) -> None:
        """The workspaces are read only when an edit is first drafted."""
        self._workspaces = workspaces

    def readers_of(self, file: Path) -> list[str]:
        if file.suffix in (".tf", ".tofu"):
            readers = [*self._readers.get(file.parent, ()), *self._readers.get(file, ())]
        elif ".tfvars" in file.suffixes:
            readers = self._readers.get(file, [])
        else:
            readers = [*self._readers.get(file, ()), *self._data_readers.get(file, ())]
        return list(dict.fromkeys(readers))

    @cached_property
    def _readers(self) -> dict[Path, list[str]]:
        readers: dict[Path, list[str]] = {}
        for workspace in self._workspaces:
            folders = _code_folders(workspace)
            links = (file for folder in folders for file in code_files(folder) if file.is_symlink())
            files = [*variable_files(workspace), *_unit_files(workspace), *links]
            for path in {*folders, *files, *(file.resolve() for file in files)}:
                readers.setdefault(path, []).append(workspace.target)
        return readers

    @cached_property
    def _data_readers(self) -> dict[Path, list[str]]:
        readers: dict[Path, list[str]] = {}
        for workspace in self._workspaces:
            code = (file for folder in _code_folders(workspace) for file in code_files(folder))
            for file in (*code, *_unit_files(workspace)):
                with suppress(hcl.HclError):  # JSON, or code that no engine could plan either
                    for path in FilePaths(workspace, file).all_read():
                        for name in {path, path.resolve()}:
                            readers.setdefault(name, []).append(workspace.target)
        return readers


def _code_folders(workspace: Workspace) -> list[Path]:
    source = unit_of(workspace).folder if workspace.engine is Tool.TERRAGRUNT else None
    tops = (top for top in (workspace.directory, source) if top and top.is_dir())
    return [folder for top in tops for folder in local_modules(top)]


def _unit_files(workspace: Workspace) -> list[Path]:
    """A Terragrunt unit's own file, and then those that it includes."""
    if workspace.engine is not Tool.TERRAGRUNT:
        return []
    return [file for file in unit_of(workspace).files if file.is_file()]


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: Path
    source: bytes
    module: str  # the dotted call path, empty for the root
    is_downloaded: bool = False


class CodeEditor:
    """Keeps edited files in memory, and reads them from there. Nothing is written."""

    def __init__(
        self, workspace: Workspace, modules: Mapping[str, Path], shared: SharedCode
    ) -> None:
        self.workspace = workspace
        self._modules = modules
        self._shared = shared
        self._originals: dict[Path, bytes] = {}
        self._edited: dict[Path, bytes] = {}
        self._listed: dict[str, list[Path]] = {}

    def resource(self, config_address: str) -> tuple[SourceFile, hcl.Block]:
        *calls, kind, name = config_address.split(".")
        return self.block(".".join(calls[1::2]), "resource", kind, name)

    def call_of(self, module: str) -> tuple[SourceFile, hcl.Block]:
        parent, _, name = module.rpartition(".")
        return self.block(parent, "module", name)

    def block(self, module: str, block_type: str, *labels: str) -> tuple[SourceFile, hcl.Block]:
        found = [pair for pair in self.blocks(module, block_type) if pair[1].labels == labels]
        name = f"{block_type} {'.'.join(labels)}"
        if not found:
            raise UnsafeEditError(f"{name} is in no HCL file; trueup does not edit JSON")
        if len(found) > 1:
            raise self.unsafe(found[-1][0], found[-1][1].node, f"this overrides {name}")
        return found[0]

    def blocks(self, module: str, block_type: str) -> Iterator[tuple[SourceFile, hcl.Block]]:
        if module not in self._listed:
            folder = self._modules.get(module)
            self._listed[module] = code_files(folder, self.workspace.engine) if folder else []
        for path in self._listed[module]:
            if path.suffix != ".json":
                file = self.file(path, module)
                yield from ((file, block) for block in parsed(file.source, path).named(block_type))

    def local(self, file: SourceFile, node: Node | int, name: str) -> tuple[SourceFile, Node]:
        if file.path.suffix == ".hcl":  # Terragrunt's locals belong to their file
            blocks = [(file, block) for block in parsed(file.source, file.path).named("locals")]
        else:
            blocks = list(self.blocks(file.module, "locals"))
        for origin, block in blocks:
            if name in block.body.attributes:
                return origin, block.body.attributes[name].node
        raise self.unsafe(file, node, f"local.{name} is in no HCL file")

    def variable(self, module: str, name: str) -> hcl.Block:
        file, variable = self.block(module, "variable", name)
        sensitive = variable.body.attributes.get("sensitive")
        if sensitive and sensitive.text != "false":
            raise self.unsafe(file, variable.node, f"var.{name} is sensitive")
        return variable

    def variable_file(self, name: str) -> SourceFile | None:
        """The file that gives a variable of the root module its value, if one does."""
        origin, variable = self.block("", "variable", name)
        if name in self.workspace.variables:
            raise self.unsafe(origin, variable.node, f"var.{name} is set in trueup.yaml")
        files = reversed(variable_files(self.workspace))
        return next((self.file(path, "") for path in files if name in variables_in(path)), None)

    def terragrunt_files(self) -> list[SourceFile]:
        paths = [] if self.workspace.stack_unit else _unit_files(self.workspace)
        return [self.file(path, "") for path in paths]

    def default_of(self, name: str) -> tuple[SourceFile, Node]:
        """The default of a root variable that no file sets."""
        origin, variable = self.block("", "variable", name)
        if self.workspace.is_wrapped:
            raise self.unsafe(
                origin, variable.node, f"var.{name} is set by the stack; edit it there"
            )
        from_env = f"TF_VAR_{name}" in settings_starting(self.workspace, "TF_VAR_")
        if from_env or "default" not in variable.body.attributes:
            raise self.unsafe(origin, variable.node, f"var.{name} is set outside the code")
        return origin, variable.body.attributes["default"].node

    def splice(self, file: SourceFile, node: Node | int, *splices: edit.Splice) -> None:
        """Blocks and nodes that were read from the file before this are out of date after it."""
        if why := self.why_shared(file):
            raise self.unsafe(file, node, why)
        self._edited[file.path] = edit.spliced(file.source, splices)

    @property
    def pending(self) -> dict[Path, bytes]:
        """The files as the splices so far leave them."""
        return dict(self._edited)

    def resume(self, pending: Mapping[Path, bytes]) -> None:
        """Take back the splices that were made since `pending` was read."""
        self._edited = dict(pending)

    def check_new(self, path: Path) -> None:
        if why := self.why_shared(SourceFile(path, b"", "")):
            raise UnsafeEditError(f"{self.shown(path)}: {why}")

    def edits(self, comment: str | None = None) -> dict[Path, bytes]:
        """What is pending, with the comment above each first change. It is then forgotten."""
        edited, self._edited = self._edited, {}
        for path, content in edited.items():
            if not comment or path.suffix not in _TAKES_COMMENTS:
                continue
            pairs = enumerate(zip(content, self._originals[path], strict=False))
            first = next((at for at, (new, old) in pairs if new != old), len(content))
            edited[path] = edit.spliced(content, [edit.comment_above(content, first, str(comment))])
        return edited

    def place(self, file: SourceFile, node: Node | int) -> str:
        """`node` may be a line's number."""
        name = self.shown(file.path)
        if file.is_downloaded:
            name = f"module {file.module or 'of this unit'}, {file.path.name}"
        return f"{name}:{node if isinstance(node, int) else node.start_point[0] + 1}"

    def unsafe(self, file: SourceFile, node: Node | int, why: str) -> UnsafeEditError:
        error = UnsafeEditError(f"{self.place(file, node)}: {why}")
        error.in_download = file.is_downloaded
        return error

    def shown(self, path: Path) -> str:
        return os.path.relpath(path, self.workspace.root)

    def why_shared(self, file: SourceFile) -> str | None:
        """Why an edit to the file would reach further than a plan of this workspace can show."""
        if file.is_downloaded:
            return "the module is downloaded, so its code is not yours to edit"
        if file.path.is_symlink():
            return "this file is a link, which other code may share"
        calls = [key for key, folder in self._modules.items() if folder == file.path.parent]
        if file.path.suffix in (".tf", ".tofu") and len(calls) > 1:
            return f"this module is shared: it is called as {join_truncated(calls)}"
        users = [
            name for name in self._shared.readers_of(file.path) if name != self.workspace.target
        ]
        return f"this file is shared with {join_truncated(users)}" if users else None

    def file(self, path: Path, module: str) -> SourceFile:
        if path not in self._originals:
            self._originals[path] = path.read_bytes()
        source = self._edited.get(path, self._originals[path])
        return SourceFile(path, source, module, is_downloaded(path))
