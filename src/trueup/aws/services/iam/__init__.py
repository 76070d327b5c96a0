"""IAM."""

from typing import Any

from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    BulkRead,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.aws.services.iam import credentials, unmanaged
from trueup.aws.services.iam.children import GroupMember, InlinePolicy, PolicyAttachment
from trueup.model.drift.finding import Severity

_ADMINISTRATOR = Exposure(
    "managed_policy_arns",
    f"AttachedPolicies[?contains({list(unmanaged.ADMINISTRATOR_POLICIES)}, PolicyName)].PolicyArn",
    "has administrator rights",
    Severity.CRITICAL,
)
_ADMINISTERING = Exposure("policy", "Administering", "has administrator rights", Severity.CRITICAL)
_ALL_DETAILS = "iam:GetAccountAuthorizationDetails"
_IDENTITIES = BulkRead(
    "iam",
    "get_account_authorization_details",
    arguments={"Filter": ["Role", "User", "Group", "LocalManagedPolicy"]},
    lists={
        "RoleDetailList": "RoleName",
        "UserDetailList": "UserName",
        "GroupDetailList": "GroupName",
        "Policies": "Arn",
    },
    action=_ALL_DETAILS,
    volatile=("RoleLastUsed", "AttachmentCount", "PermissionsBoundaryUsageCount"),
    is_global=True,
)


def _listing(noun: str, **settings: Any) -> Listing:
    usual: dict[str, Any] = {
        "call": f"List{noun}s",
        "items": f"{noun}s",
        "id": f"{noun}Name",
        "arn": "Arn",
        "other_ids": f"[{noun}Id]",
    }
    return Listing("iam", is_global=True, **usual | settings)


def _about(noun: str, *calls: str) -> tuple[Detail, ...]:
    return tuple(Detail(call, {f"{noun}Name": f"{noun}Name"}) for call in calls)


def _tag_calls(noun: str, argument: str, value: str) -> TagCalls:
    return TagCalls(
        "iam",
        read=f"list_{noun}_tags",
        subject={argument: value},
        found_at="Tags",
        write=f"tag_{noun}",
        tags={"Tags": PAIRS},
        blind=True,
    )


ROLE = ResourceType(
    "aws_iam_role",
    cloudformation="AWS::IAM::Role",
    children=(PolicyAttachment("role"), InlinePolicy("role")),
    listing=_listing(
        "Role",
        details=_about("Role", "ListAttachedRolePolicies", "ListRoleTags"),
        built_in={
            "a service-linked role": "starts_with(Path, '/aws-service-role/')",
            "made by IAM Identity Center": "starts_with(Path, '/aws-reserved/')",
        },
        signs={"made with the account": f"match(RoleName, '{unmanaged.ORGANIZATION_ROLE}')"},
        origin=unmanaged.role_origin,
        exposures=(
            _ADMINISTRATOR,
            _ADMINISTERING,
            Exposure(
                "assume_role_policy",
                "public(AssumeRolePolicyDocument)",
                "anyone may assume it",
                Severity.CRITICAL,
            ),
        ),
        volatile=("RoleLastUsed",),
        access={
            "assume_role_policy": "to_string(AssumeRolePolicyDocument)",
            "permissions_boundary": "Boundary",
        },
        access_read=unmanaged.rights,
        other_actions=(_ALL_DETAILS, "organizations:DescribeOrganization"),
    ),
    completed_by=_IDENTITIES,
    writes=MutatingActions(
        "iam",
        change="AttachRolePolicy DeleteRolePermissionsBoundary DeleteRolePolicy DetachRolePolicy "
        "PutRolePermissionsBoundary PutRolePolicy UpdateAssumeRolePolicy UpdateRole "
        "UpdateRoleDescription",
        delete="DeleteRole",
        tag="TagRole",
        untag="UntagRole",
    ),
    parts=("aws_iam_role_*",),
)
USER = ResourceType(
    "aws_iam_user",
    cloudformation="AWS::IAM::User",
    children=(PolicyAttachment("user"), InlinePolicy("user"), *credentials.OF_A_USER),
    listing=_listing(
        "User",
        details=_about("User", "ListAttachedUserPolicies", "ListUserTags", "ListAccessKeys"),
        exposures=(
            _ADMINISTRATOR,
            _ADMINISTERING,
            Exposure(
                "groups", "AdministratorGroups", "has administrator rights", Severity.CRITICAL
            ),
            Exposure(
                "active_keys",
                "length(AccessKeyMetadata[?Status == 'Active'] || `[]`) > `0`",
                "has an active access key",
            ),
        ),
        volatile=("PasswordLastUsed",),
        access={
            "permissions_boundary": "Boundary",
            "active_keys": "AccessKeyMetadata[?Status == 'Active']"
            ".{ends_with: match(AccessKeyId, '.?.?.?.$'), created: CreateDate}",
        },
        access_read=unmanaged.rights,
        other_actions=(_ALL_DETAILS,),
    ),
    completed_by=_IDENTITIES,
    writes=MutatingActions(
        "iam",
        change="AttachUserPolicy DeleteUserPermissionsBoundary DeleteUserPolicy DetachUserPolicy "
        "PutUserPermissionsBoundary PutUserPolicy UpdateUser",
        delete="DeleteUser",
        tag="TagUser",
        untag="UntagUser",
    ),
    parts=("aws_iam_user_policy", "aws_iam_user_policy_attachment"),
)
GROUP = ResourceType(
    "aws_iam_group",
    cloudformation="AWS::IAM::Group",
    children=(PolicyAttachment("group"), InlinePolicy("group"), GroupMember()),
    listing=_listing(
        "Group",
        details=_about("Group", "ListAttachedGroupPolicies"),
        exposures=(_ADMINISTRATOR, _ADMINISTERING),
        access_read=unmanaged.rights,
        other_actions=(_ALL_DETAILS,),
    ),
    completed_by=_IDENTITIES,
    writes=MutatingActions(
        "iam",
        change="AddUserToGroup AttachGroupPolicy DeleteGroupPolicy DetachGroupPolicy "
        "PutGroupPolicy RemoveUserFromGroup UpdateGroup",
        delete="DeleteGroup",
        tag="",
        untag="",
        by_name="arn:aws:iam::{account}:group/{id}",
    ),
    parts=("aws_iam_group_*", "aws_iam_user_group_membership"),
)
POLICY = ResourceType(
    "aws_iam_policy",
    cloudformation="AWS::IAM::ManagedPolicy",
    listing=_listing(
        "Policy",
        call="ListPolicies",
        items="Policies",
        id="Arn",
        name="PolicyName",
        arguments={"Scope": "Local"},
        volatile=("AttachmentCount", "PermissionsBoundaryUsageCount"),
        created_by=("CreatePolicy",),
        access={"policy": "Document && to_string(Document)"},
        access_read=unmanaged.policy_document,
        other_actions=(_ALL_DETAILS,),
        exposures=(
            Exposure("policy", "Administering", "grants administrator rights", Severity.CRITICAL),
        ),
    ),
    partly_shown_by=_IDENTITIES,  # it shows a policy's text, but not its tags
    writes=MutatingActions(
        "iam",
        change="CreatePolicyVersion DeletePolicyVersion SetDefaultPolicyVersion",
        delete="DeletePolicy",
        tag="TagPolicy",
        untag="UntagPolicy",
    ),
)
INSTANCE_PROFILE = ResourceType(
    "aws_iam_instance_profile",
    cloudformation="AWS::IAM::InstanceProfile",
    listing=_listing(
        "InstanceProfile",
        signs={
            "made by EKS": "starts_with(InstanceProfileName, 'eks-') && uuid(InstanceProfileName)",
            "made by Karpenter": "starts_with(Path, '/karpenter/')",
        },
        volatile=("RoleLastUsed",),
        access={"roles": "Roles[].Arn"},
    ),
    writes=MutatingActions(
        "iam",
        change="AddRoleToInstanceProfile RemoveRoleFromInstanceProfile",
        delete="DeleteInstanceProfile",
        tag="TagInstanceProfile",
        untag="UntagInstanceProfile",
    ),
)
OIDC_PROVIDER = ResourceType(
    "aws_iam_openid_connect_provider",
    cloudformation="AWS::IAM::OIDCProvider",
    also_known_as=("Custom::AWSCDKOpenIdConnectProvider",),
    listing=Listing(
        "iam",
        "ListOpenIDConnectProviders",
        "OpenIDConnectProviderList",
        id="Arn",
        arn="Arn",
        is_global=True,
        created_by=("CreateOpenIDConnectProvider",),
        exposures=(Exposure("url", "match(Arn, '/(.+)')", "lets another system sign in"),),
        access={"client_id_list": "ClientIDList", "thumbprint_list": "ThumbprintList"},
        access_details=(Detail("GetOpenIDConnectProvider", {"OpenIDConnectProviderArn": "Arn"}),),
    ),
    writes=MutatingActions(
        "iam",
        change="AddClientIDToOpenIDConnectProvider RemoveClientIDFromOpenIDConnectProvider "
        "UpdateOpenIDConnectProviderThumbprint",
        delete="DeleteOpenIDConnectProvider",
        tag="TagOpenIDConnectProvider",
        untag="UntagOpenIDConnectProvider",
    ),
)
SAML_PROVIDER = ResourceType(
    "aws_iam_saml_provider",
    cloudformation="AWS::IAM::SAMLProvider",
    listing=Listing(
        "iam",
        "ListSAMLProviders",
        "SAMLProviderList",
        id="Arn",
        arn="Arn",
        name="tail(Arn)",
        is_global=True,
        exposures=(Exposure("name", "tail(Arn)", "lets another system sign in"),),
        origin=unmanaged.saml_origin,
        other_actions=(_ALL_DETAILS,),
    ),
    writes=MutatingActions(
        "iam",
        change="UpdateSAMLProvider",
        delete="DeleteSAMLProvider",
        tag="TagSAMLProvider",
        untag="UntagSAMLProvider",
    ),
)
SERVER_CERTIFICATE = ResourceType(
    "aws_iam_server_certificate",
    cloudformation="AWS::IAM::ServerCertificate",
    listing=Listing(
        "iam",
        "ListServerCertificates",
        "ServerCertificateMetadataList",
        id="ServerCertificateName",
        arn="Arn",
        other_ids="[ServerCertificateId]",
        is_global=True,
        created_by=("UploadServerCertificate",),
    ),
    writes=MutatingActions(
        "iam",
        change="UpdateServerCertificate",
        delete="DeleteServerCertificate",
        tag="TagServerCertificate",
        untag="UntagServerCertificate",
    ),
)


SERVICE = AwsService(
    "iam",
    types=(
        ROLE,
        USER,
        GROUP,
        POLICY,
        INSTANCE_PROFILE,
        OIDC_PROVIDER,
        SAML_PROVIDER,
        SERVER_CERTIFICATE,
    ),
    provider_reads="GetGroup* GetInstanceProfile GetLoginProfile GetPolicy* GetRole* "
    "GetSSHPublicKey GetUser* List*",
    tag_actions=TagActions(
        read="ListInstanceProfileTags ListOpenIDConnectProviderTags ListPolicyTags "
        "ListRoleTags ListSAMLProviderTags ListUserTags",
        add="TagInstanceProfile TagOpenIDConnectProvider TagPolicy TagRole TagSAMLProvider TagUser",
        remove="UntagInstanceProfile UntagOpenIDConnectProvider UntagPolicy UntagRole "
        "UntagSAMLProvider UntagUser",
    ),
    tag_calls={
        "iam:instance-profile": _tag_calls("instance_profile", "InstanceProfileName", "{name}"),
        "iam:oidc-provider": _tag_calls(
            "open_id_connect_provider", "OpenIDConnectProviderArn", "{arn}"
        ),
        "iam:policy": _tag_calls("policy", "PolicyArn", "{arn}"),
        "iam:role": _tag_calls("role", "RoleName", "{name}"),
        "iam:saml-provider": _tag_calls("saml_provider", "SAMLProviderArn", "{arn}"),
        "iam:user": _tag_calls("user", "UserName", "{name}"),
    },
    untaggable=("aws_iam_group",),
)
