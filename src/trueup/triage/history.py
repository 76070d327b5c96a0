"""One finding's past in order: what scans saw, what people decided, and their requests."""

from dataclasses import dataclass
from datetime import datetime

from trueup.model.clock import timestamp
from trueup.model.drift.decision import Decision
from trueup.store.database import Connection
from trueup.store.drift import findings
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


def history_of(
    connection: Connection, finding_id: str
) -> list[HistoryEntry | RequestStep | Decision]:
    """Oldest first."""
    requests = [
        # The trail keeps whole seconds, and a request follows the scan that it is about.
        RequestStep(r.at.replace(microsecond=999_999), r.who, r.outcome, r.reason)
        for r in audit.records(connection, finding_id)
        if r.action == "approval"
    ]
    past: list[HistoryEntry | RequestStep | Decision] = [
        *decisions.about(connection, [finding_id])[finding_id],
        *findings.history(connection, finding_id),
        *requests,
    ]
    return sorted(past, key=lambda entry: entry.at)
