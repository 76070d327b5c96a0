"""DynamoDB."""

from trueup.aws.rows.api_family import ApiFamily, policy_family
from trueup.aws.rows.calls import Call, Link, Read, by_arn, fields
from trueup.aws.rows.listing import Detail, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.model.drift.finding import Risk

POLICY = policy_family(
    "table_policy",
    "dynamodb",
    "aws_dynamodb_resource_policy",
    by_arn("ResourceArn", "resource_arn"),
    cloudformation={
        "AWS::DynamoDB::Table": "resource_policy && {resource_arn: arn}",
        "AWS::DynamoDB::GlobalTable": "replicas[].resource_policy && {resource_arn: arn}",
    },
)
STREAMING = ApiFamily(
    "table_streaming",
    risk=Risk.DATA_OUT,
    service="dynamodb",
    resource_type="aws_dynamodb_kinesis_streaming_destination",
    parent=Link("TableName", "table_name"),
    reads=(Read("DescribeKinesisStreamingDestination", "KinesisDataStreamDestinations"),),
    where="contains(['ACTIVE', 'ENABLING', 'UPDATING'], DestinationStatus)"
    " && {StreamArn: StreamArn}",
    key=fields("StreamArn"),
    cloudformation={
        "AWS::DynamoDB::Table": "kinesis_stream_specification && {table_name: id, stream_arn: '*'}",
        "AWS::DynamoDB::GlobalTable": "replicas[].kinesis_stream_specification"
        " && {table_name: id, stream_arn: '*'}",
    },
    label="changes streamed to {StreamArn}",
    remove=Call("DisableKinesisStreamingDestination"),
    restore=Call(
        "EnableKinesisStreamingDestination",
        "ApproximateCreationDateTimePrecision && {EnableKinesisStreamingConfiguration: @}",
    ),
    written=fields("StreamArn"),
    imported_as="{parent},{StreamArn}",
    read_only="DestinationStatus DestinationStatusDescription",
)

TABLE = ResourceType(
    "aws_dynamodb_table",
    cloudformation="AWS::DynamoDB::Table",
    children=(
        POLICY,
        STREAMING,
    ),
    also_known_as=("AWS::DynamoDB::GlobalTable",),
    echoes={"replica": ("aws_dynamodb_table_replica",)},
    listing=Listing(
        "dynamodb",
        "ListTables",
        "TableNames[].{Name: @}",
        id="Name",
        arn="arn:aws:dynamodb:{region}:{account}:table/{id}",
        details=(Detail("DescribeTable", {"TableName": "Name"}),),
        spans_regions="Table.Replicas",
    ),
    writes=MutatingActions(
        "dynamodb",
        change="CreateTableReplica DeleteResourcePolicy DeleteTableReplica "
        "DisableKinesisStreamingDestination EnableKinesisStreamingDestination "
        "PutResourcePolicy UpdateContinuousBackups UpdateContributorInsights "
        "UpdateGlobalTable UpdateGlobalTableSettings UpdateKinesisStreamingDestination "
        "UpdateTable UpdateTableReplicaAutoScaling UpdateTimeToLive",
        delete="DeleteTable",
    ),
)

SERVICE = AwsService(
    "dynamodb",
    types=(TABLE,),
    provider_reads="Describe* GetResourcePolicy ListTagsOfResource",
    tag_actions=TagActions(read="ListTagsOfResource", add="TagResource", remove="UntagResource"),
    tag_calls={
        "dynamodb": TagCalls(
            "dynamodb",
            read="list_tags_of_resource",
            subject={"ResourceArn": "{arn}"},
            found_at="Tags",
            write="tag_resource",
            tags={"Tags": PAIRS},
        )
    },
    single_tags={"aws_dynamodb_tag": ("resource_arn", "key")},
)
