"""What a CloudTrail record says: whether it changed anything, and which resources it names.

These functions are pure. Scans use them on event history, and the service on queued events.
"""

import re
from collections.abc import Iterator
from typing import Any

from trueup.aws.cloudtrail.routine import ROUTINE_CALLS, ROUTINE_CALLS_BY_AWS, ROUTINE_CATEGORIES

Record = dict[str, Any]

_READS = ("Describe", "List", "Get", "Head", "Lookup", "BatchGet", "Search", "Select")
_NAMES_SOMETHING = re.compile(
    r"(?i)(ids?|names?|arns?|identifiers?|urls?|^resource|^cluster|^service|^bucket"
    "|^rule|^domain|^repository|^identity)$"
)
_DEEPEST = 32


def unwrapped(event: Record) -> Record:
    """The record itself, out of its EventBridge envelope if it has one."""
    detail = event.get("detail")
    return detail if isinstance(detail, dict) else event


def is_write(event: Record) -> bool:
    """Whether a call may have changed a resource: no read, failure or routine event has."""
    record = unwrapped(event)
    return (
        isinstance(record.get("eventName"), str)
        and not record.get("errorCode")
        and str(record.get("readOnly")).lower() != "true"
        and not record["eventName"].startswith(_READS)
        and not _is_routine(record)
    )


def _is_routine(record: Record) -> bool:
    call = (service_of(record), call_of(record))
    if call in ROUTINE_CALLS_BY_AWS:
        identity = record.get("userIdentity")
        return isinstance(identity, dict) and bool(identity.get("invokedBy"))
    return (
        call in ROUTINE_CALLS
        or record.get("eventCategory") in ROUTINE_CATEGORIES
        or record.get("eventType") == "AwsConsoleSignIn"
    )


def call_of(record: Record) -> str:
    """Name the call, without the API version that Lambda and CloudFront append."""
    return re.sub(r"\d{4}_?\d\d_?\d\d(v\d)?$", "", str(record.get("eventName")))


def service_of(record: Record) -> str:
    return str(record.get("eventSource")).partition(".")[0]


def leaves(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each scalar, with the nearest key above it."""
    if isinstance(value, dict):
        if depth < _DEEPEST:
            for name, inner in value.items():
                yield from leaves(inner, str(name), depth + 1)
    elif isinstance(value, list | tuple):
        if depth < _DEEPEST:
            for inner in value:
                yield from leaves(inner, key, depth + 1)
    elif value is not None:
        yield key, value


def named_ids(event: Record) -> frozenset[str]:
    """The ids, names and ARNs in a call and its answer: its subject, and what it refers to."""
    record = unwrapped(event)
    parts = [record.get(part) for part in ("requestParameters", "responseElements", "resources")]
    return frozenset(
        value.removeprefix("/hostedzone/")
        for key, value in leaves(parts)
        if isinstance(value, str)
        and value
        and key.lower() not in ("requestid", "accountid", "ownerid")
        and (value.startswith("arn:") or _NAMES_SOMETHING.search(key))
    )
