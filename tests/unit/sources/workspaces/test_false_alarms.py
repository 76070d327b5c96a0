"""Differences that are no drift, each beside the real change that must still show."""

import json

import pytest

from tests.support.plans import drifted, plan, policy, resource, rule, scan_document

ADMINISTRATOR = "arn:aws:iam::aws:policy/AdministratorAccess"
READ_ONLY = "arn:aws:iam::aws:policy/ReadOnlyAccess"


def kinds(findings):
    return [finding["kind"] for finding in findings]


def paths(findings):
    return [change["path"] for finding in findings for change in finding["changes"]]


@pytest.mark.parametrize("empty", [{}, [], "", False])
def test_null_that_comes_back_empty_is_nothing_at_any_depth(findings_in, empty):
    def values(value):
        return {"id": "a", "top": value, "outer": [{"inner": [{"leaf": value, "n": 1}]}]}

    assert findings_in(resource("aws_thing.a", values(empty), values(None))) == []


def test_null_to_a_real_value_counts(findings_in):
    found = findings_in(resource("aws_thing.a", {"id": "a", "size": 3}, {"id": "a", "size": None}))
    assert (kinds(found), paths(found)) == (["changed"], ["size"])
    assert "code change" in found[0]["note"]


READ = {"Action": ["s3:Get*", "s3:List*"], "Principal": {"AWS": ["111122223333", "444455556666"]}}
WRITE = {"Action": ["s3:Put*"], "Principal": {"Service": ["logs.amazonaws.com"]}}
REORDERED = policy(
    {"Action": "s3:Put*", "Principal": {"Service": "logs.amazonaws.com"}},
    {
        "Action": ["s3:List*", "s3:Get*"],
        "Principal": {"AWS": ["arn:aws:iam::444455556666:root", "111122223333"]},
    },
)


def test_a_policy_in_another_order_or_shape_is_nothing(findings_in):
    key = drifted("aws_kms_key.a", {"policy": policy(READ, WRITE)}, {"policy": REORDERED})
    assert findings_in(key) == []


def test_a_principal_added_to_a_reordered_policy_is_reported_by_itself(findings_in):
    widened = REORDERED.replace('"111122223333"', '"111122223333", "999999999999"')
    key = drifted("aws_kms_key.a", {"policy": policy(READ, WRITE)}, {"policy": widened})
    ((change,),) = [finding["changes"] for finding in findings_in(key)]
    assert (change["declared"], change["live"]) == (None, "arn:aws:iam::999999999999:root")


@pytest.mark.parametrize(
    ("kind", "name", "was", "now"),
    [
        ("aws_db_instance", "latest_restorable_time", "2026-01-01T00:00Z", "2026-01-02T00:00Z"),
        ("aws_efs_file_system", "size_in_bytes", [{"value": 1}], [{"value": 2}]),
        ("aws_iam_policy", "attachment_count", 1, 2),
    ],
)
def test_a_value_that_moves_alone_is_nothing_and_hides_no_other(findings_in, kind, name, was, now):
    recorded = {"id": "a", name: was, "description": "one"}
    assert findings_in(resource(f"{kind}.a", recorded | {name: now}, recorded)) == []
    both = recorded | {name: now, "description": "two"}
    assert paths(findings_in(resource(f"{kind}.a", both, recorded))) == ["description"]


ECHOES = {
    "a role's attachments": (
        ("aws_iam_role.a", "managed_policy_arns", [READ_ONLY]),
        ("aws_iam_role_policy_attachment.a", {"role": "parent", "policy_arn": READ_ONLY}),
    ),
    "a bucket's versioning": (
        ("aws_s3_bucket.a", "versioning", [{"enabled": True}]),
        ("aws_s3_bucket_versioning.a", {"bucket": "parent"}),
    ),
    "an instance's volumes": (
        ("aws_instance.a", "ebs_block_device", [{"volume_id": "vol-1"}]),
        ("aws_volume_attachment.a", {"instance_id": "parent", "volume_id": "vol-1"}),
    ),
}


@pytest.mark.parametrize(("parent", "child"), ECHOES.values(), ids=ECHOES)
def test_an_echo_is_nothing_only_while_its_child_is_declared(findings_in, parent, child):
    address, name, value = parent
    echoing = resource(address, {"id": "parent", name: value}, {"id": "parent", name: []})
    assert findings_in(echoing, resource(*child)) == []
    assert len(findings_in(echoing)) == 1


@pytest.mark.parametrize(("parent", "child"), ECHOES.values(), ids=ECHOES)
def test_no_noise_rule_hides_an_administrator_policy(findings_in, parent, child):
    was = {"id": "parent", "managed_policy_arns": None, "inline_policy": None, "tags": None}
    now = {"id": "parent", "managed_policy_arns": [READ_ONLY, ADMINISTRATOR], "tags": {}}
    attachment = resource(*ECHOES["a role's attachments"][1])
    other = resource(child[0].replace(".a", ".b"), child[1])
    (found,) = findings_in(resource("aws_iam_role.a", now, was), attachment, other)
    assert (found["kind"], found["severity"]) == ("attached", "critical")
    assert "AdministratorAccess" in found["summary"]


@pytest.mark.parametrize(
    ("written", "live"),
    [
        (
            rule(443, "10.0.0.0/8", "172.16.0.0/12"),
            [rule(443, "172.16.0.0/12"), rule(443, "10.0.0.0/8")],
        ),
        (rule(443, self=True), [rule(443, security_groups=["sg-1"])]),
        (rule(443, "10.0.0.0/8", protocol="6"), [rule(443, "10.0.0.0/8")]),
        (
            rule(0, "10.0.0.0/8", protocol="all", to_port=65535),
            [rule(0, "10.0.0.0/8", protocol="-1")],
        ),
    ],
)
def test_a_rule_resource_matches_the_live_rules_that_it_makes(findings_in, written, live):
    declared = written | {"type": "ingress", "security_group_id": "sg-1"}
    standalone = resource("aws_security_group_rule.a", declared)

    def group(*rules):
        return resource("aws_security_group.a", {"id": "sg-1", "ingress": [*rules]}, {"id": "sg-1"})

    assert findings_in(group(*live), standalone) == []
    (found,) = findings_in(group(*live, rule(22, "0.0.0.0/0")), standalone)
    assert (found["kind"], found["severity"]) == ("attached", "critical")


@pytest.mark.parametrize(
    ("kind", "name"),
    [("aws_autoscaling_group", "desired_capacity"), ("aws_ecs_service", "desired_count")],
)
def test_an_autoscaled_count_is_expected_and_never_reverted(findings_in, kind, name):
    (found,) = findings_in(drifted(f"{kind}.a", {name: 2}, {name: 9}))
    assert (found["status"], found["remedy"]) == ("expected", "never")


def test_an_expected_count_does_not_quieten_the_change_beside_it(findings_in):
    was, now = {"desired_capacity": 2, "max_size": 4}, {"desired_capacity": 3, "max_size": 40}
    found = findings_in(drifted("aws_autoscaling_group.a", was, now))
    assert {f["status"]: paths([f]) for f in found} == {
        "open": ["max_size"],
        "expected": ["desired_capacity"],
    }


def test_a_tag_that_aws_sets_is_nothing(findings_in):
    tagged = {"id": "a", "tags": {"aws:cloudformation:stack-name": "s"}}
    assert findings_in(drifted("aws_vpc.a", {"id": "a", "tags": {}}, tagged)) == []


def test_a_timestamp_in_a_tag_never_settles_and_is_not_a_removal(findings_in):
    live = {"id": "a", "tags": {"At": "then", "Name": "a"}}
    stamped = resource(
        "aws_vpc.a", live, declared={"id": "a"}, code=["tags"], after_unknown={"tags": True}
    )
    (found,) = findings_in(stamped)
    assert found["kind"] == "unapplied"
    assert "never settles" in found["note"]
    assert "remove" not in found["summary"]


@pytest.mark.parametrize(
    "facts",
    [
        {"previous_address": "aws_vpc.old"},
        {"importing": {"id": "a"}},
        {"actions": ["forget"], "declared": None},
        {"declared": None, "deposed": "00000001"},
    ],
)
def test_a_move_an_import_or_a_removal_is_unapplied(findings_in, facts):
    assert kinds(findings_in(resource("aws_vpc.a", {"id": "a"}, **facts))) == ["unapplied"]


def test_a_state_that_looks_nearly_all_deleted_fails_with_the_likely_cause(tmp_path):
    gone = [resource(f"aws_vpc.v{n}", None, {"id": f"{n}"}, {"id": None}) for n in range(5)]
    report = scan_document(tmp_path, plan(*gone))
    (coverage,) = report["coverage"]
    assert (report["findings"], coverage["status"]) == ([], "failed")
    assert "another account" in coverage["reason"]


def test_one_deleted_resource_among_others_is_deleted(findings_in):
    kept = [resource(f"aws_vpc.v{n}", {"id": f"{n}"}) for n in range(4)]
    assert kinds(findings_in(resource("aws_vpc.a", None, {"id": "a"}, {}), *kept)) == ["deleted"]


def test_a_refresh_only_plan_shows_an_inline_rule_and_a_tag(tmp_path):
    was = {"id": "sg-1", "ingress": [rule(443, "10.0.0.0/8")], "tags": {}}
    now = was | {"ingress": [*was["ingress"], rule(22, "0.0.0.0/0")], "tags": {"a": "b"}}
    document = plan(resource("aws_security_group.a", now, was, code=["ingress"]))
    del document["resource_changes"]
    found = scan_document(tmp_path, document)["findings"]
    assert (kinds(found), paths(found)) == (["changed"], ["ingress", "tags.a"])


def test_a_refresh_only_plan_passes_a_value_that_the_code_already_has(tmp_path):
    document = plan(drifted("aws_thing.a", {"size": 1}, {"size": 2}))
    del document["resource_changes"]
    written = json.dumps(document).replace('{"references": []}', '{"constant_value": 2}')
    assert scan_document(tmp_path, json.loads(written))["findings"] == []


def test_subnets_that_fall_to_the_default_acl_are_nothing(findings_in):
    def found(address, declared, live):
        acl = {"id": "acl-1", "subnet_ids": declared}
        return findings_in(drifted(address, acl, acl | {"subnet_ids": live}))

    assert found("aws_default_network_acl.a", [], ["subnet-1"]) == []
    assert kinds(found("aws_default_network_acl.a", ["subnet-1", "subnet-2"], ["subnet-2"])) == [
        "changed"
    ]
    assert kinds(found("aws_network_acl.a", [], ["subnet-1"])) == ["changed"]
