"""Where an expression stands: its file, the instance that it is read for, and its iterators."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from trueup.terraform import hcl
from trueup.terraform.editing.deltas import Item, Step
from trueup.terraform.editing.editor import SourceFile
from trueup.terraform.hcl import edit, syntax

InstanceKey = str | int | None
_LEVEL = re.compile(r'[\w-]+\.[\w-]+(?:\[(\d+|"(?:[^"\\]|\\.)*")\])?')
_BY_INSTANCE = re.compile(r"\b(each\.|count\.index)")


@dataclass(frozen=True, slots=True)
class Instance:
    """A resource instance: the key of each module call on the way to it, and then its own."""

    keys: tuple[InstanceKey, ...]
    shared_levels: frozenset[int]  # where the same code also makes instances that must not change

    @staticmethod
    def among(address: str, others: Iterable[str]) -> "Instance":
        keys = instance_keys(address)
        shared = {
            next(level for level, key in enumerate(instance_keys(other)) if key != keys[level])
            for other in others
        }
        return Instance(keys, frozenset(shared))


def instance_keys(address: str) -> tuple[InstanceKey, ...]:
    return tuple(json.loads(key, strict=False) if key else None for key in _LEVEL.findall(address))


@dataclass(frozen=True, slots=True)
class Element:
    """What an iterator stands for: one element of a collection."""

    scope: "Scope"
    collection: Node
    step: Step
    is_pair: bool = False  # it has a `.key` and a `.value`, as `each` and a dynamic block's do


@dataclass(frozen=True, slots=True)
class Scope:
    file: SourceFile
    key: InstanceKey = None  # what `each.key` or `count.index` is
    is_shared: bool = False  # other instances read this code too, and must not move
    iterators: Mapping[str, Element] = field(default_factory=dict)

    @staticmethod
    def of_block(file: SourceFile, block: hcl.Block, instance: Instance) -> "Scope":
        level = len(file.module.split(".")) if file.module else 0
        key = instance.keys[level]
        scope = Scope(file, key, level in instance.shared_levels)
        if key is not None and (each := block.body.attributes.get("for_each")):
            return scope.binding("each", Element(Scope(file), each.node, key, is_pair=True))
        return scope

    @property
    def condition(self) -> str:
        """An expression that is true for this instance alone."""
        name = "count.index" if isinstance(self.key, int) else "each.key"
        return f"{name} == {edit.render(self.key)}"

    def binding(self, name: str, element: Element) -> "Scope":
        return replace(self, iterators={**self.iterators, name: element})

    def steps(self, keys: Iterable[syntax.Key]) -> tuple["Scope", list[Step]]:
        """The keys as steps, and the scope of what they pick, which may be this instance's own."""
        scope = self
        steps: list[Step] = []
        for key in keys:
            if not isinstance(key, Node):
                steps.append(Item() if key == syntax.SPLAT else key)
                continue
            text = hcl.text_of(key)
            is_own_key = text in ("each.key", "count.index") and self.key is not None
            steps.append(self.key if is_own_key and self.key is not None else Item())
            if _BY_INSTANCE.search(text):
                scope = replace(self, is_shared=False)
        return scope, steps
