"""Check trueup's own AWS calls against the policies that `trueup guardrails iam` generates."""

import json
import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from tests.support.call_log.trueup_call_log import LOG
from tests.support.policies import ACCOUNT, ALLOWED, judge, request
from trueup.aws.services import TYPES
from trueup.config.schema import Config
from trueup.guardrails.documents import policy
from trueup.guardrails.estate import ManagedEstate, ManagedResource
from trueup.guardrails.iam import iam_policies
from trueup.guardrails.roles import roles_of
from trueup.model.estate.workspace import Claim

_PLUGIN = Path(__file__).with_name("call_log")
_QUEUE = f"arn:aws:sqs:eu-west-1:{ACCOUNT}:events"
_VIEW = f"arn:aws:resource-explorer-2:eu-west-1:{ACCOUNT}:view/all"
EVERY_FEATURE = Config.model_validate(
    {
        "organization": {"role": "reader"},
        "states": "s3://states/",
        "events": {"queue": _QUEUE},
        "canary": {"resource": f"arn:aws:ec2:eu-west-1:{ACCOUNT}:vpc/vpc-1"},
        "inventory": {
            "config_aggregator": {"name": "all", "account": ACCOUNT, "region": "eu-west-1"},
            "resource_explorer_view": _VIEW,
        },
    }
)
# Statements that name their resources are judged on the one that the config above gives.
_RESOURCES = {
    "sts": f"arn:aws:iam::{ACCOUNT}:role/reader",
    "s3": "arn:aws:s3:::states/a.tfstate",
    "sqs": _QUEUE,
    "dynamodb": f"arn:aws:dynamodb:eu-west-1:{ACCOUNT}:table/locks",
    "apigateway": "arn:aws:apigateway:eu-west-1::/restapis",
}
# Where IAM's name is not the API's, as AWS's API references give them.
_SERVICES = {"tagging": "tag", "monitoring": "cloudwatch", "cloudcontrolapi": "cloudformation"}
_ACTIONS = {
    "s3:ListBuckets": "s3:ListAllMyBuckets",
    "s3:ListObjectsV2": "s3:ListBucket",
    "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
    "s3:GetBucketCors": "s3:GetBucketCORS",
    "s3:PutBucketCors": "s3:PutBucketCORS",
    "s3:DeleteBucketCors": "s3:PutBucketCORS",
    "s3:GetBucketLifecycleConfiguration": "s3:GetLifecycleConfiguration",
    "s3:PutBucketLifecycleConfiguration": "s3:PutLifecycleConfiguration",
    "s3:DeleteBucketLifecycle": "s3:PutLifecycleConfiguration",
    "s3:GetBucketNotificationConfiguration": "s3:GetBucketNotification",
    "s3:PutBucketNotificationConfiguration": "s3:PutBucketNotification",
    "s3:GetBucketReplication": "s3:GetReplicationConfiguration",
    "s3:PutBucketReplication": "s3:PutReplicationConfiguration",
    "s3:DeleteBucketReplication": "s3:PutReplicationConfiguration",
    "s3:ListBucketInventoryConfigurations": "s3:GetInventoryConfiguration",
    "s3:PutBucketInventoryConfiguration": "s3:PutInventoryConfiguration",
    "s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock",
    "s3:PutPublicAccessBlock": "s3:PutBucketPublicAccessBlock",
    "s3:DeletePublicAccessBlock": "s3:PutBucketPublicAccessBlock",
    "sqs:SendMessageBatch": "sqs:SendMessage",
    "sqs:DeleteMessageBatch": "sqs:DeleteMessage",
    "sqs:ChangeMessageVisibilityBatch": "sqs:ChangeMessageVisibility",
    "resource-explorer-2:ListResources": "resource-explorer-2:Search",
}
_HTTP_VERBS = {"Get": "GET", "Put": "PUT", "Create": "POST", "Delete": "DELETE", "Update": "PATCH"}
_NEEDS_NO_RIGHT = ("sts:GetCallerIdentity", "awsssoportal:GetRoleCredentials")
# By the first of these modules that is on the stack.
_ROLES = (
    ("trueup.aws.client", "scanner"),  # it assumes roles, before any other call
    ("trueup.scan.", "scanner"),
    ("trueup.service.events", "scanner"),
    ("trueup.service.canary", "remediator"),
    ("trueup.aws.tags.", "tag-worker"),
    ("trueup.aws.sqs_queue", "tag-worker"),
    ("trueup.tags.", "tag-worker"),
    ("trueup.aws.children.writes", "remediator"),
    ("trueup.sources.cloudformation.change_sets", "remediator"),
    ("trueup.sources.cloudformation.patch", "remediator"),
)
_MODULES_ACTIONS = Path(__file__).parents[2] / "deploy/tag-worker/account/actions.json"
_allowed = set()


@contextmanager
def logging_calls(log):
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(_PLUGIN)
        patch.setenv("PYTHONPATH", str(_PLUGIN), prepend=os.pathsep)
        patch.setenv("BOTOCORE_EXPERIMENTAL__PLUGINS", "log=trueup_call_log")
        patch.setenv(LOG, str(log))
        with log.open() as lines:
            yield lines


def calls_in(lines):
    """Each as the role that must be allowed it, and its IAM action."""
    calls = set()
    for line in set(lines):
        if line.endswith("\n") and line.count(" ") == 2:  # a server may be in mid-write
            service, call, callers = line.split(" ")
            roles = (role for module, role in _ROLES if module in callers)
            calls.add((next(roles, "scanner"), action_for(service, call)))
    return calls


def action_for(service, call):
    if service == "apigateway":  # its actions are the verbs of HTTP
        call = next((verb for start, verb in _HTTP_VERBS.items() if call.startswith(start)), call)
    action = f"{_SERVICES.get(service, service)}:{call}"
    return _ACTIONS.get(action, action)


def not_allowed(calls):
    new = {call for call in calls if call[1] not in _NEEDS_NO_RIGHT} - _allowed
    for role in {role for role, _ in new}:
        actions = [action for name, action in new if name == role]
        asked = [request(role, a, _RESOURCES.get(a.split(":")[0], "*")) for a in actions]
        verdicts = zip(actions, judge(asked, _policies()[role], validate=False), strict=True)
        _allowed.update((role, action) for action, verdict in verdicts if verdict == ALLOWED)
    return sorted(new - _allowed)


@cache
def _policies():
    stack = ManagedResource(Claim(f"stack:{ACCOUNT}/eu-west-1/a", "Topic", "AWS::SNS::Topic", None))
    estate = ManagedEstate(set(TYPES), [stack], backends=[("aws_dynamodb_table", "locks")])
    made = iam_policies(estate, roles_of(EVERY_FEATURE), EVERY_FEATURE)

    def of(role):
        return [d.body for d in made.documents if d.name.startswith(f"trueup-{role}")]

    # What deploy/tag-worker grants on its own queues and table.
    granted = json.loads(_MODULES_ACTIONS.read_text())
    own = [*granted["queue"], *granted["table"], *granted["metrics"]]
    by_module = policy([{"Effect": "Allow", "Action": own, "Resource": "*"}])
    return {
        "scanner": of("scanner"),
        "remediator": of("scanner") + of("remediator"),
        "tag-worker": [*of("tag-worker"), by_module],
    }
