"""The whole loop with the real engine, on both stores: events, crashes, remedies, the canary."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pytest

from tests.support.estate import Estate, emptied
from tests.support.gateway import run_gateway, xml_error
from tests.support.service import (
    SECRET,
    Fleet,
    call_record,
    eventually,
    from_eventbridge,
    open_inbox,
    open_port,
)
from trueup.store.database import Store
from trueup.store.triage import audit

NETWORK = """
resource "aws_security_group" "api" { name = "api" }
resource "aws_vpc" "healed" {
  cidr_block = "10.0.0.0/16"
  tags = { Team = "core" }
}
"""
PERCH = """
resource "aws_vpc" "perch" {
  cidr_block = "10.1.0.0/16"
  tags       = { trueup-canary = "steady" }
}
"""
CONFIG = """
inventory: {{enabled: false}}
config_rules: false
schedules: {{cron: "0 0 1 1 *"}}
events: {{queue: "{queue}", debounce: 1s}}
service:
  worker_timeout: 6s
  scan_role: "arn:aws:iam::123456789012:role/reader"
  remedy_role: "arn:aws:iam::{{account_id}}:role/writer"
channels:
  ops: {{type: webhook, url: "${{HOOK_URL}}", secret: "${{HOOK_KEY}}"}}
canary: {{resource: "{perch}", timeout: 3m}}
rules:
  - {{match: {{resource_type: aws_vpc}}, remedy: auto}}
  - {{match: {{resource_type: aws_security_group}}, remedy: two-person}}
"""
# Stands in front of the real engine, notes each run, and kills its worker once on cue.
ENGINE = """#!/bin/sh
echo "$1 $(basename "$PWD") $AWS_ACCESS_KEY_ID $HOOK_KEY$GITHUB_TOKEN$TRUEUP_STORE" >> {folder}/runs
if rm {folder}/kill-in-$1 2>/dev/null; then kill -9 $PPID; [ "$1" = apply ] || exit; fi
exec {real} "$@"
"""


@dataclass
class Scene:
    estate: Estate
    fleet: Fleet
    inbox: Any
    gateway: Any
    lab: Any
    store: Store
    queue: str
    postgres: Any

    def id_of(self, folder, address):
        return self.estate.attributes(folder, address)["id"]

    def send(self, body):
        self.lab.client("sqs").send_message(QueueUrl=self.queue, MessageBody=body)

    def runs(self, command):
        lines = map(str.split, (self.fleet.logs / "runs").read_text().splitlines())
        return [line[1:] for line in lines if line[0] == command]

    def canary(self):
        return self.estate.trueup("canary", "--apply", "--scan-now", env=self.fleet.env)

    def tags(self, folder, address):
        (vpc,) = self.lab.client("ec2").describe_vpcs(VpcIds=[self.id_of(folder, address)])["Vpcs"]
        return {tag["Key"]: tag["Value"] for tag in vpc["Tags"]}

    def trail(self, subject):
        with self.store.read() as connection:
            assert audit.verify(audit.records(connection)).fault is None
            return [(r.action, r.outcome) for r in audit.records(connection, subject)]

    def lose_a_worker(self, during, cause):
        """Kill the only worker for good, restart the database, and start another worker."""
        (self.fleet.logs / f"kill-in-{during}").touch()
        (worker,) = [p for p in self.fleet.processes if "worker" in p.args and p.poll() is None]
        cause()
        eventually(lambda: worker.poll() == -9)
        if self.postgres:
            self.postgres.stop()
            self.postgres.start()
        self.fleet.start("worker")


@pytest.fixture(scope="module")
def deployed(emulator, tmp_path_factory):
    with emptied(emulator):
        estate = Estate(tmp_path_factory.mktemp("estate"))
        estate.deploy("network", NETWORK)
        estate.deploy("perch", PERCH)
        yield estate


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def scene(request, deployed, emulator, tmp_path_factory):
    logs = tmp_path_factory.mktemp(request.param)
    postgres = request.getfixturevalue("postgres_server") if request.param == "postgres" else None
    url = postgres.new_database() if postgres else f"sqlite:///{logs}/store.db"
    queue = emulator.client("sqs").create_queue(QueueName=request.param)["QueueUrl"]
    perch = deployed.attributes("perch", "aws_vpc.perch")["arn"]
    estate = Estate(shutil.copytree(deployed.root, logs / "estate", symlinks=True))
    estate.write("trueup.yaml", CONFIG.format(queue=queue, perch=perch))
    (logs / "tofu").write_text(ENGINE.format(folder=logs, real=shutil.which("tofu")))
    (logs / "tofu").chmod(0o755)
    with ExitStack() as stack:
        inbox = stack.enter_context(open_inbox())
        gateway = stack.enter_context(run_gateway(emulator.endpoint))
        env = {
            "TRUEUP_STORE": url,
            "PATH": f"{logs}{os.pathsep}{os.environ['PATH']}",
            "AWS_ENDPOINT_URL": gateway.endpoint,
            "HOOK_URL": inbox.url,
            "HOOK_KEY": SECRET,
            "GITHUB_TOKEN": "for-pull-requests",
        }
        store = stack.enter_context(Store(url))
        fleet = stack.enter_context(Fleet(estate.root, logs, env))
        fleet.start("worker")
        fleet.serve("--work", "none")
        fleet.settle()
        yield Scene(estate, fleet, inbox, gateway, emulator, store, queue, postgres)
    ec2, group = (
        emulator.client("ec2"),
        estate.attributes("network", "aws_security_group.api")["id"],
    )
    if rules := ec2.describe_security_groups(GroupIds=[group])["SecurityGroups"][0][
        "IpPermissions"
    ]:
        ec2.revoke_security_group_ingress(GroupId=group, IpPermissions=rules)


def only_on_postgres(scene):
    if not scene.postgres:
        pytest.skip("it is slow, and its subject is the same on either store")


def test_an_open_port_and_its_event_give_one_plan_and_one_notice(scene):
    fleet, before = scene.fleet, len(scene.runs("plan"))
    group = scene.id_of("network", "aws_security_group.api")
    event = open_port(scene.lab.client("ec2"), group, 22)
    for body in ("not an event", event, event):
        scene.send(body)

    (finding,) = eventually(lambda: scene.inbox.notices("opened", resource_id=group))
    fleet.settle()
    assert (finding["severity"], finding["actor"]["name"]) == ("critical", "role/oncall")
    assert [folder for folder, *_ in scene.runs("plan")[before:]] == ["network"]
    assert [f["id"] for f in fleet.items("/findings")] == [finding["id"]]


def test_a_revert_waits_for_a_second_person_and_is_then_carried_out(scene):
    only_on_postgres(scene)
    fleet, group = scene.fleet, scene.id_of("network", "aws_security_group.api")
    (finding,) = fleet.items("/findings", kind="attached")
    asked = fleet.api.post("/reverts", json={"finding": finding["id"], "apply": True})
    waiting = fleet.result_of(asked)
    assert waiting["outcome"] == "waiting"
    approve = f"/approvals/{waiting['approval']}/approve"
    assert fleet.api.post(approve).status_code == 403
    other = scene.estate.trueup("token", "create", "second", "--role", "approver", env=fleet.env)
    as_other = {"Authorization": f"Bearer {other.stdout.strip()}"}
    assert fleet.api.post(approve, headers=as_other).json()["state"] == "approved"

    eventually(lambda: scene.inbox.notices("resolved", id=finding["id"]))
    (live,) = scene.lab.client("ec2").describe_security_groups(GroupIds=[group])["SecurityGroups"]
    assert live["IpPermissions"] == []
    assert len(scene.inbox.notices("opened", id=finding["id"])) == 1


def test_work_survives_workers_killed_in_mid_scan_and_mid_revert(scene):
    fleet, vpc = scene.fleet, scene.id_of("network", "aws_vpc.healed")
    fleet.settle()
    tag = [{"Key": "Team", "Value": "other"}]
    scene.lab.client("ec2").create_tags(Resources=[vpc], Tags=tag)
    request = {"resourcesSet": {"items": [{"resourceId": vpc}]}}
    event = from_eventbridge(call_record("CreateTags", request))
    writes = scene.gateway.count("CreateTags")

    scene.lose_a_worker("plan", lambda: scene.send(event))
    scene.lose_a_worker("apply", lambda: None)

    (finding,) = eventually(lambda: scene.inbox.notices("resolved", resource_id=vpc))
    eventually(lambda: ("revert", "done") in scene.trail(finding["id"]))
    assert len(scene.inbox.notices("opened", id=finding["id"])) == 1
    assert scene.tags("network", "aws_vpc.healed") == {"Team": "core"}
    assert len(scene.runs("apply")) == scene.gateway.count("CreateTags") - writes == 1
    reverts = [outcome for action, outcome in scene.trail(finding["id"]) if action == "revert"]
    assert [outcome for outcome in reverts if outcome != "refused"] == ["intent", "done"]

    def role_of(key):
        sts = scene.lab.client("sts")
        sts._request_signer._credentials.access_key = key
        return sts.get_caller_identity()["Arn"].split("/")[1]

    (_, writer), (_, reader) = scene.runs("apply")[0], scene.runs("plan")[0]
    assert (role_of(reader), role_of(writer)) == ("reader", "writer")
    assert all(len(run) == 2 for run in scene.runs("plan")), "an engine was given a secret"
    assert not any(
        SECRET in fleet.said(p) or scene.inbox.url in fleet.said(p) for p in fleet.processes
    )


def test_the_canary_passes_and_is_never_healed(scene):
    done = scene.canary()

    assert done.returncode == 0, done.stdout
    assert "The canary passed" in done.stdout
    assert scene.tags("perch", "aws_vpc.perch") == {"trueup-canary": "steady"}
    (finding,) = scene.inbox.notices("opened", workspace="perch")
    assert {action for action, _ in scene.trail(finding["id"])} == {"finding"}
    assert scene.fleet.api.get("/health").json()["canary"]["delivered_at"]


def test_the_canary_says_that_the_role_has_lost_its_permissions(scene):
    only_on_postgres(scene)
    scene.fleet.settle()
    scene.gateway.rules["DescribeVpcs"] = lambda _: xml_error("UnauthorizedOperation")
    try:
        done = scene.canary()
    finally:
        scene.gateway.rules.clear()

    assert done.returncode == 1
    assert "the scan of perch failed" in done.stdout and "UnauthorizedOperation" in done.stdout
    assert scene.tags("perch", "aws_vpc.perch") == {"trueup-canary": "steady"}
    (alarm,) = eventually(lambda: scene.inbox.notices("alarm", name="canary"))
    assert "UnauthorizedOperation" in alarm["message"]


def test_the_service_finishes_a_killed_canary_and_says_that_the_webhook_is_broken(scene):
    only_on_postgres(scene)
    fleet = scene.fleet
    fleet.settle()
    scene.inbox.status = 500
    canary = fleet.start("canary", "--apply", "--scan-now")
    eventually(lambda: "Changed the tag" in fleet.said(canary))
    canary.kill()
    assert scene.tags("perch", "aws_vpc.perch") != {"trueup-canary": "steady"}

    def health():
        return fleet.api.get("/health").json()

    eventually(lambda: health()["canary"]["finished_at"])
    assert "channel ops failed: it answered 500" in health()["canary"]["failure"]
    assert scene.tags("perch", "aws_vpc.perch") == {"trueup-canary": "steady"}
    scene.inbox.status = 200


def test_the_canary_says_that_the_backend_is_the_wrong_one(scene):
    only_on_postgres(scene)
    scene.fleet.settle()
    code = 'terraform {\n  backend "local" { path = "elsewhere.tfstate" }\n}\n'
    scene.estate.write("perch/backend.tf", code)

    done = scene.canary()

    assert done.returncode == 1
    assert "wrong backend" in done.stdout
