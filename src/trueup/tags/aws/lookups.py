"""Small calls that tag repair needs: an ARN from Config, a name from CloudTrail, and metrics."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.aws.iam_actions import METRIC_NAMESPACE
from trueup.aws.pagination import pages
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.tags import TagResource, parse_arn

_MOST_EVENTS = 500


def arn_from_config(
    cloud: AwsClients, account: str, region: str, resource_type: str, resource_id: str
) -> str | None:
    """None for a resource that has been deleted."""
    key = {"resourceType": resource_type, "resourceId": resource_id}
    with aws_errors():
        client = cloud.client(account, "config", region, write=True)
        answer = client.batch_get_resource_config(resourceKeys=[key])
    if answer.get("unprocessedResourceKeys"):
        raise AwsError(f"Config did not get to {resource_id}", "ThrottlingException")
    return next((item.get("arn") for item in answer.get("baseConfigurationItems", ())), None)


def who_removed(cloud: AwsClients, resource: TagResource, since: datetime) -> str | None:
    """Whoever CloudTrail last saw take tags off the resource. None is "unknown"."""
    arn = parse_arn(resource.arn)
    assert arn
    region = arn.region or (resource.region if arn.service == "s3" else None)
    region = region or partition_of(resource.arn).home_of(arn.service)
    for name in (arn.name, resource.arn):
        wanted = [{"AttributeKey": "ResourceName", "AttributeValue": name}]
        with suppress(AwsError), aws_errors():
            client = cloud.client(resource.account, "cloudtrail", region, write=True)
            answers = pages(client, "lookup_events", LookupAttributes=wanted, StartTime=since)
            for event in islice((e for page in answers for e in page["Events"]), _MOST_EVENTS):
                record = json.loads(event["CloudTrailEvent"])
                if _removes(call := record.get("eventName", "")) and "errorCode" not in record:
                    identity = record.get("userIdentity", {})
                    return f"{identity.get('arn') or identity.get('invokedBy')} ({call})"
    return None


def _removes(call: str) -> bool:
    return call.startswith(("Untag", "DeleteTags", "RemoveTags")) or call.endswith("BucketTagging")


def put_metrics(client: Any, queue: str, counts: Mapping[str, int]) -> None:
    place = [{"Name": "Queue", "Value": queue}]
    data = [
        {"MetricName": name, "Dimensions": place, "Value": count, "Unit": "Count"}
        for name, count in counts.items()
    ]
    with aws_errors():
        client.put_metric_data(Namespace=METRIC_NAMESPACE, MetricData=data)
