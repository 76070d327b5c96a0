"""Cut a provider's schema down to the types in use, without decoding it.

The AWS provider describes some 2,000 types, and an engine decodes them all on every run. That,
not reading the cloud, is most of the cost of a small plan.
"""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from trueup.terraform.provider.messages import MapEntry, message_class

# For each call, its reply with the maps that are keyed by type name.
TYPE_MAPS = {
    call: message_class({f"map_{number}": number for number in numbers}, repeated=True)
    for call, numbers in (("GetSchema", (2, 3, 8, 9, 10, 11)), ("GetResourceIdentitySchemas", (1,)))
}


def trimmed(reply: Path, call: str, types: Collection[str]) -> bytes:
    """protobuf merges messages that are joined end to end."""
    return b"".join(part for name, part in _parts(reply, call) if name is None or name in types)


@lru_cache(maxsize=8)
def _parts(reply: Path, call: str) -> list[tuple[str | None, bytes]]:
    """A message for each type's entry, by its name, and one for all the rest."""
    whole = TYPE_MAPS[call].FromString(reply.read_bytes())
    parts: list[tuple[str | None, bytes]] = []
    for field, entries in whole.ListFields():
        for entry in entries:
            alone = TYPE_MAPS[call](**{field.name: [entry]})
            parts.append((MapEntry.FromString(entry).key.decode(), alone.SerializeToString()))
        whole.ClearField(field.name)
    return [(None, whole.SerializeToString()), *parts]
