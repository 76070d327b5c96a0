"""Key Management Service."""

from trueup.aws.rows.additions import sign_of
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import (
    KMS_PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.model.drift.finding import Risk

# Anyone can name a service as a grant's retiring principal. So a grant counts as a service's only
# if it is for the service itself, or for a role of the key's own account, and then has a service's
# encryption context or the field for a service's own principal.
_FOR_A_SERVICE = (
    "GranteeServicePrincipal || match(GranteePrincipal,"
    " '^[^:]*amazonaws[.]com|^AWS Internal|[/0-9]:?aws:|/aws-service-role/|/AWSServiceRoleFor')"
)
_FOR_AN_OWN_ROLE = (
    "!match(GranteePrincipal, ':user/|:root$') && (match(to_string(Constraints), '\"aws:')"
    " || (RetiringServicePrincipal && !contains(Operations || `[]`, 'CreateGrant')))"
)
_IS_A_SERVICES = (
    "(!account(GranteePrincipal) || account(GranteePrincipal) == account(IssuingAccount))"
    " && (account(Constraints.SourceArn) || account(IssuingAccount)) == account(IssuingAccount)"
    f" && ({_FOR_A_SERVICE} || ({_FOR_AN_OWN_ROLE}))"
)
_NAMES_A_SERVICE = sign_of(
    "the service that may retire it",
    "child.RetiringServicePrincipal || match(child.RetiringPrincipal, 'amazonaws[.]com')",
)
GRANT = ApiFamily(
    "kms_grant",
    risk=Risk.ACCESS,
    service="kms",
    resource_type="aws_kms_grant",
    parent=Link("KeyId", "key_id"),
    reads=(Read("ListGrants", "Grants"),),
    key=fields("GranteePrincipal Operations Name Constraints"),
    id="GrantId",
    declared_id="grant_id",
    built_in=_IS_A_SERVICES,
    additions=(_NAMES_A_SERVICE,),
    label="grant of {Operations} to {GranteePrincipal || GranteeServicePrincipal}",
    remove=Call("RevokeGrant"),
    restore=Call("CreateGrant", "{Name: Name || `null`}"),
    quoted="GrantId",
    written=fields("GranteePrincipal Operations Name Constraints RetiringPrincipal"),
    imported_as="{parent}:{GrantId}",
    read_only="IssuingAccount",
    new_ids="GrantId",
)

KEY = ResourceType(
    "aws_kms_key",
    cloudformation="AWS::KMS::Key",
    children=(GRANT,),
    also_known_as=(
        "aws_kms_external_key",
        "aws_kms_replica_key",
        "aws_kms_replica_external_key",
        "AWS::KMS::ReplicaKey",
    ),
    echoes={"policy": ("aws_kms_key_policy",)},
    listing=Listing(
        "kms",
        "ListKeys",
        "Keys",
        id="KeyId",
        arn="KeyArn",
        details=(Detail("DescribeKey", {"KeyId": "KeyId"}),),
        built_in={
            "an AWS managed key": "KeyMetadata.KeyManager == 'AWS'",
            "awaiting deletion": "contains(['PendingDeletion', 'PendingReplicaDeletion'],"
            " KeyMetadata.KeyState)",
        },
        access={"policy": "Policy"},
        access_details=(Detail("GetKeyPolicy", {"KeyId": "KeyId", "PolicyName": "'default'"}),),
    ),
    writes=MutatingActions(
        "kms",
        change="CreateAlias DeleteAlias DisableKey DisableKeyRotation EnableKey "
        "EnableKeyRotation PutKeyPolicy UpdateAlias UpdateKeyDescription "
        "UpdatePrimaryRegion",
        delete="DeleteImportedKeyMaterial ScheduleKeyDeletion",
    ),
    parts=("aws_kms_alias", "aws_kms_key_policy"),
)

SERVICE = AwsService(
    "kms",
    types=(KEY,),
    provider_reads="DescribeKey GetKeyPolicy GetKeyRotationStatus ListAliases ListGrants "
    "ListResourceTags",
    tag_actions=TagActions(read="ListResourceTags", add="TagResource", remove="UntagResource"),
    tag_calls={
        "kms:key": TagCalls(
            "kms",
            read="list_resource_tags",
            subject={"KeyId": "{arn}"},
            found_at="Tags",
            write="tag_resource",
            tags={"Tags": KMS_PAIRS},
        )
    },
    untaggable=("aws_kms_alias",),
)
