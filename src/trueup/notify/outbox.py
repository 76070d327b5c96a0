"""Send queued notices, with retries. The service calls `deliver`, and a scan `notify_now`."""

import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from trueup.config.schema import Config
from trueup.config.service import ChannelType
from trueup.model.clock import now
from trueup.model.drift.decision import AUTOMATION
from trueup.model.drift.finding import Status
from trueup.model.errors import TrueupError
from trueup.notify import channels, notice_text
from trueup.notify.notifications import queue_notices, queue_overdue_notices
from trueup.project import Project
from trueup.store.database import StoreError
from trueup.store.drift import findings
from trueup.store.mutex import exclusive
from trueup.store.service import notices
from trueup.store.service.health import note_failure, note_success, troubles
from trueup.store.service.notices import Notice, NoticeKind
from trueup.triage.tickets import open_ticket

_MOST_IN_A_MESSAGE = 200
_MOST_READ = 5000
_MOST_FAILURES = 3  # in one pass; after that the channel is taken to be down
_LONGEST_WAIT = 600
_LONGEST_ASKED_WAIT = 3600
_GAP_SECONDS = {ChannelType.SLACK: 1.0, ChannelType.TEAMS: 0.5}  # Teams takes 60 in 30 s
_log = logging.getLogger(__name__)


def notify_now(project: Project) -> list[str]:
    """Send all notices, for a process that will not be there later. Gives what went wrong."""
    queue_notices(project)
    queue_overdue_notices(project)
    problems = {name: deliver(project, name, at_once=True) for name in project.config.channels}
    return [f"channel {name}: {problem}" for name, problem in problems.items() if problem]


def start_afresh(project: Project) -> None:
    """After a start the config may be mended: try failed notices now, and forget lost channels."""
    with project.store.write() as connection:
        for trouble in troubles.where(connection):
            if is_of_removed_channel(project.config, trouble.name):
                note_success(connection, trouble.name)
        for channel in project.config.channels:
            notices.retry_now(connection, channel)


def is_of_removed_channel(config: Config, trouble: str) -> bool:
    kind, _, name = trouble.partition(" ")
    return kind in ("channel", "outbox") and name not in config.channels


def deliver(project: Project, channel: str, at_once: bool = False) -> str | None:
    """Send what is due, and give the last error. With `at_once`, only a digest waits."""
    at = now()
    with project.store.read() as connection:
        if not notices.has_due(connection, channel, at, at_once):
            return None
    with exclusive(project.store, f"outbox {channel}") as free:
        if not free:
            return None
        with project.store.read() as connection:
            pending = notices.oldest_undelivered(connection, channel, _MOST_READ)
            due = notices.due_ids(connection, channel, at, at_once)
        return _send_due(project, channel, pending, due)


def _send_due(project: Project, channel: str, pending: list[Notice], due: set[int]) -> str | None:
    errors: list[str] = []
    was_delivered = False
    while len(errors) < _MOST_FAILURES and (group := _next_message(pending, due)):
        ids = {notice.id for notice in group}
        due -= ids
        message_id = group[0].message or f"msg_{secrets.token_hex(12)}"
        if error := _attempt(project, channel, message_id, group):
            errors.append(str(error))
            if _asked_wait(error):
                _postpone(project, [notice for notice in pending if notice.id in due], error)
                break
            pending = [replace(n, message=message_id) if n.id in ids else n for n in pending]
        else:
            was_delivered = True
            pending = [notice for notice in pending if notice.id not in ids]
        if due and (gap := _GAP_SECONDS.get(project.config.channels[channel].type)):
            time.sleep(gap)
    with project.store.write() as connection:
        if errors:
            note_failure(connection, f"channel {channel}", errors[-1])
        elif not notices.has_failed_attempt(connection, channel):
            note_success(connection, f"channel {channel}")
        elif was_delivered:  # it works again, so the others need not wait out their backoff
            notices.retry_now(connection, channel)
    return errors[-1] if errors else None


def _next_message(pending: Sequence[Notice], due: set[int]) -> list[Notice]:
    """Notices with one cause travel together, and none overtakes an earlier one on its subject."""
    groups: dict[object, list[Notice]] = defaultdict(list)
    ahead: dict[str, object] = {}
    for notice in pending:
        kind = None if notice.cause == notices.DIGEST else notice.news
        key = notice.message or (notice.cause, kind)
        if ahead.setdefault(notice.subject, key) == key:
            groups[key].append(notice)
        else:
            ahead[notice.subject] = None
    ready = (group for group in groups.values() if any(notice.id in due for notice in group))
    return next(ready, [])[:_MOST_IN_A_MESSAGE]


def _attempt(
    project: Project, channel: str, message_id: str, group: list[Notice]
) -> TrueupError | None:
    attempts = group[0].attempts + 1
    with project.store.write() as connection:
        notices.update_each(connection, group, message=message_id, attempts=attempts)
    facts = {"channel": channel, "id": message_id, "notices": len(group), "attempt": attempts}
    try:
        _send(project, channel, message_id, group)
    except StoreError:
        raise
    except TrueupError as error:
        with project.store.write() as connection:
            notices.update_each(connection, group, send_at=_retry_time(error, attempts))
        _log.warning("a notice was not delivered", extra={"facts": facts | {"error": str(error)}})
        return error
    with project.store.write() as connection:
        notices.update_each(connection, group, delivered_at=now())
    _log.info("delivered", extra={"facts": facts})
    return None


def _retry_time(error: TrueupError, attempts: int) -> datetime:
    backoff = min(2 ** min(attempts, 10), _LONGEST_WAIT)
    return now() + timedelta(seconds=max(backoff, _asked_wait(error)))


def _asked_wait(error: TrueupError) -> float:
    asked = error.retry_after if isinstance(error, channels.DeliveryError) else 0
    return min(asked, _LONGEST_ASKED_WAIT)


def _postpone(project: Project, waiting: list[Notice], error: TrueupError) -> None:
    """Hold back the other messages too, since a rate limit is on the whole channel."""
    if waiting:
        with project.store.write() as connection:
            notices.update_each(connection, waiting, send_at=_retry_time(error, attempts=0))


def _send(project: Project, name: str, message_id: str, group: list[Notice]) -> None:
    channel = project.config.channels[name]
    if channel.type is ChannelType.TICKETS:
        with project.store.read() as connection:
            about = findings.by_ids(connection, [n.subject for n in group if not n.news.is_an_end])
        for finding in about.values():
            if finding.status is not Status.RESOLVED:
                open_ticket(project, finding, AUTOMATION)
    elif channel.type is ChannelType.PAGERDUTY and group[0].news.is_an_end:
        with project.store.read() as connection:
            ended = notices.ended_by(connection, group)
        for page in ended:
            channels.end_page(channel, page)
    else:
        for_people = channel.type is not ChannelType.WEBHOOK
        if said := [n for n in group if not (for_people and n.news is NoticeKind.ACCEPTED)]:
            channels.send(channel, notice_text.compose(message_id, said))
