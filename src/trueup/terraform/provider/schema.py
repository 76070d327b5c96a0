"""Cut a provider's schema down to the types in use, without decoding it.

The AWS provider describes some 2,000 types, and an engine decodes them all on every run. That,
not reading the cloud, is most of the cost of a small plan.
"""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from trueup.terraform.provider.wire import fields

# The map fields that are keyed by type name, in the reply to each call.
TYPE_MAPS = {
    "GetSchema": frozenset({2, 3, 8, 9, 10, 11}),
    "GetResourceIdentitySchemas": frozenset({1}),
}


def trimmed(reply: Path, call: str, types: Collection[str]) -> bytes:
    return b"".join(field for name, field in _index(reply, call) if name is None or name in types)


@lru_cache(maxsize=8)
def _index(reply: Path, call: str) -> list[tuple[str | None, bytes]]:
    return [
        (_map_key(value) if number in TYPE_MAPS[call] else None, whole)
        for number, value, whole in fields(reply.read_bytes())
    ]


def _map_key(entry: bytes) -> str | None:
    return next((value.decode() for number, value, _ in fields(entry) if number == 1), None)
