"""Stacks on ministack, whose resources are read and patched through a stand-in Cloud Control."""

import json
import time
from dataclasses import dataclass
from typing import Any

import httpx
import pytest

from tests.support.cloud_control import CloudControl
from tests.support.estate import Estate
from tests.support.gateway import answer, run_gateway
from tests.support.ministack import run_ministack
from trueup.demo.lab import REGION
from trueup.model.clock import now

WRITE = ("--apply", "--yes", "--reason", "test")
LOGS = {
    "Type": "AWS::Logs::LogGroup",
    "Properties": {"LogGroupName": "orders"},
    "Metadata": {"aws:cdk:path": "Shop/Logs/Resource"},
}
# This emulator's drift detection does not check a VPC.
NET = {
    "Type": "AWS::EC2::VPC",
    "Properties": {"CidrBlock": "10.0.0.0/16", "EnableDnsHostnames": "true"},
}


@dataclass
class Shop:
    estate: Estate
    stacks: Any
    gateway: Any
    control: CloudControl
    vpc_id: str = ""

    def deploy(self, verb, name="Shop", **more):
        template = json.dumps({"Resources": {"Logs": LOGS, "Net": NET}, **more})
        getattr(self.stacks, f"{verb}_stack")(StackName=name, TemplateBody=template)
        waiter = self.stacks.get_waiter(f"stack_{verb}_complete")
        waiter.wait(StackName=name, WaiterConfig={"Delay": 1})

    @property
    def logs(self):
        return self.control.live["orders"]

    @property
    def vpc(self):
        return self.control.live[self.vpc_id]

    def scan(self, *flags):
        report = self.estate.scan(*flags)
        (report["stack"],) = (e for e in report["coverage"] if e["target"].startswith("stack:"))
        report["paths"] = {
            f["address"]: [change["path"] for change in f["changes"]] for f in report["findings"]
        }
        return report


@pytest.fixture(scope="module")
def ministack(tmp_path_factory):
    with run_ministack(tmp_path_factory.mktemp("ministack")) as started:
        yield started


@pytest.fixture
def shop(ministack, tmp_path, monkeypatch):
    with run_gateway(ministack.endpoint) as gateway:
        for name, value in (ministack.settings | {"AWS_ENDPOINT_URL": gateway.endpoint}).items():
            monkeypatch.setenv(name, value)
        estate = Estate(tmp_path / "estate")
        settings = "inventory: {enabled: false}\nattribution: {enabled: false}"
        estate.write("trueup.yaml", f"regions: {REGION}\n{settings}\n")
        stacks = ministack.client("cloudformation")
        made = Shop(estate, stacks, gateway, CloudControl().serve(gateway))
        made.deploy("create")
        net = stacks.describe_stack_resource(StackName="Shop", LogicalResourceId="Net")
        made.vpc_id = net["StackResourceDetail"]["PhysicalResourceId"]
        made.control.live |= {
            "orders": {"LogGroupName": "orders", "LogGroupClass": "STANDARD", "Arn": "arn:a"},
            made.vpc_id: {"CidrBlock": "10.0.0.0/16", "EnableDnsHostnames": True},
        }
        yield made
        stacks.delete_stack(StackName="Shop")
        stacks.get_waiter("stack_delete_complete").wait(StackName="Shop", WaiterConfig={"Delay": 1})


def test_an_undeclared_property_is_found_placed_reverted_and_undone(shop):
    trace = ["...new LogGroup in aws-cdk-lib...", "new Shop (/builds/shop/lib/shop.ts:12:5)"]
    entries = [
        {"type": "aws:cdk:logicalId", "data": "Logs"},
        {"type": "aws:cdk:creationStack", "data": trace},
    ]
    artifact = {
        "type": "aws:cloudformation:stack",
        "environment": "aws://unknown-account/unknown-region",
        "metadata": {"/Shop/Logs/Resource": entries},
    }
    shop.estate.write("cdk.out/manifest.json", json.dumps({"artifacts": {"Shop": artifact}}))
    shop.estate.write("lib/shop.ts", "")
    clean = shop.scan()
    assert (clean["exit"], clean["findings"], clean["stack"]["status"]) == (0, [], "checked")

    shop.logs.update(RetentionInDays=1, Arn="arn:b", Tags=[{"Key": "Team", "Value": "data"}])
    (finding,) = shop.scan()["findings"]
    assert (finding["kind"], finding["severity"]) == ("changed", "high")
    assert finding["summary"] == 'added retention_in_days = 1; added tags.Team = "data"'
    assert finding["construct"] == "Shop/Logs/Resource"
    assert finding["location"] == {"file": "lib/shop.ts", "line": 12}

    shop.deploy("update", Description="A deployment that leaves the retention as it is")
    assert [f["id"] for f in shop.scan()["findings"]] == [finding["id"]]

    chosen = ("revert", finding["id"], "--attribute", "retention_in_days")
    preview = shop.estate.trueup(*chosen)
    assert "~ retention_in_days: 1 -> null" in preview.stdout, preview.stdout + preview.stderr
    assert shop.control.patches == []
    done = shop.estate.trueup(*chosen, *WRITE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert shop.control.patches == [
        [
            {"op": "test", "path": "/RetentionInDays", "value": 1},
            {"op": "remove", "path": "/RetentionInDays"},
        ]
    ]
    assert shop.scan()["paths"] == {"Logs": ["tags.Team"]}

    guarded = shop.estate.trueup("undo", finding["id"], *WRITE)
    assert guarded.returncode == 0, guarded.stdout + guarded.stderr
    assert "equals the one that was saved" in guarded.stdout
    assert shop.logs["RetentionInDays"] == 1


def test_a_revert_that_would_take_a_protection_away_is_refused(shop):
    shop.scan()
    shop.logs["KmsKeyId"] = f"arn:aws:kms:{REGION}:000000000000:key/1"
    (finding,) = shop.scan()["findings"]
    refused = shop.estate.trueup("revert", finding["id"], *WRITE)
    assert (refused.returncode, shop.control.patches) == (3, [])
    assert "weakens encryption" in refused.stdout + refused.stderr


def test_a_type_that_detection_skips_is_compared_reverted_and_missed_when_deleted(shop):
    shop.vpc["EnableDnsHostnames"] = False
    report = shop.scan()
    assert report["paths"] == {"Net": ["enable_dns_hostnames"]}
    done = shop.estate.trueup("revert", report["findings"][0]["id"], *WRITE)
    assert "is resolved" in done.stdout, done.stdout + done.stderr
    assert shop.vpc["EnableDnsHostnames"] is True

    del shop.control.live[shop.vpc_id]
    assert [(f["address"], f["kind"]) for f in shop.scan()["findings"]] == [("Net", "deleted")]


def test_a_secret_that_aws_gives_back_reaches_neither_the_report_nor_the_store(shop):
    shop.logs["Tags"] = [{"Key": "password", "Value": "open-sesame"}]
    shop.scan()
    shop.logs["Tags"] = [{"Key": "password", "Value": "open-barley"}]
    report = shop.scan()
    assert report["paths"] == {"Logs": ["tags.password"]}
    refused = shop.estate.trueup("revert", report["findings"][0]["id"], *WRITE)
    assert (refused.returncode, shop.control.patches) == (3, [])
    stored = (shop.estate.root / ".trueup/trueup.db").read_bytes().decode(errors="replace")
    everything = json.dumps(report) + stored + refused.stdout + refused.stderr
    assert "open-sesame" not in everything and "open-barley" not in everything


def test_a_role_without_the_new_rights_gets_the_step_and_resolves_nothing(shop):
    shop.scan()
    shop.logs["RetentionInDays"] = 1
    assert shop.scan()["paths"] == {"Logs": ["retention_in_days"]}
    shop.control.denied = "cloudformation:GetResource"
    del shop.logs["RetentionInDays"]
    blind = shop.scan()
    assert (blind["paths"], blind["resolved"]) == ({"Logs": ["retention_in_days"]}, [])
    assert "cloudformation:GetResource is denied" in blind["stack"]["reason"]
    assert "trueup guardrails iam" in blind["stack"]["gaps"][0]["fix"]
    shop.control.denied = ""
    assert len(shop.scan()["resolved"]) == 1


def test_a_nested_stacks_finding_is_under_its_root_and_can_be_patched(shop, ministack):
    s3 = ministack.client("s3")
    s3.create_bucket(Bucket="templates", CreateBucketConfiguration={"LocationConstraint": REGION})
    logs = {"Type": "AWS::Logs::LogGroup", "Properties": {"LogGroupName": "inner"}}
    s3.put_object(Bucket="templates", Key="a.json", Body=json.dumps({"Resources": {"Logs": logs}}))
    address = {"TemplateURL": f"{ministack.endpoint}/templates/a.json"}
    inner = {"Type": "AWS::CloudFormation::Stack", "Properties": address}
    shop.deploy("update", Resources={"Logs": LOGS, "Net": NET, "Inner": inner})
    root_id = shop.stacks.describe_stacks(StackName="Shop")["Stacks"][0]["StackId"]

    def with_root_id(request):
        """AWS gives one for each nested stack, and this emulator does not."""
        scope = f"test/20270101/{REGION}/cloudformation/aws4_request"
        signed = {"Authorization": f"AWS4-HMAC-SHA256 Credential={scope}"}
        sent = httpx.post(
            ministack.endpoint, data=request.arguments, headers=signed, trust_env=False
        )
        nested = "<StackName>Shop-Inner"
        return (
            200,
            "text/xml",
            sent.text.replace(nested, f"<RootId>{root_id}</RootId>{nested}").encode(),
        )

    shop.gateway.rules["DescribeStacks"] = with_root_id
    shop.control.live["inner"] = {"LogGroupName": "inner", "RetentionInDays": 30}
    shop.estate.scan()
    shop.control.live["inner"]["RetentionInDays"] = 1
    (finding,) = shop.estate.scan()["findings"]
    assert finding["workspace"].startswith(f"{finding['root_stack']}-Inner")
    assert "nested stack: Shop-Inner" in shop.estate.trueup("findings").stdout
    assert shop.estate.trueup("revert", finding["id"], *WRITE).returncode == 0
    assert shop.control.live["inner"]["RetentionInDays"] == 30


@pytest.mark.parametrize(
    ("caller", "found"), [({}, 1), ({"invokedBy": "cloudformation.amazonaws.com"}, 0)]
)
def test_a_persons_change_is_not_absorbed_by_a_deployment_before_the_next_scan(shop, caller, found):
    shop.estate.write("trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\n")
    shop.scan()
    shop.logs["RetentionInDays"] = 1
    record = {
        "eventName": "PutRetentionPolicy",
        "eventSource": "logs.amazonaws.com",
        "eventTime": now().isoformat(),
        "userIdentity": {"arn": "arn:aws:sts::0:assumed-role/AWSReservedSSO_Admin/lee"} | caller,
        "requestParameters": {"logGroupName": "orders", "retentionInDays": 1},
    }
    events = [{"EventId": "1", "CloudTrailEvent": json.dumps(record)}]
    shop.gateway.rules["LookupEvents"] = lambda _: answer({"Events": events})
    shop.deploy("update", Description="2")
    assert len(shop.scan()["findings"]) == len(shop.scan()["findings"]) == found


def test_a_quick_scan_reads_only_what_a_write_or_the_rotation_calls_for(shop):
    def read_by_a_quick_scan():
        shop.gateway.requests.clear()
        report = shop.scan("--quick")
        asked = (r.arguments for r in shop.gateway.requests if r.call == "GetResource")
        return {arguments["Identifier"] for arguments in asked}, report

    events = []
    shop.gateway.rules["LookupEvents"] = lambda _: answer({"Events": events})
    shop.scan()
    read, report = read_by_a_quick_scan()
    assert (read, report["exit"]) == (set(), 0)
    assert report["stack"]["reason"] == "2 resources will be read whole in rotation"

    shop.logs["RetentionInDays"] = 1
    record = {
        "eventName": "PutRetentionPolicy",
        "eventSource": "logs.amazonaws.com",
        "eventTime": now().isoformat(),
        "requestParameters": {"logGroupName": "orders"},
    }
    events.append({"EventId": "1", "CloudTrailEvent": json.dumps(record)})
    read, report = read_by_a_quick_scan()
    assert (read, report["paths"]) == ({"orders"}, {"Logs": ["retention_in_days"]})

    shop.estate.write(
        "trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\nreread_after: 1s"
    )
    time.sleep(1)
    assert read_by_a_quick_scan()[0] == {"orders", shop.vpc_id}
