import msgpack
import pytest

from trueup.terraform.provider.messages import trimmed, unread_reply

LONG = "x" * 40
UNREAD = {"aws_vpc": {"vpc-1", LONG}}


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def state(*ids):
    """The first id is the resource's own, and the others are those of its blocks."""
    blocks = [{"id": name} for name in ids[1:]]
    return field(1, msgpack.packb({"id": next(iter(ids), None), "block": blocks}))


@pytest.mark.parametrize("name", ["vpc-1", LONG])
def test_an_unread_resource_gets_its_own_state_back(name):
    request = field(1, b"aws_vpc") + field(2, state(name)) + field(3, b"p") + field(6, b"i")
    assert unread_reply(request, UNREAD) == field(1, state(name)) + field(3, b"p") + field(5, b"i")


@pytest.mark.parametrize(
    ("kind", "ids"),
    [("aws_vpc", ["vpc-12"]), ("aws_vpc", []), ("aws_vpc", ["b", "vpc-1"]), ("aws_eip", ["vpc-1"])],
)
def test_any_other_is_read(kind, ids):
    assert unread_reply(field(1, kind.encode()) + field(2, state(*ids)), UNREAD) is None


def test_a_trimmed_schema_keeps_the_types_in_use_and_every_other_field(tmp_path):
    provider, later = field(1, b"provider"), field(15, b"a later field")
    vpc, eip = (field(2, field(1, name) + field(2, b"schema")) for name in (b"aws_vpc", b"aws_eip"))
    (tmp_path / "reply").write_bytes(provider + vpc + eip + later)
    assert trimmed(tmp_path / "reply", "GetSchema", {"aws_vpc"}) == provider + later + vpc
