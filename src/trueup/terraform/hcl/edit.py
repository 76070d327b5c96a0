"""Edit HCL by splicing bytes, so that comments, spacing and line ends stay as they were.

Functions such as `set_attribute` and `remove` each return a `Splice` for the original source, and
`spliced` applies them together. Put every value through `render`, which escapes it, so that text
from the cloud cannot become a template or code.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from tree_sitter import Node

from trueup.terraform import hcl

_STEP = "  "
_WIDEST_LIST = 80
_POLICY_KEYS = (
    *("Version", "Id", "Statement", "Sid", "Effect", "Principal", "NotPrincipal"),
    *("Action", "NotAction", "Resource", "NotResource", "Condition"),
)
_BARE_KEY = re.compile(r"(?!(?:for|if|in|null|true|false)$)[A-Za-z_][\w-]*", re.ASCII)
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# `$${` is HCL's escape for `${`, but a run such as `$$${` is read in more than one way.
_TEMPLATE = re.compile(r"[$%]+\{")
_TRAILER = re.compile(rb"[ \t]*,?[ \t]*(?:(?:#|//)[^\r\n]*)?(?=\r?\n|\Z)")
_COMMA = re.compile(rb"(?:\s|/\*.*?\*/)*,", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Splice:
    start: int
    end: int
    text: bytes = b""


@dataclass(frozen=True, slots=True)
class Expression:
    """An expression of trueup's own making, which `render` leaves as it is."""

    text: str


class Verbatim(str):
    """A text that is written as a string, even if it holds JSON."""

    __slots__ = ()


def spliced(source: bytes, splices: Iterable[Splice]) -> bytes:
    """Insertions at one place keep their order, and a splice given twice counts once."""
    pieces, done = [], 0
    for splice in sorted(dict.fromkeys(splices), key=lambda s: (s.start, s.end)):
        if splice.start < done:
            raise hcl.HclError("two edits overlap")
        pieces += [source[done : splice.start], splice.text]
        done = splice.end
    return b"".join([*pieces, source[done:]])


def render(value: Any) -> str:
    """A literal for any JSON value. No string in it is ever read as a template."""
    if isinstance(value, Expression):
        return value.text
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, Mapping):
        lines = aligned({render_key(key): render(item) for key, item in value.items()})
        return enclosed("{", lines, "}")
    if isinstance(value, list | tuple):
        listed = [render(item) for item in value]
        inline = f"[{', '.join(listed)}]"
        fits = len(inline) <= _WIDEST_LIST and "\n" not in inline
        return inline if fits else enclosed("[", [f"{item}," for item in listed], "]")
    return json.dumps(value)


def render_key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _quoted(key)


def render_argument(value: Any) -> str:
    """As `render`, but a JSON document is written the way people write one."""
    document = json_document(value)
    return render(value if document is None else jsonencode(document))


def jsonencode(document: Any) -> Expression:
    return Expression(f"jsonencode({render(_in_reading_order(document))})")


def _in_reading_order(value: Any) -> Any:
    """AWS and the provider sort a policy's keys, and people do not."""
    if isinstance(value, list):
        return [_in_reading_order(item) for item in value]
    if not isinstance(value, dict):
        return value
    keys = [*(key for key in _POLICY_KEYS if key in value), *value]
    return {key: _in_reading_order(value[key]) for key in dict.fromkeys(keys)}


def interpolated(before: str, expression: str, after: str) -> str:
    """A string that holds an expression's value between two texts."""
    return f"{_quoted(before)[:-1]}${{{expression}}}{_quoted(after)[1:]}"


def render_block(header: str, values: Mapping[str, Any]) -> str:
    """Empty values are left out, and a list of mappings becomes nested blocks."""
    kept = {name: value for name, value in values.items() if value not in (None, "", [], {})}
    texts = {name: render_argument(v) for name, v in kept.items() if not is_blocks(v)}
    lines = aligned(dict(sorted(texts.items(), key=lambda pair: "\n" in pair[1])))
    for name in (name for name in kept if is_blocks(kept[name])):
        lines += [f"\n{render_block(name, inner)}" for inner in kept[name]]
    return f"{header} {enclosed('{', lines, '}')}"


def is_blocks(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def json_document(value: Any) -> Any:
    if type(value) is not str or not value.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def replace_value(source: bytes, node: Node, text: str) -> Splice:
    return Splice(node.start_byte, node.end_byte, _laid(source, text, _indent(source, node)))


def set_attribute(source: bytes, block: hcl.Block, name: str, text: str) -> Splice:
    if name in block.body.attributes:
        return replace_value(source, block.body.attributes[name].node, text)
    return add_attributes(source, block, [f"{name} = {text}"])


def add_attributes(source: bytes, block: hcl.Block, lines: Iterable[str]) -> Splice:
    """After the block's last argument, where people put them."""
    last = max(block.body.attributes.values(), key=lambda a: a.end, default=None)
    trailer = _TRAILER.match(source, last.end) if last else None
    if last is None or trailer is None:
        return _before_closer(source, block.node, "\n".join(lines))
    indent = _indent_at(source, last.start)
    return Splice(trailer.end(), trailer.end(), _laid(source, "\n" + "\n".join(lines), indent))


def add_block(source: bytes, block: hcl.Block, text: str) -> Splice:
    gap = "\n" if block.body.attributes or block.body.blocks else ""
    return _before_closer(source, block.node, gap + text)


def add_items(source: bytes, node: Node, texts: list[str], after: Node | None = None) -> Splice:
    """Add to a list or map that is written out: after its last item, or the one given."""
    collection = hcl.unwrapped(node)
    last = after or next(reversed(members(collection)), None)
    comma = "," if collection.type == "tuple" else ""
    if last is None:
        return _before_closer(source, collection, "\n".join(text + comma for text in texts))
    indent, trailer = _indent(source, last), _TRAILER.match(source, last.end_byte)
    if trailer is None:
        inline = "".join(f", {text}" for text in texts)
        return Splice(last.end_byte, last.end_byte, _laid(source, inline, indent))
    lines = _laid(source, "".join(f"\n{text}{comma}" for text in texts), indent)
    if comma and not _COMMA.match(source, last.end_byte):
        return Splice(last.end_byte, trailer.end(), b"," + trailer[0] + lines)
    return Splice(trailer.end(), trailer.end(), lines)


def members(node: Node) -> list[Node]:
    """A list's items, or a map's `key = value` elements."""
    inner = hcl.parts(hcl.unwrapped(node))
    return [part for part in inner if part.type in ("expression", "object_elem")]


def remove(source: bytes, start: int, end: int) -> Splice:
    """An argument, block or item, with its comma, and its line if it has one to itself."""
    line_start = source.rfind(b"\n", 0, start) + 1
    trailer = _TRAILER.match(source, end)
    if trailer and not source[line_start:start].strip():
        return Splice(line_start, source.find(b"\n", trailer.end()) + 1 or len(source))
    if comma := _COMMA.match(source, end):
        return Splice(start, comma.end() + source.startswith(b" ", comma.end()))
    before = source[line_start:start].rstrip()
    return Splice(line_start + len(before) - 1 if before.endswith(b",") else start, end)


def comment_above(source: bytes, offset: int, text: str) -> Splice:
    line_start = source.rfind(b"\n", 0, offset) + 1
    indent = _indent_at(source, offset)
    return Splice(line_start, line_start, indent + comment(text).encode() + newline(source))


def comment(text: str) -> str:
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())


def newline(source: bytes) -> bytes:
    return b"\r\n" if source.partition(b"\n")[0].endswith(b"\r") else b"\n"


def _before_closer(source: bytes, node: Node, text: str) -> Splice:
    closer, outer = node.end_byte - 1, _indent(source, node)
    inner, end = outer + _STEP.encode(), newline(source)
    line_start = source.rfind(b"\n", 0, closer) + 1
    added = _laid(source, f"\n{text}", inner)
    if not source[line_start:closer].strip():
        return Splice(line_start, line_start, added.removeprefix(end) + end)
    # A block on one line may hold one argument only, so it has to be opened up.
    opener = next(c for c in node.children if c.type.endswith("_start")).end_byte
    held = source[opener:closer].strip()
    return Splice(opener, closer, (end + inner + held if held else b"") + added + end + outer)


def _indent(source: bytes, node: Node) -> bytes:
    return _indent_at(source, node.start_byte)


def _indent_at(source: bytes, offset: int) -> bytes:
    line = source[source.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))]


def _laid(source: bytes, text: str, indent: bytes) -> bytes:
    first, *rest = text.encode().split(b"\n")
    return newline(source).join([first, *(indent + line if line else b"" for line in rest)])


def _quoted(text: str) -> str:
    escaped = "".join(_ESCAPES.get(c) or (c if c.isprintable() else _coded(c)) for c in text)
    return '"' + _TEMPLATE.sub(_not_a_template, escaped) + '"'


def _not_a_template(found: re.Match[str]) -> str:
    signs = found[0][:-1]
    return signs * 2 + "{" if len(signs) == 1 else "".join(map(_coded, signs)) + "{"


def _coded(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def aligned(pairs: Mapping[str, str]) -> list[str]:
    """As `fmt` lays them out: each run of one-line values has its `=` in a column."""
    lines = []
    for is_long, group in groupby(pairs.items(), lambda pair: "\n" in pair[1]):
        run = list(group)
        width = 0 if is_long else max(len(name) for name, _ in run)
        lines += [f"{name:<{width}} = {text}" for name, text in run]
    return lines


def enclosed(opener: str, lines: list[str], closer: str) -> str:
    if not lines:
        return opener + closer
    inner = "\n".join(lines).removeprefix("\n").split("\n")
    return "\n".join([opener, *(_STEP + line if line else "" for line in inner), closer])
