"""A resource type's schema from the CloudFormation registry.

`TypeSchema` says which properties are read-only, write-only or create-only, and how Cloud Control
identifies a resource. `Shape` describes one value: start at `TypeSchema.root`, and go down with
`field` and `item`. A part that the schema does not describe has an empty shape.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trueup.diff.normalise import as_list, scalar_text

Names = tuple[str, ...]  # a path without its list indexes

_DEEPEST_REFERENCE = 8


@dataclass(frozen=True, slots=True)
class Shape:
    variants: tuple[dict[str, Any], ...]  # the node, and what it refers to or may be instead
    definitions: dict[str, Any]

    def field(self, name: str) -> "Shape":
        named = [node["properties"][name] for node in self.variants if name in _fields(node)]
        keyed = [inner for node in self.variants for inner in _map_values(node)]
        return _shape(named or keyed, self.definitions)

    @property
    def item(self) -> "Shape":
        return _shape([node.get("items") for node in self.variants], self.definitions)

    @property
    def is_structure(self) -> bool:
        """Whether the schema names its fields. In a map or a JSON document the user does."""
        return any(map(_fields, self.variants))

    @property
    def is_unordered(self) -> bool:
        return any(node.get("insertionOrder") is False for node in self.variants)

    @property
    def default(self) -> Any:
        return next((node["default"] for node in self.variants if "default" in node), None)

    def typed(self, value: Any) -> Any:
        """Give a template's value the types that the API wants. A template may quote a number."""
        if isinstance(value, dict):
            return {name: self.field(name).typed(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.item.typed(inner) for inner in value]
        types = {kind for node in self.variants for kind in as_list(node.get("type"))}
        text = scalar_text(value)
        if "string" in types:
            return text
        if "boolean" in types and text.lower() in ("true", "false"):
            return text.lower() == "true"
        if types & {"integer", "number"}:
            with suppress(ValueError):
                return float(text) if "." in text else int(text)
        return value


class TypeSchema:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.root = _shape([document], document.get("definitions") or {})
        self.identifier = [names[-1] for names in self._paths("primaryIdentifier")]
        self.write_only = set(self._paths("writeOnlyProperties"))
        self._read_only = set(self._paths("readOnlyProperties"))
        self._create_only = set(self._paths("createOnlyProperties"))
        self.transforms: dict[Names, str] = {
            _names(pointer): expression
            for pointer, expression in (document.get("propertyTransform") or {}).items()
        }

    def permissions(self, handler: str) -> list[str] | None:
        """The IAM actions of `read` or `update`. None if Cloud Control cannot do that."""
        found = (self._document.get("handlers") or {}).get(handler)
        return None if found is None else list(found.get("permissions", ()))

    def is_read_only(self, names: Names) -> bool:
        return _is_under(names, self._read_only)

    def is_write_only(self, names: Names) -> bool:
        return _is_under(names, self.write_only)

    def is_create_only(self, names: Names) -> bool:
        return _is_under(names, self._create_only)

    @cached_property
    def revision(self) -> str:
        """A digest that changes when AWS adds a property to the type."""
        holders = (self._document, *self.root.definitions.values())
        names = sorted(name for holder in holders for name in _fields(holder))
        return hashlib.sha256(" ".join(names).encode()).hexdigest()[:12]

    def _paths(self, keyword: str) -> list[Names]:
        return [_names(pointer) for pointer in self._document.get(keyword) or ()]


def _names(pointer: str) -> Names:
    return tuple(step for step in pointer.split("/")[2:] if step != "*")


def _is_under(names: Names, paths: set[Names]) -> bool:
    return any(names[:length] in paths for length in range(1, len(names) + 1))


def _fields(node: Any) -> dict[str, Any]:
    return (node.get("properties") or {}) if isinstance(node, dict) else {}


def _map_values(node: dict[str, Any]) -> list[Any]:
    return [*(node.get("patternProperties") or {}).values(), node.get("additionalProperties")]


def _shape(nodes: list[Any], definitions: dict[str, Any]) -> Shape:
    found = (variant for node in nodes for variant in _variants(node, definitions, 0))
    return Shape(tuple(found), definitions)


def _variants(node: Any, definitions: dict[str, Any], depth: int) -> Iterator[dict[str, Any]]:
    if not isinstance(node, dict) or depth > _DEEPEST_REFERENCE:
        return
    yield node
    others = [other for key in ("oneOf", "anyOf", "allOf") for other in node.get(key, ())]
    if "$ref" in node:
        others.append(definitions.get(str(node["$ref"]).rpartition("/")[2]))
    for other in others:
        yield from _variants(other, definitions, depth + 1)
