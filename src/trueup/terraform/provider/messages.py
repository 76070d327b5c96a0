"""The few messages of the provider's protocol (tfplugin5) that the proxy looks into.

Each class declares only the fields that are used. protobuf keeps all others as unknown fields, and
writes them back unchanged, so nothing here has to follow the protocol's later versions.
"""

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto


def message_class(fields: Mapping[str, int], *, repeated: bool = False) -> Any:
    """A message with these field numbers. Each field is read as bytes, and so is not decoded."""
    file = FileDescriptorProto(name="message.proto")
    message = file.message_type.add(name="Message")
    label = Field.LABEL_REPEATED if repeated else Field.LABEL_OPTIONAL
    for name, number in fields.items():
        message.field.add(name=name, number=number, type=Field.TYPE_BYTES, label=label)
    described = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(described.message_types_by_name["Message"])


MapEntry = message_class({"key": 1})
DynamicValue = message_class({"msgpack": 1})
ReadRequest = message_class({"type_name": 1, "state": 2, "private": 3, "identity": 6})
ReadReply = message_class({"state": 1, "private": 3, "identity": 5})
