"""Families that the emulator lacks, on answers that are written from AWS's API models."""

import json
import re

import pytest

from tests.support.families.answers import CannedApi, faults_of_call
from tests.support.families.by_hand import ADDERS, OTHER, ROLE, STRANGER, STREAM, shared
from trueup.aws.children.keys import declarations_of, declared_children
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.services import FAMILIES
from trueup.demo.lab import ACCOUNT
from trueup.diff.mask import mask_value
from trueup.model.drift.finding import Risk

POLICY = shared("*")
WHEN = "2026-01-01T00:00:00+00:00"
LATER = "2026-02-01T00:00:00+00:00"
SERVER = "s-" + "1" * 17
PERMISSION_SET = "arn:aws:sso:::permissionSet/ssoins-1/ps-1,arn:aws:sso:::instance/ssoins-1"
SHARE = f"arn:aws:ram:eu-west-1:{ACCOUNT}:resource-share/1"
ARTIFACTS = f"arn:aws:codeartifact:eu-west-1:{ACCOUNT}:"
SECRET = f"arn:aws:secretsmanager:eu-west-1:{ACCOUNT}:secret:db-AbCdEf"


# fmt: off
def entry(**fields):
    return {
        "describe_cluster": {"cluster": {"createdAt": WHEN}},
        "list_access_entries": {"accessEntries": [ROLE]},
        "describe_access_entry": {"accessEntry": {
            "principalArn": ROLE, "type": "STANDARD", "createdAt": LATER, **fields}},
        "list_associated_access_policies": {"associatedAccessPolicies": []},
    }


def association(entity):
    return {"get_resource_share_associations": {"resourceShareAssociations": [
        {"associatedEntity": entity, "status": "ASSOCIATED"},
        {"associatedEntity": "gone", "status": "DISASSOCIATED"}]}}


# For each family: a parent, AWS's answers, and what the provider adds to the state on import.
CASES = {
    "access_entry": ("app", entry(), {}),
    "access_policy": (f"app:{ROLE}", {"list_associated_access_policies": {
        "associatedAccessPolicies": [{"policyArn": "arn:aws:eks::aws:cluster-access-policy/Admin",
                                      "accessScope": {"type": "cluster"}}]}}, {}),
    "pod_identity": ("app", {
        "list_pod_identity_associations": {"associations": [{"associationId": "a-1"}]},
        "describe_pod_identity_association": {"association": {
            "namespace": "shop", "serviceAccount": "web", "roleArn": ROLE}}}, {}),
    "service_credential": ("ci", {"list_service_specific_credentials": {
        "ServiceSpecificCredentials": [{
            "Status": "Active", "ServiceName": "codecommit.amazonaws.com", "CreateDate": WHEN,
            "ServiceSpecificCredentialId": "ACCA" + "1" * 17}]}},
        {"service_specific_credential_id": "ACCA" + "1" * 17}),
    "permission_set_policy": (PERMISSION_SET, {"list_managed_policies_in_permission_set": {
        "AttachedManagedPolicies": [{"Arn": "arn:aws:iam::aws:policy/AdministratorAccess"}]}}, {}),
    "permission_set_inline_policy": (
        PERMISSION_SET, {"get_inline_policy_for_permission_set": {"InlinePolicy": POLICY}}, {}),
    "account_assignment": (PERMISSION_SET, {
        "list_accounts_for_provisioned_permission_set": {"AccountIds": [OTHER]},
        "list_account_assignments": {"AccountAssignments": [
            {"AccountId": OTHER, "PrincipalType": "USER", "PrincipalId": "u-1"}]}}, {}),
    "share_principal": (SHARE, association(OTHER), {}),
    "share_resource": (SHARE, association(STREAM), {}),
    "transfer_user": (SERVER, {
        "list_users": {"Users": [{"UserName": "vendor"}]},
        "describe_user": {"User": {"UserName": "vendor", "Role": ROLE, "Tags": []}}}, {}),
    "transfer_key": (f"{SERVER}/vendor", {"describe_user": {"User": {"SshPublicKeys": [
        {"SshPublicKeyId": "key-" + "1" * 17, "SshPublicKeyBody": "ssh-rsa " + "A" * 40}]}}}, {}),
    "vault_policy": ("vault", {"get_backup_vault_access_policy": {"Policy": POLICY}}, {}),
    "kafka_policy": (STREAM, {"get_cluster_policy": {"Policy": POLICY}}, {}),
    "authority_policy": (STREAM, {"get_policy": {"Policy": POLICY}}, {}),
    "domain_policy": (
        "search", {"describe_domain": {"DomainStatus": {"AccessPolicies": POLICY}}}, {}),
    "artifact_domain_policy": (
        f"{ARTIFACTS}domain/acme",
        {"get_domain_permissions_policy": {"policy": {"document": POLICY}}},
        {"resource_arn": f"{ARTIFACTS}domain/acme"}),
    "artifact_repository_policy": (
        f"{ARTIFACTS}repository/acme/npm",
        {"get_repository_permissions_policy": {"policy": {"document": POLICY}}},
        {"resource_arn": f"{ARTIFACTS}repository/acme/npm"}),
    "file_system_replication": ("fs-1", {"describe_replication_configurations": {"Replications": [
        {"SourceFileSystemId": "fs-1", "Destinations": [
            {"FileSystemId": "fs-2", "Region": "us-east-1"}]}]}}, {}),
    "table_streaming": ("orders", {"describe_kinesis_streaming_destination": {
        "KinesisDataStreamDestinations": [{"StreamArn": STREAM, "DestinationStatus": "ACTIVE"}]}},
        {}),
    "snapshot_copy": ("warehouse", {"describe_clusters": {"Clusters": [
        {"ClusterSnapshotCopyStatus": {"DestinationRegion": "us-east-1"}}]}}, {}),
    "build_webhook": ("build", {"batch_get_projects": {"projects": [{"webhook": {
        "filterGroups": [[{"type": "EVENT", "pattern": "PUSH"}]]}}]}}, {}),
    "secret_rotation": (SECRET, {"describe_secret": {
        "RotationEnabled": True, "RotationLambdaARN": ROLE,
        "RotationRules": {"AutomaticallyAfterDays": 1}}}, {}),
    "zone_invitation": ("Z1", {
        "get_hosted_zone": {"HostedZone": {"Config": {"PrivateZone": True}}},
        "list_vpc_association_authorizations": {
            "VPCs": [{"VPCId": "vpc-1", "VPCRegion": "eu-west-1"}]}}, {}),
    "client_vpn_rule": ("cvpn-endpoint-1", {"describe_client_vpn_authorization_rules": {
        "AuthorizationRules": [{"DestinationCidr": "10.0.0.0/8", "AccessAll": True, "GroupId": "",
                                "Status": {"Code": "active"}}]}}, {}),
    "endpoint_service_principal": ("vpce-svc-1", {"describe_vpc_endpoint_service_permissions": {
        "AllowedPrincipals": [{"Principal": "*"}]}}, {}),
    "listener_certificate": ("listener", {
        "describe_listeners": {"Listeners": [{"Certificates": [{"CertificateArn": "own"}]}]},
        "describe_listener_certificates": {"Certificates": [
            {"CertificateArn": "own", "IsDefault": True},
            {"CertificateArn": "own", "IsDefault": False},
            {"CertificateArn": "theirs", "IsDefault": False}]}}, {}),
}


def grant(grantee, **fields):
    return {"list_grants": {"Grants": [{
        "GrantId": "1", "GranteePrincipal": grantee, "Operations": ["Decrypt"],
        "IssuingAccount": f"arn:aws:iam::{ACCOUNT}:root", **fields}]}}


def records(*listed):
    return {"list_resource_record_sets": {"ResourceRecordSets": [
        {"Name": name, "Type": kind, "ResourceRecords": [{"Value": value}]}
        for name, kind, value in (("a.example.", "SOA", "ns"), *listed)]}}


OWN_CONTEXT = {"Constraints": {"EncryptionContextSubset": {"aws:ebs:id": "vol-1"}}}
BUILT_IN = [
    ("kms_grant", grant("rds.eu-west-1.amazonaws.com"), 0),
    ("kms_grant", grant(f"arn:aws:sts::{ACCOUNT}:assumed-role/app/i-1", **OWN_CONTEXT), 0),
    ("kms_grant", grant(ROLE), 1),
    ("kms_grant", grant(STRANGER, RetiringPrincipal="ec2.amazonaws.com", **OWN_CONTEXT), 1),
    ("dns_record", records(("a.example.", "NS", "ns")), 0),
    ("dns_record", records(("sub.a.example.", "NS", "theirs")), 1),
    ("dns_record", records(("_1.a.example.", "CNAME", "_2.x.acm-validations.aws.")), 0),
    ("dns_record", records(
        ("app.a.example.", "A", "192.0.2.1"),
        ("a-app.a.example.", "TXT", '"heritage=external-dns,external-dns/owner=x"')), 0),
    ("access_entry", entry(type="EC2_LINUX"), 1),
    ("kms_grant", grant(ROLE, RetiringPrincipal="ec2.amazonaws.com"), 1),
    ("kms_grant", grant(f"arn:aws:iam::{ACCOUNT}:user/lee", **OWN_CONTEXT), 1),
    ("dns_record", records(("_acme-challenge.a.example.", "TXT", f'"{"a" * 43}"')), 0),
    ("dns_record", records(("_acme-challenge.a.example.", "TXT", '"anything"')), 1),
    ("access_entry", entry(createdAt=WHEN), 0),
]
# fmt: on


def test_every_family_is_tried_here_or_on_the_emulator():
    assert sorted([*CASES, *ADDERS]) == sorted(FAMILIES)


@pytest.mark.parametrize("name", CASES)
def test_a_child_is_read_removed_restored_and_declared(name):
    family = FAMILIES[name]
    parent, answers, imported = CASES[name]
    (child,) = family.read(CannedApi(**answers), parent)
    assert not family.is_default(child.value)
    assert mask_value(child.value, "aws_any", (child.attribute,)) == child.value
    assert faults_of_call(family.removal(child)) == []
    if family.can_restore(child):
        assert faults_of_call(family.restoration(child)) == []
    state = family.arguments(child, parent) | imported
    declared = declared_children(family.resource_type, json.loads(json.dumps(state)))
    assert {(c.parent, c.key) for c in declared if c.family == name} & declarations_of(child)


@pytest.mark.parametrize(("name", "answers", "by_hand"), BUILT_IN)
def test_what_aws_or_a_controller_adds_is_told_from_what_a_person_adds(name, answers, by_hand):
    family = FAMILIES[name]
    children = family.read(CannedApi(**answers), "parent")
    assert children
    assert sum(not family.is_default(child.value) for child in children) == by_hand


def test_a_permission_for_anyone_is_public_only_without_a_condition():
    statement = {"Sid": "a", "Effect": "Allow", "Principal": "*", "Action": "lambda:InvokeFunction"}
    limited = statement | {"Condition": {"StringEquals": {"aws:PrincipalOrgID": "o-1234567890"}}}
    api = CannedApi(get_policy={"Policy": json.dumps({"Statement": [statement, limited]})})
    children = FAMILIES["lambda_permission"].read(api, "thumbs:live")
    assert [child.risk for child in children] == [Risk.PUBLIC, Risk.ACCESS]
    put_back = FAMILIES["lambda_permission"].restoration(children[1]).arguments
    assert (put_back["Qualifier"], put_back["PrincipalOrgID"]) == ("live", "o-1234567890")


@pytest.mark.parametrize(
    ("resource", "parents"),
    [
        ("{}", ["thumbs"]),
        ("{}:$LATEST", ["thumbs"]),
        ("{}:live", ["thumbs:live"]),
        ("{}:*", ["thumbs", "thumbs:live"]),
        (["{}", "{}:live"], ["thumbs", "thumbs:live"]),
    ],
)
def test_a_permission_belongs_to_the_function_or_alias_that_it_names(resource, parents):
    statement = {"Sid": "a", "Effect": "Allow", "Principal": "*", "Action": "lambda:InvokeFunction"}
    policy = json.dumps({"Statement": [statement | {"Resource": resource}]})
    arn = "arn:aws:lambda:eu-west-1:111122223333:function:thumbs"
    api = CannedApi(get_policy={"Policy": policy.replace("{}", arn)})
    family = FAMILIES["lambda_permission"]
    assert [parent for parent in ("thumbs", "thumbs:live") if family.read(api, parent)] == parents


def test_an_address_with_a_token_is_in_no_key_label_or_unmasked_value():
    token = "a1" * 16
    listed = {"SubscriptionArn": "arn:1", "Protocol": "https"}
    listed["Endpoint"] = f"https://pager.example/{token}/enqueue"
    api = CannedApi(list_subscriptions_by_topic={"Subscriptions": [listed]})
    (child,) = FAMILIES["subscription"].read(api, "topic")
    assert token not in str([child.key, child.label, mask_value(child.value, "aws_sns_topic")])


def test_the_call_that_puts_a_child_back_counts_as_one_that_adds_it():
    declared = [family for family in FAMILIES.values() if isinstance(family, ApiFamily)]
    assert [
        f.name for f in declared if f.restore and not re.match(f.added_by, f.restore.name)
    ] == []
