"""Show whom the SCPs would have denied: pass what `read_history` gives to `would_deny`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any

from trueup.aws.client import AwsClients, AwsError
from trueup.aws.cloudtrail.history import write_events
from trueup.aws.cloudtrail.records import (
    Record,
    call_of,
    is_write,
    leaves,
    named_ids,
    service_of,
    unwrapped,
)
from trueup.aws.services import WRITES
from trueup.config.governance import GuardrailSettings
from trueup.guardrails.documents import row_name
from trueup.guardrails.estate import ManagedEstate, ManagedResource
from trueup.guardrails.scp import Denial, named_arn
from trueup.model.estate.partitions import commercial
from trueup.model.estate.target import Target
from trueup.model.text import join_truncated

# S3's events, where IAM's action has another name.
_S3_ACTIONS = {
    f"{verb}Bucket{setting}": action
    for setting, action in {
        "Cors": "PutBucketCORS",
        "Encryption": "PutEncryptionConfiguration",
        "Lifecycle": "PutLifecycleConfiguration",
        "OwnershipControls": "PutBucketOwnershipControls",
        "PublicAccessBlock": "PutBucketPublicAccessBlock",
        "Replication": "PutReplicationConfiguration",
        "Tagging": "PutBucketTagging",
    }.items()
    for verb in ("Put", "Delete")
}
_SESSION = re.compile(r":sts::(\d+):assumed-role/([^/]+)/.*")
_COLUMNS = ("change", "delete", "tag", "untag")


@dataclass(slots=True)
class ReplayedEvents:
    records: list[Record] = field(default_factory=list)
    gaps: list[dict[str, Any]] = field(default_factory=list)


def read_history(
    cloud: AwsClients, estate: ManagedEstate, since: datetime, most: int
) -> ReplayedEvents:
    claims = (resource.claim for resource in estate.resources)
    places = {(c.account, c.region or estate.partition.global_region) for c in claims if c.account}
    history = ReplayedEvents()
    if not places:
        history.gaps.append({"target": "cloudtrail", "reason": "no plan or scan named an account"})
    places |= {(account, home) for account, _ in places for home in estate.partition.global_regions}
    for account, region in sorted(places):
        try:
            read = write_events(cloud, account, region, since, most)
            history.records += read.records
            reason = None if read.complete else f"only the newest {most} writes were read"
        except AwsError as error:
            reason = str(error)
        if reason:
            target = f"{Target.cloudtrail(account).name}/{region}"
            history.gaps.append({"target": target, "reason": reason})
    return history


def would_deny(
    records: Iterable[Record],
    denials: Sequence[Denial],
    estate: ManagedEstate,
    settings: GuardrailSettings,
) -> list[dict[str, Any]]:
    """List the recorded calls that the policies would deny.

    One row for each principal and action. Markers are judged as they are now.
    """
    by_name: dict[str, list[ManagedResource]] = defaultdict(list)
    for resource in estate.resources:
        claim = resource.claim
        for name in filter(None, {claim.resource_id, claim.arn}):
            by_name[name].append(resource)
    denied: dict[tuple[str, str], list[tuple[str, set[str]]]] = defaultdict(list)
    for record in map(unwrapped, filter(is_write, records)):
        if principal := _principal(record):
            action = _action(record)
            binding = [d for d in denials if action in d.actions and not _like(principal, d.exempt)]
            subjects = [r for name in named_ids(record) for r in by_name.get(name, ())]
            subjects = [r for r in subjects if _is_subject(r, action, record)]
            if hit := {name for d in binding for name in _hits(d, record, subjects, settings)}:
                denied[principal, action].append((str(record.get("eventTime")), hit))
    rows = [
        {
            "principal": principal,
            "action": action,
            "calls": len(calls),
            "last": max(at for at, _ in calls),
            "resources": join_truncated(sorted({name for _, hit in calls for name in hit})),
        }
        for (principal, action), calls in denied.items()
    ]
    return sorted(rows, key=lambda row: (row["principal"], row["action"]))


def _principal(record: Record) -> str | None:
    """Name the caller as `aws:PrincipalArn` does, or give None for one that no SCP binds."""
    identity = record.get("userIdentity") or {}
    issuer = (identity.get("sessionContext") or {}).get("sessionIssuer") or {}
    arn = issuer.get("arn") if identity.get("type") == "AssumedRole" else None
    # A session's own ARN names its role too, though without the path.
    arn = arn or _SESSION.sub(r":iam::\1:role/\2", str(identity.get("arn") or ""))
    return None if not arn or ":role/aws-service-role/" in arn else str(arn)


def _action(record: Record) -> str:
    service = service_of(record)
    call = call_of(record)
    return f"{service}:{_S3_ACTIONS.get(call, call) if service == 's3' else call}"


def _like(arn: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(commercial(arn), commercial(pattern)) for pattern in patterns)


def _is_subject(resource: ManagedResource, action: str, record: Record) -> bool:
    """Whether a call acts on this resource.

    A call also names what it refers to, such as the policy that it attaches to a role.
    """
    claim = resource.claim
    name = row_name(claim.resource_type)
    places = ((claim.account, "recipientAccountId"), (claim.region, "awsRegion"))
    here = all(own is None or record.get(key) in (None, own) for own, key in places)
    return here and name is not None and action in WRITES[name].actions(*_COLUMNS)


def _hits(
    denial: Denial, record: Record, subjects: list[ManagedResource], settings: GuardrailSettings
) -> Iterator[str]:
    asked = record.get("requestParameters") or {}
    if denial.sid.startswith("Exempt"):
        kind = "role" if denial.sid == "ExemptRoles" else "user"
        name = str(asked.get(f"{kind}Name"))
        if _like(name, (arn.rpartition("/")[2] for arn in denial.resources)):
            yield f"{kind}/{name}"
    elif not denial.if_marker_key or _names_key(asked, settings.marker_key):
        for resource in subjects:
            named = "*" in denial.resources or named_arn(resource) in denial.resources
            if named and (resource.is_marked(settings) or not denial.if_marked):
                yield resource.claim.address


def _names_key(asked: Record, key: str) -> bool:
    """Whether a request names a tag key.

    Services give tags as a map, as pairs, or as a list of keys.
    """
    words = (str(word).casefold() for leaf in leaves(asked) for word in leaf)
    return key.casefold() in words
