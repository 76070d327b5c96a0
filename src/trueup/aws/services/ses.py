"""Simple Email Service."""

from collections.abc import Iterable

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.calls import Call, Link, Read, fields
from trueup.aws.rows.children import ReadApi, Values, first
from trueup.aws.rows.listing import Listing
from trueup.aws.rows.service import AwsService, MutatingActions, ResourceType


class _SendingPolicies(ApiFamily):
    def items(self, api: ReadApi, parent: str) -> Iterable[Values]:
        answer = first(api, "sesv2", "get_email_identity_policies", EmailIdentity=parent)
        policies = answer.get("Policies", {})
        return ({"PolicyName": n, "policy": policies[n]} for n in policies)


POLICY = _SendingPolicies(
    "sending_policy",
    risk=None,
    service="sesv2",
    resource_type="aws_sesv2_email_identity_policy",
    parent=Link("EmailIdentity", "email_identity", spelled="tail(email_identity || identity)"),
    reads=(Read("GetEmailIdentityPolicies"),),
    key=fields("PolicyName"),
    declared_key={"policy_name": "policy_name || name"},
    also_declared_by={"aws_ses_identity_policy": None},
    attribute="policy",
    label="sending policy {PolicyName}",
    remove=Call("DeleteEmailIdentityPolicy"),
    restore=Call("CreateEmailIdentityPolicy", "{Policy: policy}"),
    calls="(CreateEmailIdentityPolicy|PutIdentityPolicy)$",
    written=fields("PolicyName policy"),
    imported_as="{parent}|{PolicyName}",
)

IDENTITY = ResourceType(
    "aws_sesv2_email_identity",
    cloudformation="AWS::SES::EmailIdentity",
    listing=Listing(
        "sesv2",
        "ListEmailIdentities",
        "EmailIdentities",
        id="IdentityName",
        arn="arn:aws:ses:{region}:{account}:identity/{id}",
    ),
    also_known_as=("aws_ses_domain_identity", "aws_ses_email_identity"),
    children=(POLICY,),
    writes=MutatingActions(
        "ses",
        change="CreateEmailIdentityPolicy DeleteEmailIdentityPolicy "
        "PutEmailIdentityConfigurationSetAttributes PutEmailIdentityDkimAttributes "
        "PutEmailIdentityDkimSigningAttributes PutEmailIdentityFeedbackAttributes "
        "PutEmailIdentityMailFromAttributes UpdateEmailIdentityPolicy",
        delete="DeleteEmailIdentity",
    ),
)

SERVICE = AwsService(
    "ses", types=(IDENTITY,), provider_reads="GetEmailIdentity* ListTagsForResource"
)
