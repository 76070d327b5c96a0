"""`history_of` gives a finding's past in order: what scans saw, decisions and requests."""

from dataclasses import dataclass
from datetime import datetime

from trueup.model.clock import timestamp
from trueup.model.drift.decision import Decision
from trueup.store.database import Connection
from trueup.store.drift import activity, findings
from trueup.store.drift.activity import Activity
from trueup.store.drift.finding_trail import TrailTimes
from trueup.store.drift.findings import HistoryEntry
from trueup.store.triage import audit, decisions


@dataclass(frozen=True, slots=True)
class RequestStep:
    """Something that happened to a request for approval."""

    at: datetime
    who: str
    outcome: str
    reason: str

    @property
    def title(self) -> str:
        return "approval requested" if self.outcome == "requested" else f"request {self.outcome}"

    def __str__(self) -> str:
        why = f": {self.reason}" if self.reason else ""
        return f"{self.title}, by {self.who} on {timestamp(self.at)}{why}"


@dataclass(frozen=True, slots=True)
class ScanStep:
    """Something that a scan saw: an event, the change that caused it, or both."""

    at: datetime
    event: HistoryEntry | None
    change: Activity | None

    def __str__(self) -> str:
        said = str(self.event or "changed again")
        if change := self.change:
            said += f": {change.what}"
            if change.call:
                said += f", by {change.who} ({change.call}, {timestamp(change.at)})"
        return said


def history_of(connection: Connection, finding_id: str) -> list[ScanStep | RequestStep | Decision]:
    """Oldest first."""
    trail = list(audit.records(connection, finding_id))
    requests = [
        # The trail keeps whole seconds, and a request follows the scan that it is about.
        RequestStep(r.at.replace(microsecond=999_999), r.who, r.outcome, r.reason)
        for r in trail
        if r.action == "approval"
    ]
    past: list[ScanStep | RequestStep | Decision] = [
        *decisions.about(connection, [finding_id])[finding_id],
        *_scan_steps(connection, finding_id, TrailTimes(trail)),
        *requests,
    ]
    return sorted(past, key=lambda entry: entry.at)


def _scan_steps(connection: Connection, finding_id: str, times: TrailTimes) -> list[ScanStep]:
    changes = {change.seen_at: change for change in activity.of_finding(connection, finding_id)}
    events = findings.history(connection, finding_id)
    steps = [
        ScanStep(times.of(finding_id, e.event, e.status, e.at), e, changes.pop(e.at, None))
        for e in events
    ]
    return steps + [ScanStep(at, None, change) for at, change in changes.items()]
