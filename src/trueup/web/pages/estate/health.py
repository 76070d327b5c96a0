"""The detector's own health: alarms, workers, queues, notices and the canary."""

from fastapi import Response

from trueup.model.clock import now
from trueup.store.drift import statistics
from trueup.store.service import health, notices
from trueup.store.service.jobs import JobState, Lane
from trueup.store.triage import locks
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Visitor

router = page_router()
_MOST = 50
_CANARIES = 5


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
