"""Guess, from literals alone, which piece of code gave a value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from tree_sitter import Node

from trueup.diff.normalise import same, scalar_text
from trueup.terraform import hcl
from trueup.terraform.hcl import syntax

T = TypeVar("T")


def agrees(written: Any, value: Any) -> bool:
    if isinstance(written, list) and isinstance(value, list):
        return len(written) == len(value) and all(any(agrees(w, v) for v in value) for w in written)
    if written is hcl.NOT_LITERAL:
        return False
    return same(written, value) or scalar_text(written).lower() == scalar_text(value).lower()


def by_likeness(choices: Sequence[tuple[T, Node]], value: Any) -> Iterator[tuple[T, bool]]:
    """Each choice that may have given the value, and whether none is likelier than it."""
    wanted = set(leaves(value))
    scored = []
    for choice, node in choices:
        literals = map(hcl.literal, syntax.descendants(node, "string_lit", "numeric_lit"))
        written = {scalar_text(item) for item in literals if item is not hcl.NOT_LITERAL}
        is_plain = syntax.core(node).type in ("string_lit", "numeric_lit")
        if not (is_plain and wanted and not written & wanted):
            score = len(written & wanted) - len(written - wanted) if wanted else 0
            scored.append((score, choice))
    scored.sort(key=lambda pair: -pair[0])
    return ((choice, score == scored[0][0]) for score, choice in scored)


def leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield scalar_text(value)


def iterator_of(dynamic: hcl.Block) -> str:
    named = dynamic.body.attributes.get("iterator")
    return named.text if named else dynamic.labels[0]


def element_for(dynamic: hcl.Block, block: Mapping[str, Any]) -> Any:
    """The element of `for_each` from which a dynamic block would make this block, or None."""
    element: dict[str, Any] = {}
    iterator = iterator_of(dynamic)
    for content in dynamic.body.named("content"):
        for name, attribute in content.body.attributes.items():
            value = block.get(name)
            if syntax.is_literal(syntax.core(attribute.node)):
                if not agrees(hcl.literal(attribute.node), value):
                    return None
            elif value and attribute.text == f"{iterator}.value":
                return value
            elif value and (field := field_of(rf"{re.escape(iterator)}\.value", attribute.text)):
                element[field] = value
            elif bare := re.fullmatch(rf"{re.escape(iterator)}\.value\.([\w-]+)", attribute.text):
                element.setdefault(bare[1], value)  # every element must have this field
            elif re.search(rf"coalesce\(.*\b{re.escape(iterator)}\.key\)", attribute.text):
                return None  # it would get the element's key where the cloud has nothing
        for inner in content.body.named("dynamic"):
            source = inner.body.attributes["for_each"].text
            made = [element_for(inner, value) for value in block.get(inner.labels[0]) or ()]
            if made and (field := field_of(rf"{re.escape(iterator)}\.value", source)):
                is_wrapped = re.search(rf"\[\s*(lookup\()?{re.escape(iterator)}\.value", source)
                element[field] = made[0] if is_wrapped and len(made) == 1 else made
    return element or None


def field_of(element: str, text: str) -> str | None:
    """The name in `it.name`, `it["name"]` or `lookup(it, "name")`. `element` is its pattern."""
    found = re.search(rf'\b{element}(?:\.|\["|,\s*")([\w-]+)', text)
    return found[1] if found else None
