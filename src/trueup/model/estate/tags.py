"""Values for tag remediation: a resource, who owns its keys, and what became of each key.

A scan writes a `TagManifest`. The `tags` package reads it, and gives a `KeyResult` for each key.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from trueup.model.drift.finding import Location, Tool

MAX_TAGS = 50
MAX_KEY = 128
MAX_VALUE = 256
MAX_ARN = 1011  # the tagging API's limit

_ARN = re.compile(r"arn:aws[a-z-]*:([a-z0-9-]+):([a-z0-9-]*):([0-9]{12}|aws|):(\S.*)")

Tags = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Arn:
    service: str
    region: str
    account: str
    resource: str

    @property
    def kind(self) -> str:
        """`role` in `role/path/name`; empty where the service has one kind, as for a queue."""
        parts = re.split(r"[:/]", self.resource, maxsplit=1)
        return parts[0] if len(parts) > 1 else ""

    @property
    def name(self) -> str:
        return re.split(r"[:/]", self.resource)[-1]


def parse_arn(text: str) -> Arn | None:
    found = _ARN.fullmatch(text) if len(text) <= MAX_ARN and text.isprintable() else None
    return Arn(*found.groups()) if found else None


def plain_arn(text: str) -> str:
    """Some APIs end a log group's ARN with `:*`; tags hang on the form without it."""
    return text.removesuffix(":*") if ":log-group:" in text else text


@dataclass(frozen=True, slots=True)
class TagResource:
    arn: str
    account: str
    region: str | None = None
    resource_type: str | None = None
    resource_id: str | None = None
    workspace: str | None = None
    address: str | None = None
    owner: str | None = None
    creator: str | None = None
    is_owner_a_tag: bool = False  # a scan took `owner` from its tags, which may have changed since


@dataclass(frozen=True, slots=True)
class TagOwnership:
    """What one piece of code says about one resource's keys. It holds no tag values."""

    resource: TagResource
    declared: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    ignored_prefixes: tuple[str, ...] = ()  # the empty prefix ignores every key
    doubt: str | None = None  # why a key that is not listed as ignored may yet be
    unknown: str | None = None  # why nothing can be said of any undeclared key
    location: Location | None = None  # of its block, or of a module call that takes `tags`
    provider: str | None = None  # the root module's provider configuration: aws, aws.east


@dataclass(frozen=True, slots=True)
class SingleTag:
    """A resource such as `aws_ec2_tag`, which owns one key of something else."""

    subject: str  # an ARN, an id or a name, as the code gives it
    key: str
    address: str


@dataclass(frozen=True, slots=True)
class TagManifest:
    """Ownership of every taggable resource in one workspace, stack or inventory."""

    target: str
    tool: Tool
    known_at: datetime
    resources: tuple[TagOwnership, ...] = ()
    single_tags: tuple[SingleTag, ...] = ()
    # Digests of the folders and files that it was worked out from, by absolute path.
    sources: Mapping[str, str] = field(default_factory=dict)
    remote_state: bool = False  # if so, `sources` cannot show that the state has moved
    settings: str = ""  # a digest of the variables that the plan had


class TagOutcome(StrEnum):
    PRESENT = "present"
    PIPELINE = "pipeline"
    WRITE = "write"
    WRITTEN = "written"
    CODE_CHANGE = "code-change"
    NO_VALUE = "no-value"
    UNKNOWN = "unknown"
    LOCKED = "locked"
    BUSY = "busy"
    QUARANTINED = "quarantined"
    FIGHT = "fight"
    REJECTED = "rejected"
    GONE = "gone"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class KeyResult:
    resource: TagResource
    key: str
    value: str | None
    outcome: TagOutcome
    reason: str
    code: str = ""  # for `rejected` and `failed`: the cause, in a word
    transient: bool = False  # for `failed`: whether trying again may help


@dataclass(frozen=True, slots=True)
class TagWrite:
    """A tag that trueup wrote, or was about to write when it stopped."""

    arn: str
    key: str
    value: str
    at: datetime
    state: str  # WRITING, ACCEPTED or SEEN
    earlier: tuple[datetime, ...] = ()  # when the same key was written before, and then removed


WRITING = "writing"
ACCEPTED = "accepted"
SEEN = "seen"


@dataclass(frozen=True, slots=True)
class Quarantine:
    """A resource in quarantine: trueup writes no tag on it until a person releases it."""

    resource: TagResource
    reason: str
    since: datetime


def find_key(keys: Mapping[str, object] | tuple[str, ...], wanted: str) -> str | None:
    """The key as it is spelled there, in any letter case."""
    if wanted in keys:
        return wanted
    folded = wanted.casefold()
    return next((key for key in keys if key.casefold() == folded), None)


def tagged_owner(tags: Mapping[str, str], owner_tags: Iterable[str]) -> str | None:
    """The value of the first of these tags that has one."""
    keys = filter(None, (find_key(tags, wanted) for wanted in owner_tags))
    return next(filter(None, (tags[key].strip() for key in keys)), None)


class TagProblem(ValueError):
    """Why a tag or a message is refused. `code` is the cause in a word."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def check_tag(key: str, value: str | None = None) -> None:
    """AWS's own rules."""
    if not key.strip():
        raise TagProblem("empty-key", "a tag key is empty")
    if len(key) > MAX_KEY:
        raise TagProblem("key-too-long", f"a key has {len(key)} characters; AWS takes {MAX_KEY}")
    if key.lower().startswith("aws:"):
        raise TagProblem("reserved-key", f"{key!r} starts with aws:, which AWS reserves")
    if value and len(value) > MAX_VALUE:
        raise TagProblem(
            "value-too-long",
            f"the value of {key!r} has {len(value)} characters; AWS takes {MAX_VALUE}",
        )
    if re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", key + (value or "")):
        raise TagProblem("bad-character", f"the tag {key!r} holds a line break or control code")


@dataclass(frozen=True, slots=True)
class ComplianceCount:
    compliant: int = 0
    violating: int = 0
    unread: int = 0

    @property
    def total(self) -> int:
        return self.compliant + self.violating + self.unread

    @property
    def share(self) -> float:
        """What could not be read is not compliant."""
        return self.compliant / self.total if self.total else 1.0


@dataclass(frozen=True, slots=True)
class Compliance:
    """The counts of one `tags check`."""

    at: datetime
    schema_version: str
    total: ComplianceCount
    by_account: Mapping[str, ComplianceCount]
    by_owner: Mapping[str, ComplianceCount]
    by_key: Mapping[str, ComplianceCount]
    listed_at: datetime | None = None  # the tags are live, but the resources are from this scan


@dataclass(frozen=True, slots=True)
class TagFault:
    """A resource that a `tags check` did not find compliant."""

    resource: TagResource
    reasons: Mapping[str, str]  # by key
    unread: str | None = None


@dataclass(frozen=True, slots=True)
class TagEvent:
    """One line for the audit trail."""

    action: str  # write, apply-missing, quarantine, notify, block, no-op, dead-letter, ...
    outcome: str
    reason: str
    resource: TagResource | None = None
    detail: Mapping[str, object] = field(default_factory=dict)
