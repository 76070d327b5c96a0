"""Simple Queue Service."""

from collections.abc import Mapping

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import (
    ApiCall,
    ReadApi,
    ResourcePolicy,
    Translation,
    first,
    policy_text,
)
from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import (
    MAP,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.model.drift.finding import Child, Risk, Severity


class QueuePolicy(ResourcePolicy):
    name = "queue_policy"
    resource_type = "aws_sqs_queue_policy"
    parent_argument = "queue_url"
    shown_in = ("policy",)
    added_by = "SetQueueAttributes"
    write_actions = ("sqs:SetQueueAttributes",)
    read_actions = ("sqs:GetQueueAttributes",)

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        answer = first(api, "sqs", "get_queue_attributes", QueueUrl=parent, AttributeNames=["All"])
        return self.holding(parent, answer.get("Attributes", {}).get("Policy"))

    def translations(self) -> Mapping[str, Translation]:
        return {
            "AWS::SQS::QueuePolicy": self.on_each("queues"),
            "AWS::SQS::QueueInlinePolicy": self.on_each("queue"),
        }

    def removal(self, child: Child) -> ApiCall:
        return _set_policy(child.parent, "")

    def restoration(self, child: Child) -> ApiCall:
        return _set_policy(child.parent, policy_text(child.value))


def _set_policy(queue: str, policy: str) -> ApiCall:
    arguments = {"QueueUrl": queue, "Attributes": {"Policy": policy}}
    return ApiCall("sqs", "set_queue_attributes", arguments)


REDRIVE = ApiFamily(
    "queue_redrive",
    risk=Risk.DATA_OUT,
    service="sqs",
    resource_type="aws_sqs_queue_redrive_policy",
    parent=Link("QueueUrl", "queue_url"),
    reads=(
        Read(
            "GetQueueAttributes",
            "Attributes.{RedrivePolicy: RedrivePolicy}",
            given="{AttributeNames: ['All']}",
        ),
    ),
    where="parse(RedrivePolicy) && {RedrivePolicy: RedrivePolicy}",
    mirrored_in="redrive_policy",
    also_declared_by={"aws_sqs_redrive_policy": None},
    cloudformation={"AWS::SQS::Queue": "redrive_policy && {queue_url: id}"},
    label="failed messages sent to {parse(RedrivePolicy).deadLetterTargetArn}",
    remove=Call("SetQueueAttributes", "{Attributes: {RedrivePolicy: ''}}"),
    restore=Call("SetQueueAttributes", "{Attributes: {RedrivePolicy: RedrivePolicy}}"),
    quoted="parse(RedrivePolicy).deadLetterTargetArn",
    written=fields("RedrivePolicy"),
    imported_as="{parent}",
    protection="'keeps the messages that fail'",
)

QUEUE = ResourceType(
    "aws_sqs_queue",
    cloudformation="AWS::SQS::Queue",
    echoes={
        "redrive_policy": ("aws_sqs_queue_redrive_policy",),
        "redrive_allow_policy": ("aws_sqs_queue_redrive_allow_policy",),
    },
    children=(QueuePolicy(), REDRIVE),
    listing=Listing(
        "sqs",
        "ListQueues",
        "QueueUrls[].{Url: @}",
        id="Url",
        name="tail(Url)",
        other_ids="[tail(Url)]",
        arn="arn:aws:sqs:{region}:{account}:{name}",
        arguments={"MaxResults": 1000},  # without it, SQS stops at 1,000 and gives no token
        details=(
            Detail("ListQueueTags", {"QueueUrl": "Url"}),
            Detail("GetQueueAttributes", {"QueueUrl": "Url", "AttributeNames": "['All']"}),
        ),
        exposures=(
            Exposure(
                "policy",
                "public(Attributes.Policy)",
                "its policy lets anyone in",
                Severity.CRITICAL,
            ),
        ),
        access={"policy": "Attributes.Policy"},
    ),
    writes=MutatingActions(
        "sqs",
        change="AddPermission RemovePermission SetQueueAttributes",
        delete="DeleteQueue",
        tag="TagQueue",
        untag="UntagQueue",
    ),
    parts=("aws_sqs_queue_*",),
)

SERVICE = AwsService(
    "sqs",
    types=(QUEUE,),
    provider_reads="GetQueueAttributes ListQueueTags",
    tag_actions=TagActions(read="ListQueueTags", add="TagQueue", remove="UntagQueue"),
    tag_calls={
        "sqs": TagCalls(
            "sqs",
            read="list_queue_tags",
            subject={"QueueUrl": "{url}"},
            found_at="Tags",
            write="tag_queue",
            tags={"Tags": MAP},
        )
    },
)
