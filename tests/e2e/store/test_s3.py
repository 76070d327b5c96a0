"""The store in S3, on the emulator. Each job starts with an empty folder, as a runner does."""

import json
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.estate import Estate
from tests.support.gateway import run_gateway, xml_error
from tests.support.plans import opened_port, plan
from tests.support.service import SECRET, open_inbox
from trueup.demo.lab import REGION
from trueup.store import s3_objects
from trueup.store.database import StoreError
from trueup.store.mutex import exclusive
from trueup.store.s3 import S3Store
from trueup.store.service.health import bookmark, set_bookmark

URL = "s3://drift/team a/trueup.db"
OBJECT = {"Bucket": "drift", "Key": "team a/trueup.db"}
PATH = "/drift/team%20a/trueup.db"
WRITE = ("--apply", "--yes", "--reason", "test")


@pytest.fixture
def s3(lab, monkeypatch):
    client = lab.client("s3")
    client.create_bucket(Bucket="drift", CreateBucketConfiguration={"LocationConstraint": REGION})
    monkeypatch.setenv("TRUEUP_STORE", URL)
    return client


@pytest.fixture
def gateway(lab, s3, monkeypatch):
    with run_gateway(lab.endpoint) as started:
        monkeypatch.setenv("AWS_ENDPOINT_URL", started.endpoint)
        yield started


def add_one(store):
    with store.write() as connection:
        set_bookmark(connection, "count", (bookmark(connection, "count") or 0) + 1)


def count():
    with S3Store(URL) as store, store.read() as connection:
        return bookmark(connection, "count")


def test_runners_that_keep_nothing_share_ages_notices_and_undo(lab, s3, gateway, tmp_path):
    group = {"Type": "AWS::EC2::SecurityGroup", "Properties": {"GroupDescription": "app"}}
    ec2 = lab.client("ec2")
    group["Properties"]["VpcId"] = ec2.describe_vpcs()["Vpcs"][0]["VpcId"]
    template = json.dumps({"Resources": {"Group": group}})
    lab.client("cloudformation").create_stack(StackName="app", TemplateBody=template)
    (made,) = (
        g for g in ec2.describe_security_groups()["SecurityGroups"] if g["Description"] == "app"
    )
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
    ec2.authorize_security_group_ingress(GroupId=made["GroupId"], **rule)
    recorded = []

    def look_in_s3(_):
        with closing(sqlite3.connect(":memory:")) as copy:
            copy.deserialize(s3.get_object(**OBJECT)["Body"].read())
            recorded.extend(copy.execute("SELECT action, state FROM writes"))

    gateway.rules["RevokeSecurityGroupIngress"] = look_in_s3
    with open_inbox() as inbox:
        runners = [Estate(tmp_path / f"runner-{number}") for number in range(4)]
        for runner in runners:
            channels = "channels: {all: {type: webhook, url: '${HOOK_URL}', secret: '${HOOK_KEY}'}}"
            runner.write(
                "trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\n{channels}"
            )
        (first,), (second,) = (
            runner.scan("--notify", env={"HOOK_URL": inbox.url, "HOOK_KEY": SECRET})["findings"]
            for runner in runners[:2]
        )
        assert (second["id"], second["first_seen"]) == (first["id"], first["first_seen"])
        assert len(inbox.taken) == 1

    reverted = runners[2].trueup("revert", first["id"], *WRITE)
    assert (reverted.returncode, recorded) == (0, [("revert", "started")]), reverted.stdout
    undone = runners[3].trueup("undo", first["id"], *WRITE)
    assert "equals the one that was saved" in undone.stdout, undone.stdout + undone.stderr
    assert not list(tmp_path.rglob("*.db"))


def test_jobs_at_once_lose_nothing(s3, monkeypatch):
    # S3 tests a condition and writes in one step, and the emulator does not.
    turn, put = threading.Lock(), s3_objects.Bucket.put

    def put_in_one_step(*arguments):
        with turn:
            return put(*arguments)

    monkeypatch.setattr(s3_objects.Bucket, "put", put_in_one_step)

    def job(_):
        with S3Store(URL) as store:
            for _ in range(4):
                add_one(store)
            return store._key

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(job, range(3)))) == 1
    assert count() == 12


def test_a_killed_job_blocks_others_only_until_its_lease_ends(s3, monkeypatch):
    script = f"""
import os
from trueup.store.mutex import exclusive
from trueup.store.s3 import S3Store
from trueup.store.service.health import set_bookmark
with S3Store({URL!r}) as store, exclusive(store, "fix"), store.write() as connection:
    set_bookmark(connection, "count", 100)
    os._exit(9)
"""
    with S3Store(URL) as store:
        add_one(store)
        assert subprocess.run([sys.executable, "-c", script]).returncode == 9
        with exclusive(store, "fix") as is_free:
            assert not is_free
        monkeypatch.setattr(s3_objects, "LEASE", timedelta(seconds=1))
        add_one(store)
        with exclusive(store, "fix") as is_free:
            assert is_free
    assert count() == 2


def test_a_live_job_keeps_its_mutex_and_a_stalled_one_cannot_write(s3, monkeypatch):
    monkeypatch.setattr(s3_objects, "LEASE", timedelta(seconds=2))
    with S3Store(URL) as slow, S3Store(URL) as other, exclusive(slow, "fix"):
        time.sleep(3.5)
        with exclusive(other, "fix") as is_free:
            assert not is_free
        # From here every lease looks old, as after a stall.
        monkeypatch.setattr(s3_objects.Lease, "_keep", lambda _: None)
        monkeypatch.setattr(s3_objects, "LEASE", timedelta(seconds=-60))
        with pytest.raises(StoreError, match="was not recorded"), slow.write() as connection:
            set_bookmark(connection, "count", 100)
            add_one(other)
        while True:  # a renewal may come between its read and its write
            with exclusive(other, "fix") as is_free:
                if is_free:
                    break
        with pytest.raises(StoreError, match="stalled"):
            add_one(slow)
    assert count() == 1


def test_a_transaction_that_s3_refused_is_not_uploaded_with_the_next(gateway):
    with S3Store(URL) as store:
        with pytest.raises(StoreError, match="s3:PutObject"), store.write() as connection:
            set_bookmark(connection, "count", 100)
            gateway.rules[PATH] = lambda _: xml_error("AccessDenied")
        gateway.rules.clear()
        add_one(store)
    assert count() == 1


def test_the_gate_only_reads_the_store(gateway, tmp_path):
    with S3Store(URL) as store:
        add_one(store)
    gateway.requests.clear()
    runner = Estate(tmp_path)
    runner.write("plan.json", json.dumps(plan(opened_port())))
    assert runner.trueup("gate", "plan.json").returncode == 2
    assert [request.path for request in gateway.requests] == [PATH]


@pytest.mark.parametrize(
    ("url", "command", "said"),
    [
        ("s3://drift", "findings", "should name an object"),
        ("s3://drift/folder/", "findings", "should name an object"),
        ("s3://no-such-bucket/trueup.db", "findings", "NoSuchBucket"),
        ("s3://not a name/trueup.db", "findings", "Invalid bucket name"),
        ("s3://drift/app.tfstate", "findings", "is not a trueup store"),
        (URL, "worker", "cannot keep its store in S3"),
    ],
)
def test_a_wrong_store_is_named_and_left_alone(s3, tmp_path, url, command, said):
    s3.put_object(Bucket="drift", Key="app.tfstate", Body=b"{}")
    done = Estate(tmp_path).trueup(command, env={"TRUEUP_STORE": url})
    assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert [entry["Key"] for entry in s3.list_objects_v2(Bucket="drift")["Contents"]] == [
        "app.tfstate"
    ]


def test_a_server_that_ignores_conditions_is_refused(s3, monkeypatch):
    with S3Store(URL) as store:
        monkeypatch.setattr(s3_objects.Bucket, "put", lambda *_: "taken")
        store._etag = None
        with pytest.raises(StoreError, match="ignores conditional writes"):
            add_one(store)
