"""Remember what the code declared, so that a refresh cannot pass drift off as new code.

A scan stores `entry_for` each resource. The next one asks `was_declared` about a value.
"""

import zlib
from collections.abc import Collection, Mapping
from typing import Any

from trueup.diff.exact import shape
from trueup.diff.normalise import canonical
from trueup.model.secrets.hashing import compact_keyed_hash

# For each address, `attribute=digest` words. Empty values are left out.
DeclaredDigests = Mapping[str, str]
_NEVER_MET = "none"
EXACT = "+"  # after an attribute's name: a digest in which order and empty blocks count


def digests(entry: str) -> dict[str, str]:
    return dict(word.split("=") for word in entry.split())


def digest(value: Any) -> str | None:
    """Digest a declared value. It is keyed, since the value may be a secret."""
    return compact_keyed_hash(_text(value)) if value else None


def is_digest_of(stored: str | None, value: Any) -> bool:
    """A store from before digests had a key holds two bytes of a CRC, until its next scan."""
    if stored and value and len(stored) <= 4:
        return stored == f"{zlib.crc32(_text(value).encode()) & 0xFFFF:x}"
    return stored == digest(value)


def _text(value: Any) -> str:
    if isinstance(value, dict | list) or (isinstance(value, str) and value[:1] in "{[ \n"):
        value = _spelled(canonical(value))
    return repr(value)


def exact_digest(value: Any) -> str | None:
    form = shape(value)
    return digest(repr(form)) if isinstance(form, tuple) else None


def was_declared(entry: str, name: str, value: Any, exactly: bool) -> bool:
    """Whether the code gave the attribute this value when a scan last saw it in the cloud."""
    before = digests(entry)
    is_alike = is_digest_of(before.get(name), value)
    return is_alike and (not exactly or before.get(name + EXACT) == exact_digest(value))


def has_history(entry: str | None, name: str) -> bool:
    """Whether any scan saw the code and the cloud agree on the attribute."""
    return entry is not None and digests(entry).get(name) != _NEVER_MET


def _spelled(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(repr(tuple(map(_spelled, member))) for member in value)
    return value


def entry_for(declared: Mapping[str, Any], unapplied: Collection[str], earlier: str) -> str:
    """Make a resource's entry in the baseline.

    An attribute that waits to be applied keeps what was last seen in the cloud.
    """
    found = {name: digest(value) for name, value in declared.items() if value}
    if unapplied:
        before = digests(earlier)
        found |= {name: before.get(name) if earlier else _NEVER_MET for name in unapplied}
    return " ".join(f"{name}={short}" for name, short in found.items() if short) or "id=0"


def exact_words(declared: Mapping[str, Any], unapplied: Collection[str], earlier: str) -> str:
    """Make the words that follow an entry, by which an edit to an order or an empty block shows."""
    before = digests(earlier)
    found = {name + EXACT: exact_digest(value) for name, value in declared.items() if value}
    found |= {name + EXACT: before.get(name + EXACT) for name in unapplied}
    return "".join(f" {name}={short}" for name, short in found.items() if short)


def changed_since(entry: str, declared: Mapping[str, Any]) -> set[str]:
    """The attributes whose declared values are no longer those of the entry."""
    now = digests(entry_for(declared, (), "") + exact_words(declared, (), ""))
    return {name.removesuffix(EXACT) for name, _ in now.items() ^ digests(entry).items()}
