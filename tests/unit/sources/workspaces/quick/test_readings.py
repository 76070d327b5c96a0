import pytest

from trueup.model.clock import now
from trueup.sources.workspaces.quick.fingerprint import CloudDigest, HeldResource
from trueup.sources.workspaces.quick.readings import LastReading, PlanReading, confirmed_readings

HELD = {
    "group": HeldResource("aws_security_group", "sg-1"),
    "rule": HeldResource("aws_security_group_rule", "r", parents=[("aws_security_group", "sg-1")]),
}


@pytest.mark.parametrize(
    ("last", "before", "planned", "after", "is_kept"),
    [
        ("a", "a", "a", "a", True),
        ("a", "b", "b", "b", True),
        ("", "b", "a", "b", True),  # it has already been read a second time
        ("a", "a", "b", "b", False),
        ("a", "b", "b", "a", False),
        ("a", "a", "b", "a", False),
        ("a", "b", "a", "b", False),
    ],
)
def test_a_digest_is_kept_only_if_it_shows_what_the_plan_saw(last, before, planned, after, is_kept):
    def digests(group):
        return {"group": CloudDigest(group, True, True), "rule": CloudDigest("r", True, False)}

    read = {"group": PlanReading(ord(planned), True), "rule": PlanReading(0, True)}
    earlier = {"group": LastReading(last, ord("a"), True, now())}
    kept = confirmed_readings(read, HELD, digests(before), digests(after), earlier, now())
    assert [reading.digest for reading in kept.values()] == ([before, "r"] if is_kept else ["", ""])
