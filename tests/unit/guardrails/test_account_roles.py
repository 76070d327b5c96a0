"""`trueup guardrails roles`, judged by cfn-lint and an independent policy evaluator."""

import json

import pytest
from cfnlint.api import lint

from tests.support.policies import ACCOUNT, ALLOWED, DENIED, NOT_GRANTED, judge, request
from trueup.config.load import load_config
from trueup.config.schema import Config
from trueup.guardrails import provider_reads
from trueup.guardrails.account_roles import account_roles
from trueup.guardrails.estate import ManagedEstate
from trueup.providers import READ_ONLY_FOLDER

SCANS, FIXES = (f"arn:aws:iam::111122223333:role/{name}" for name in ("scans", "fixes"))
TRUST = ("--trust", SCANS, "--write-trust", FIXES)
CODE = """
terraform {
  backend "s3" {
    bucket         = "states"
    key            = "app"
    region         = "eu-west-1"
    dynamodb_table = "locks"
  }
}
resource "aws_ecs_task_definition" "a" {}
resource "aws_appautoscaling_target" "a" {}
resource "aws_wafv2_web_acl" "a" {}
resource "aws_iam_role" "a" {}
resource "aws_iam_policy" "a" {}
resource "aws_ssm_parameter" "a" {}
resource "aws_not_made_yet" "a" {}
data "aws_organizations_organization" "a" {}
"""
CONFIG = """
organization: {role: "ops/scan-{account_id}", write_role: fix, external_id: shared-word}
events: {queue: "https://sqs.eu-north-1.amazonaws.com/111122223333/drift"}
"""


@pytest.fixture
def made(command, tmp_path):
    (tmp_path / "main.tf").write_text(CODE)
    (tmp_path / "trueup.yaml").write_text(CONFIG)
    code, template, said = command("guardrails", "roles", *TRUST)
    assert code == 0
    return json.loads(template), " ".join(said.split())


def policies_of(template, role):
    every = (resource["Properties"] for resource in template["Resources"].values())
    return [one["PolicyDocument"] for one in every if {"Ref": role} in one.get("Roles", ())]


def check(template, role, cases):
    seen = judge([request(role, *case[1:]) for case in cases], policies_of(template, role))
    assert [(verdict, *case[1:]) for verdict, case in zip(seen, cases, strict=True)] == cases


def test_the_template_is_valid_and_follows_the_config(made):
    template, said = made
    assert lint(json.dumps(template), regions=["eu-north-1", "us-gov-west-1"]) == []
    scanner = template["Resources"]["Scanner"]["Properties"]
    assert (scanner["Path"], scanner["RoleName"]) == (
        "/ops/",
        {"Fn::Sub": "scan-${AWS::AccountId}"},
    )
    defaults = [
        template["Parameters"][f"Events{p}"]["Default"] for p in ("Account", "Region", "Queue")
    ]
    assert defaults == ["111122223333", "eu-north-1", "drift"]
    assert "reads for aws_not_made_yet:" in said
    assert "aws_ssm_parameter (ssm:GetParameter)" in said
    assert "Put this in trueup.yaml" not in said


def test_the_scanner_reads_every_type_in_the_code_and_no_data(made):
    arn = f"arn:aws:%s:eu-west-1:{ACCOUNT}:%s"
    check(
        made[0],
        "Scanner",
        [
            (ALLOWED, "ecs:DescribeTaskDefinition", "*"),
            (ALLOWED, "application-autoscaling:DescribeScalableTargets", "*"),
            (ALLOWED, "wafv2:GetWebACL", arn % ("wafv2", "regional/webacl/a/1")),
            (ALLOWED, "organizations:DescribeOrganization", "*"),
            (ALLOWED, "s3:GetObject", "arn:aws:s3:::states/app"),
            (NOT_GRANTED, "s3:GetObject", "arn:aws:s3:::customers/list"),
            (NOT_GRANTED, "s3:PutObject", "arn:aws:s3:::states/app"),
            (NOT_GRANTED, "ssm:GetParameter", arn % ("ssm", "parameter/a")),
            (NOT_GRANTED, "sts:AssumeRole", f"arn:aws:iam::{ACCOUNT}:role/fix"),
        ],
    )


def test_the_remediator_plans_and_writes_but_cannot_raise_its_own_rights(made):
    iam = f"arn:aws:iam::{ACCOUNT}:"
    check(
        made[0],
        "Remediator",
        [
            (ALLOWED, "ecs:DescribeTaskDefinition", "*"),
            (ALLOWED, "iam:DetachRolePolicy", f"{iam}role/app"),
            (ALLOWED, "iam:CreatePolicyVersion", f"{iam}policy/app"),
            (ALLOWED, "s3:PutObject", "arn:aws:s3:::states/app"),
            (ALLOWED, "dynamodb:PutItem", f"arn:aws:dynamodb:eu-west-1:{ACCOUNT}:table/locks"),
            (NOT_GRANTED, "s3:DeleteObject", "arn:aws:s3:::states/app"),
            (DENIED, "iam:AttachRolePolicy", f"{iam}role/fix"),
            (DENIED, "iam:UpdateAssumeRolePolicy", f"{iam}role/ops/scan-{ACCOUNT}"),
            (DENIED, "iam:PutRolePolicy", f"{iam}role/trueup-events"),
            (DENIED, "iam:CreatePolicyVersion", f"{iam}policy/trueup/any"),
        ],
    )


@pytest.mark.parametrize(
    ("role", "caller", "other"), [("Scanner", SCANS, FIXES), ("Remediator", FIXES, SCANS)]
)
def test_a_role_admits_only_its_own_caller_with_the_external_id(made, role, caller, other):
    trust = made[0]["Resources"][role]["Properties"]["AssumeRolePolicyDocument"]
    asked = [
        request(who, "sts:AssumeRole", f"arn:aws:iam::{ACCOUNT}:role/it", context)
        for who, context in (
            (caller, {"sts:ExternalId": "shared-word"}),
            (caller, {"sts:ExternalId": "guess"}),
            (caller, {}),
            (other, {"sts:ExternalId": "shared-word"}),
        )
    ]
    assert judge(asked, resource_policy=trust) == [ALLOWED, *[NOT_GRANTED] * 3]


def test_with_no_config_it_says_what_to_put_there(command):
    gov = "arn:aws-us-gov:iam::111122223333:role/trueup"
    _, template, said = command("guardrails", "roles", "--trust", gov)
    scanner = json.loads(template)["Resources"]["Scanner"]["Properties"]
    condition = scanner["AssumeRolePolicyDocument"]["Statement"][0]["Condition"]["StringEquals"]
    assert f'external_id: "{condition["sts:ExternalId"]}"' in said
    assert f'role: "{scanner["RoleName"]}"' in said
    assert "arn:aws:" not in template
    assert "lambda:GetFunction*" in template  # for a scan from states alone


@pytest.mark.parametrize(
    "trust",
    [
        "*",
        "trueup",
        "arn:aws:iam::111122223333:role/*",
        "arn:aws:sts::111122223333:assumed-role/a/b",
    ],
)
def test_a_principal_must_be_exact(command, trust):
    code, template, said = command("guardrails", "roles", "--trust", trust)
    assert (code, template) == (1, "")
    assert "is not the ARN of one role or user" in said


def test_every_type_of_the_provider_is_known_and_all_together_fit_one_role():
    types = set(json.loads((READ_ONLY_FOLDER / "aws.json").read_text()))
    assert provider_reads.unknown(types) == set()
    roles = account_roles(ManagedEstate(types), Config(), [SCANS], [])
    assert len(roles.scanner.policies) + len(roles.remediator.policies) <= 20
    assert "quota" in roles.notes[0]


def test_with_a_role_of_its_own_for_fixes_it_gives_settings_and_no_warning(command, tmp_path):
    scans, fixes = (f"arn:aws:iam::111122223333:role/{name}" for name in ("scans", "fixes"))
    line = ("guardrails", "roles", "--out", "roles", "--trust", scans, "--trust", fixes)
    said = command(*line, "--write-trust", fixes)[2]
    assert "Scans can assume" not in said and "\\n" not in said
    assert "Scans can assume" in command(*line)[2]

    (tmp_path / "trueup.yaml").write_text("\n".join(said.partition("too, add")[2].split("\n")[1:4]))
    role = load_config(tmp_path).service.scan_role
    assert role == "arn:aws:iam::{account_id}:role/trueup-scanner"
