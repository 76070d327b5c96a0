"""Which types a quick scan lists: the common ones, those in use, and the rest in rotation."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from trueup.model.clock import format_duration
from trueup.model.drift.scan import NOT_MENDABLE, Dropped
from trueup.model.estate.cloud_object import ListingResult
from trueup.sources.observation import Observation
from trueup.store.database import Connection
from trueup.store.estate import targets

TOPIC = "listed"
# What people most often make by hand, so that the first of its kind is found at once.
COMMON_TYPES = frozenset(
    f"aws_{name}"
    for name in """
        autoscaling_group cloudtrail cloudwatch_log_group db_instance db_subnet_group
        dynamodb_table ebs_volume ecr_repository ecs_cluster ecs_service efs_file_system eip
        eks_cluster eks_node_group elb iam_group iam_instance_profile iam_policy iam_role iam_user
        instance internet_gateway key_pair kms_key lambda_function launch_template lb
        lb_target_group nat_gateway network_acl rds_cluster route53_zone route_table s3_bucket
        secretsmanager_secret security_group sns_topic sqs_queue ssm_parameter subnet vpc
        vpc_endpoint vpc_peering_connection
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class EmptyTypes:
    """The types of which a place had nothing that anyone could manage, when it was last listed."""

    types: list[str]
    at: datetime


_STORED = TypeAdapter(EmptyTypes)


def memory_of(types: Collection[str], listed: ListingResult, at: datetime) -> dict[str, Any]:
    """For a place that was listed whole, by topic."""
    in_use = {item.resource_type for item in listed.items if not item.built_in}
    empty = EmptyTypes(sorted(set(types) - in_use - listed.unread.keys()), at)
    return {TOPIC: _STORED.dump_python(empty, mode="json")}


def not_yet_due(
    connection: Connection, target: str, at: datetime, reread_after: timedelta
) -> EmptyTypes | None:
    """The rarer types that were empty a short while ago. None if all types must be listed."""
    stored = targets.load_scan_state(connection, target, TOPIC)
    if not stored:
        return None
    empty = _STORED.validate_python(stored)
    rare = [name for name in empty.types if name not in COMMON_TYPES]
    return replace(empty, types=rare) if rare and at - empty.at < reread_after else None


def with_skipped(observation: Observation, skipped: EmptyTypes, at: datetime) -> Observation:
    """Say which types were not listed, and how old their last listing is."""
    coverage = observation.coverage
    age = format_duration(at - skipped.at)
    said = f"{len(skipped.types)} rarer types were not listed; there were none {age} ago"
    reason = f"{coverage.reason}; {said}" if coverage.reason else said
    why = f"it is listed in rotation, and there were none {age} ago"
    dropped = [Dropped(coverage.target, name, "", "not-read", why) for name in skipped.types]
    return replace(
        observation,
        coverage=replace(coverage, reason=None).lacking(reason, NOT_MENDABLE),
        dropped=[*observation.dropped, *dropped],
        proof=replace(observation.proof, is_whole=False),
    )
