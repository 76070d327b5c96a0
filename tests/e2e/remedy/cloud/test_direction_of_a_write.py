"""Someone has made the cloud safer than its code, and neither a person nor a rule undoes that."""

import pytest

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from tests.support.plans import policy
from trueup.config.decisions import RemedyLimits
from trueup.guards.steps import check_steps, foreseen_step
from trueup.guards.suggestions import suggested_remedies
from trueup.remedy import auto_heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import Result

CODE = """
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Team = "web" }
}
resource "aws_security_group" "inline" {
  name = "inline"
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["0.0.0.0/0"]
  }
}
resource "aws_security_group" "bare" { name = "bare" }
resource "aws_vpc_security_group_ingress_rule" "ssh" {
  security_group_id = aws_security_group.bare.id
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv4         = "0.0.0.0/0"
}
resource "aws_network_acl" "edge" { vpc_id = aws_vpc.main.id }
resource "aws_iam_user" "revoked" { name = "revoked" }
resource "aws_iam_user" "locked" { name = "locked" }
resource "aws_s3_bucket" "site" { bucket = "site" }
resource "aws_s3_bucket_policy" "site" {
  bucket = aws_s3_bucket.site.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::site/*"
    }]
  })
}
resource "aws_dynamodb_table" "kept" {
  for_each                    = toset(["protected", "recoverable", "expiring"])
  name                        = each.key
  hash_key                    = "id"
  billing_mode                = "PAY_PER_REQUEST"
  deletion_protection_enabled = false
  point_in_time_recovery { enabled = false }
  ttl {
    enabled        = true
    attribute_name = "ends"
  }
  attribute {
    name = "id"
    type = "S"
  }
}
resource "aws_ssm_parameter" "key" {
  name  = "key"
  type  = "SecureString"
  value = "first-hunter2"
}
resource "aws_cloudwatch_event_rule" "nightly" {
  name                = "nightly"
  schedule_expression = "rate(1 day)"
  state               = "ENABLED"
}
resource "aws_cloudwatch_event_rule" "hourly" {
  name                = "hourly"
  schedule_expression = "rate(1 hour)"
}
"""
EVERYTHING_AUTO = {"rules": [{"remedy": "auto"}]}
DENY = policy({"Effect": "Deny", "Action": "*", "Resource": "*"})


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("direction")) as bench:
        bench.deploy("app", CODE)
        client = bench.lab.client
        ssh = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
        for name in ("inline", "bare"):
            group = bench.id(f"aws_security_group.{name}")
            bench.ec2.revoke_security_group_ingress(GroupId=group, **ssh)
        bench.ec2.create_network_acl_entry(
            NetworkAclId=bench.id("aws_network_acl.edge"),
            **{"RuleNumber": 10, "Protocol": "-1", "RuleAction": "deny", "Egress": False},
            CidrBlock="198.51.100.0/24",
        )
        bench.iam.put_user_policy(
            UserName="revoked", PolicyName="AWSRevokeOlderSessions", PolicyDocument=DENY
        )
        made = bench.iam.create_policy(PolicyName="incident-4711", PolicyDocument=DENY)
        bench.iam.attach_user_policy(UserName="locked", PolicyArn=made["Policy"]["Arn"])
        client("s3").delete_bucket_policy(Bucket="site")
        tables = client("dynamodb")
        tables.update_table(TableName="protected", DeletionProtectionEnabled=True)
        tables.update_continuous_backups(
            TableName="recoverable",
            PointInTimeRecoverySpecification={"PointInTimeRecoveryEnabled": True},
        )
        tables.update_time_to_live(
            TableName="expiring",
            TimeToLiveSpecification={"Enabled": False, "AttributeName": "ends"},
        )
        client("ssm").put_parameter(
            Name="key", Type="SecureString", Value="second-hunter2", Overwrite=True
        )
        client("events").disable_rule(Name="nightly")
        client("events").put_rule(Name="hourly", ScheduleExpression="rate(2 hours)")
        bench.tag("aws_vpc.main", Team="other")
        bench.look(**EVERYTHING_AUTO)
        yield bench


@pytest.mark.parametrize(
    ("address", "guard"),
    [
        ("aws_security_group.inline", "exposure"),
        ("aws_network_acl.edge", "exposure"),
        ("aws_iam_user.revoked", "exposure"),
        ('aws_dynamodb_table.kept["protected"]', "protection"),
        ('aws_dynamodb_table.kept["recoverable"]', "protection"),
        ('aws_dynamodb_table.kept["expiring"]', "data"),
        ("aws_ssm_parameter.key", "rollback"),
        ("aws_cloudwatch_event_rule.nightly", "restart"),
    ],
)
def test_a_scan_foresees_the_guard_and_suggests_no_revert(bench, address, guard):
    finding = bench.one(address)
    objections = check_steps(finding, [foreseen_step(finding, finding.changes)], RemedyLimits())
    assert {objection.guard for objection in objections} == {guard}
    assert "revert" not in suggested_remedies(finding)


def test_a_deleted_public_policy_comes_back_only_with_an_override(bench):
    finding = bench.one("aws_s3_bucket_policy.site")
    assert "revert" not in suggested_remedies(finding)
    outcome = revert(bench.project(**EVERYTHING_AUTO), finding.id, DRY)
    assert guards(outcome) == {"exposure"}
    assert "in account 123456789012, eu-west-1" in outcome.proposal.lines


def test_a_policy_is_read_before_it_is_detached(bench):
    outcome = revert(bench.project(), bench.one("aws_iam_user.locked").id, APPLY)
    assert guards(outcome) == {"exposure"}, said(outcome)


def test_a_rule_that_marks_everything_auto_heals_only_the_tag(bench):
    outcomes = auto_heal.heal(bench.project(**EVERYTHING_AUTO))
    by_address = {outcome.proposal.finding.address: outcome for outcome in outcomes}
    assert by_address.pop("aws_vpc.main").result is Result.DONE
    assert "waits for a person" in said(by_address["aws_cloudwatch_event_rule.hourly"])
    assert guards(by_address["aws_vpc_security_group_ingress_rule.ssh"]) == {"exposure"}
    assert [outcome.result for outcome in by_address.values()] == [Result.REFUSED] * 12
