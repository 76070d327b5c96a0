"""A revert is judged by the same assessment as the drift that it undoes."""

import pytest

from tests.support.plans import policy, rule
from trueup.diff.compare import Difference
from trueup.model.drift.finding import Change, Child, Risk
from trueup.model.secrets.known import NONE_KNOWN
from trueup.policy.verdict import verdict_on_revert
from trueup.terraform.plan.document import PlannedResource
from trueup.terraform.plan.sides import assessed_change, differences

READ = {"Action": "s3:GetObject", "Resource": "*"}
PUBLIC = READ | {"Principal": "*"}
DENY = {"Effect": "Deny", "Action": "*", "Resource": "*"}
ENTRY = {"rule_no": 90, "protocol": "6", "from_port": 22, "to_port": 22, "cidr_block": "8.8.8.0/24"}
MANAGED = "arn:aws:iam::aws:policy/"


def expiry(*days, status="Enabled"):
    rules = (
        {"id": f"r{n}", "status": status, "expiration": [{"days": d}]} for n, d in enumerate(days)
    )
    return {"rule": list(rules)}


def kept_for(days):
    return {"rule": [{"rule_name": "daily", "lifecycle": [{"delete_after": days}]}]}


def ingress(*rules):
    return {"ingress": list(rules)}


def document(*statements):
    return {"policy": policy(*statements) if statements else ""}


def reverts(kind, declared, live):
    resource = PlannedResource(f"{kind}.a", kind, recorded=declared, live=live, declared=declared)
    changes = (assessed_change(resource, found, NONE_KNOWN) for found in differences(resource))
    return {verdict_on_revert(kind, change).direction for change in changes}


# type, the safe side, and the side that is worse
ONE_WAY = [
    ("aws_security_group", ingress(), ingress(rule(22, "0.0.0.0/0"))),
    ("aws_security_group", ingress(rule(22, "10.0.0.0/8")), ingress(rule(22, "0.0.0.0/0"))),
    ("aws_security_group_rule", rule(22, "10.1.0.0/16"), rule(22, "10.0.0.0/8")),
    (
        "aws_vpc_security_group_ingress_rule",
        rule(22, "10.0.0.0/8"),
        rule(22, "10.0.0.0/8", to_port=99),
    ),
    ("aws_network_acl", ingress(ENTRY | {"action": "deny"}), ingress()),
    ("aws_network_acl_rule", ENTRY | {"rule_action": "deny"}, ENTRY | {"rule_action": "allow"}),
    ("aws_s3_bucket_policy", document(), document(PUBLIC)),
    ("aws_iam_policy", document(READ, DENY), document(READ)),
    ("aws_iam_policy", document(READ), document(READ | {"Action": "s3:*"})),
    (
        "aws_iam_policy",
        document(READ | {"Resource": "arn:a"}),
        document(READ | {"Resource": "*", "Action": "*"}),
    ),
    (
        "aws_iam_role",
        {"managed_policy_arns": []},
        {"managed_policy_arns": [MANAGED + "PowerUserAccess"]},
    ),
    (
        "aws_iam_role",
        {"managed_policy_arns": [MANAGED + "AWSDenyAll"]},
        {"managed_policy_arns": []},
    ),
    ("aws_s3_bucket_lifecycle_configuration", expiry(3650), expiry(30)),
    ("aws_s3_bucket_lifecycle_configuration", expiry(30), expiry(30, 3650)),
    ("aws_s3_bucket_lifecycle_configuration", expiry(30, status="Disabled"), expiry(30)),
    ("aws_backup_plan", kept_for(365), kept_for(7)),
    (
        "aws_dynamodb_table",
        {"ttl": [{"enabled": False, "attribute_name": "t"}]},
        {"ttl": [{"enabled": True, "attribute_name": "t"}]},
    ),
    ("aws_db_instance", {"deletion_protection": True}, {"deletion_protection": False}),
    ("aws_sqs_queue", {"message_retention_seconds": 86400}, {"message_retention_seconds": 60}),
    (
        "google_compute_firewall",
        {"source_ranges": ["10.0.0.0/8"]},
        {"source_ranges": ["0.0.0.0/0"]},
    ),
    ("other_topic", {"retention_days": 30}, {"retention_days": 1}),
]


@pytest.mark.parametrize(("kind", "safe", "worse"), ONE_WAY)
def test_a_revert_goes_the_other_way(kind, safe, worse):
    assert reverts(kind, declared=safe, live=worse) == {"better"}
    assert reverts(kind, declared=worse, live=safe) == {"worse"}


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("aws_security_group_rule", rule(22, "10.1.0.0/16"), rule(22, "10.2.0.0/16")),
        ("aws_iam_policy", document(READ), document(READ | {"Action": "s3:PutObject"})),
        ("aws_lambda_function", {"role": "arn:a"}, {"role": "arn:b"}),
    ],
)
def test_a_swap_is_worse_both_ways(kind, one, other):
    assert "worse" in reverts(kind, one, other) & reverts(kind, other, one)


def test_what_no_table_knows_is_unknown_and_a_tag_is_cosmetic():
    assert reverts("aws_lambda_function", {"timeout": 3}, {"timeout": 9}) == {"unknown"}
    assert reverts("aws_vpc", {"tags": {"a": "1"}}, {"tags": {"a": "2"}}) == {"cosmetic"}
    described = ingress(rule(22, "10.0.0.0/8", description="edited"))
    assert reverts("aws_security_group", ingress(rule(22, "10.0.0.0/8")), described) == {"cosmetic"}


@pytest.mark.parametrize(
    ("kind", "attribute", "value", "risk", "removal", "closes"),
    [
        ("aws_security_group", "ingress", rule(22, "0.0.0.0/0"), None, "better", True),
        ("aws_network_acl", "ingress", ENTRY | {"action": "deny"}, None, "worse", False),
        ("aws_iam_role", "inline_policy", {"policy": policy(DENY)}, None, "worse", False),
        ("aws_iam_role", "inline_policy", {"policy": policy(READ, DENY)}, None, "worse", False),
        ("aws_iam_role", "managed_policy_arns", "arn:aws:iam::1:policy/x", None, "better", False),
        ("aws_s3_bucket", "public_access_block", {"block_public_acls": True}, None, "better", True),
        ("aws_iam_user", "access_key", {"AccessKeyId": "a"}, Risk.ACCESS, "better", True),
        ("aws_s3_bucket", "point", {"Policy": policy(DENY)}, Risk.ACCESS, "worse", False),
        ("aws_s3_bucket", "logging", {"TargetBucket": "a"}, Risk.MINOR, "worse", False),
        ("aws_lambda_function", "alias", {"Description": "a"}, Risk.TRAFFIC, "unknown", False),
    ],
)
def test_removing_a_child(kind, attribute, value, risk, removal, closes):
    child = Child("family", "parent", "key", attribute, value, "", risk=risk)
    difference = Difference((attribute,), None, None, value, element=True, names=(attribute,))
    assessed = assessed_change(PlannedResource("a", kind), difference, NONE_KNOWN, planned=False)
    bare = Change(attribute, None, None, value, element=True, planned=False)
    for change in (assessed, bare):
        verdict = verdict_on_revert(kind, change, child)
        assert (verdict.direction, verdict.closes_exposure) == (removal, closes)
