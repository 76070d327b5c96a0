"""The IAM actions that tag remediation takes, and those that it must never have."""

from trueup.aws.services import SERVICES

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
QUEUE_ACTIONS = (
    "sqs:ChangeMessageVisibility",
    "sqs:DeleteMessage",
    "sqs:GetQueueAttributes",
    "sqs:GetQueueUrl",
    "sqs:ReceiveMessage",
    "sqs:SendMessage",
)
TABLE_ACTIONS = (
    "dynamodb:BatchGetItem",
    "dynamodb:BatchWriteItem",
    "dynamodb:DeleteItem",
    "dynamodb:PutItem",
    "dynamodb:Query",
)
METRIC_ACTIONS = ("cloudwatch:PutMetricData",)
