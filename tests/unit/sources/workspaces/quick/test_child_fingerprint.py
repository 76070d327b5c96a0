"""Which children a quick scan reads when it cannot afford them all."""

from hypothesis import given
from hypothesis import strategies as st

from trueup.aws.services import families_of
from trueup.sources.workspaces.quick.fingerprint import HeldResource, families_within

TYPES = ("aws_iam_user", "aws_cloudwatch_log_group", "aws_s3_bucket", "aws_lambda_function")


def workspace(**counts):
    return {
        f"{kind}.it[{number}]": HeldResource(kind, f"{kind}-{number}")
        for kind, count in counts.items()
        for number in range(count)
    }


def test_a_large_family_is_left_out_and_does_not_crowd_out_a_small_one():
    held = workspace(aws_cloudwatch_log_group=150, aws_iam_user=1, aws_security_group=200)
    chosen, left_out = families_within(30, held)
    assert "access_key" in chosen
    assert left_out == {address for address in held if "log_group" in address}


def test_what_can_let_anyone_in_is_read_first():
    chosen, left_out = families_within(2, workspace(aws_lambda_function=1))
    assert (chosen, len(left_out)) == ({"function_url", "lambda_permission"}, 1)


@given(st.integers(0, 60), st.fixed_dictionaries(dict.fromkeys(TYPES, st.integers(0, 12))))
def test_the_limit_holds_and_each_parent_is_wholly_read_or_named(limit, counts):
    held = workspace(**counts)
    chosen, left_out = families_within(limit, held)
    needs = {
        address: {f.name for f in families_of(parent.type) if not (f.in_bulk_read or f.shown_in)}
        for address, parent in held.items()
    }
    assert sum(len(families & chosen) for families in needs.values()) <= limit
    assert left_out == {address for address, families in needs.items() if families - chosen}
