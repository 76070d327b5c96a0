"""Recognise a value that a stored decision knows under another mark.

A decision keeps the mark of each value that it covers, and the mark of a masked value depends on
how it was masked. That changes when a value is newly found to be secret, or to be harmless. Stores
and baseline files from before hashes had a key hold marks made from 16 bits of a plain hash.

A masked change therefore lists, keyed, the marks that it would have had. Ask with `aliases`.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from trueup.model.drift.decision import value_hash
from trueup.model.drift.finding import Change
from trueup.model.secrets.hashing import compact_keyed_hash, keyed_hash
from trueup.model.secrets.text import MASK

_MASKS_OF_THREE_SIDES = (MASK, "(sensitive #2)", "(sensitive #3)")


def unkeyed_seal(value: Any) -> str:
    """It confirms a guess, so it is only ever compared, or hashed again with the key."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:4]


def former_mark_hash(text: str) -> str:
    """A mark or an unkeyed seal, as `Change.former_marks` holds it."""
    return compact_keyed_hash(text)


def former_marks(
    clear: Change, hidden: Change, live: Any, unkeyed_names: Mapping[str, str]
) -> tuple[str, ...]:
    """`unkeyed_names` gives, for each hash in a masked key, the one that it had with no key."""
    seal = unkeyed_seal(live)
    unkeyed = replace(hidden, seal=seal if hidden.masked else "")
    if unkeyed_names:
        text = json.dumps([hidden.path, hidden.declared, hidden.live], default=str)
        for keyed, plain in unkeyed_names.items():
            text = text.replace(keyed, plain)
        path, declared, shown = json.loads(text)
        unkeyed = replace(unkeyed, path=path, declared=declared, live=shown)
    return tuple(map(former_mark_hash, (value_hash(clear), value_hash(unkeyed), seal)))


def aliases(change: Change) -> set[str]:
    """Each mark and seal that the live value has or may have had, as `remembered` gives them."""
    names = [value_hash(change)]
    if change.masked:
        names.append(change.seal)
    elif change.live is not None:
        seals = (unkeyed_seal(change.live), keyed_hash(change.live))
        masks = (replace(change, live=mask, seal=seals[0]) for mask in _MASKS_OF_THREE_SIDES)
        names += [*seals, *map(value_hash, masks)]
    return {*change.former_marks, *map(former_mark_hash, names)}


def has_same_secret(stored: Change, fresh: Change) -> bool:
    """Whether two changes, of which at least one is masked, have the same live value."""
    if stored.seal == fresh.seal:
        return True
    return former_mark_hash(stored.seal or value_hash(stored)) in aliases(fresh)
