"""API Gateway."""

from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType
from trueup.aws.services.apigateway import children

# Its actions are the verbs of HTTP, for every type alike. Tags are written with POST or PUT.
_WRITES = MutatingActions("apigateway", change="PATCH", delete="DELETE", tag="POST PUT", untag="")

REST_API = ResourceType(
    "aws_api_gateway_rest_api",
    cloudformation="AWS::ApiGateway::RestApi",
    listing=Listing(
        "apigateway",
        "GetRestApis",
        "items",
        id="id",
        name="name",
        arn="arn:aws:apigateway:{region}::/restapis/{id}",
        action="GET",
        created_by=("ImportRestApi",),
        access={"resource_policy": "policy", "endpoint_types": "endpointConfiguration.types"},
    ),
    children=(
        children.METHOD,
        children.STAGE,
    ),
    writes=_WRITES,
)
API = ResourceType(
    "aws_apigatewayv2_api",
    cloudformation="AWS::ApiGatewayV2::Api",
    listing=Listing(
        "apigatewayv2",
        "GetApis",
        "Items",
        id="ApiId",
        name="Name",
        arn="arn:aws:apigateway:{region}::/apis/{id}",
        action="GET",
    ),
    children=(
        children.ROUTE,
        children.HTTP_STAGE,
    ),
    writes=_WRITES,
)
DOMAIN_NAME = ResourceType(
    "aws_api_gateway_domain_name",
    cloudformation="AWS::ApiGateway::DomainName",
    also_known_as=(
        "aws_apigatewayv2_domain_name",
        "AWS::ApiGatewayV2::DomainName",
        "AWS::ApiGateway::DomainNameV2",
    ),
    listing=Listing(
        "apigateway",
        "GetDomainNames",
        "items",
        id="join('/', [domainName, domainNameId] | [?@])",
        arn="arn:aws:apigateway:{region}::/domainnames/{id}",
        other_ids="[domainName, domainNameArn]",
        action="GET",
    ),
    writes=_WRITES,
)


SERVICE = AwsService(
    "apigateway",
    types=(REST_API, API, DOMAIN_NAME),
    provider_reads="GET",
    aggregated=(
        AggregatedType(
            "aws_api_gateway_rest_api",
            cloudformation="AWS::ApiGateway::RestApi",
            explorer="apigateway:restapis",
        ),
    ),
)
