"""Storage, databases and messaging."""

from trueup.catalog.row import ResourceType
from trueup.model.finding import Category

ROWS = (
    ResourceType(
        "aws_s3_bucket",
        categories={"grant": Category.IDENTITY, "acl": Category.IDENTITY},
        children=("bucket_policy", "bucket_public_access"),
        holds_data=True,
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
    ),
    ResourceType("aws_s3_bucket_public_access_block", Category.NETWORK),
    ResourceType("aws_s3_bucket_acl", Category.IDENTITY),
    ResourceType("aws_s3_object", holds_data=True, secrets=("content", "content_base64")),
    ResourceType("aws_ebs_volume", holds_data=True),
    ResourceType(
        "aws_efs_file_system",
        volatile=("size_in_bytes", "number_of_mount_targets"),
        holds_data=True,
    ),
    ResourceType(
        "aws_db_instance",
        volatile=("latest_restorable_time", "status", "replicas"),
        holds_data=True,
    ),
    ResourceType(
        "aws_rds_cluster",
        volatile=("cluster_members", "latest_restorable_time"),
        echoes={
            "iam_roles": ("aws_rds_cluster_role_association",),
            "global_cluster_identifier": ("aws_rds_global_cluster",),
        },
        holds_data=True,
    ),
    ResourceType(
        "aws_dynamodb_table", echoes={"replica": ("aws_dynamodb_table_replica",)}, holds_data=True
    ),
    ResourceType("aws_elasticache_replication_group", holds_data=True),
    ResourceType(
        "aws_sqs_queue",
        children=("queue_policy",),
        holds_data=True,
        echoes={
            "redrive_policy": ("aws_sqs_queue_redrive_policy",),
            "redrive_allow_policy": ("aws_sqs_queue_redrive_allow_policy",),
        },
    ),
    ResourceType("aws_sns_topic", children=("topic_policy",)),
)
