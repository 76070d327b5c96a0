"""CloudFormation."""

from trueup.aws.rows.service import AwsService

# What reverting a stack takes, through a change set or a Cloud Control patch.
REVERT_ACTIONS = (
    "cloudformation:CreateChangeSet",
    "cloudformation:DeleteChangeSet",
    "cloudformation:DescribeChangeSet",
    "cloudformation:DescribeStacks",
    "cloudformation:ExecuteChangeSet",
    "cloudformation:GetResourceRequestStatus",
    "cloudformation:UpdateResource",
)


SERVICE = AwsService("cloudformation")
