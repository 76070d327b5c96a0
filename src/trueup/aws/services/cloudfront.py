"""CloudFront."""

from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AggregatedType,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)

DISTRIBUTION = ResourceType(
    "aws_cloudfront_distribution",
    cloudformation="AWS::CloudFront::Distribution",
    also_known_as=("aws_cloudfront_multitenant_distribution",),
    listing=Listing(
        "cloudfront",
        "ListDistributions",
        "DistributionList.Items",
        id="Id",
        arn="ARN",
        name="DomainName",
        is_global=True,
        volatile=("Status",),
        created_by=("CreateDistributionWithTags",),
        exposures=(Exposure("enabled", "Enabled", "internet-facing"),),
        access={
            "web_acl_id": "WebACLId",
            "origins": "Origins.Items[].DomainName",
            "restrictions": "Restrictions",
        },
    ),
    writes=MutatingActions(
        "cloudfront",
        change="AssociateAlias AssociateDistributionWebACL DisassociateDistributionWebACL "
        "UpdateDistribution UpdateDistributionWithStagingConfig",
        delete="DeleteDistribution",
    ),
)


SERVICE = AwsService(
    "cloudfront",
    types=(DISTRIBUTION,),
    aggregated=(
        AggregatedType(
            "aws_cloudfront_distribution",
            cloudformation="AWS::CloudFront::Distribution",
            explorer="cloudfront:distribution",
            is_global=True,
        ),
    ),
    tag_actions=TagActions(read="ListTagsForResource", add="TagResource", remove="UntagResource"),
    tag_calls={
        "cloudfront": TagCalls(
            "cloudfront",
            read="list_tags_for_resource",
            subject={"Resource": "{arn}"},
            found_at="Tags.Items",
            write="tag_resource",
            tags={"Tags": {"Items": PAIRS}},
        )
    },
    provider_reads="GetDistribution* ListTagsForResource",
)
