"""A finding: one way in which one resource differs between code, state and cloud.

Sources make findings, `policy` grades them, `triage` gives them a status and `store` keeps them.
The fields' names and the enums' values are stored. To rename a field, give it its stored name as
an alias.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config

from trueup.model.drift.assessment import Assessment, Deployment
from trueup.model.paths import split_path
from trueup.model.secrets.text import with_bare_masks

stored_by_alias = with_config(ConfigDict(serialize_by_alias=True, validate_by_name=True))


class Kind(StrEnum):
    CHANGED = "changed"
    DELETED = "deleted"
    ATTACHED = "attached"
    HIDDEN = "hidden"
    UNMANAGED = "unmanaged"
    UNAPPLIED = "unapplied"


ON_VALUES = (Kind.CHANGED, Kind.HIDDEN)  # the kinds of drift in an attribute's value


class Status(StrEnum):
    OPEN = "open"
    EXPECTED = "expected"
    EXCEPTED = "excepted"
    ACKNOWLEDGED = "acknowledged"
    BASELINED = "baselined"
    RESOLVED = "resolved"


# Drift that is still there, and that someone has chosen to let stand.
ACCEPTED = (Status.ACKNOWLEDGED, Status.EXCEPTED, Status.BASELINED)


class FindingEvent(StrEnum):
    OPENED = "opened"
    RECURRED = "recurred"
    WORSENED = "worsened"  # a higher severity, or more that is open
    STATUS = "status"  # moved between open, expected and accepted
    RESOLVED = "resolved"


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Category(StrEnum):
    NETWORK = "network"
    IDENTITY = "identity"
    ENCRYPTION = "encryption"
    CAPACITY = "capacity"
    COST = "cost"
    COSMETIC = "cosmetic"
    OTHER = "other"


SECURITY_CATEGORIES = frozenset({Category.NETWORK, Category.IDENTITY, Category.ENCRYPTION})


class RemedyMode(StrEnum):
    AUTO = "auto"
    MANUAL = "manual"
    TWO_PERSON = "two-person"
    TICKET = "ticket"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What trueup can do about the findings of one tool."""

    reverts: bool = False
    edits_code: bool = False
    reverts_unset: bool = False  # also a value that the code does not set


class Tool(StrEnum):
    TOFU = "tofu"
    TERRAFORM = "terraform"
    TERRAGRUNT = "terragrunt"
    CLOUDFORMATION = "cloudformation"
    PULUMI = "pulumi"
    PLAN_FILE = "plan-file"
    INVENTORY = "inventory"

    @property
    def capabilities(self) -> Capabilities:
        return _CAPABILITIES.get(self, Capabilities())

    @property
    def engine(self) -> "Tool | None":
        """The tool itself, if it is one that `--engine` can name."""
        return self if self in (Tool.TOFU, Tool.TERRAFORM) else None


_CAPABILITIES = {
    Tool.TOFU: Capabilities(reverts=True, edits_code=True),
    Tool.TERRAFORM: Capabilities(reverts=True, edits_code=True),
    Tool.TERRAGRUNT: Capabilities(reverts=True, edits_code=True),
    Tool.CLOUDFORMATION: Capabilities(reverts=True, reverts_unset=True),
    Tool.PULUMI: Capabilities(reverts=True),
}


class ActorKind(StrEnum):
    PERSON = "person"
    PIPELINE = "pipeline"
    BREAK_GLASS = "break-glass"
    AUTOMATION = "automation"
    AWS = "aws"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Actor:
    """Who made a change, from CloudTrail."""

    kind: ActorKind
    name: str  # role/oncall, user/deploy
    call: str
    at: datetime
    session: str | None = None
    event_id: str | None = None
    through: str | None = None  # the infrastructure tool or AWS service that made the call


@dataclass(frozen=True, slots=True)
class CodeVersion:
    """The checkout that a scan read a target's code from."""

    repository: str | None  # the remote's address, without credentials
    branch: str | None  # None on a detached head
    commit: str | None  # None before the first commit
    is_deployed: bool = True  # the target's files are those of the deployed branch

    def __str__(self) -> str:
        commit = self.commit and self.commit[:10]
        named = " ".join(filter(None, (self.repository, self.branch, commit)))
        return named if self.is_deployed else f"{named} (not deployed)"


@dataclass(frozen=True, slots=True)
class Location:
    file: str  # relative to the scanned folder
    line: int
    # The same file from the top of its git repository, for a link to the forge.
    in_repository: str | None = field(default=None, compare=False)

    @property
    def shown_file(self) -> str:
        """A file of another repository is in trueup's cache, whose path means nothing to a user."""
        if self.in_repository and self.file.startswith("../"):
            is_in_the_scanned_one = self.in_repository.endswith(self.file.lstrip("./"))
            return self.file if is_in_the_scanned_one else self.in_repository
        return self.file

    def __str__(self) -> str:
        return f"{self.shown_file}:{self.line}"


@stored_by_alias
@dataclass(frozen=True, slots=True)
class Change:
    """One attribute, set element or policy statement on all three sides, already masked.

    For an element, `path` is the collection's, and a side that lacks the element is None.
    """

    path: str
    declared: Any
    recorded: Any
    live: Any
    element: bool = False
    planned: bool = True  # False where the code leaves it unset, so no plan would act
    ignored: str | None = None  # the ignore_changes entry that hides it
    masked: bool = False
    # The keyed hash of a masked live value, which tells it from any other.
    secret_hash: Annotated[str, Field(alias="seal")] = ""
    # What the live value would hash to if it were masked in another way; see `former_hashes.py`.
    former_hashes: Annotated[tuple[str, ...], Field(alias="former_marks")] = field(
        default=(), compare=False, repr=False
    )
    # Made from the whole resource, before masking. None where no table knows the setting.
    assessment: Assessment | None = field(default=None, compare=False)
    # For `unapplied`: no scan saw the code and the cloud agree, so it may be an outside change.
    may_be_absorbed: bool = field(default=False, compare=False)
    # Why this very value is the everyday work of an autoscaler or a deployment, if it is.
    routine: str = field(default="", compare=False)
    deployment: Deployment | None = field(default=None, compare=False)

    @property
    def attribute(self) -> str:
        steps = split_path(self.path)
        return str(steps[0]) if steps else ""


class Risk(StrEnum):
    """What a child does to its parent."""

    PUBLIC = "lets anyone in"
    ACCESS = "grants access"
    DATA_OUT = "sends data elsewhere"
    TRAFFIC = "routes traffic"
    CODE = "runs code"
    DATA_LOSS = "deletes data"
    OVERWRITE = "overwrites a secret"
    MINOR = "changes a setting"


@dataclass(frozen=True, slots=True)
class Child:
    """A rule, route, policy, attachment or member that hangs on a parent resource."""

    family: str  # security_group_rule, role_policy_attachment, ...
    parent: str  # the parent's id or name in the cloud
    key: str  # tells the children of one parent apart
    attribute: str  # where it shows on the parent
    value: Any
    label: str  # tcp 22 from 0.0.0.0/0
    is_recorded: bool = False  # a refresh has copied it into its parent's state
    risk: Risk | None = None  # None where its value says it, as a rule's or a policy's does


@stored_by_alias
@dataclass(frozen=True, slots=True, kw_only=True)
class SeenValue:
    """One attribute or element as a person saw it when they decided. None means not known."""

    path: str
    value_hash: Annotated[str, Field(alias="mark")]  # tells its live value from any other
    severity: Severity | None = None
    category: Category | None = None
    opened_at: datetime | None = None  # when it last began to differ
    value_since: datetime | None = None  # when it took this value


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeRecord(SeenValue):
    """The history and standing of one attribute or element of a finding."""

    key: str  # the same through all of its values
    masked: bool = False
    status: Status = Status.OPEN
    incident: str | None = None  # the one whose entry keeps it quiet
    is_being_adopted: bool = False  # or exempted: an edit of the code awaits its merge or apply
    due: datetime | None = None
    first_seen: datetime | None = None
    recurrences: int = 0
    is_live: bool = True
    ended_at: datetime | None = None  # when a scan last saw it put right

    def is_same_occurrence(self, seen: SeenValue | None) -> bool:
        return seen is not None and seen.opened_at == self.opened_at

    def is_worse_than(self, seen: SeenValue) -> bool:
        if self.severity and seen.severity and self.severity.rank > seen.severity.rank:
            return True
        was_ordinary = seen.category is not None and seen.category not in SECURITY_CATEGORIES
        return was_ordinary and self.category in SECURITY_CATEGORIES


@dataclass(frozen=True, slots=True)
class Obstacles:
    """What a scan saw in the way of each remedy, as paths. The empty one is the whole resource."""

    revert: tuple[str, ...] = ()
    adopt: tuple[str, ...] = ()
    ignore: str | None = None  # why no `ignore_changes` can be written for it
    home: str | None = None  # the likeliest workspace, where an adoption must be told one


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    kind: Kind
    workspace: str  # the coverage target that it belongs to
    address: str | None
    resource_type: str
    summary: str
    changes: tuple[Change, ...] = ()
    tool: Tool = Tool.TOFU
    resource_id: str | None = None
    arn: str | None = None
    account: str | None = None
    region: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    location: Location | None = None
    child: Child | None = None  # set for `attached`
    action: str | None = None  # what the next plan would do: update, replace, create, ...
    note: str | None = None  # what the reader needs to know beyond the summary
    actor: Actor | None = None
    noncompliant: tuple[str, ...] = ()  # AWS Config rules that the resource fails
    obstacles: Obstacles = Obstacles()
    signs: tuple[str, ...] = ()  # what suggests that other code or a service owns it
    code: CodeVersion | None = None  # None outside a git repository
    construct: str | None = None  # its path in a CDK app
    root_stack: str | None = None  # for a nested stack, the target of the outermost one
    stack_set: str | None = None  # the StackSet that its stack is an instance of

    # Set by policy and triage.
    status: Status = Status.OPEN
    severity: Severity = Severity.MEDIUM
    category: Category = Category.OTHER
    rule: str = ""
    environment: str | None = None
    owner: str | None = None
    channel: str | None = None
    remedy: RemedyMode = RemedyMode.MANUAL
    due: datetime | None = None
    may_be_drift: bool = False  # `unapplied`, but a refresh may have absorbed an exposure
    decision: str | None = None  # the latest decision in one line: what, who, when and why

    # Set by the store.
    first_seen: datetime | None = None
    opened_at: datetime | None = None  # of its oldest open change; age counts from it
    last_seen: datetime | None = None
    resolved_at: datetime | None = None
    recurrences: int = 0
    records: tuple[ChangeRecord, ...] = ()  # read them with `change_records.records_of`

    def recorded_value(self, change: Change) -> Any:
        """What the state holds. A child is compared as wholly new, whatever a refresh took in."""
        return change.live if self.child and self.child.is_recorded else change.recorded

    @property
    def counts_as(self) -> Kind:
        """The kind under which it is counted and filtered."""
        return Kind.CHANGED if self.may_be_drift else self.kind

    @property
    def is_drift(self) -> bool:
        return self.counts_as is not Kind.UNAPPLIED

    @property
    def is_open_drift(self) -> bool:
        return self.status is Status.OPEN and self.is_drift

    def revertible(self, changes: Sequence[Change]) -> tuple[Change, ...]:
        """Those of the changes that one revert would put back. Declared values go first."""
        planned = tuple(c for c in changes if c.planned or self.kind is not Kind.CHANGED)
        return planned or (tuple(changes) if self.tool.capabilities.reverts_unset else ())

    def is_obstructed(self, paths: tuple[str, ...]) -> bool:
        return "" in paths or any(change.path in paths for change in self.changes)


def finding_id(*identity: str | None) -> str:
    """Stable across scans and machines, so `identity` holds no time, value or local path."""
    return hashlib.sha256(with_bare_masks(json.dumps(identity)).encode()).hexdigest()[:12]


def expected_half_id(whole: str) -> str:
    """The id of the expected changes of a finding that has others too."""
    return finding_id(whole, "expected")


def by_urgency(finding: Finding) -> tuple[bool, bool, int, str, str, str]:
    return (
        not finding.is_drift,
        finding.status is not Status.OPEN,
        -finding.severity.rank,
        finding.workspace,
        finding.address or finding.resource_id or "",
        finding.id,
    )


def by_address(findings: list[Finding]) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.address or "", []).append(finding)
    return grouped
