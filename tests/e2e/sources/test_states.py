"""A scan from states alone: the real provider reads them, and no code or engine run is needed."""

import json
import os
import shutil
import time
from contextlib import contextmanager, suppress
from hashlib import md5
from pathlib import Path
from unittest import mock

import pytest
from botocore.exceptions import ClientError

from tests.support.bench import open_bench
from tests.support.estate import Estate
from tests.support.gateway import answer, run_gateway, xml_error
from tests.support.state_servers import TOKEN, run_state_server, self_signed
from trueup.aws.client import AwsClients
from trueup.config.schema import Config
from trueup.demo.lab import ACCOUNT, REGION
from trueup.model.clock import now, timestamp

OTHER = "444455556666"
URL = "s3://states/teams/"
KEY = "teams/app"  # a state's key need not end in .tfstate
TARGET = f"state:s3://states/{KEY}"
SECRET = "correct-horse-battery"
QUIET = "inventory: {enabled: false}\nattribution: {enabled: false}\nconfig_rules: false\n"
BOTH_ACCOUNTS = f'accounts: [{{id: "{OTHER}", role: reader, regions: {REGION}}}]\n'
CODE = f"""
terraform {{
  backend "s3" {{
    bucket         = "states"
    key            = "{KEY}"
    use_path_style = true
    dynamodb_table = "locks"
  }}
}}
provider "aws" {{
  region            = "{REGION}"
  s3_use_path_style = true
  default_tags {{
    tags = {{ Team = "shop" }}
  }}
}}
provider "aws" {{
  alias  = "other"
  region = "us-east-2"
  assume_role {{ role_arn = "arn:aws:iam::{OTHER}:role/terraform" }}
}}
variable "token" {{ sensitive = true }}

resource "aws_security_group" "inline" {{
  name = "inline"
  ingress {{
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }}
}}
resource "aws_security_group" "api" {{ name = "api" }}
resource "aws_vpc_security_group_ingress_rule" "https" {{
  security_group_id = aws_security_group.api.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "10.0.0.0/8"
}}
resource "aws_cloudwatch_log_group" "it" {{
  for_each          = toset(["app", "old.one"])
  name              = each.key
  retention_in_days = 30
}}
resource "aws_cloudwatch_log_group" "ignored" {{
  name              = "ignored"
  retention_in_days = 30
  lifecycle {{ ignore_changes = [retention_in_days] }}
}}
resource "aws_cloudwatch_log_group" "theirs" {{
  provider          = aws.other
  name              = "app"
  retention_in_days = 90
}}
resource "aws_ssm_parameter" "token" {{
  name        = "token"
  type        = "SecureString"
  value       = var.token
}}
resource "terraform_data" "note" {{ input = "only in the state" }}
"""


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("states")) as bench:
        bench.s3, bench.logs = emulator.client("s3"), emulator.client("logs")
        here = {"LocationConstraint": REGION}
        bench.s3.create_bucket(Bucket="states", CreateBucketConfiguration=here)
        bench.s3.put_object(Bucket="states", Key="teams/README", Body=b"not a state")
        bench.dynamodb = emulator.client("dynamodb")
        bench.dynamodb.create_table(
            TableName="locks",
            KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        bench.write("app/main.tf", CODE)
        bench.write("app/terraform.tfvars", f'token = "{SECRET}"\n')
        bench.apply("app")
        bench.state = bench.s3.get_object(Bucket="states", Key=KEY)["Body"].read()
        yield bench


@pytest.fixture
def empty(bench, tmp_path):
    """A folder with no code. What a test does to the cloud or the state is undone after it."""
    folder = Estate(tmp_path / "empty")
    folder.write("trueup.yaml", QUIET + BOTH_ACCOUNTS)
    yield folder
    bench.s3.put_object(Bucket="states", Key=KEY, Body=bench.state)
    checksum = {"LockID": {"S": f"states/{KEY}-md5"}, "Digest": {"S": md5(bench.state).hexdigest()}}
    bench.dynamodb.put_item(TableName="locks", Item=checksum)
    for name in ("app", "old.one", "ignored"):
        if not bench.logs.describe_log_groups(logGroupNamePrefix=name)["logGroups"]:
            bench.logs.create_log_group(logGroupName=name, tags={"Team": "shop"})
        retain(bench, name, 30)
    for group in ("inline", "api"):
        with suppress(ClientError):
            bench.ec2.revoke_security_group_ingress(**port_22(bench, group))


def retain(bench, name, days):
    bench.logs.put_retention_policy(logGroupName=name, retentionInDays=days)


def port_22(bench, group):
    (found,) = bench.ec2.describe_security_groups(GroupNames=[group])["SecurityGroups"]
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
    return rule | {"GroupId": found["GroupId"]}


def drift(bench):
    retain(bench, "app", 1)
    retain(bench, "ignored", 7)
    bench.logs.delete_log_group(logGroupName="old.one")
    for group in ("inline", "api"):
        bench.ec2.authorize_security_group_ingress(**port_22(bench, group))


DRIFT = {
    ("changed", 'aws_cloudwatch_log_group.it["app"]'),
    ("changed", "aws_cloudwatch_log_group.ignored"),
    ("deleted", 'aws_cloudwatch_log_group.it["old.one"]'),
    ("changed", "aws_security_group.inline"),
    ("attached", "aws_security_group.api"),
}


def found(report):
    return {(finding["kind"], finding["address"]) for finding in report["findings"]}


def ids(report):
    return {finding["address"]: finding["id"] for finding in report["findings"]}


def row(report, target=TARGET):
    (entry,) = [entry for entry in report["coverage"] if entry["target"] == target]
    return entry


def edited(bench, edit):
    """The state's text, after `edit` has been given its resources by address."""
    state = json.loads(bench.state)
    edit({f"{r['type']}.{r['name']}": r for r in state["resources"]})
    return json.dumps(state)


@contextmanager
def through_a_gateway(bench):
    with run_gateway(bench.lab.endpoint) as gateway:
        yield gateway, {"AWS_ENDPOINT_URL": gateway.endpoint}


def test_with_no_config_and_no_engine_it_finds_each_kind_and_who_did_it(bench, empty):
    (empty.root / "trueup.yaml").unlink()
    empty.write("broken/main.tf", 'resource "this is never read')
    drift(bench)
    bench.iam.create_user(UserName="stray")
    call = {
        "eventName": "PutRetentionPolicy",
        "eventSource": "logs.amazonaws.com",
        "eventTime": timestamp(now()),
        "userIdentity": {
            "type": "IAMUser",
            "userName": "lee",
            "arn": f"arn:aws:iam::{ACCOUNT}:user/lee",
        },
        "requestParameters": {"logGroupName": "app", "retentionInDays": 1},
    }
    with through_a_gateway(bench) as (gateway, env):
        gateway.rules["LookupEvents"] = lambda _: answer(
            {"Events": [{"CloudTrailEvent": json.dumps(call)}]}
        )
        report = empty.scan("--states", URL, env=env | {"PATH": os.defpath})
    bench.iam.delete_user(UserName="stray")

    unmanaged = {f["resource_id"] for f in report["findings"] if f["kind"] == "unmanaged"}
    assert "stray" in unmanaged
    assert unmanaged.isdisjoint({"states", "locks", "app", "ignored"})
    assert found(report) - {("unmanaged", None)} == DRIFT
    (shortened,) = [f for f in report["findings"] if f["resource_id"] == "app"]
    assert (shortened["account"], shortened["actor"]["name"]) == (ACCOUNT, "user/lee")
    # Its namesake in this account has drifted, and must not be taken for it.
    said = row(report)["reason"]
    assert (
        f"aws_cloudwatch_log_group.theirs was not read: no credentials reach account {OTHER}"
        in said
    )
    assert "`ignore_changes`, unapplied code" in said
    assert not any(request.region == "us-east-2" for request in gateway.requests)
    assert "broken" not in [entry["target"] for entry in report["coverage"]]


def test_untouched_it_is_clean_and_another_account_is_read_with_its_role(bench, empty):
    report = empty.scan("--states", URL)
    assert (report["exit"], report["findings"]) == (0, [])
    through = Config.model_validate({"accounts": {"id": OTHER, "role": "any"}})
    theirs = AwsClients(through).client(OTHER, "logs", "us-east-2")
    theirs.put_retention_policy(logGroupName="app", retentionInDays=1)
    (finding,) = empty.scan("--states", URL, "--quick")["findings"]
    theirs.put_retention_policy(logGroupName="app", retentionInDays=90)
    assert (finding["account"], finding["region"]) == (OTHER, "us-east-2")
    assert finding["summary"] == "retention_in_days: 90 → 1"
    assert empty.scan("--states", URL, "--quick")["findings"] == []


def test_findings_keep_their_ids_and_decisions_when_the_code_is_added(bench, empty):
    drift(bench)
    before = empty.scan("--states", URL)
    assert empty.trueup("baseline", "accept", "--reason", "known", "--yes").returncode == 0
    shutil.copytree(bench.root / "app", empty.root / "app", symlinks=True)

    after = empty.scan()

    assert ids(after) == ids(before)
    assert {finding["workspace"] for finding in after["findings"]} == {"app"}
    assert ("hidden", "aws_cloudwatch_log_group.ignored") in found(after)
    assert {finding["status"] for finding in after["findings"]} == {"baselined"}
    assert (after["exit"], TARGET in [e["target"] for e in after["coverage"]]) == (0, False)

    # From then on, a scan of the states adds to the workspace's findings.
    again = empty.scan("--states", URL)
    assert {(f["id"], f["kind"], f["status"]) for f in again["findings"]} == {
        (f["id"], f["kind"], f["status"]) for f in after["findings"]
    }


def test_a_refresh_resolves_nothing_and_putting_it_right_does(bench, empty):
    drift(bench)
    before = empty.scan("--states", URL)
    bench.run_engine("app", "apply", "-refresh-only", "-auto-approve")
    assert ids(empty.scan("--states", URL)) == ids(before)

    retain(bench, "app", 30)
    retain(bench, "ignored", 30)
    bench.ec2.revoke_security_group_ingress(**port_22(bench, "inline"))
    # No config names the state, and a fix still finds it.
    removal = ("revert", ids(before)["aws_security_group.api"], "--apply", "--yes", "--reason", "x")
    done = empty.trueup(*removal)
    assert done.returncode == 0, done.stdout + done.stderr
    (deleted,) = empty.scan("--states", URL)["findings"]
    assert deleted["kind"] == "deleted"
    assert f"trueup forget {deleted['id']}" in deleted["note"]
    assert empty.trueup("forget", deleted["id"]).returncode == 0
    assert empty.scan("--states", URL)["exit"] == 0


def test_a_child_that_a_refresh_absorbed_is_found_beside_standalone_ones(bench, empty):
    def absorb(resources):
        attributes = resources["aws_security_group.api"]["instances"][0]["attributes"]
        (rule,) = resources["aws_security_group.inline"]["instances"][0]["attributes"]["ingress"]
        attributes["ingress"] = [
            rule,
            rule | {"from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]},
        ]

    bench.ec2.authorize_security_group_ingress(**port_22(bench, "api"))
    empty.write("copy.tfstate", edited(bench, absorb))
    assert found(empty.scan("--states", "*.tfstate")) == {("attached", "aws_security_group.api")}


@pytest.mark.parametrize(
    ("decision", "status"),
    [
        (("triage", "acknowledge"), "acknowledged"),
        (("exception", "add", "--until", "3d"), "excepted"),
        (("baseline", "accept", "--yes"), "baselined"),
    ],
)
def test_a_decision_on_a_child_holds_when_code_shows_it_to_be_inline(
    bench, empty, decision, status
):
    bench.ec2.authorize_security_group_ingress(**port_22(bench, "api"))
    (before,) = empty.scan("--states", URL)["findings"]
    named = [] if status == "baselined" else [before["id"]]
    done = empty.trueup(*decision, *named, "--reason", "known")
    assert (before["kind"], done.returncode) == ("attached", 0), done.stderr
    shutil.copytree(bench.root / "app", empty.root / "app", symlinks=True)
    standalone = CODE[CODE.index('resource "aws_vpc_security') : CODE.index('resource "aws_cloudw')]
    rule = CODE[CODE.index("  ingress {") : CODE.index('}\nresource "aws_security_group" "api"')]
    inline = CODE.replace('{ name = "api" }', f'{{\n  name = "api"\n{rule}}}')
    empty.write("app/main.tf", inline.replace(standalone, ""))

    (after,) = [f for f in empty.scan()["findings"] if f["kind"] != "unapplied"]

    assert (after["id"], after["kind"], after["status"]) == (before["id"], "changed", status)
    assert after["opened_at"] == before["opened_at"]


def test_only_commands_that_can_work_are_suggested(bench, empty):
    drift(bench)
    printed = empty.trueup("scan", "--states", URL).stdout
    by_address = ids(empty.scan("--states", URL, "--quick"))
    assert "trueup adopt" not in printed
    assert printed.count("trueup revert") == 1
    assert f"trueup exempt {by_address['aws_security_group.inline'][:8]}" not in printed
    changed = by_address['aws_cloudwatch_log_group.it["app"]']
    refused = empty.trueup("revert", changed)
    assert "scan the folder with its code" in " ".join((refused.stdout + refused.stderr).split())
    assert empty.trueup("exempt", changed, "--apply", "--yes", "--reason", "x").returncode == 0
    (finding,) = [f for f in empty.scan("--states", URL)["findings"] if f["id"] == changed]
    assert finding["status"] == "expected"


def test_a_secret_that_drifts_is_masked_everywhere(bench, empty):
    ssm = bench.lab.client("ssm")
    written = {"Name": "token", "Type": "SecureString", "Overwrite": True}
    ssm.put_parameter(Value="staple-in-the-console", Description=f"was {SECRET}", **written)
    report = empty.scan("--states", URL)
    ssm.put_parameter(Value=SECRET, Description="", **written)
    assert found(report) == {("changed", "aws_ssm_parameter.token")}
    kept = json.dumps(report).encode() + b"".join(
        file.read_bytes() for file in (empty.root / ".trueup").glob("trueup.db*")
    )
    assert SECRET.encode() not in kept
    assert b"staple-in" not in kept


def test_a_bad_state_or_resource_fails_alone_with_its_cause(bench, empty):
    def spoil(resources):
        resources["aws_security_group.inline"]["instances"][0]["schema_version"] = 99
        # As Terraform 0.12 and the provider's first schema would have written it.
        resources["aws_security_group.api"]["instances"][0]["schema_version"] = 0
        resources["aws_security_group.api"]["provider"] = "provider.aws"
        resources["aws_cloudwatch_log_group.ignored"]["instances"][0]["attributes"]["name"] = [1]
        resources["aws_ssm_parameter.token"]["instances"][0]["attributes"]["from_next_year"] = "on"
        resources["terraform_data.note"] |= {
            "type": "kubernetes_namespace",
            "provider": 'provider["registry.terraform.io/hashicorp/kubernetes"]',
        }

    empty.write("states/app.tfstate", edited(bench, spoil))
    empty.write("states/backup/app.tfstate", json.dumps(json.loads(bench.state) | {"serial": 0}))
    empty.write("states/cut.tfstate", bench.state[:500].decode())
    empty.write("states/sealed.tfstate", '{"serial": 1, "encrypted_data": "AAAA"}')
    empty.write(
        "states/odd.tfstate", '{"version": 4, "resources": [{"mode": "managed", "instances": [3]}]}'
    )
    os.truncate(empty.write("states/huge.tfstate", ""), 600 * 2**20)
    retain(bench, "app", 1)
    with through_a_gateway(bench) as (gateway, env):
        gateway.rules["DescribeSecurityGroupRules"] = lambda _: xml_error("UnauthorizedOperation")
        report = empty.scan("--states", "states", "--states", "s3://missing/", env=env)

    assert (report["exit"], found(report)) == (
        1,
        {("changed", 'aws_cloudwatch_log_group.it["app"]')},
    )
    failed = {e["target"]: e["reason"] for e in report["coverage"] if e["status"] == "failed"}
    causes = {
        "states/cut.tfstate": "cut short",
        "states/sealed.tfstate": "encrypted",
        "states/odd.tfstate": "not in the form",
        "states/huge.tfstate": "over 512 MB",
        "s3://missing/": "NoSuchBucket",
    }
    assert failed.keys() == {f"state:{name}" for name in causes}
    assert all(cause in failed[f"state:{name}"] for name, cause in causes.items())
    assert "a copy of" in row(report, "state:states/backup/app.tfstate")["reason"]
    said = row(report, "state:states/app.tfstate")["reason"]
    assert "aws_security_group.inline was not read: hashicorp/aws 6.46.0 is older than" in said
    assert "aws_cloudwatch_log_group.ignored was not read" in said
    assert "does not configure hashicorp/kubernetes" in said
    assert "UnauthorizedOperation" in said
    assert "too old to compare aws_ssm_parameter.from_next_year" in said
    assert "aws_security_group.api" not in said


def test_nothing_is_raised_or_resolved_during_an_apply(bench, empty):
    retain(bench, "app", 1)
    before = empty.scan("--states", URL)
    retain(bench, "app", 30)
    retain(bench, "ignored", 7)
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    lock = {"Operation": "OperationTypeApply", "Who": "lee@laptop", "Created": created}
    bench.s3.put_object(Bucket="states", Key=f"{KEY}.tflock", Body=json.dumps(lock))
    during = empty.scan("--states", URL)
    bench.s3.delete_object(Bucket="states", Key=f"{KEY}.tflock")
    item = {"LockID": {"S": f"states/{KEY}"}}
    bench.dynamodb.put_item(TableName="locks", Item=item | {"Info": {"S": json.dumps(lock)}})
    by_table = empty.scan("--states", URL)
    bench.dynamodb.delete_item(TableName="locks", Key=item)
    for report in (during, by_table):
        assert ids(report) == ids(before)
        assert "an apply is running" in row(report)["reason"]


def test_an_organisation_in_hcp(bench, empty, tmp_path):
    retain(bench, "app", 1)
    tls = self_signed(tmp_path)
    with run_state_server(tls) as server:
        server.states = {"app": bench.state, "new": b""}
        credentials = empty.write("tfrc", f'credentials "{server.host}" {{ token = "{TOKEN}" }}\n')
        with credentials.open("a") as file:
            file.write(Path(os.environ["TF_CLI_CONFIG_FILE"]).read_text())
        env = {"SSL_CERT_FILE": str(tls[0]), "TF_CLI_CONFIG_FILE": str(credentials)}
        report = empty.scan("--states", "hcp://acme", env=env | {"TF_CLOUD_HOSTNAME": server.host})
    (finding,) = report["findings"]
    assert finding["workspace"] == f"state:https://{server.host}/acme/app"
    assert (report["exit"], server.writes) == (2, [])


def test_a_workspace_that_cannot_be_planned_falls_back_to_its_state(bench, empty):
    shutil.copytree(bench.root / "app", empty.root / "app", symlinks=True)
    variables = empty.root / "app/terraform.tfvars"
    variables.rename(empty.root / "aside")
    drift(bench)

    report = empty.scan()

    assert (report["exit"], row(report, "app")["status"]) == (1, "failed")
    assert "token" in row(report, "app")["reason"]
    ignored = "aws_cloudwatch_log_group.ignored"
    assert found(report) == DRIFT - {("changed", ignored)} | {("hidden", ignored)}
    (empty.root / "aside").rename(variables)
    planned = empty.scan()
    assert ids(planned) == ids(report)

    # What a plan has found stays as it is, and only a plan resolves it.
    variables.unlink()
    retain(bench, "app", 30)
    assert empty.scan()["findings"] == [
        finding | {"last_seen": mock.ANY} for finding in planned["findings"]
    ]
