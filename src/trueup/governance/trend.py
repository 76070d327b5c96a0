"""Replay findings' events: `drift_periods` finds each spell of drift, and `trend` each day's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from trueup.governance.evidence import GovernanceEvidence, is_drift
from trueup.model.drift.finding import SECURITY_CATEGORIES, Severity, Status
from trueup.store.drift.history import FindingTransition
from trueup.store.drift.tallies import day_of

Direction = Literal["growing", "shrinking", "steady"]


@dataclass(frozen=True, slots=True)
class Day:
    """The counts at the end of a day. They are unknown for a day with no scan."""

    day: str
    drifted: int | None = None
    security_critical: int | None = None
    new: int | None = None
    resolved: int | None = None


@dataclass(slots=True)
class DriftPeriod:
    """One stretch of time for which a finding was drift."""

    began: FindingTransition
    resolved_at: datetime | None = None


def days_between(since: datetime, until: datetime) -> list[str]:
    count = (until.date() - since.date()).days + 1
    return [day_of(since + timedelta(days=number)) for number in range(count)]


def drift_periods(moves: Sequence[FindingTransition]) -> list[DriftPeriod]:
    found: list[DriftPeriod] = []
    running: dict[str, DriftPeriod] = {}
    for move in moves:
        if not is_drift(move):
            ended = running.pop(move.finding_id, None)
            if ended and move.status is Status.RESOLVED:
                ended.resolved_at = move.at
        elif move.finding_id not in running:
            running[move.finding_id] = DriftPeriod(move)
            found.append(running[move.finding_id])
    return found


def trend(evidence: GovernanceEvidence, periods: Sequence[DriftPeriod]) -> Iterator[Day]:
    days = days_between(evidence.since, evidence.at)
    by_day: dict[str, list[FindingTransition]] = defaultdict(list)
    for move in evidence.moves:
        by_day[max(day_of(move.at), days[0])].append(move)
    new = Counter(day_of(period.began.at) for period in periods)
    resolved = Counter(day_of(period.resolved_at) for period in periods if period.resolved_at)
    latest: dict[str, FindingTransition] = {}
    for day in days:
        latest |= {move.finding_id: move for move in by_day[day]}
        if day not in evidence.scanned_days:
            yield Day(day)
            continue
        latest = {name: move for name, move in latest.items() if is_drift(move)}
        critical = filter(_is_security_critical, latest.values())
        counts = (
            len({(m.workspace, m.resource) for m in ms}) for ms in (latest.values(), critical)
        )
        yield Day(day, next(counts), next(counts), new[day], resolved[day])


def direction(days: Sequence[Day]) -> Direction | None:
    """From the first day with a scan to the last."""
    known = [day.drifted for day in days if day.drifted is not None]
    if len(known) < 2:
        return None
    return "steady" if known[-1] == known[0] else "growing" if known[-1] > known[0] else "shrinking"


def _is_security_critical(move: FindingTransition) -> bool:
    return move.severity is Severity.CRITICAL and move.category in SECURITY_CATEGORIES
