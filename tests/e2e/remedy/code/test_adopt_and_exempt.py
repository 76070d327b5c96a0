"""Edits to code, proven by real plans."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import vendors
from tests.support.bench import APPLY, DRY, guards, open_bench, said
from tests.support.estate import PROVIDER, Estate
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Status
from trueup.remedy import auto_heal
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt, exempt
from trueup.remedy.request import Result
from trueup.store.drift import findings
from trueup.terraform.hcl.edit import render
from trueup.triage.suppressions.apply_decisions import reapply_decisions

CODE = """\
# The edge.
resource "aws_security_group" "edge" {
  name = "edge"
  tags = {
    Note = "old" # keep this comment
    Tier = "edge"
  }

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}

variable "tier" { default = "twin" }
resource "aws_security_group" "twin" {
  name = "twin"
  tags = { Tier = var.tier }
}
resource "aws_iam_user" "twin" { name = var.tier }

variable "days" {}
module "logs" {
  source = "../modules/logs"
  name   = "one"
  days   = var.days
}
module "more_logs" {
  source = "../modules/logs"
  name   = "two"
  days   = 7
}

resource "aws_iam_policy" "reader" {
  name = "reader"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["s3:GetObject"]
      Resource = aws_security_group.scanned.arn
    }]
  })
}

resource "aws_security_group" "blind" {
  name = "blind"
  tags = { Tier = "blind" }
  lifecycle { ignore_changes = all }
}

resource "aws_security_group" "scanned" {
  name = "scanned"
  tags = { Tier = upper("x") }
}

resource "aws_security_group" "urgent" {
  name = "urgent"
  tags = { Tier = "urgent" }
}

resource "aws_iam_group" "gone" { name = "gone" }

resource "aws_ssm_parameter" "key" {
  name  = "key"
  type  = "SecureString"
  value = "first-value"
}
"""
MODULE = """
variable "name" {}
variable "days" {}
resource "aws_cloudwatch_log_group" "this" {
  name              = var.name
  retention_in_days = var.days
  tags              = { Tier = "logs" }
}
"""
CONFIG = {"workspaces": [{"path": "app", "var_files": ["live.tfvars"]}]}
AWKWARD = 'say "${file("x")}" %{ if }\n$${y}\\'


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("adopt")) as bench:
        bench.write("modules/logs/main.tf", MODULE)
        bench.write("app/provider.tf", PROVIDER)
        bench.write("app/live.tfvars", "days = 7 # a week\n")
        bench.write("trueup.yaml", json.dumps(CONFIG))
        (bench.root / "app/main.tf").write_bytes(CODE.replace("\n", "\r\n").encode())
        bench.apply("app", "-var-file=live.tfvars")
        bench.tag("aws_security_group.edge", Note=AWKWARD)
        bench.open_port("aws_security_group.edge", 22)
        bench.tag("aws_security_group.blind", Tier="seen")
        bench.tag("aws_security_group.twin", Tier="alone")
        bench.tag("aws_security_group.urgent", Tier="patched")
        bench.tag("aws_security_group.scanned", Tier="moved", **{"last.scan": "today"})
        logs = bench.lab.client("logs")
        logs.put_retention_policy(logGroupName="one", retentionInDays=30)
        logs.tag_log_group(logGroupName="two", tags={"Tier": "moved"})
        reader = json.loads(bench.attributes("app", "aws_iam_policy.reader")["policy"])
        reader["Statement"][0]["Action"].append("s3:PutObject")
        bench.iam.create_policy_version(
            PolicyArn=bench.id("aws_iam_policy.reader"),
            PolicyDocument=json.dumps(reader),
            SetAsDefault=True,
        )
        bench.iam.delete_group(GroupName="gone")
        changed = {"Name": "key", "Type": "SecureString", "Value": "second-value"}
        bench.lab.client("ssm").put_parameter(**changed, Overwrite=True)
        bench.look(**CONFIG)
        yield bench


def code(bench):
    return (bench.root / "app/main.tf").read_bytes().decode()


def crlf(text):
    return text.replace("\n", "\r\n")


def previewed(bench, address, remedy=adopt, request=DRY):
    """The changed lines of a dry run."""
    before = bench.snapshot()
    outcome = remedy(bench.project(**CONFIG), bench.one(address).id, request)
    assert outcome.result is Result.PREVIEW, said(outcome)
    assert bench.snapshot() == before
    return [line for line in outcome.proposal.diff.splitlines()[1:] if not line.startswith("@@")]


def test_adopt_changes_only_the_drifted_bytes_and_a_live_value_stays_a_literal(bench):
    finding, before = bench.one("aws_security_group.edge"), code(bench)
    done = bench.trueup("adopt", finding.id, "--apply", "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    last = '["10.0.0.0/8"]\n  }\n'
    rule = """
  ingress {
    cidr_blocks = ["0.0.0.0/0"]
    from_port   = 22
    protocol    = "tcp"
    to_port     = 22
  }
"""
    assert code(bench) == before.replace('"old"', render(AWKWARD)).replace(
        crlf(last), crlf(last + rule)
    )
    assert bench.resolved(finding)
    assert bench.tags("aws_security_group.edge")["Note"] == AWKWARD
    assert bench.trail(finding) == ["intent", "done"]


def test_a_value_is_followed_through_a_module_argument_to_its_variable_file(bench):
    request = replace(DRY, comment=True, reason="audit")
    assert previewed(bench, "module.logs.aws_cloudwatch_log_group.this", request=request) == [
        "+++ app/live.tfvars",
        "-days = 7 # a week",
        f"+# Adopted from the cloud ({now():%Y-%m-%d}, lee): audit",
        "+days = 30 # a week",
    ]


def test_a_policy_gains_just_the_action_and_keeps_its_references(bench):
    assert previewed(bench, "aws_iam_policy.reader")[1:] == [
        '-      Action   = ["s3:GetObject"]',
        '+      Action   = ["s3:GetObject", "s3:PutObject"]',
    ]


def test_a_hidden_value_is_adopted_under_its_ignore(bench):
    assert previewed(bench, "aws_security_group.blind")[2] == '+  tags = { Tier = "seen" }'


def test_adopting_a_deletion_removes_the_block(bench):
    lines = previewed(bench, "aws_iam_group.gone")
    assert lines[1:] == ['-resource "aws_iam_group" "gone" { name = "gone" }', "-"]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("aws_security_group.scanned", "the value is an expression, upper(...)"),
        ("module.more_logs.aws_cloudwatch_log_group.this", "logs/main.tf:7: this module is shared"),
        ("aws_ssm_parameter.key", "value holds a secret"),
    ],
)
def test_an_unsafe_edit_is_explained_and_nothing_is_edited(bench, address, message):
    before = bench.snapshot()
    outcome = adopt(bench.project(**CONFIG), bench.one(address, "changed").id, APPLY)
    assert (outcome.exit_code, guards(outcome)) == (3, {"unsafe-edit"})
    assert message in said(outcome) and "second-value" not in said(outcome)
    assert bench.snapshot() == before


def test_a_variable_that_feeds_another_resource_is_left_alone(bench):
    outcome = adopt(bench.project(**CONFIG), bench.one("aws_security_group.twin").id, APPLY)
    assert guards(outcome) == {"unproven"}
    assert "would also change name of aws_iam_user.twin" in said(outcome)


def test_an_exemption_is_bound_to_the_entries_that_were_previewed(bench):
    finding, before = bench.one("aws_security_group.scanned"), code(bench)
    project = bench.project(**CONFIG)
    preview = exempt(project, finding.id, replace(DRY, attributes=("tags.Tier",)))
    assert preview.result is Result.PREVIEW, said(preview)
    other = replace(APPLY, attributes=('tags["last.scan"]',), digest=preview.proposal.digest)
    assert guards(exempt(project, finding.id, other)) == {"stale"}
    assert code(bench) == before


def test_exempt_ignores_one_tag_and_names_its_owner(bench):
    finding, before = bench.one("aws_security_group.scanned"), code(bench)
    request = replace(APPLY, attributes=('tags["last.scan"]',), system="the scanner")
    outcome = exempt(bench.project(**CONFIG), finding.id, request)
    assert outcome.result is Result.DONE, said(outcome)
    added = f"""upper("x") }}

  lifecycle {{
    # Owned by the scanner: test ({now():%Y-%m-%d}, lee)
    ignore_changes = [tags["last.scan"]]
  }}"""
    assert code(bench) == before.replace('upper("x") }', crlf(added))
    assert [c.path for c in bench.one("aws_security_group.scanned", "changed").changes] == [
        "tags.Tier"
    ]


def test_an_unmanaged_resource_is_never_deleted_and_can_be_adopted(bench):
    vpc = bench.ec2.describe_vpcs()["Vpcs"][0]["VpcId"]
    named = [{"ResourceType": "subnet", "Tags": [{"Key": "Name", "Value": "By hand"}]}]
    made = bench.ec2.create_subnet(VpcId=vpc, CidrBlock="172.31.200.0/24", TagSpecifications=named)
    report = bench.scan()
    (finding,) = [f for f in report["findings"] if f["resource_id"] == made["Subnet"]["SubnetId"]]
    project = bench.project(**CONFIG)
    assert guards(revert(project, finding["id"], APPLY)) == {"unmanaged"}
    outcome = adopt(project, finding["id"], APPLY)
    assert outcome.result is Result.DONE, said(outcome)
    text = (bench.root / "app/subnet_by_hand.tf").read_text()
    assert "172.31.200.0/24" in text and "null" not in text
    assert "to = aws_subnet.by_hand" in (bench.root / "app/imports_subnet_by_hand.tf").read_text()
    assert "as resolved" in outcome.message
    bench.run_engine("app", "fmt", "-check", "subnet_by_hand.tf")


def test_a_break_glass_change_gets_one_ticket_and_one_pull_request_and_no_revert(
    bench, monkeypatch
):
    for name, value in vendors.ENV.items():
        monkeypatch.setenv(name, value)
    remote, before = vendors.publish(bench.root), code(bench)
    with vendors.serving(vendors.Jira()) as jira, vendors.serving(vendors.GitHub()) as github:
        project = bench.project(
            **CONFIG,
            tickets={"system": "jira", "url": jira.url, "project": "OPS"},
            forge={"system": "github", "api_url": github.url, "repository": "acme/infra"},
        )
        # The emulator has no CloudTrail history, so the actor is given.
        actor = Actor(ActorKind.BREAK_GLASS, "role/emergency", "CreateTags", now())
        finding = replace(bench.one("aws_security_group.urgent"), actor=actor)
        with project.store.write() as connection:
            findings.save(connection, [finding], now())
            assert (
                reapply_decisions(connection, project, [finding])[0].status is Status.ACKNOWLEDGED
            )
        assert len(auto_heal.follow_up_break_glass(project)) == 2
        assert auto_heal.follow_up_break_glass(project) == []
        again = adopt(project, finding.id, replace(APPLY, pull_request=True))
    assert (len(jira.items), [pull["html_url"] for pull in github.items]) == (1, [again.url])
    proposed = vendors.git(remote, "show", f"trueup/adopt-{finding.id}:app/main.tf")
    assert 'Tier = "patched"' in proposed and code(bench) == before
    assert guards(revert(project, finding.id, APPLY)) == {"break-glass"}


@pytest.mark.parametrize("engine", ["tofu", "terraform"])
def test_an_engine_reads_back_every_rendered_string_exactly(bench, tmp_path, engine):
    pieces = [
        "${",
        "%{",
        "$",
        "%",
        "{",
        "~}",
        '"',
        "\\",
        "\n",
        "\r",
        "\x00",
        "\U000e0001",
        "é",
        "u",
    ]
    values = []

    @settings(max_examples=500)
    @given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
    def collect(text):
        values.append({text: text})

    collect()
    scratch = Estate(tmp_path, engine)
    scratch.write("main.tf", f'output "values" {{\n value = {render(values)}\n}}\n')
    scratch.run_engine(".", "apply", "-auto-approve")
    assert json.loads(scratch.run_engine(".", "output", "-json", "values").stdout) == values
