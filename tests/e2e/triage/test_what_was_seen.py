"""A decision covers only what the person saw, with the real engine.

Each sequence has its own resource, and yields where it needs a scan. All share their scans.
"""

import json
import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.dashboard import Person
from tests.support.estate import Estate, emptied
from trueup.project import open_project

CONFIG = """
inventory: {enabled: false}
attribution: {enabled: false}
config_rules: false
triage: {security_team: sam}
"""
CODE = """
resource "aws_iam_role" "app" {
  name = "app"
  tags = { Note = "a" }
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" }
    }]
  })
}
resource "aws_security_group" "logged" {
  name = "logged"
}
resource "aws_security_group" "excepted" {
  name = "excepted"
}
resource "aws_security_group" "replaced" {
  name = "replaced"
}
resource "aws_cloudwatch_log_group" "shown" {
  name              = "shown"
  retention_in_days = 30
}
resource "aws_cloudwatch_log_group" "exempted" {
  name              = "exempted"
  retention_in_days = 30
}
"""
ANYONE = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "*"}}
WHY = ("--reason", "agreed")
NOW = ("--apply", "--yes", *WHY)


def run(at, *arguments, exits=0, user="sam"):
    done = at.estate.trueup(*arguments, env={"TRUEUP_USER": user})
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout + done.stderr


def on(at, address):
    return [finding for finding in at.findings if finding["address"] == address]


def open_port(at, name, port):
    group = at.estate.attributes("app", f"aws_security_group.{name}")["id"]
    at.lab.client("ec2").authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=port, ToPort=port, CidrIp="0.0.0.0/0"
    )


def by_port(at, name):
    found = on(at, f"aws_security_group.{name}")
    return {finding["changes"][0]["live"]["from_port"]: finding for finding in found}


def a_tag_is_acknowledged_and_the_trust_policy_opens(at):
    iam = at.lab.client("iam")
    iam.tag_role(RoleName="app", Tags=[{"Key": "Note", "Value": "b"}])
    yield
    (seen,) = on(at, "aws_iam_role.app")
    run(at, "triage", "ack", seen["id"], "--revision", seen["revision"], *WHY)
    policy = json.dumps({"Version": "2012-10-17", "Statement": [ANYONE]})
    iam.update_assume_role_policy(RoleName="app", PolicyDocument=policy)
    yield
    (worse,) = on(at, "aws_iam_role.app")
    assert (worse["status"], worse["severity"]) == ("open", "critical")
    for verb in ("ack", "sign-off"):
        said = run(at, "triage", verb, seen["id"], "--revision", seen["revision"], *WHY, exits=3)
        assert "has changed" in said
    tag = next(change for change in worse["changes"] if change["path"] == "tags.Note")
    assert (tag["status"], tag["opened_at"]) == ("acknowledged", seen["opened_at"])
    assert worse["opened_at"] > seen["opened_at"]
    assert "is acknowledged" in run(at, "triage", "ack", seen["id"], *WHY)
    run(at, "triage", "unack", seen["id"])
    yield
    (taken_back,) = on(at, "aws_iam_role.app")
    assert {change["status"] for change in taken_back["changes"]} == {"open"}


def an_incident_quiets_only_the_logged_change(at):
    open_port(at, "logged", 21)
    yield
    run(at, "incidents", "open", "INC-1", *WHY)
    open_port(at, "logged", 22)
    run(at, "incidents", "log", "INC-1", "aws_security_group.logged", *WHY)
    yield
    ports = by_port(at, "logged")
    assert (ports[21]["status"], ports[22]["status"]) == ("open", "acknowledged")
    run(at, "incidents", "log", "INC-1", ports[21]["id"], *WHY)
    run(at, "incidents", "remove", "INC-1", ports[21]["id"], *WHY)
    run(at, "revert", ports[22]["id"], "--override", "break-glass", *NOW)
    yield
    open_port(at, "logged", 22)
    open_port(at, "logged", 23)
    yield
    statuses = {port: finding["status"] for port, finding in by_port(at, "logged").items()}
    assert statuses == {21: "open", 22: "open", 23: "open"}


def an_incident_stays_open_over_an_exempted_change(at):
    address = "aws_cloudwatch_log_group.exempted"
    yield
    run(at, "incidents", "open", "INC-2", *WHY)
    at.lab.client("logs").put_retention_policy(logGroupName="exempted", retentionInDays=90)
    run(at, "incidents", "log", "INC-2", address, *WHY)
    yield
    yield
    (changed,) = on(at, address)
    run(at, "exempt", changed["id"], "--system", "archiver", *NOW)
    yield
    assert [finding["kind"] for finding in on(at, address)] == ["hidden"]
    assert address in run(at, "incidents", "close", "INC-2", exits=3)


def an_exception_states_with_the_revert_that_overrode_it(at):
    open_port(at, "excepted", 22)
    yield
    name = by_port(at, "excepted")[22]["id"]
    run(at, "exception", "add", name, "--until", "3d", *WHY)
    yield
    assert by_port(at, "excepted")[22]["status"] == "excepted"
    run(at, "revert", name, "--override", "exception", *NOW)
    yield
    open_port(at, "excepted", 22)
    yield
    back = by_port(at, "excepted")[22]
    assert (back["id"], back["status"], back["recurrences"]) == (name, "open", 1)


def an_exception_does_not_pass_to_the_next_object_at_its_address(at):
    open_port(at, "replaced", 22)
    yield
    run(at, "exception", "add", by_port(at, "replaced")[22]["id"], "--until", "3d", *WHY)
    address = "aws_security_group.replaced"
    at.estate.run_engine(
        "app", "apply", "-auto-approve", f"-replace={address}", f"-target={address}"
    )
    open_port(at, "replaced", 22)
    yield
    assert by_port(at, "replaced")[22]["status"] == "open"


def an_old_page_and_an_old_answer_of_the_api_decide_nothing(at):
    logs, address = at.lab.client("logs"), "aws_cloudwatch_log_group.shown"
    logs.put_retention_policy(logGroupName="shown", retentionInDays=60)
    yield
    name = on(at, address)[0]["id"]
    person = Person(at.project, "sam")
    bearer = {"Authorization": f"Bearer {person.token}"}
    on_page = re.search(r'name="revision" value="(\w+)"', person.get(f"/findings/{name}").text)[1]
    in_answer = person.get(f"/api/v1/findings/{name}").json()["revision"]
    logs.put_retention_policy(logGroupName="shown", retentionInDays=1)
    yield
    asked = {"finding": name, "reason": "agreed"}
    for decision in ("acknowledge", "sign-off", "except"):
        page = person.submit("/findings", decision=decision, revision=on_page, until="3d", **asked)
        assert "has changed since" in page.text
    for path, more in (
        ("decisions", {"decision": "acknowledge"}),
        ("decisions", {"decision": "sign-off"}),
        ("exceptions", {"until": "3d"}),
    ):
        body = asked | more | {"revision": in_answer}
        assert person.post(f"/api/v1/{path}", json=body, headers=bearer).status_code == 403
    assert person.get(f"/api/v1/decisions?finding={name}").json()["items"] == []
    current = on(at, address)[0]["revision"]
    person.submit("/findings", decision="acknowledge", revision=current, **asked)
    yield
    assert on(at, address)[0]["status"] == "acknowledged"
    person.post("/api/v1/decisions", json=asked | {"decision": "unacknowledge"}, headers=bearer)
    yield
    assert on(at, address)[0]["status"] == "open"


SEQUENCES = (
    an_exception_does_not_pass_to_the_next_object_at_its_address,
    an_old_page_and_an_old_answer_of_the_api_decide_nothing,
    a_tag_is_acknowledged_and_the_trust_policy_opens,
    an_incident_quiets_only_the_logged_change,
    an_incident_stays_open_over_an_exempted_change,
    an_exception_states_with_the_revert_that_overrode_it,
)


@pytest.fixture(scope="module")
def outcomes(emulator, tmp_path_factory):
    """For each sequence, the assertion that failed, or None."""
    with emptied(emulator) as lab, ExitStack() as stack:
        estate = Estate(tmp_path_factory.mktemp("seen"))
        estate.write("trueup.yaml", CONFIG)
        estate.deploy("app", CODE)
        project = stack.enter_context(open_project(estate.root))
        at = SimpleNamespace(estate=estate, lab=lab, project=project)
        running = {sequence: sequence(at) for sequence in SEQUENCES}
        ended = {}
        while True:
            for sequence, steps in list(running.items()):
                try:
                    next(steps)
                except (StopIteration, AssertionError) as end:
                    ended[sequence] = end if isinstance(end, AssertionError) else None
                    del running[sequence]
            if not running:
                return ended
            at.findings = estate.scan()["findings"]


@pytest.mark.parametrize("sequence", SEQUENCES)
def test_a_decision_covers_only_what_was_seen(outcomes, sequence):
    if outcomes[sequence]:
        raise outcomes[sequence]
