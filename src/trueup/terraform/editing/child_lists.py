"""Draft a new element for the map or list from which code already makes a resource's children.

Modules take rules and attachments as a variable, and loop over it with `for_each` or `count`. A
rule that was added by hand belongs in that variable, and not in a resource beside the module.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tree_sitter import Node

from trueup.aws.children.keys import declared_children
from trueup.model.drift.finding import Child
from trueup.terraform import hcl
from trueup.terraform.editing.deltas import Delta, NewItem
from trueup.terraform.editing.drafts import Draft, Rank
from trueup.terraform.editing.editor import CodeEditor, SourceFile
from trueup.terraform.editing.matching import agrees, field_of
from trueup.terraform.editing.scope import Instance, Scope
from trueup.terraform.editing.values import ValueTracer
from trueup.terraform.hcl import syntax
from trueup.terraform.plan.document import Plan, PlannedResource, Values

PARENT = "(the parent)"  # stands for the argument by which a child names its parent
_ELEMENT = r"(?:each\.value|(?:var|local)\.[\w-]+\[count\.index\])"
_WHOLE_ELEMENT = re.compile(rf"{_ELEMENT}|element\([\w.-]+,\s*count\.index\)")


def element_drafts(
    editor: CodeEditor,
    plan: Plan,
    parent: PlannedResource,
    child: Child,
    ways: Mapping[str, Values],
    name: str,
) -> list[Draft]:
    """`ways` has the child's arguments for each type that can declare it. `name` is for a key."""
    found: list[Draft] = []
    for file, block, neighbour in _looping_blocks(editor, plan, parent, child, ways):
        made = _element(block, ways[block.labels[0]])
        if made is None:
            continue
        key, element = made
        module = neighbour.address.rpartition(f"{neighbour.type}.")[0]
        twins = plan.instances[neighbour.config_address]
        others = [twin.address for twin in twins if not twin.address.startswith(module)]
        tracer = ValueTracer(editor, Instance.among(neighbour.address, others), lambda *_: iter(()))
        delta = Delta((NewItem(key or name),), None, element)
        for collection in _collections(block):
            found += tracer.trace(Scope(file), collection, delta)
    usable = (d for d in found if d.rank < Rank.WRAPS and not editor.why_shared(d.file))
    return sorted({(d.file, d.splice): d for d in usable}.values(), key=lambda draft: draft.rank)


def _looping_blocks(
    editor: CodeEditor,
    plan: Plan,
    parent: PlannedResource,
    child: Child,
    ways: Mapping[str, Values],
) -> Iterator[tuple[SourceFile, hcl.Block, PlannedResource]]:
    """Each block that makes such children, with a resource in the same instance of its module."""
    siblings = {
        resource.config_address: resource
        for resource in plan.resources
        if resource.type in ways
        if any(c.parent == child.parent for c in declared_children(resource.type, resource.values))
    }
    for address, sibling in siblings.items():
        if address != sibling.address:
            yield *editor.resource(address), sibling
    *calls, kind, name = parent.config_address.split(".")
    module = ".".join(calls[1::2])
    names = [f"{kind}.{name}"]
    for _, block in editor.blocks(module, "locals"):
        names += [
            f"local.{n}" for n, value in block.body.attributes.items() if names[0] in value.text
        ]
    mentions_parent = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, names))})(?![\w-])")
    for file, block in editor.blocks(module, "resource"):
        if block.labels[0] in ways and ".".join([*calls, *block.labels]) not in siblings:
            links = (name for name, value in ways[block.labels[0]].items() if value == PARENT)
            written = (block.body.attributes.get(link) for link in links)
            if any(link and mentions_parent.search(link.text) for link in written):
                yield file, block, parent


def _collections(block: hcl.Block) -> Iterator[Node]:
    if each := block.body.attributes.get("for_each"):
        yield each.node
    elif count := block.body.attributes.get("count"):
        for function, arguments in map(
            syntax.call, syntax.descendants(count.node, "function_call")
        ):
            if function == "length":
                yield from arguments


def _element(block: hcl.Block, arguments: Values) -> tuple[str | None, Any] | None:
    """The key, if it matters, and the element from which the block would make these arguments."""
    key = None
    fields: dict[str, Any] = {}
    whole = None
    for name, value in arguments.items():
        if value in (None, "", [], PARENT):
            continue
        written = block.body.attributes.get(name)
        if written is None:
            return None
        if field := field_of(_ELEMENT, written.text):
            is_joined = isinstance(value, list) and "split(" in written.text
            given = ",".join(value) if is_joined else value
            is_wrapped = isinstance(value, list) and written.text.startswith("[")
            given = value[0] if is_wrapped else given
            if fields.setdefault(field, given) != given:
                return None
        elif _WHOLE_ELEMENT.fullmatch(written.text):
            whole = value
        elif written.text == "each.key":
            key = str(value)
        elif syntax.is_literal(syntax.core(written.node)):
            if not agrees(hcl.literal(written.node), value):
                return None
        elif re.search(r"\beach\.|count\.index", written.text):
            return None
    element = fields or whole or key
    return (key, element) if element else None
