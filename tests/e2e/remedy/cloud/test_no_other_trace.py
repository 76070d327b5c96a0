"""A revert sends only what it can vouch for, and leaves other drift out of the state."""

import json
from dataclasses import replace

import pytest

from tests.e2e.remedy.cloud.test_harmful_reverts import zipped
from tests.support.bench import APPLY, DRY, guards, open_bench, said
from tests.support.decisions import admin
from trueup.guards.suggestions import suggested_remedies
from trueup.remedy import auto_heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.request import Result
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.triage.approvals import approvals

CODE = """
variable "token" {
  type      = string
  ephemeral = true
}
resource "aws_iam_role" "run" {
  name = "run"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "a.com" } }]
  })
}
resource "aws_lambda_function" "api" {
  for_each      = toset(["kept", "deleted"])
  function_name = each.key
  role          = aws_iam_role.run.arn
  runtime       = "python3.12"
  handler       = "api.handle"
  filename      = "api.zip"
  timeout       = 10
}
resource "aws_vpc" "after_api" {
  cidr_block = "10.0.0.0/16"
  tags       = { Team = "web", Tier = "front", Api = aws_lambda_function.api["kept"].arn }
}
resource "aws_ssm_parameter" "write_only" {
  name             = "write-only"
  type             = "SecureString"
  description      = "first"
  value_wo         = var.token
  value_wo_version = 1
}
output "timeout" { value = aws_lambda_function.api["kept"].timeout }
output "third" { value = 1 / 3 }
"""
SETTINGS = {
    "workspaces": [{"path": "app", "vars": {"token": "first-hunter2"}}],
    "rules": [{"match": {"resource_type": "aws_vpc"}, "remedy": "two-person"}],
}
DELETED = 'aws_lambda_function.api["deleted"]'


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("trace")) as bench:
        bench.write("app/api.zip", "").write_bytes(zipped("first"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TF_VAR_token", "first-hunter2")
            bench.deploy("app", CODE)
        functions = bench.lab.client("lambda")
        functions.update_function_configuration(FunctionName="kept", Timeout=60)
        functions.delete_function(FunctionName="deleted")
        bench.tag("aws_vpc.after_api", Team="other", Tier="other")
        bench.lab.client("ssm").put_parameter(
            Name="write-only", Type="SecureString", Value="new", Description="new", Overwrite=True
        )
        bench.look(**SETTINGS)
        yield bench


def recorded(state, resource_type):
    (resource,) = [entry for entry in state["resources"] if entry["type"] == resource_type]
    return resource["instances"][-1]["attributes"]


def test_a_write_only_value_is_never_sent(bench):
    finding = bench.one("aws_ssm_parameter.write_only", "changed")
    assert "revert" not in suggested_remedies(finding)
    outcome = revert(bench.project(**SETTINGS), finding.id, DRY)
    assert (guards(outcome), "write-only value_wo" in said(outcome)) == ({"unapplied"}, True)


def test_a_deleted_function_comes_back_only_with_the_code_that_it_had(bench):
    archive = bench.root / "app/api.zip"
    applied = archive.read_bytes()

    def rebuild(_):
        archive.write_bytes(zipped("never reviewed"))
        return True

    project, finding = bench.project(**SETTINGS), bench.one(DELETED)
    assert guards(revert(project, finding.id, APPLY, rebuild)) == {"stale"}
    outcome = revert(project, finding.id, APPLY)
    assert (guards(outcome), "the file that filename" in said(outcome)) == ({"unapplied"}, True)
    archive.write_bytes(applied)
    outcome = revert(project, finding.id, APPLY)
    assert outcome.result is Result.DONE, said(outcome)


def test_two_approved_reverts_both_run_and_the_state_takes_in_no_other_drift(bench, store):
    project, finding = bench.project(**SETTINGS), bench.one("aws_vpc.after_api")
    file = bench.root / "app/terraform.tfstate"
    before = json.loads(file.read_text(), parse_float=str)
    for key in ("Team", "Tier"):
        asked = revert(project, finding.id, replace(APPLY, attributes=(f"tags.{key}",)))
        approvals.approve(project, admin("dana"), asked.approval.id)
    outcomes = auto_heal.heal(project)
    assert [outcome.result for outcome in outcomes] == [Result.DONE] * 2, said(outcomes[-1])
    assert bench.resolved(finding)
    after = json.loads(file.read_text(), parse_float=str)
    assert after["outputs"] == before["outputs"]
    assert [recorded(state, "aws_lambda_function")["timeout"] for state in (before, after)] == [
        10,
        10,
    ]
    assert recorded(after, "aws_vpc")["tags"] == recorded(before, "aws_vpc")["tags"]
    newcomer = scan(replace(project, store=store), ScanOptions(only=frozenset({"app"})))
    kinds = {found.address: found.kind for found in newcomer.findings}
    assert kinds['aws_lambda_function.api["kept"]'] == "changed"
