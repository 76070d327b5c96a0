"""Where each target stands: its latest scan, whether the next is late, and the share managed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.finding import CodeVersion, Tool
from trueup.model.drift.scan import CoverageStatus, ManagedShare
from trueup.store.database import Connection
from trueup.store.estate import targets
from trueup.store.service import health

_WORST_FIRST = ("failed", "stale", "not scanned", "partial", "skipped", "checked")


@dataclass(frozen=True, slots=True)
class TargetStatus:
    name: str
    status: str  # a coverage status, `stale` or `not scanned`
    reason: str | None = None
    tool: Tool | None = None
    scanned_at: datetime | None = None
    complete_at: datetime | None = None
    warnings: int = 0
    code: CodeVersion | None = None

    @property
    def is_checked(self) -> bool:
        return self.status == CoverageStatus.CHECKED

    @property
    def without_drift(self) -> str:
        """What can be said where it has no finding."""
        if self.is_checked:
            return "none"
        return "none in what was checked" if self.status == CoverageStatus.PARTIAL else "not known"


@dataclass(frozen=True, slots=True)
class ShareManaged:
    """With any `withheld`, `managed` is a lower bound."""

    managed: int
    withheld: int
    listed: int

    @staticmethod
    def of(shares: Sequence[ManagedShare]) -> "ShareManaged":
        managed = sum(share.managed for share in shares)
        withheld = sum(share.withheld for share in shares)
        unmanaged = sum(share.unmanaged for share in shares)
        return ShareManaged(managed, withheld, managed + withheld + unmanaged)


def target_statuses(connection: Connection, config: Config) -> list[TargetStatus]:
    """The status of each target that is scanned or watched, the worst first."""
    known, at = targets.known(connection), now()
    limits = {w.target: w.stale_seconds for w in health.watched.where(connection)}
    found = [TargetStatus(name, "not scanned", "Its first scan is waiting.") for name in limits]
    found = [target for target in found if target.name not in known]
    for name, target in known.items():
        status, reason = str(target.coverage.status), target.coverage.reason
        if target.is_up_to_date(target.scanned_at, config.full_scan_after):
            status = CoverageStatus.CHECKED  # by quick scans, perhaps, as its reason then says
        late = name in limits and (at - target.scanned_at).total_seconds() > limits[name]
        if late and status == CoverageStatus.CHECKED:
            status, reason = "stale", "Its last scan is older than its schedule allows."
        times = (target.scanned_at, target.complete_at)
        more = (len(target.warnings), target.coverage.code)
        found.append(TargetStatus(name, status, reason, target.tool, *times, *more))
    return sorted(found, key=lambda target: (_WORST_FIRST.index(target.status), target.name))
