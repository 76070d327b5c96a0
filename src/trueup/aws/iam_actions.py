"""The IAM actions that scans and the service take besides those on the type table's rows."""

ACTIONS = {
    "accounts": ("sts:AssumeRole",),
    "organization": (
        "organizations:ListAccounts",
        "organizations:ListAccountsForParent",
        "organizations:ListOrganizationalUnitsForParent",
    ),
    # Drift detection also needs the right to read each resource in a stack.
    "cloudformation": (
        "cloudformation:BatchDescribeTypeConfigurations",
        "cloudformation:DescribeStackDriftDetectionStatus",
        "cloudformation:DescribeStackResourceDrifts",
        "cloudformation:DescribeStacks",
        "cloudformation:DetectStackDrift",
        "cloudformation:DetectStackResourceDrift",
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
