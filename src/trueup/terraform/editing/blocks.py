"""Draft the edits that would make a resource's block give a new value, or no resource at all."""

import re
from collections.abc import Iterator
from typing import Any

from trueup.terraform import hcl
from trueup.terraform.editing import drafts
from trueup.terraform.editing.deltas import Delta, Item, NewItem
from trueup.terraform.editing.drafts import Draft, Rank, unlikely
from trueup.terraform.editing.editor import CodeEditor, SourceFile, UnsafeEditError
from trueup.terraform.editing.matching import by_likeness, element_for, iterator_of
from trueup.terraform.editing.scope import Element, Instance, Scope
from trueup.terraform.editing.values import ValueTracer
from trueup.terraform.hcl import edit, syntax
from trueup.terraform.plan.document import config_address


class BlockTracer:
    """For one delta. An empty path stands for the resource itself, which is to go."""

    def __init__(self, editor: CodeEditor, address: str, instance: Instance) -> None:
        self._editor = editor
        self._address = address
        self._instance = instance
        self._values = ValueTracer(editor, instance, self._in_block)

    def drafts(self, delta: Delta) -> list[Draft]:
        """The likeliest first. Raises UnsafeEditError if none is in code that may be edited."""
        file, block = self._editor.resource(config_address(self._address))
        scope = Scope.of_block(file, block, self._instance)
        found = self._in_block(scope, block, delta) if delta.path else self._without(scope, block)
        allowed: dict[tuple[SourceFile, edit.Splice], Draft] = {}
        refusals = []
        for draft in sorted(found, key=lambda draft: draft.rank):
            if why := self._editor.why_shared(draft.file):
                refusals.append(self._editor.unsafe(draft.file, draft.node, why))
            else:
                allowed.setdefault((draft.file, draft.splice), draft)
        if not allowed:
            raise self._refusal(file, block, delta, [*refusals, *self._values.dead_ends])
        return list(allowed.values())

    def _refusal(
        self, file: SourceFile, block: hcl.Block, delta: Delta, reasons: list[UnsafeEditError]
    ) -> UnsafeEditError:
        if own := [reason for reason in reasons if not reason.in_download]:
            return own[0]
        wanted = f"sets {delta.path[0]}" if delta.path else "leaves it out"
        why = f"trueup finds nothing here that {wanted} for this instance alone; edit it by hand"
        while file.is_downloaded and file.module:
            file, block = self._editor.call_of(file.module)
            why = f"trueup finds no argument of this module that {wanted} for this resource alone"
        return self._editor.unsafe(file, block.node, why)

    def _in_block(self, scope: Scope, block: hcl.Block, delta: Delta) -> Iterator[Draft]:
        name = str(delta.path[0])
        source = scope.file.source
        inner = delta.inner
        if attribute := block.body.attributes.get(name):
            if delta.removes_member and not scope.is_shared:
                splice = edit.remove(source, attribute.start, attribute.end)
                yield Draft(Rank.REPLACES, scope.file, attribute.node, splice)
            yield from self._values.trace(scope, attribute.node, inner)
        elif _is_about_blocks(inner):
            yield from self._in_nested(scope, block, name, inner)
        elif (value := drafts.built(inner)) is not None:
            text = edit.render_argument(value)
            if scope.is_shared:
                text = f"{scope.condition} ? {text} : null"
            splice = edit.set_attribute(source, block, name, text)
            yield Draft(Rank.EXTENDS, scope.file, block.node, splice)

    def _in_nested(
        self, scope: Scope, parent: hcl.Block, name: str, delta: Delta
    ) -> Iterator[Draft]:
        step = delta.path[0]
        written = parent.body.named(name)
        dynamic = [block for block in parent.body.named("dynamic") if block.labels == (name,)]
        if isinstance(step, Item) and (written or dynamic):
            choices = [(block, block.node) for block in (*written, *dynamic)]
            for block, is_likeliest in by_likeness(choices, step.value):
                found = list(self._in_one(scope, block, delta))
                yield from found if is_likeliest else unlikely(found)
            return
        # A block that is not written at all was made by the provider, from its defaults.
        value = drafts.built(delta.inner)
        for block in dynamic:
            yield from self._one_more(scope, block, value)
        if value is not None and not scope.is_shared:
            kept = {key: item for key, item in value.items() if (key, item) != ("self", False)}
            splice = edit.add_block(scope.file.source, parent, edit.render_block(name, kept))
            yield Draft(Rank.WRAPS if dynamic else Rank.EXTENDS, scope.file, parent.node, splice)

    def _in_one(self, scope: Scope, block: hcl.Block, delta: Delta) -> Iterator[Draft]:
        if block.type != "dynamic":
            if not delta.removes_member:
                yield from self._in_block(scope, block, delta.inner)
            elif not scope.is_shared:
                splice = edit.remove(scope.file.source, block.start, block.end)
                yield Draft(Rank.REPLACES, scope.file, block.node, splice)
            return
        collection = block.body.attributes["for_each"].node
        if delta.removes_member:
            yield from self._values.trace(scope, collection, Delta(delta.path, None, None))
            return
        element = Element(scope, collection, delta.path[0], is_pair=True)
        for content in block.body.named("content"):
            yield from self._in_block(
                scope.binding(iterator_of(block), element), content, delta.inner
            )

    def _one_more(self, scope: Scope, dynamic: hcl.Block, block: Any) -> Iterator[Draft]:
        collection = dynamic.body.attributes["for_each"].node
        if (element := element_for(dynamic, block)) is not None:
            yield from self._values.trace(scope, collection, Delta((NewItem(),), None, element))
            return
        # Such a block is often switched on by the one argument that fills it.
        filled = [(name, value) for name, value in block.items() if value]
        for content in dynamic.body.named("content") if len(filled) == 1 else ():
            name, value = filled[0]
            if attribute := content.body.attributes.get(name):
                yield from self._values.trace(scope, attribute.node, Delta((), None, value))

    def _without(self, scope: Scope, block: hcl.Block) -> Iterator[Draft]:
        """Take its element out of `for_each` or `count`, or switch it off, or cut its block."""
        attributes = block.body.attributes
        own = Scope(scope.file)
        gone = Delta((0 if scope.key is None else scope.key,), None, None)
        if "for_each" in attributes:
            yield from self._values.trace(own, attributes["for_each"].node, gone)
        elif "count" in attributes:
            count = attributes["count"].node
            for call in syntax.descendants(count, "function_call"):
                function, arguments = syntax.call(call)
                if function == "length" and arguments:
                    yield from self._values.trace(own, arguments[0], gone)
            if isinstance(scope.key, int):
                yield from self._values.trace(own, count, Delta((), scope.key + 1, scope.key))
        if not self._instance.shared_levels:
            rank = Rank.REPLACES if scope.key is None else Rank.OVERRIDES
            yield Draft(rank, scope.file, block.node, _cut(scope.file.source, block))


def _is_about_blocks(delta: Delta) -> bool:
    step = delta.path[0] if delta.path else None
    if isinstance(delta.whole, str):
        return False
    return isinstance(step.value if isinstance(step, Item) else delta.new, dict) and isinstance(
        step, Item | NewItem
    )


def _cut(source: bytes, block: hcl.Block) -> edit.Splice:
    """With the blank line after it, so that no double gap is left."""
    splice = edit.remove(source, block.start, block.end)
    gap = re.compile(rb"(\r?\n)?").match(source, splice.end)
    return edit.Splice(splice.start, gap.end() if gap else splice.end)
