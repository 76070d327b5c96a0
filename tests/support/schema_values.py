"""For each thing that code can set in a provider's schema, a resource before and after a change."""

from typing import Any, NamedTuple

_ZERO = "zero against null"
_SCALARS = {
    "string": [("one", "two"), ("one", None), (None, "one")],
    "number": [(1, 2), (1, 0), (0, 1), (None, 0)],
    "bool": [(True, False), (False, True), (None, False)],
    "dynamic": [({"a": "one"}, {"a": "two"})],
}


class Edit(NamedTuple):
    how: str
    declared: Any
    live: Any
    names: tuple[str, ...] = ()

    def wrapped(self, wrap):
        return self._replace(declared=wrap(self.declared), live=wrap(self.live))

    def under(self, name, siblings):
        outer = self.wrapped(lambda value: siblings | {name: value})
        return outer._replace(names=(name, *self.names))


def edits_of(block, seen=None):
    """Each side holds only the path to the edit.

    Web ACLs nest the same blocks to tens of thousands of paths, so a block that one type has
    twice, under the same name, is entered once.
    """
    is_top = seen is None
    seen = set() if is_top else seen
    for name, about in block.get("attributes", {}).items():
        is_settable = about.get("optional") or about.get("required")
        if is_settable and not about.get("write_only") and name != "id":
            nested = about.get("nested_type")
            edits = (
                _in_block(name, nested, nested, seen, is_top) if nested else _of_type(about["type"])
            )
            yield from (edit.under(name, {}) for edit in edits)
    for name, about in block.get("block_types", {}).items():
        yield from (
            edit.under(name, {}) for edit in _in_block(name, about, about["block"], seen, is_top)
        )


def _in_block(name, about, block, seen, is_top):
    fields = (*block.get("attributes", {}), *block.get("block_types", {}))
    if (name, fields) in seen:
        return
    seen.add((name, fields))
    mode = about["nesting_mode"]
    empty = dict.fromkeys(fields)
    if mode in ("list", "set"):
        yield Edit("empty block", [], [empty])
        yield Edit("empty block", [empty], [])
    inner = list(edits_of(block, seen))
    if is_top:  # such a block may be a child, which is known by its other fields
        inner = [edit.wrapped(lambda side: empty | side) for edit in inner]
    yield from (edit.wrapped(_wrapper(mode)) for edit in inner)
    if mode == "list" and about.get("max_items") != 1:
        yield from _reordered(inner)


def _of_type(kind):
    if isinstance(kind, str):
        yield from (Edit("value" if a or b else _ZERO, a, b) for a, b in _SCALARS[kind])
    elif kind[0] == "object":
        fields = {name: list(_of_type(inner)) for name, inner in kind[1].items()}
        # An object has all of its fields. With a protocol that has no ports, they would not count.
        siblings = {name: edits[0].declared for name, edits in fields.items() if edits}
        siblings |= {"protocol": "tcp"} if "protocol" in siblings else {}
        yield from (edit.under(name, siblings) for name in fields for edit in fields[name])
    else:
        inner = [edit for edit in _of_type(kind[1]) if None not in (edit.declared, edit.live)]
        yield from (edit.wrapped(_wrapper(kind[0])) for edit in inner)
        if inner:
            yield Edit("value", None, _wrapper(kind[0])(inner[0].declared))
        if kind[0] == "list":
            yield from _reordered(inner)


def _reordered(edits):
    for edit in [edit for edit in edits if edit.how == "value"][:1]:
        yield Edit("order", [edit.declared, edit.live], [edit.live, edit.declared])


def _wrapper(mode):
    if mode == "single":
        return lambda value: value
    return (lambda value: {"key": value}) if mode == "map" else (lambda value: [value])
