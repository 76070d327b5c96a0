"""Kinesis Data Streams."""

from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import by_arn
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    MAP,
    AggregatedType,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)

POLICY = policy_family(
    "stream_policy",
    "kinesis",
    "aws_kinesis_resource_policy",
    by_arn("ResourceARN", "resource_arn"),
    cloudformation={"AWS::Kinesis::ResourcePolicy": "@"},
)
STREAM = ResourceType(
    "aws_kinesis_stream",
    cloudformation="AWS::Kinesis::Stream",
    listing=Listing(
        "kinesis",
        "ListStreams",
        "StreamNames",
        id="@",
        arn="arn:aws:kinesis:{region}:{account}:stream/{id}",
    ),
    children=(POLICY,),
    writes=MutatingActions(
        "kinesis",
        change="DecreaseStreamRetentionPeriod DeleteResourcePolicy "
        "IncreaseStreamRetentionPeriod PutResourcePolicy StartStreamEncryption "
        "StopStreamEncryption",
        delete="DeleteStream",
        tag="AddTagsToStream TagResource",
        untag="RemoveTagsFromStream UntagResource",
    ),
)

SERVICE = AwsService(
    "kinesis",
    types=(STREAM,),
    aggregated=(
        AggregatedType(
            "aws_kinesis_stream", cloudformation="AWS::Kinesis::Stream", explorer="kinesis:stream"
        ),
    ),
    tag_actions=TagActions(
        read="ListTagsForStream", add="AddTagsToStream", remove="RemoveTagsFromStream"
    ),
    tag_calls={
        "kinesis:stream": TagCalls(
            "kinesis",
            read="list_tags_for_stream",
            subject={"StreamName": "{name}", "Limit": 50},
            found_at="Tags",
            write="add_tags_to_stream",
            tags={"Tags": MAP},
            write_subject={"StreamName": "{name}"},
        )
    },
    provider_reads="DescribeStreamSummary GetResourcePolicy ListTagsForStream",
)
