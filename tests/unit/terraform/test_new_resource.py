"""What a new block holds, and how it learns from plans. Real plans judge it elsewhere."""

import json

import pytest

from trueup.model.remedies.refusal import UnsafeEditError
from trueup.terraform.editing.links import linked
from trueup.terraform.editing.new_resource import NewResource
from trueup.terraform.editing.references import References
from trueup.terraform.hcl import edit
from trueup.terraform.plan.document import Plan, PlannedResource

OPTIONAL = {"type": "string", "optional": True}
SCHEMA = {
    "attributes": {
        "name": {"type": "string", "required": True},
        "path": OPTIONAL,
        "note": OPTIONAL,
        "enabled": {"type": "bool", "optional": True},
        "zone": OPTIONAL | {"computed": True},
        "zone_id": OPTIONAL | {"computed": True},
        "password": OPTIONAL,
        "owner": {"type": "string", "computed": True},
    },
    "block_types": {"ttl": {"nesting_mode": "list", "block": {"attributes": {"unit": OPTIONAL}}}},
}


def drafted(marks=(), **live):
    resource = PlannedResource("aws_x.y", "aws_x", live={"name": "n"} | live, marks=marks)
    return NewResource(Plan([resource], {}), resource, SCHEMA, {})


def planned(**declared):
    return PlannedResource("aws_x.y", "aws_x", declared={"name": "n"} | declared)


def test_only_what_a_plan_shows_to_differ_from_the_default_is_written():
    draft = drafted(path="/", note="mine", enabled=False, owner="me", ttl=[{"unit": "day"}])
    assert draft.arguments() == {"name": "n", "ttl": [{}]}
    assert draft.learn_from_plan(planned(path="/", enabled=True, ttl=[{"unit": "day"}]))
    assert draft.arguments() == {"name": "n", "note": "mine", "enabled": False}
    assert not draft.learn_from_plan(None)


def test_a_default_for_which_the_cloud_has_no_value_is_ignored():
    draft = drafted(path=None)
    assert draft.learn_from_plan(planned(path="/"))
    assert list(draft.ignored) == ["path"]


def test_of_two_arguments_that_conflict_the_plainer_one_stays():
    draft = drafted(zone="a", zone_id="az1")
    assert draft.learn_from_errors(
        ['"zone": conflicts with zone_id', '"zone_id": conflicts with zone']
    )
    assert draft.arguments() == {"name": "n", "zone": "a"}


def test_a_secret_is_never_written_whatever_the_provider_asks_for():
    draft = drafted(password="hunter2-zz81")
    draft.learn_from_errors(['The argument "password" is required'])
    draft.learn_from_plan(planned())
    assert "hunter2" not in repr(draft.arguments())
    assert list(draft.ignored) == ["password"]
    with pytest.raises(UnsafeEditError, match="holds a secret"):
        drafted(marks=({"name": True},))


def test_a_reference_that_would_close_a_cycle_stays_an_arn():
    role, function = "arn:aws:iam::1:role/r", "arn:aws:lambda:x:1:function:f"
    references = References(Plan([], {}), {}).including(
        [
            PlannedResource("aws_iam_role.r", "aws_iam_role", declared={"arn": role}),
            PlannedResource(
                "aws_lambda_function.f", "aws_lambda_function", declared={"arn": function}
            ),
        ]
    )
    policy = json.dumps({"Resource": [f"{function}:live"]})
    resources = {
        "aws_iam_role.r": {"policy": policy},
        "aws_lambda_function.f": {"role": role, "tags": {"Role": role}},
        "aws_iam_policy.p": {"policy": policy},
    }
    found = {
        address: edit.render(values) for address, values in linked(resources, references).items()
    }
    assert function in found["aws_iam_role.r"]
    assert "role = aws_iam_role.r.arn" in found["aws_lambda_function.f"]
    assert f'Role = "{role}"' in found["aws_lambda_function.f"]
    assert '"${aws_lambda_function.f.arn}:live"' in found["aws_iam_policy.p"]
