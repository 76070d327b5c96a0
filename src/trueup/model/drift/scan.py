"""What a scan reports besides findings: what it covered, dropped and warns of.

Each target gets one `Coverage`. `ScanResult` holds those with the findings, and its `exit_code` is
the command's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from trueup.model.drift.finding import CodeVersion, Finding, Location, Severity
from trueup.model.secrets.text import mask_text
from trueup.model.text import storable


class CoverageStatus(StrEnum):
    CHECKED = "checked"
    PARTIAL = "partial"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that was not checked, and that the user can mend. It keeps a scan from exit 0."""

    subject: str  # one word, such as a type. With the target's name, config accepts it by this.
    fix: str

    def name_in(self, target: str) -> str:
        """What `accepted_gaps` in trueup.yaml calls it."""
        return f"{target} {self.subject}"


NOT_MENDABLE: tuple[Gap, ...] = ()
_UNEXPLAINED = Gap("unread", "Mend what the reason names, and scan again.")


@dataclass(frozen=True, slots=True)
class Coverage:
    target: str
    status: CoverageStatus
    reason: str | None = None
    # A `partial` or `skipped` target has a gap to mend, unless it is given NOT_MENDABLE.
    gaps: tuple[Gap, ...] | None = field(default=None, compare=False)
    code: CodeVersion | None = field(default=None, compare=False)
    is_waiting: bool = field(default=False, compare=False)  # a scan soon after may tell more
    # The owners that could not be read, and for which findings were withheld or may have been.
    unread_owners: frozenset[str] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", storable(self.target))
        # A reason quotes engines, clouds and libraries.
        if self.reason:
            object.__setattr__(self, "reason", storable(mask_text(self.reason)))

    @property
    def open_gaps(self) -> tuple[Gap, ...]:
        if self.status not in (CoverageStatus.PARTIAL, CoverageStatus.SKIPPED):
            return ()
        return (_UNEXPLAINED,) if self.gaps is None else self.gaps

    def lacking(self, reason: str, gaps: Sequence[Gap]) -> "Coverage":
        """The same target, with one more thing that was not checked."""
        is_checked = self.status is CoverageStatus.CHECKED
        return replace(
            self,
            status=CoverageStatus.PARTIAL if is_checked else self.status,
            reason="; ".join(filter(None, (reason, self.reason))),
            gaps=(*gaps, *self.open_gaps),
        )


@dataclass(frozen=True, slots=True)
class Dropped:
    """A difference that is no finding, and the rule that says so. It holds no values."""

    workspace: str
    address: str
    path: str
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class CodeWarning:
    """Something in the code that blinds plans, such as `ignore_changes = all`."""

    workspace: str
    address: str
    message: str
    location: Location


@dataclass(frozen=True, slots=True)
class ManagedShare:
    """How much of one type in one account is in some state or stack."""

    account: str
    resource_type: str
    managed: int
    unmanaged: int
    withheld: int = 0  # may be either, since a state that could own them was not read


@dataclass(frozen=True, slots=True)
class ScanResult:
    at: datetime
    findings: tuple[Finding, ...]
    coverage: tuple[Coverage, ...]
    warnings: tuple[CodeWarning, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    resolved: tuple[Finding, ...] = ()
    shares: tuple[ManagedShare, ...] = ()
    is_filtered: bool = False  # some findings were left out on request

    def exit_code(self, fail_on: Severity = Severity.LOW) -> int:
        if any(entry.status is CoverageStatus.FAILED for entry in self.coverage):
            return 1
        drifted = any(f.is_open_drift and f.severity.rank >= fail_on.rank for f in self.findings)
        if drifted:
            return 2
        return 1 if any(entry.open_gaps for entry in self.coverage) else 0
