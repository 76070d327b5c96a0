"""CloudWatch Logs."""

from trueup.aws.rows.additions import sign_of
from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    MAP,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)
from trueup.model.drift.finding import Risk

SUBSCRIPTION_FILTER = ApiFamily(
    "log_subscription",
    risk=Risk.DATA_OUT,
    service="logs",
    resource_type="aws_cloudwatch_log_subscription_filter",
    parent=Link("logGroupName", "log_group_name", spelled="log_group_name || log_group"),
    reads=(Read("DescribeSubscriptionFilters", "subscriptionFilters"),),
    absent_codes=("ValidationException",),  # an Infrequent Access group can have none
    where="merge(@, {creationTime: `null`})",
    key={"name": "filterName"},
    cloudformation={"AWS::Logs::SubscriptionFilter": "{name: match(id, '^[^|]+')}"},
    label="logs sent to {destinationArn} by filter {filterName}",
    remove=Call("DeleteSubscriptionFilter"),
    restore=Call("PutSubscriptionFilter"),
    written=fields(
        "destinationArn roleArn distribution",
        name="filterName",
        filter_pattern="filterPattern || ''",
    ),
    imported_as="{parent}|{filterName}",
    additions=(
        sign_of(
            "Application Insights",
            "match(child.destinationArn, ':AmazonCloudWatch-ApplicationInsights-')",
        ),
    ),
)

LOG_GROUP = ResourceType(
    "aws_cloudwatch_log_group",
    cloudformation="AWS::Logs::LogGroup",
    also_known_as=("Custom::LogRetention",),
    children=(SUBSCRIPTION_FILTER,),
    listing=Listing(
        "logs",
        "DescribeLogGroups",
        "logGroups",
        id="logGroupName",
        arn="arn:aws:logs:{region}:{account}:log-group:{id}",
        signs={
            "made by the service that logs to it": "starts_with(logGroupName, '/aws/')"
            " || starts_with(logGroupName, '/aws-glue/') || logGroupName == 'RDSOSMetrics'"
            " || starts_with(logGroupName, 'API-Gateway-Execution-Logs_')"
        },
        volatile=("storedBytes", "metricFilterCount"),
    ),
    writes=MutatingActions(
        "logs",
        change="AssociateKmsKey DeleteDataProtectionPolicy DeleteMetricFilter "
        "DeleteRetentionPolicy DeleteSubscriptionFilter DeleteSyslogConfiguration "
        "DeleteTransformer DisassociateKmsKey PutBearerTokenAuthentication "
        "PutDataProtectionPolicy PutLogGroupDeletionProtection PutMetricFilter "
        "PutRetentionPolicy PutSubscriptionFilter PutSyslogConfiguration PutTransformer",
        delete="DeleteLogGroup",
        tag="TagLogGroup TagResource",
        untag="UntagLogGroup UntagResource",
    ),
    parts=("aws_cloudwatch_log_metric_filter", "aws_cloudwatch_log_subscription_filter"),
)
DESTINATION = ResourceType(
    "aws_cloudwatch_log_destination",
    cloudformation="AWS::Logs::Destination",
    listing=Listing(
        "logs",
        "DescribeDestinations",
        "destinations",
        id="destinationName",
        arn="arn",
        created_by=("PutDestination",),
        access={"policy": "accessPolicy", "role_arn": "roleArn", "target_arn": "targetArn"},
    ),
    writes=MutatingActions(
        "logs", change="PutDestination PutDestinationPolicy", delete="DeleteDestination"
    ),
)


SERVICE = AwsService(
    "logs",
    types=(LOG_GROUP, DESTINATION),
    provider_reads="Describe* ListTagsForResource",
    tag_actions=TagActions(
        read="ListTagsForResource",
        add="TagLogGroup TagResource",
        remove="UntagLogGroup UntagResource",
    ),
    tag_calls={"logs": tag_resource_calls("logs", "resourceArn", "tags", MAP)},
)
