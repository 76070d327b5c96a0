"""Private certificate authorities."""

from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import by_arn
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

POLICY = policy_family(
    "authority_policy",
    "acm-pca",
    "aws_acmpca_policy",
    by_arn("ResourceArn", "resource_arn"),
    "GetPolicy PutPolicy DeletePolicy",
    # Resource Access Manager writes the policy of an authority that it shares.
    also_declared_by={"aws_ram_resource_association": None},
)

AUTHORITY = ResourceType(
    "aws_acmpca_certificate_authority",
    cloudformation="AWS::ACMPCA::CertificateAuthority",
    listing=Listing(
        "acm-pca",
        "ListCertificateAuthorities",
        "CertificateAuthorities[?Status != 'DELETED']",
        id="Arn",
        arn="Arn",
    ),
    children=(POLICY,),
    writes=MutatingActions(
        "acm-pca",
        change="CreatePermission DeletePermission DeletePolicy "
        "ImportCertificateAuthorityCertificate PutPolicy UpdateCertificateAuthority",
        delete="DeleteCertificateAuthority",
        tag="TagCertificateAuthority",
        untag="UntagCertificateAuthority",
    ),
)

SERVICE = AwsService(
    "acm-pca",
    types=(AUTHORITY,),
    provider_reads="DescribeCertificateAuthority GetCertificateAuthorityC* GetPolicy List*",
)
