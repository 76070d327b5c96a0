"""The first page: how much has drifted, which way it is going, and what was not checked."""

from collections import Counter
from datetime import date, timedelta

from fastapi import Response

from trueup.governance.trend import days_between
from trueup.model.clock import now
from trueup.model.drift.finding import ACCEPTED, Category, Severity
from trueup.store.database import Connection
from trueup.store.drift import browse, tallies
from trueup.store.drift.finding_filter import OPEN_DRIFT
from trueup.store.drift.tallies import Topic
from trueup.store.estate import shares
from trueup.web.pages.estate.coverage import ShareManaged, target_statuses
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Visitor

router = page_router()
_SHOWN = 6
_MOST_OVERDUE = 1000
_AGES = (("Today", 1), ("1 to 6 days", 7), ("7 to 29 days", 30), ("30 to 89 days", 90))
_OLDEST = "90 days or more"


@router.get("/")
def overview(visit: Visitor) -> Response:
    days = days_between(now() - timedelta(days=29), now())
    with visit.project.store.read() as connection:
        grades = tallies.grades(connection)
        scans, new, resolved = (
            tallies.of(connection, topic, days)
            for topic in (Topic.SCANS, Topic.NEW, Topic.RESOLVED)
        )
        targets, listed = (
            target_statuses(connection, visit.project.config),
            shares.latest(connection),
        )
        urgent = browse.page(connection, OPEN_DRIFT, _SHOWN)
        overdue = browse.overdue(connection, _MOST_OVERDUE + 1)
        ages = _ages(connection)
    severities = Counter(dict.fromkeys(reversed(Severity), 0))
    categories = Counter(dict.fromkeys(Category, 0))
    accepted: Counter[Severity] = Counter()
    for grade, number in grades.items():
        if grade.status in ACCEPTED:
            accepted[grade.severity] += number
        if grade.is_open_drift:
            severities[grade.severity] += number
            categories[grade.category] += number
    known = [day if day in scans or day in new or day in resolved else None for day in days]
    return visit.page(
        "overview.html",
        severities=severities,
        accepted=accepted,
        categories=categories,
        ages=ages,
        overdue=f"{_MOST_OVERDUE:,}+" if overdue > _MOST_OVERDUE else f"{overdue:,}",
        urgent=urgent,
        targets=len(targets),
        gaps=[target for target in targets if not target.is_checked],
        shown=_SHOWN,
        last_scan=max((t.scanned_at for t in targets if t.scanned_at), default=None),
        share=ShareManaged.of(listed),
        days=days,
        new=[day and new[day] for day in known],
        resolved=[day and resolved[day] for day in known],
    )


def _ages(connection: Connection) -> dict[str, int]:
    """How much open drift there is of each age, in UTC calendar days."""
    ages = dict.fromkeys((*dict(_AGES), _OLDEST), 0)
    for day, number in tallies.of(connection, Topic.OPEN_SINCE).items():
        old = (now().date() - date.fromisoformat(day)).days
        ages[next((name for name, below in _AGES if old < below), _OLDEST)] += number
    return ages
