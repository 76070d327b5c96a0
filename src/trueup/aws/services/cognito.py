"""Cognito user pools."""

import re

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition
from trueup.aws.rows.api_family import ALWAYS, ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, first
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AggregatedType, AwsService, MutatingActions, ResourceType
from trueup.model.drift.finding import Child, Risk

_POOL = Link("UserPoolId", "user_pool_id")
_DASHBOARDS = re.compile(r"(?:AmazonOpenSearchService|AWSElasticsearch)-(.+)")


def _is_named_for_dashboards(child: Child) -> bool:
    return bool(_DASHBOARDS.fullmatch(child.value.get("ClientName", "")))


def _domains_by_pool(api: ReadApi) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for listed in first(api, "opensearch", "list_domain_names").get("DomainNames", ()):
        domain = first(api, "opensearch", "describe_domain", DomainName=listed["DomainName"])
        pool = pick("DomainStatus.CognitoOptions.UserPoolId", domain)
        found.setdefault(pool, []).append(listed["DomainName"])
    return found


def _signs_in_to_a_domain(api: ReadApi, child: Child) -> bool:
    """The client's name goes on with the name of a domain that uses the pool."""
    rest = child.value["ClientName"].partition("-")[2]
    domains = api.once_for_region(_domains_by_pool).get(child.parent, ())
    return any(rest.startswith(f"{domain}-") for domain in domains)


_FOR_DASHBOARDS = Addition(
    "dashboards",
    "OpenSearch, for a domain that signs users in with the pool",
    has_shape=_is_named_for_dashboards,
    has_sign=_is_named_for_dashboards,
    is_in_use=_signs_in_to_a_domain,
    actions=("es:DescribeDomain", "es:ListDomainNames"),
)
CLIENT = ApiFamily(
    "pool_client",
    risk=Risk.ACCESS,
    service="cognito-idp",
    resource_type="aws_cognito_user_pool_client",
    parent=_POOL,
    # Describing a client would give its secret.
    reads=(Read("ListUserPoolClients", "UserPoolClients", given="{MaxResults: `60`}"),),
    key=fields("ClientId"),
    id="ClientId",
    also_declared_by={"aws_cognito_managed_user_pool_client": None},
    cloudformation={"AWS::Cognito::UserPoolClient": "@"},
    additions=(_FOR_DASHBOARDS,),
    label="app client {ClientName}",
    remove=Call("DeleteUserPoolClient"),
    restore=None,
    calls="CreateUserPoolClient$",
    written={"name": "ClientName"},
    imported_as="{parent}/{ClientId}",
)
IDENTITY_PROVIDER = ApiFamily(
    "pool_identity_provider",
    risk=Risk.ACCESS,
    service="cognito-idp",
    resource_type="aws_cognito_identity_provider",
    parent=_POOL,
    reads=(
        Read(
            "ListIdentityProviders",
            "Providers[].{ProviderName: ProviderName, ProviderType: ProviderType}",
        ),
    ),
    key=fields("ProviderName"),
    cloudformation={"AWS::Cognito::UserPoolIdentityProvider": "@"},
    undeclarable=ALWAYS,  # its details hold a secret, and are not read
    label="sign-in through {ProviderType} provider {ProviderName}",
    remove=Call("DeleteIdentityProvider"),
    restore=None,
    calls="CreateIdentityProvider$",
    written={},
    imported_as="{parent}:{ProviderName}",
)
USER_POOL = ResourceType(
    "aws_cognito_user_pool",
    cloudformation="AWS::Cognito::UserPool",
    listing=Listing(
        "cognito-idp",
        "ListUserPools",
        "UserPools",
        id="Id",
        name="Name",
        arn="arn:aws:cognito-idp:{region}:{account}:userpool/{id}",
        arguments={"MaxResults": 60},
    ),
    children=(
        CLIENT,
        IDENTITY_PROVIDER,
    ),
    writes=MutatingActions(
        "cognito-idp",
        change="AddCustomAttributes CreateIdentityProvider CreateResourceServer "
        "CreateUserPoolClient CreateUserPoolDomain DeleteIdentityProvider "
        "DeleteResourceServer DeleteUserPoolClient DeleteUserPoolDomain "
        "SetLogDeliveryConfiguration SetRiskConfiguration SetUserPoolMfaConfig "
        "UpdateIdentityProvider UpdateResourceServer UpdateUserPool "
        "UpdateUserPoolClient UpdateUserPoolDomain",
        delete="DeleteUserPool",
    ),
)

SERVICE = AwsService(
    "cognito-idp",
    types=(USER_POOL,),
    aggregated=(
        AggregatedType(
            "aws_cognito_user_pool",
            cloudformation="AWS::Cognito::UserPool",
            explorer="cognito-idp:userpool",
        ),
    ),
    provider_reads="DescribeUserPool GetUserPoolMfaConfig ListTagsForResource",
)
