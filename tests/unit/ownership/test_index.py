"""A claim counts in its own place, and unapplied code only while the values agree."""

import json

import pytest

from trueup.aws.children.keys import child_of, declared_children
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.ownership.claims import read_state
from trueup.ownership.index import ChildClaimIndex, ClaimIndex
from trueup.ownership.owners import child_query
from trueup.ownership.unapplied import declared_values

ACCOUNT, OTHER = "111122223333", "444455556666"


def policy(*principals):
    statements = [{"Effect": "Allow", "Principal": {"AWS": p}, "Action": "*"} for p in principals]
    return json.dumps({"Version": "2012-10-17", "Statement": statements})


def is_held(claim, child, account=ACCOUNT, region="eu-west-1"):
    return ChildClaimIndex([claim]).holder(child_query(child, account, region)) is not None


def unapplied(resource_type, **values):
    (declared,) = declared_children(resource_type, values)
    hashes = declared_values(declared, resource_type, values)
    where = (declared.family, declared.parent, declared.key, ACCOUNT, "eu-west-1")
    return None if hashes is None else ChildClaim("app", "it", *where, hashes)


@pytest.mark.parametrize(
    ("account", "region", "expected"),
    [(ACCOUNT, "eu-west-1", True), (ACCOUNT, "us-east-1", False), (OTHER, "eu-west-1", False)],
)
def test_a_namesake_in_another_place_is_not_held(account, region, expected):
    claim = ChildClaim("app", "it", "repository_policy", "shop", "*", ACCOUNT, "eu-west-1")
    live = child_of("repository_policy", "shop", "policy", policy("*"))
    assert is_held(claim, live, account, region) is expected


def test_a_stack_in_any_region_of_its_partition_holds_a_child_of_a_role():
    claim = ChildClaim("stack", "It", "role_policy_attachment", "app", "p", ACCOUNT, "us-east-2")
    live = child_of("role_policy_attachment", "app", "managed_policy_arns", "p")
    assert is_held(claim, live)
    assert not is_held(claim, live, region="cn-north-1")


def test_a_role_in_another_partition_is_another_role():
    claim = Claim("app", "it", "aws_iam_role", "app", f"arn:aws:iam::{ACCOUNT}:role/app", ACCOUNT)
    names = ["app", f"arn:aws-us-gov:iam::{ACCOUNT}:role/app"]
    assert ClaimIndex([claim]).of("aws_iam_role", names, ACCOUNT, None) is None
    assert ClaimIndex([claim]).of("aws_iam_role", ["app"], ACCOUNT, None) == claim


def test_an_unapplied_policy_holds_only_an_equal_one():
    claim = unapplied("aws_ecr_repository_policy", repository="shop", policy=policy(ACCOUNT, OTHER))

    def live(*principals):
        return child_of("repository_policy", "shop", "policy", policy(*principals))

    assert is_held(claim, live(OTHER, ACCOUNT))
    assert not is_held(claim, live("*"))
    assert not is_held(claim, live(ACCOUNT, OTHER, "*"))
    assert ACCOUNT not in claim.unapplied


def test_an_unapplied_route_to_elsewhere_does_not_hold_the_live_one():
    route = {"route_table_id": "rtb-1", "destination_cidr_block": "0.0.0.0/0"}
    live = child_of("route", "rtb-1", "route", {"cidr_block": "0.0.0.0/0", "gateway_id": "igw-1"})
    assert is_held(unapplied("aws_route", **route, gateway_id="igw-1"), live)
    assert not is_held(unapplied("aws_route", **route, nat_gateway_id="nat-1"), live)


def test_an_unapplied_exclusive_resource_holds_nothing():
    assert unapplied("aws_iam_role_policy_attachments_exclusive", role_name="app") is None


def test_a_child_gets_the_place_of_its_own_provider():
    def resource(kind, provider, **attributes):
        entry = {"mode": "managed", "type": kind, "name": provider, "provider": provider}
        return entry | {"instances": [{"attributes": attributes}]}

    resources = [
        resource("aws_sqs_queue", "one", id="q", arn=f"arn:aws:sqs:eu-west-1:{ACCOUNT}:q"),
        resource("aws_sqs_queue", "two", id="q", arn=f"arn:aws:sqs:us-east-1:{OTHER}:q"),
        resource("aws_ecr_repository_policy", "two", id="shop", repository="shop"),
    ]
    held = read_state("app", json.dumps({"version": 4, "resources": resources}).encode())
    assert [(c.account, c.region) for c in held.children] == [(OTHER, "us-east-1")]
