"""The accounts, the state bucket and the stacks, with the AWS calls that read and change them."""

import hashlib
import io
import json
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import NamedTuple

from botocore.exceptions import ClientError

ACCOUNTS = ("111122223333", "444455556666")
REGIONS = ("eu-west-1", "us-east-2")
BUCKET = "states"
ROLE = "app"
REPOSITORY = "shop"
PUBLIC = "*"
PRIVATE = "arn:aws:iam::111122223333:root"


class Slot(NamedTuple):
    """Where one child can hang: a repository's policy, or one policy's attachment to a role."""

    account: str
    region: str | None  # None on a role
    policy_arn: str | None = None


def policy_text(principal):
    allowed = {"Effect": "Allow", "Principal": {"AWS": principal}, "Action": "ecr:BatchGetImage"}
    return json.dumps({"Version": "2012-10-17", "Statement": [allowed]})


class Cloud:
    def __init__(self):
        self.children = {}  # by slot: a repository policy's principal, or True for an attachment
        self.objects = {}  # the bucket's, by key
        self.stacks = {}  # by account and region: the slot that its stack fills
        self.denies_listing = False


def _error(code):
    return ClientError({"Error": {"Code": code, "Message": code}}, "Call")


class Client:
    """Stands in for boto's client of any service. A call that is not here finds nothing."""

    def __init__(self, cloud, account, region):
        self._cloud, self._account, self._region = cloud, account, region
        model = SimpleNamespace(service_name="model")
        self.meta = SimpleNamespace(region_name=region, service_model=model)

    def can_paginate(self, operation):
        return False

    def __getattr__(self, operation):
        if not operation.startswith(("get_", "list_", "describe_")):
            raise AttributeError(operation)
        return lambda **_: {}

    def get_repository_policy(self, repositoryName):
        principal = self._cloud.children.get(Slot(self._account, self._region))
        if principal is None:
            raise _error("RepositoryPolicyNotFoundException")
        return {"policyText": policy_text(principal)}

    def delete_repository_policy(self, repositoryName):
        del self._cloud.children[Slot(self._account, self._region)]

    def get_account_authorization_details(self, **_):
        attached = [{"PolicyArn": arn} for arn in attached_in(self._cloud, self._account)]
        return {"RoleDetailList": [{"RoleName": ROLE, "AttachedManagedPolicies": attached}]}

    def detach_role_policy(self, RoleName, PolicyArn):
        del self._cloud.children[Slot(self._account, None, PolicyArn)]

    def list_objects_v2(self, Bucket, Prefix):
        if self._cloud.denies_listing:
            raise _error("AccessDenied")
        listed = [
            {"Key": key, "ETag": hashlib.sha256(body).hexdigest(), "Size": len(body)}
            | {"LastModified": datetime.now(UTC)}
            for key, body in self._cloud.objects.items()
            if key.startswith(Prefix)
        ]
        return {"Contents": listed}

    def get_object(self, Bucket, Key, **_):
        if Key not in self._cloud.objects:
            raise _error("NoSuchKey")
        body = self._cloud.objects[Key]
        return {"Body": io.BytesIO(body), "ContentLength": len(body)}

    def describe_stacks(self, **_):
        stack = {"StackName": "extra", "StackId": "extra", "StackStatus": "CREATE_COMPLETE"}
        stack["CreationTime"] = datetime.now(UTC)
        return {"Stacks": [stack] if (self._account, self._region) in self._cloud.stacks else []}

    def list_stack_resources(self, **_):
        policy = {
            "LogicalResourceId": "Policy",
            "PhysicalResourceId": self._cloud.stacks[self._account, self._region].policy_arn,
            "ResourceType": "AWS::IAM::ManagedPolicy",
            "ResourceStatus": "CREATE_COMPLETE",
        }
        return {"StackResourceSummaries": [policy]}

    def get_template(self, **_):
        policy = {"Type": "AWS::IAM::ManagedPolicy", "Properties": {"Roles": [ROLE]}}
        return {"TemplateBody": {"Resources": {"Policy": policy}}}


def attached_in(cloud, account):
    return sorted(s.policy_arn for s in cloud.children if s.account == account and s.policy_arn)
