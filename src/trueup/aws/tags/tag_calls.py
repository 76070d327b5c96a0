"""`arn_for` finds the ARN that carries a resource's tags, and `calls_for` its service's calls."""

import re

from trueup.aws.rows.service import TagCalls
from trueup.aws.services import SERVICES, ec2, elb
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.tags import Arn, plain_arn

CALLS = {kind: calls for service in SERVICES.values() for kind, calls in service.tag_calls.items()}
SINGLE_TAGS = {
    name: attributes
    for service in SERVICES.values()
    for name, attributes in service.single_tags.items()
}
UNTAGGABLE = frozenset(name for service in SERVICES.values() for name in service.untaggable)
_EC2_ID = re.compile(r"([a-z-]+)-[0-9a-f]{8,17}")


def calls_for(arn: Arn) -> TagCalls | None:
    if arn.service == "elasticloadbalancing" and arn.resource.count("/") == 1:
        return elb.CLASSIC_TAG_CALLS
    return CALLS.get(f"{arn.service}:{arn.kind}") or CALLS.get(arn.service)


def ec2_arn(resource_id: str | None, account: str | None, region: str | None) -> str | None:
    found = _EC2_ID.fullmatch(resource_id or "")
    if not (found and found[1] in ec2.ARN_KINDS and account and region):
        return None
    kind = ec2.ARN_KINDS[found[1]]
    return f"arn:{partition_of(region).name}:ec2:{region}:{account}:{kind}/{resource_id}"


def arn_for(
    resource_type: str,
    arn: str | None,
    resource_id: str | None,
    account: str | None,
    region: str | None,
) -> str | None:
    """The ARN that tags hang on, or None."""
    if resource_type in UNTAGGABLE:
        return None
    if arn or (resource_id or "").startswith("arn:"):
        return plain_arn(arn or resource_id or "")
    if resource_type == "aws_s3_bucket" and resource_id:
        return f"arn:{partition_of(region).name}:s3:::{resource_id}"
    return ec2_arn(resource_id, account, region)
