"""Alarms about the service itself, so that a stopped service does not look like no drift.

The leading process calls `review` every few seconds, and `ping` for the heartbeat URL.
"""

import logging
from datetime import datetime, timedelta

from trueup.config.schema import Config
from trueup.config.service import Receives
from trueup.model.clock import format_duration, now, timestamp
from trueup.model.drift.finding import Severity
from trueup.notify import channels as messages
from trueup.notify import notice_text
from trueup.notify.outbox import is_of_removed_channel
from trueup.notify.routing import receiving
from trueup.project import Project
from trueup.service.reload import BROKEN
from trueup.store.database import Connection
from trueup.store.service import health, job_queue, notices, watchlist
from trueup.store.service.health import (
    Alarm,
    alarms,
    workers,
)
from trueup.store.service.jobs import Lane
from trueup.store.service.notices import Notice, NoticeKind

STALE = "stale"
_FAILURES = 3
_BLIP = timedelta(minutes=1)
_OF_ONE_TARGET = (f"{STALE} ", "scan ", "poll ")
_log = logging.getLogger(__name__)


def review(project: Project, at: datetime | None = None) -> None:
    """Raise the alarms whose cause has come, and end those whose cause has gone."""
    config = project.config
    at = at or now()
    with project.store.read() as connection:
        causes = _stale(connection, at) | _troubles(connection, config, at) | _unserved(connection)
        causes |= _broken_config(connection)
        if config.canary:
            causes |= _canary(connection)
        if causes.keys() == health.alarm_names(connection):
            return
    with project.store.write() as connection:
        standing = {alarm.name: alarm for alarm in alarms.where(connection)}
        said = []
        for name in sorted(causes.keys() - standing.keys()):
            alarms.add(connection, Alarm(name, causes[name], at))
            _log.error("alarm", extra={"facts": {"alarm": name, "cause": causes[name]}})
            listeners = receiving(config, Receives.ALARMS)
            said += [
                _notice(channel, name, NoticeKind.ALARM, causes[name]) for channel in listeners
            ]
        for name, told in notices.awaiting_an_end(connection, standing.keys() - causes).items():
            health.end_alarm(connection, name)
            _log.info("alarm ended", extra={"facts": {"alarm": name}})
            lasted = f"It stood for {format_duration(at - standing[name].since)}."
            said += [_notice(channel, name, NoticeKind.ALARM_ENDED, lasted) for channel in told]
        notices.add(connection, said)


def ping(project: Project) -> None:
    """Send the heartbeat, unless an alarm about the service stands: that may reach nobody."""
    with project.store.read() as connection:
        names = health.alarm_names(connection)
        everything = watchlist.count(connection)
    all_stale = bool(everything) and sum(name.startswith(STALE) for name in names) == everything
    grave = any(not name.startswith((*_OF_ONE_TARGET, "heartbeat")) for name in names)
    if not (all_stale or grave):
        messages.call("GET", str(project.config.service.heartbeat_url))


def _notice(channel: str, name: str, news: NoticeKind, message: str) -> Notice:
    body = notice_text.about_alarm(name, message)
    at = now()
    return Notice(channel, name, news, name.partition(" ")[0], Severity.HIGH.rank, body, at, at)


def _stale(connection: Connection, at: datetime) -> dict[str, str]:
    found = {}
    for target, since, complete_at, seconds, reason in watchlist.freshness(connection):
        if (at - (complete_at or since)).total_seconds() > seconds:
            last = f"since {timestamp(complete_at)}" if complete_at else "yet"
            why = f" Its last scan said: {reason}" if reason else ""
            found[f"{STALE} {target}"] = f"{target} has had no complete scan {last}.{why}"
    return found


def _troubles(connection: Connection, config: Config, at: datetime) -> dict[str, str]:
    return {
        t.name: f"{t.name} has failed on each try since {timestamp(t.since)}: {t.error}"
        for t in health.lasting_failures(connection, _FAILURES, at - _BLIP)
        if not is_of_removed_channel(config, t.name)
    }


def _unserved(connection: Connection) -> dict[str, str]:
    served = {lane for worker in workers.where(connection) for lane in worker.lanes}
    work = {
        "remedies" if lane == Lane.REMEDIES else "scans"
        for lane in job_queue.queued_by_lane(connection)
        if lane not in served
    }
    return {f"workers {kind}": f"Work is queued, and no worker takes {kind}." for kind in work}


def _broken_config(connection: Connection) -> dict[str, str]:
    faults = health.bookmark(connection, BROKEN) or {}
    standing = [faults[worker] for worker in sorted(faults.keys() & health.worker_ids(connection))]
    if not standing:
        return {}
    return {
        "config": f"The changed config is not in use, and the last good one stays. {standing[0]}"
    }


def _canary(connection: Connection) -> dict[str, str]:
    failure = health.canary_failure(connection)
    return {"canary": f"The canary failed: {failure}"} if failure else {}
