"""IAM Identity Center."""

from trueup.aws.rows.api_family import ApiFamily, policy_family
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import declared_by_expressions
from trueup.aws.rows.service import AwsService, ResourceType
from trueup.model.drift.finding import Risk

# A permission set's id is its ARN and its instance's, with a comma between them.
_SET = "match(parent, '^[^,]+')"
_INSTANCE = "match(parent, '[^,]+$')"
_WHICH = f"PermissionSetArn: {_SET}, InstanceArn: {_INSTANCE}"
_WRITTEN = {"permission_set_arn": _SET, "instance_arn": _INSTANCE}
_PERMISSION_SET = Link(
    "PermissionSet",
    "",
    own="match(id, '.+,.+')",
    spelled="permission_set_arn && instance_arn && join(',', [permission_set_arn, instance_arn])",
)
_UNTIL_PROVISIONED = "accounts keep it until the set is provisioned again"

MANAGED_POLICY = ApiFamily(
    "permission_set_policy",
    risk=Risk.ACCESS,
    service="sso-admin",
    resource_type="aws_ssoadmin_managed_policy_attachment",
    parent=_PERMISSION_SET,
    reads=(
        Read(
            "ListManagedPoliciesInPermissionSet",
            "AttachedManagedPolicies[].{ManagedPolicyArn: Arn}",
            given=f"{{{_WHICH}}}",
        ),
    ),
    key=fields("ManagedPolicyArn"),
    also_declared_by={
        "aws_ssoadmin_managed_policy_attachments_exclusive": declared_by_expressions(
            _PERMISSION_SET.declared
        )
    },
    label="policy {tail(ManagedPolicyArn)}",
    reset=_UNTIL_PROVISIONED,
    remove=Call("DetachManagedPolicyFromPermissionSet", f"{{{_WHICH}}}"),
    restore=Call("AttachManagedPolicyToPermissionSet", f"{{{_WHICH}}}"),
    written=_WRITTEN | fields("ManagedPolicyArn"),
    imported_as="{ManagedPolicyArn},{parent}",
)
INLINE_POLICY = policy_family(
    "permission_set_inline_policy",
    "sso-admin",
    "aws_ssoadmin_permission_set_inline_policy",
    _PERMISSION_SET,
    reads=(
        Read("GetInlinePolicyForPermissionSet", "{policy: InlinePolicy}", given=f"{{{_WHICH}}}"),
    ),
    label="inline policy",
    reset=_UNTIL_PROVISIONED,
    remove=Call("DeleteInlinePolicyFromPermissionSet", f"{{{_WHICH}}}"),
    restore=Call("PutInlinePolicyToPermissionSet", f"{{{_WHICH}, InlinePolicy: policy}}"),
    written=_WRITTEN | {"inline_policy": "policy"},
)
_ASSIGNED = f"{{{_WHICH}, TargetId: AccountId, TargetType: 'AWS_ACCOUNT'}}"
ASSIGNMENT = ApiFamily(
    "account_assignment",
    risk=Risk.ACCESS,
    service="sso-admin",
    resource_type="aws_ssoadmin_account_assignment",
    parent=_PERMISSION_SET,
    reads=(
        Read(
            "ListAccountsForProvisionedPermissionSet",
            "AccountIds[].{AccountId: @}",
            given=f"{{{_WHICH}}}",
        ),
        Read("ListAccountAssignments", "AccountAssignments", given=f"{{{_WHICH}}}"),
    ),
    key={"target_id": "AccountId", "principal_id": "PrincipalId"},
    cloudformation={"AWS::SSO::Assignment": "@"},
    label="{PrincipalType} {PrincipalId} in account {AccountId}",
    remove=Call("DeleteAccountAssignment", _ASSIGNED),
    restore=Call("CreateAccountAssignment", _ASSIGNED),
    written=_WRITTEN
    | fields("PrincipalId PrincipalType", target_id="AccountId", target_type="'AWS_ACCOUNT'"),
    imported_as="{PrincipalId},{PrincipalType},{AccountId},AWS_ACCOUNT,{parent}",
    read_only="PermissionSetArn",
)

PERMISSION_SET = ResourceType(
    "aws_ssoadmin_permission_set",
    children=(
        MANAGED_POLICY,
        INLINE_POLICY,
        ASSIGNMENT,
    ),
)

SERVICE = AwsService("sso", types=(PERMISSION_SET,))
