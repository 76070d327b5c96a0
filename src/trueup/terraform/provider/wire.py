"""Split a protobuf message into its fields, without its schema."""

from collections.abc import Iterator

_VARINT, _LENGTH = 0, 2


def fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each field's number, value and whole encoding."""
    at = 0
    while at < len(message):
        start = at
        tag, at = _varint(message, at)
        if tag & 7 not in (_VARINT, _LENGTH):
            raise ValueError("the provider's message has a field of an unexpected kind")
        size, at = _varint(message, at)
        end = at + size if tag & 7 == _LENGTH else at
        yield tag >> 3, message[at:end], message[start:end]
        at = end


def renumbered(field: bytes, number: int) -> bytes:
    """A whole field under another number. Both numbers are below 16."""
    return bytes([number << 3 | field[0] & 7]) + field[1:]


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = message[at]
        value |= (byte & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if byte < 0x80:
            return value, at
