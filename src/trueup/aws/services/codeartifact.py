"""CodeArtifact."""

from trueup.aws.rows.api_family import ApiFamily, policy_family
from trueup.aws.rows.calls import Call, Link, Read
from trueup.aws.rows.service import AwsService, ResourceType

_DOMAIN = {"domain": "match(parent, ':(?:domain|repository)/([^/]+)')"}
_REPOSITORY = _DOMAIN | {"repository": "tail(parent)"}


def _policy(noun: str, names: dict[str, str]) -> ApiFamily:
    call = f"{noun.title()}PermissionsPolicy"
    which = ", ".join(f"{name}: {expression}" for name, expression in names.items())
    return policy_family(
        f"artifact_{noun}_policy",
        "codeartifact",
        f"aws_codeartifact_{noun}_permissions_policy",
        Link("arn", "", own="arn || id", spelled="resource_arn"),
        reads=(Read(f"Get{call}", "{policy: policy.document}", given=f"{{{which}}}"),),
        remove=Call(f"Delete{call}", f"{{{which}}}"),
        restore=Call(f"Put{call}", f"{{{which}, policyDocument: policy}}"),
        written=names | {"policy_document": "policy"},
        also_declared_by={"aws_codeartifact_domain_permissions": None} if noun == "domain" else {},
        cloudformation={
            f"AWS::CodeArtifact::{noun.title()}": "permissions_policy_document"
            " && {resource_arn: id}"
        },
    )


DOMAIN = ResourceType(
    "aws_codeartifact_domain",
    cloudformation="AWS::CodeArtifact::Domain",
    children=(_policy("domain", _DOMAIN),),
)
REPOSITORY = ResourceType(
    "aws_codeartifact_repository",
    cloudformation="AWS::CodeArtifact::Repository",
    children=(_policy("repository", _REPOSITORY),),
)

SERVICE = AwsService("codeartifact", types=(DOMAIN, REPOSITORY))
