"""Find what `compare` takes for the same value, and an engine does not.

`compare` ignores order and all that is empty, since providers give those back as they like. But
`block {}` against `allow {}`, or two arguments that changed places, is a change that a plan will
put back. `exact_differences` gives those, and only those, so its results add to `compare`'s.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from trueup.diff.compare import Difference, name_of
from trueup.diff.normalise import UNKNOWN, canonical, document, has_unknown
from trueup.diff.secrets import names_a_secret

_NOT_THERE = object()
_EMPTY_OR_NONE = (("", None), (None, ""))


class _Counted(NamedTuple):
    zeros: bool
    objects: bool


def exact_differences(
    declared: dict[str, Any],
    recorded: Any,
    live: dict[str, Any],
    *,
    with_zeros: bool = False,
    with_objects: bool = False,
) -> list[Difference]:
    """List the empty blocks and the orders in which the declared and the live side differ.

    `with_zeros` also tells `false`, `0` and an empty string from nothing. Use it only where
    nothing else explains why a plan updates a resource: many providers mix those up. `with_objects`
    is for tools that write an empty block as `{}`, where a plan has `[{}]`.
    """
    start = Difference((), declared, recorded, live, is_exact=True)
    return list(_walk(start, _Counted(with_zeros, with_objects)))


def shape(value: Any, in_document: bool = False) -> Hashable:
    """Give a form in which order and empty blocks count, and null against empty does not."""
    if isinstance(value, dict):
        filled = (pair for pair in value.items() if pair[1] or in_document)
        pairs = [(key, shape(item, in_document)) for key, item in filled]
        held = tuple(sorted([pair for pair in pairs if pair[1] is not None]))
        return held if held or in_document else None
    if isinstance(value, list):
        return tuple(shape(item, in_document) for item in value) or None
    if (inner := document(value)) is not None:
        return None if _is_policy(inner) else shape(inner, True)
    return value or None


def _walk(at: Difference, counted: _Counted) -> Iterator[Difference]:
    declared, live = at.declared, at.live
    if declared == live or declared is UNKNOWN:
        return
    if isinstance(declared, dict) and isinstance(live, dict):
        yield from _keys(at, counted)
    elif isinstance(declared, list | None) and isinstance(live, list | None):
        yield from _elements(at, counted)
    elif not at.strict and None not in (inner := (document(declared), document(live))):
        if not any(map(_is_policy, inner)):
            sides = {"declared": inner[0], "recorded": document(at.recorded), "live": inner[1]}
            yield from _walk(replace(at, strict=True, **sides), counted)
    elif canonical(declared, at.strict) is None and canonical(live, at.strict) is None:
        held = live if declared is None else declared
        if None in (declared, live) and _is_a_value(at, held, counted):
            yield _with_recorded(at, (at.recorded is None) == (live is None))


def _is_a_value(at: Difference, empty: Any, counted: _Counted) -> bool:
    if not isinstance(empty, dict):
        return counted.zeros and empty in (False, 0)
    if at.strict or (counted.zeros and empty):
        return True
    # A name in the plural is a map's, such as `tags`, and an empty map is no map.
    return counted.objects and not empty and not at.names[-1].endswith(("s", "_all"))


def _keys(at: Difference, counted: _Counted) -> Iterator[Difference]:
    recorded = at.recorded if isinstance(at.recorded, dict) else {}
    for key in sorted({*at.declared, *at.live}):
        declared, live = at.declared.get(key), at.live.get(key)
        if declared == live:
            continue
        steps, names = (*at.steps, key), (*at.names, key)
        secret = at.secret or any(names_a_secret(side, key) for side in (at.declared, at.live))
        sides = {"declared": declared, "recorded": recorded.get(key), "live": live}
        inner = replace(at, steps=steps, names=names, secret=secret, **sides)
        is_a_new_key = key not in at.declared or key not in at.live
        if counted.zeros and is_a_new_key and (declared, live) in _EMPTY_OR_NONE and not at.strict:
            yield inner
        else:
            yield from _walk(inner, counted)


def _elements(at: Difference, counted: _Counted) -> Iterator[Difference]:
    declared, recorded, live = (_items(side) for side in (at.declared, at.recorded, at.live))
    if max(len(declared), len(live)) > 1 and has_unknown(declared):
        return
    wanted, found = ([canonical(item, at.strict) for item in side] for side in (declared, live))
    was = [canonical(item, at.strict) for item in recorded]
    if wanted != found and set(wanted) == set(found):
        yield _with_recorded(at, was == found) if was in (wanted, found) else at
        return
    blanks = found.count(None) - wanted.count(None)
    if blanks * (len(live) - len(declared)) > 0:
        blank = live[found.index(None)] if blanks > 0 else declared[wanted.index(None)]
        if isinstance(blank, dict) or (counted.zeros and blank is not None):
            wants, has = (None, blank) if blanks > 0 else (blank, None)
            element = replace(at, declared=wants, live=has, element=True)
            yield _with_recorded(element, was.count(None) == found.count(None))
    in_declared, in_recorded = _versions_of(live, declared), _versions_of(live, recorded)
    for place, item in enumerate(live):
        if isinstance(item, dict | list) and in_declared[place] is not _NOT_THERE:
            step = (len(live) > 1 and name_of(item)) or place
            earlier = None if in_recorded[place] is _NOT_THERE else in_recorded[place]
            sides = {"declared": in_declared[place], "recorded": earlier, "live": item}
            yield from _walk(replace(at, steps=(*at.steps, step), **sides), counted)


def _items(side: Any) -> list[Any]:
    """Older providers give null for a block that has no arguments."""
    return [{} if item is None else item for item in side] if isinstance(side, list) else []


def _versions_of(items: list[Any], others: list[Any]) -> list[Any]:
    """For each item, the one among the others that is the same thing."""
    if len(items) == len(others) == 1:
        return others
    waiting: dict[Hashable, deque[Any]] = defaultdict(deque)
    for other in others:
        waiting[name_of(other) or canonical(other)].append(other)
    queues = (waiting[name_of(item) or canonical(item)] for item in items)
    return [queue.popleft() if queue else _NOT_THERE for queue in queues]


def _with_recorded(at: Difference, is_like_live: bool) -> Difference:
    """Give the recorded side the very value that it agrees with, so that `==` can judge it."""
    return replace(at, recorded=at.live if is_like_live else at.declared)


def _is_policy(parsed: Any) -> bool:
    """In an IAM policy no order counts, and an empty `Condition` is none."""
    return isinstance(parsed, dict) and ("Statement" in parsed or "bindings" in parsed)
