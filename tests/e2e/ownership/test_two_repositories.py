"""Two repositories deploy into one account, with their states in one bucket. One is scanned."""

import json
import subprocess
import time
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

import pytest

from tests.support.bench import APPLY, guards, open_bench, said
from tests.support.estate import PROVIDER, Estate
from trueup.aws.services import LISTINGS
from trueup.demo.lab import REGION
from trueup.model.drift.finding import Kind
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.remedy.auto_heal import heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt, exempt
from trueup.repositories import roots
from trueup.scan.run import ScanContext, scan
from trueup.sources.options import ScanOptions
from trueup.terraform.discovery.workspaces import discover

BACKEND = """
terraform {
  backend "s3" {
    bucket         = "states"
    key            = "%s"
    use_path_style = true
    use_lockfile   = true
  }
}
"""
PLATFORM = """
resource "aws_security_group" "shared" { name = "shared" }
resource "aws_cloudwatch_log_group" "audit" {
  name              = "audit"
  retention_in_days = 30
}
"""
RULE = """
resource "aws_security_group_rule" "port_%(port)d" {
  security_group_id = %(group)s
  type              = "ingress"
  protocol          = "tcp"
  from_port         = %(port)d
  to_port           = %(port)d
  cidr_blocks       = ["0.0.0.0/0"]
}
"""
LISTED = ("aws_security_group", "aws_cloudwatch_log_group", "aws_s3_bucket")


def git(folder, line):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *line.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("two")) as bench:
        bench.s3 = emulator.client("s3")
        bench.s3.create_bucket(
            Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION}
        )
        bench.write(".gitignore", ".terraform/\n")
        bench.deploy("core", BACKEND % "core.tfstate" + PLATFORM)
        (group,) = bench.ec2.describe_security_groups(GroupNames=["shared"])["SecurityGroups"]
        bench.group = group["GroupId"]
        theirs = RULE % {"group": f'"{bench.group}"', "port": 443}
        theirs += 'resource "aws_cloudwatch_log_group" "app" { name = "app" }\n'
        Estate(bench.root.with_name("app")).deploy(".", BACKEND % "teams/app" + theirs)
        for line in (
            "init -q -b main",
            "add -A",
            "commit -qm start",
            "clone -q --bare . ../up.git",
        ):
            git(bench.root, line)
        git(bench.root, "remote add origin ../up.git")
        git(bench.root, "fetch -q")
        yield bench


def whole_scan(bench, **config):
    inventory = {"exclude_types": [name for name in LISTINGS if name not in LISTED]}
    return scan(bench.project(inventory=inventory, **config), ScanOptions())


def rule(bench, port):
    place = {"GroupId": bench.group, "IpProtocol": "tcp", "CidrIp": "0.0.0.0/0"}
    return place | {"FromPort": port, "ToPort": port}


@contextmanager
def open_port(bench, port, **more):
    bench.ec2.authorize_security_group_ingress(**rule(bench, port), **more)
    try:
        yield
    finally:
        bench.ec2.revoke_security_group_ingress(**rule(bench, port))  # it fails if that has gone


@contextmanager
def lock_on(bench, key):
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    told = {"Operation": "OperationTypeApply", "Who": "lee@laptop", "Created": created}
    bench.s3.put_object(Bucket="states", Key=f"{key}.tflock", Body=json.dumps(told))
    yield
    bench.s3.delete_object(Bucket="states", Key=f"{key}.tflock")


def on_port(found, port):
    return [f for f in found if f.child and f.child.value["from_port"] == port]


def test_what_the_other_repository_holds_is_no_finding(bench):
    result = whole_scan(bench)
    assert (result.findings, result.exit_code()) == ((), 0)
    assert any("in s3://states/teams/app declares it" in d.reason for d in result.dropped)
    (core,) = [entry for entry in result.coverage if entry.target == "core"]
    assert (core.code.repository, core.code.branch) == ("../up.git", "main")


def test_a_state_that_is_also_a_workspace_is_read_once(bench):
    with open_port(bench, 21):
        result = whole_scan(bench, states=["s3://states/"])
    (found,) = result.findings
    assert (found.workspace, found.severity) == ("core", "critical")
    states = [entry.target for entry in result.coverage if entry.target.startswith("state:")]
    assert states == ["state:s3://states/teams/app"]


def test_an_apply_makes_new_findings_wait_and_writes_busy(bench):
    tagged = [{"Key": "ManagedBy", "Value": "terraform"}]
    tags = [{"ResourceType": "security-group-rule", "Tags": tagged}]
    with open_port(bench, 22, TagSpecifications=tags):
        with lock_on(bench, "core.tfstate"):
            result = scan(bench.project(), ScanOptions(only=frozenset(["core"])))
        assert on_port(result.findings, 22) == []
        assert "lee@laptop" in result.coverage[0].reason
        (found,) = on_port(bench.look("core"), 22)
        assert (found.severity, found.signs) == ("critical", ("the tag ManagedBy=terraform",))
        for key in ("core.tfstate", "teams/app"):
            with lock_on(bench, key):
                assert "busy" in guards(revert(bench.project(), found.id, APPLY))
        outcome = revert(bench.project(), found.id, APPLY)
        assert guards(outcome) == {"owner"}, said(outcome)


def test_a_branch_resolves_nothing_until_it_is_deployed(bench):
    with open_port(bench, 3389):
        (found,) = on_port(bench.look("core"), 3389)
        git(bench.root, "checkout -q -b wider")
        bench.write("core/rdp.tf", RULE % {"group": "aws_security_group.shared.id", "port": 3389})
        git(bench.root, "add -A")
        git(bench.root, "commit -qm wider")
        (still,) = on_port(bench.look("core"), 3389)
        assert (still.id, still.opened_at, still.code.branch) == (
            found.id,
            found.opened_at,
            "wider",
        )
        again = said(adopt(bench.project(), found.id, APPLY))
        assert "already declares it, as aws_security_group_rule.port_3389" in again
        git(bench.root, "push -q origin wider:main")
        assert on_port(bench.look("core"), 3389) == []
    git(bench.root, "checkout -q main")
    git(bench.root, "push -q --force origin main")


def test_an_import_on_a_branch_resolves_nothing_and_raises_nothing(bench):
    made = bench.ec2.create_security_group(GroupName="by-hand", Description="by hand")["GroupId"]

    def drift():
        return [f for f in whole_scan(bench).findings if f.is_open_drift and f.resource_id == made]

    (found,) = drift()
    git(bench.root, "checkout -q -b imports")
    assert "until the edit is on the deployed branch" in said(
        adopt(bench.project(), found.id, APPLY)
    )
    assert [(f.id, f.kind) for f in drift()] == [(found.id, Kind.UNMANAGED)]
    assert "already imports it" in said(adopt(bench.project(), found.id, APPLY))
    git(bench.root, "add -A")
    git(bench.root, "commit -qm imports")
    git(bench.root, "push -q origin imports:main")
    assert drift() == []
    git(bench.root, "checkout -q main")
    git(bench.root, "push -q --force origin main")
    bench.ec2.delete_security_group(GroupId=made)


def test_an_exemption_on_a_branch_leaves_one_finding_that_automation_skips(bench):
    logs = bench.lab.client("logs")
    logs.put_retention_policy(logGroupName="audit", retentionInDays=7)
    (found,) = [f for f in bench.look("core") if f.is_drift]
    git(bench.root, "checkout -q -b exempts")
    exempted = exempt(bench.project(), found.id, replace(APPLY, system="archiver"))
    assert "until the edit is on the deployed branch" in said(exempted)
    assert [(f.id, f.kind) for f in bench.look("core") if f.is_drift] == [(found.id, Kind.CHANGED)]

    git(bench.root, "commit -qam exempts")
    git(bench.root, "checkout -q main")
    match = {"resource_type": found.resource_type, "attribute": "retention_in_days"}
    automatic = {"rules": [{"match": match, "remedy": "auto"}]}
    bench.look("core", **automatic)
    (held_back,) = heal(bench.project(**automatic))
    assert "awaits its merge" in said(held_back)

    logs.put_retention_policy(logGroupName="audit", retentionInDays=30)
    assert [f for f in bench.look("core") if f.is_drift] == []


def test_a_hint_names_a_workspace_whose_code_is_at_hand(bench):
    bench.lab.client("logs").create_log_group(logGroupName="by-hand")
    bench.look("core")
    theirs = copy(bench)  # with the same store
    theirs.root = bench.root.with_name("tools")
    theirs.deploy("jobs", 'resource "aws_cloudwatch_log_group" "jobs" { name = "jobs" }')
    (found,) = (f for f in whole_scan(theirs).findings if f.resource_id == "by-hand")
    assert found.obstacles.home == "jobs"
    with pytest.raises(TrueupError, match=r"core is not under .*choose from: jobs"):
        adopt(theirs.project(), found.id, replace(APPLY, workspace="core"))
    bench.lab.client("logs").delete_log_group(logGroupName="by-hand")
    with open_port(bench, 5900):
        (found,) = on_port(bench.look("core"), 5900)
        with pytest.raises(TrueupError, match=r"scanned in .*up\.git\)\. Run this in the folder"):
            revert(theirs.project(), found.id, APPLY)


def test_code_that_a_teammate_has_merged_and_applied_is_no_drift(bench, tmp_path, monkeypatch):
    """Once in a clone that nobody has pulled, and once as the service sees it."""
    monkeypatch.setattr(roots, "cache_folder", lambda _: tmp_path)
    remote = bench.root.with_name("up.git")
    service = Estate(tmp_path / "service")
    service.write("trueup.yaml", f"repositories: [{{url: {remote}}}]")
    with open_project(service.root) as project:
        kept = ScanContext(discover(project))
        options = ScanOptions(only=frozenset(["up/core"]))
        assert scan(project, options, kept).findings == ()
        git(tmp_path, f"clone -q {remote} teammate")
        teammate = Estate(tmp_path / "teammate")
        teammate.write("core/main.tf", BACKEND % "core.tfstate" + PLATFORM.replace("30", "7"))
        git(teammate.root, "commit -qam shorter")
        git(teammate.root, "push -q")
        teammate.apply("core")
        assert scan(project, options, kept).findings == ()
    stale = scan(bench.project(), ScanOptions(only=frozenset(["core"])))
    assert [finding.kind for finding in stale.findings] == [Kind.UNAPPLIED]
    assert (stale.exit_code(), stale.coverage[0].open_gaps[0].subject) == (1, "behind")
    git(bench.root, "pull -q origin main")


def test_a_workspace_whose_folder_is_deleted_fails_the_scan(bench):
    bench.look("core")
    away = (bench.root / "core").rename(bench.root.with_name("away"))
    result = scan(bench.project(regions=[REGION], inventory={"enabled": False}), ScanOptions())
    away.rename(bench.root / "core")
    assert (result.exit_code(), [e.target for e in result.coverage if e.open_gaps]) == (1, ["core"])


@pytest.mark.parametrize("in_provider_block", [False, True])
def test_another_accounts_credentials_fail_the_target(bench, monkeypatch, in_provider_block):
    role = "arn:aws:iam::444455556666:role/other"
    keys = bench.lab.client("sts").assume_role(RoleArn=role, RoleSessionName="other")["Credentials"]
    key = keys["AccessKeyId"]
    # The emulator lets any account read the bucket, as a shared backend would.
    if in_provider_block:
        own = PROVIDER.replace("region ", f'access_key = "{key}"\nsecret_key = "x"\nregion ')
    else:
        own = PROVIDER
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
    with bench.edited("core/provider.tf", PROVIDER, own):
        result = scan(bench.project(), ScanOptions(only=frozenset(["core"])))
    assert not [finding for finding in result.findings if finding.kind is Kind.DELETED]
    assert result.coverage[0].status == "failed"
    assert "another account, 444455556666" in result.coverage[0].reason
