"""A bucket's settings that share, copy, serve or expire what it holds."""

from typing import Any

from trueup.aws.expressions import pick
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, Values, declared_by_expressions
from trueup.aws.services.s3.additions import EVENTBRIDGE
from trueup.model.drift.finding import Child, Risk

_BUCKET = Link("Bucket", "bucket")
_NOTIFIED = {
    "lambda_function": ("LambdaFunctionConfigurations", "LambdaFunctionArn"),
    "queue": ("QueueConfigurations", "QueueArn"),
    "topic": ("TopicConfigurations", "TopicArn"),
}
_RULE_FILTER = "Filter.Key.FilterRules[?match(Name, '(?i){}')].Value | [0]"
# CloudFront gives its log delivery account this grant by itself.
_LOG_DELIVERY = "c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0"
# What Terraform calls the lists in a rule.
_BLOCK_NAMES = {
    "Transitions": "Transition",
    "NoncurrentVersionTransitions": "NoncurrentVersionTransition",
}


def _setting(name: str, resource_type: str, *properties: str, **settings: Any) -> ApiFamily:
    """One that a bucket has once. `properties` are those that declare it in a stack."""
    usual: dict[str, Any] = {
        "cloudformation": {"AWS::S3::Bucket": f"({' || '.join(properties)}) && {{bucket: id}}"},
        "imported_as": "{parent}",
    }
    return ApiFamily(
        name, service="s3", resource_type=resource_type, parent=_BUCKET, **usual | settings
    )


def _notification_arguments(notification: Values) -> Values:
    return {
        "eventbridge": "EventBridgeConfiguration" in notification or None,
        **{
            block: [
                {"Id": one.get("Id"), arn: one[arn], "Events": one["Events"]}
                | {
                    f"filter_{end}": pick(_RULE_FILTER.format(end), one)
                    for end in ("prefix", "suffix")
                }
                for one in notification.get(listed, ())
            ]
            for block, (listed, arn) in _NOTIFIED.items()
        },
    }


def _rule_blocks(rules: list[Values]) -> list[Values]:
    return [{_BLOCK_NAMES.get(name, name): value for name, value in rule.items()} for rule in rules]


def _with_outside_grants(acl: Values) -> Values:
    usual = (acl["Owner"].get("ID"), _LOG_DELIVERY)
    kept = [grant for grant in acl["Grants"] if grant["Grantee"].get("ID", "") in usual]
    outside = [grant for grant in acl["Grants"] if grant not in kept]
    return {"Owner": acl["Owner"], "Kept": kept, "Outside": outside}


class _Acl(ApiFamily):
    """Every bucket has its owner's grant."""

    def is_set_inline(self, attributes: Values) -> bool:
        grants = attributes.get("grant") or attributes.get("grants") or ()
        return len(grants) > 1 or attributes.get("acl") not in (None, "", "private")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        return [child for child in super().read(api, parent) if child.value["Outside"]]


NOTIFICATION = _setting(
    "bucket_notification",
    "aws_s3_bucket_notification",
    risk=Risk.DATA_OUT,
    reads=(Read("GetBucketNotificationConfiguration", action="GetBucketNotification"),),
    where="(*[].Events || EventBridgeConfiguration != null) && @",
    cloudformation={
        "AWS::S3::Bucket": "notification_configuration && {bucket: id}",
        "Custom::S3BucketNotifications": "{bucket: bucket_name}",  # as the CDK sets them
        "Custom::S3": "{bucket: bucket_name}",  # as the Serverless Framework does
    },
    additions=(EVENTBRIDGE,),
    harmless="!(*[].Events)",
    label="events sent to {*[].[QueueArn, TopicArn, LambdaFunctionArn][] | [?@] || 'EventBridge'}",
    remove=Call(
        "PutBucketNotificationConfiguration",
        "{NotificationConfiguration: `{}`}",
        action="PutBucketNotification",
    ),
    restore=Call(
        "PutBucketNotificationConfiguration",
        "{NotificationConfiguration: @}",
        action="PutBucketNotification",
    ),
    calls="PutBucketNotification",
    written=_notification_arguments,
)
LIFECYCLE = _setting(
    "bucket_lifecycle",
    "aws_s3_bucket_lifecycle_configuration",
    "lifecycle_configuration",
    risk=Risk.DATA_LOSS,
    reads=(Read("GetBucketLifecycleConfiguration", action="GetLifecycleConfiguration"),),
    where="Rules && @",
    mirrored_in="lifecycle_rule",
    harmless="!(Rules[?Status == 'Enabled']"
    " | [?Expiration.Days || Expiration.Date || NoncurrentVersionExpiration])",
    label="lifecycle rules {Rules[].ID}",
    remove=Call("DeleteBucketLifecycle", action="PutLifecycleConfiguration"),
    restore=Call(
        "PutBucketLifecycleConfiguration",
        "{LifecycleConfiguration: {Rules: Rules}}",
        action="PutLifecycleConfiguration",
    ),
    calls="PutBucketLifecycle",
    written=lambda lifecycle: {"rule": _rule_blocks(lifecycle["Rules"])},
)
REPLICATION = _setting(
    "bucket_replication",
    "aws_s3_bucket_replication_configuration",
    "replication_configuration",
    risk=Risk.DATA_OUT,
    reads=(
        Read(
            "GetBucketReplication", "ReplicationConfiguration", action="GetReplicationConfiguration"
        ),
    ),
    mirrored_in="replication_configuration",
    also_declared_by={"aws_s3_bucket_replication_config": None},
    label="replication to {Rules[].Destination.Bucket}",
    remove=Call("DeleteBucketReplication", action="PutReplicationConfiguration"),
    restore=Call(
        "PutBucketReplication",
        "{ReplicationConfiguration: @}",
        action="PutReplicationConfiguration",
    ),
    written={"role": "Role", "rule": "Rules"},
    protection="'keeps a copy of the objects'",
    is_access=True,
)
LOGGING = _setting(
    "bucket_logging",
    "aws_s3_bucket_logging",
    "logging_configuration",
    risk=Risk.MINOR,  # S3 delivers them only within the account
    reads=(Read("GetBucketLogging", "LoggingEnabled"),),
    mirrored_in="logging",
    label="access logs sent to {TargetBucket}",
    remove=Call("PutBucketLogging", "{BucketLoggingStatus: `{}`}"),
    restore=Call("PutBucketLogging", "{BucketLoggingStatus: {LoggingEnabled: @}}"),
    written=fields("TargetBucket TargetPrefix"),
    protection="'keeps access logs'",
)
WEBSITE = _setting(
    "bucket_website",
    "aws_s3_bucket_website_configuration",
    "website_configuration",
    risk=Risk.TRAFFIC,
    reads=(Read("GetBucketWebsite"),),
    where="(IndexDocument || RedirectAllRequestsTo) && @",
    mirrored_in="website",
    label="website hosting of {RedirectAllRequestsTo.HostName || IndexDocument.Suffix}",
    remove=Call("DeleteBucketWebsite"),
    restore=Call("PutBucketWebsite", "{WebsiteConfiguration: @}"),
    written=fields(
        "IndexDocument ErrorDocument RedirectAllRequestsTo", routing_rule="RoutingRules"
    ),
    is_access=True,
)
CORS = _setting(
    "bucket_cors",
    "aws_s3_bucket_cors_configuration",
    "cors_configuration",
    risk=Risk.TRAFFIC,
    reads=(Read("GetBucketCors", action="GetBucketCORS"),),
    where="CORSRules && @",
    mirrored_in="cors_rule",
    label="cross-origin requests from {CORSRules[].AllowedOrigins[]}",
    remove=Call("DeleteBucketCors", action="PutBucketCORS"),
    restore=Call("PutBucketCors", "{CORSConfiguration: @}", action="PutBucketCORS"),
    written={"cors_rule": "CORSRules"},
)
ACL = _Acl(
    "bucket_acl",
    risk=Risk.ACCESS,
    service="s3",
    resource_type="aws_s3_bucket_acl",
    parent=_BUCKET,
    reads=(Read("GetBucketAcl"),),
    tidied=_with_outside_grants,
    mirrored_in="grant",
    also_declared_by={"aws_s3_bucket": declared_by_expressions("acl && acl != 'private' && id")},
    cloudformation={
        "AWS::S3::Bucket": "access_control && access_control != 'Private' && {bucket: id}"
    },
    public="Outside[?match(Grantee.URI, 'Users$')]",
    harmless="!(Outside[?!match(Grantee.URI, 'LogDelivery$')])",
    label="ACL that grants {Outside[].Permission} to {Outside[].Grantee.not_null(tail(URI), ID)}",
    reset="keep the owner's grant",
    remove=Call("PutBucketAcl", "{AccessControlPolicy: {Owner: Owner, Grants: Kept}}"),
    restore=Call(
        "PutBucketAcl", "{AccessControlPolicy: {Owner: Owner, Grants: [Kept, Outside][]}}"
    ),
    written={
        "access_control_policy": "{owner: {id: Owner.ID}, grant: [Kept, Outside][].{permission:"
        " Permission, grantee: Grantee.{type: Type, id: ID, uri: URI}}}"
    },
    imported_as="{parent}",
)
INVENTORY = _setting(
    "bucket_inventory",
    "aws_s3_bucket_inventory",
    risk=Risk.DATA_OUT,
    reads=(
        Read(
            "ListBucketInventoryConfigurations",
            "InventoryConfigurationList",
            action="GetInventoryConfiguration",
        ),
    ),
    where="IsEnabled && @",
    key={"name": "Id"},
    also_declared_by={"aws_s3_inventory": None},
    cloudformation={"AWS::S3::Bucket": "inventory_configurations && {bucket: id, name: '*'}"},
    label="inventory {Id} sent to {Destination.S3BucketDestination.Bucket}",
    reset="disable it",
    remove=Call(
        "PutBucketInventoryConfiguration",
        "{InventoryConfiguration: merge(@, {IsEnabled: `false`})}",
        action="PutInventoryConfiguration",
    ),
    restore=Call(
        "PutBucketInventoryConfiguration",
        "{InventoryConfiguration: @}",
        action="PutInventoryConfiguration",
    ),
    written=fields(
        "IncludedObjectVersions OptionalFields Schedule Filter",
        name="Id",
        destination="{bucket: Destination.S3BucketDestination.{bucket_arn: Bucket,"
        " format: Format, account_id: AccountId, prefix: Prefix}}",
    ),
    imported_as="{parent}:{Id}",
)
ACCESS_POINT = ApiFamily(
    "access_point",
    risk=Risk.ACCESS,
    service="s3control",
    resource_type="aws_s3_access_point",
    parent=_BUCKET,
    reads=(
        Read(
            "ListAccessPoints",
            "AccessPointList",
            given="{AccountId: account}",
        ),
        Read(
            "GetAccessPoint",
            "{AccountId: account, PublicAccessBlockConfiguration: PublicAccessBlockConfiguration}",
            given="{AccountId: account}",
        ),
        Read("GetAccessPointPolicy", "{Policy: Policy}", is_optional=True),
    ),
    where="{Name: Name, VpcConfiguration: VpcConfiguration, AccountId: AccountId, Policy: Policy,"
    " PublicAccessBlockConfiguration: PublicAccessBlockConfiguration}",
    saves=(Read("ListTagsForResource", "{Tags: Tags}", given="{ResourceArn: AccessPointArn}"),),
    key=fields("Name"),
    cloudformation={"AWS::S3::AccessPoint": "{name: id}"},
    public="public(Policy) && !VpcConfiguration",
    lossy="Policy",
    label="access point {Name}",
    remove=Call("DeleteAccessPoint"),
    restore=Call("CreateAccessPoint", action="CreateAccessPoint TagResource"),
    written=fields("Name VpcConfiguration PublicAccessBlockConfiguration Policy"),
    imported_as="{AccountId}:{Name}",
    read_only="AccessPointArn DataSourceId DataSourceType NetworkOrigin",
    new_ids="Alias",
    lossy_reason="its policy would go with it",
)

SETTING_FAMILIES = (
    NOTIFICATION,
    LIFECYCLE,
    REPLICATION,
    LOGGING,
    WEBSITE,
    CORS,
    ACL,
    INVENTORY,
    ACCESS_POINT,
)
