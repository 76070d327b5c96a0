"""What other services set on a bucket in order to use it."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from trueup.aws.expressions import pick
from trueup.aws.rows.additions import Addition, ServiceStatement, claim_subject, claim_subjects
from trueup.aws.rows.children import ReadApi, Values, first
from trueup.aws.values import accounts_in
from trueup.diff.normalise import as_list, document
from trueup.model.drift.finding import Child

_DELIVERY = ServiceStatement(
    r"AWSLogDelivery(Write|AclCheck)\d*",
    "delivery.logs.amazonaws.com",
    "s3:PutObject s3:GetBucketAcl s3:ListBucket",
)
# For each type that has logs delivered, where it names the bucket or the bucket's ARN.
_LOG_DESTINATIONS = {
    "aws_flow_log": "log_destination",
    "aws_ec2_flow_log": "log_destination",
    "aws_route53_resolver_query_log_config": "destination_arn",
    "aws_wafv2_web_acl_logging_configuration": "log_destination_configs",
    "aws_networkfirewall_logging_configuration": "logging_configuration[]"
    ".log_destination_config[].log_destination.bucketName",
    "aws_msk_cluster": "logging_info[].broker_logs[].s3[].bucket",
    "aws_cloudwatch_log_delivery_destination": "delivery_destination_configuration[]"
    ".destination_resource_arn",
    "aws_globalaccelerator_accelerator": "attributes[].flow_logs_s3_bucket",
}
_OWN_ARN = "arn || resource_arn || firewall_arn"


def _bucket(name_or_arn: object) -> str | None:
    found = re.fullmatch(r"(?:arn:[^:]+:s3:::)?([^/:]+)(?:/.*)?", str(name_or_arn or ""))
    return found[1] if found else None


def _delivered_to(where: str, values: Values) -> Iterator[str]:
    for destination in as_list(pick(where, values)):
        yield from claim_subjects(_bucket(destination), pick(_OWN_ARN, values))


def _flow_log_buckets(api: ReadApi) -> set[str | None]:
    answers = api.pages("ec2", "describe_flow_logs")
    return {_bucket(log.get("LogDestination")) for page in answers for log in page["FlowLogs"]}


def _receives_flow_logs(api: ReadApi, child: Child) -> bool:
    is_own = accounts_in(child.value) <= {api.account}
    return is_own and child.parent in api.once_for_region(_flow_log_buckets)


LOG_DELIVERY = Addition(
    "log-delivery",
    "log delivery, for logs that are sent to the bucket",
    has_shape=_DELIVERY.is_all_of,
    has_sign=_DELIVERY.is_part_of,
    declared_by={name: partial(_delivered_to, where) for name, where in _LOG_DESTINATIONS.items()},
    subject=claim_subject,
    is_in_use=_receives_flow_logs,
    actions=("ec2:DescribeFlowLogs",),
)


def _is_eventbridge_alone(child: Child) -> bool:
    """That sends events to the account's own default bus, and nowhere else."""
    return "EventBridgeConfiguration" in child.value and not pick("*[].Events", child.value)


def _watched_by_services(api: ReadApi) -> set[str]:
    """The buckets in the patterns of rules that services manage. No user can set `ManagedBy`."""
    rules = (rule for page in api.pages("events", "list_rules") for rule in page["Rules"])
    patterns = (document(rule.get("EventPattern")) for rule in rules if rule.get("ManagedBy"))
    return {
        name
        for pattern in patterns
        for name in as_list(pick("detail.bucket.name", pattern))
        if isinstance(name, str)
    }


def _backed_up(api: ReadApi) -> set[str]:
    """Patterns for the buckets that selections name, and those that have been backed up."""
    arns = [
        resource["ResourceArn"]
        for page in api.pages("backup", "list_protected_resources")
        for resource in page.get("Results", ())
    ]
    for plans in api.pages("backup", "list_backup_plans"):
        for plan in pick("BackupPlansList[].{BackupPlanId: BackupPlanId}", plans) or ():
            for page in api.pages("backup", "list_backup_selections", **plan):
                for name in pick("BackupSelectionsList[].SelectionId", page) or ():
                    selection = first(
                        api, "backup", "get_backup_selection", **plan, SelectionId=name
                    )
                    arns += pick("BackupSelection.Resources", selection) or ()
    return {bucket for arn in arns if (bucket := _bucket(arn))}


def _is_watched(api: ReadApi, child: Child) -> bool:
    if child.parent in api.once_for_region(_watched_by_services):
        return True
    return any(fnmatchcase(child.parent, pattern) for pattern in api.once_for_region(_backed_up))


EVENTBRIDGE = Addition(
    "eventbridge",
    "AWS Backup or GuardDuty, which follows the bucket's changes",
    has_shape=_is_eventbridge_alone,
    declared_by={
        "aws_backup_selection": lambda values: map(_bucket, as_list(values.get("resources"))),
        "aws_guardduty_malware_protection_plan": lambda values: as_list(
            pick("protected_resource[].s3_bucket[].bucket_name", values)
        ),
    },
    is_in_use=_is_watched,
    actions=(
        "events:ListRules",
        "backup:GetBackupSelection",
        "backup:ListBackupPlans",
        "backup:ListBackupSelections",
        "backup:ListProtectedResources",
    ),
)
