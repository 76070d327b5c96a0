"""Parse HCL into blocks and arguments, each with its range of bytes.

`parse` gives a file's `Body`. Pass the ranges to `hcl.edit` to change the file, or use
`hcl.outline` to read a whole module. Nothing is evaluated: `literal` reads only values that are
written out, and anything else needs a plan.
"""

import json
import re
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tree_sitter_hcl
from cachetools import LRUCache, cached
from tree_sitter import Language, Node, Parser

from trueup.model.errors import TrueupError

NOT_LITERAL: Any = object()
_HCL = Language(tree_sitter_hcl.language())
_DEEPEST = 100
_CHUNK = 4096
_MOST_BYTES_KEPT = 2**18  # of source, whose tree takes far more
_LEAST_SIZE = 256
_EXPONENT = re.compile(rb"(?<=\d)[eE][-+]?(?=\d+\b)")
_WRAPPERS = ("expression", "literal_value", "collection_value")


class HclError(TrueupError):
    pass


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    text: str  # the value as written
    line: int
    start: int
    end: int
    value_start: int
    value_end: int
    node: Node  # the value


@dataclass(frozen=True, slots=True)
class Block:
    type: str
    labels: tuple[str, ...]
    body: "Body"
    line: int
    start: int
    end: int
    node: Node


class Body:
    """Read one level at a time, so nesting that nobody asks about costs nothing."""

    def __init__(self, parent: Node) -> None:
        self.size = parent.end_byte - parent.start_byte
        self._items = [
            item
            for body in parent.named_children
            if body.type == "body"
            for item in body.named_children
        ]

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        found = (_attribute(item) for item in self._items if item.type == "attribute")
        return {attribute.name: attribute for attribute in found}

    @cached_property
    def blocks(self) -> list[Block]:
        return [_block(item) for item in self._items if item.type == "block"]

    def named(self, block_type: str) -> list[Block]:
        return [block for block in self.blocks if block.type == block_type]


# A scan asks several things of each file, and workspaces often have files in common.
@cached(
    LRUCache(_MOST_BYTES_KEPT, getsizeof=lambda body: body.size + _LEAST_SIZE),
    key=lambda source, _: source,
    lock=threading.Lock(),
)
def parse(source: bytes, path: Path, /) -> Body:
    root = Parser(_HCL).parse(source).root_node
    if root.has_error and _EXPONENT.search(source):
        root = _parse_with_exponents(source)
    if root.has_error:
        broken = root
        while inner := next((child for child in broken.children if child.has_error), None):
            broken = inner
        raise HclError(f"{path}:{_line(broken)}: this is not valid HCL")
    return Body(root)


def _parse_with_exponents(source: bytes) -> Node:
    """The grammar refuses `1e3`. So it is shown `103`, and its nodes then read the real text."""
    shown = _EXPONENT.sub(lambda found: b"0" * len(found[0]), source)
    tree = Parser(_HCL).parse(lambda offset, _: shown[offset : offset + _CHUNK])
    shown = source
    return tree.root_node


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _attribute(node: Node) -> Attribute:
    value = next(child for child in node.named_children if child.type == "expression")
    return Attribute(
        text_of(node.named_children[0]),
        text_of(value),
        _line(node),
        node.start_byte,
        node.end_byte,
        value.start_byte,
        value.end_byte,
        value,
    )


def _block(node: Node) -> Block:
    kind, *labels = (
        text_of(child).strip('"')
        for child in node.named_children
        if child.type in ("identifier", "string_lit")
    )
    return Block(kind, tuple(labels), Body(node), _line(node), node.start_byte, node.end_byte, node)


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def items(node: Node) -> list[Node]:
    """The items of a list that is written out, or none."""
    listed = unwrapped(node)
    return [p for p in parts(listed) if p.type == "expression"] if listed.type == "tuple" else []


def entries(node: Node) -> dict[str, Node]:
    """The values of a map that is written out, by key. Computed keys are left out."""
    found = {}
    for element in parts(unwrapped(node)):
        if element.type == "object_elem":
            key, value = parts(element)
            bare = unwrapped(key).type == "variable_expr" and not text_of(key).startswith("(")
            name = text_of(key) if bare else literal(key)
            if name is not NOT_LITERAL:
                found[str(name)] = value
    return found


def literal(node: Node, depth: int = 0) -> Any:
    """The value of a plain string, number, bool or null, or of a list or map of those."""
    node = unwrapped(node)
    if depth > _DEEPEST:
        return NOT_LITERAL
    if node.type == "tuple":
        listed = [literal(item, depth + 1) for item in items(node)]
        return NOT_LITERAL if NOT_LITERAL in listed else listed
    if node.type == "object":
        mapped = {key: literal(value, depth + 1) for key, value in entries(node).items()}
        whole = len(mapped) == sum(part.type == "object_elem" for part in parts(node))
        return mapped if whole and NOT_LITERAL not in mapped.values() else NOT_LITERAL
    if node.type not in ("string_lit", "numeric_lit", "bool_lit", "null_lit", "operation"):
        return NOT_LITERAL
    try:
        value = json.loads(text_of(node), strict=False)
    except ValueError:
        return NOT_LITERAL
    return value.replace("$${", "${").replace("%%{", "%{") if isinstance(value, str) else value
