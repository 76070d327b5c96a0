"""Take an HCL expression apart. Pass `core(node)` to `traversal`, `call`, `branches` or `loop`."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from trueup.terraform import hcl

SPLAT = "*"
Key = str | int | Node  # a node where the key is computed


@dataclass(frozen=True, slots=True)
class Loop:
    """A `for` expression."""

    key_name: str | None
    value_name: str
    collection: Node
    key: Node | None  # None where it makes a list
    value: Node


def core(node: Node) -> Node:
    """The expression without its parentheses, or the `"${...}"` around it."""
    node = hcl.unwrapped(node)
    if node.type == "template_expr":
        pieces = hcl.parts(hcl.parts(node)[0])[1:-1]
        if [piece.type for piece in pieces] == ["template_interpolation"]:
            inner = [part for part in hcl.parts(pieces[0]) if part.type == "expression"]
            return core(inner[0]) if inner else node
    return node


def traversal(node: Node) -> tuple[Node, list[Key]] | None:
    """What `a.b["c"]` starts from, and its keys."""
    if node.type == "variable_expr":
        return node, []
    if node.type not in ("expression", "unary_operation"):
        return None
    base, *steps = hcl.parts(node)
    return base, [key for step in steps for key in _keys(step)]


def _keys(step: Node) -> Iterator[Key]:
    (inner, *_) = hcl.parts(step)
    if step.type == "get_attr":
        yield hcl.text_of(inner)
    elif step.type == "splat":
        yield SPLAT
        yield from (key for part in hcl.parts(inner) for key in _keys(part))
    elif inner.type == "legacy_index":
        yield int(hcl.text_of(inner).removeprefix("."))
    else:
        yield key_of(hcl.parts(inner)[0])


def key_of(node: Node) -> Key:
    value = hcl.literal(node)
    return value if isinstance(value, str | int) else node


def call(node: Node) -> tuple[str, list[Node]]:
    """A function's name and arguments. The name ends in `...` if a list is spread over them."""
    if node.type != "function_call":
        return "", []
    name, *rest = hcl.parts(node)
    listed = [part for arguments in rest for part in hcl.parts(arguments)]
    arguments = [part for part in listed if part.type == "expression"]
    return hcl.text_of(name) + ("" if arguments == listed else "..."), arguments


def branches(node: Node) -> list[Node]:
    """The values that a conditional may give."""
    if node.type != "conditional":
        return []
    condition, *results = hcl.parts(node)
    # The parser reads `a ? b : c ? d : e` from the left, where HCL reads it from the right.
    return [*branches(hcl.parts(condition)[0])[:-1], *results]


def negated(node: Node) -> Node | None:
    """The operand of `!`."""
    inner = hcl.parts(node)[0] if node.type == "operation" else node
    return inner if inner.type == "unary_operation" and hcl.text_of(inner)[0] == "!" else None


def loop(node: Node) -> Loop | None:
    if node.type != "for_expr":
        return None
    pieces = hcl.parts(hcl.parts(node)[0])
    *names, collection = hcl.parts(next(piece for piece in pieces if piece.type == "for_intro"))
    *key, value = (piece for piece in pieces if piece.type == "expression")
    *key_name, value_name = map(hcl.text_of, names)
    return Loop(next(iter(key_name), None), value_name, collection, next(iter(key), None), value)


def heredoc(node: Node) -> Node | None:
    inner = hcl.parts(node)[0] if node.type == "template_expr" else None
    return inner if inner is not None and inner.type == "heredoc_template" else None


def is_literal(node: Node) -> bool:
    if text := heredoc(node):
        moving = ("template_interpolation", "template_directive")
        return not any(part.type in moving for part in text.children)
    return node.type == "string_lit" or hcl.literal(node) is not hcl.NOT_LITERAL


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """The nodes of these types at any depth, in the order in which they are written."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if current.type in types:
            yield current
        waiting += reversed(current.named_children)
