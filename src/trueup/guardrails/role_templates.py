"""Write `AccountRoles` as a CloudFormation template for a StackSet, or as a Terraform module.

Both make the same things. Every account gets the two roles. Where a queue is named, each region
also forwards its events to a bus beside that queue. The bus is trueup's own, so that other
accounts' events start none of the rules on the default bus there.
"""

import json
import re
from pathlib import Path
from typing import Any

from trueup.guardrails.account_roles import (
    ACCOUNT_ID,
    EVENT_PATTERN,
    FORWARDER,
    POLICY_PATH,
    AccountRoles,
    Role,
)
from trueup.guardrails.documents import policy
from trueup.terraform.hcl.edit import render

_MODULE = Path(__file__).with_name("roles.tf.in")
_LIST_OF_TEXTS = re.compile(r'\[\n(?: *"[^\n]*",?\n)+ *\]')
_ACCOUNT, _REGION = {"Ref": "AWS::AccountId"}, {"Ref": "AWS::Region"}
_BUS = f"arn:${{AWS::Partition}}:events:${{EventsRegion}}:${{EventsAccount}}:event-bus/{FORWARDER}"
_QUEUE = "arn:${AWS::Partition}:sqs:${EventsRegion}:${EventsAccount}:${EventsQueue}"
_EVENTBRIDGE = {"Service": "events.amazonaws.com"}
Json = dict[str, Any]


def terraform_module(made: AccountRoles) -> str:
    roles = {"scanner": made.scanner, "remediator": made.remediator}
    values = {
        "name": FORWARDER,
        "event_pattern": EVENT_PATTERN,
        "queue": {
            "account": made.queue.account,
            "region": made.queue.region,
            "name": made.queue.name,
        },
        "roles": {
            kind: {"name": role.name, "path": role.path, "trust": role.trust}
            for kind, role in roles.items()
        },
        "policy_path": POLICY_PATH,
        "policies": {d.name: d.body for role in roles.values() for d in role.policies},
    }
    return f"{_MODULE.read_text()}\nlocals {render(values)}\n"


def stack_template(made: AccountRoles) -> str:
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "trueup's roles and event forwarding, from `trueup guardrails roles`.",
        "Parameters": _parameters(made),
        "Conditions": _conditions(),
        "Resources": _roles(made) | _forwarding() | _receiving(),
    }
    # With each list of actions on one line, it fits the 51,200 bytes that need no bucket.
    text = json.dumps(template, indent=1)
    return _LIST_OF_TEXTS.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def _parameters(made: AccountRoles) -> Json:
    def text(default: str, description: str, **limits: Any) -> Json:
        return {"Type": "String", "Default": default, "Description": description, **limits}

    return {
        "RolesRegion": text("", "With several regions, the one whose stack makes the roles."),
        "ExtraPolicy": text("", "A managed policy in each account, for both roles: its name."),
        "EventsAccount": text(
            made.queue.account,
            "The account of trueup's queue. If empty, no event is forwarded.",
            AllowedPattern=r"(\d{12})?",
        ),
        "EventsRegion": text(made.queue.region, "The queue's region."),
        "EventsQueue": text(made.queue.name, "The queue's name."),
        "CreateQueue": text("true", "False if the queue exists.", AllowedValues=["true", "false"]),
        "OrganizationId": text(
            "",
            "The organisation whose accounts may send events.",
            AllowedPattern="(o-[a-z0-9]{10,32})?",
        ),
    }


def _conditions() -> Json:
    def equals(parameter: str, value: Any) -> Json:
        return {"Fn::Equals": [{"Ref": parameter}, value]}

    def given(parameter: str) -> Json:
        return {"Fn::Not": [equals(parameter, "")]}

    is_hub = {"Condition": "HasTheQueue"}
    return {
        "MakesRoles": {"Fn::Or": [equals("RolesRegion", ""), equals("RolesRegion", _REGION)]},
        "HasExtraPolicy": given("ExtraPolicy"),
        "HasTheQueue": {
            "Fn::And": [equals("EventsAccount", _ACCOUNT), equals("EventsRegion", _REGION)]
        },
        "Forwards": {"Fn::And": [given("EventsAccount"), {"Fn::Not": [is_hub]}]},
        "MakesForwarder": {"Fn::And": [given("EventsAccount"), {"Condition": "MakesRoles"}]},
        "MakesQueue": {"Fn::And": [is_hub, equals("CreateQueue", "true")]},
        "AdmitsOrganization": {"Fn::And": [is_hub, given("OrganizationId")]},
    }


def _resource(kind: str, condition: str, **properties: Any) -> Json:
    return {"Type": f"AWS::{kind}", "Condition": condition, "Properties": properties}


def _roles(made: AccountRoles) -> Json:
    resources = {"Scanner": _role(made.scanner), "Remediator": _role(made.remediator)}
    for role, holders in ((made.scanner, list(resources)), (made.remediator, ["Remediator"])):
        for number, document in enumerate(role.policies, 1):
            resources[f"{holders[0]}Policy{number}"] = _resource(
                "IAM::ManagedPolicy",
                "MakesRoles",
                Path=POLICY_PATH,
                Roles=[{"Ref": holder} for holder in holders],
                PolicyDocument=document.body,
            )
    return resources


def _role(role: Role) -> Json:
    def for_account(text: str) -> Any:
        filled = text.replace(ACCOUNT_ID, "${AWS::AccountId}")
        return text if filled == text else {"Fn::Sub": filled}

    extra = {"Fn::Sub": "arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/${ExtraPolicy}"}
    return _resource(
        "IAM::Role",
        "MakesRoles",
        RoleName=for_account(role.name),
        Path=for_account(role.path),
        AssumeRolePolicyDocument=role.trust,
        ManagedPolicyArns={"Fn::If": ["HasExtraPolicy", [extra], {"Ref": "AWS::NoValue"}]},
    )


def _forwarding() -> Json:
    bus = {"Fn::Sub": _BUS}
    trust = {"Effect": "Allow", "Principal": _EVENTBRIDGE, "Action": "sts:AssumeRole"}
    put = {"Effect": "Allow", "Action": "events:PutEvents", "Resource": bus}
    # IAM is global, so in other regions the role is named and not referred to.
    by_name = {"Fn::Sub": f"arn:${{AWS::Partition}}:iam::${{AWS::AccountId}}:role/{FORWARDER}"}
    role = {"Fn::If": ["MakesForwarder", {"Fn::GetAtt": ["Forwarder", "Arn"]}, by_name]}
    return {
        "Forwarder": _resource(
            "IAM::Role",
            "MakesForwarder",
            RoleName=FORWARDER,
            AssumeRolePolicyDocument=policy([trust]),
            Policies=[{"PolicyName": "forward", "PolicyDocument": policy([put])}],
        ),
        "Forward": _rule("Forwards", {"Arn": bus, "RoleArn": role}),
    }


def _receiving() -> Json:
    queue = {"Arn": {"Fn::Sub": _QUEUE}}
    rules = [{"Fn::GetAtt": [name, "Arn"]} for name in ("QueueOwnEvents", "QueueForwardedEvents")]
    send = {
        "Effect": "Allow",
        "Principal": _EVENTBRIDGE,
        "Action": "sqs:SendMessage",
        "Resource": queue["Arn"],
        "Condition": {"ArnEquals": {"aws:SourceArn": rules}},
    }
    admit = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": "events:PutEvents",
        "Resource": {"Fn::Sub": _BUS},
        "Condition": {"StringEquals": {"aws:PrincipalOrgID": {"Ref": "OrganizationId"}}},
    }
    bus = {"Fn::GetAtt": ["Bus", "Name"]}
    return {
        "Bus": _resource("Events::EventBus", "HasTheQueue", Name=FORWARDER),
        "BusPolicy": _resource(
            "Events::EventBusPolicy",
            "AdmitsOrganization",
            EventBusName=bus,
            StatementId="organization",
            Statement=admit,
        ),
        "QueueOwnEvents": _rule("HasTheQueue", queue),
        "QueueForwardedEvents": _rule("HasTheQueue", queue, EventBusName=bus),
        "Queue": _resource(
            "SQS::Queue", "MakesQueue", QueueName={"Ref": "EventsQueue"}, SqsManagedSseEnabled=True
        ),
        "QueuePolicy": _resource(
            "SQS::QueuePolicy",
            "MakesQueue",
            Queues=[{"Ref": "Queue"}],
            PolicyDocument=policy([send]),
        ),
    }


def _rule(condition: str, target: Json, **more: Any) -> Json:
    targets = [{"Id": "trueup", **target}]
    return _resource(
        "Events::Rule",
        condition,
        Name=FORWARDER,
        EventPattern=EVENT_PATTERN,
        Targets=targets,
        **more,
    )
