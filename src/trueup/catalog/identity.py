"""IAM, keys, secrets and audit logs."""

from trueup.catalog.row import ResourceType
from trueup.model.finding import Category

IDENTITY = Category.IDENTITY
ENCRYPTION = Category.ENCRYPTION

ROWS = (
    ResourceType("aws_iam_role", IDENTITY, children=("role_policy_attachment", "role_policy")),
    ResourceType("aws_iam_user", IDENTITY, children=("user_policy_attachment", "user_policy")),
    ResourceType(
        "aws_iam_group",
        IDENTITY,
        children=("group_policy_attachment", "group_policy", "group_member"),
    ),
    ResourceType("aws_iam_policy", IDENTITY, volatile=("attachment_count",)),
    ResourceType("aws_iam_instance_profile", IDENTITY),
    ResourceType(
        "aws_kms_key", ENCRYPTION, holds_data=True, echoes={"policy": ("aws_kms_key_policy",)}
    ),
    ResourceType(
        "aws_secretsmanager_secret",
        ENCRYPTION,
        holds_data=True,
        volatile=("replica.last_accessed_date", "replica.status", "replica.status_message"),
        echoes={"policy": ("aws_secretsmanager_secret_policy",)},
    ),
    ResourceType(
        "aws_secretsmanager_secret_version", holds_data=True, volatile=("version_stages",)
    ),
    ResourceType("aws_ssm_parameter", holds_data=True, volatile=("version",), secrets=("value",)),
    ResourceType("aws_cloudtrail", ENCRYPTION),
    ResourceType("aws_cloudwatch_log_group", ENCRYPTION, holds_data=True),
    ResourceType("aws_flow_log", ENCRYPTION),
)
