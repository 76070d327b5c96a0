"""A template's functions, and the identifiers by which Cloud Control knows its resources."""

import threading
from types import SimpleNamespace

import pytest

from tests.support.type_schemas import schema_of
from tests.unit.sources.cloudformation.test_drift import STACK
from trueup.aws.client import AwsError
from trueup.aws.cloud_control import NOT_FOUND, CloudControl, read_actions
from trueup.aws.rows.children import UNRESOLVED
from trueup.sources.cloudformation.compare import compare_resource
from trueup.sources.cloudformation.live import LiveReader
from trueup.sources.cloudformation.template import (
    Resolver,
    parameter_values,
    read_template,
    read_yaml,
)

TEMPLATE = read_template("""
Parameters:
  Stage: {Type: String}
  Zones: {Type: CommaDelimitedList}
  Key: {Type: String, NoEcho: true}
Mappings:
  Sizes: {prod: {Disk: 100}}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
  IsDev: !Not [!Condition IsProd]
  Both: !And [!Condition IsProd, !Condition IsDev]
  HasKey: !Not [!Equals [!Ref Key, ""]]
  Loop: !Not [!Condition Loop]
Resources: {}
""")
GIVEN = {"Stage": "prod", "Zones": "a, b", "Key": "****"}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("!If [IsProd, a, !Ref Missing]", "a"),
        ("!If [Both, a, b]", "b"),
        ("!If [HasKey, a, b]", UNRESOLVED),
        ("!If [Loop, a, b]", UNRESOLVED),
        ("[a, !If [IsDev, b, !Ref 'AWS::NoValue']]", ["a"]),
        ("{A: !Ref 'AWS::NoValue', B: null, C: 010}", {"C": "010"}),
        ("!FindInMap [Sizes, !Ref Stage, Disk]", "100"),
        ("!Select [1, !Ref Zones]", "b"),
        ("!Join [-, !Split [',', 'a,b']]", "a-b"),
        ("!Sub ['${Stage}-${Own}-${!Kept}', {Own: ''}]", "prod--${Kept}"),
        ("{'Fn::Base64': !Sub '${Key}'}", UNRESOLVED),
        ("!Base64 a", "YQ=="),
        ("!Ref Key", UNRESOLVED),
        ("!GetAZs ''", UNRESOLVED),
        ("{RefreshRate: 1}", {"RefreshRate": "1"}),
        ("[&a {A: 1}, {<<: *a, B: 2}]", [{"A": "1"}, {"A": "1", "B": "2"}]),
    ],
)
def test_functions_are_worked_out_or_left_unresolved(written, value):
    described = [{"ParameterKey": key, "ParameterValue": text} for key, text in GIVEN.items()]
    resolver = Resolver(parameter_values(TEMPLATE, described), dict, TEMPLATE)
    assert resolver.value(read_yaml(written)) == value


def read(resources, answer=lambda kind, identifier: {"Identifier": identifier}):
    """`resources` gives each logical id a type, a physical id and properties."""
    listed = [
        {"LogicalResourceId": name, "ResourceType": kind, "PhysicalResourceId": physical_id}
        for name, (kind, physical_id, _) in resources.items()
    ]
    template = {"Resources": {name: {"Properties": one[2]} for name, one in resources.items()}}
    reader = LiveReader(
        SimpleNamespace(schema=schema_of, read=answer),
        STACK,
        {"StackStatus": "CREATE_COMPLETE"},
        listed,
        Resolver({}, dict, template),
        lambda nested: {"Url": f"of {nested}"},
    )
    return reader.read(resources, threading.Event())


@pytest.mark.parametrize(
    ("kind", "physical_id", "properties", "identifier"),
    [
        ("AWS::Logs::LogGroup", "a|b", {}, "a|b"),
        ("AWS::ApiGateway::Resource", "r", {"RestApiId": "api"}, "api|r"),
        ("AWS::ApiGateway::Deployment", "d", {"RestApiId": "api"}, "d|api"),
        ("AWS::ApiGateway::Method", "api|r|GET", {}, "api|r|GET"),
        ("AWS::ECS::Service", "arn:s", {"Cluster": "c"}, "arn:s|c"),
        ("AWS::Events::Rule", "bus|a", {}, "arn:aws:events:eu-west-1:111122223333:rule/bus/a"),
    ],
)
def test_a_compound_identifier_is_made_from_the_template(kind, physical_id, properties, identifier):
    found = read({"It": (kind, physical_id, properties)})
    assert found.read["It"].live == {"Identifier": identifier}


def test_an_attribute_is_read_from_its_resource_unless_it_moves():
    written = {
        name: {"Fn::GetAtt": name}
        for name in ("Disk.DefaultVersionNumber", "Role.RoleId", "Inner.Outputs.Url")
    }
    resources = {
        "It": ("AWS::SQS::Queue", "q", written),
        "Disk": ("AWS::EC2::LaunchTemplate", "lt", {}),
        "Role": ("AWS::IAM::Role", "r", {}),
        "Inner": ("AWS::CloudFormation::Stack", "inner", {}),
    }
    found = read(resources, lambda *_: {"DefaultVersionNumber": "2", "RoleId": "AROA"})
    assert list(found.read["It"].declared.values()) == [UNRESOLVED, "AROA", "of inner"]


@pytest.mark.parametrize(
    ("kind", "error", "reason", "can_be_mended"),
    [
        ("Custom::Thing", "", "custom resource", False),
        ("AWS::SQS::QueuePolicy", "", "cannot read the type", False),
        ("AWS::SecretsManager::Secret", "", "the secret's value", False),
        ("AWS::ApiGateway::Resource", "", "identifier could not be worked out", False),
        ("AWS::SSM::Parameter", "not authorized to perform: ssm:GetParameters", "not grant", False),
        ("AWS::IAM::Role", "not authorized to perform: iam:GetRole", "iam:GetRole is denied", True),
        ("AWS::IAM::Role", "ThrottlingException: Rate exceeded", "Rate exceeded", True),
    ],
)
def test_a_resource_that_is_not_read_has_its_reason(kind, error, reason, can_be_mended):
    def refuse(*_):
        assert error, "it should not have been asked for"
        raise AwsError(error)

    unread = read({"It": (kind, "it", {})}, refuse).unread["It"]
    assert reason in unread.reason
    assert bool(unread.gap) == can_be_mended


def test_the_generated_reads_give_out_no_data_and_write_nothing():
    types = {
        "aws_sqs_queue",
        "aws_ssm_parameter",
        "aws_secretsmanager_secret",
        "aws_lambda_function",
    }
    actions = read_actions(types | {"AWS::WAFv2::WebACLAssociation"})
    assert {"sqs:GetQueueAttributes", "lambda:GetFunction"} <= actions
    assert not actions & {"ssm:GetParameters", "secretsmanager:GetSecretValue", "kms:Decrypt"}
    assert all(
        action.split(":")[1].startswith(("Get", "List", "Describe", "GatewayGet"))
        for action in actions
    )


def test_a_patch_that_aws_fails_raises_with_its_reason():
    event = {"OperationStatus": "FAILED", "ErrorCode": "NotUpdatable", "StatusMessage": "in use"}
    client = SimpleNamespace(get_resource_request_status=lambda **_: {"ProgressEvent": event})
    control = CloudControl(SimpleNamespace(client=lambda *_, **__: client), *STACK.place)
    with pytest.raises(AwsError, match="NotUpdatable: in use"):
        control.has_finished("token")


def test_an_inline_policy_is_read_from_its_copy_on_each_holder():
    def allowing(action):
        return {"Statement": [{"Effect": "Allow", "Action": action, "Resource": "*"}]}

    def changes(**copies):
        def answer(kind, identifier):
            name, holder = identifier.split("|")
            assert (kind, name) == ("AWS::IAM::RolePolicy", "grants")
            if holder not in copies:
                raise AwsError("gone", NOT_FOUND)
            return {"PolicyDocument": allowing(copies[holder])}

        given = {"PolicyName": "grants", "Roles": ["a", "b"], "PolicyDocument": allowing("s3:Get*")}
        resource = read({"It": ("AWS::IAM::Policy", "made-up", given)}, answer).read["It"]
        return [c for drift in compare_resource(resource, None).drifts for c in drift.changes]

    assert changes(a="s3:Get*", b=["s3:Get*"]) == []
    widened = changes(a="s3:Get*", b="*")
    assert {c.attribute for c in widened} == {"policy"}
    assert any(c.assessment.is_worse for c in widened)
    assert [(c.path, c.declared) for c in changes(a="s3:Get*")] == [("roles", "b")]
