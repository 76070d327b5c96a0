"""Recognise a value that a stored decision knows under another hash.

A decision keeps the hash of each value that it covers, and the hash of a masked value depends on
how it was masked. That changes when a value is newly found to be secret, or to be harmless. Stores
and baseline files from before hashes had a key hold hashes made from 16 bits of a plain hash.

A masked change therefore lists, keyed, the hashes that it would have had. Ask with `aliases`.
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


def unkeyed_secret_hash(value: Any) -> str:
    """It confirms a guess, so it is only ever compared, or hashed again with the key."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:4]


def former_hash(text: str) -> str:
    """A value hash or a secret hash, keyed, as `Change.former_hashes` holds it."""
    return compact_keyed_hash(text)


def former_hashes(
    clear: Change, hidden: Change, live: Any, unkeyed_names: Mapping[str, str]
) -> tuple[str, ...]:
    """`unkeyed_names` gives, for each hash in a masked key, the one that it had with no key."""
    secret_hash = unkeyed_secret_hash(live)
    unkeyed = replace(hidden, secret_hash=secret_hash if hidden.masked else "")
    if unkeyed_names:
        text = json.dumps([hidden.path, hidden.declared, hidden.live], default=str)
        for keyed, plain in unkeyed_names.items():
            text = text.replace(keyed, plain)
        path, declared, shown = json.loads(text)
        unkeyed = replace(unkeyed, path=path, declared=declared, live=shown)
    return tuple(map(former_hash, (value_hash(clear), value_hash(unkeyed), secret_hash)))


def aliases(change: Change) -> set[str]:
    """Each hash that the live value has or may have had, as `former_hash` gives it."""
    names = [value_hash(change)]
    if change.masked:
        names.append(change.secret_hash)
    elif change.live is not None:
        secret_hashes = (unkeyed_secret_hash(change.live), keyed_hash(change.live))
        masks = (
            replace(change, live=mask, secret_hash=secret_hashes[0])
            for mask in _MASKS_OF_THREE_SIDES
        )
        names += [*secret_hashes, *map(value_hash, masks)]
    return {*change.former_hashes, *map(former_hash, names)}


def has_same_secret(stored: Change, fresh: Change) -> bool:
    """Whether two changes, of which at least one is masked, have the same live value."""
    if stored.secret_hash == fresh.secret_hash:
        return True
    return former_hash(stored.secret_hash or value_hash(stored)) in aliases(fresh)
