"""`review` builds the governance report. Its fields are the JSON's keys; None is unknown."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from trueup.governance import measures
from trueup.governance import questions as answers
from trueup.governance.evidence import GovernanceEvidence, gather
from trueup.governance.measures import Distribution, Exceptions, Fixes, IncidentDrift
from trueup.governance.questions import RECENT, Answer, Maturity, alert_coverage, maturity
from trueup.governance.recovery import Gap, readiness
from trueup.governance.recurring import Recurring, recurring
from trueup.governance.trend import Day, Direction, days_between, direction, drift_periods, trend
from trueup.model.clock import now
from trueup.model.drift.finding import Severity, by_urgency
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.report.wording import subject
from trueup.store.database import Connection
from trueup.store.drift.history import exceptions_ended_since, triggers
from trueup.store.estate import shares
from trueup.triage.suppressions.exceptions import expire

_LONGEST = timedelta(days=366)
_TREND_SPAN = timedelta(days=30)
_GRACE = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class OverdueFinding:
    finding: str
    severity: Severity
    resource: str
    workspace: str
    owner: str | None
    due: datetime | None


@dataclass(frozen=True, slots=True)
class GovernanceReport:
    since: datetime
    at: datetime
    direction: Direction | None
    days: list[Day]
    open_findings: int | None
    not_checked: list[Gap]
    drift_age: Distribution | None
    time_to_detect: Distribution | None
    time_to_resolve: Distribution | None
    overdue: list[OverdueFinding]
    automatic_fixes: Fixes | None
    exceptions: Exceptions
    incidents: list[IncidentDrift]
    recurring: Recurring
    answers: list[Answer]
    maturity: Maturity


def review(project: Project, since: datetime) -> GovernanceReport:
    at = now()
    if not timedelta() < at - since <= _LONGEST + timedelta(minutes=1):
        raise TrueupError("--since should lie in the past, by 366 days at most")
    expire(project)
    since = since.replace(hour=0, minute=0, second=0, microsecond=0)
    with project.store.read() as connection:
        return _review(connection, gather(connection, project.config, since, at))


def _review(connection: Connection, evidence: GovernanceEvidence) -> GovernanceReport:
    periods = drift_periods(evidence.moves)
    days = list(trend(evidence, periods))
    late = sorted(evidence.overdue, key=by_urgency)
    return GovernanceReport(
        evidence.since,
        evidence.at,
        direction(days),
        days,
        len(evidence.open_drift) if evidence.scanned_days else None,
        [Gap(name, why) for name in evidence.targets if (why := evidence.why_unchecked(name))],
        measures.age(evidence),
        measures.time_to_detect(evidence),
        measures.time_to_resolve(evidence, periods),
        [OverdueFinding(f.id, f.severity, subject(f), f.workspace, f.owner, f.due) for f in late],
        measures.automatic_fixes(connection, evidence),
        measures.exception_volume(connection, evidence),
        list(measures.incident_drift(connection, evidence)),
        recurring(evidence, periods),
        [
            answers.last_compared(evidence),
            answers.outside_the_code(evidence, shares.latest(connection)),
            alert_coverage(connection, evidence),
            answers.ignores(evidence),
            answers.rebuild(evidence, readiness(connection, evidence)),
        ],
        _maturity(connection, evidence),
    )


def _maturity(connection: Connection, evidence: GovernanceEvidence) -> Maturity:
    """By spans of its own, so that the level does not depend on the report's period."""
    start = evidence.at - _TREND_SPAN
    known = evidence.scanned_days.intersection(days_between(start, evidence.at))
    ended = exceptions_ended_since(connection, start)
    unenforced = sum(bool(e.ended_at and e.until and e.ended_at > e.until + _GRACE) for e in ended)
    return maturity(evidence, len(known), triggers(connection, evidence.at - RECENT), unenforced)
