"""Secrets in real code, state and cloud reach no output and no stored byte."""

import json
import re

import pytest

from tests.support import secrets
from tests.support.bench import open_bench

CODE = """
variable "plain" { sensitive = true }
resource "aws_ssm_parameter" "it" {
  name  = "it"
  type  = "SecureString"
  value = var.plain
}
resource "aws_security_group" "it" {
  name = "it"
  tags = { "app:db_password" = "PlantedInCode", note = "a" }
}
"""
# The provider quotes all three in an error.
QUOTED = """
module "inner" {
  source = "./inner"
  given  = "PlantedInCall"
  others = [sensitive("PlantedByFunction"), urlencode(var.plain)]
}
"""
INNER = """
variable "given" { sensitive = true }
variable "others" {}
resource "aws_vpc" "it" { cidr_block = join(" and ", concat([var.given], var.others)) }
"""


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("secrets")) as bench:
        bench.write("app/terraform.tfvars", 'plain = "PlantedIn a/variable"')
        bench.deploy("app", CODE)
        yield bench


def leaks(bench, out):
    return set(re.findall(r"Planted\w*", out + secrets.in_the_work_folder(bench.root)))


def said(bench, *arguments):
    done = bench.trueup(*arguments)
    return done.stdout + done.stderr


def test_a_scan_and_its_fixes(bench):
    ssm = bench.lab.client("ssm")
    ssm.put_parameter(Name="it", Value="PlantedByHand", Type="SecureString", Overwrite=True)
    tags = {"app:db_password": "PlantedInTag", "note": "run --token=PlantedInNote"}
    bench.tag("aws_security_group.it", **tags)
    source = {"CidrIp": "10.0.0.0/8", "Description": "password=PlantedInRule"}
    rule = {"IpProtocol": "tcp", "FromPort": 1, "ToPort": 1, "IpRanges": [source]}
    group = bench.id("aws_security_group.it")
    bench.ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[rule])
    stray = [{"Key": "Name", "Value": "a pwd=PlantedInName"}, {"Key": "token", "Value": "Planted"}]
    named = [{"ResourceType": "vpc", "Tags": stray}]
    bench.ec2.create_vpc(CidrBlock="10.1.0.0/16", TagSpecifications=named)

    out = said(bench, "scan", "--explain")
    listed = bench.trueup("findings", "--format", "json").stdout
    report = json.loads(listed)
    assert {f["kind"] for f in report["findings"]} == {"changed", "attached", "unmanaged"}
    ids = [finding["id"] for finding in report["findings"]]
    out += listed + secrets.on_the_dashboard(bench.project(), ids)
    out += said(bench, "adopt", bench.one("aws_security_group.it", "attached").id)
    parameter = bench.one("aws_ssm_parameter.it")
    out += said(
        bench,
        "revert",
        parameter.id,
        "--override",
        "rollback",
        "--apply",
        "--yes",
        "--reason",
        "test",
    )
    assert bench.resolved(parameter)
    assert leaks(bench, out) == set()


def test_an_engines_errors(bench):
    bench.write("app/inner/main.tf", INNER)
    with bench.edited("app/main.tf", "variable", QUOTED + "variable"):
        out = said(bench, "scan", "--only", "app")
    assert "(sensitive) and (sensitive) and (sensitive)" in " ".join(out.split())
    assert leaks(bench, out) == set()


HOOKED = """
locals {
  hooks = {
    "https://hooks.slack.com/services/T0MADEUP/B0MADEUP/PlantedOne" = { name = "one", days = 30 }
    "https://hooks.slack.com/services/T0MADEUP/B0MADEUP/PlantedTwo" = { name = "two", days = 30 }
  }
}
resource "aws_cloudwatch_log_group" "hook" {
  for_each          = local.hooks
  name              = each.value.name
  retention_in_days = each.value.days
}
"""


def test_a_secret_in_an_address_stays_out_and_commands_still_work(bench):
    bench.deploy("hooks", HOOKED)
    logs = bench.lab.client("logs")
    for name in ("one", "two"):
        logs.put_retention_policy(logGroupName=name, retentionInDays=7)
    out = said(bench, "scan", "--only", "hooks", "--explain")
    out += said(bench, "scan", "--only", "hooks", "--quick")
    listed = bench.trueup("findings", "--workspace", "hooks", "--format", "json").stdout
    ids = {finding["resource_id"]: finding["id"] for finding in json.loads(listed)["findings"]}

    out += said(bench, "revert", ids["one"], "--apply", "--yes", "--reason", "test")
    out += said(bench, "adopt", ids["two"], "--apply", "--yes", "--reason", "test")

    days = {
        g["logGroupName"]: g["retentionInDays"] for g in logs.describe_log_groups()["logGroups"]
    }
    assert days == {"one": 30, "two": 7}, out
    assert 'name = "two", days = 7' in (bench.root / "hooks/main.tf").read_text(), out
    assert leaks(bench, out + listed) == set()
