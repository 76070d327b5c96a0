"""Certificate Manager."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import (
    PAIRS,
    AggregatedType,
    AwsService,
    MutatingActions,
    ResourceType,
    TagActions,
    TagCalls,
)

# Unasked, it lists only RSA certificates of 1,024 and 2,048 bits.
_KEY_TYPES = [
    *("RSA_1024", "RSA_2048", "RSA_3072", "RSA_4096"),
    *("EC_prime256v1", "EC_secp384r1", "EC_secp521r1"),
]
CERTIFICATE = ResourceType(
    "aws_acm_certificate",
    cloudformation="AWS::CertificateManager::Certificate",
    listing=Listing(
        "acm",
        "ListCertificates",
        "CertificateSummaryList",
        id="CertificateArn",
        arn="CertificateArn",
        name="DomainName",
        arguments={"Includes": {"keyTypes": _KEY_TYPES}},
        built_in={"held by an AWS service": "ManagedBy"},
        volatile=("InUse", "IssuedAt", "Status"),
        created_by=("ImportCertificate", "RequestCertificate"),
    ),
    writes=MutatingActions(
        "acm",
        change="ImportCertificate RevokeCertificate UpdateCertificateOptions",
        delete="DeleteCertificate",
        tag="AddTagsToCertificate",
        untag="RemoveTagsFromCertificate",
    ),
)


SERVICE = AwsService(
    "acm",
    types=(CERTIFICATE,),
    aggregated=(
        AggregatedType(
            "aws_acm_certificate",
            cloudformation="AWS::ACM::Certificate",
            explorer="acm:certificate",
            import_by_arn=True,
            also_known_as=("AWS::CertificateManager::Certificate",),
        ),
    ),
    tag_actions=TagActions(
        read="ListTagsForCertificate",
        add="AddTagsToCertificate",
        remove="RemoveTagsFromCertificate",
    ),
    tag_calls={
        "acm": TagCalls(
            "acm",
            read="list_tags_for_certificate",
            subject={"CertificateArn": "{arn}"},
            found_at="Tags",
            write="add_tags_to_certificate",
            tags={"Tags": PAIRS},
        )
    },
    provider_reads="DescribeCertificate ListTagsForCertificate",
)
