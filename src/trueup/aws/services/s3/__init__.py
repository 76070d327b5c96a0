"""S3."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from trueup.aws.rows.children import (
    ApiCall,
    ChildFamily,
    Declaration,
    ReadApi,
    ResourcePolicy,
    Translation,
    Values,
    api_name,
    declared_by_attributes,
    first,
    policy_text,
)
from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType, TagActions, TagCalls
from trueup.aws.services.s3.additions import LOG_DELIVERY
from trueup.aws.services.s3.settings import SETTING_FAMILIES
from trueup.diff.normalise import without_empty
from trueup.model.drift.finding import Child, Severity

_ABSENT = "is_absent"
_SETTINGS = (
    "block_public_acls",
    "block_public_policy",
    "ignore_public_acls",
    "restrict_public_buckets",
)


class BucketPolicy(ResourcePolicy):
    name = "bucket_policy"
    resource_type = "aws_s3_bucket_policy"
    parent_argument = "bucket"
    shown_in = ("policy",)
    additions = (LOG_DELIVERY,)
    added_by = "PutBucketPolicy"
    write_actions = ("s3:DeleteBucketPolicy", "s3:PutBucketPolicy")
    read_actions = ("s3:GetBucketPolicy",)

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        answer = first(api, "s3", "get_bucket_policy", Bucket=parent)
        return self.holding(parent, answer.get("Policy"))

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::S3::BucketPolicy": self.on_each("bucket")}

    def removal(self, child: Child) -> ApiCall:
        return ApiCall("s3", "delete_bucket_policy", {"Bucket": child.parent})

    def restoration(self, child: Child) -> ApiCall:
        arguments = {"Bucket": child.parent, "Policy": policy_text(child.value)}
        return ApiCall("s3", "put_bucket_policy", arguments)


class PublicAccessBlock(ChildFamily):
    """A block that was weakened or deleted.

    AWS blocks everything on a new bucket, and nothing on an old one: neither is a finding.
    """

    name = "bucket_public_access"
    resource_type = "aws_s3_bucket_public_access_block"
    one_per_parent = True
    loss_state_key = "blocked"
    reset = "block all public access"
    added_by = "(Put|Delete)(Bucket)?PublicAccessBlock"
    read_actions = ("s3:GetBucketPublicAccessBlock",)
    write_actions = ("s3:PutBucketPublicAccessBlock",)

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        off = ", ".join(name for name in _SETTINGS if not item.get(name))
        return Child(self.name, parent, "settings", attribute, item, f"public access: {off} off")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        answer = first(api, "s3", "get_public_access_block", Bucket=parent)
        if not answer:
            return []
        block = answer["PublicAccessBlockConfiguration"]
        settings = {name: bool(block.get(api_name(name))) for name in _SETTINGS}
        return [self.child(parent, "public_access_block", settings)]

    def is_default(self, item: Any) -> bool:
        return all(item.values())

    def lost(self, parent: str) -> list[Child]:
        return [self.child(parent, "public_access_block", dict.fromkeys(_SETTINGS, False))]

    def declarations(self) -> Mapping[str, Declaration]:
        return {self.resource_type: declared_by_attributes("bucket")}

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::S3::Bucket": self._of_bucket}

    def _of_bucket(self, given: Values) -> Iterator[tuple[str, Values]]:
        if given.get("public_access_block_configuration"):
            yield self.resource_type, {"bucket": given["id"]}

    def quotes(self, child: Child) -> list[Any]:
        return []

    def removal(self, child: Child) -> ApiCall:
        """Turn all four settings on, since deleting the block would open the bucket."""
        return _put_block(child.parent, dict.fromkeys(_SETTINGS, True))

    def restoration(self, child: Child) -> ApiCall:
        if child.value.get(_ABSENT):
            return ApiCall("s3", "delete_public_access_block", {"Bucket": child.parent})
        return _put_block(child.parent, child.value)

    def answers(self, api: ReadApi, parent: str) -> list[tuple[Child, Values]]:
        (lost,) = self.lost(parent)
        absent = replace(lost, value=lost.value | {_ABSENT: True})
        return super().answers(api, parent) or [(absent, {})]

    def import_id(self, child: Child) -> str:
        return child.parent

    def arguments(self, child: Child, parent: Any) -> Values:
        return {"bucket": parent, **child.value}


def _put_block(bucket: str, settings: Values) -> ApiCall:
    block = {api_name(name): bool(settings.get(name)) for name in _SETTINGS}
    arguments = {"Bucket": bucket, "PublicAccessBlockConfiguration": block}
    return ApiCall("s3", "put_public_access_block", arguments)


def needs_import(attribute: str, value: Any) -> bool:
    """Whether one of a bucket's echoes shows a setting that is not the default."""
    if attribute == "object_lock_enabled":
        return False  # `object_lock_configuration` stands for the same resource
    if attribute == "grant":
        return len(value or ()) > 1  # one is the owner's
    if attribute == "server_side_encryption_configuration":
        return "aws:kms" in str(value)
    return bool(without_empty(value)) and value != "BucketOwner"


_BUCKET = {"Bucket": "Name"}
_EVERYONE = "Grants[?Grantee.URI && ends_with(Grantee.URI, 'Users')].Permission"


BUCKET = ResourceType(
    "aws_s3_bucket",
    cloudformation="AWS::S3::Bucket",
    also_known_as=("aws:s3/bucketV2:BucketV2",),
    echoes={
        "versioning": ("aws_s3_bucket_versioning",),
        "server_side_encryption_configuration": (
            "aws_s3_bucket_server_side_encryption_configuration",
        ),
        "lifecycle_rule": ("aws_s3_bucket_lifecycle_configuration",),
        "logging": ("aws_s3_bucket_logging",),
        "cors_rule": ("aws_s3_bucket_cors_configuration",),
        "website": ("aws_s3_bucket_website_configuration",),
        "grant": ("aws_s3_bucket_acl",),
        "replication_configuration": ("aws_s3_bucket_replication_configuration",),
        "object_lock_configuration": ("aws_s3_bucket_object_lock_configuration",),
        "object_lock_enabled": ("aws_s3_bucket_object_lock_configuration",),
        "acceleration_status": ("aws_s3_bucket_accelerate_configuration",),
        "request_payer": ("aws_s3_bucket_request_payment_configuration",),
    },
    children=(BucketPolicy(), PublicAccessBlock(), *SETTING_FAMILIES),
    listing=Listing(
        "s3",
        "ListBuckets",
        "Buckets",
        id="Name",
        arn="arn:aws:s3:::{id}",
        arguments={"MaxBuckets": 1000},  # an account with a raised quota may only page
        action="ListAllMyBuckets",
        is_global=True,
        region="BucketRegion || LocationConstraint || (Grants != null && 'us-east-1')",
        details=(
            Detail("GetBucketLocation", _BUCKET),
            Detail("GetBucketTagging", _BUCKET, absent=("NoSuchTagSet",)),
            Detail("GetBucketPolicy", _BUCKET, absent=("NoSuchBucketPolicy",)),
            Detail("GetBucketAcl", _BUCKET),
        ),
        exposures=(
            Exposure("policy", "public(Policy)", "its policy lets anyone in", Severity.CRITICAL),
            Exposure("grant", _EVERYONE, "its ACL lets anyone in", Severity.CRITICAL),
        ),
        access={
            "policy": "Policy",
            "bucket_acl": "Grants[].{to: Grantee.URI || Grantee.ID, permission: Permission}",
        },
    ),
    writes=MutatingActions(
        "s3",
        change="CreateBucketMetadataTableConfiguration DeleteBucketMetadataTableConfiguration "
        "DeleteBucketPolicy DeleteBucketWebsite PutAccelerateConfiguration "
        "PutAnalyticsConfiguration PutBucketAbac PutBucketAcl PutBucketCORS "
        "PutBucketLogging PutBucketNotification PutBucketObjectLockConfiguration "
        "PutBucketOwnershipControls PutBucketPolicy PutBucketPublicAccessBlock "
        "PutBucketRequestPayment PutBucketVersioning PutBucketWebsite "
        "PutEncryptionConfiguration PutIntelligentTieringConfiguration "
        "PutInventoryConfiguration PutLifecycleConfiguration PutMetricsConfiguration "
        "PutReplicationConfiguration UpdateBucketMetadataAnnotationTableConfiguration "
        "UpdateBucketMetadataInventoryTableConfiguration "
        "UpdateBucketMetadataJournalTableConfiguration",
        delete="DeleteBucket",
        tag="PutBucketTagging TagResource",
        by_name="arn:aws:s3:::{id}",
    ),
    parts=("aws_s3_bucket_*",),
    not_parts=("aws_s3_bucket_object",),
)
BUCKET_PUBLIC_ACCESS_BLOCK = ResourceType("aws_s3_bucket_public_access_block")
BUCKET_ACL = ResourceType("aws_s3_bucket_acl")
OBJECT = ResourceType("aws_s3_object")

SERVICE = AwsService(
    "s3",
    types=(BUCKET, BUCKET_PUBLIC_ACCESS_BLOCK, BUCKET_ACL, OBJECT),
    provider_reads="Get*Configuration GetAccessPoint* GetBucket* ListBucket ListTagsForResource",
    tag_actions=TagActions(
        read="GetBucketLocation GetBucketTagging",
        add="PutBucketTagging TagResource",
        remove="UntagResource",
    ),
    tag_calls={
        "s3:": TagCalls(
            "s3",
            read="get_bucket_tagging",
            subject={"Bucket": "{name}", "ExpectedBucketOwner": "{account}"},
            found_at="TagSet",
            write=None,
        )
    },
)
