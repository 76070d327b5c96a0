"""Mask a difference before it is stored or shown. What differed still differs afterwards."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.normalise import UNKNOWN, document, without_empty
from trueup.diff.secrets import is_secret_flag, is_secret_path, names_a_secret
from trueup.model.finding import Change
from trueup.model.paths import Steps, join_path, split_path
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets, strings_in
from trueup.model.secrets.text import ANY_MASK, MASK, holds_secret, mask_id, mask_text, seal
from trueup.model.text import storable

__all__ = ["marked_strings", "mask_tags", "mask_text", "mask_value", "masked"]

Names = tuple[str, ...]


class _Masker:
    def __init__(self, resource_type: str, marks: Iterable[Any], known: KnownSecrets) -> None:
        self._type = resource_type
        self._known = known
        # A mark on any side counts for all, and on one element for its siblings.
        self._marked = {names for mark in marks for names in _marked_names(mark, ())}
        self._numbers: dict[str, int] = {}

    @property
    def hid_something(self) -> bool:
        return bool(self._numbers)

    def mask(self, value: Any, steps: Steps, names: Names, secret: bool = False) -> Any:
        if value in (None, "", UNKNOWN):
            return value
        if any(names[:length] in self._marked for length in range(len(names) + 1)):
            return self._token(value)
        if isinstance(value, dict):
            return {
                mask_id(key, self._known.distinctive): self.mask(
                    item, (*steps, key), (*names, key), secret or names_a_secret(value, key)
                )
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [
                self.mask(item, steps, names, secret or is_secret_flag(before))
                for before, item in pairwise([None, *value])
            ]
        if isinstance(value, bool):
            return value
        if secret or is_secret_path(self._type, steps):
            return self._token(value)
        if (inner := document(value)) is not None:
            if value in self._known:
                return self._token(value)
            hidden = self.mask(inner, steps, names)
            return value if hidden == inner else json.dumps(hidden)
        if not isinstance(value, str):
            return value
        return self._token(value) if self._reveals(value) else storable(value)

    def hides_keys(self, names: Names) -> int | None:
        """How many steps lead to a marked string, whose inner keys are part of the secret."""
        return next((n for n in range(1, len(names)) if names[:n] in self._marked), None)

    def _reveals(self, text: str) -> bool:
        # A mask counts as a secret, so that masking twice gives each value the same number.
        return bool(ANY_MASK.fullmatch(text)) or holds_secret(text, self._known)

    def _token(self, value: Any) -> str:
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
        yield from strings_in(value)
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
    declared, recorded, live = (
        masker.mask(
            without_empty(side) if difference.element else side, steps, names, difference.secret
        )
        for side in (difference.declared, difference.recorded, difference.live)
    )
    if difference.strict and names[0] != "tags" and (length := masker.hides_keys(names)):
        steps = names[:length]
    path = join_path(_masked_steps(steps, secrets))
    hid = masker.hid_something
    sealed = seal(difference.live) if hid else ""
    return Change(path, declared, recorded, live, difference.element, masked=hid, seal=sealed)


def mask_change(
    change: Change, resource_type: str, marks: Iterable[Any], secrets: KnownSecrets
) -> Change:
    """Mask a change that may or may not be masked already."""
    masker = _Masker(resource_type, marks, secrets)
    steps = split_path(change.path)
    names = tuple(step for step in steps if isinstance(step, str))
    sides = [change.declared, change.recorded, change.live]
    hidden = [masker.mask(side, steps, names) for side in sides]
    if (safe_steps := _masked_steps(steps, secrets)) != steps:
        change = replace(change, path=join_path(safe_steps))
    if hidden == sides:
        return change
    declared, recorded, live = hidden
    sealed = change.seal or seal(change.live)
    return replace(
        change, declared=declared, recorded=recorded, live=live, masked=True, seal=sealed
    )


def _masked_steps(steps: Steps, secrets: KnownSecrets) -> Steps:
    """A map's key or a block's name can be a secret. An attribute's name cannot."""
    inner = (mask_id(s, secrets.distinctive) if isinstance(s, str) else s for s in steps[1:])
    return (*steps[:1], *inner)


def mask_value(value: Any, resource_type: str, steps: Steps = ()) -> Any:
    return _Masker(resource_type, (), NONE_KNOWN).mask(value, steps, ())


def holds_secret_value(value: Any, resource_type: str) -> bool:
    return bool(mask_value(value, resource_type) != value)


def mask_tags(
    tags: Any, marks: Iterable[Any] = (), secrets: KnownSecrets = NONE_KNOWN
) -> dict[str, str]:
    if not isinstance(tags, dict):
        return {}
    masker = _Masker("", marks, secrets)
    return {
        mask_id(key, secrets.distinctive): str(
            masker.mask(value, ("tags", key), ("tags", key)) or ""
        )
        for key, value in tags.items()
    }
