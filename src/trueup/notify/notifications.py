"""Turn findings' events into notices in the outbox, once for each channel.

`queue_notices` follows the events from a bookmark, and `outbox.deliver` then sends the notices.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from trueup.config.base import next_time
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, FindingEvent, Kind, Status
from trueup.notify import notice_text
from trueup.notify.routing import channels_for, is_canary
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.service import finding_feed, notices
from trueup.store.service.finding_feed import FeedEntry
from trueup.store.service.health import bookmark, set_bookmark
from trueup.store.service.notices import Notice, NoticeKind
from trueup.triage.links import links_to

CANARY = "from the canary"
_LAST_QUEUED = "told up to"  # a bookmark: the id of a finding's event
_PAGE = 1000
_BATCH_DELAY = timedelta(seconds=2)
_BURST = timedelta(minutes=1)


def queue_notices(project: Project) -> None:
    """Queue notices of new events. The bookmark moves with them, so a crash loses nothing."""
    config = project.config
    while config.channels:
        with project.store.read() as connection:
            if bookmark(connection, _LAST_QUEUED) == finding_feed.newest_id(connection):
                return
        with project.store.write() as connection:
            last = bookmark(connection, _LAST_QUEUED)
            happened: dict[str, list[FeedEntry]] = defaultdict(list)
            if last is None:  # on the first run, announce what is open and skip the history
                happened = {name: [] for name in finding_feed.open_drift_ids(connection)}
                last = finding_feed.newest_id(connection)
            else:
                events = finding_feed.after(connection, last, _PAGE)
                for event in events:
                    happened[event.finding_id].append(event)
                last = events[-1].id if events else finding_feed.newest_id(connection)
            told = notices.awaiting_an_end(connection, happened)
            said = [
                item
                for finding in findings.by_ids(connection, happened).values()
                for item in _notices_for(config, finding, happened[finding.id], told[finding.id])
            ]
            _enqueue(connection, config, said)
            set_bookmark(connection, _LAST_QUEUED, last)


def queue_overdue_notices(project: Project) -> None:
    """Queue notices of overdue findings, once for each deadline that is missed."""
    config = project.config
    if not config.channels:
        return
    with project.store.read() as connection:
        late = [
            f.id for f in finding_feed.newly_overdue(connection) if channels_for(config, f, True)
        ]
    if late:
        with project.store.write() as connection:
            still = finding_feed.newly_overdue(connection, late[:_PAGE])
            said = [
                (c, NoticeKind.OVERDUE, f) for f in still for c in channels_for(config, f, True)
            ]
            _enqueue(connection, config, said)


def _notices_for(
    config: Config, finding: Finding, events: Sequence[FeedEntry], told: set[str]
) -> Iterator[tuple[str, NoticeKind, Finding]]:
    told = told & config.channels.keys()
    was_open = any(row.status == Status.OPEN and row.kind != Kind.UNAPPLIED for row in events)
    # Drift that was fixed before its notice was queued is still announced.
    if finding.is_open_drift or (was_open and finding.status is Status.RESOLVED):
        # It may have gone quiet and opened again, with other values, since a channel was told.
        again = any(row.status == Status.OPEN for row in events) and finding.is_open_drift
        worse = any(row.event == FindingEvent.WORSENED for row in events)
        for channel in sorted(channels_for(config, finding) | told):
            if channel not in told or worse or again:
                is_update = channel in told and worse
                yield channel, NoticeKind.WORSENED if is_update else NoticeKind.OPENED, finding
                told = told | {channel}
    if not finding.is_open_drift:
        end = NoticeKind.RESOLVED if finding.status is Status.RESOLVED else NoticeKind.ACCEPTED
        yield from ((channel, end, finding) for channel in sorted(told))


def _enqueue(
    connection: Connection, config: Config, said: Sequence[tuple[str, NoticeKind, Finding]]
) -> None:
    at = now()
    new = []
    times: dict[tuple[str, NoticeKind, str], datetime] = {}
    for channel, news, finding in said:
        canary = is_canary(config, finding)
        cause = CANARY if canary else _cause(config, channel, finding)
        if (key := (channel, news, cause)) not in times:
            times[key] = _send_time(connection, config, *key, at)
        body = notice_text.about_finding(finding, news, canary, links_to(config, finding))
        rank = finding.severity.rank
        new.append(Notice(channel, finding.id, news, cause, rank, body, at, times[key]))
    notices.add(connection, new)


def _cause(config: Config, channel: str, finding: Finding) -> str:
    if config.channels[channel].digest:
        return notices.DIGEST
    return f"by {finding.actor.name}" if finding.actor else f"in {finding.workspace}"


def _send_time(
    connection: Connection, config: Config, channel: str, news: NoticeKind, cause: str, at: datetime
) -> datetime:
    """When to send a notice: the first of a burst at once, the rest together a minute later."""
    if cause == notices.DIGEST:
        cron = str(config.channels[channel].digest)
        return next_time(cron, config.service.timezone, at)
    last = notices.last_delivery(connection, channel, news, cause, at - _BURST)
    return last + _BURST if last and cause != CANARY else at + _BATCH_DELAY
