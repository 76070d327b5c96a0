"""`write_events` reads the calls that changed something from CloudTrail's event history."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from trueup.aws.client import AwsClients
from trueup.aws.cloudtrail.records import is_write
from trueup.aws.pagination import pages
from trueup.integrations.rate_limit import RateLimiter

_CALLS_PER_SECOND = 2
_WRITES = [{"AttributeKey": "ReadOnly", "AttributeValue": "false"}]
_PAGE = 50
_MOST_CHANGES = 2000
_MOST_EVENTS = 20_000  # 200 s of reading


@dataclass(frozen=True, slots=True)
class EventHistory:
    records: list[dict[str, Any]]  # each region's newest first
    complete: bool  # False if older events were left unread


def write_events(
    cloud: AwsClients, account: str, region: str | None, since: datetime, most: int | None = None
) -> EventHistory:
    """The calls that changed something. Events of IAM and Route 53 are under region None.

    CloudTrail cannot leave routine events out, and a fleet's agents write thousands. `most` bounds
    all that is read. Without it, they do not count toward the bound on changes.
    """
    regions = [region] if region else cloud.partition(account).global_regions
    parts = [_read(cloud.client(account, "cloudtrail", name), since, most) for name in regions]
    records = [record for part in parts for record in part.records]
    return EventHistory(records, all(part.complete for part in parts))


def _read(client: Any, since: datetime, most: int | None) -> EventHistory:
    pace = RateLimiter(_CALLS_PER_SECOND)
    records: list[dict[str, Any]] = []
    pace.wait()
    answers = pages(
        client, "lookup_events", LookupAttributes=_WRITES, StartTime=since, MaxResults=_PAGE
    )
    for number, page in enumerate(answers, 1):
        records += filter(is_write, map(_record, page.get("Events", ())))
        if page.get("NextToken"):
            too_many_changes = most is None and len(records) >= _MOST_CHANGES
            if too_many_changes or number * _PAGE >= (most or _MOST_EVENTS):
                return EventHistory(records, complete=False)
            pace.wait()
    return EventHistory(records, complete=True)


def _record(event: dict[str, Any]) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(event.get("CloudTrailEvent") or "{}")
    named = [{"ARN": entry.get("ResourceName")} for entry in event.get("Resources", ())]
    return record | {"resources": [*(record.get("resources") or ()), *named]}
