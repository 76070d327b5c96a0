import json

import pytest

from tests.unit.sources.cloudformation.test_drift import STACK, modified
from trueup.sources.cloudformation.drift import stack_finding
from trueup.sources.cloudformation.findings import compute_stack_findings
from trueup.sources.cloudformation.observe import StackRead
from trueup.sources.cloudformation.stacks import Detection

HERE = "eu-west-1:111122223333"
KEY = "1234abcd-12ab-34cd-56ef-1234567890ab"
KEY_ARN = f"arn:aws:kms:{HERE}:key/{KEY}"
PROFILES = "arn:aws:iam::111122223333:instance-profile"
LOGS = f"arn:aws:logs:{HERE}:log-group:trail"
TIMEOUT = {"Key": "idle_timeout.timeout_seconds", "Value": "60"}


def disks(*keys):
    return [{"DeviceName": f"sd{n}", "Ebs": {"KmsKeyId": key}} for n, key in enumerate(keys)]


@pytest.mark.parametrize(
    ("kind", "name", "expected", "same", "other"),
    [
        ("EC2::Instance", "IamInstanceProfile", "app", f"{PROFILES}/a/app", f"{PROFILES}/admin"),
        (
            "EC2::Instance",
            "BlockDeviceMappings",
            disks(KEY, KEY),
            disks(KEY_ARN, KEY_ARN),
            disks(KEY, "b"),
        ),
        ("EC2::Volume", "KmsKeyId", "alias/disks", KEY_ARN, None),
        ("RDS::DBInstance", "DBInstanceIdentifier", "Billing", "billing", "orders"),
        ("RDS::DBInstance", "PreferredMaintenanceWindow", "Sun:01:00", "sun:01:00", "mon:01:00"),
        ("RDS::DBInstance", "EngineVersion", "15", "15.4", "16.1"),
        ("RDS::DBInstance", "AllocatedStorage", "20", 20, 200),
        ("RDS::DBInstance", "MultiAZ", "true", True, False),
        ("RDS::DBInstance", "OptionGroupName", "mine", None, "theirs"),
        ("Batch::ComputeEnvironment", "Type", "managed", "MANAGED", "UNMANAGED"),
        ("Route53Resolver::ResolverRule", "DomainName", "a.test", "a.test.", "b.test."),
        ("CloudTrail::Trail", "CloudWatchLogsLogGroupArn", f"{LOGS}:*", LOGS, f"{LOGS}2"),
        ("Events::Rule", "EventPattern", {"source": ["a"]}, '{"source":["a"]}', '{"source":["b"]}'),
        (
            "SageMaker::Domain",
            "RStudio",
            {"AccessStatus": "DISABLED"},
            {},
            {"AccessStatus": "ENABLED"},
        ),
        (
            "Lambda::EventSourceMapping",
            "FunctionName",
            "app",
            f"arn:aws:lambda:{HERE}:function:app",
            "arn:aws:lambda:eu-west-1:444455556666:function:app",
        ),
        (
            "ElasticLoadBalancingV2::LoadBalancer",
            "LoadBalancerAttributes",
            [TIMEOUT],
            [{"Key": "routing.http2.enabled", "Value": "true"}, TIMEOUT],
            [TIMEOUT | {"Value": "5"}],
        ),
        (
            "Lambda::Function",
            "Environment",
            {"Variables": {"Mode": "1"}},
            {"Variables": {"Mode": 1}},
            {"Variables": {"Mode": "1.0"}},
        ),
    ],
)
def test_a_false_alarm_is_explained_and_a_real_change_stays(kind, name, expected, same, other):
    def judged(actual):
        return stack_finding(STACK, modified({name: expected}, {name: actual}, f"AWS::{kind}"), {})

    finding, dropped = judged(same)
    assert (finding, len(dropped)) == (None, 1)
    assert judged(other)[0].kind == "changed"


def test_letter_case_matters_where_the_service_keeps_it():
    drift = modified({"Handler": "App.run"}, {"Handler": "app.run"}, "AWS::Lambda::Function")
    assert stack_finding(STACK, drift, {})[0].summary == 'handler: "App.run" → "app.run"'


@pytest.mark.parametrize("name", ["cfn-profile-name-vs-arn", "cfn-lowercased-identifier"])
def test_those_after_public_reports(samples, name):
    drift = json.loads((samples.with_name("field") / f"{name}.json").read_text())
    assert stack_finding(STACK, drift, {})[0] is None


class Aliases(dict):
    def key_arn(self, account, region, alias):
        return self.get(alias)

    def with_deployment(self, account, region, change):
        return change


def observed(kind, expected, actual, references=None):
    drift = modified(expected, actual, f"AWS::{kind}")
    read = StackRead(STACK, [drift], detection=Detection([drift], None), references=references)
    seen = compute_stack_findings(read, {})
    return len(seen.findings), seen.coverage.status, len(seen.coverage.open_gaps)


FOUND, CLEAN, PARTIAL = (1, "checked", 0), (0, "checked", 0), (0, "partial", 0)


@pytest.mark.parametrize(
    ("key", "references", "outcome"),
    [
        (KEY_ARN, Aliases({"alias/disks": KEY_ARN}), CLEAN),
        (KEY_ARN.replace("1234a", "5678a"), Aliases({"alias/disks": KEY_ARN}), FOUND),
        (KEY_ARN.replace("111122223333", "444455556666"), Aliases(), FOUND),
        (KEY_ARN, Aliases(), (0, "partial", 1)),
    ],
)
def test_an_alias_is_followed(key, references, outcome):
    sides = ({"KmsKeyId": name} for name in ("alias/disks", key))
    assert observed("EC2::Volume", *sides, references) == outcome


@pytest.mark.parametrize("declared", [{"LoadBalancerAttributes": [TIMEOUT]}, {}])
@pytest.mark.parametrize(
    ("key", "value", "kind", "outcome"),
    [
        ("waf.fail_open.enabled", "false", "application", CLEAN),
        ("waf.fail_open.enabled", "true", "application", FOUND),
        ("load_balancing.cross_zone.enabled", "true", "application", CLEAN),
        ("load_balancing.cross_zone.enabled", "true", "network", FOUND),
        ("a.new.setting", "true", "application", PARTIAL),
    ],
)
def test_a_filled_in_setting_is_held_against_its_default(declared, key, value, kind, outcome):
    actual = {"Type": kind, "LoadBalancerAttributes": [TIMEOUT, {"Key": key, "Value": value}]}
    kind_name = "ElasticLoadBalancingV2::LoadBalancer"
    assert observed(kind_name, {"Type": kind} | declared, actual) == outcome


@pytest.mark.parametrize(
    ("kind", "expected", "actual", "outcome"),
    [
        ("RDS::DBInstance", {"OptionGroupName": "mine"}, {}, PARTIAL),
        ("RDS::DBInstance", {"ApplyImmediately": True}, {}, CLEAN),
        (
            "WAFv2::WebACL",
            {"DefaultAction": {"Block": {}}},
            {"DefaultAction": {"Allow": {}}},
            FOUND,
        ),
        ("Lambda::Function", {"Layers": ["a", "b"]}, {"Layers": ["b", "a"]}, FOUND),
        (
            "EC2::Instance",
            {"SecurityGroupIds": ["a", "b"]},
            {"SecurityGroupIds": ["b", "a"]},
            CLEAN,
        ),
        ("EC2::Instance", {"Role": "a"}, {"Role": "arn:aws:iam::444455556666:role/a"}, FOUND),
    ],
)
def test_only_a_named_rule_calls_two_sides_the_same(kind, expected, actual, outcome):
    assert observed(kind, expected, actual) == outcome
