"""Paths into a resource's properties, as Cloud Control spells them.

A step into a block is a name. A step into a list is a position, or else the JSON of the fields that
identify an entry, such as `{"Key": "Team"}`, which holds in whatever order AWS gives the list.
"""

import json
from typing import Any

from trueup.sources.cloudformation.schema import Names, Shape, TypeSchema

Properties = dict[str, Any]
Path = tuple[str | int, ...]


def names_of(path: Path) -> Names:
    return tuple(step for step in path if isinstance(step, str) and not step.startswith("{"))


def shape_at(schema: TypeSchema, path: Path) -> Shape:
    shape = schema.root
    for step in path:
        shape = shape.field(str(step)) if names_of((step,)) else shape.item
    return shape


def with_value(tree: Any, path: Path, value: Any) -> Any:
    """Copy a tree with one value set. None removes it, and any block that this leaves empty."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(step, str) and not isinstance(tree, list) and not step.startswith("{"):
        block = dict(tree) if isinstance(tree, dict) else {}
        block[step] = with_value(block.get(step), rest, value)
        if block[step] is None:
            del block[step]
        return block or None
    items = list(tree) if isinstance(tree, list) else [] if tree is None else [tree]
    position = _position(items, step)
    changed = with_value(items[position] if position < len(items) else None, rest, value)
    items[position : position + 1] = [] if changed is None else [changed]
    return items


def value_in(tree: Any, path: Path) -> Any:
    for step in path:
        if isinstance(tree, list):
            position = _position(tree, step)
            tree = tree[position] if position < len(tree) else None
        else:
            tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


def _position(items: list[Any], step: str | int) -> int:
    """Past the end if the list has no such entry."""
    if isinstance(step, int):
        return step
    fields = json.loads(step).items() if step.startswith("{") else {step: step}.items()
    has_them = (isinstance(item, dict) and fields <= item.items() for item in items)
    return next((position for position, found in enumerate(has_them) if found), len(items))


def sorted_form(value: Any) -> Any:
    """The value with each list in one fixed order."""
    if isinstance(value, dict):
        return {name: sorted_form(value[name]) for name in sorted(value)}
    return sorted(map(sorted_form, value), key=json.dumps) if isinstance(value, list) else value
