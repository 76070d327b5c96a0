"""The pages that keep the record: the audit trail, activity and the service's own health."""

import json
from collections import defaultdict
from typing import Annotated

from fastapi import Query, Response

from trueup.model.clock import now
from trueup.store.drift import activity, findings, statistics
from trueup.store.drift.activity import ActivityFilter
from trueup.store.service import health, notices
from trueup.store.service.jobs import JobState, Lane
from trueup.store.triage import audit, audit_search, locks
from trueup.triage.inputs import parse_since
from trueup.web.pages.estate.targets import PageNumber
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
_PAGE = 50
_USUAL_PERIOD = "7d"
_MOST = 50
_CANARIES = 5


@router.get("/audit")
def trail(
    visit: Visitor, subject: Typed = "", before: Annotated[int | None, Query(ge=1, lt=2**31)] = None
) -> Response:
    with visit.project.store.read() as connection:
        named = audit_search.subjects_named(connection, subject) if subject else None
        records = audit.latest(connection, _PAGE + 1, before, named)
        total = audit.count(connection, named)
        about = audit_search.findings_of(connection, records)
    return visit.page(
        "audit.html",
        records=[
            (record, audit_search.reason_of(record), json.loads(record.detail))
            for record in records[:_PAGE]
        ],
        about=about,
        total=total,
        more=len(records) > _PAGE,
        subject=subject,
        before=before,
    )


@router.get("/activity")
def list_activity(
    visit: Visitor,
    since: Typed = "",
    actor: Typed = "",
    account: Typed = "",
    page: PageNumber = 1,
) -> Response:
    since = since or _USUAL_PERIOD
    wanted = ActivityFilter(parse_since(since), actor or None, account or None)
    with visit.project.store.read() as connection:
        totals = activity.totals(connection, wanted)
        changes = activity.newest(connection, wanted, _PAGE, (page - 1) * _PAGE)
        about = findings.by_ids(connection, {change.finding_id for change in changes})
    by_account = defaultdict(list)
    for total in totals:
        by_account[total.account].append(total)
    number = sum(total.changes for total in totals)
    return visit.page(
        "activity.html",
        query={"since": since, "actor": actor, "account": account},
        start=wanted.since,
        by_account=by_account,
        people=sorted({total.who for total in totals}),
        changes=changes,
        about=about,
        total=number,
        page=page,
        more=number > page * _PAGE,
    )


@router.get("/health")
def detector(visit: Visitor) -> Response:
    config = visit.project.config
    with visit.project.store.read() as connection:
        shown = {
            "alarms": health.alarms.newest(connection, _MOST),
            "troubles": health.troubles.newest(connection, _MOST),
            "workers": health.workers.newest(connection, _MOST),
            "canaries": health.latest_canaries(connection, _CANARIES),
            "backlog": notices.backlog(connection),
            "locks": locks.live(connection),
            "queued": statistics.unfinished_jobs(connection),
        }
    return visit.page(
        "health.html",
        lanes=list(Lane),
        states=[state for state in JobState if state is not JobState.DONE],
        silent_since=now() - config.service.worker_timeout,
        channels={name: channel.type for name, channel in config.channels.items()},
        **shown,
    )
