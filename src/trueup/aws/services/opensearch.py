"""OpenSearch Service."""

from trueup.aws.rows.api_family import policy_family
from trueup.aws.rows.calls import Call, Link, Read
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType

POLICY = policy_family(
    "domain_policy",
    "opensearch",
    "aws_opensearch_domain_policy",
    Link("DomainName", "domain_name", own="tail(id)", reference="domain_name"),
    reads=(Read("DescribeDomain", "{policy: DomainStatus.AccessPolicies}"),),
    mirrored_in="access_policies",
    also_declared_by={"aws_elasticsearch_domain_policy": None},
    cloudformation=dict.fromkeys(
        ("AWS::OpenSearchService::Domain", "AWS::Elasticsearch::Domain"),
        "access_policies && {domain_name: id}",
    )
    # The CDK sets a domain's policy by a call of its own, and names the resource after the domain.
    | dict.fromkeys(
        ("Custom::OpenSearchAccessPolicy", "Custom::ElasticsearchAccessPolicy"),
        "{domain_name: match(id, '(.+)AccessPolicy$')"
        """ || match(to_string(create), 'DomainName[^a-z]+([a-z][a-z0-9-]+)')}""",
    ),
    remove=Call("UpdateDomainConfig", "{AccessPolicies: ''}"),
    restore=Call("UpdateDomainConfig", "{AccessPolicies: policy}"),
    calls="Update(Elasticsearch)?DomainConfig$",
    written={"access_policies": "policy"},
    imported_as="esd-policy-{parent}",
)

DOMAIN = ResourceType(
    "aws_opensearch_domain",
    cloudformation="AWS::OpenSearchService::Domain",
    listing=Listing(
        "opensearch",
        "ListDomainNames",
        "DomainNames",
        id="DomainName",
        arn="arn:aws:es:{region}:{account}:domain/{id}",
    ),
    also_known_as=("aws_elasticsearch_domain", "AWS::Elasticsearch::Domain"),
    children=(POLICY,),
    writes=MutatingActions(
        "es",
        change="AssociatePackage DissociatePackage UpdateDomainConfig "
        "UpdateElasticsearchDomainConfig UpgradeDomain UpgradeElasticsearchDomain",
        delete="DeleteDomain DeleteElasticsearchDomain",
        tag="AddTags",
        untag="RemoveTags",
    ),
)

SERVICE = AwsService("es", types=(DOMAIN,), provider_reads="Describe* ListTags")
