"""Find blocks and variables in a workspace's code, and collect edits to it in memory.

`CodeEditor.splice` refuses a file that other code shares, since one plan could not prove the edit.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from tree_sitter import Node

from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.refusal import UnsafeEditError as UnsafeEditError
from trueup.model.text import join_truncated
from trueup.terraform import hcl
from trueup.terraform.engine.diagnostics import variable_files
from trueup.terraform.hcl import edit
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.terraform.hcl.own_code import is_downloaded

_parsed = lru_cache(maxsize=128)(hcl.parse)


class SharedCode:
    """Which workspaces read each folder of code and each variable file."""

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
                file = self._file(path, module)
                yield from ((file, block) for block in _parsed(file.source, path).named(block_type))

    def local(self, file: SourceFile, node: Node, name: str) -> tuple[SourceFile, Node]:
        for origin, block in self.blocks(file.module, "locals"):
            if name in block.body.attributes:
                return origin, block.body.attributes[name].node
        raise self.unsafe(file, node, f"local.{name} is in no HCL file")

    def variable(self, module: str, name: str) -> hcl.Block:
        file, variable = self.block(module, "variable", name)
        sensitive = variable.body.attributes.get("sensitive")
        if sensitive and sensitive.text != "false":
            raise self.unsafe(file, variable.node, f"var.{name} is sensitive")
        return variable

    def root_value(self, name: str) -> tuple[SourceFile, Node]:
        """Where a variable of the root module gets its value."""
        origin, variable = self.block("", "variable", name)
        if name in self.workspace.variables:
            raise self.unsafe(origin, variable.node, f"var.{name} is set in trueup.yaml")
        for file in (self._file(path, "") for path in reversed(variable_files(self.workspace))):
            if file.path.suffix == ".json":
                if f'"{name}"'.encode() in file.source:
                    raise UnsafeEditError(f"{self.shown(file.path)}: trueup does not edit JSON")
            elif entry := _parsed(file.source, file.path).attributes.get(name):
                return file, entry.node
        from_env = f"TF_VAR_{name}" in {**os.environ, **self.workspace.env}
        if from_env or "default" not in variable.body.attributes:
            raise self.unsafe(origin, variable.node, f"var.{name} is set outside the code")
        return origin, variable.body.attributes["default"].node

    def splice(self, file: SourceFile, node: Node, *splices: edit.Splice) -> None:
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
        for path, content in edited.items() if comment else ():
            pairs = enumerate(zip(content, self._originals[path], strict=False))
            first = next((at for at, (new, old) in pairs if new != old), len(content))
            edited[path] = edit.spliced(content, [edit.comment_above(content, first, str(comment))])
        return edited

    def unsafe(self, file: SourceFile, node: Node, why: str) -> UnsafeEditError:
        name = self.shown(file.path)
        if file.is_downloaded:
            name = f"module {file.module or 'of this unit'}, {file.path.name}"
        error = UnsafeEditError(f"{name}:{node.start_point[0] + 1}: {why}")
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

    def _file(self, path: Path, module: str) -> SourceFile:
        if path not in self._originals:
            self._originals[path] = path.read_bytes()
        source = self._edited.get(path, self._originals[path])
        return SourceFile(path, source, module, is_downloaded(path))
