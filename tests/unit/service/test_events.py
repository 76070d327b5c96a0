"""From an event to the one workspace that it is about."""

import json

import pytest

from tests.support.decisions import ACCOUNT, project_with
from tests.support.service import call_record, from_eventbridge
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.service.context import WorkerContext
from trueup.service.events.listener import enqueue_scans_for
from trueup.service.events.parse import read_event
from trueup.store.estate import targets
from trueup.store.service import jobs
from trueup.store.service.health import sightings

POLICY = f"arn:aws:iam::{ACCOUNT}:policy/shared"
HELD = {
    "network": [("aws_vpc", "vpc-1"), ("aws_subnet", "subnet-1")],
    "api": [("aws_security_group", "sg-api")],
    "peer": [("aws_security_group", "sg-peer")],
    "roles": [("aws_iam_role", "app")],
    "policies": [("aws_iam_policy", POLICY)],
    "functions": [("aws_lambda_function", "app")],
}
RULE = {"groupId": "sg-api", "ipPermissions": {"items": [{"groups": [{"groupId": "sg-peer"}]}]}}
TAGGED = {"resourcesSet": {"items": [{"resourceId": "vpc-1"}, {"resourceId": "sg-peer"}]}}
IN_CONFIG = {"resourceId": "sg-peer", "awsAccountId": ACCOUNT, "awsRegion": "eu-west-1"}


@pytest.fixture
def context(store, tmp_path):
    with store.write() as connection:
        for target, held in HELD.items():
            claims = [
                Claim(
                    target,
                    f"{kind}.it",
                    kind,
                    name,
                    None,
                    ACCOUNT,
                    None if "iam" in kind else "eu-west-1",
                )
                for kind, name in held
            ]
            targets.replace_claims(connection, target, claims, [])
        rule = ChildClaim(
            "rules", "aws_security_group_rule.it", "security_group_rule", "sg-api", "k"
        )
        targets.replace_claims(connection, "rules", [], [rule])
    return WorkerContext(project_with(store, tmp_path))


def call(*arguments, **more):
    return from_eventbridge(call_record(*arguments, **more))


def owners(context, body):
    return enqueue_scans_for(context, list(filter(None, [read_event(body)])))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (call("AuthorizeSecurityGroupIngress", RULE), {"api"}),
        (call("RevokeSecurityGroupIngress", RULE), {"api", "rules"}),
        (call("AttachRolePolicy", {"roleName": "app", "policyArn": POLICY}, "iam"), {"roles"}),
        (call("DeleteFunction20150331", {"functionName": "app"}, "lambda"), {"functions"}),
        (call("CreateTags", TAGGED), {"network", "peer"}),
        (call("RunInstances", {"subnetId": "subnet-1", "groupId": "sg-api"}), set()),
        (call("DescribeSecurityGroups", RULE), set()),
        (call("DeleteVpc", {"vpcId": "vpc-1"}, errorCode="AccessDenied"), set()),
        (call("DeleteVpc", {"vpcId": "vpc-1"}, recipientAccountId="999999999999"), set()),
        (call("DeleteVpc", {"vpcId": "vpc-1"}, awsRegion="us-east-2"), set()),
        (json.dumps({"Message": call("DeleteVpc", {"vpcId": "vpc-1"})}), {"network"}),
        (json.dumps({"detail": {"configurationItem": IN_CONFIG}}), {"peer"}),
        (json.dumps({"detail": {"configurationItemSummary": IN_CONFIG}}), {"peer"}),
        (json.dumps({"Message": json.dumps(IN_CONFIG | {"newEvaluationResult": {}})}), {"peer"}),
        (json.dumps({"detail": {"messageType": "ConfigurationSnapshotDeliveryStarted"}}), set()),
    ],
    ids=range(15),
)
def test_an_event_is_mapped_to_the_owner_of_what_changed(context, body, expected):
    assert owners(context, body) == expected


def test_a_burst_is_one_scan_at_once_and_a_repeat_is_none(context):
    burst = [call("ModifyVpcAttribute", {"vpcId": "vpc-1"}) for _ in range(3)]
    assert [owners(context, body) for body in (*burst, burst[0])] == [{"network"}] * 3 + [set()]

    with context.store.read() as connection:
        (job,) = jobs.jobs.where(connection)
        first = min(row.at for row in connection.execute(sightings.select()))
    assert job.start_at < first + context.config.events.debounce
    assert (job.full, list(job.details)) == (False, ["vpc-1"])


def test_events_during_a_scan_wait_and_go_together(context):
    owners(context, call("ModifyVpcAttribute", {"vpcId": "vpc-1"}))
    with context.store.write() as connection:
        (first,) = jobs.jobs.where(connection)
        running = jobs.begin(connection, first.key, first.run_id)
    owners(context, call("ModifyVpcAttribute", {"vpcId": "vpc-1"}))
    with context.store.write() as connection:
        jobs.finish(connection, running)
    owners(context, call("ModifyVpcAttribute", {"vpcId": "vpc-1"}))

    with context.store.read() as connection:
        (second,) = jobs.jobs.where(connection)
    assert second.start_at >= first.start_at + context.config.events.debounce


def test_secrets_in_an_event_are_not_stored(context):
    request = {"functionName": "app", "masterUserPassword": "hunter2-hunter2"}
    caller = {"arn": f"arn:aws:iam::{ACCOUNT}:user/ci", "accessKeyId": "AKIAIOSFODNN7EXAMPLE"}
    assert owners(context, call("UpdateFunctionCode", request, "lambda", userIdentity=caller))

    with context.store.read() as connection:
        stored = str(connection.execute(sightings.select()).all())
    assert "user/ci" in stored and "hunter2" not in stored and "AKIA" not in stored


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        "[" * 100_000,
        '{"detail": 1}',
        call("DeleteVpc", {}, eventTime="soon"),
        call("DeleteVpc", {}, eventTime="2030-01-01"),
        call("DeleteVpc", {}, userIdentity={"sessionContext": 1}),
    ],
    ids=range(8),
)
def test_what_is_no_event_is_said_to_be_none(body):
    with pytest.raises(ValueError):
        read_event(body)


def test_public_cloudtrail_samples_are_read(samples):
    text = (samples / "cloudtrail" / "c7n-create-bucket.json").read_text()
    assert read_event(text).names
