"""Every key of trueup.yaml, from its JSON Schema."""

import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter

from tools.reference.markdown import GENERATED, codes, page, table
from trueup.config.schema import json_schema

Node = dict[str, Any]

_INTRODUCTION = f"""# trueup.yaml

{GENERATED} Every key is optional unless it is marked. `[]` stands for each entry of a list, and
`NAME` for a key of your choice. Where a list is wanted, one value will do.
[Policy](../policy.md#the-config-file) says where the file is found. For your editor there is a
[JSON Schema](../trueup.schema.json)."""
_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_WORDS = {"boolean": "true or false", "integer": "number", "string": "text", "array": "list"}


def text() -> str:
    schema = json_schema()
    rows = _Schema(schema["$defs"]).rows(schema, "")
    return page(_INTRODUCTION, table(("key", "takes", "default", "meaning"), rows))


def _as_typed(default: object) -> str:
    """The schema gives a duration as `PT30M`, which people type as `30m`."""
    if isinstance(default, str) and default.startswith("P"):
        seconds = int(TypeAdapter(timedelta).validate_python(default).total_seconds())
        return next(f"{seconds // size}{unit}" for unit, size in _UNITS if seconds % size == 0)
    return default if isinstance(default, str) else json.dumps(default)


class _Schema:
    def __init__(self, classes: dict[str, Node]) -> None:
        self._classes = classes

    def rows(self, section: Node, path: str) -> Iterator[tuple[str, ...]]:
        for name, node in section.get("properties", {}).items():
            key = f"{path}.{name}" if path else name
            step, inner = next(self._sections(node), ("", {}))
            default = node.get("default")
            is_shown = default not in (None, [], {}, "") and not inner
            usual = f"`{_as_typed(default)}`" if is_shown else ""
            yield (
                f"`{key}`",
                self._takes(node),
                "required" if name in section.get("required", ()) else usual,
                node.get("description") or inner.get("description", ""),
            )
            yield from self.rows(inner, key + step)

    def _choices(self, node: Node) -> list[Node]:
        if "$ref" in node:
            return [self._classes[node["$ref"].rpartition("/")[2]]]
        if "anyOf" in node:
            found = [choice for one in node["anyOf"] for choice in self._choices(one)]
            return [choice for choice in found if choice.get("type") != "null"]
        return [node]

    def _sections(self, node: Node) -> Iterator[tuple[str, Node]]:
        """The mappings with keys of their own under a key, and the step that leads to them."""
        for choice in self._choices(node):
            if "properties" in choice:
                yield "", choice
            for keyword, step in (("items", "[]"), ("additionalProperties", ".NAME")):
                if isinstance(choice.get(keyword), dict):
                    yield from ((step + rest, s) for rest, s in self._sections(choice[keyword]))

    def _takes(self, node: Node) -> str:
        first = self._choices(node)[0]
        if "enum" in first or "const" in first:
            return codes(first.get("enum") or [first["const"]])
        if first.get("items") and "enum" in self._choices(first["items"])[0]:
            return f"list of {self._takes(first['items'])}"
        kind = first.get("type", "string")
        if isinstance(kind, list):
            kind = kind[0]
        return "mapping" if kind == "object" else _WORDS.get(kind, kind)
