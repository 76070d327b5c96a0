"""CloudWatch alarms."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    PAIRS,
    AggregatedType,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    tag_resource_calls,
)

ALARM = ResourceType(
    "aws_cloudwatch_metric_alarm",
    cloudformation="AWS::CloudWatch::Alarm",
    listing=Listing(
        "cloudwatch",
        "DescribeAlarms",
        "MetricAlarms",
        id="AlarmName",
        arn="AlarmArn",
        signs={"made by a scaling policy": "starts_with(AlarmName, 'TargetTracking-')"},
        volatile=(
            "StateReason",
            "StateReasonData",
            "StateTransitionedTimestamp",
            "StateUpdatedTimestamp",
            "StateValue",
        ),
        created_by=("PutMetricAlarm",),
    ),
    writes=MutatingActions(
        "cloudwatch",
        change="DisableAlarmActions EnableAlarmActions PutMetricAlarm",
        delete="DeleteAlarms",
    ),
)


SERVICE = AwsService(
    "cloudwatch",
    types=(ALARM,),
    aggregated=(
        AggregatedType(
            "aws_cloudwatch_metric_alarm",
            cloudformation="AWS::CloudWatch::Alarm",
            explorer="cloudwatch:alarm",
            built_in=("*:TargetTracking-*",),
            also_known_as=(
                "aws:cloudwatch/metricAlarm:MetricAlarm",
                "aws_cloudwatch_composite_alarm",
                "AWS::CloudWatch::CompositeAlarm",
            ),
        ),
    ),
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={"cloudwatch": tag_resource_calls("cloudwatch", "ResourceARN", "Tags", PAIRS)},
    provider_reads="DescribeAlarms ListTagsForResource",
)
