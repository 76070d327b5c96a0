"""AppSync."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

API = ResourceType(
    "aws_appsync_graphql_api",
    cloudformation="AWS::AppSync::GraphQLApi",
    listing=Listing(
        "appsync",
        "ListGraphqlApis",
        "graphqlApis",
        id="apiId",
        arn="arn",
        name="name",
        access={
            "sign_in": "[authenticationType,"
            " additionalAuthenticationProviders[].authenticationType][]",
            "visibility": "visibility",
        },
    ),
    writes=MutatingActions(
        "appsync",
        change="AssociateMergedGraphqlApi AssociateSourceGraphqlApi AssociateWebACL "
        "DisassociateWebACL UpdateGraphqlApi",
        delete="DeleteGraphqlApi",
    ),
)


SERVICE = AwsService(
    "appsync",
    types=(API,),
    provider_reads="GetGraphqlApi ListTagsForResource",
)
