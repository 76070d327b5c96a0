"""The repair step in this process, with the gaps and faults that the emulator lacks."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.tags import JSON, error, manifest, new_topic, relayed, topic_tags
from trueup.aws.client import AwsClients
from trueup.aws.tags.tag_table import open_table
from trueup.config.schema import Config
from trueup.demo.lab import ACCOUNT, REGION
from trueup.model.clock import now
from trueup.store.database import Store
from trueup.store.tags.records import SqlRecords
from trueup.tags.aws.api import TagApi
from trueup.tags.ledger.ledger import open_ledger
from trueup.tags.ledger.ownership_index import OwnershipIndex
from trueup.tags.repair import Repairer, TagRequest

NOT_LISTED = 200, JSON, b'{"ResourceTagMappingList": [], "PaginationToken": ""}'


@pytest.fixture
def repair(relay, store):
    config = Config()
    api = TagApi(AwsClients(config), sleep=lambda _: None)

    def run(*arns):
        index = OwnershipIndex([manifest(arns)], config.tags.max_age)
        repairer = Repairer(api, open_ledger(config, store), config.tags, index, lambda _: None)
        requests = [
            TagRequest(r, {"cost_center": "42"}, unattended=False) for r in index.resources()
        ]
        return [repair.results[0] for repair in repairer.repair(requests)]

    return run


@pytest.fixture
def relay(lab, monkeypatch):
    yield from relayed(lab, monkeypatch)


def outcomes(results):
    return [result.outcome for result in results]


def test_each_resource_of_a_batch_has_its_own_outcome(lab, relay, repair):
    first, gone, vanishing, denied, last = (new_topic(lab, name) for name in "abcde")
    lab.client("sns").delete_topic(TopicArn=gone)
    failures = {
        vanishing: {"StatusCode": 404, "ErrorCode": "ResourceNotFoundException"},
        denied: {"StatusCode": 403, "ErrorCode": "AccessDeniedException"},
    }
    relay.refuse = failures.get
    refusal = b"<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>"
    relay.before = lambda call, path, body: b"Action=TagResource" in body and (403, {}, refusal)

    results = repair(first, gone, vanishing, denied, last)

    assert outcomes(results) == ["written", "gone", "gone", "failed", "written"]
    assert relay.calls["TagResources"] == 1  # a refusal is not tried again
    assert topic_tags(lab, denied) == {}


def test_absent_from_the_tagging_api_is_not_untagged(lab, relay, repair):
    topic = new_topic(lab, "a", cost_center="theirs")
    exotic = f"arn:aws:ram:{REGION}:{ACCOUNT}:resource-share/1"
    relay.before = lambda call, path, body: call == "GetResources" and NOT_LISTED

    assert outcomes(repair(topic, exotic)) == ["present", "failed"]
    assert not relay.writes


def test_a_bucket_whose_tags_cannot_be_read_is_not_written(lab, relay, repair):
    place = {"LocationConstraint": REGION}
    lab.client("s3").create_bucket(Bucket="guarded", CreateBucketConfiguration=place)
    refusal = 403, {}, b"<Error><Code>AccessDenied</Code></Error>"
    relay.before = lambda call, path, body: "tagging" in path and refusal

    (result,) = repair("arn:aws:s3:::guarded")

    assert (result.outcome, result.code, relay.writes) == ("failed", "AccessDenied", {})


def test_a_lagging_list_causes_no_second_write(lab, relay, repair):
    topic = new_topic(lab, "a")
    stale = json.dumps({"ResourceTagMappingList": [{"ResourceARN": topic, "Tags": []}]}).encode()
    relay.before = lambda call, path, body: call == "GetResources" and (200, JSON, stale)

    assert outcomes(repair(topic) + repair(topic)) == ["written", "present"]
    assert relay.writes == {(topic, "cost_center"): 1}


def test_a_write_that_never_shows_is_not_reported_as_written(lab, relay, repair):
    relay.before = lambda call, path, body: call == "TagResources" and (200, JSON, b"{}")

    (result,) = repair(new_topic(lab, "a"))

    assert (result.outcome, result.code, relay.calls["TagResources"]) == ("failed", "unverified", 1)


def test_a_removed_tag_is_repaired_until_it_is_a_fight(lab, relay, repair):
    topic, results = new_topic(lab, "a"), []
    record = {"eventName": "UntagResource", "userIdentity": {"arn": "arn:aws:iam::1:role/janitor"}}
    trail = json.dumps({"Events": [{"CloudTrailEvent": json.dumps(record)}]}).encode()
    relay.before = lambda call, path, body: call == "LookupEvents" and (200, JSON, trail)
    for _ in range(4):
        results += repair(topic)
        lab.client("sns").untag_resource(ResourceArn=topic, TagKeys=["cost_center"])

    assert outcomes(results) == ["written", "written", "written", "fight"]
    assert "role/janitor (UntagResource)" in results[-1].reason
    relay.before = lambda call, path, body: call == "LookupEvents" and error("AccessDenied")
    assert "CloudTrail does not say" in repair(topic)[0].reason


def test_an_auto_scaling_group_is_tagged_through_its_own_service(lab, relay, repair):
    scaling = lab.client("autoscaling")
    scaling.create_launch_configuration(
        LaunchConfigurationName="c", ImageId="ami-1", InstanceType="t3.nano"
    )
    scaling.create_auto_scaling_group(
        AutoScalingGroupName="g", LaunchConfigurationName="c", MinSize=0, MaxSize=0,
        AvailabilityZones=[f"{REGION}a"],
    )  # fmt: skip
    (group,) = scaling.describe_auto_scaling_groups()["AutoScalingGroups"]

    assert outcomes(repair(group["AutoScalingGroupARN"])) == ["written"]
    assert not relay.calls.keys() & {"GetResources", "TagResources"}


def claims_are_exclusive_until_they_lapse(records, contenders):
    names, later = [f"arn-{n}" for n in range(10)], now() + timedelta(minutes=1)
    with ThreadPoolExecutor(contenders) as pool:
        won = list(pool.map(lambda holder: records.claim("claim", names, holder, later), "abcd"))
    assert sorted(name for those in won for name in those) == names
    records.release("claim", names, "someone else")
    assert records.claim("claim", names, "e", later) == set()
    assert records.claim("claim", ["old"], "dead", now() - timedelta(seconds=5)) == {"old"}
    assert records.get("claim", ["old"]) == {}
    assert records.claim("claim", ["old"], "e", later) == {"old"}


def test_claims_on_postgres(postgres_url):
    with Store(postgres_url) as store:
        claims_are_exclusive_until_they_lapse(SqlRecords(store), contenders=4)


def test_claims_in_dynamodb(lab):
    keys = {"kind": "HASH", "name": "RANGE"}
    lab.client("dynamodb").create_table(
        TableName="ledger",
        KeySchema=[{"AttributeName": name, "KeyType": kind} for name, kind in keys.items()],
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in keys],
        BillingMode="PAY_PER_REQUEST",
    )
    # The emulator's conditional writes are not atomic between its threads.
    claims_are_exclusive_until_they_lapse(open_table("ledger"), contenders=1)
