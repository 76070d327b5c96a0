"""Resource Access Manager."""

from botocore import xform_name

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Read, by_arn
from trueup.aws.rows.children import declared_by_attributes
from trueup.aws.rows.listing import Exposure, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType
from trueup.model.drift.finding import Risk


def _association(kind: str, argument: str, listed: str, label: str) -> ApiFamily:
    given = f"{{{listed}: [associatedEntity]}}"
    return ApiFamily(
        f"share_{kind}",
        risk=Risk.ACCESS,
        service="ram",
        resource_type=f"aws_ram_{kind}_association",
        parent=by_arn("resourceShareArn", "resource_share_arn"),
        reads=(
            Read(
                "GetResourceShareAssociations",
                "resourceShareAssociations[?match(status, '^ASSOCIAT')]"
                ".{associatedEntity: associatedEntity}",
                given=f"{{associationType: '{kind.upper()}', resourceShareArns: [parent]}}",
            ),
        ),
        key={argument: "associatedEntity"},
        declared_key={argument: argument},
        also_declared_by={
            "aws_ram_resource_share_associations_exclusive": declared_by_attributes(
                "resource_share_arn"
            )
        },
        cloudformation={
            "AWS::RAM::ResourceShare": f"{{resource_share_arn: id,"
            f" {argument}: {xform_name(listed)} || `[]`}}"
        },
        label=label,
        remove=Call("DisassociateResourceShare", given),
        restore=Call("AssociateResourceShare", given),
        written={argument: "associatedEntity"},
        imported_as="{parent},{associatedEntity}",
    )


PRINCIPAL = _association("principal", "principal", "principals", "shared with {associatedEntity}")
RESOURCE = _association("resource", "resource_arn", "resourceArns", "share of {associatedEntity}")

SHARE = ResourceType(
    "aws_ram_resource_share",
    cloudformation="AWS::RAM::ResourceShare",
    listing=Listing(
        "ram",
        "GetResourceShares",
        "resourceShares[?!match(status, '^DELET')]",
        id="resourceShareArn",
        arn="resourceShareArn",
        name="name",
        arguments={"resourceOwner": "SELF"},
        built_in={"made from a policy": "featureSet == 'CREATED_FROM_POLICY'"},
        signs={"made by Lake Formation": "starts_with(name, 'LakeFormation-')"},
        exposures=(
            Exposure(
                "allow_external_principals",
                "allowExternalPrincipals",
                "open to other organisations",
            ),
        ),
    ),
    children=(
        PRINCIPAL,
        RESOURCE,
    ),
    writes=MutatingActions(
        "ram",
        change="AssociateResourceShare AssociateResourceSharePermission "
        "DisassociateResourceShare DisassociateResourceSharePermission "
        "UpdateResourceShare",
        delete="DeleteResourceShare",
    ),
)

SERVICE = AwsService(
    "ram", types=(SHARE,), provider_reads="GetResourceShare* ListResourceSharePermissions"
)
