"""Routine events are no changes: to the listener, to a quick scan or to attribution."""

import json
from types import SimpleNamespace

import pytest

from tests.support.service import call_record, from_eventbridge
from trueup.aws.cloudtrail import history
from trueup.aws.cloudtrail.attribution import EventIndex, with_actor
from trueup.aws.cloudtrail.records import is_write
from trueup.aws.cloudtrail.routine import ROUTINE_CALLS, ROUTINE_CALLS_BY_AWS
from trueup.aws.services import LISTINGS, WRITES
from trueup.config.estate import AttributionSettings
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.service.events.parse import read_event

CHECK_IN = call_record("UpdateInstanceInformation", {"instanceId": "i-1"}, "ssm", readOnly=False)
CHANGE = call_record("ModifyInstanceAttribute", {"instanceId": "i-1"})
BY_AWS = {"type": "AWSService", "invokedBy": "lambda.amazonaws.com"}


@pytest.mark.parametrize(
    "record",
    [
        CHECK_IN,
        call_record("SubmitTaskStateChange", {"cluster": "app"}, "ecs"),
        call_record("CreateLogStream", {"logGroupName": "app"}, "logs"),
        call_record("AssumeRoleWithWebIdentity", {"roleArn": "arn:aws:iam::1:role/a"}, "sts"),
        call_record("PutImage", {"repositoryName": "app"}, "ecr"),
        call_record("CreateInvalidation2020_05_31", {"distributionId": "E1"}, "cloudfront"),
        call_record("PutObject", {"bucketName": "app"}, "s3", eventCategory="Data"),
        call_record("DetectStackDrift", {"stackName": "app"}, "cloudformation"),
        call_record("CreateGrant", {"keyId": "k"}, "kms", userIdentity=BY_AWS),
    ],
    ids=lambda record: record["eventName"],
)
def test_a_routine_call_is_no_event(record):
    assert read_event(from_eventbridge(record)) is None


@pytest.mark.parametrize(
    "record",
    [
        call_record("CreateGrant", {"keyId": "k"}, "kms"),
        call_record("DeleteLogStream", {"logGroupName": "app"}, "logs"),
        call_record("PutImageTagMutability", {"repositoryName": "app"}, "ecr"),
        call_record("ExecuteChangeSet", {"stackName": "app"}, "cloudformation"),
        call_record("TerminateInstances", {"instanceId": "i-1"}, userIdentity=BY_AWS),
        call_record("CreateSnapshot", {"name": "app"}, "another-service"),
    ],
    ids=lambda record: record["eventName"],
)
def test_a_change_that_resembles_one_is_still_a_change(record):
    assert read_event(from_eventbridge(record)).names


def test_no_call_that_changes_or_makes_a_known_type_is_routine():
    changing = {
        (writes.service, call)
        for writes in WRITES.values()
        for call in f"{writes.change} {writes.delete} {writes.tag} {writes.untag}".split()
    }
    changing |= {(row.service, call) for row in LISTINGS.values() for call in row.created_by}
    assert changing and not changing & (ROUTINE_CALLS | ROUTINE_CALLS_BY_AWS)


def test_recorded_changes_are_all_writes(samples):
    recorded = [json.loads(file.read_text()) for file in samples.glob("cloudtrail/c7n-*.json")]
    assert recorded and all(map(is_write, recorded))


def test_an_agents_inventory_in_aws_config_is_no_event():
    def event(resource_type):
        item = {"resourceType": resource_type, "resourceId": "i-1"}
        return read_event(json.dumps({"detail": {"configurationItem": item}}))

    assert event("AWS::SSM::ManagedInstanceInventory") is None
    assert event("AWS::EC2::Instance").names == {"i-1"}


def test_a_routine_call_is_never_the_cause():
    """Running a task names the same cluster and value as the call that made the change."""
    finding = Finding(
        *("id", Kind.CHANGED, "app", "aws_ecs_service.a", "aws_ecs_service", ""),
        resource_id="app",
        changes=(Change("platform_version", "1.3.0", "1.3.0", "1.4.0"),),
    )
    request = {"cluster": "app", "platformVersion": "1.4.0"}
    calls = [
        call_record("RunTask", request, "ecs", role="scheduler"),
        call_record("UpdateService", request, "ecs", role="oncall"),
    ]
    assert with_actor(finding, EventIndex(calls[:1]), AttributionSettings()).actor is None
    assert with_actor(finding, EventIndex(calls), AttributionSettings()).actor.name == "role/oncall"


@pytest.mark.parametrize(
    ("records", "most", "changes", "complete"),
    [
        ([CHECK_IN] * 3000 + [CHANGE], None, 1, True),
        ([CHECK_IN] * 3000 + [CHANGE], 2000, 0, False),
        ([CHECK_IN] * 20_001, None, 0, False),
        ([CHANGE] * 3000, None, 2000, False),
    ],
    ids=["a busy fleet", "a set bound", "endless check-ins", "many changes"],
)
def test_check_ins_do_not_crowd_changes_out(monkeypatch, records, most, changes, complete):
    def lookup_events(NextToken=0, **_):
        end = NextToken + 50
        events = [{"CloudTrailEvent": json.dumps(record)} for record in records[NextToken:end]]
        return {"Events": events, "NextToken": end if end < len(records) else None}

    client = SimpleNamespace(
        meta=SimpleNamespace(service_model=SimpleNamespace(service_name="cloudtrail")),
        can_paginate=lambda _: False,
        lookup_events=lookup_events,
    )
    cloud = SimpleNamespace(client=lambda *_: client)
    monkeypatch.setattr(history.RateLimiter, "wait", lambda _: None)
    read = history.write_events(cloud, "111122223333", "eu-west-1", now(), most)
    assert (len(read.records), read.complete) == (changes, complete)
