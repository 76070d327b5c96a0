"""Route 53."""

from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import (
    PAIRS,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)
from trueup.aws.services.route53 import children
from trueup.model.drift.finding import Severity

HOSTED_ZONE = ResourceType(
    "aws_route53_zone",
    cloudformation="AWS::Route53::HostedZone",
    children=(
        children.RECORD,
        children.QUERY_LOG,
        children.VPC_AUTHORIZATION,
    ),
    also_known_as=("aws:route53/zone:Zone",),
    echoes={"vpc": ("aws_route53_zone_association",)},
    listing=Listing(
        "route53",
        "ListHostedZones",
        "HostedZones",
        id="tail(Id)",
        arn="arn:aws:route53:::hostedzone/{id}",
        name="Name",
        other_ids="[Id]",
        is_global=True,
        built_in={"held by an AWS service": "LinkedService"},
        exposures=(Exposure("public", "!(Config.PrivateZone)", "a public zone", Severity.MEDIUM),),
        volatile=("ResourceRecordSetCount",),
    ),
    writes=MutatingActions(
        "route53",
        change="ActivateKeySigningKey AssociateVPCWithHostedZone ChangeResourceRecordSets "
        "CreateKeySigningKey CreateQueryLoggingConfig CreateVPCAssociationAuthorization "
        "DeactivateKeySigningKey DeleteKeySigningKey DeleteVPCAssociationAuthorization "
        "DisableHostedZoneDNSSEC DisassociateVPCFromHostedZone EnableHostedZoneDNSSEC "
        "UpdateHostedZoneComment UpdateHostedZoneFeatures",
        delete="DeleteHostedZone",
        tag="ChangeTagsForResource",
        untag="",
        by_name="arn:aws:route53:::hostedzone/{id}",
    ),
    parts=("aws_route53_record", "aws_route53_zone_association"),
)
RECORD = ResourceType("aws_route53_record")
HEALTH_CHECK = ResourceType(
    "aws_route53_health_check",
    cloudformation="AWS::Route53::HealthCheck",
    listing=Listing(
        "route53",
        "ListHealthChecks",
        "HealthChecks",
        id="Id",
        arn="arn:aws:route53:::healthcheck/{id}",
        is_global=True,
        built_in={"held by an AWS service": "LinkedService"},
    ),
    writes=MutatingActions(
        "route53",
        change="UpdateHealthCheck",
        delete="DeleteHealthCheck",
        tag="ChangeTagsForResource",
        untag="",
        by_name="arn:aws:route53:::healthcheck/{id}",
    ),
)


SERVICE = AwsService(
    "route53",
    types=(HOSTED_ZONE, RECORD, HEALTH_CHECK),
    provider_reads="GetChange GetDNSSEC GetHostedZone GetQueryLoggingConfig List*",
    tag_actions=TagActions(read="ListTagsForResource", add="ChangeTagsForResource"),
    tag_calls={
        "route53:hostedzone": TagCalls(
            "route53",
            read="list_tags_for_resource",
            subject={"ResourceType": "hostedzone", "ResourceId": "{name}"},
            found_at="ResourceTagSet.Tags",
            write="change_tags_for_resource",
            tags={"AddTags": PAIRS},
            most_at_once=10,
        )
    },
)
