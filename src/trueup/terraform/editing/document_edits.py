"""Draft edits to a YAML or JSON file, or a template of one, in the style of what is around them.

Only the bytes of the changed value are replaced, so comments and layout stay as they are.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from trueup.diff.normalise import scalar_text
from trueup.terraform.editing import documents, drafts
from trueup.terraform.editing.deltas import Delta, Item, NewItem, Step
from trueup.terraform.editing.documents import INTERPOLATION, Member, Value
from trueup.terraform.editing.drafts import Draft, Rank
from trueup.terraform.editing.editor import SourceFile
from trueup.terraform.editing.matching import leaves
from trueup.terraform.hcl import edit

# Terraform's YAML reads all of these as booleans.
_BOOLEANS = dict.fromkeys(("y", "yes", "on"), "true") | dict.fromkeys(("n", "no", "off"), "false")
_NEEDS_NO_QUOTES = re.compile(r"([A-Za-z_/]|\d+\.\d+\.\d)([\w./@*-]|:(?=\S)| (?=\w))*(?<!:)")
_WHOLE_VARIABLE = re.compile(r"(?:jsonencode\()?(\w+)\)?")
_REST_OF_LINE = re.compile(r"([ \t]*,?)[ \t]*(#[^\r\n]*)?(?=\r?\n|\Z)")
_SHORTEST_VARIABLE = 5  # characters; a shorter value may be in a new text by chance


class DocumentEditor:
    def __init__(
        self,
        file: SourceFile,
        variables: Mapping[str, Any] | None = None,
        in_variable: Callable[[str, Delta], list[Draft]] | None = None,
    ) -> None:
        """A template has `variables`, and `in_variable` drafts the edits to one of them."""
        self._file = file
        self._text = file.source.decode(errors="surrogateescape")
        self._variables = variables
        self._in_variable = in_variable
        self._newline = edit.newline(file.source).decode()
        self.root = documents.parse(self._text, is_template=variables is not None)
        self._is_json = ".json" in file.path.suffixes or bool(re.match(r'\W*[{\[]\s*"', self._text))

    def drafts(self, delta: Delta) -> list[Draft]:
        return list(self._in_value(self.root, delta)) if self.root else []

    def _in_value(self, value: Value, delta: Delta) -> Iterator[Draft]:
        if value.target and delta.path:
            yield from self._in_value(value.target, delta)
        elif name := self._variable_at(value):
            yield from self._in_variable(name, delta) if self._in_variable else ()
        elif not delta.path:
            yield from self._replaced(value, delta)
        elif value.kind == "scalar":
            yield from self._in_scalar(value, delta)
        elif isinstance(step := delta.path[0], NewItem):
            yield from self._added(value, step, delta.new)
        else:
            yield from self._in_collection(value, step, delta)

    def _variable_at(self, value: Value) -> str | None:
        """The name of the template's variable, if that is all of the value."""
        if self._variables is None or value.kind != "scalar":
            return None
        whole = INTERPOLATION.fullmatch(self._written(value).strip("\"'"))
        named = _WHOLE_VARIABLE.fullmatch(whole[1]) if whole else None
        return named[1] if named else None

    def _replaced(self, value: Value, delta: Delta) -> Iterator[Draft]:
        old = value.target or value
        is_templated = self._variables is not None and INTERPOLATION.search(self._written(value))
        if old.kind == "scalar" and not is_templated and not _says(old, delta.old):
            return
        new = scalar_text(delta.new) if value.style in ("'", '"') else delta.new
        text = self._inline(delta.new if isinstance(delta.new, dict | list | None) else new, value)
        gap = " " if value.start == value.end else ""  # after a key that has no value
        if value.kind == "list" and not value.style:
            text = f"  {text}"  # a list may stand at its key's own indent, and a bracket may not
        yield self._draft(Rank.REPLACES, value.start, value.end, gap + text)

    def _in_scalar(self, value: Value, delta: Delta) -> Iterator[Draft]:
        """A policy may give a list of one as a plain string."""
        if delta.adds_item and value.text:
            text = f"[{self._written(value)}, {self._inline(delta.new, value)}]"
            yield self._draft(Rank.EXTENDS, value.start, value.end, text)
        elif isinstance(delta.path[0], Item) and not delta.removes_member:
            yield from self._in_value(value, delta.inner)
        elif value.text in ("", "~", "null") and (whole := drafts.built(delta)) is not None:
            yield from self._replaced(value, Delta((), value.text, whole))

    def _in_collection(self, value: Value, step: Step, delta: Delta) -> Iterator[Draft]:
        if value.kind == "map" and isinstance(step, Item) and _is_itself(value, step):
            yield from self._in_value(value, delta.inner)  # a policy's one statement
            return
        if value.kind == "map" and isinstance(step, str) and value.get(step) is None:
            if (member := drafts.built(delta.inner)) is not None:
                yield self._appended(value, step, member)
            return
        for member, is_likeliest in _members(value, step):
            if delta.removes_member:
                found = [self._removed(value, member)]
            else:
                found = list(self._in_value(member.value, delta.inner))
            yield from found if is_likeliest else drafts.unlikely(found)

    def _added(self, value: Value, step: NewItem, new: Any) -> Iterator[Draft]:
        if value.kind == "list":
            yield self._appended(value, None, new)
        elif value.get("Effect"):  # a policy's one statement becomes a list of two
            text = f"[{self._written(value)}, {self._inline(new)}]"
            yield self._draft(Rank.EXTENDS, value.start, value.end, text)
        elif step.name or isinstance(new, dict):
            taken = [member.key.text for member in value.members if member.key]
            yield self._appended(value, drafts.free_key(step, new, taken), new)

    def _appended(self, collection: Value, key: str | None, new: Any) -> Draft:
        prefix = "" if key is None else f"{self._inline(key)}: "
        if not collection.members:
            inside = collection.start + 1
            return self._draft(Rank.EXTENDS, inside, inside, prefix + self._inline(new))
        last = collection.members[-1]
        new = _in_order_of(last.value, new)
        before = self._line_before(last.start)
        end = last.value.end
        rest = _REST_OF_LINE.match(self._text, end)
        if not collection.style:
            indent = " " * len(before) if key else before[: before.rfind("-")].replace("-", " ")
            lines = self._block(key, new, is_inline=last.value.style == "flow")
            at = rest.end() if rest else end
            return self._draft(Rank.EXTENDS, at, at, "".join(f"\n{indent}{x}" for x in lines))
        if before.strip() or rest is None:
            text = prefix + self._inline(new, last.value)
            return self._draft(Rank.EXTENDS, end, end, f", {text}")
        is_spread = "\n" in self._written(last.value)
        text = self._spread(new, before) if is_spread else self._inline(new, last.value)
        kept = rest[0] if "," in rest[1] else f",{rest[0]}"
        return self._draft(Rank.EXTENDS, end, rest.end(), f"{kept}\n{before}{prefix}{text}")

    def _removed(self, collection: Value, member: Member) -> Draft:
        members = collection.members
        position = next(at for at, other in enumerate(members) if other is member)
        start, end = member.start, member.value.end
        before = self._line_before(start)
        if len(members) == 1:
            empty = "{}" if collection.kind == "map" else "[]"
            text = empty if collection.style else f"  {empty}"
            return self._draft(Rank.REPLACES, collection.start, collection.end, text)
        if not collection.style and before.strip() == ("" if member.key else "-"):
            start -= len(before)
            end = self._text.find("\n", end) + 1 or len(self._text)
        elif position + 1 < len(members):
            end = members[position + 1].start
        else:
            start = members[position - 1].value.end
        return self._draft(Rank.REPLACES, start, end, "")

    def _inline(self, value: Any, like: Value | None = None) -> str:
        if isinstance(value, dict):
            pairs = (f"{self._inline(key)}: {self._inline(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._inline, value))}]"
        if not isinstance(value, str):
            return json.dumps(value)
        style = like.style if like else ""
        is_word = value.lower() in (*_BOOLEANS, "true", "false", "null")
        if style == "'" and value.isprintable():
            text = "'{}'".format(value.replace("'", "''"))
        elif self._is_json or style == '"' or is_word or not _NEEDS_NO_QUOTES.fullmatch(value):
            text = json.dumps(value, ensure_ascii=not value.isprintable())
        else:
            text = value
        return text if self._variables is None else self._templated(text)

    def _templated(self, text: str) -> str:
        """Text from the cloud stays text, except where it repeats one of the variables."""
        text = re.sub(r"([$%])\{", r"\1\1{", text)
        names = {
            value: name
            for name, value in (self._variables or {}).items()
            if isinstance(value, str) and len(value) >= _SHORTEST_VARIABLE
        }
        if not names:
            return text
        values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![\w$-])({values})(?![\w-])", lambda x: f"${{{names[x[0]]}}}", text)

    def _spread(self, value: Any, indent: str) -> str:
        """A map with one entry on each line."""
        if not (isinstance(value, dict) and value):
            return self._inline(value)
        step = re.search(r"\n([ \t]+)", self._text)
        inner = indent + (step[1] if step else "  ")
        lines = (f"{inner}{self._inline(k)}: {self._spread(v, inner)}" for k, v in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    def _block(self, key: str | None, value: Any, is_inline: bool) -> list[str]:
        """The lines of one entry, or of one item, in YAML's indented style."""
        head = "-" if key is None else f"{self._inline(key)}:"
        if is_inline or not (isinstance(value, dict) and value):
            return [f"{head} {self._inline(value)}"]
        first, *rest = (line for pair in value.items() for line in self._block(*pair, False))
        lines = [f"- {first}"] if key is None else [head, f"  {first}"]
        return lines + [f"  {line}" for line in rest]

    def _written(self, value: Value) -> str:
        return self._text[value.start : value.end]

    def _line_before(self, offset: int) -> str:
        return self._text[self._text.rfind("\n", 0, offset) + 1 : offset].lstrip("\ufeff")

    def _draft(self, rank: Rank, start: int, end: int, text: str) -> Draft:
        def encoded(part: str) -> bytes:
            return part.encode(errors="surrogateescape")

        laid = re.sub(r"\r?\n", self._newline, text)
        first, last = len(encoded(self._text[:start])), len(encoded(self._text[:end]))
        line = self._text.count("\n", 0, start) + 1
        return Draft(rank, self._file, line, edit.Splice(first, last, encoded(laid)))


def _says(scalar: Value, value: Any) -> bool:
    text = scalar.text.lower()
    if value is None:
        return text in ("", "~", "null")
    return scalar_text(value).lower() in (text, _BOOLEANS.get(text))


def _is_itself(mapping: Value, step: Item) -> bool:
    return isinstance(step.value, dict) and "Effect" in step.value and bool(mapping.get("Effect"))


def _members(collection: Value, step: Step) -> list[tuple[Member, bool]]:
    """Each member that the step may lead to, and whether none is likelier."""
    value = step.value if isinstance(step, Item) else step
    if isinstance(value, str) and (member := collection.get(value)):
        return [(member, True)]
    if isinstance(step, int):
        return [(member, True) for member in collection.members[step : step + 1]]
    wanted = set(leaves(value))
    scored = []
    for member in collection.members:
        written = set((member.value.target or member.value).leaves())
        if (
            member.value.kind != "scalar"
            or not wanted
            or written & wanted
            or "xxxx" in member.value.text
        ):
            scored.append((len(written & wanted) - len(written - wanted) if wanted else 0, member))
    best = max((score for score, _ in scored), default=0)
    return [(member, score == best) for score, member in sorted(scored, key=lambda pair: -pair[0])]


def _in_order_of(sibling: Value, new: Any) -> Any:
    if not isinstance(new, dict):
        return new
    keys = [member.key.text for member in sibling.members if member.key]
    return {key: new[key] for key in dict.fromkeys([*keys, *new]) if key in new}
