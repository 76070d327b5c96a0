"""Hash a value that may be secret, so that the hash confirms no guess.

`keyed_hash` is an HMAC under a random key that only the store holds. Equal values give equal
hashes in one store, and unrelated ones in any other, so a hash must never be compared across
stores or be written into a file that people commit.

A process works on one store at a time. Each `Store.read` and `Store.write` selects that store's
key for all threads, so code that masks does not have to pass it along.
"""

import hashlib
import hmac
import json
import secrets
from functools import lru_cache
from typing import Any

# Until a store is opened, hashes are still keyed, and mean something only to this process.
_key = secrets.token_bytes(32)
_JSON = json.JSONEncoder(sort_keys=True, default=str)


def use_key(key: bytes) -> None:
    global _key
    _key = key


def keyed_hash(value: Any) -> str:
    """64 hexadecimal digits for any JSON value."""
    return _hmac(value, _key)


def hash_of_name(name: str) -> str:
    """As `keyed_hash`, for ids, each of which a scan looks up several times."""
    return _hash_of_name(name, _key)


@lru_cache(maxsize=4096)
def _hash_of_name(name: str, key: bytes) -> str:
    return _hmac(name, key)


def _hmac(value: Any, key: bytes) -> str:
    return hmac.digest(key, _JSON.encode(value).encode(), "sha256").hex()


def compact_keyed_hash(text: str) -> str:
    """16 hexadecimal digits, for records that keep a hash of each attribute of each resource."""
    data = text.encode(errors="surrogatepass")
    return hashlib.blake2b(data, key=_key, digest_size=8).hexdigest()
