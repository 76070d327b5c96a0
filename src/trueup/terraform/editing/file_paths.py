"""Work out which files a call such as `file("${path.module}/config.yaml")` may read.

The path is not evaluated. What is plainly written is filled in, and the rest matches any name, so
there may be several candidates. A plan then shows which one the code really reads.
"""

import glob
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tree_sitter import Node

from trueup.model.estate.workspace import Workspace
from trueup.terraform import hcl
from trueup.terraform.engine.diagnostics import variable_files, variables_in
from trueup.terraform.hcl import syntax
from trueup.terraform.hcl.outline import code_files, outline

READING_FUNCTIONS = ("file", "templatefile", "read_terragrunt_config")
_ANY = "*"
_DEEPEST = 10

parsed = lru_cache(maxsize=128)(hcl.parse)


class FilePaths:
    """For the expressions in one file of a workspace's code."""

    def __init__(self, workspace: Workspace, file: Path, key: str | int | None = None) -> None:
        self._workspace = workspace
        self._file = file
        self._key = key  # the instance's `each.key`

    def named_by(self, node: Node) -> list[Path]:
        pattern = self._pattern(node, 0)
        if not pattern.strip("*/"):
            return []
        whole = os.path.join(glob.escape(str(self._workspace.directory)), pattern)  # noqa: PTH118
        matches = (Path(os.path.normpath(name)) for name in glob.glob(whole))  # noqa: PTH207
        return sorted(path for path in matches if path.is_file())

    def all_read(self) -> Iterator[Path]:
        source = self._file.read_bytes()
        if not any(f"{name}(".encode() in source for name in READING_FUNCTIONS):
            return
        body = parsed(source, self._file)
        tops = [*(a.node for a in body.attributes.values()), *(b.node for b in body.blocks)]
        for call in (node for top in tops for node in syntax.descendants(top, "function_call")):
            function, arguments = syntax.call(call)
            if function in READING_FUNCTIONS and arguments:
                yield from self.named_by(arguments[0])

    def _pattern(self, node: Node, depth: int) -> str:
        node = syntax.core(node)
        function, arguments = syntax.call(node)
        if depth > _DEEPEST:
            return _ANY
        if isinstance(written := hcl.literal(node), str) and node.type == "string_lit":
            return glob.escape(written)
        if node.type == "template_expr":
            pieces = hcl.parts(hcl.parts(node)[0])[1:-1]
            return "".join(self._piece(piece, depth) for piece in pieces)
        if function in ("abspath", "pathexpand") and arguments:
            return self._pattern(arguments[0], depth + 1)
        if function == "format" and arguments:
            template, *filled = (self._pattern(argument, depth + 1) for argument in arguments)
            for text in filled:
                template = template.replace("%s", text, 1)
            return template
        if function == "find_in_parent_folders" and arguments:
            name = str(hcl.literal(arguments[0]))
            above = (folder / name for folder in self._workspace.directory.parents)
            return glob.escape(str(next((path for path in above if path.exists()), name)))
        return self._named(hcl.text_of(node), depth)

    def _piece(self, piece: Node, depth: int) -> str:
        if piece.type == "template_literal":
            return glob.escape(hcl.text_of(piece))
        inner = [part for part in hcl.parts(piece) if part.type == "expression"]
        return self._pattern(inner[0], depth + 1) if inner else _ANY

    def _named(self, text: str, depth: int) -> str:
        workspace = self._workspace
        kind, _, name = text.partition(".")
        if kind == "local" and (node := self._local(name)):
            return self._pattern(node, depth + 1)
        known = {
            "path.module": self._file.parent,
            "get_parent_terragrunt_dir()": self._file.parent,
            **dict.fromkeys(("path.root", "path.cwd", "get_terragrunt_dir()"), workspace.directory),
            "terraform.workspace": workspace.name,
            "each.key": self._key,
        }
        value = self._variable(name) if kind == "var" else known.get(text)
        return glob.escape(str(value)) if isinstance(value, str | Path) else _ANY

    def _local(self, name: str) -> Node | None:
        is_terragrunt = self._file.suffix == ".hcl"
        for file in [self._file] if is_terragrunt else code_files(self._file.parent):
            blocks = (
                [] if file.suffix == ".json" else parsed(file.read_bytes(), file).named("locals")
            )
            for block in blocks:
                if name in block.body.attributes:
                    return block.body.attributes[name].node
        return None

    def _variable(self, name: str) -> object:
        workspace = self._workspace
        if self._file.parent != workspace.directory:
            return None
        values = dict(outline(workspace.directory).defaults)
        for file in variable_files(workspace):
            values |= variables_in(file)
        return (values | dict(workspace.variables)).get(name)
