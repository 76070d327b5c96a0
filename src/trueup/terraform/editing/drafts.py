"""The edits that could make one piece of code give a new value, each with how likely it is."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from tree_sitter import Node

from trueup.terraform import hcl
from trueup.terraform.editing.deltas import Delta, NewItem
from trueup.terraform.editing.editor import SourceFile
from trueup.terraform.editing.matching import agrees
from trueup.terraform.editing.scope import Scope
from trueup.terraform.hcl import edit, syntax


class Rank(IntEnum):
    """Drafts are tried in this order."""

    REPLACES = 0  # the old value is written just there
    EXTENDS = 1  # a collection or block that is written out
    PASSES = 2  # an argument that was left at its default
    WRAPS = 3  # an expression, which stays
    OVERRIDES = 4  # a reference or a whole document
    UNLIKELY = 10  # added where another element looks more like the old value


@dataclass(frozen=True, slots=True)
class Draft:
    rank: int
    file: SourceFile
    node: Node | int  # the code that is edited, or its line in a file that is not HCL
    splice: edit.Splice


def unlikely(found: Sequence[Draft]) -> Iterator[Draft]:
    return (replace(draft, rank=draft.rank + Rank.UNLIKELY) for draft in found)


def at_expression(scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
    """Edits to this very expression, as opposed to its members or what it refers to."""
    source = scope.file.source
    for rank, splice in (_for_one_instance if scope.is_shared else _for_all)(scope, node, delta):
        if isinstance(splice, str):
            splice = edit.replace_value(source, node, splice)
        yield Draft(rank, scope.file, node, splice)


def _for_all(scope: Scope, node: Node, delta: Delta) -> Iterator[tuple[Rank, edit.Splice | str]]:
    source = scope.file.source
    value = syntax.core(node)
    written = hcl.literal(value)
    step = delta.path[0] if len(delta.path) == 1 else None
    if not delta.path:
        is_old = written is hcl.NOT_LITERAL or agrees(written, delta.old)
        if syntax.is_literal(value) and (is_old or agrees(written, delta.new)):
            yield Rank.REPLACES, _restated(source, node, delta.new)
    elif value.type == "tuple" and delta.adds_item:
        if not any(agrees(hcl.literal(item), delta.new) for item in hcl.items(value)):
            yield Rank.EXTENDS, edit.add_items(source, value, [edit.render_argument(delta.new)])
    elif value.type == "object" and isinstance(step, NewItem):
        if step.name or isinstance(delta.new, dict):
            name = free_key(step, delta.new, hcl.entries(value))
            yield Rank.EXTENDS, _entry(source, value, name, delta.new)
    elif value.type == "object" and isinstance(key := delta.path[0], str):
        if key not in hcl.entries(value) and (member := built(delta.inner)) is not None:
            yield Rank.EXTENDS, _entry(source, value, key, member)
    elif delta.adds_item and isinstance(written, str) and edit.json_document(written) is None:
        yield Rank.EXTENDS, edit.render([written, delta.new])  # a policy may give one as a string
    elif step is not None and delta.new is not None and not syntax.is_literal(value):
        yield from _joined(source, node, delta, "")
    if delta.path and delta.whole is not None and syntax.is_literal(value):
        whole = delta.whole
        if value.type in ("object", "tuple") and isinstance(whole, str):
            whole = edit.json_document(whole)
        yield Rank.OVERRIDES, _restated(source, node, whole)


def _for_one_instance(
    scope: Scope, node: Node, delta: Delta
) -> Iterator[tuple[Rank, edit.Splice | str]]:
    source = scope.file.source
    if not delta.path:
        if not isinstance(delta.old, dict) or delta.new is not None:
            text = f"{scope.condition} ? {edit.render_argument(delta.new)} : "
            laid = edit.replace_value(source, node, text).text
            yield Rank.WRAPS, edit.Splice(node.start_byte, node.start_byte, laid)
    elif len(delta.path) == 1 and delta.new is not None and delta.path[0] not in hcl.entries(node):
        yield from _joined(source, node, delta, f"{scope.condition} ? ")


def _joined(
    source: bytes, node: Node, delta: Delta, condition: str
) -> Iterator[tuple[Rank, edit.Splice]]:
    """`merge` or `concat` the expression with the new member. The last map wins."""
    step = delta.path[0]
    if isinstance(delta.whole, str) or not isinstance(step, str | NewItem):
        return
    if isinstance(step, str):
        function, empty = "merge", "{}"
        added = f"{{ {edit.render_key(step)} = {edit.render(delta.new)} }}"
    else:
        function, empty = "concat", "[]"
        added = edit.render([delta.new])
    text = f", {condition}{added}" + (f" : {empty}" if condition else "")
    laid = edit.replace_value(source, node, text).text
    name, arguments = syntax.call(syntax.core(node))
    if name == function and arguments:
        yield Rank.WRAPS, edit.Splice(arguments[-1].end_byte, arguments[-1].end_byte, laid)
    else:
        wrapped = b"%s(%s%s)" % (function.encode(), source[node.start_byte : node.end_byte], laid)
        yield Rank.WRAPS, edit.Splice(node.start_byte, node.end_byte, wrapped)


def as_argument(
    scope: Scope, call: hcl.Block, variable: hcl.Block, delta: Delta
) -> Iterator[Draft]:
    """Pass a module an argument that its call leaves at the default."""
    settings = variable.body.attributes
    default = hcl.literal(settings["default"].node) if "default" in settings else None
    value = built(delta)
    is_map = default == {} or ("type" in settings and settings["type"].text.startswith("map"))
    if is_map and delta.adds_item and isinstance(step := delta.path[0], NewItem):
        value = {free_key(step, delta.new, default or ()): delta.new}
    if delta.path and default:  # the argument takes the place of all that the default holds
        is_key = len(delta.path) == 1 and isinstance(default, dict) and isinstance(value, dict)
        value = default | value if is_key else delta.whole
    if value is None or (not delta.path and default is not None and not agrees(default, delta.old)):
        return
    text = edit.render_argument(value)
    if scope.is_shared:
        usual = settings["default"].text if "default" in settings else "null"
        text = f"{scope.condition} ? {text} : {usual}"
    rank = Rank.OVERRIDES if delta.path and isinstance(value, str) else Rank.PASSES
    splice = edit.set_attribute(scope.file.source, call, variable.labels[0], text)
    yield Draft(rank, scope.file, call.node, splice)


def as_inputs(unit: SourceFile, name: str, delta: Delta) -> Iterator[Draft]:
    """Give its first input to a Terragrunt unit that has none."""
    if (value := built(delta)) is not None:
        text = f"\ninputs = {edit.render({name: value})}\n".encode()
        end = len(unit.source)
        splice = edit.Splice(end, end, text.replace(b"\n", edit.newline(unit.source)))
        yield Draft(Rank.PASSES, unit, unit.source.count(b"\n") + 1, splice)


def built(delta: Delta) -> Any:
    """A value that holds just the new one, at its path. None if there is no such value."""
    if not delta.path or isinstance(delta.whole, str):
        return delta.whole
    step = delta.path[0]
    inner = built(delta.inner)
    if inner is None or not isinstance(step, str | NewItem):
        return delta.whole if inner is not None else None
    return {step: inner} if isinstance(step, str) else [inner]


def _entry(source: bytes, node: Node, key: str, value: Any) -> edit.Splice:
    return edit.add_items(source, node, [f"{edit.render_key(key)} = {edit.render(value)}"])


def free_key(step: NewItem, element: Any, taken: Collection[str]) -> str:
    fields = element if isinstance(element, dict) else {}
    stem = str(step.name or next(filter(None, map(fields.get, ("sid", "name", "id"))), "adopted"))
    names = (f"{stem}{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _restated(source: bytes, node: Node, value: Any) -> edit.Splice:
    text = _as_heredoc(hcl.unwrapped(node), value)
    if text is None:
        return edit.replace_value(source, node, edit.render(value))
    laid = text.encode().replace(b"\n", edit.newline(source))
    return edit.Splice(node.start_byte, node.end_byte, laid)


def _as_heredoc(node: Node, value: Any) -> str | None:
    """A heredoc stays one, where it can hold the value exactly."""
    heredoc = syntax.heredoc(node)
    if heredoc is None or not isinstance(value, str):
        return None
    if (document := edit.json_document(value)) is not None:
        value = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    marker = hcl.text_of(hcl.parts(heredoc)[-1]).strip()
    lines = value.split("\n")
    plain = all(line.isprintable() and line.strip() != marker for line in lines)
    if not plain or lines[-1] or re.search(r"[$%]\{", value):
        return None
    return f"<<{marker}\n{value}{marker}"
