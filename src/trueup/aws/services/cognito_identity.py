"""Cognito identity pools."""

from trueup.aws.rows.listing import Detail, Exposure, Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

POOL = ResourceType(
    "aws_cognito_identity_pool",
    cloudformation="AWS::Cognito::IdentityPool",
    listing=Listing(
        "cognito-identity",
        "ListIdentityPools",
        "IdentityPools",
        id="IdentityPoolId",
        name="IdentityPoolName",
        arn="arn:aws:cognito-identity:{region}:{account}:identitypool/{id}",
        arguments={"MaxResults": 60},
        access={
            "providers": "[SupportedLoginProviders, OpenIdConnectProviderARNs, SamlProviderARNs,"
            " CognitoIdentityProviders][]"
        },
        access_details=(Detail("DescribeIdentityPool", {"IdentityPoolId": "IdentityPoolId"}),),
        exposures=(
            Exposure(
                "allow_unauthenticated_identities",
                "AllowUnauthenticatedIdentities",
                "gives credentials to guests",
            ),
        ),
    ),
    writes=MutatingActions(
        "cognito-identity", change="UpdateIdentityPool", delete="DeleteIdentityPool"
    ),
)


SERVICE = AwsService(
    "cognito-identity",
    types=(POOL,),
    provider_reads="DescribeIdentityPool GetIdentityPoolRoles ListTagsForResource",
)
