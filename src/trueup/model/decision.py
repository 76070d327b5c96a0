"""What people decide about findings, and the record of each fix."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from trueup.model.clock import timestamp
from trueup.model.finding import Change, Finding, RemedyMode

AUTOMATION = "trueup"  # the name under which unattended work is recorded


class Verb(StrEnum):
    ASSIGNED = "assigned"
    ACKNOWLEDGED = "acknowledged"
    SIGNED_OFF = "signed off"
    EXCEPTED = "excepted"
    EXCEPTION_ENDED = "exception ended"
    BREAK_GLASS = "acknowledged, pending a code change"
    TICKETED = "ticket opened"
    PROPOSED = "pull request opened"
    NOT_PROPOSED = "no pull request possible"
    REVERTED = "reverted"
    UNDONE = "revert undone"
    ADOPTED = "adopted"
    EXEMPTED = "exempted"


@dataclass(frozen=True, slots=True)
class Decision:
    finding_id: str
    at: datetime
    who: str
    verb: Verb
    reason: str = ""
    detail: str = ""  # the assignee, the attribute, or a link
    until: datetime | None = None
    sighting: str = ""  # the live values that it was about

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        until = f" until {timestamp(self.until)}" if self.until else ""
        why = f": {self.reason}" if self.reason else ""
        return f"{self.verb}{detail}{until}, by {self.who} on {timestamp(self.at)}{why}"


@dataclass(frozen=True, slots=True)
class DriftException:
    """Leave one attribute of one resource alone, at certain values, for a time."""

    id: str
    workspace: str
    resource: str  # its address, or its id if it is unmanaged
    attribute: str  # empty for the resource's very existence
    who: str
    reason: str
    created_at: datetime
    until: datetime
    marks: tuple[str, ...] = ()  # the values covered; none until a foreseen change is seen
    value: str | None = None  # what a foreseen change was said to set
    older_marks: tuple[str, ...] = ()  # drift that was there before the change was foreseen
    ended_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Incident:
    name: str
    who: str
    reason: str
    opened_at: datetime
    closed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class LoggedChange:
    incident: str
    subject: str  # a finding's id, or a resource's address, id or ARN
    who: str
    reason: str
    at: datetime

    def concerns(self, finding: Finding) -> bool:
        return self.subject in (finding.id, finding.address, finding.resource_id, finding.arn)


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
    return finding.changes or (Change("", None, None, str(finding.kind)),)


def mark(change: Change) -> str:
    """Tells one live value from any other. A missing element is known by what is missing."""
    missing = change.declared if change.element and change.live is None else None
    return digest_of(change.path, change.live, missing, change.seal)[:20]


def sighting(finding: Finding) -> str:
    return digest_of(sorted(map(mark, changes_of(finding))))[:20]


def resource_of(finding: Finding) -> str:
    return finding.address or finding.resource_id or finding.id


def same_person(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()
