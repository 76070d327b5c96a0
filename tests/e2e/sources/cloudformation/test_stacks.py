"""CloudFormation drift and CloudTrail lookups, against ministack."""

import json

import pytest

from tests.support.dashboard import Person
from tests.support.estate import Estate
from tests.support.gateway import run_gateway
from tests.support.ministack import run_ministack
from trueup.aws.children.keys import child_of
from trueup.aws.children.writes import removal
from trueup.demo.lab import REGION
from trueup.project import open_project

INNER = """
Resources:
  Logs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: inner, RetentionInDays: 30}
"""
OUTER = """
Parameters:
  Motto: {Type: String, NoEcho: true}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: jobs
      VisibilityTimeout: 30
      Tags: [{Key: Team, Value: data}, {Key: Tier, Value: gold}]
  Alerts:
    Type: AWS::SNS::Topic
    Properties: {TopicName: alerts, DisplayName: !Ref Motto}
  Flag:
    Type: AWS::SSM::Parameter
    Properties: {Name: flag, Type: String, Value: declared-value}
  Old:
    Type: AWS::SQS::Queue
    Properties: {QueueName: old}
  Inner:
    Type: AWS::CloudFormation::Stack
    Properties: {TemplateURL: "%s/templates/inner.yaml"}
"""
UNSUPPORTED = "Resources: {Net: {Type: 'AWS::EC2::VPC', Properties: {CidrBlock: 10.0.0.0/16}}}"


@pytest.fixture
def ministack(tmp_path, monkeypatch):
    with run_ministack(tmp_path) as started:
        for name, value in started.settings.items():
            monkeypatch.setenv(name, value)
        yield started


def by_stack(entries, key):
    return {
        entry[key].rpartition("/")[2]: entry for entry in entries if entry[key].startswith("stack:")
    }


def test_stacks_drift_into_findings(ministack, tmp_path):
    stacks, s3, sqs = map(ministack.client, ("cloudformation", "s3", "sqs"))
    s3.create_bucket(Bucket="templates", CreateBucketConfiguration={"LocationConstraint": REGION})
    s3.put_object(Bucket="templates", Key="inner.yaml", Body=INNER)
    motto = [{"ParameterKey": "Motto", "ParameterValue": "open-sesame"}]
    stacks.create_stack(StackName="app", TemplateBody=OUTER % ministack.endpoint, Parameters=motto)
    stacks.create_stack(StackName="net", TemplateBody=UNSUPPORTED)
    for name in ("app", "net"):
        stacks.get_waiter("stack_create_complete").wait(StackName=name, WaiterConfig={"Delay": 1})
    estate = Estate(tmp_path / "estate")
    estate.write("trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\n")

    # This emulator opens a new topic to anyone, where AWS lets in only its account.
    sns = ministack.client("sns")
    topic = sns.list_topics()["Topics"][0]["TopicArn"]
    sns.set_topic_attributes(**removal(child_of("topic_policy", topic, "policy", "")).arguments)

    clean = estate.scan()
    assert (clean["exit"], clean["findings"]) == (0, [])
    covered = by_stack(clean["coverage"], "target")
    assert covered.pop("net")["reason"].startswith(
        "CloudFormation did not check Net (AWS::EC2::VPC)"
    )
    # This emulator gives no schemas, so only the templates' own properties are checked.
    for entry in covered.values():
        assert entry["reason"].startswith("did not read all properties of")
        assert entry["reason"].endswith("(the endpoint does not serve Cloud Control)")
    assert [entry["status"] for entry in covered.values()] == ["partial", "partial"]

    jobs = sqs.get_queue_url(QueueName="jobs")["QueueUrl"]
    sqs.set_queue_attributes(QueueUrl=jobs, Attributes={"VisibilityTimeout": "900"})
    sqs.delete_queue(QueueUrl=sqs.get_queue_url(QueueName="old")["QueueUrl"])
    ministack.client("logs").put_retention_policy(logGroupName="inner", retentionInDays=1)
    ministack.client("ssm").put_parameter(Name="flag", Value="live-value", Overwrite=True)
    sns.set_topic_attributes(
        TopicArn=topic, AttributeName="DisplayName", AttributeValue="open-barley"
    )

    report = estate.scan()
    found = {finding["address"]: finding for finding in report["findings"]}
    assert report["exit"] == 2
    assert {name: (f["kind"], [c["path"] for c in f["changes"]]) for name, f in found.items()} == {
        "Jobs": ("changed", ["visibility_timeout"]),
        "Alerts": ("changed", ["display_name"]),
        "Flag": ("changed", ["value"]),
        "Logs": ("changed", ["retention_in_days"]),
        "Old": ("deleted", []),
    }
    assert found["Logs"]["workspace"] != found["Jobs"]["workspace"]
    assert found["Jobs"]["actor"]["call"] == "SetQueueAttributes"
    assert found["Old"]["actor"]["call"] == "DeleteQueue"
    with open_project(estate.root) as project:
        person, name = Person(project), found["Jobs"]["id"]
        for page in (f"/findings/{name}", f"/audit?subject={name}"):
            shown = person.get(page).text
            assert found["Jobs"]["actor"]["name"] in shown and "SetQueueAttributes" in shown
    stored = (estate.root / ".trueup/trueup.db").read_bytes().decode(errors="replace")
    for secret in ("open-sesame", "open-barley", "declared-value", "live-value"):
        assert secret not in json.dumps(report) + stored

    stacks.delete_stack(StackName="app")
    stacks.get_waiter("stack_delete_complete").wait(StackName="app", WaiterConfig={"Delay": 1})
    after = estate.scan()
    assert (after["exit"], after["findings"]) == (0, [])
    assert by_stack(estate.scan()["coverage"], "target").keys() == {"net"}


def xml(call, fields=""):
    body = f"<{call}Response><{call}Result>{fields}</{call}Result></{call}Response>"
    return 200, "text/xml", body.encode()


def serve_change_sets(gateway, changes, execute):
    """No emulator has REVERT_DRIFT, so the gateway answers as AWS's API reference says."""

    def describe(_):
        ran = "EXECUTE_COMPLETE" if gateway.count("ExecuteChangeSet") else "AVAILABLE"
        members = "".join(
            f"<member><ResourceChange><Action>Modify</Action><LogicalResourceId>{name}"
            "</LogicalResourceId><ResourceType>AWS::SQS::Queue</ResourceType><Details><member>"
            f"<Target><Name>{attribute}</Name></Target></member></Details>"
            "</ResourceChange></member>"
            for name, attribute in changes
        )
        status = f"<Status>CREATE_COMPLETE</Status><ExecutionStatus>{ran}</ExecutionStatus>"
        mode = "<DeploymentMode>REVERT_DRIFT</DeploymentMode>"
        return xml("DescribeChangeSet", f"{status}{mode}<Changes>{members}</Changes>")

    gateway.rules |= {
        "CreateChangeSet": lambda _: xml("CreateChangeSet", "<Id>made</Id>"),
        "DescribeChangeSet": describe,
        "ExecuteChangeSet": lambda _: execute() or xml("ExecuteChangeSet"),
        "DeleteChangeSet": lambda _: xml("DeleteChangeSet"),
    }


def test_a_change_set_runs_only_if_it_holds_nothing_but_the_finding(ministack, tmp_path):
    stacks, sqs = map(ministack.client, ("cloudformation", "sqs"))
    queue = {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": "jobs", "DelaySeconds": 5}}
    template = {"Resources": {"Jobs": queue}}
    stacks.create_stack(StackName="app", TemplateBody=json.dumps(template))
    stacks.get_waiter("stack_create_complete").wait(StackName="app", WaiterConfig={"Delay": 1})
    url = sqs.get_queue_url(QueueName="jobs")["QueueUrl"]
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"DelaySeconds": "60"})
    estate = Estate(tmp_path / "estate")
    estate.write("trueup.yaml", f"regions: {REGION}\ninventory: {{enabled: false}}\n")
    (finding,) = estate.scan()["findings"]

    def execute():
        sqs.set_queue_attributes(QueueUrl=url, Attributes={"DelaySeconds": "5"})
        stacks.update_stack(
            StackName="app", TemplateBody=json.dumps(template | {"Description": "2"})
        )

    with run_gateway(ministack.endpoint) as gateway:

        def revert(*changes):
            serve_change_sets(gateway, changes, execute)
            flags = ("--apply", "--yes", "--reason", "test")
            through = {"AWS_ENDPOINT_URL": gateway.endpoint}
            return estate.trueup("revert", finding["id"], *flags, env=through)

        refused = revert(("Jobs", "DelaySeconds"), ("Jobs", "KmsMasterKeyId"), ("Mail", "Policy"))
        assert (refused.returncode, gateway.count("ExecuteChangeSet")) == (3, 0), refused.stderr
        assert all(word in refused.stdout + refused.stderr for word in ("Mail", "kms_master_key"))
        assert gateway.count("DeleteChangeSet") == 1
        done = revert(("Jobs", "DelaySeconds"))
        assert (done.returncode, gateway.count("ExecuteChangeSet")) == (0, 1), done.stdout
        made = [r.arguments for r in gateway.requests if r.call == "CreateChangeSet"]
    assert {(a["DeploymentMode"], a["UsePreviousTemplate"]) for a in made} == {
        ("REVERT_DRIFT", "true")
    }
    assert estate.scan()["findings"] == []
