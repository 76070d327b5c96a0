"""Findings, edits and reverts in modules that `init` downloads."""

import json
from dataclasses import replace

import pytest

from tests.support import vendors
from tests.support.bench import APPLY, DRY, guards, open_bench, said
from trueup.config.load import load_config
from trueup.model.drift.finding import Status
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt, exempt
from trueup.remedy.request import Result
from trueup.report.wording import next_steps

MODULE = """
variable "name" {}
variable "days" { default = 7 }
variable "vpc_id" { default = null }
variable "tags" { default = {} }

resource "aws_cloudwatch_log_group" "this" {
  name              = var.name
  retention_in_days = var.days
  tags              = var.tags
}
resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id
  tags   = merge({ Name = var.name }, var.tags)
}
resource "aws_iam_user" "this" {
  name = var.name
  tags = merge(var.tags, { Role = "fixed" })
}
data "aws_iam_policy_document" "this" {
  statement {
    actions   = ["ec2:CreateTags"]
    resources = [aws_security_group.this.arn]
  }
}
resource "aws_iam_policy" "this" {
  name   = var.name
  policy = data.aws_iam_policy_document.this.json
}
output "name" { value = aws_cloudwatch_log_group.this.name }
output "user_name" { value = aws_iam_user.this.name }
output "group_ids" { value = [aws_security_group.this.id] }
"""
CODE = """\
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

module "service" {
  source   = "git::%s"
  for_each = toset(["orders", "billing"])
  name     = each.key
  vpc_id   = aws_vpc.main.id
}
"""
LOGS = 'module.service["orders"].aws_cloudwatch_log_group.this'
GROUP = 'module.service["orders"].aws_security_group.this'
USER = 'module.service["billing"].aws_iam_user.this'
POLICY = "arn:aws:iam::123456789012:policy/orders"


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    upstream = tmp_path_factory.mktemp("upstream") / "service"
    upstream.mkdir()
    (upstream / "main.tf").write_text(MODULE)
    with open_bench(emulator, tmp_path_factory.mktemp("modules")) as bench:
        bench.write("CODEOWNERS", "/app/main.tf @acme/services\n")
        bench.deploy("app", CODE % vendors.publish(upstream).as_uri())
        named = [{"Name": "group-name", "Values": ["orders"]}]
        (group,) = bench.ec2.describe_security_groups(Filters=named)["SecurityGroups"]
        rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
        bench.ec2.authorize_security_group_ingress(GroupId=group["GroupId"], **rule)
        bench.ec2.create_tags(Resources=[group["GroupId"]], Tags=[{"Key": "Name", "Value": "x"}])
        bench.tag("aws_vpc.main", Name="moved")
        bench.lab.client("logs").put_retention_policy(logGroupName="orders", retentionInDays=30)
        bench.iam.tag_user(UserName="billing", Tags=[{"Key": "Role", "Value": "moved"}])
        wider = {"Effect": "Allow", "Action": "ec2:*", "Resource": "*"}
        text = json.dumps({"Version": "2012-10-17", "Statement": [wider]})
        bench.iam.create_policy_version(PolicyArn=POLICY, PolicyDocument=text, SetAsDefault=True)
        bench.look()
        yield bench


def added_by_adopting(bench, finding):
    outcome = adopt(bench.project(), finding.id, DRY)
    assert outcome.result is Result.PREVIEW, said(outcome)
    return [line for line in outcome.proposal.diff.splitlines()[2:] if line.startswith("+")]


def test_a_finding_is_at_the_call_and_belongs_to_its_owner(bench):
    finding = bench.one(LOGS)
    assert (str(finding.location), finding.owner) == ("app/main.tf:6", "@acme/services")


def test_one_instance_gets_an_argument_that_was_left_at_its_default(bench):
    added = added_by_adopting(bench, bench.one(LOGS))
    assert added == ['+  days     = each.key == "orders" ? 30 : 7']


def test_new_code_refers_to_its_parent_through_the_modules_output(bench):
    added = "\n".join(added_by_adopting(bench, bench.one(GROUP, "attached")))
    assert 'security_group_id = module.service["orders"].group_ids[0]' in added


def test_only_commands_that_can_work_are_suggested(bench):
    def suggested(address):
        return [step.split()[1] for step in next_steps(bench.one(address, "changed"))]

    assert suggested(LOGS) == ["adopt", "exception"]  # a revert would shorten the retention
    assert suggested(GROUP) == ["revert", "adopt", "exception"]
    assert suggested(USER) == ["revert", "exception"]


def test_an_edit_that_the_module_overrules_is_refused(bench):
    outcome = adopt(bench.project(), bench.one(USER).id, APPLY)
    assert guards(outcome) == {"unsafe-edit"}
    assert "app/main.tf:6: trueup finds no argument of this module" in said(outcome)


def test_a_policy_that_drift_in_its_dependency_leaves_unknown_can_be_reverted(bench):
    finding = bench.one('module.service["orders"].aws_iam_policy.this', "changed")
    assert "revert or adopt that first" in said(adopt(bench.project(), finding.id, DRY))
    outcome = revert(bench.project(), finding.id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    assert "ec2:CreateTags" in " ".join(outcome.proposal.lines)


def test_drift_in_a_dependency_neither_stops_a_revert_nor_goes_with_it(bench):
    outcome = revert(bench.project(), bench.one(GROUP, "changed").id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    assert bench.tags("aws_vpc.main") == {"Name": "moved"}
    assert bench.one("aws_vpc.main", "changed").status is Status.OPEN


def test_exempt_makes_it_expected_in_the_config_and_says_what_an_apply_would_do(bench):
    finding = bench.one(USER)
    done = bench.trueup("exempt", finding.id, "--apply", "--yes", "--system", "the scanner")
    assert "An apply would still undo the change." in done.stdout, done.stdout + done.stderr
    assert bench.one(USER).status is Status.EXPECTED
    project = replace(bench.project(), config=load_config(bench.root))
    assert project.config.allowlist[0].match.attribute == ("tags.Role",)
    assert "already has an entry" in said(exempt(project, finding.id, DRY))


def test_a_tag_goes_into_default_tags_or_the_modules_argument(bench):
    everywhere = bench.trueup("tags", "propose", "--set", "team=web")
    assert "+  default_tags {" in everywhere.stdout, everywhere.stderr
    assert "No edit" not in everywhere.stderr
    listed = bench.trueup("tags", "backfill", "--set", "team=web", "--format", "json").stdout
    in_module = [r["arn"] for r in json.loads(listed)["results"] if "module." in str(r["address"])]
    sheet = bench.write("../sheet.csv", "arn,team\n" + "".join(f"{a},web\n" for a in in_module))
    some = bench.trueup("tags", "propose", "--from", sheet)
    assert "+++ b/app/main.tf" in some.stdout and '+    team = "web"' in some.stdout, some.stderr
