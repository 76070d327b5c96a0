"""Who did it, from CloudTrail's records."""

import json

import pytest

from trueup.aws.children.keys import child_of
from trueup.aws.cloudtrail.actors import actor_of
from trueup.aws.cloudtrail.attribution import EventIndex, with_actor
from trueup.aws.cloudtrail.records import is_write, unwrapped
from trueup.config.estate import AttributionSettings
from trueup.model.drift.finding import Change, Finding, Kind

DEFAULTS = AttributionSettings()
SSH = {"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}
OPEN_PORT = Finding(
    *("id", Kind.ATTACHED, "app", "aws_security_group.a", "aws_security_group", ""),
    resource_id="sg-1",
    child=child_of("security_group_rule", "sg-1", "ingress", SSH),
)


def sample(samples, name):
    return unwrapped(json.loads((samples / f"cloudtrail/{name}.json").read_text()))


def authorize(role, port=22, call="AuthorizeSecurityGroupIngress", **more):
    rule = {"fromPort": port, "toPort": port, "ipRanges": {"items": [{"cidrIp": "0.0.0.0/0"}]}}
    return {
        "eventTime": "2026-01-05T02:10:00Z",
        "eventSource": "ec2.amazonaws.com",
        "eventName": call,
        "userIdentity": {"arn": f"arn:aws:sts::111122223333:assumed-role/{role}/session"},
        "requestParameters": {"groupId": "sg-1", "ipPermissions": {"items": [rule]}},
        **more,
    }


def culprit(finding, *records):
    return with_actor(finding, EventIndex(filter(is_write, records)), DEFAULTS).actor


@pytest.mark.parametrize(
    ("name", "kind", "who"),
    [
        ("c7n-create-bucket", "person", "root"),
        ("c7n-run-instance-creator", "person", "user/c7nbot"),
        ("c7n-run-instance-creator-assumed", "person", "role/GR_Dev_Developer"),
        ("c7n-create-db", "automation", "role/UserRole"),
        ("c7n-run-instances", "aws", "autoscaling.amazonaws.com"),
        ("c7n-s3", "unknown", "role/Sandbox_Dev"),
    ],
)
def test_the_actor_in_public_records(samples, name, kind, who):
    actor = actor_of(sample(samples, name), DEFAULTS)
    assert (actor.kind, actor.name) == (kind, who)


def test_a_public_record_is_tied_to_the_bucket_that_it_made(samples):
    def stray(name):
        return Finding("id", Kind.UNMANAGED, "", None, "aws_s3_bucket", "", resource_id=name)

    record = sample(samples, "c7n-create-bucket")
    assert culprit(stray("custodian-create-bucket-v4"), record).call == "CreateBucket"
    assert culprit(stray("another"), record) is None


def test_config_names_the_pipeline_and_the_break_glass_role():
    settings = AttributionSettings(
        pipeline="deploy-*", break_glass="arn:aws:iam::111122223333:role/path/Oncall"
    )
    kinds = [actor_of(authorize(role), settings).kind for role in ("deploy-web", "oncall", "x")]
    assert kinds == ["pipeline", "break-glass", "unknown"]


def test_only_a_call_that_made_this_very_change_is_blamed():
    bystanders = (
        authorize("other-port", 443),
        authorize("denied", errorCode="Client.UnauthorizedOperation"),
        authorize("outbound", call="AuthorizeSecurityGroupEgress"),
        authorize("closer", call="RevokeSecurityGroupIngress"),
    )
    assert culprit(OPEN_PORT, *bystanders) is None
    assert culprit(OPEN_PORT, *bystanders, authorize("oncall")).name == "role/oncall"


def test_two_possible_causes_mean_unknown():
    finding = with_actor(OPEN_PORT, EventIndex([authorize("one"), authorize("two")]), DEFAULTS)
    assert finding.actor is None
    assert "role/one" in finding.note


def test_a_finding_is_not_blamed_on_someone_who_made_only_part_of_it():
    changes = tuple(Change(f"tags.{key}", None, None, "x") for key in "ab")
    about = ("id", Kind.CHANGED, "app", "aws_security_group.a", "aws_security_group", "")
    request = {"resourceId": "sg-1", "tagSet": [{"key": "a", "value": "x"}]}
    tagging = authorize("tagger", call="CreateTags", requestParameters=request)
    assert culprit(Finding(*about, changes[:1], resource_id="sg-1"), tagging).name == "role/tagger"
    assert culprit(Finding(*about, changes, resource_id="sg-1"), tagging) is None
