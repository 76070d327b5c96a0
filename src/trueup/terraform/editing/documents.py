"""Read a YAML or JSON file, or a template of one, as a tree that knows where each value stands.

JSON is read as YAML, of which it is a subset. In a template, each `${...}` is first replaced by
letters and each `%{...}` by spaces, so that every position stays that of the real text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

INTERPOLATION = re.compile(r"(?<!\$)\$\{~?\s*((?:[^{}]|\{[^{}]*\})*?)\s*~?\}")
_DIRECTIVE = re.compile(r"(?<!%)%\{[^{}]*\}")
_ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S+\s+)*")
_DEEPEST = 100


@dataclass(slots=True)
class Value:
    kind: Literal["scalar", "map", "list", "alias"]
    start: int  # in characters
    end: int
    text: str = ""  # a scalar's
    style: str = ""  # a scalar's quote or `|`, or "flow" for a collection in brackets
    members: list["Member"] = field(default_factory=list)
    target: "Value | None" = None  # what an alias stands for

    def get(self, key: str) -> "Member | None":
        return next((m for m in reversed(self.members) if m.key and m.key.text == key), None)

    def leaves(self) -> Iterator[str]:
        if self.kind == "scalar":
            yield self.text
        for member in self.members:
            yield from member.value.leaves()


@dataclass(slots=True)
class Member:
    key: Value | None  # None in a list
    value: Value

    @property
    def start(self) -> int:
        return (self.key or self.value).start


def parse(text: str, is_template: bool) -> Value | None:
    """The file's first document. None if it is empty, or not valid."""
    shown = text.replace("\ufeff", " ")
    if is_template:
        shown = INTERPOLATION.sub(lambda found: "x" * len(found[0]), shown)
        shown = _DIRECTIVE.sub(lambda found: " " * len(found[0]), shown)
    if shown.lstrip().startswith(("{", "[")):
        shown = shown.replace("\t", " ")  # JSON may be indented with tabs, and YAML may not
    else:
        shown = text[:1] + shown[1:] if text.startswith("\ufeff") else shown
    try:
        stream = iter(YAML(typ="safe", pure=True).parse(shown))
        first = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
        return _Reader(shown, stream).value(first, 0) if first else None
    except YAMLError:
        return None


class _Reader:
    def __init__(self, text: str, stream: Iterator[events.Event]) -> None:
        self._text = text
        self._stream = stream
        self._anchors: dict[str, Value] = {}

    def value(self, event: events.NodeEvent, depth: int) -> Value:
        if depth > _DEEPEST:
            raise YAMLError("nested too deeply")
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            return Value("alias", start, end, target=self._anchors.get(event.anchor))
        if event.anchor or getattr(event, "tag", None):
            start = min(end, start + len(_ANCHOR_OR_TAG.findall(self._text[start:end])[0]))
        if isinstance(event, events.ScalarEvent):
            end = start + len(self._text[start:end].rstrip())
            value = Value("scalar", start, end, event.value, event.style or "")
        else:
            value = self._collection(event, start, depth)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _collection(self, opener: events.NodeEvent, start: int, depth: int) -> Value:
        inner: list[Value] = []
        while isinstance(event := next(self._stream), events.NodeEvent):
            value = self.value(event, depth + 1)
            if (
                inner and value.start == value.end
            ):  # the parser puts a missing value at the next key
                value.start = value.end = (
                    self._text.find(":", inner[-1].end, value.end) + 1 or value.end
                )
            inner.append(value)
        is_flow = getattr(opener, "flow_style", False)
        end = event.end_mark.index if is_flow else inner[-1].end
        style = "flow" if is_flow else ""
        if isinstance(opener, events.MappingStartEvent):
            pairs = [Member(key, value) for key, value in zip(inner[::2], inner[1::2], strict=True)]
            return Value("map", start, end, style=style, members=pairs)
        return Value("list", start, end, style=style, members=[Member(None, v) for v in inner])
