"""What people decide about findings, and the record of each fix.

`triage` makes these values and `store/triage` keeps them. A decision is bound to the values that a
person saw by `value_hash` and `finding_hash`.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field

from trueup.model.clock import timestamp
from trueup.model.drift.finding import (
    Change,
    ChangeRecord,
    Finding,
    Kind,
    RemedyMode,
    SeenValue,
    stored_by_alias,
)
from trueup.model.estate.workspace import Claim

AUTOMATION = "trueup"  # the name under which unattended work is recorded
ACCESS = "access."


def is_access(path: str) -> bool:
    """Whether a change holds part of what decides who may use an unmanaged resource.

    Such a change is there so that a decision covers its value. It is not an exposure in itself.
    """
    return path.startswith(ACCESS)


class Verb(StrEnum):
    ASSIGNED = "assigned"
    ACKNOWLEDGED = "acknowledged"
    UNACKNOWLEDGED = "acknowledgement taken back"
    SIGNED_OFF = "signed off"
    EXCEPTED = "excepted"
    EXCEPTION_ENDED = "exception ended"
    BASELINED = "baselined"
    UNBASELINED = "taken out of the baseline"
    BREAK_GLASS = "acknowledged, pending a code change"
    LOGGED = "logged against an incident"
    UNLOGGED = "taken off an incident"
    TICKETED = "ticket opened"
    PROPOSED = "pull request opened"
    NOT_PROPOSED = "no pull request possible"
    REVERTED = "reverted"
    UNDONE = "revert undone"
    ADOPTED = "adopted"
    EXEMPTED = "exempted"


CODE_EDITS = (Verb.ADOPTED, Verb.EXEMPTED, Verb.PROPOSED)


@stored_by_alias
@dataclass(frozen=True, slots=True)
class Decision:
    finding_id: str
    at: datetime
    who: str
    verb: Verb
    reason: str = ""
    detail: str = ""  # the assignee, the attribute, or a link
    until: datetime | None = None
    finding_hash: Annotated[str, Field(alias="sighting")] = ""  # of the values that it was about
    covered: Mapping[str, SeenValue] = field(default_factory=dict)  # by the key of each change

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        until = f" until {timestamp(self.until)}" if self.until else ""
        why = f": {self.reason}" if self.reason else ""
        return f"{self.verb}{detail}{until}, by {self.who} on {timestamp(self.at)}{why}"


@dataclass(frozen=True, slots=True)
class Incident:
    name: str
    who: str
    reason: str
    opened_at: datetime
    closed_at: datetime | None = None


class Action(StrEnum):
    REVERT = "revert"
    UNDO = "undo"
    ADOPT = "adopt"
    EXEMPT = "exempt"


class ApprovalState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    VOID = "void"
    USED = "used"


@dataclass(frozen=True, slots=True)
class Approval:
    id: str
    finding_id: str
    action: Action
    mode: RemedyMode
    digest: str
    lines: tuple[str, ...]  # the changes, masked, as the approver reads them
    attributes: tuple[str, ...]
    overrides: tuple[str, ...]
    requested_by: str
    reason: str
    requested_at: datetime
    expires_at: datetime
    state: ApprovalState = ApprovalState.PENDING
    decided_by: str | None = None
    ticket: str | None = None
    ticket_url: str | None = None
    comment: str = ""  # why it was approved, rejected or made void
    obstacle: str = ""  # why a worker's latest try at it was refused, or failed
    write_id: str | None = None  # of the write that used it


class WriteState(StrEnum):
    STARTED = "started"
    DONE = "done"  # a scan afterwards agreed
    FAILED = "failed"
    UNVERIFIED = "unverified"  # no scan has yet been able to say
    INTERRUPTED = "interrupted"  # its process died, and the drift is still there


@dataclass(frozen=True, slots=True)
class Write:
    """One attempt to change the cloud."""

    id: str
    finding_id: str
    action: Action
    account: str | None
    who: str
    reason: str
    unattended: bool
    started_at: datetime
    attributes: tuple[str, ...] = ()
    removed: Any = None  # what it takes to put a removed child back
    state: WriteState = WriteState.STARTED
    finished_at: datetime | None = None


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def changes_of(finding: Finding) -> tuple[Change, ...]:
    """A finding with no changes is about the resource's existence, which has the empty path."""
    return finding.changes or (_existence(finding),)


def _existence(finding: Finding) -> Change:
    return Change("", None, None, str(finding.kind))


def changes_by_key(finding: Finding) -> dict[str, Change]:
    """The things that a finding is about, each under a key that lasts through its values.

    An unmanaged resource's existence is one of them, beside its exposures.
    """
    changes = changes_of(finding)
    if finding.kind is Kind.UNMANAGED and finding.changes:
        changes = (*changes, _existence(finding))
    keyed = {}
    uses: Counter[str] = Counter()  # masking can make two paths or elements look alike
    for change in changes:
        key = digest_of(change.path, _element_identity(finding, change))[:12]
        uses[key] += 1
        keyed[key if uses[key] == 1 else f"{key}-{uses[key]}"] = change
    return keyed


def seen_in(covered: Mapping[str, SeenValue], record: ChangeRecord) -> SeenValue | None:
    """What a decision saw of a change.

    A decision on an unmanaged resource may be older than the reading of its access. It is taken
    to have seen the access that this store read first, and no later one. An exposure that such a
    reading shows is a change of its own, and is open.
    """
    seen = covered.get(record.key)
    if seen or not is_access(record.path) or record.value_since != record.first_seen:
        return seen
    paths = {seen.path for seen in covered.values()}
    if "" not in paths or any(map(is_access, paths)):
        return None
    return SeenValue(path=record.path, value_hash=record.value_hash, opened_at=record.opened_at)


def _element_identity(finding: Finding, change: Change) -> Any:
    if finding.child:
        return finding.child.family, finding.child.key
    if not change.element:
        return None
    if change.declared is not None:
        return change.declared
    return change.recorded if change.live is None else (change.live, change.secret_hash)


def value_hash(change: Change) -> str:
    """Tells one live value from any other. A missing element is known by what is missing."""
    missing = change.declared if change.element and change.live is None else None
    return digest_of(change.path, change.live, missing, change.secret_hash)[:20]


def finding_hash(finding: Finding) -> str:
    return digest_of(sorted(map(value_hash, changes_of(finding))))[:20]


def resource_of(finding: Finding) -> str:
    return finding.address or finding.resource_id or finding.id


def claim_of(finding: Finding) -> Claim:
    place = (finding.workspace, finding.address or "", finding.resource_type)
    return Claim(*place, finding.resource_id, finding.arn, finding.account, finding.region)


def same_person(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()
