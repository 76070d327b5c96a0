"""The tag worker as a process, on the emulator, with ownership from imported manifests."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import boto3
import pytest

from tests.support.tags import (
    JSON,
    Queues,
    error,
    import_into,
    manifest,
    new_topic,
    relayed,
    serving,
    topic_tags,
    verdict,
)
from trueup.demo.lab import ACCOUNT, REGION
from trueup.store.database import open_store
from trueup.store.triage import audit

POLICY = """
tags:
  required: [cost_center]
  writable: [cost_center, team]
  forbidden_values: {env: [none]}
  restricted: {data_class: [pci]}
  values:
    - match: {workspace: app}
      set: {cost_center: "cc-{workspace}"}
  notify:
    security: json://INBOX/security
    default: json://INBOX/owner
"""


@pytest.fixture
def inbox(estate):
    box = SimpleNamespace(notices=[], status=200)

    def take(method, path, headers, body):
        if box.status == 200:
            box.notices.append((path, json.loads(body)["title"]))
        return box.status, {}, b""

    with serving(take) as url:
        estate.write("trueup.yaml", POLICY.replace("INBOX", url.removeprefix("http://")))
        yield box


@pytest.fixture
def relay(lab, monkeypatch):
    yield from relayed(lab, monkeypatch)


def work(estate, queues, *flags):
    done = estate.trueup("tags", "worker", queues.url, "--once", *flags)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def outcomes(lines):
    """The first for each resource: a deferred message may come round again in one run."""
    return {line["arn"]: line["outcome"] for line in reversed(lines)}


def trail(estate):
    with open_store(estate.root) as store, store.read() as connection:
        return list(audit.records(connection))


def test_each_bad_message_is_a_dead_letter_once_with_its_own_reason(lab, estate, inbox, relay):
    queues, good = Queues(lab), new_topic(lab, "good")
    full = new_topic(lab, "full", **{f"k{n}": "v" for n in range(50)})
    import_into(estate, manifest([good, full]))
    stack = f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/app/1"
    bad = {
        "malformed-json": "{not json",
        "unknown-violation": verdict(good, violation_type="too_blue"),
        "key-not-allowed": verdict(good, {"owner": "me"}),
        "reserved-key": verdict(good, {"aws:x": "1"}),
        "value-too-long": verdict(good, {"team": "x" * 257}),
        "tag-limit": verdict(full),
        "account-mismatch": verdict(good, account_id="999999999999"),
        "cloudformation-arn": verdict(stack),
    }
    queues.send(*bad.values(), verdict(good))

    lines = work(estate, queues)

    assert Counter(line["outcome"] for line in lines) == {"dead-letter": 8, "apply-missing": 1}
    assert relay.writes == {(good, "cost_center"): 1}
    assert (queues.size(), queues.size(queues.dead)) == (0, 8)
    letters = queues.sqs.receive_message(
        QueueUrl=queues.dead,
        MaxNumberOfMessages=10,
        MessageAttributeNames=["All"],
        VisibilityTimeout=0,
    )["Messages"]
    assert {m["MessageAttributes"]["trueup-code"]["StringValue"]: m["Body"] for m in letters} == bad

    listed = estate.trueup("tags", "redrive", queues.url).stdout
    assert "key-not-allowed  'owner' is not in the policy" in listed
    assert (queues.size(), queues.size(queues.dead)) == (0, 8)
    estate.write("trueup.yaml", "tags: {writable: [owner]}")
    estate.trueup("tags", "redrive", "verdicts", "--code", "key-not-allowed", "--apply")
    assert (queues.size(), queues.size(queues.dead)) == (1, 7)
    assert outcomes(work(estate, queues)) == {good: "apply-missing"}
    assert topic_tags(lab, good) == {"cost_center": "42", "owner": "me"}


def test_the_four_outcomes_and_a_dry_run_of_them(lab, estate, inbox, relay):
    queues = Queues(lab)
    plain, secret = new_topic(lab, "plain"), new_topic(lab, "secret", data_class="PCI")
    flagged, nameless = new_topic(lab, "flagged"), new_topic(lab, "nameless")
    locked, stranger = new_topic(lab, "locked"), new_topic(lab, "stranger")
    import_into(estate, manifest([plain, secret, flagged, nameless, locked]))
    assert estate.trueup("lock", "acquire", "--resource", locked).returncode == 0
    messages = [
        *map(verdict, (plain, secret, locked, stranger)),
        verdict(flagged, violation_type="forbidden_value"),
        verdict(nameless, {"team": None}),
    ]
    expected = {
        plain: "apply-missing",
        secret: "quarantine",
        flagged: "quarantine",
        nameless: "notify",
        locked: "block",
        stranger: "defer",
    }
    queues.send(*messages)

    dry = estate.trueup("tags", "worker", queues.url, "--dry-run")
    assert outcomes([json.loads(line) for line in dry.stdout.splitlines()]) == expected
    assert "each of 6 messages has used up one of its 5 receives" in dry.stderr
    assert (relay.writes, inbox.notices, queues.size()) == ({}, [], 6)

    queues.send(*messages[-2:])
    assert outcomes(work(estate, queues)) == expected
    assert relay.writes == {(plain, "cost_center"): 1}
    assert sorted(inbox.notices) == [
        ("/owner", f"Tags are missing on {nameless}"),
        ("/security", f"Quarantined: {flagged}"),
        ("/security", f"Quarantined: {secret}"),
    ]
    audited = {(record.subject, record.action) for record in trail(estate)}
    assert {(arn, f"tag-{outcome}") for arn, outcome in expected.items()} <= audited
    assert (queues.size(), queues.size(queues.dead)) == (2, 0)
    waiting = queues.sqs.receive_message(
        QueueUrl=queues.url, WaitTimeSeconds=20, MessageSystemAttributeNames=["All"]
    )["Messages"][0]
    assert waiting["Attributes"]["ApproximateReceiveCount"] == "1"

    queues.sqs.purge_queue(QueueUrl=queues.url)
    queues.send(verdict(flagged))
    assert outcomes(work(estate, queues)) == {flagged: "quarantine"}
    assert flagged in estate.trueup("tags", "quarantine").stdout
    assert estate.trueup("tags", "release", flagged, "--reason", "checked").returncode == 0
    inbox.status = 500
    queues.send(verdict(flagged), verdict(plain, {"team": None}))
    assert outcomes(work(estate, queues)) == {flagged: "apply-missing", plain: "retry"}
    assert queues.size() == 1  # a notice that was not delivered keeps its message


def test_events_in_envelopes_and_a_role_in_another_account(lab, estate, inbox, relay, monkeypatch):
    queues, other = Queues(lab), "222222222222"
    keys = lab.client("sts").assume_role(
        RoleArn=f"arn:aws:iam::{other}:role/admin", RoleSessionName="test"
    )["Credentials"]
    theirs = boto3.Session(keys["AccessKeyId"], keys["SecretAccessKey"], keys["SessionToken"])
    sns = theirs.client("sns", "us-west-2", endpoint_url=lab.endpoint)
    far = sns.create_topic(Name="far")["TopicArn"]
    role = lab.client("iam").create_role(RoleName="r", AssumeRolePolicyDocument="{}")["Role"]
    import_into(estate, manifest([far, role["Arn"]]))
    # The emulator's Config does not record roles by their id.
    found = json.dumps({"baseConfigurationItems": [{"arn": role["Arn"]}]}).encode()
    relay.before = lambda call, path, body: role["RoleId"].encode() in body and (200, JSON, found)
    compliance = {
        "awsAccountId": ACCOUNT,
        "awsRegion": REGION,
        "resourceType": "AWS::IAM::Role",
        "resourceId": role["RoleId"],
        "newEvaluationResult": {"complianceType": "NON_COMPLIANT"},
    }
    changed = {"detail-type": "Tag Change on Resource", "account": other, "resources": [far]}
    queues.send(
        json.dumps({"Type": "Notification", "Message": json.dumps({"detail": compliance})}),
        json.dumps(changed),
        json.dumps(changed),  # as our own write would fire it
    )

    lines = work(estate, queues, "--role", "trueup-tags")

    assert sorted(line["outcome"] for line in lines) == ["apply-missing"] * 2 + ["no-op"]
    written = [{"Key": "cost_center", "Value": "cc-app"}]
    assert sns.list_tags_for_resource(ResourceArn=far)["Tags"] == written
    assert lab.client("iam").list_role_tags(RoleName="r")["Tags"] == written


def test_hundreds_of_verdicts_twice_with_faults_and_a_killed_worker(lab, estate, inbox, relay):
    queues, ec2, chance = Queues(lab, visibility=10), lab.client("ec2"), random.Random(1)
    ids = [ec2.create_volume(Size=1, AvailabilityZone=f"{REGION}a")["VolumeId"] for _ in range(300)]
    arns = [f"arn:aws:ec2:{REGION}:{ACCOUNT}:volume/{volume}" for volume in ids]
    ec2.create_tags(Resources=ids[:20], Tags=[{"Key": "cost_center", "Value": "theirs"}])
    ec2.create_tags(Resources=ids[20:40], Tags=[{"Key": "Cost_Center", "Value": "theirs"}])
    declared = replace(manifest(arns[40:60], declared=("cost_center",)), target="declared")
    import_into(estate, manifest(arns[:40] + arns[60:]), declared)
    bodies = [verdict(arn) for arn in arns] * 2
    # Each copy stays near its twin, so that two workers often hold both at once.
    unsent = [
        b for _, b in sorted((n % 300 + chance.uniform(0, 30), b) for n, b in enumerate(bodies))
    ]
    workers, faults = {}, Counter()

    def throttle(call, path, body):
        if call == "TagResources" and relay.calls[call] % 8 == 0:
            faults["throttled"] += 1
            return error("ThrottledException")
        return None

    def fail_inside_a_200(arn):
        if chance.random() < 0.05:
            faults["inside a 200"] += 1
            return {"StatusCode": 500, "ErrorCode": "InternalServiceException"}
        return None

    def kill_between_write_and_answer(headers):
        if "app/victim" in headers["User-Agent"] and len(relay.writes) > 40:
            workers["victim"].kill()

    relay.before, relay.refuse = throttle, fail_inside_a_200
    relay.after_write = kill_between_write_and_answer
    with ExitStack() as stack:
        for name in ("victim", "second", "third"):
            workers[name] = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "trueup", "tags", "worker", queues.url],
                    cwd=estate.root,
                    env=os.environ | {"AWS_SDK_UA_APP_ID": name},
                    stdout=subprocess.DEVNULL,
                )
            )
            stack.callback(workers[name].kill)
        deadline = time.monotonic() + 900
        while (waiting := queues.size()) or unsent:
            assert time.monotonic() < deadline and workers["third"].poll() is None
            # Each of the emulator's calls costs as much as the queue is long, so it is kept short.
            if waiting < 45:
                queues.send(*unsent[:20])
                del unsent[:20]
            time.sleep(0.2)
        for worker in workers.values():
            worker.terminate()
        assert [worker.wait(120) for worker in workers.values()] == [-9, 0, 0]

    assert faults["throttled"] and faults["inside a 200"]
    assert (queues.size(), queues.size(queues.dead)) == (0, 0)
    assert relay.writes == {(arn, "cost_center"): 1 for arn in arns[60:]}
    live = {(t["ResourceId"], t["Key"]): t["Value"] for t in ec2.describe_tags()["Tags"]}
    assert live == (
        {(volume, "cost_center"): "theirs" for volume in ids[:20]}
        | {(volume, "Cost_Center"): "theirs" for volume in ids[20:40]}
        | {(volume, "cost_center"): "42" for volume in ids[60:]}
    )
    records = trail(estate)
    ends = Counter(r.subject for r in records if r.action in ("tag-apply-missing", "tag-no-op"))
    assert min(ends[arn] for arn in arns) >= 2
    assert audit.verify(records).fault is None
