"""CloudTrail."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)

TRAIL = ResourceType(
    "aws_cloudtrail",
    cloudformation="AWS::CloudTrail::Trail",
    listing=Listing(
        "cloudtrail",
        "DescribeTrails",
        "trailList",
        id="TrailARN",
        arn="TrailARN",
        name="Name",
        other_ids="[Name]",
        arguments={"includeShadowTrails": False},
    ),
    writes=MutatingActions(
        "cloudtrail",
        change="PutEventConfiguration PutEventSelectors PutInsightSelectors StartLogging "
        "StopLogging UpdateTrail",
        delete="DeleteTrail",
        tag="AddTags",
        untag="RemoveTags",
    ),
)

SERVICE = AwsService(
    "cloudtrail",
    types=(TRAIL,),
    provider_reads="Describe* GetEventSelectors GetInsightSelectors GetTrail* ListTags",
    tag_actions=TagActions(read="ListTags LookupEvents", add="AddTags", remove="RemoveTags"),
    tag_calls={
        "cloudtrail": TagCalls(
            "cloudtrail",
            read="list_tags",
            subject={"ResourceIdList": ["{arn}"]},
            found_at="ResourceTagList[].TagsList[]",
            write="add_tags",
            tags={"TagsList": PAIRS},
            write_subject={"ResourceId": "{arn}"},
        )
    },
)
