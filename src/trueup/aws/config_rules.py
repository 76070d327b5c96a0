"""`failures` lists the resources of one account and region that fail an AWS Config rule."""

from dataclasses import dataclass

from trueup.aws.client import AwsClients
from trueup.aws.inventory.lister import list_place
from trueup.aws.pagination import listed
from trueup.aws.services import terraform_type

_FAILING = ["NON_COMPLIANT"]
# AWS Config knows these by an id that states do not use.
_BY_INNER_ID = {
    *("aws_iam_role", "aws_iam_user", "aws_iam_group", "aws_iam_policy"),
    *("aws_db_instance", "aws_rds_cluster"),
}
_CONFIG_NAMES = {"AWS::IAM::Policy": "AWS::IAM::ManagedPolicy"}


@dataclass(frozen=True, slots=True)
class RuleFailure:
    rule: str
    resource_type: str  # as Terraform spells it, where the catalog knows it
    resource_id: str
    keys: tuple[str, ...]  # every id by which a state may know it


def failures(cloud: AwsClients, account: str, region: str) -> list[RuleFailure]:
    client = cloud.client(account, "config", region)
    if not listed(client, "describe_config_rules", "ConfigRules"):
        return []
    verdicts = listed(
        client,
        "describe_compliance_by_config_rule",
        "ComplianceByConfigRules",
        ComplianceTypes=_FAILING,
    )
    failing = [
        result["EvaluationResultIdentifier"]["EvaluationResultQualifier"]
        for verdict in verdicts
        for result in listed(
            client,
            "get_compliance_details_by_config_rule",
            "EvaluationResults",
            ConfigRuleName=verdict["ConfigRuleName"],
            ComplianceTypes=_FAILING,
            Limit=100,
        )
    ]
    types = [
        terraform_type(_CONFIG_NAMES.get(f["ResourceType"], f["ResourceType"])) for f in failing
    ]
    items = list_place(cloud, account, region, _BY_INNER_ID.intersection(types)).items
    known = {key: item.keys for item in items for key in item.keys}
    found = []
    for entry, resource_type in zip(failing, types, strict=True):
        keys = known.get(entry["ResourceId"], (entry["ResourceId"],))
        found.append(RuleFailure(entry["ConfigRuleName"], resource_type, keys[0], keys))
    return found
