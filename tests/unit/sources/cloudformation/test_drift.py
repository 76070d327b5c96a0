"""CloudFormation's answers as findings."""

import json

from trueup.model.estate.target import Target
from trueup.scan.proof import proves
from trueup.sources.cloudformation.drift import stack_finding
from trueup.sources.cloudformation.findings import compute_stack_findings
from trueup.sources.cloudformation.observe import StackRead
from trueup.sources.cloudformation.stacks import Detection

STACK = Target.stack("111122223333", "eu-west-1", "app")
WEB = {"IpProtocol": "tcp", "FromPort": 443, "ToPort": 443, "CidrIp": "10.0.0.0/8"}
SSH = {"IpProtocol": "tcp", "FromPort": "22", "ToPort": "22", "CidrIp": "0.0.0.0/0"}


def modified(expected, actual, kind="AWS::EC2::SecurityGroup"):
    return {
        "LogicalResourceId": "It",
        "PhysicalResourceId": "sg-1",
        "ResourceType": kind,
        "StackResourceDriftStatus": "MODIFIED",
        "ExpectedProperties": json.dumps(expected),
        "ActualProperties": json.dumps(actual),
    }


def tags(*pairs):
    return {"Tags": [{"Key": key, "Value": value} for key, value in pairs]}


def test_the_example_in_the_aws_cli_docs(samples):
    file = samples / "cloudformation/awscli-describe-stack-resource-drifts.json"
    (drift,) = json.loads(file.read_text())["StackResourceDrifts"]
    finding, _ = stack_finding(STACK, drift, {})
    assert (finding.kind, finding.resource_type) == ("changed", "aws_lambda_function")
    assert finding.summary == "memory_size: 128 → 256; timeout: 900 → 22"


def test_a_recorded_functions_variables_are_masked(samples):
    file = samples / "cloudformation/localstack-detect-stack-resource-drift.json"
    (recorded,) = json.loads(file.read_text()).values()
    drift = recorded["recorded-content"]["drift_detection"]["StackResourceDrift"]
    finding, _ = stack_finding(STACK, drift, {})
    assert {change.path: change.masked for change in finding.changes} == {
        "description": False,
        "environment.variables.ENDPOINT_URL": True,
        "runtime": False,
    }
    assert "localstack.cloud" not in repr(finding)


def test_tag_order_and_aws_tags_are_nothing():
    declared = tags(("a", "1"), ("b", "2"))
    for live in (tags(("b", "2"), ("a", "1")), tags(("a", "1"), ("b", "2"), ("aws:x", "y"))):
        finding, dropped = stack_finding(STACK, modified(declared, live), {})
        assert (finding, len(dropped)) == (None, 1)
    assert stack_finding(STACK, modified(declared, tags(("b", "2"))), {})[0].kind == "changed"


def test_a_rule_counts_unless_other_code_declares_it():
    drift = modified({"SecurityGroupIngress": [WEB]}, {"SecurityGroupIngress": [SSH, WEB]})
    finding, _ = stack_finding(STACK, drift, {})
    assert finding.summary == "added tcp 22 from 0.0.0.0/0"
    declared = {("security_group_rule", "sg-1", "*"): "a rule in another workspace"}
    assert stack_finding(STACK, drift, declared)[0] is None


def test_a_failed_detection_keeps_its_results_and_resolves_only_what_it_checked():
    kinds = {"It": "AWS::EC2::SecurityGroup", "Odd": "Custom::Thing"}
    resources = [
        {"LogicalResourceId": name, "ResourceType": kind, "PhysicalResourceId": name}
        for name, kind in kinds.items()
    ]
    drift = modified(tags(("a", "1")), tags()) | {"PhysicalResourceId": "It"}
    seen = compute_stack_findings(
        StackRead(STACK, resources, detection=Detection([drift], "denied")), {}
    )
    assert seen.coverage.status == "partial"
    assert seen.coverage.reason == "CloudFormation did not check Odd (Custom::Thing); denied"
    assert [finding.address for finding in seen.findings] == ["It"]
    unchecked, _ = stack_finding(
        STACK, drift | {"LogicalResourceId": "Odd", "PhysicalResourceId": "Odd"}, {}
    )
    assert (proves(seen.proof, seen.findings[0]), proves(seen.proof, unchecked)) == (True, False)
