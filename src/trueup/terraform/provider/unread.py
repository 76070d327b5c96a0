"""Answer a refresh with the state that it came with, as `-refresh=false` would for one resource.

A targeted plan also refreshes every instance of each block that its targets depend on.
"""

from collections.abc import Collection, Mapping

import msgpack

from trueup.terraform.provider.messages import DynamicValue, ReadReply, ReadRequest


def unread_reply(request: bytes, unread: Mapping[str, Collection[str]]) -> bytes | None:
    """The reply for a resource whose id is in `unread`, under its type. None for any other."""
    asked = ReadRequest.FromString(request)
    ids = unread.get(asked.type_name.decode())
    packed = DynamicValue.FromString(asked.state).msgpack
    if not (ids and packed):
        return None
    state = msgpack.unpackb(packed)
    if not isinstance(state, dict) or state.get("id") not in ids:
        return None
    echoed = {field.name: value for field, value in asked.ListFields() if field.name != "type_name"}
    return bytes(ReadReply(**echoed).SerializeToString())
