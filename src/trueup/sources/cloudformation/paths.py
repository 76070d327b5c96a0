"""Paths into a resource's properties, as Cloud Control spells them.

A step into a block is a name. A step into a list is a position, or else the fields that identify an
entry, such as `(("Key", "Team"),)`, which hold in whatever order AWS gives the list.
"""

import json
from typing import Any

from trueup.model.secrets.text import mask_id
from trueup.sources.cloudformation.schema import Names, Shape, TypeSchema

Properties = dict[str, Any]
EntryFields = tuple[tuple[str, str], ...]
Path = tuple[str | int | EntryFields, ...]


def names_of(path: Path) -> Names:
    return tuple(step for step in path if isinstance(step, str))


def key_of(path: Path) -> str:
    """A path as it is stored. A tag's or a map's key can be a secret, and is then masked."""

    def masked(step: Any) -> Any:
        if isinstance(step, tuple):
            return {name: mask_id(value) for name, value in step}
        return mask_id(step) if isinstance(step, str) else step

    return json.dumps(list(map(masked, path)))


def path_of(key: str) -> Path:
    return tuple(tuple(s.items()) if isinstance(s, dict) else s for s in json.loads(key))


def shape_at(schema: TypeSchema, path: Path) -> Shape:
    shape = schema.root
    for step in path:
        shape = shape.field(step) if isinstance(step, str) else shape.item
    return shape


def with_value(tree: Any, path: Path, value: Any) -> Any:
    """Copy a tree with one value set. None removes it, and any block that this leaves empty."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if isinstance(step, str):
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
        if isinstance(step, str):
            tree = tree.get(step) if isinstance(tree, dict) else None
        elif isinstance(tree, list) and (position := _position(tree, step)) < len(tree):
            tree = tree[position]
        else:
            return None
    return tree


def _position(items: list[Any], step: int | EntryFields) -> int:
    """Past the end if the list has no such entry."""
    if isinstance(step, int):
        return step
    fields = dict(step).items()
    has_them = (isinstance(item, dict) and fields <= item.items() for item in items)
    return next((position for position, found in enumerate(has_them) if found), len(items))


def sorted_form(value: Any) -> Any:
    """The value with each list in one fixed order."""
    if isinstance(value, dict):
        return {name: sorted_form(value[name]) for name in sorted(value)}
    return sorted(map(sorted_form, value), key=json.dumps) if isinstance(value, list) else value
