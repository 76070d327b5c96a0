"""The few messages of the provider's protocol that trueup looks into. Versions 5 and 6 share them.

Each class declares only the fields that are used. protobuf keeps all others as unknown fields, and
writes them back unchanged, so nothing here has to follow the protocol's later versions.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgpack
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto


def message_class(
    fields: Mapping[str, int], *, repeated: Collection[str] = (), numbers: Collection[str] = ()
) -> Any:
    """A message with these field numbers. All but `numbers` are read as bytes, and not decoded."""
    file = FileDescriptorProto(name="message.proto")
    message = file.message_type.add(name="Message")
    for name, number in fields.items():
        label = Field.LABEL_REPEATED if name in repeated else Field.LABEL_OPTIONAL
        kind = Field.TYPE_INT64 if name in numbers else Field.TYPE_BYTES
        message.field.add(name=name, number=number, type=kind, label=label)
    described = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(described.message_types_by_name["Message"])


def _maps(*numbers: int) -> Any:
    fields = {f"map_{number}": number for number in numbers}
    return message_class(fields, repeated=fields)


# For each call, its reply with the maps that are keyed by type name.
TYPE_MAPS = {"GetSchema": _maps(2, 3, 8, 9, 10, 11), "GetResourceIdentitySchemas": _maps(1)}
MapEntry = message_class({"key": 1, "value": 2})
SchemaReply = message_class({"provider": 1, "resources": 2}, repeated=["resources"])
Schema = message_class({"version": 1, "block": 2}, numbers=["version"])
Block = message_class({"attributes": 2, "blocks": 3}, repeated=["attributes", "blocks"])
NestedBlock = message_class({"name": 1, "block": 2, "nesting": 3}, numbers=["nesting"])
NestedType = message_class(
    {"attributes": 1, "nesting": 3}, repeated=["attributes"], numbers=["nesting"]
)
Attribute = message_class(
    {"name": 1, "type": 2, "optional": 5, "computed": 6, "sensitive": 7, "nested_type": 10},
    numbers=["optional", "computed", "sensitive"],
)
Diagnostic = message_class({"severity": 1, "summary": 2, "detail": 3}, numbers=["severity"])
PrepareRequest = message_class({"value": 1})
ConfigureRequest = message_class({"engine_version": 1, "config": 2})
ConfigureReply = message_class({"diagnostics": 1}, repeated=["diagnostics"])
RawState = message_class({"json": 1})
UpgradeRequest = message_class({"type_name": 1, "version": 2, "state": 3}, numbers=["version"])
ValueReply = message_class({"value": 1, "diagnostics": 2}, repeated=["diagnostics"])
DynamicValue = message_class({"msgpack": 1})
ReadRequest = message_class({"type_name": 1, "state": 2, "private": 3, "identity": 6})
ReadReply = message_class({"state": 1, "private": 3, "identity": 5})


def trimmed(reply: Path, call: str, types: Collection[str]) -> bytes:
    """Cut a schema down to the types in use.

    The AWS provider describes some 2,000 types, and an engine decodes them all on every run. That,
    not reading the cloud, is most of the cost of a small plan.
    """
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


def unread_reply(request: bytes, unread: Mapping[str, Collection[str]]) -> bytes | None:
    """The reply for a resource whose id is in `unread`, under its type. None for any other.

    A targeted plan also refreshes every instance of each block that its targets depend on.
    """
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
