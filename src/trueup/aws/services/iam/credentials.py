"""The ways in which a user can sign in, and the groups that no code holds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import (
    Declaration,
    ReadApi,
    Translation,
    Values,
    declared_by_attributes,
)
from trueup.aws.services.iam.children import GroupMember, policies_of_group, read_identities
from trueup.model.drift.finding import Child, Risk

_ACTIVE = "Status == 'Active' && @"
_OFF = "Status: 'Inactive'"
_ON = "Status: 'Active'"


class _AccessKeys(ApiFamily):
    """A key's id is masked in values, so only the child's key holds it."""

    def child(self, parent: str, attribute: str, item: Values) -> Child:
        made = super().child(parent, attribute, item)
        value = {"Status": item["Status"], "CreateDate": item["CreateDate"]}
        return replace(made, value=value)

    def quotes(self, child: Child) -> list[str]:
        return [child.key]


class _UnmanagedGroups(ApiFamily):
    """A membership of a group that code holds is that group's child instead."""

    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        user = api.once_for_account(read_identities).details.get(("user", parent), {})
        return ({"GroupName": name} for name in user.get("GroupList", ()))

    def policies_of(self, api: ReadApi, child: Child) -> list[Any]:
        return policies_of_group(api, child.key)

    def claim(self, child: Child) -> tuple[str, str]:
        return f"group/{child.key}", child.parent

    def declarations(self) -> Mapping[str, Declaration]:
        of_groups = {**GroupMember().declarations(), "aws_iam_group": declared_by_attributes("id")}
        return {name: partial(_on_groups, declared) for name, declared in of_groups.items()}

    def translations(self) -> Mapping[str, Translation]:
        of_group = {"AWS::IAM::Group": lambda given: [("aws_iam_group", given)]}
        return {**GroupMember().translations(), **of_group}


def _on_groups(declared: Declaration, values: Values) -> Iterator[tuple[str, str]]:
    """A group may have the same name as a user."""
    return ((f"group/{group}", user) for group, user in declared(values))


ACCESS_KEY = _AccessKeys(
    "access_key",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_access_key",
    parent=Link("UserName", "user"),
    reads=(Read("ListAccessKeys", "AccessKeyMetadata"),),
    where=_ACTIVE,
    key={"id": "AccessKeyId"},
    cloudformation={"AWS::IAM::AccessKey": "{user: user_name}"},
    attribute="active_keys",
    label="active access key ending in {match(AccessKeyId, '.?.?.?.$')}",
    reset="deactivate it",
    remove=Call("UpdateAccessKey", f"{{AccessKeyId: key, {_OFF}}}"),
    restore=Call("UpdateAccessKey", f"{{AccessKeyId: key, {_ON}}}"),
    calls="(Create|Update)AccessKey$",
    written={},
    imported_as="{key}",
    is_switched_off=True,
)
LOGIN_PROFILE = ApiFamily(
    "login_profile",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_user_login_profile",
    parent=Link("UserName", "user"),
    reads=(Read("GetLoginProfile", "LoginProfile.{CreateDate: CreateDate}"),),
    cloudformation={"AWS::IAM::User": "login_profile && {user: id}"},
    label="console password",
    remove=Call("DeleteLoginProfile"),
    restore=None,
    calls="CreateLoginProfile$",
    set_only_once=("password_length", "password_reset_required", "pgp_key"),
    written={},
    imported_as="{parent}",
    exposes="has a console password",
)
SSH_KEY = ApiFamily(
    "ssh_key",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_user_ssh_key",
    parent=Link("UserName", "username"),
    reads=(
        Read("ListSSHPublicKeys", "SSHPublicKeys[?Status == 'Active']"),
        Read("GetSSHPublicKey", "SSHPublicKey", given="{Encoding: 'SSH'}"),
    ),
    key={"ssh_public_key_id": "SSHPublicKeyId"},
    also_declared_by={"aws_iam_ssh_key": None},
    label="SSH key {SSHPublicKeyId}",
    reset="deactivate it",
    remove=Call("UpdateSSHPublicKey", f"{{{_OFF}}}"),
    restore=Call("UpdateSSHPublicKey", f"{{{_ON}}}"),
    calls="(Upload|Update)SSHPublicKey$",
    written={"encoding": "'SSH'", "public_key": "SSHPublicKeyBody"},
    imported_as="{parent}:{SSHPublicKeyId}:SSH",
    is_switched_off=True,
)
SIGNING_CERTIFICATE = ApiFamily(
    "signing_certificate",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_signing_certificate",
    parent=Link("UserName", "user_name"),
    reads=(Read("ListSigningCertificates", "Certificates"),),
    where=_ACTIVE,
    key=fields("CertificateId"),
    label="signing certificate {CertificateId}",
    reset="deactivate it",
    remove=Call("UpdateSigningCertificate", f"{{{_OFF}}}"),
    restore=Call("UpdateSigningCertificate", f"{{{_ON}}}"),
    calls="(Upload|Update)SigningCertificate$",
    written=fields("CertificateBody"),
    imported_as="{CertificateId}:{parent}",
    is_switched_off=True,
)
SERVICE_CREDENTIAL = ApiFamily(
    "service_credential",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_service_specific_credential",
    parent=Link("UserName", "user_name"),
    reads=(Read("ListServiceSpecificCredentials", "ServiceSpecificCredentials"),),
    where="Status == 'Active' && {ServiceName: ServiceName, CreateDate: CreateDate,"
    " ServiceSpecificCredentialId: ServiceSpecificCredentialId}",
    key=fields("ServiceSpecificCredentialId"),
    attribute="service_sign_ins",
    label="sign-in for {ServiceName}",
    reset="deactivate it",
    remove=Call("UpdateServiceSpecificCredential", f"{{{_OFF}}}"),
    restore=Call("UpdateServiceSpecificCredential", f"{{{_ON}}}"),
    calls="(Create|Update)ServiceSpecificCredential$",
    written=fields("ServiceName"),
    imported_as="{ServiceName}:{parent}:{ServiceSpecificCredentialId}",
    is_switched_off=True,
)
UNMANAGED_GROUP = _UnmanagedGroups(
    "user_group",
    risk=Risk.ACCESS,
    service="iam",
    resource_type="aws_iam_user_group_membership",
    parent=Link("UserName", "user"),
    reads=(Read("GetAccountAuthorizationDetails"),),
    key=fields("GroupName"),
    label="member of group {GroupName}",
    remove=Call("RemoveUserFromGroup"),
    restore=Call("AddUserToGroup"),
    written={"groups": "[GroupName]"},
    imported_as="{parent}/{GroupName}",
)

OF_A_USER = (
    ACCESS_KEY,
    LOGIN_PROFILE,
    SSH_KEY,
    SIGNING_CERTIFICATE,
    SERVICE_CREDENTIAL,
    UNMANAGED_GROUP,
)
