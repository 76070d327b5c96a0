import pytest

from trueup.terraform.provider.unread import unread_reply

LONG = "x" * 40
UNREAD = {"aws_vpc": {"vpc-1", LONG}}


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def state(*ids):
    lengths = (bytes([0xA0 + len(name)] if len(name) < 32 else [0xD9, len(name)]) for name in ids)
    pairs = (b"\xa2id" + size + name.encode() for size, name in zip(lengths, ids, strict=True))
    return field(1, b"".join(pairs))


@pytest.mark.parametrize("name", ["vpc-1", LONG])
def test_an_unread_resource_gets_its_own_state_back(name):
    request = field(1, b"aws_vpc") + field(2, state(name)) + field(3, b"p") + field(6, b"i")
    assert unread_reply(request, UNREAD) == field(1, state(name)) + field(3, b"p") + field(5, b"i")


@pytest.mark.parametrize(
    ("kind", "ids"),
    [("aws_vpc", ["vpc-12"]), ("aws_vpc", []), ("aws_vpc", ["vpc-1", "b"]), ("aws_eip", ["vpc-1"])],
)
def test_any_other_is_read(kind, ids):
    assert unread_reply(field(1, kind.encode()) + field(2, state(*ids)), UNREAD) is None
