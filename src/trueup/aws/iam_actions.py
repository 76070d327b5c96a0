"""The IAM actions that scans, the service and tag repair take, besides those on types' rows."""

from trueup.aws.services import SERVICES

ACTIONS = {
    "accounts": ("sts:AssumeRole",),
    "organization": (
        "organizations:ListAccounts",
        "organizations:ListAccountsForParent",
        "organizations:ListOrganizationalUnitsForParent",
    ),
    # Drift detection and Cloud Control also need the right to read each resource in a stack.
    "cloudformation": (
        "cloudformation:BatchDescribeTypeConfigurations",
        "cloudformation:DescribeStackDriftDetectionStatus",
        "cloudformation:DescribeStackResourceDrifts",
        "cloudformation:DescribeStacks",
        "cloudformation:DescribeType",
        "cloudformation:DetectStackDrift",
        "cloudformation:DetectStackResourceDrift",
        "cloudformation:GetResource",
        "cloudformation:GetTemplate",
        "cloudformation:ListExports",
        "cloudformation:ListStackResources",
        "cloudformation:ListStacks",
        "ecs:DescribeTaskDefinition",
        "kms:DescribeKey",
    ),
    "attribution": ("cloudtrail:LookupEvents",),
    "config_rules": (
        "config:DescribeComplianceByConfigRule",
        "config:DescribeConfigRules",
        "config:GetComplianceDetailsByConfigRule",
    ),
    "config_aggregator": ("config:SelectAggregateResourceConfig",),
    "resource_explorer_view": ("resource-explorer-2:Search",),  # it covers ListResources
    "states": ("s3:GetObject", "s3:ListBucket"),  # on the buckets that `states` names, no others
}


EVENT_QUEUE_ACTIONS = (
    "sqs:DeleteMessage",
    "sqs:GetQueueAttributes",
    "sqs:GetQueueUrl",
    "sqs:ReceiveMessage",
)
METRIC_NAMESPACE = "trueup/tags"


def _of_every_service(column: str) -> tuple[str, ...]:
    return tuple(
        f"{service.name}:{action}"
        for service in SERVICES.values()
        for action in getattr(service.tag_actions, column).split()
    )


READ_ACTIONS = _of_every_service("read")
WRITE_ACTIONS = _of_every_service("add")
DENIED_ACTIONS = _of_every_service("remove")
