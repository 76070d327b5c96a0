"""Which change an exception that was declared ahead of time takes. Pure functions.

It takes one value. Where a scan shows several that fit, nothing says which one was meant, so it
takes none. A value that is open to the world fits only if the exception spelled it out.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from trueup.diff.mask import mask_value
from trueup.diff.summary import element_label
from trueup.model.drift.finding import Change, ChangeRecord, Finding
from trueup.model.drift.suppression import Suppression
from trueup.model.paths import split_path
from trueup.model.secrets.text import has_name_hash, mask_whole, name_hash
from trueup.policy.exposure import opens_to_world

_WORD = re.compile(r"[\w*:/.-]+")
# In a label such as `tcp 22 from 0.0.0.0/0` or `allow s3:* for *`, these say who gains what.
_SPECIFIC = re.compile(r"[\d*:]|^all$")


class Candidate(NamedTuple):
    finding: Finding
    record: ChangeRecord
    change: Change


def as_kept(value: str, resource_type: str, attribute: str) -> str:
    """The value that a person typed, as it may be stored."""
    is_secret = mask_value(value, resource_type, split_path(attribute)) != value
    return mask_whole(value) if is_secret else value


def has_value(change: Change, typed: str) -> bool:
    """A rule or a statement may be named by some of the words that its finding shows."""
    if change.masked and change.secret_hash.startswith(name_hash(typed)):
        return True
    if has_name_hash(typed):
        return False
    if _spells(typed, change.live):
        return True
    words = _words(typed)
    return change.element and bool(words) and words <= _label_words(change)


def taken(exception: Suppression, fitting: Sequence[Candidate]) -> list[Candidate]:
    """The one change among those that fit its attribute and value, or none."""
    allowed = [candidate for candidate in fitting if not _is_too_open(exception, candidate)]
    return allowed if len(allowed) == 1 or _is_one_edit(allowed) else []


def _is_too_open(exception: Suppression, candidate: Candidate) -> bool:
    change = candidate.change
    if not opens_to_world(candidate.finding, change):
        return False
    if exception.value is None:
        return True
    if not change.element or _spells(exception.value, change.live):
        return False
    return not set(filter(_SPECIFIC.search, _label_words(change))) <= _words(exception.value)


def _is_one_edit(candidates: Sequence[Candidate]) -> bool:
    """An edited element of a set shows as one that went and one that came."""
    if len(candidates) != 2:
        return False
    first, second = (candidate.change for candidate in candidates)
    is_one_set = first.element and second.element and first.path == second.path
    return is_one_set and (first.live is None) != (second.live is None)


def _spells(typed: str, value: Any) -> bool:
    return typed in (value, json.dumps(value))


def _label_words(change: Change) -> set[str]:
    if change.live is None:
        return set()
    label = element_label(change.path, change.live)
    return _words(label.partition(": ")[2] or label)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
