"""The ways in which real workspaces are set up."""

import json

import pytest

from tests.support.estate import PROVIDER, Estate
from trueup.demo.lab import ACCOUNT, REGION

OTHER = "210987654321"
WORKSPACES_ONLY = "inventory: {enabled: false}\nattribution: {enabled: false}\n"
LOGS = """
variable "name" { type = string }
resource "aws_cloudwatch_log_group" "this" {
  name              = var.name
  retention_in_days = 30
  lifecycle { ignore_changes = [retention_in_days] }
}
"""


def summary(report):
    return sorted((f["workspace"], f["kind"], f["address"]) for f in report["findings"])


def unchecked(report):
    return {e["target"]: e["status"] for e in report["coverage"] if e["status"] != "checked"}


def shorten(lab, name):
    lab.client("logs").put_retention_policy(logGroupName=name, retentionInDays=1)


@pytest.mark.parametrize("engine", ["tofu", "terraform"])
def test_named_workspaces_on_s3_with_their_own_variables(lab, tmp_path, engine):
    estate, s3 = Estate(tmp_path, engine), lab.client("s3")
    s3.create_bucket(Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION})
    estate.write("app/main.tf", PROVIDER + LOGS + 'terraform {\n  backend "s3" {}\n}\n')
    settings = 'bucket = "states"\nkey = "app"\nuse_path_style = true\nuse_lockfile = true\n'
    estate.write("app/s3.tfbackend", settings)
    estate.write("app/blue.tfvars", 'name = "blue"\n')
    estate.run_engine("app", "init", "-backend-config=s3.tfbackend")
    for name in ("blue", "green"):
        estate.run_engine("app", "workspace", "new", name)
        estate.run_engine("app", "apply", "-auto-approve", f"-var=name={name}")
    estate.run_engine("app", "workspace", "new", "unlisted")
    for made in ("terraform.tfstate", "environment"):  # as in a fresh clone
        (estate.root / "app/.terraform" / made).unlink()
    estate.write("trueup.yaml", WORKSPACES_ONLY + """
workspaces:
  - {path: app, workspace: blue, var_files: blue.tfvars, backend_config: s3.tfbackend}
  - {path: app, workspace: green, env: {TF_VAR_name: "${COLOUR}"}, backend_config: s3.tfbackend}
  - {path: app, workspace: typo, backend_config: s3.tfbackend}
""")  # fmt: skip
    shorten(lab, "green")
    planning = b'{"ID": "held", "Operation": "OperationTypePlan"}'  # an apply would make it wait
    s3.put_object(Bucket="states", Key="env:/green/app.tflock", Body=planning)
    before = estate.snapshot(), s3.list_objects_v2(Bucket="states")["Contents"]

    report = estate.scan("--engine", engine, env={"COLOUR": "green"})

    assert summary(report) == [("app:green", "hidden", "aws_cloudwatch_log_group.this")]
    assert unchecked(report) == {"app:typo": "failed", "app:unlisted": "skipped"}
    assert (estate.snapshot(), s3.list_objects_v2(Bucket="states")["Contents"]) == before


def test_json_tofu_files_other_providers_and_an_encrypted_plan(lab, estate):
    group = {"name": "json", "retention_in_days": 30, "lifecycle": {"ignore_changes": "all"}}
    estate.write(
        "json/main.tf.json",
        json.dumps({"resource": {"aws_cloudwatch_log_group": {"a": group}}}, indent=1),
    )
    estate.write("sealed/main.tofu", LOGS.replace("type = string", 'default = "sealed"') + """
terraform {
  encryption {
    key_provider "pbkdf2" "it" {
      passphrase = "sixteen-letters-or-more"
      iterations = 200000
    }
    method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
    state { method = method.aes_gcm.it }
    plan { method = method.aes_gcm.it }
  }
}
""")  # fmt: skip
    built_in = 'resource "terraform_data" "a" {\n  input = "%s"\n}\n'
    estate.write("built-in/main.tf", built_in % "old")
    for folder in ("json", "sealed", "built-in"):
        estate.apply(folder)
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    estate.write("built-in/main.tf", built_in % "new")
    shorten(lab, "json")
    shorten(lab, "sealed")

    report = estate.scan()

    assert summary(report) == [
        ("built-in", "unapplied", "terraform_data.a"),
        ("json", "hidden", "aws_cloudwatch_log_group.a"),
        ("sealed", "hidden", "aws_cloudwatch_log_group.this"),
    ]
    assert unchecked(report) == {}
    assert [warning["location"]["file"] for warning in report["warnings"]] == ["json/main.tf.json"]
    results = json.loads(estate.trueup("findings", "--format", "sarif").stdout)["runs"][0][
        "results"
    ]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert {"artifactLocation": {"uri": "sealed/main.tofu"}, "region": {"startLine": 5}} in places


def test_no_provider_serves_two_aliases_or_two_workspaces_accounts(lab, estate, monkeypatch):
    """Every group has the same name, so a provider with the wrong credentials reads another's."""

    def group(name, days, provider="aws"):
        return f"""
resource "aws_cloudwatch_log_group" "{name}" {{
  provider          = {provider}
  name              = "same"
  retention_in_days = {days}
}}"""

    aliases = f"""
provider "aws" {{
  alias = "other"
  assume_role {{ role_arn = "arn:aws:iam::{OTHER}:role/deploy" }}
}}
provider "aws" {{
  alias  = "ohio"
  region = "us-east-2"
}}"""
    groups = group("here", 30) + group("other", 60, "aws.other") + group("ohio", 90, "aws.ohio")
    estate.deploy("aliases", aliases + groups)
    config = WORKSPACES_ONLY + "workspaces:\n"
    for days, account in ((120, "333333333333"), (150, "444444444444")):
        role = f"arn:aws:iam::{account}:role/deploy"
        keys = lab.client("sts").assume_role(RoleArn=role, RoleSessionName="test")["Credentials"]
        env = {"AWS_ACCESS_KEY_ID": keys["AccessKeyId"], "AWS_SESSION_TOKEN": keys["SessionToken"]}
        with monkeypatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            estate.deploy(account, group("own", days))
        config += f"  - {json.dumps({'path': account, 'env': env})}\n"
    estate.write("trueup.yaml", config)

    for jobs in (1, 3):
        report = estate.scan("--jobs", jobs)
        assert (report["findings"], report["exit"]) == ([], 0)
    shorten(lab, "same")
    (found,) = estate.scan()["findings"]
    assert (found["address"], found["account"], found["region"]) == (
        "aws_cloudwatch_log_group.here",
        ACCOUNT,
        REGION,
    )


def test_pending_code_is_unapplied_and_never_drift(lab, estate):
    def topic(name, more=""):
        return f'resource "aws_sns_topic" "{name}" {{\n  name = "{name}"\n  {more}\n}}\n'

    stamped = topic("stamped", "tags = { At = timestamp() }")
    estate.deploy("app", topic("old") + topic("leaving") + stamped)
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    arn = lab.client("sns").create_topic(Name="arriving")["TopicArn"]
    pending = f"""
moved {{
  from = aws_sns_topic.old
  to   = aws_sns_topic.new
}}
removed {{
  from = aws_sns_topic.leaving
}}
import {{
  to = aws_sns_topic.arriving
  id = "{arn}"
}}
"""
    renamed = topic("old").replace('"old" {', '"new" {')
    estate.write("app/main.tf", renamed + topic("arriving") + stamped + pending)

    report = estate.scan()

    found = {f["address"].partition(".")[2]: f for f in report["findings"]}
    assert {name: f["kind"] for name, f in found.items()} == dict.fromkeys(
        ("new", "leaving", "arriving", "stamped"), "unapplied"
    )
    assert report["exit"] == 0
    assert "never settles" in found["stamped"]["note"]


def test_a_queues_policy_is_attached(lab, estate):
    """The queue is imported, since the provider waits 25 s on one that it makes."""
    sqs = lab.client("sqs")
    url = sqs.create_queue(QueueName="jobs")["QueueUrl"]
    aws_url = f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/jobs"
    size = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]
    queue = f'name = "jobs"\n  max_message_size = {size["MaximumMessageSize"]}'
    estate.write("app/main.tf", PROVIDER + f'resource "aws_sqs_queue" "jobs" {{\n  {queue}\n}}\n')
    estate.run_engine("app", "init")
    estate.run_engine("app", "import", "aws_sqs_queue.jobs", aws_url)
    anyone = {"Effect": "Allow", "Principal": "*", "Action": "sqs:SendMessage", "Resource": "*"}
    document = json.dumps({"Version": "2012-10-17", "Statement": [anyone]})
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": document})
    estate.run_engine("app", "apply", "-refresh-only", "-auto-approve")

    found = [(f["kind"], f["severity"]) for f in estate.scan()["findings"]]

    assert found == [("attached", "critical")]
