"""CloudFormation's drift results as findings."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from trueup.aws.services import LISTINGS, terraform_type
from trueup.diff.mask import mask_tags
from trueup.diff.summary import summarise
from trueup.model.drift.finding import Finding, Kind, Tool, finding_id
from trueup.model.drift.scan import Dropped
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.target import Target
from trueup.sources.cloudformation.false_drift import FalseDrift
from trueup.sources.properties import Declared, as_attributes, attribute_name, compare_properties
from trueup.sources.references import References

# These have no counterpart in the cloud, or are checked as a stack of their own.
NOTHING_TO_CHECK = frozenset(
    {
        "AWS::CDK::Metadata",
        "AWS::CloudFormation::Stack",
        "AWS::CloudFormation::WaitCondition",
        "AWS::CloudFormation::WaitConditionHandle",
    }
)
CHECKED = ("IN_SYNC", "MODIFIED", "DELETED")
_OTHER_PHYSICAL_ID = ("aws_eip", "aws_key_pair")  # not the id that their ARNs hold
_STANDS_FOR_A_SECRET = ("{{resolve:", "****")


def stack_finding(
    stack: Target,
    drift: dict[str, Any],
    declared: Declared,
    secret: Collection[str] = (),
    references: References | None = None,
) -> tuple[Finding | None, list[Dropped]]:
    """Turn one resource's drift result into a finding.

    `secret` names the resource's properties that take a NoEcho parameter or a secret.
    """
    status = drift["StackResourceDriftStatus"]
    logical_id = drift["LogicalResourceId"]
    properties = properties_in(drift.get("ExpectedProperties"))
    if status == "DELETED":
        return deleted_finding(stack, drift, properties, secret), []
    if status != "MODIFIED":
        return None, []
    expected, actual = _sides(drift)
    hidden = [
        name
        for name, value in expected.items()
        if any(sign in json.dumps(value) for sign in _STANDS_FOR_A_SECRET)
    ]
    finding = finding_on(stack, drift, Kind.CHANGED, properties, secret)
    false_drift = FalseDrift(stack, drift["ResourceType"], properties, references)
    compared = compare_properties(
        terraform_type(drift["ResourceType"]),
        drift.get("PhysicalResourceId", ""),
        as_attributes(expected),
        as_attributes(false_drift.removed_from(expected, actual)),
        declared,
        [attribute_name(name) for name in (*secret, *hidden)],
        as_attributes(properties),
    )
    dropped = [Dropped(stack.name, logical_id, *entry) for entry in compared.dropped]
    dropped += [
        Dropped(stack.name, logical_id, attribute_name(name), *why)
        for name, why in false_drift.dropped.items()
    ]
    if compared.changes:
        changes = tuple(
            references.with_deployment(stack.account, stack.region, change)
            if references
            else change
            for change in compared.changes
        )
        return replace(finding, summary=summarise(changes), changes=changes), dropped
    if expected == actual:
        summary = "CloudFormation reports a change, and does not show it"
        return replace(finding, summary=summary), []
    reason = "the two sides differ only in spelling, or in the order of a set"
    return None, dropped or [Dropped(stack.name, logical_id, "", "same-value", reason)]


def properties_in(value: Any) -> dict[str, Any]:
    return dict(json.loads(value) if isinstance(value, str) else value or {})


def _sides(drift: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the expected and the actual properties.

    Only the properties that CloudFormation flags: it knows which spellings mean the same.
    """
    flagged = {
        difference["PropertyPath"].lstrip("/").partition("/")[0]
        for difference in drift.get("PropertyDifferences") or ()
    }
    expected, actual = (
        {k: v for k, v in properties_in(drift.get(side)).items() if k in flagged or not flagged}
        for side in ("ExpectedProperties", "ActualProperties")
    )
    return expected, actual


def deleted_finding(
    stack: Target, resource: dict[str, Any], declared: dict[str, Any], secret: Collection[str]
) -> Finding:
    finding = finding_on(stack, resource, Kind.DELETED, declared, secret)
    return replace(finding, summary="deleted outside CloudFormation")


def finding_on(
    stack: Target,
    resource: dict[str, Any],
    kind: Kind,
    declared: dict[str, Any],
    secret: Collection[str],
) -> Finding:
    """With no summary or changes yet. `resource` is a drift result, or an entry of the stack."""
    physical_id = resource.get("PhysicalResourceId")
    return Finding(
        id=finding_id(kind, stack.name, resource["LogicalResourceId"]),
        kind=kind,
        workspace=stack.name,
        address=resource["LogicalResourceId"],
        resource_type=terraform_type(resource["ResourceType"]),
        summary="",
        tool=Tool.CLOUDFORMATION,
        resource_id=physical_id,
        arn=arn_of(stack, resource["ResourceType"], physical_id),
        account=stack.account,
        region=stack.region,
        tags=mask_tags(as_attributes(declared).get("tags"), [{"tags": "Tags" in secret}]),
    )


def arn_of(stack: Target, cloudformation_type: str, physical_id: str | None) -> str | None:
    if not physical_id or physical_id.startswith("arn:"):
        return physical_id
    resource_type = terraform_type(cloudformation_type)
    listing = LISTINGS.get(resource_type)
    if not listing or not listing.arn.startswith("arn:") or resource_type in _OTHER_PHYSICAL_ID:
        return None
    name = physical_id.rpartition("/")[2] if "://" in physical_id else physical_id.removeprefix("/")
    template = partition_of(stack.region).localised(listing.arn)
    return template.format(region=stack.region, account=stack.account, id=physical_id, name=name)
