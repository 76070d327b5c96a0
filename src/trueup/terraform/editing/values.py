"""Follow a value back through expressions, variables and module calls, and draft edits to it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from trueup.model.text import truncate
from trueup.terraform import hcl
from trueup.terraform.editing import drafts, policy_documents
from trueup.terraform.editing.deltas import Delta, Item, NewItem, Step
from trueup.terraform.editing.document_edits import DocumentEditor
from trueup.terraform.editing.drafts import Draft, Rank, unlikely
from trueup.terraform.editing.editor import CodeEditor, SourceFile, UnsafeEditError
from trueup.terraform.editing.file_paths import READING_FUNCTIONS, FilePaths, parsed
from trueup.terraform.editing.matching import agrees, by_likeness
from trueup.terraform.editing.scope import Element, Instance, Scope
from trueup.terraform.hcl import edit, syntax

# Functions that return an argument, or its members, unchanged.
_PASS_THROUGH = frozenset(
    {"try", "coalesce", "coalescelist", "concat", "compact", "distinct", "sort", "setunion"}
    | {"toset", "tolist", "tomap", "tostring", "tonumber", "tobool", "jsonencode", "jsondecode"}
    | {"trimspace", "nonsensitive", "flatten", "yamldecode", "yamlencode"}
)
_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: text[:1].upper() + text[1:],
}
_PER_INSTANCE = re.compile(r"\beach\.value\b|[\[,]\s*(each\.key|count\.index)\s*[\],)]")
_MOST_FILES = 20  # for a path that is only partly known
_MOST_EXPRESSIONS = 20_000
_DEEPEST = 60


class ValueTracer:
    def __init__(
        self,
        editor: CodeEditor,
        instance: Instance,
        in_block: Callable[[Scope, hcl.Block, Delta], Iterator[Draft]],
    ) -> None:
        self._editor = editor
        self._instance = instance
        self._in_block = in_block
        self._visited = 0
        self._depth = 0
        self._files_reached = 0  # how often the search has led into a YAML or JSON file
        self.dead_ends: list[UnsafeEditError] = []

    def trace(self, scope: Scope, node: Node, delta: Delta) -> list[Draft]:
        self._visited += 1
        if self._visited > _MOST_EXPRESSIONS or self._depth > _DEEPEST:
            return []
        self._depth += 1
        files_before = self._files_reached
        inner: list[Draft] = []
        try:
            inner += self._inside(scope, syntax.core(node), delta)
        except UnsafeEditError as error:
            self.dead_ends.append(error)
        self._depth -= 1
        own = list(drafts.at_expression(scope, node, delta))
        is_new_key = len(delta.path) == 1 and isinstance(delta.path[0], str) and delta.old is None
        if not is_new_key and self._has_own_place(node, delta, files_before):
            own = [draft for draft in own if draft.rank != Rank.WRAPS]
        return own + inner

    def _has_own_place(self, node: Node, delta: Delta, files_before: int) -> bool:
        """Whether the value is kept in a file or a map, which an override here would make wrong."""
        is_per_instance = not delta.path and _PER_INSTANCE.search(hcl.text_of(node))
        return self._files_reached > files_before or bool(is_per_instance)

    def _inside(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        if node.type in ("object", "tuple"):
            yield from self._in_collection(scope, node, delta)
        elif node.type == "function_call":
            yield from self._in_call(scope, node, delta)
        elif node.type == "conditional":
            yield from self._in_conditional(scope, node, delta)
        elif loop := syntax.loop(node):
            yield from self._in_loop(scope, loop, delta)
        elif (operand := syntax.negated(node)) and not delta.path:
            yield from self._in_traversal(scope, operand, Delta((), not delta.old, not delta.new))
        elif syntax.traversal(node):
            yield from self._in_traversal(scope, node, delta)
        elif not syntax.is_literal(node):
            raise self._computed(scope, node)

    def _in_collection(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        if not delta.path:
            return
        items = hcl.items(node)
        if isinstance(delta.path[0], NewItem):
            # `[var.x]` makes one block of an argument that may be absent.
            if len(items) == 1 and syntax.traversal(syntax.core(items[0])):
                yield from self.trace(scope, items[0], delta.inner)
            return
        for member, is_likeliest in _members(node, delta.path[0]):
            value = hcl.parts(member)[-1] if member.type == "object_elem" else member
            found = self.trace(scope, value, delta.inner)
            if delta.removes_member and not scope.is_shared:
                splice = edit.remove(scope.file.source, member.start_byte, member.end_byte)
                found.insert(0, Draft(Rank.REPLACES, scope.file, member, splice))
            yield from found if is_likeliest else unlikely(found)

    def _in_call(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        function, arguments = syntax.call(node)
        if function == "merge":
            for argument in reversed(arguments):
                yield from self._in_argument(scope, argument, delta)
                if delta.path and str(delta.path[0]) in hcl.entries(argument):
                    break  # no earlier map can win
        elif function in ("lookup", "element") and len(arguments) > 1:
            inner, steps = scope.steps([syntax.key_of(arguments[1])])
            yield from self._in_argument(inner, arguments[0], delta.under(*steps))
            for fallback in arguments[2:]:
                yield from unlikely(self.trace(scope, fallback, delta))
        elif function in ("merge...", "concat...", "one"):
            yield from self._in_argument(scope, arguments[0], delta.under(Item()))
        elif function == "join" and len(arguments) == 2 and hcl.literal(arguments[0]) == "":
            # An old way to say `one`.
            yield from self._in_argument(scope, arguments[1], delta.under(Item()))
        elif function in READING_FUNCTIONS and arguments:
            yield from self._in_files(scope, node, delta)
        elif function in _PASS_THROUGH:
            if function == "jsonencode" and isinstance(delta.whole, str) and delta.path:
                document = edit.json_document(delta.whole)
                delta = replace(delta, wholes=(document, *delta.wholes[1:]))
            for argument in arguments:
                yield from self._in_argument(scope, argument, delta)
                if function == "flatten":
                    yield from self._in_argument(scope, argument, delta.under(Item()))
        elif function in _CASINGS and _CASINGS[function](str(delta.new)) == delta.new:
            while (inner_call := syntax.call(syntax.core(arguments[0])))[0] in _CASINGS:
                arguments = inner_call[1]
            yield from self._in_argument(scope, arguments[0], delta)
        else:
            raise self._computed(scope, node)

    def _in_files(self, scope: Scope, call: Node, delta: Delta) -> Iterator[Draft]:
        function, (path, *rest) = syntax.call(call)
        self._files_reached += 1
        paths = FilePaths(self._editor.workspace, scope.file.path, scope.key).named_by(path)
        if not paths:
            raise self._editor.unsafe(scope.file, call, "trueup cannot tell which file this reads")
        keys = {str(key) for key in self._instance.keys}
        for named in [p for p in paths if p.name.partition(".")[0] in keys] or paths[:_MOST_FILES]:
            file = self._editor.file(named, scope.file.module)
            if function == "read_terragrunt_config":
                found = list(self._in_terragrunt_file(file, delta))
            elif function == "templatefile" and rest:
                given = {name: hcl.literal(value) for name, value in hcl.entries(rest[0]).items()}
                in_variable = partial(self._in_member, scope, rest[0])
                found = DocumentEditor(file, given, in_variable).drafts(delta)
            else:
                found = DocumentEditor(file).drafts(delta)
            if not found:
                why = "the value comes from this file, and trueup finds no edit; make it by hand"
                self.dead_ends.append(self._editor.unsafe(file, 1, why))
            yield from found

    def _in_member(self, scope: Scope, node: Node, name: str, delta: Delta) -> list[Draft]:
        return list(self._in_argument(scope, node, delta.under(name)))

    def _in_terragrunt_file(self, file: SourceFile, delta: Delta) -> Iterator[Draft]:
        """The path starts with `inputs` or `locals`, as it does after `read_terragrunt_config`."""
        body = parsed(file.source, file.path)
        if delta.path[:1] == ("inputs",) and "inputs" in body.attributes:
            yield from self._in_argument(Scope(file), body.attributes["inputs"].node, delta.inner)
        elif delta.path[:1] == ("locals",) and len(delta.path) > 1:
            _, value = self._editor.local(file, 1, str(delta.path[1]))
            yield from self.trace(Scope(file), value, delta.inner.inner)

    def _in_argument(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        """An argument gives only part of the value, so it is neither wrapped nor written anew."""
        part = replace(delta, wholes=delta.wholes if isinstance(delta.whole, str) else ())
        for draft in self.trace(scope, node, part):
            if not (draft.node == node and draft.rank == Rank.WRAPS and delta.path):
                yield draft

    def _in_conditional(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        results = syntax.branches(node)
        chosen = [agrees(hcl.literal(result), delta.new) for result in results]
        if not delta.path and len(results) == 2 and any(chosen):
            yield from self.trace(scope, hcl.parts(node)[0], Delta((), not chosen[0], chosen[0]))
        for result in results:
            yield from self._in_argument(scope, result, delta)

    def _in_loop(self, scope: Scope, loop: syntax.Loop, delta: Delta) -> Iterator[Draft]:
        if not delta.path:
            return
        step = delta.path[0]
        if isinstance(step, str) and not (loop.key and hcl.text_of(loop.key) == loop.key_name):
            step = Item(step)  # the key is made from the element, and so hints at it
        if delta.removes_member or delta.adds_item:
            yield from self.trace(scope, loop.collection, Delta((step,), delta.old, delta.new))
        else:
            inner = scope.binding(loop.value_name, Element(scope, loop.collection, step))
            yield from self.trace(inner, loop.value, delta.inner)

    def _in_traversal(self, scope: Scope, node: Node, delta: Delta) -> Iterator[Draft]:
        base, keys = syntax.traversal(node) or (node, [])
        scope, steps = scope.steps(keys)
        root = hcl.text_of(base)
        if base.type != "variable_expr":
            yield from self._in_argument(scope, base, delta.under(*steps))
        elif element := scope.iterators.get(root):
            if not element.is_pair or steps[:1] == ["value"]:
                inner = delta.under(element.step, *steps[element.is_pair :])
                yield from self._in_argument(element.scope, element.collection, inner)
        elif scope.is_shared:
            # Follow it all the same, to say where the shared value is.
            files_before = self._files_reached
            found = list(self._in_traversal(replace(scope, is_shared=False), node, delta))
            in_file = found and self._files_reached > files_before
            place = (found[-1].file, found[-1].node) if in_file else (scope.file, node)
            raise self._editor.unsafe(*place, "other instances take this value too")
        elif root == "include" and len(steps) > 1:
            for file in self._editor.terragrunt_files()[1:]:
                yield from self._in_terragrunt_file(file, delta.under(*steps[1:]))
        elif root == "var" and steps:
            yield from self._in_variable(scope, str(steps[0]), delta.under(*steps[1:]))
        elif root == "local" and steps:
            file, value = self._editor.local(scope.file, node, str(steps[0]))
            yield from self.trace(Scope(file), value, delta.under(*steps[1:]))
        elif root == "data" and steps[:1] == [policy_documents.DATA_SOURCE]:
            file, block = self._editor.block(scope.file.module, "data", *map(str, steps[:2]))
            inner_scope = replace(Scope.of_block(file, block, self._instance), is_shared=False)
            is_splat = Item() in steps and delta.path[:1] == (Item(),)
            for restated in policy_documents.in_data_source(delta.inner if is_splat else delta):
                yield from self._in_block(inner_scope, block, restated)
        else:
            raise self._computed(scope, node)

    def _in_variable(self, scope: Scope, name: str, delta: Delta) -> Iterator[Draft]:
        variable = self._editor.variable(scope.file.module, name)
        if not scope.file.module:
            yield from self._in_root_variable(name, delta)
            return
        file, call = self._editor.call_of(scope.file.module)
        caller = Scope.of_block(file, call, self._instance)
        argument = call.body.attributes.get(name)
        if argument is None:
            yield from drafts.as_argument(caller, call, variable, delta)
            return
        if not delta.path and delta.new is None and not caller.is_shared:
            splice = edit.remove(file.source, argument.start, argument.end)
            yield Draft(Rank.REPLACES, file, argument.node, splice)
        files_before = self._files_reached
        found = self.trace(caller, argument.node, delta)
        yield from found
        if self._has_own_place(argument.node, delta, files_before):
            return
        # A variable that leads nowhere is sensitive, or is given from outside, and so stays.
        if found or not argument.text.startswith(("var.", "local.")):
            yield from _overriding(caller, argument.node, delta)

    def _in_root_variable(self, name: str, delta: Delta) -> Iterator[Draft]:
        """In the order of precedence: variable files, a unit's inputs, and the default."""
        if file := self._editor.variable_file(name):
            if file.path.suffix == ".json":
                yield from DocumentEditor(file).drafts(delta.under(name))
            else:
                value = parsed(file.source, file.path).attributes[name].node
                yield from self.trace(Scope(file), value, delta)
        elif unit := self._editor.terragrunt_files():
            for file in unit:
                yield from self._in_terragrunt_file(file, delta.under("inputs", name))
            if "inputs" not in parsed(unit[0].source, unit[0].path).attributes:
                yield from drafts.as_inputs(unit[0], name, delta)
        else:
            file, value = self._editor.default_of(name)
            yield from self.trace(Scope(file), value, delta)

    def _computed(self, scope: Scope, node: Node) -> UnsafeEditError:
        """Quoted text is left out, since it may hold a secret."""
        function, _ = syntax.call(node)
        text = hcl.text_of(node)
        shown = "a template" if '"' in text or text.startswith("<<") else truncate(text, 60)
        why = f"the value is an expression, {f'{function}(...)' if function else shown}"
        return self._editor.unsafe(scope.file, node, f"{why}; edit it by hand")


def _overriding(scope: Scope, argument: Node, delta: Delta) -> Iterator[Draft]:
    """What a reference or a template names may feed others too, so this call gets a literal."""
    value = syntax.core(argument)
    is_named = syntax.traversal(value) or value.type == "template_expr"
    if is_named and not (delta.path or scope.is_shared or syntax.is_literal(value)):
        splice = edit.replace_value(scope.file.source, argument, edit.render(delta.new))
        yield Draft(Rank.OVERRIDES, scope.file, argument, splice)


def _members(node: Node, step: Step) -> Iterator[tuple[Node, bool]]:
    members = edit.members(node)
    if isinstance(step, Item) and isinstance(step.value, str) and step.value in hcl.entries(node):
        step = step.value  # a loop has made the instance's key from this one
    if node.type == "object" and isinstance(step, str):
        entry = hcl.entries(node).get(step)
        return ((member, True) for member in members if hcl.parts(member)[-1] == entry)
    if node.type == "tuple" and isinstance(step, int):
        return ((member, True) for member in members[step : step + 1])
    value = step.value if isinstance(step, Item) else step
    return by_likeness([(member, member) for member in members], value)
