"""Adopt edits the file, map or input that a value comes from, and not the code around it."""

import json

import pytest

from tests.support import vendors
from tests.support.bench import APPLY, DRY, open_bench, said
from tests.support.estate import PROVIDER, Estate
from trueup.remedy.code.change import adopt
from trueup.remedy.request import Result

CODE = """\
variable "days" {}

locals {
  config = yamldecode(file("${path.module}/config.yaml"))
}

resource "aws_cloudwatch_log_group" "this" {
  for_each          = local.config.logs
  name              = each.key
  retention_in_days = each.value.days
  tags              = { Team = local.config.team }
}

resource "aws_cloudwatch_log_group" "json" {
  name              = "json"
  retention_in_days = var.days
}

resource "aws_iam_role" "job" {
  name               = "job"
  assume_role_policy = templatefile("policies/trust.json.tftpl", { service = "lambda" })
}

module "group" {
  source = "../modules/group"
  rules = {
    http = { port = 80, cidr = "10.0.0.0/8" }
  }
}
"""
MODULE = """
variable "rules" {}
resource "aws_security_group" "this" { name = "web" }
resource "aws_vpc_security_group_ingress_rule" "this" {
  for_each          = { for name, rule in var.rules : name => rule }
  security_group_id = aws_security_group.this.id
  ip_protocol       = "tcp"
  from_port         = each.value.port
  to_port           = each.value.port
  cidr_ipv4         = each.value.cidr
}
"""
TRUST = """\
{
  "Version": "2012-10-17",
  "Statement": [
    {
      "Effect": "Allow",
      "Action": "sts:AssumeRole",
      "Principal": {"Service": "${service}.amazonaws.com"}
    }
  ]
}
"""
YAML = "team: web\nlogs:\n  audit: {days: 7} # by law\n  web: {days: 7}\n"
UNIT = 'terraform {\n  source = "../modules/logs"\n}\n\ninputs = {\n  name = "unit"\n}\n'
UNIT_MODULE = """
variable "name" {}
variable "retention" { default = 7 }
resource "aws_cloudwatch_log_group" "unit" {
  name              = var.name
  retention_in_days = var.retention
}
terraform {
  backend "local" { path = "%s" }
}
"""


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("places")) as bench:
        bench.write("modules/group/main.tf", MODULE)
        bench.write("app/config.yaml", YAML)
        bench.write("app/policies/trust.json.tftpl", TRUST)
        bench.write("app/terraform.tfvars.json", '{\n  "days": 7\n}\n')
        bench.deploy("app", CODE)
        logs = bench.lab.client("logs")
        for name in ("audit", "json"):
            logs.put_retention_policy(logGroupName=name, retentionInDays=90)
        logs.tag_log_group(logGroupName="web", tags={"Team": "other"})
        trust = json.loads(TRUST.replace("${service}", "lambda"))
        trust["Statement"][0]["Action"] = ["sts:AssumeRole", "sts:TagSession"]
        bench.iam.update_assume_role_policy(RoleName="job", PolicyDocument=json.dumps(trust))
        bench.open_port("aws_security_group.this", 8443)
        bench.look()
        yield bench


def changed_lines(bench, finding):
    outcome = adopt(bench.project(), finding.id, DRY)
    assert outcome.result is Result.PREVIEW, said(outcome)
    return [line for line in outcome.proposal.diff.splitlines() if line.startswith("+")]


@pytest.mark.parametrize(
    ("address", "file", "line"),
    [
        ('aws_cloudwatch_log_group.this["audit"]', "config.yaml", "  audit: {days: 90} # by law"),
        ("aws_cloudwatch_log_group.json", "terraform.tfvars.json", '  "days": 90'),
        (
            "aws_iam_role.job",
            "policies/trust.json.tftpl",
            '      "Action": ["sts:AssumeRole", "sts:TagSession"],',
        ),
    ],
)
def test_a_value_is_edited_in_the_file_that_holds_it(bench, address, file, line):
    assert changed_lines(bench, bench.one(address)) == [f"+++ app/{file}", f"+{line}"]


def test_a_value_that_other_instances_share_is_refused_with_its_place(bench):
    outcome = adopt(bench.project(), bench.one('aws_cloudwatch_log_group.this["web"]').id, DRY)
    assert "app/config.yaml:1: other instances take this value too" in said(outcome)


def test_a_rule_goes_into_the_modules_map_and_the_file_stays_formatted(bench):
    assert changed_lines(bench, bench.one("module.group.aws_security_group.this"))[:5] == [
        "+++ app/main.tf",
        "+    tcp_8443_from_anywhere = {",
        "+      port = 8443",
        '+      cidr = "0.0.0.0/0"',
        "+    }",
    ]


def test_a_unit_in_a_fetched_repository_gets_its_input_by_pull_request(
    bench, tmp_path, monkeypatch
):
    code = Estate(tmp_path / "code", "terragrunt")
    code.write("modules/logs/main.tf", PROVIDER + UNIT_MODULE % (tmp_path / "unit.tfstate"))
    code.write("unit/terragrunt.hcl", UNIT)
    remote = vendors.publish(code.root)
    code.run_engine("unit", "apply", "-auto-approve")
    bench.lab.client("logs").put_retention_policy(logGroupName="unit", retentionInDays=30)
    for name, value in vendors.ENV.items():
        monkeypatch.setenv(name, value)
    with vendors.serving(vendors.GitHub()) as github:
        config = {
            "repositories": [{"url": remote.as_uri(), "name": "infra"}],
            "forge": {"system": "github", "api_url": github.url, "repository": "acme/infra"},
        }
        (finding,) = bench.look("infra/unit", **config)
        outcome = adopt(bench.project(**config), finding.id, APPLY)
    assert [outcome.url] == [pull["html_url"] for pull in github.items], said(outcome)
    proposed = vendors.git(remote, "show", f"trueup/adopt-{finding.id}:unit/terragrunt.hcl")
    assert proposed == UNIT.replace('name = "unit"', 'name      = "unit"\n  retention = 30')
