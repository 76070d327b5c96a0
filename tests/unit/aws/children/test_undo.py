"""Hold each family against its API model: no field that a read returns is lost in silence.

An answer with every field set is made from the model, and read as a removal reads it. Each field
is then restored, is read-only, or makes `irreversible` object. The tables pin the last two.
"""

import json
import re
from itertools import count
from types import SimpleNamespace

import pytest

from tests.support.families.answers import faults_of_call, operation_named
from trueup.aws.children.snapshots import differences, take_snapshots
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.undo import fields_not_in, without_fields
from trueup.aws.services import FAMILIES
from trueup.demo.lab import ACCOUNT

FUNCTION = f"arn:aws:lambda:eu-west-1:{ACCOUNT}:function:parent"
STATEMENT = {"Sid": "one", "Effect": "Allow", "Principal": "*", "Action": "a:B"}
POLICY = json.dumps({"Statement": [STATEMENT]})
PARENTS = {
    "access_policy": "cluster:arn:role",
    "layer_permission": "arn:aws:lambda:r:1:layer:name:1",
    "secret_version": "arn:secret|declared",
    "transfer_key": "server/user",
    "artifact_domain_policy": "arn:aws:codeartifact:r:1:domain/one",
    "artifact_repository_policy": "arn:aws:codeartifact:r:1:repository/one/two",
}
# What a filter looks at, what must parse, and what would make a family's own `lossy` true.
# fmt: off
VALUES = {
    **dict.fromkeys(("Policy", "policyText", "ResourcePolicy", "InlinePolicy", "document",
                     "AccessPolicies", "lifecyclePolicyText", "RedrivePolicy"), POLICY),
    "IsDefault": False, "Main": False, "FunctionArn": FUNCTION,
    "DestinationStatus": "ACTIVE", "AttributeName": "restore", "status": "ASSOCIATED",
    "createdAt": "2026-01-01T00:00:00+00:00",
}
OWN_VALUES = {
    "access_entry": {"associatedAccessPolicies": []},
    "access_point": {"Policy": None},
    "api_method": {"methodIntegration": None},
    "api_route": {"RouteResponseSelectionExpression": None},
    "api_stage": dict.fromkeys(("variables", "methodSettings", "accessLogSettings", "webAclArn")),
    "http_api_stage": dict.fromkeys(("StageVariables", "RouteSettings", "AccessLogSettings")),
    "listener": {"Rules": [], "AuthenticateOidcConfig": None},
    "listener_rule": {"AuthenticateOidcConfig": None, "Values": None, "Priority": "7"},
    "queue_redrive": {"Attributes": {"RedrivePolicy": POLICY}},
    "route": {"RouteTableId": "parent"},
    "route_table_association": {"RouteTableId": "parent"},
    "security_group_rule": {
        "GroupId": "parent", "IpProtocol": "tcp", "CidrIpv6": None, "PrefixListId": None,
        "ReferencedGroupInfo": None},
    "network_acl_entry": {"NetworkAclId": "parent", "Protocol": "6"},
    "query_log": {"HostedZoneId": "parent"},
    "secret_version": {"RotationEnabled": False, "OwningService": None,
                       "VersionIdsToStages": {"v" * 32: ["AWSCURRENT"]}},
    "snapshot_share": {"VolumeId": "parent"},
    "image_share": {"SourceInstanceId": "parent"},
    "subscription": {"SubscriptionArn": "arn:one", "Attributes": {
        "FilterPolicy": "{}", "Owner": ACCOUNT, "ReplayPolicy": "{ }"}},
    "transfer_user": {"SshPublicKeys": []},
    "user_group": {"UserName": "parent"},
    "sending_policy": {"Policies": {"one": POLICY}},
}
# The fields that an undo cannot put back, and that make `irreversible` object when they are set.
LOST = {
    "api_method": "methodResponses",
    "api_stage": "clientCertificateId",
    "build_webhook": "secret",
    "endpoint_service_principal": "Tags",
    "lambda_alias": "ProvisionedConcurrency",
    "route": "OdbNetworkArn IpAddress IgwFirewall",
    "subscription": "Attributes",  # those that Subscribe is not given, here ReplayPolicy
    "transit_route": "PrefixListId TransitGatewayRouteTableAnnouncementId",
}
# What a read that picks some fields leaves: names, progress, or what another read gives. A call's
# name stands for an answer that describes the parent.
LEFT_BY_READS = {
    "access_entry": "principalArn",
    "access_point": "Name VpcConfiguration Endpoints BucketAccountId",
    "cluster_role": "Status",
    "cluster_snapshot_share": "DescribeDBClusterSnapshots DBClusterSnapshotIdentifier",
    "db_role": "Status",
    "db_snapshot_share": "DescribeDBSnapshots DBSnapshotIdentifier",
    "kafka_policy": "CurrentVersion",
    # Either of these two settings makes `irreversible` object, whatever it holds.
    "lambda_alias": "AvailableProvisionedConcurrentExecutions "
    "AllocatedProvisionedConcurrentExecutions Status StatusReason MaximumRetryAttempts "
    "MaximumEventAgeInSeconds DestinationConfig",
    "listener": "ResourceArn",
    "listener_certificate": "DescribeListeners",
    "listener_rule": "ResourceArn",
    "permission_set_policy": "Name",
    "repository_lifecycle": "registryId",
    "secret_policy": "ARN Name PolicyName",
    "secret_rotation": "DescribeSecret",
    "share_principal": "resourceShareName associationType statusMessage external",
    "share_resource": "resourceShareName associationType statusMessage external",
    "transfer_user": "HomeDirectory HomeDirectoryType Role SshPublicKeyCount",
    "vault_policy": "BackupVaultArn",
    "zone_invitation": "Comment HostedZoneTier",
}
# fmt: on
RESTORED = [
    name
    for name, family in FAMILIES.items()
    if family.is_ever_restored
    and not family.is_switched_off
    and (isinstance(family, ApiFamily) or name in OWN_VALUES)
]


class FullApi:
    """Answers each call with every field of its model set, each to a value of its own."""

    account = ACCOUNT

    def __init__(self, family):
        self._values = VALUES | OWN_VALUES.get(family, {})
        self._numbers = count(1000)
        self.answered = {}

    def pages(self, service, operation, **arguments):
        if operation not in self.answered:
            shape = operation_named(service, operation).output_shape
            self.answered[operation] = self._sample(shape, ())
        yield self.answered[operation]

    def _sample(self, shape, above):
        if shape.type_name == "structure":
            fields = {
                name: self._values[name]
                if name in self._values
                else self._sample(member, (*above, shape))
                for name, member in shape.members.items()
                if shape.name not in [one.name for one in above]
            }
            return {name: value for name, value in fields.items() if value is not None}
        if shape.type_name == "list":
            return [self._sample(shape.member, above)]
        if shape.type_name == "map":
            return {f"key{next(self._numbers)}": self._sample(shape.value, above)}
        if shape.type_name == "boolean":
            return True
        number = next(self._numbers)
        if shape.type_name in ("integer", "long", "double", "float"):
            return number
        return f"{number}-01-01T00:00:00" if shape.type_name == "timestamp" else f"text{number}"

    def once_for_region(self, read):
        return read(self)

    once_for_account = once_for_region


def snapshot_of(name, api):
    reader = SimpleNamespace(api=lambda *_: api, children=lambda *_: [])
    child, *_ = FAMILIES[name].read(api, PARENTS.get(name, "parent"))
    return take_snapshots(reader, child, ACCOUNT, "eu-west-1")[0]


@pytest.mark.parametrize("name", RESTORED)
def test_each_field_is_restored_or_read_only_or_objected_to(name):
    family = FAMILIES[name]
    snapshot = snapshot_of(name, FullApi(name))
    assert family.can_restore(snapshot.child)
    said = " ".join(snapshot.losses).removeprefix("`undo` could not put back its ")
    assert " ".join(re.findall(r"\w+", said.replace(" and ", " "))) == LOST.get(name, "")
    call = family.restoration(snapshot.child)
    faults = faults_of_call(call) + [fault for step in call.then for fault in faults_of_call(step)]
    assert [fault for fault in faults if fault.startswith(("Unknown", "Invalid type"))] == []


def item_fields(shape, expression):
    """The fields of the items that an expression starts from, and what it goes on to say."""
    plain = re.sub(r"\[[^][]*\]", "", expression)
    path = re.match(r"(\w+(\.|$))*", plain)[0]
    for name in filter(None, path.split(".")):
        shape = shape.members[name]
        while shape.type_name == "list":
            shape = shape.member
    return list(getattr(shape, "members", ())), plain.removeprefix(path)


@pytest.mark.parametrize("name", [n for n in RESTORED if isinstance(FAMILIES[n], ApiFamily)])
def test_a_read_that_picks_some_fields_drops_none_of_the_childs_own(name):
    family = FAMILIES[name]
    dropped = []
    for read in (*family.reads, *family.saves):
        shape = operation_named(family.service, read.name).output_shape
        fields, rest = item_fields(shape, read.items)
        if "{" in rest and "merge(@" not in rest:
            unused = {field: 1 for field in fields if not re.search(rf"\b{field}\b", read.items)}
            kept = without_fields(unused, f"{family.read_only} {family.new_ids}".split())
            kept = [field for field in kept if not re.search("(?i)token|marker|truncated", field)]
            dropped += [read.name] if len(kept) > 6 else kept
    assert set(dropped) <= set(LEFT_BY_READS.get(name, "").split())


def test_a_field_that_aws_adds_later_is_reported_as_lost():
    answer = {"Name": "a", "Retries": 3, "IsNew": True, "Unset": False, "Rules": [{"Days": 3}]}
    arguments = [{"Label": "a", "Retries": 3, "Enabled": True}]
    assert fields_not_in(answer, arguments) == ["IsNew", "Rules"]


def test_a_listener_gets_back_its_certificates_attributes_and_tags():
    api = FullApi("listener")
    call = FAMILIES["listener"].restoration(snapshot_of("listener", api).child)
    certificates, attributes = (step.arguments for step in call.then)
    (other,) = api.answered["describe_listener_certificates"]["Certificates"]
    assert certificates == {"Certificates": [{"CertificateArn": other["CertificateArn"]}]}
    assert attributes == api.answered["describe_listener_attributes"]
    assert call.arguments["Tags"] == api.answered["describe_tags"]["TagDescriptions"][0]["Tags"]


def test_a_rotation_is_given_its_schedule_or_its_days_and_never_both():
    family = FAMILIES["secret_rotation"]
    child = snapshot_of("secret_rotation", FullApi("secret_rotation")).child
    assert set(family.restoration(child).arguments["RotationRules"]) == {
        *("ScheduleExpression", "Duration")
    }
    by_days = family.child("secret", "rotation", {"RotationRules": {"AutomaticallyAfterDays": 7}})
    assert family.restoration(by_days).arguments["RotationRules"] == {"AutomaticallyAfterDays": 7}


@pytest.mark.parametrize(
    ("protocol", "endpoint", "comes_back"),
    [
        ("sqs", f"arn:aws:sqs:eu-west-1:{ACCOUNT}:own", True),
        ("sms", "+15555550100", True),
        ("sqs", "arn:aws:sqs:eu-west-1:999988887777:theirs", False),
        ("email", "a@a.example", False),
        ("https", "https://a.example/", False),
    ],
)
def test_a_subscription_that_needs_confirming_cannot_be_put_back(protocol, endpoint, comes_back):
    listed = {"Protocol": protocol, "Endpoint": endpoint}
    listed["SubscriptionArn"] = f"arn:aws:sns:eu-west-1:{ACCOUNT}:topic:1"
    family = FAMILIES["subscription"]
    assert family.can_restore(family.child("topic", "subscription", listed)) is comes_back


def test_only_what_aws_does_not_set_itself_counts_as_a_difference():
    saved = {"GrantId": "1", "CreationDate": "then", "Operations": ["Sign", "Verify"], "Name": "a"}
    live = {"GrantId": "2", "CreationDate": "now", "Operations": ["Verify", "Sign"]}
    assert differences(FAMILIES["kms_grant"], saved, live) == {"Name": ("a", None)}
