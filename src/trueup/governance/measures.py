"""How fast drift is found and put right, and how it is handled meanwhile."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from trueup.governance.evidence import GovernanceEvidence, is_drift
from trueup.governance.trend import DriftPeriod
from trueup.model.clock import format_duration
from trueup.model.drift.decision import WriteState
from trueup.model.drift.finding import FindingEvent, Status
from trueup.store.database import Connection
from trueup.store.drift import history
from trueup.store.drift.finding_trail import CLOSED_UNCHECKED
from trueup.store.drift.history import FindingTransition
from trueup.store.triage import suppressions


@dataclass(frozen=True, slots=True)
class Distribution:
    samples: int
    median_seconds: int
    p90_seconds: int
    longest_seconds: int


@dataclass(frozen=True, slots=True)
class Fixes:
    attempted: int
    succeeded: int  # a scan afterwards agreed


@dataclass(frozen=True, slots=True)
class Exceptions:
    made: int
    live: int
    expired: int


@dataclass(frozen=True, slots=True)
class IncidentDrift:
    name: str
    closed: bool
    changes: int
    findings: int
    unresolved: int


def spread(lengths: Iterable[timedelta]) -> Distribution | None:
    """By nearest rank, so each figure is one that was seen."""
    seconds = sorted(int(length.total_seconds()) for length in lengths)
    if not seconds:
        return None
    return Distribution(len(seconds), *(seconds[ceil(len(seconds) * p) - 1] for p in (0.5, 0.9, 1)))


def span(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else format_duration(timedelta(seconds=seconds))


def age(evidence: GovernanceEvidence) -> Distribution | None:
    return spread(evidence.at - f.opened_at for f in evidence.open_drift if f.opened_at)


def time_to_detect(evidence: GovernanceEvidence) -> Distribution | None:
    """From CloudTrail's time for a change. A call that came after the finding says nothing."""
    recorded = {(move.finding_id, move.at): _recorded(evidence, move) for move in evidence.moves}
    lengths = []
    for finding in evidence.findings.values():
        if finding.actor and finding.opened_at and finding.opened_at >= evidence.since:
            detected = recorded.get((finding.id, finding.opened_at), finding.opened_at)
            if detected >= finding.actor.at:
                lengths.append(detected - finding.actor.at)
    return spread(lengths)


def time_to_resolve(
    evidence: GovernanceEvidence, periods: Sequence[DriftPeriod]
) -> Distribution | None:
    forgotten = {
        (finding.id, finding.resolved_at)
        for finding in evidence.findings.values()
        if (finding.decision or "").startswith(CLOSED_UNCHECKED)
    }
    return spread(
        evidence.trail.of(
            period.began.finding_id, FindingEvent.RESOLVED, Status.RESOLVED, period.resolved_at
        )
        - _recorded(evidence, period.began)
        for period in periods
        if period.resolved_at and period.resolved_at >= evidence.since
        if (period.began.finding_id, period.resolved_at) not in forgotten
    )


def _recorded(evidence: GovernanceEvidence, move: FindingTransition) -> datetime:
    return evidence.trail.of(move.finding_id, move.event, move.status, move.at)


def automatic_fixes(connection: Connection, evidence: GovernanceEvidence) -> Fixes | None:
    recent = history.automatic_reverts(connection, evidence.since)
    states = Counter(write.state for write in recent if write.state is not WriteState.STARTED)
    return Fixes(states.total(), states[WriteState.DONE]) if states else None


def exception_volume(connection: Connection, evidence: GovernanceEvidence) -> Exceptions:
    recent = history.exceptions_lasting_to(connection, evidence.since)
    return Exceptions(
        sum(e.created_at >= evidence.since for e in recent),
        sum(e.is_live(evidence.at) for e in recent),
        sum(e.until <= (e.ended_at or evidence.at) for e in recent if e.until),
    )


def incident_drift(connection: Connection, evidence: GovernanceEvidence) -> Iterator[IncidentDrift]:
    for incident in history.incidents_since(connection, evidence.since):
        logged = suppressions.logged_in(connection, [incident.name])
        ended = incident.closed_at or evidence.at
        tied = [
            f
            for f in evidence.findings.values()
            if any(entry.concerns(f) for entry in logged)
            and (f.first_seen or ended) <= ended
            and (f.resolved_at or ended) >= incident.opened_at
        ]
        closed = incident.closed_at is not None
        left = 0 if closed else sum(map(is_drift, tied))
        yield IncidentDrift(incident.name, closed, len(logged), len(tied), left)
