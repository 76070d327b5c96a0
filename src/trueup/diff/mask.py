"""Mask a difference before it is stored or shown. What differed still differs afterwards.

A value is masked on any one kind of `Evidence`. A masked change gets the keyed hash of its live
value as its `seal`, by which a later scan tells whether that has moved.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.normalise import UNKNOWN, document, without_empty
from trueup.diff.secrets import (
    holds_arguments,
    is_secret_path,
    lists_access,
    names_a_secret,
    secret_arguments,
)
from trueup.model.drift.finding import Change
from trueup.model.paths import Steps, join_path, split_path
from trueup.model.secrets import shapes
from trueup.model.secrets.former_hashes import former_hashes, unkeyed_secret_hash
from trueup.model.secrets.hashing import keyed_hash
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets, strings_in
from trueup.model.secrets.text import (
    ANY_MASK,
    MASK,
    holds_credential,
    holds_named_secret,
    mask_id,
    mask_text,
    name_hash,
    without_spans,
)
from trueup.model.text import storable

__all__ = ["marked_strings", "mask_tags", "mask_text", "mask_value", "masked"]

Names = tuple[str, ...]
_SMALLEST_SECRET_NUMBER = 100_000  # smaller ones are ports, sizes and counts too often


class Evidence(StrEnum):
    MARK = "marked sensitive"
    PLACE = "its name or place"
    PAIR = "a name beside it"
    COPY = "a copy of a known secret"
    SHAPE = "a credential's shape"
    RANDOM = "a long random part"


class _Masker:
    def __init__(self, resource_type: str, marks: Iterable[Any], known: KnownSecrets) -> None:
        self._type = resource_type
        self._known = known
        # A mark on any side counts for all, and on one element for its siblings.
        self._marked = {names for mark in marks for names in _marked_names(mark, ())}
        self._numbers: dict[str, int] = {}
        self.evidence: list[Evidence] = []
        self.unkeyed_names: dict[str, str] = {}

    @property
    def hid_something(self) -> bool:
        return bool(self._numbers)

    def mask(
        self, value: Any, steps: Steps, names: Names, paired: bool = False, before: Any = ""
    ) -> Any:
        """`paired` says that a name beside it is a secret's. `before` precedes it in a list."""
        if value in (None, "", UNKNOWN):
            return value
        if any(names[:length] in self._marked for length in range(len(names) + 1)):
            return self._token(value, Evidence.MARK)
        if isinstance(value, dict):
            return {
                self.key(key): self.mask(
                    item, (*steps, key), (*names, key), paired or names_a_secret(value, key)
                )
                for key, item in value.items()
            }
        if isinstance(value, list):
            return self._list(value, steps, names, paired)
        if isinstance(value, bool) or self._is_public(value, steps):
            return value
        if paired:
            return self._token(value, Evidence.PAIR)
        if is_secret_path(self._type, steps):
            return self._token(value, Evidence.PLACE)
        if isinstance(value, str):
            return self._text(value, steps, names, before)
        is_long = isinstance(value, int) and value >= _SMALLEST_SECRET_NUMBER
        if is_long and str(value) in self._known:
            return self._token(value, Evidence.COPY)
        return value

    def key(self, key: str) -> str:
        hidden = mask_id(key, self._known)
        if hidden != key and MASK[:-1] in hidden:
            self.unkeyed_names[name_hash(key)] = unkeyed_secret_hash(key)
        return hidden

    def steps(self, steps: Steps) -> Steps:
        """A map's key or a block's name can be a secret. An attribute's name cannot."""
        inner = (self.key(step) if isinstance(step, str) else step for step in steps[1:])
        return (*steps[:1], *inner)

    def hides_keys(self, names: Names) -> int | None:
        """How many steps lead to a marked string, whose inner keys are part of the secret."""
        return next((n for n in range(1, len(names)) if names[:n] in self._marked), None)

    def _is_public(self, value: Any, steps: Steps) -> bool:
        """What only points at a thing stays readable, whatever it is called."""
        if not isinstance(value, str):
            return False
        if lists_access(steps) and shapes.ACCESS_KEY_ID.fullmatch(value):
            return True
        if not shapes.is_identifier(value):
            return False
        return not (
            holds_credential(value) or holds_named_secret(value) or self._known.are_in(value)
        )

    def _list(self, items: list[Any], steps: Steps, names: Names, paired: bool) -> list[Any]:
        secret = secret_arguments(items)
        return [
            self.mask(item, steps, names, paired or position in secret, before)
            for position, (before, item) in enumerate(pairwise(["", *items]))
        ]

    def _text(self, text: str, steps: Steps, names: Names, before: Any) -> str:
        if (inner := document(text)) is not None:
            if text in self._known:
                return self._token(text, Evidence.COPY)
            hidden = self.mask(inner, steps, names)
            return text if hidden == inner else json.dumps(hidden)
        # A mask counts as a secret, so that masking twice gives each value the same number.
        if ANY_MASK.fullmatch(text) or self._known.are_in(text):
            return self._token(text, Evidence.COPY)
        if holds_credential(text):
            return self._token(text, Evidence.SHAPE)
        if holds_named_secret(text):
            return self._token(text, Evidence.PAIR)
        spans = list(shapes.random_parts(text))
        if before is not None and holds_arguments(steps):
            spans += shapes.random_arguments(text, str(before))
        if spans:  # the rest says where data goes, or what is run
            numbered = self._token(text, Evidence.RANDOM)
            return storable(without_spans(text, spans).replace(MASK, numbered, 1))
        if ANY_MASK.search(text):
            self._token(text, Evidence.RANDOM)
        return storable(text)

    def _token(self, value: Any, evidence: Evidence) -> str:
        self.evidence.append(evidence)
        spelled = json.dumps(value, sort_keys=True, default=str)
        number = self._numbers.setdefault(spelled, len(self._numbers) + 1)
        return MASK if number == 1 else f"{MASK[:-1]} #{number})"


def _marked_names(mark: Any, names: Names) -> Iterator[Names]:
    if mark is True:
        yield names
    elif isinstance(mark, dict):
        for key, inner in mark.items():
            yield from _marked_names(inner, (*names, "tags" if key == "tags_all" else key))
    elif isinstance(mark, list):
        for inner in mark:
            yield from _marked_names(inner, names)


def marked_strings(value: Any, mark: Any) -> Iterator[str]:
    if mark is True:
        is_long_number = isinstance(value, int) and value >= _SMALLEST_SECRET_NUMBER
        yield from strings_in(str(value) if is_long_number else value)
    elif isinstance(mark, dict) and isinstance(value, dict):
        for key, inner in mark.items():
            if inner:
                yield from marked_strings(value.get(key), inner)
    elif isinstance(mark, list) and isinstance(value, list):
        for item, inner in zip(value, mark, strict=False):
            yield from marked_strings(item, inner)


def masked(
    difference: Difference,
    resource_type: str,
    marks: Iterable[Any] = (),
    secrets: KnownSecrets = NONE_KNOWN,
) -> Change:
    """Turn a difference into a change with its secrets hidden.

    `marks` are a plan's `*_sensitive` values; `secrets` are hidden wherever they turn up.
    """
    masker = _Masker(resource_type, marks, secrets)
    steps = difference.steps
    names = difference.names or tuple(step for step in steps if isinstance(step, str))
    sides = [
        without_empty(side) if difference.element else side
        for side in (difference.declared, difference.recorded, difference.live)
    ]
    is_secret, before = _in_its_list(difference)
    paired = difference.secret or is_secret
    declared, recorded, live = (masker.mask(side, steps, names, paired, before) for side in sides)
    shown_steps = steps
    if difference.strict and names[0] != "tags" and (length := masker.hides_keys(names)):
        shown_steps = names[:length]
    path = join_path(masker.steps(shown_steps))
    hidden = Change(path, declared, recorded, live, difference.element)
    if not masker.hid_something and not masker.unkeyed_names:
        return hidden
    clear = Change(join_path(steps), sides[0], sides[1], sides[2], difference.element)
    return _sealed(clear, hidden, difference.live, masker)


def _in_its_list(difference: Difference) -> tuple[bool, Any]:
    """For an argument that differs: whether its command makes it a secret, and the one before."""
    text = difference.live if difference.live is not None else difference.declared
    if not (difference.element and isinstance(text, str)):
        return False, ""
    places = [(items, items.index(text)) for items in difference.lists if items and text in items]
    if not (places and holds_arguments(difference.steps)):
        return False, ""
    items, position = places[-1]
    is_secret = any(at in secret_arguments(command) for command, at in places)
    return is_secret, items[position - 1] if position else ""


def _sealed(clear: Change, hidden: Change, live: Any, masker: _Masker) -> Change:
    if masker.hid_something:
        hidden = replace(hidden, masked=True, secret_hash=keyed_hash(live))
    return replace(hidden, former_hashes=former_hashes(clear, hidden, live, masker.unkeyed_names))


def mask_change(
    change: Change, resource_type: str, marks: Iterable[Any], secrets: KnownSecrets
) -> Change:
    """Mask a change that may or may not be masked already."""
    masker = _Masker(resource_type, marks, secrets)
    steps = split_path(change.path)
    names = tuple(step for step in steps if isinstance(step, str))
    sides = [change.declared, change.recorded, change.live]
    # Only its source had the whole command, and could tell an argument's id from a token.
    before = None if change.element else ""
    hidden_sides = [masker.mask(side, steps, names, False, before) for side in sides]
    declared, recorded, live = hidden_sides
    shown_steps = masker.steps(steps)
    if hidden_sides == sides and shown_steps == steps:
        return change
    path = change.path if shown_steps == steps else join_path(shown_steps)
    hidden = replace(change, path=path, declared=declared, recorded=recorded, live=live)
    return hidden if change.masked else _sealed(change, hidden, change.live, masker)


def mask_value(value: Any, resource_type: str, steps: Steps = ()) -> Any:
    return _Masker(resource_type, (), NONE_KNOWN).mask(value, steps, ())


def holds_secret_value(value: Any, resource_type: str, secrets: KnownSecrets = NONE_KNOWN) -> bool:
    return bool(_Masker(resource_type, (), secrets).mask(value, (), ()) != value)


def evidence_in(
    value: Any, resource_type: str, marks: Iterable[Any] = (), secrets: KnownSecrets = NONE_KNOWN
) -> list[Evidence]:
    """Why each part of a resource's values is masked."""
    masker = _Masker(resource_type, marks, secrets)
    masker.mask(value, (), ())
    return masker.evidence


def mask_tags(
    tags: Any, marks: Iterable[Any] = (), secrets: KnownSecrets = NONE_KNOWN
) -> dict[str, str]:
    if not isinstance(tags, dict):
        return {}
    masker = _Masker("", marks, secrets)
    return {
        masker.key(key): str(masker.mask(value, ("tags", key), ("tags", key)) or "")
        for key, value in tags.items()
    }
