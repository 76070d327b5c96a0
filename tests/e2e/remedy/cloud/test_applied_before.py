"""A revert writes only values that were applied before, whatever has happened to the code since."""

from dataclasses import replace

import pytest

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from trueup.guards.suggestions import suggested_remedies
from trueup.model.remedies.refusal import Guard
from trueup.remedy.cloud import revert as reverting
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import Result
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions

CODE = """
resource "aws_iam_user" "app" { name = "app" }
resource "aws_iam_user_policy_attachment" "app" {
  user       = aws_iam_user.app.name
  policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
}
resource "aws_security_group" "db" {
  name = "db"
  ingress {
    protocol    = "tcp"
    from_port   = 5432
    to_port     = 5432
    cidr_blocks = ["10.1.0.0/16"]
  }
}
resource "aws_security_group" "parent" { name = "parent" }
resource "aws_security_group" "other" { name = "other" }
resource "aws_vpc_security_group_ingress_rule" "child" {
  security_group_id = aws_security_group.parent.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "10.2.0.0/16"
}
resource "aws_security_group" "absorbed" {
  name = "absorbed"
  tags = { Tier = "absorbed" }
}
resource "aws_security_group" "blind" {
  name = "blind"
  tags = { Tier = "blind" }
  lifecycle { ignore_changes = all }
}
resource "aws_ssm_parameter" "secret" {
  name  = "secret"
  type  = "SecureString"
  value = "first-hunter2"
}
resource "aws_iam_group" "scripted" {
  name = "scripted"
  provisioner "local-exec" { command = "sh ${path.module}/setup.sh" }
}
"""
ATTACHMENT = "aws_iam_user_policy_attachment.app"
RULE = "aws_vpc_security_group_ingress_rule.child"
REGRANT = replace(APPLY, overrides=frozenset({"exposure"}))
FORCED = replace(APPLY, overrides=frozenset(Guard))


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    """Each resource has drifted, and a refresh has left no trace of that in the state."""
    with open_bench(emulator, tmp_path_factory.mktemp("applied")) as bench:
        bench.write("app/setup.sh", f"echo ran >> {bench.root}/runs")
        bench.deploy("app", CODE)
        assert not bench.look()
        for name in ("db", "parent"):
            bench.ec2.delete_security_group(GroupId=bench.id(f"aws_security_group.{name}"))
        bench.tag("aws_security_group.absorbed", Tier="moved")
        bench.tag("aws_security_group.blind", Tier="moved")
        bench.iam.delete_group(GroupName="scripted")
        bench.run_engine("app", "apply", "-refresh-only", "-auto-approve")
        # These two are still in the state.
        policy = "arn:aws:iam::aws:policy/ReadOnlyAccess"
        bench.iam.detach_user_policy(UserName="app", PolicyArn=policy)
        bench.lab.client("ssm").put_parameter(
            Name="secret", Type="SecureString", Value="moved-hunter2", Overwrite=True
        )
        bench.look()
        yield bench


def attempt(bench, address, request=APPLY):
    return revert(bench.project(), bench.one(address).id, request)


def refused_after_edit(bench, address, old, new):
    """No override helps."""
    with bench.edited("app/main.tf", old, new):
        outcome = attempt(bench, address, FORCED)
    assert guards(outcome) == {"unapplied"}, said(outcome)
    return outcome


def policies(bench):
    attached = bench.iam.list_attached_user_policies(UserName="app")["AttachedPolicies"]
    return [policy["PolicyName"] for policy in attached]


def test_a_detached_policy_does_not_come_back_as_another_unless_the_gate_is_gone(
    bench, monkeypatch
):
    outcome = refused_after_edit(bench, ATTACHMENT, "ReadOnlyAccess", "AdministratorAccess")
    assert "policy_arn" in said(outcome)
    assert policies(bench) == []
    monkeypatch.setattr(reverting, "unapplied_value_objections", lambda finding, fix: [])
    with bench.edited("app/main.tf", "ReadOnlyAccess", "AdministratorAccess"):
        attempt(bench, ATTACHMENT, REGRANT)
    assert policies(bench) == ["AdministratorAccess"]
    bench.apply("app", f"-target={ATTACHMENT}")


def test_with_no_record_of_what_was_applied_a_forgotten_group_is_not_made(bench, store):
    newcomer = replace(bench.project(), store=store)
    with bench.edited("app/main.tf", "10.1.0.0/16", "0.0.0.0/0"):
        found = scan(newcomer, ScanOptions(only=frozenset({"app"}))).findings
        (finding,) = [f for f in found if f.address == "aws_security_group.db"]
        outcome = revert(newcomer, finding.id, FORCED)
    assert guards(outcome) == {"unapplied"}, said(outcome)
    groups = bench.ec2.describe_security_groups()["SecurityGroups"]
    assert "db" not in [group["GroupName"] for group in groups]


def test_a_group_that_a_refresh_forgot_comes_back_only_as_it_was(bench):
    outcome = refused_after_edit(bench, "aws_security_group.db", "10.1.0.0/16", "0.0.0.0/0")
    assert "0.0.0.0/0" in " ".join(outcome.proposal.lines)
    done = bench.trueup("revert", outcome.proposal.finding.id, "--apply", "--yes")
    assert done.returncode == 0, done.stdout
    assert all(value in done.stdout for value in ('name: "db"', "5432", "10.1.0.0/16"))
    assert bench.ports("aws_security_group.db") == [5432]


def test_a_reference_may_follow_its_own_parent_and_no_other(bench):
    assert "revert" not in suggested_remedies(bench.one(RULE))
    assert "revert" in suggested_remedies(bench.one("aws_security_group.parent"))
    early = attempt(bench, RULE, FORCED)
    assert guards(early) == {"unapplied"}, said(early)
    assert attempt(bench, "aws_security_group.parent").result is Result.DONE
    refused_after_edit(bench, RULE, "aws_security_group.parent.id", "aws_security_group.other.id")
    assert guards(attempt(bench, RULE, DRY)) == {"exposure"}
    outcome = attempt(bench, RULE, REGRANT)
    assert outcome.result is Result.DONE, said(outcome)
    assert bench.ports("aws_security_group.parent") == [443]


def test_an_absorbed_change_goes_back_to_the_applied_value_and_not_to_a_third(bench):
    """Under `ignore_changes = all` too. The two cases share their scans."""
    groups = {name: f"aws_security_group.{name}" for name in ("absorbed", "blind")}
    with (
        bench.edited("app/main.tf", 'Tier = "absorbed"', 'Tier = "third"'),
        bench.edited("app/main.tf", 'Tier = "blind"', 'Tier = "third"'),
    ):
        bench.look()
        for address in groups.values():
            assert guards(attempt(bench, address, FORCED)) == {"unapplied"}, address
    bench.look()
    for name, address in groups.items():
        outcome = attempt(bench, address)
        assert outcome.result is Result.DONE, said(outcome)
        assert bench.tags(address) == {"Tier": name}


def test_a_mask_does_not_hide_an_edit(bench):
    outcome = refused_after_edit(bench, "aws_ssm_parameter.secret", "first-", "third-")
    assert "hunter2" not in repr(outcome)
    assert guards(attempt(bench, "aws_ssm_parameter.secret", DRY)) == {"rollback"}


def test_a_revert_runs_no_provisioner(bench):
    outcome = attempt(bench, "aws_iam_group.scripted", FORCED)
    assert (bench.root / "runs").read_text() == "ran\n"
    assert guards(outcome) == {"unfixable"}
    assert "local-exec provisioner" in said(outcome)
