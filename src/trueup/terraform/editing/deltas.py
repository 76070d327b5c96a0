"""`deltas` cuts the difference between two values into the smallest edits that close it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from trueup.diff.exact import shape
from trueup.diff.normalise import document, same


@dataclass(frozen=True, slots=True)
class Item:
    """A step to the element that gave this value, wherever in its collection it is written."""

    value: Any = None  # None where nothing is known of it


@dataclass(frozen=True, slots=True)
class NewItem:
    """A step to an element that is to be added."""

    name: str | None = None  # for its key, if the collection turns out to be a map


Step = str | int | Item | NewItem


@dataclass(frozen=True, slots=True)
class Delta:
    """At `path`, `old` becomes `new`. None stands for a value that is absent."""

    path: tuple[Step, ...]
    old: Any
    new: Any
    wholes: tuple[Any, ...] = ()  # the new value of what each of the last steps picks from

    @property
    def whole(self) -> Any:
        """The new value of all that the path starts from, if that is known."""
        if not self.path:
            return self.new
        return self.wholes[-len(self.path)] if len(self.path) <= len(self.wholes) else None

    @property
    def inner(self) -> "Delta":
        rest = self.path[1:]
        return replace(self, path=rest, wholes=self.wholes[-len(rest) :] if rest else ())

    @property
    def removes_member(self) -> bool:
        return len(self.path) == 1 and self.new is None

    @property
    def adds_item(self) -> bool:
        return len(self.path) == 1 and isinstance(self.path[0], NewItem)

    def under(self, *steps: Step) -> "Delta":
        return replace(self, path=(*steps, *self.path))


def deltas(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Delta]:
    """For the arguments of a block. A name that `old` lacks is one that the provider computes."""
    for name, before in old.items():
        after = new.get(name)
        if not _alike(before, after):
            yield from _within(new, name, _between(before, None if after == "" else after, False))


def _between(old: Any, new: Any, in_document: bool) -> Iterator[Delta]:
    if document(old) is not None and document(new) is not None:
        for delta in _between(document(old), document(new), True):
            yield replace(delta, wholes=(new, *delta.wholes[1:]))
    elif isinstance(old or new, dict) and isinstance(new or {}, dict):
        yield from _in_map(old or {}, new or {}, in_document)
    elif isinstance(old or new, list) and isinstance(new or [], list):
        yield from _in_list(old or [], new or [], in_document)
    else:
        yield Delta((), old, new)


def _in_map(old: dict[str, Any], new: dict[str, Any], in_document: bool) -> Iterator[Delta]:
    for key in _differing(old, new):
        if key in old and key in new:
            yield from _within(new, key, _between(old[key], new[key], in_document))
        else:
            yield Delta((key,), old.get(key), new.get(key), (new,))


def _in_list(old: list[Any], new: list[Any], in_document: bool) -> Iterator[Delta]:
    pairs, gone, added = _paired(old, new)
    if not (pairs or gone or added):  # only the order differs
        yield Delta((), old, new)
    for before, after in pairs:
        is_block = isinstance(before, dict) and isinstance(after, dict) and not in_document
        inner = deltas(before, after) if is_block else _between(before, after, in_document)
        yield from _within(new, Item(before), inner)
    yield from (Delta((Item(value),), value, None, (new,)) for value in gone)
    yield from (Delta((NewItem(),), None, value, (new,)) for value in added)


def _within(whole: Any, step: Step, inner: Iterator[Delta]) -> Iterator[Delta]:
    return (replace(d, path=(step, *d.path), wholes=(whole, *d.wholes)) for d in inner)


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [
        key
        for key in {**old, **new}
        if not (key in old and key in new and _alike(old[key], new[key]))
    ]


def _alike(old: Any, new: Any) -> bool:
    """`same`, except that a map's key counts even when its value is empty, as does order."""
    keys_differ = isinstance(old, dict) and isinstance(new, dict) and old.keys() != new.keys()
    return same(old, new) and shape(old) == shape(new) and not keys_differ


def _paired(
    old: Sequence[Any], new: Sequence[Any]
) -> tuple[list[tuple[Any, Any]], list[Any], list[Any]]:
    """Items that were edited, with what they became; those that went; those that came."""
    gone = [value for value in old if not any(same(value, other) for other in new)]
    added = [value for value in new if not any(same(value, other) for other in old)]
    if len(old) == len(new) == 1 and not gone and not _alike(old[0], new[0]):
        return [(old[0], new[0])], [], []
    pairs = []
    for before in list(gone):
        after = min(added, key=lambda value: _distance(before, value), default=None)
        if after is not None and (len(old) == len(new) == 1 or _distance(before, after) <= 0.5):
            pairs.append((before, after))
            gone.remove(before)
            added.remove(after)
    return pairs, gone, added


def _distance(old: Any, new: Any) -> float:
    """The share of a block's fields that differ. Any plain value can take another's place."""
    if isinstance(old, dict) and isinstance(new, dict):
        return len(_differing(old, new)) / max(len(old), 1)
    return float(isinstance(old, dict) or isinstance(new, dict))
