"""Compare declared, recorded and live, down to the attribute, element or statement.

`compare` takes the three sides of one resource, and gives a `Difference` for each place in which
they disagree. These hold raw values: pass each to `diff.mask.masked` before it is kept.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from trueup.diff.normalise import UNKNOWN, canonical, document, has_unknown, same, with_unknown
from trueup.diff.secrets import is_secret_flag, names_a_secret
from trueup.model.drift.finding import Change
from trueup.model.paths import Steps, block_names, split_path, value_at

Sides = tuple[Any, Any, Any]
# For lists whose elements are compared whole: what makes two of them versions of one thing.
ElementKeys = Mapping[str, Callable[[Any], Hashable]]

_TAG_MAPS = ("tags", "labels")
_MOST_PAIRED = 40  # looking for edited blocks among more than this would not be linear


@dataclass(frozen=True, slots=True)
class Difference:
    steps: Steps
    declared: Any
    recorded: Any
    live: Any
    element: bool = False
    names: tuple[str, ...] = ()  # the steps without those that pick from a list
    strict: bool = False  # whether an empty value differs from an absent one
    secret: bool = False  # a field beside it gives it a secret's name
    # For an element, the whole lists that are declared, recorded and live.
    lists: Sides = field(default=(None, None, None), compare=False, repr=False)
    is_exact: bool = False  # it is one of order or emptiness, from `diff/exact.py`

    @property
    def attribute(self) -> str:
        return str(self.steps[0])

    @property
    def moved(self) -> bool:
        """Whether the cloud differs from what the state records."""
        if self.is_exact:
            return bool(self.recorded != self.live)
        return canonical(self.recorded, self.strict) != canonical(self.live, self.strict)

    @property
    def planned(self) -> bool:
        if self.is_exact:
            return bool(self.declared != self.live)
        return canonical(self.declared, self.strict) != canonical(self.live, self.strict)

    @property
    def is_of_zero(self) -> bool:
        """Whether it is only `false`, `0` or an empty string against nothing."""
        held = self.live if self.declared is None else self.declared
        return self.is_exact and not isinstance(held, dict | list)

    @property
    def is_of_order(self) -> bool:
        return self.is_exact and isinstance(self.live, list) and not self.element

    @property
    def identity(self) -> Hashable:
        """A key that is the same in two comparisons, whatever is declared or recorded."""
        if not self.element:
            return self.names, canonical(self.live)
        held = next(side for side in (self.live, self.recorded, self.declared) if side is not None)
        return self.names, canonical(held)


def compare(
    declared: Any, recorded: Any, live: Any, unknown: Any = None, keys: ElementKeys | None = None
) -> list[Difference]:
    sides = (with_unknown(declared, unknown), recorded, live)
    return list(_walk(Difference((), *sides), keys or {}))


def _walk(at: Difference, keys: ElementKeys) -> Iterator[Difference]:
    sides = (at.declared, at.recorded, at.live)
    if at.declared == at.recorded == at.live or not (at.moved or at.planned or _is_tag_map(at)):
        return
    if at.declared is UNKNOWN and isinstance(at.live or at.recorded, dict | list):
        yield from _with_unknown_collection(at, keys)
    elif _all(sides, dict):
        yield from _keys(at, keys)
    elif _all(sides, list):
        yield from _elements(at, keys)
    elif not at.strict and (documents := _documents(sides)):
        declared, recorded, live = documents
        inside = replace(at, declared=declared, recorded=recorded, live=live, strict=True)
        yield from _walk(inside, keys)
    else:
        yield at


def _is_tag_map(at: Difference) -> bool:
    return not at.names or (len(at.names) == 1 and at.names[0] in _TAG_MAPS)


def _all(sides: Sides, kind: type) -> bool:
    return all(isinstance(side, kind) or side is None for side in sides)


def _documents(sides: Sides) -> Sides | None:
    declared, recorded, live = parsed = [document(side) for side in sides]
    whole = all(inner is not None or not side for inner, side in zip(parsed, sides, strict=True))
    if not whole:
        return None
    if any(side is None for side in parsed) and isinstance(declared or recorded or live, dict):
        # A policy that appears or goes is its statements; its version is beside the point.
        parsed = [{"Statement": s["Statement"]} if s and "Statement" in s else s for s in parsed]
    return parsed[0], parsed[1], parsed[2]


def _with_unknown_collection(at: Difference, keys: ElementKeys) -> Iterator[Difference]:
    """Report what moved in a collection that the plan does not know. Unknown is not "removed"."""
    yield from _walk(replace(at, declared=at.recorded), keys)
    yield replace(at, declared=UNKNOWN, recorded=at.live)


def _keys(at: Difference, keys: ElementKeys) -> Iterator[Difference]:
    declared = at.declared or {}
    recorded = at.recorded or {}
    live = at.live or {}
    strict = at.strict or bool(at.names and _is_tag_map(at))
    for key in sorted({*declared, *recorded, *live}):
        sides = declared.get(key), recorded.get(key), live.get(key)
        if not sides[0] == sides[1] == sides[2]:
            secret = at.secret or any(names_a_secret(s, key) for s in (declared, recorded, live))
            inner = Difference((*at.steps, key), *sides, False, (*at.names, key), strict, secret)
            yield from _walk(inner, keys)


def _elements(at: Difference, keys: ElementKeys) -> Iterator[Difference]:
    lists = (at.declared or [], at.recorded or [], at.live or [])
    key_of = keys.get(at.attribute) if len(at.steps) == 1 else None
    single = max(map(len, lists)) == 1
    if has_unknown(lists[0]) and (key_of or not single):
        yield from _with_unknown_collection(at, keys)
        return
    groups = _uneven(lists, at.strict)
    groups = _merged(groups, key_of or name_of)
    if not key_of and len(groups) <= _MOST_PAIRED:
        groups = _paired(groups, single)
    flagged = {str(b) for items in lists for a, b in pairwise(items) if is_secret_flag(a)}
    for group in groups:
        found = replace(at, declared=group[0], recorded=group[1], live=group[2])
        held = [side for side in group if side is not None]
        edited = len({canonical(side, at.strict) for side in held}) > 1
        if edited and not key_of and _all(tuple(group), dict):
            side = next(n for n in (2, 0, 1) if group[n] is not None)
            step = (None if single else name_of(held[0])) or lists[side].index(group[side])
            yield from _walk(replace(found, steps=(*at.steps, step)), keys)
        else:
            after_flag = any(isinstance(side, str) and side in flagged for side in held)
            yield replace(found, element=True, secret=at.secret or after_flag, lists=lists)


def _uneven(lists: Sequence[list[Any]], strict: bool) -> list[list[Any]]:
    """Each distinct element that some side lacks, as [declared, recorded, live]."""
    groups: dict[Hashable, list[Any]] = {}
    for side, items in enumerate(lists):
        for item in items:
            if (key := canonical(item, strict)) is not None:
                groups.setdefault(key, [None, None, None])[side] = item
    return [group for group in groups.values() if None in group]


def name_of(block: Any) -> str | None:
    """What tells a block from the others of its list, if anything does."""
    name = next(iter(block_names(block)), block.get("Sid") if isinstance(block, dict) else None)
    return None if name == UNKNOWN else name


def _held(group: list[Any]) -> Any:
    return next(side for side in group if side is not None)


def _absorb(group: list[Any], other: list[Any]) -> bool:
    if any(a is not None and b is not None for a, b in zip(group, other, strict=True)):
        return False
    group[:] = [b if a is None else a for a, b in zip(group, other, strict=True)]
    return True


def _merged(groups: list[list[Any]], key_of: Callable[[Any], Hashable]) -> list[list[Any]]:
    first: dict[Hashable, list[Any]] = {}
    kept = []
    for group in groups:
        key = key_of(_held(group))
        if key is None or not _absorb(first.setdefault(key, group), group):
            kept.append(group)
    return kept


def _paired(groups: list[list[Any]], single: bool) -> list[list[Any]]:
    """Take blocks for versions of one if the list holds no other, or one field differs."""
    kept: list[list[Any]] = []
    for group in groups:
        block = _held(group)
        alike = (k for k in kept if _is_edit(_held(k), block, single))
        if not any(_absorb(candidate, group) for candidate in alike):
            kept.append(group)
    return kept


def _is_edit(left: Any, right: Any, single: bool) -> bool:
    if not isinstance(left, dict) or not isinstance(right, dict):
        return single and UNKNOWN in (left, right)
    differing = [k for k in {*left, *right} if canonical(left.get(k)) != canonical(right.get(k))]
    return single or (len(differing) == 1 and len(left) > 1 and name_of(left) == name_of(right))


def is_restored(values: dict[str, Any], change: Change) -> bool:
    """False also where it cannot be told: for a secret, or inside a JSON document."""
    steps = split_path(change.path)
    parents = (value_at(values, steps[:length]) for length in range(1, len(steps)))
    if change.masked or any(isinstance(parent, str) for parent in parents):
        return False
    wanted = change.declared if change.planned else change.recorded
    current = value_at(values, steps)
    if not change.element:
        return same(current, wanted) and not same(current, change.live)
    if not isinstance(current, list | None):
        return False
    has_wanted = wanted is None or any(same(item, wanted) for item in current or ())
    has_drifted = change.live is not None and any(same(item, change.live) for item in current or ())
    return has_wanted and not has_drifted
