"""`trueup guardrails`, `recovery` and `report` on an estate that the real engine applied."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support.call_log.trueup_call_log import LOG
from tests.support.estate import PROVIDER, Estate, emptied
from tests.support.gateway import answer, run_gateway
from tests.support.own_calls import action_for, calls_in
from tests.support.policies import ACCOUNT, ALLOWED, DENIED, judge, request
from tests.support.service import call_record

CODE = """
resource "aws_security_group" "api" {
  name = "api"
  tags = { ManagedBy = "terraform" }
}
resource "aws_cloudwatch_log_group" "audit" {
  name              = "audit"
  retention_in_days = 365
  lifecycle { ignore_changes = [retention_in_days] }
}
resource "terraform_data" "note" {}
"""
ROLES = ("--pipeline-role", "deploy", "--break-glass-role", "emergency")


@pytest.fixture(scope="module")
def applied(emulator, tmp_path_factory):
    with emptied(emulator):
        estate = Estate(tmp_path_factory.mktemp("guardrails"))
        estate.deploy("app", CODE)
        yield estate


def test_the_scp_fits_the_estate_and_history_is_replayed(applied, emulator):
    group = applied.attributes("app", "aws_security_group.api")

    def history(asked):
        records = [
            call_record("RevokeSecurityGroupEgress", {"groupId": group["id"]}, role=role)
            for role in ("oncall", "deploy")
        ]
        events = [{"CloudTrailEvent": json.dumps(record)} for record in records]
        return answer({"Events": events if asked.region == "eu-west-1" else []})

    with run_gateway(emulator.endpoint) as gateway:
        gateway.rules["LookupEvents"] = history
        through = {"AWS_ENDPOINT_URL": gateway.endpoint}
        done = applied.trueup("guardrails", "scp", *ROLES, "--format", "json", env=through)
    made = json.loads(done.stdout)
    assert [row["address"] for row in made["unmarked"]] == ["aws_cloudwatch_log_group.audit"]
    assert [row["resource_type"] for row in made["unprotected"]] == ["terraform_data"]
    assert [(row["principal"], row["resources"]) for row in made["would_deny"]] == [
        (f"arn:aws:iam::{ACCOUNT}:role/oncall", "aws_security_group.api")
    ]
    marked = {"aws:ResourceTag/ManagedBy": "terraform"}
    asked = [
        request(role, "ec2:RevokeSecurityGroupEgress", group["arn"], marked)
        for role in ("oncall", "deploy", "emergency")
    ]
    scps = [one["document"] for one in made["policies"]]
    assert judge(asked, scps=scps) == [DENIED, ALLOWED, ALLOWED] and "s3:" not in done.stdout

    # The provider's calls passed the gateway too, so it shows what the scanner needs to plan.
    made = json.loads(applied.trueup("guardrails", "iam", "--format", "json").stdout)
    scanner = [one["document"] for one in made["policies"] if "scanner" in one["name"]]
    seen = {action_for(r.service, r.call) for r in gateway.requests if r.service != "sts"}
    assert "logs:DescribeLogGroups" in seen
    verdicts = judge([request("scanner", action, "*") for action in seen], scanner, validate=False)
    assert dict(zip(seen, verdicts, strict=True)) == dict.fromkeys(seen, ALLOWED)


def test_recovery_scans_and_counts_what_an_ignore_hides(applied, emulator):
    applied.write("trueup.yaml", "recovery: {workspaces: app}")
    assert applied.trueup("recovery").returncode == 0
    logs = emulator.client("logs")
    logs.put_retention_policy(logGroupName="audit", retentionInDays=1)
    done = applied.trueup("recovery")
    assert done.returncode == 2 and "retention_in_days: 365 → 1" in done.stdout
    made = json.loads(applied.trueup("report", "--format", "json").stdout)
    _, outside, _, _, rebuild = (one["answer"] for one in made["answers"])
    assert "beside 2 managed" in outside and rebuild.startswith("No. It would differ in 1 way")
    with Path(os.environ[LOG]).open() as log:
        assert ("scanner", "ec2:DescribeVpcs") in calls_in(log)  # the log sees child processes


def test_the_terraform_applies_and_attaches_nothing(applied, emulator, tmp_path):
    for kind in (["scp", "--offline"], ["iam"]):
        written = ("--format", "terraform", "--out", tmp_path / "out")
        assert applied.trueup("guardrails", *kind, *ROLES, *written).returncode == 0
    generated = Estate(tmp_path)
    generated.write("out/provider.tf", PROVIDER)
    variables = {
        "break_glass_principals": [f"arn:aws:iam::{ACCOUNT}:user/oncall"],
        "break_glass_alert_email": "security@example.com",
        "break_glass_alert_regions": ["us-east-1", "eu-west-2"],
    }
    generated.write("out/terraform.tfvars.json", json.dumps(variables))
    organizations = emulator.client("organizations")
    organizations.create_organization()
    generated.apply("out")
    scp = generated.attributes("out", "aws_organizations_policy.trueup_guardrails")
    assert organizations.list_targets_for_policy(PolicyId=scp["id"])["Targets"] == []
    for region in variables["break_glass_alert_regions"]:
        events = emulator.client("events", region)
        (rule,) = events.list_rules()["Rules"]
        wanted = json.loads(rule["EventPattern"])["detail"]["requestParameters"]["roleArn"]
        assert wanted == [{"suffix": ":role/emergency"}]
        assert rule["State"] == "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"
        (subscription,) = emulator.client("sns", region).list_subscriptions()["Subscriptions"]
        assert subscription["Endpoint"] == "security@example.com"
    # AWS provider 5 has no `region` on a resource.
    written = "".join(file.read_text() for file in (tmp_path / "out").glob("*iam*.tf"))
    assert "break_glass" in written and not re.search(r"(?m)^\s*region\s*=", written)


def test_the_roles_deploy_both_ways_and_a_scan_assumes_them(applied, emulator, tmp_path):
    other = "210987654321"
    queue = f"arn:aws:sqs:eu-west-1:{ACCOUNT}:drift"
    access = "role: trueup-scanner, write_role: trueup-remediator, external_id: shared-word"
    applied.write(
        "trueup.yaml", f"events: {{queue: '{queue}'}}\naccounts: [{{id: '{ACCOUNT}', {access}}}]"
    )
    asked = ("guardrails", "roles", "--trust", f"arn:aws:iam::{ACCOUNT}:role/trueup")

    template = applied.trueup(*asked).stdout
    emulator.client("cloudformation").create_stack(
        StackName="trueup", TemplateBody=template, Capabilities=["CAPABILITY_NAMED_IAM"]
    )
    attached = emulator.client("iam").list_attached_role_policies(RoleName="trueup-remediator")
    assert len(attached["AttachedPolicies"]) == template.count("AWS::IAM::ManagedPolicy")
    for bus in ("default", "trueup-events"):
        listed = emulator.client("events").list_targets_by_rule(
            Rule="trueup-events", EventBusName=bus
        )
        assert [target["Arn"] for target in listed["Targets"]] == [queue]
    assert applied.scan("--only", "app")["coverage"][0]["status"] == "checked"

    assert (
        applied.trueup(*asked, "--format", "terraform", "--out", tmp_path / "roles").returncode == 0
    )
    member = Estate(tmp_path)
    member.write("main.tf", f"""
    provider "aws" {{
      region = "eu-west-1"
      assume_role {{ role_arn = "arn:aws:iam::{other}:role/admin" }}
    }}
    module "trueup" {{
      source        = "./roles"
      event_regions = ["eu-west-1", "us-east-1"]
    }}
    output "scanner" {{ value = module.trueup.scanner_role_arn }}
    """)  # fmt: skip
    member.apply(".")
    state = json.loads((tmp_path / "terraform.tfstate").read_text())
    assert state["outputs"]["scanner"]["value"] == f"arn:aws:iam::{other}:role/trueup-scanner"
    (targets,) = (r for r in state["resources"] if r["type"] == "aws_cloudwatch_event_target")
    bus = f"arn:aws:events:eu-west-1:{ACCOUNT}:event-bus/trueup-events"
    assert [instance["attributes"]["arn"] for instance in targets["instances"]] == [bus, bus]
