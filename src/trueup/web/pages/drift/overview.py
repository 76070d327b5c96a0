"""The first page, on how much has drifted, and the page that follows a scan."""

from collections import Counter
from datetime import date, timedelta
from typing import Annotated

from fastapi import Query, Response
from pydantic import AwareDatetime

from trueup.governance.trend import days_between
from trueup.model.clock import now
from trueup.model.drift.finding import ACCEPTED, Category, Severity
from trueup.model.text import counted, join_truncated
from trueup.service import requests
from trueup.service.scan_progress import ScanProgress, scan_progress
from trueup.store.database import Connection
from trueup.store.drift import browse, tallies
from trueup.store.drift.finding_filter import OPEN_DRIFT, FindingFilter
from trueup.store.drift.tallies import Topic
from trueup.store.estate import shares
from trueup.triage.inputs import checked_name
from trueup.web.pages.estate.targets import ShareManaged, target_statuses
from trueup.web.pages.frame.forms import Fields, back_to, form_route
from trueup.web.pages.frame.layout import link, local_path, page_router, refreshing
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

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
        overdue = browse.count(connection, FindingFilter(overdue=True), _MOST_OVERDUE + 1)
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


@form_route(router, "/scans")
def scan_now(visit: PageRequest, fields: Fields) -> Answer:
    names = [checked_name(name, "the target") for name in fields.getlist("target")]
    since = now().isoformat()
    requests.enqueue_scan(visit.project, visit.person, names or None)
    return Answer(link("/scans", since=since, target=names, back=back_to(fields, "/workspaces")))


@router.get("/scans")
def follow(
    visit: Visitor,
    since: AwareDatetime,
    target: Annotated[list[Typed] | None, Query()] = None,
    back: str = "/",
) -> Response:
    with visit.project.store.read() as connection:
        progress = scan_progress(connection, since, target)
    if progress.ended == progress.total:
        return visit.send(_final_answer(progress, local_path(back)))
    return refreshing(visit.page("scan_progress.html", progress=progress, back=local_path(back)))


def _final_answer(progress: ScanProgress, back: str) -> Answer:
    ended = f"The scan of {counted(progress.total, 'target')} has ended"
    if progress.failed:
        return Answer(
            back, f"{ended}, and it failed for {join_truncated(progress.failed, 5)}.", "critical"
        )
    if progress.partial:
        return Answer(
            back, f"{ended}. Not checked in full: {join_truncated(progress.partial, 5)}.", "medium"
        )
    return Answer(back, f"{ended}, and these numbers are up to date.", "good")
