"""Answer a refresh with the state that it came with, as `-refresh=false` would for one resource.

A targeted plan also refreshes every instance of each block that its targets depend on.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from trueup.terraform.provider.wire import fields, renumbered

# The fields of a ReadResource request, and where its state, private data and identity go back.
_TYPE, _STATE = 1, 2
_ECHOED = {_STATE: 1, 3: 3, 6: 5}
# In MessagePack: the key `id`, and the length of a string in one of its three short forms.
_ID = re.compile(rb"\xa2id(?:([\xa0-\xbf])|\xd9(.)|\xda(..))", re.DOTALL)


def unread_reply(request: bytes, unread: Mapping[str, Collection[str]]) -> bytes | None:
    """The reply for a resource whose id is in `unread`, under its type. None if in any doubt."""
    parts = {number: (value, whole) for number, value, whole in fields(request)}
    if _TYPE not in parts or _STATE not in parts:
        return None
    listed = unread.get(parts[_TYPE][0].decode(), ())
    ids = list(_ids(parts[_STATE][0]))  # nested blocks may have some too
    if not ids or not all(name in listed for name in ids):
        return None
    return b"".join(renumbered(parts[old][1], new) for old, new in _ECHOED.items() if old in parts)


def _ids(state: bytes) -> Iterator[str]:
    for found in _ID.finditer(state):
        size = found[1][0] & 0x1F if found[1] else int.from_bytes(found[2] or found[3])
        yield state[found.end() : found.end() + size].decode(errors="replace")
