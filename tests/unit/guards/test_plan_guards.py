from dataclasses import replace

import pytest

from tests.support.plans import drifted, plan, policy, rule, scan_document
from trueup.config.decisions import RemedyLimits
from trueup.guards.applied_before import unapplied_value_objections
from trueup.guards.steps import check_steps, foreseen_step
from trueup.model.drift.finding import Change, Finding, Kind, Status
from trueup.model.remedies.fix import Effect, Fix, Step
from trueup.policy.harm import verdict_on_creation
from trueup.sources.cloudformation.revert import written_values

FINDING = Finding("id", Kind.CHANGED, "app", "a.b", "a", "")
INDEX = {"name": "by-day", "read_capacity": 5}


@pytest.mark.parametrize(
    ("path", "live", "declared", "guard"),
    [
        ("write_capacity", 50, 5, "capacity"),
        ("write_capacity", 5, 50, None),
        ("billing_mode", "PAY_PER_REQUEST", "PROVISIONED", "capacity"),
        ("global_secondary_index", INDEX | {"read_capacity": 9}, INDEX, "capacity"),
        ("min_size", 4, 0, "capacity"),
        ("desired_count", 4, 2, "capacity"),
        ("scaling_config[0].max_size", 6, 2, "capacity"),
        ("reserved_concurrent_executions", -1, 10, "capacity"),
        ("reserved_concurrent_executions", 10, -1, None),
        ("tags.max_size", "6", "2", None),
        ("task_definition", "web:8", "web:7", "rollback"),
        ("image_uri", "repo:b", "repo:a", "rollback"),
        ("container_definitions[0].image", "repo:b", "repo:a", "rollback"),
        ("launch_template[0].version", "4", "3", "rollback"),
        ("function_version", "3", "4", "rollback"),
        ("engine_version", "15.10", "15.4", "downgrade"),
        ("retention_in_days", 365, 30, "downgrade"),
        ("retention_in_days", 0, 30, "downgrade"),
        ("retention_in_days", 30, 365, None),
        ("deletion_protection", True, False, "protection"),
        ("deletion_protection", False, True, None),
        ("enabled", False, True, "restart"),
        ("desired_count", 0, 2, "restart"),
        ("reserved_concurrent_executions", 0, -1, "restart"),
        ("spec[0].suspend", True, False, "restart"),
        ("tags.state", "stopped", "running", None),
        ("environment.STRIPE_KEY", "(sensitive #2)", "(sensitive)", "rollback"),
        ("environment.STRIPE_KEY", "(sensitive)", None, "irreversible"),
        ("timeout", 60, 10, None),
    ],
)
def test_an_update_in_place_can_still_do_harm(path, live, declared, guard):
    step = Step("a.b", "a", Effect.UPDATE, (Change(path, declared, declared, live),))
    found = check_steps(FINDING, [step], RemedyLimits())
    assert [objection.guard for objection in found] == ([guard] if guard else [])


@pytest.mark.parametrize(
    ("kind", "values", "direction"),
    [
        ("aws_security_group_rule", rule(22, "10.0.0.0/8", type="ingress"), "worse"),
        ("aws_network_acl_rule", {"cidr_block": "0.0.0.0/0", "rule_action": "deny"}, "better"),
        ("aws_iam_role_policy", {"role": "app", "policy": policy({"Action": "s3:*"})}, "worse"),
        ("aws_iam_role_policy", {"role": "app", "policy": policy({"Effect": "Deny"})}, "better"),
        ("aws_iam_user_policy_attachment", {"policy_arn": "arn:aws:iam::aws:policy/A"}, "worse"),
        ("aws_lambda_permission", {"principal": "s3.amazonaws.com"}, "worse"),
        ("google_project_iam_member", {"member": "user:a", "role": "roles/owner"}, "worse"),
        ("aws_s3_bucket_public_access_block", {"block_public_acls": True}, "better"),
        (
            "aws_s3_bucket_lifecycle_configuration",
            {"rule": [{"status": "Enabled", "expiration": [{"days": 30}]}]},
            "worse",
        ),
        ("aws_db_instance", {"publicly_accessible": True}, "worse"),
        ("aws_security_group", {"ingress": [rule(22, "0.0.0.0/0")]}, "worse"),
        ("aws_security_group", {"ingress": [rule(22, "10.0.0.0/8")]}, "unknown"),
        ("aws_cloudwatch_event_rule", {"role_arn": "arn:aws:iam::1:role/a"}, "unknown"),
    ],
)
def test_making_a_deleted_resource_again_is_graded_too(kind, values, direction):
    assert verdict_on_creation(kind, values).direction == direction


@pytest.mark.parametrize(("path", "guards"), [("content_type", ["rollback"]), ("tags.A", [])])
def test_an_update_does_not_write_over_content_that_someone_has_replaced(path, guards):
    changes = (Change(path, "a", "a", "b"), Change("etag", None, "1", "2", planned=False))
    finding = replace(FINDING, resource_type="aws_s3_object", changes=changes)
    found = check_steps(finding, [foreseen_step(finding, changes)], RemedyLimits())
    assert [objection.guard for objection in found] == guards


@pytest.mark.parametrize(("port", "status"), [(31000, Status.EXPECTED), (22, Status.OPEN)])
def test_a_controllers_description_does_not_excuse_ssh_from_anywhere(tmp_path, port, status):
    group = {"id": "sg-1", "ingress": [rule(443, "10.0.0.0/8")]}
    added = rule(port, "0.0.0.0/0", description="kubernetes.io/rule/nlb/client=a1")
    live = group | {"ingress": [*group["ingress"], added]}
    (finding,) = scan_document(tmp_path, plan(drifted("aws_security_group.a", group, live)))[
        "findings"
    ]
    assert finding["status"] == status


def test_a_fix_that_does_not_list_its_values_is_refused():
    (objection,) = unapplied_value_objections(FINDING, Fix((), print, "code"))
    assert objection.guard == "unapplied"


@pytest.mark.parametrize(("after", "refusals"), [("ami-deployed", 0), ("ami-latest", 1)])
def test_a_stack_does_not_pick_up_a_newer_parameter(after, refusals):
    target = {"Name": "ImageId", "AfterValue": after, "Drift": {"PreviousValue": "ami-deployed"}}
    listed = [{"Action": "Modify", "LogicalResourceId": "Web", "Details": [{"Target": target}]}]
    fix = Fix((), print, "code", values=tuple(written_values(listed)))
    assert len(unapplied_value_objections(FINDING, fix)) == refusals
