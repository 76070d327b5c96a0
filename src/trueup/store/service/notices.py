"""The outbox: one row for each notice and channel. `notify` adds the rows and delivers them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    func,
    select,
    update,
)

from trueup.model.batches import batches
from trueup.model.clock import now
from trueup.store.record_table import RecordTable
from trueup.store.statements import Lookup


class NoticeKind(StrEnum):
    OPENED = "opened"
    WORSENED = "worsened"
    OVERDUE = "overdue"
    RESOLVED = "resolved"
    ACCEPTED = "accepted"  # acknowledged, excepted or expected: it only ends a page
    ALARM = "alarm"
    ALARM_ENDED = "alarm-ended"

    @property
    def is_an_end(self) -> bool:
        return self in (NoticeKind.RESOLVED, NoticeKind.ACCEPTED, NoticeKind.ALARM_ENDED)


@dataclass(frozen=True, slots=True)
class Notice:
    channel: str
    subject: str  # a finding's id, or an alarm's name
    news: NoticeKind
    cause: str  # notices that share it travel together
    severity: int
    body: dict[str, Any]  # masked, as it was at the time
    created_at: datetime
    send_at: datetime
    id: int = 0
    message: str | None = None  # the id of the message that carries it, the same on each try
    attempts: int = 0
    delivered_at: datetime | None = None


notices = RecordTable("notices", Notice, key="id", order="id", indexed=["subject", "delivered_at"])
table = notices.table
DIGEST = "digest"  # the cause of notices that wait for a channel's digest
UNDELIVERED = table.c.delivered_at.is_(None)


def add(connection: Connection, new: Sequence[Notice]) -> None:
    notices.add(connection, *new)


def update_each(connection: Connection, some: Sequence[Notice], **values: Any) -> None:
    for batch in batches([notice.id for notice in some]):
        connection.execute(update(table).where(table.c.id.in_(batch)).values(**values))


def awaiting_an_end(connection: Connection, subjects: Collection[str]) -> dict[str, set[str]]:
    """For each subject, the channels whose latest news of it is that it stands."""
    told: dict[str, set[str]] = {subject: set() for subject in subjects}
    query = select(table.c.subject, table.c.channel, table.c.news).order_by(table.c.id)
    for subject, channel, news in Lookup(query, table.c.subject).rows(connection, subjects):
        if NoticeKind(news).is_an_end:
            told[subject].discard(channel)
        else:
            told[subject].add(channel)
    return told


def backlog(connection: Connection) -> dict[str, int]:
    query = select(table.c.channel, func.count()).where(UNDELIVERED).group_by(table.c.channel)
    return dict(connection.execute(query).all())


def ended_by(connection: Connection, ends: Sequence[Notice]) -> list[str]:
    """The earlier messages on these notices' channel of which, with them, nothing still stands."""
    here = table.c.channel == ends[0].channel
    carriers = select(table.c.message).where(here, table.c.subject.in_([n.subject for n in ends]))
    subjects = select(table.c.subject).where(here, table.c.message.in_(carriers))
    query = select(table.c.id, table.c.subject, table.c.news, table.c.message, table.c.delivered_at)
    ending = {notice.id for notice in ends}
    standing: dict[str, set[str]] = {}  # messages, by subject
    touched: set[str] = set()
    rows = connection.execute(query.where(here, table.c.subject.in_(subjects)).order_by(table.c.id))
    for row in rows:
        if row.id in ending:
            touched |= standing.pop(row.subject, set())
        elif row.delivered_at and NoticeKind(row.news).is_an_end:
            standing.pop(row.subject, None)
        elif row.delivered_at:
            standing.setdefault(row.subject, set()).add(row.message)
    return sorted(touched.difference(*standing.values()))


def oldest_undelivered(connection: Connection, channel: str, most: int) -> list[Notice]:
    oldest = _undelivered(channel).order_by(table.c.id).limit(most)
    return notices.where(connection, table.c.id.in_(oldest))


def has_due(connection: Connection, channel: str, at: datetime, hurry: bool) -> bool:
    return connection.scalar(_undelivered(channel).where(_is_due(at, hurry)).limit(1)) is not None


def due_ids(connection: Connection, channel: str, at: datetime, hurry: bool) -> set[int]:
    return set(connection.scalars(_undelivered(channel).where(_is_due(at, hurry))))


def has_failed_attempt(connection: Connection, channel: str) -> bool:
    """Whether a notice that has been tried is still undelivered."""
    return connection.scalar(_undelivered(channel).where(table.c.attempts > 0).limit(1)) is not None


def retry_now(connection: Connection, channel: str) -> None:
    tried = table.c.id.in_(_undelivered(channel).where(table.c.attempts > 0))
    connection.execute(update(table).where(tried).values(send_at=now()))


def last_delivery(
    connection: Connection, channel: str, news: NoticeKind, cause: str, since: datetime
) -> datetime | None:
    latest = select(func.max(table.c.delivered_at)).where(table.c.delivered_at > since)
    at: datetime | None = connection.scalar(
        latest.filter_by(channel=channel, news=news, cause=cause)
    )
    return at


def has_delivery_since(connection: Connection, since: datetime) -> bool:
    query = select(table.c.id).where(table.c.delivered_at > since)
    return connection.scalar(query.limit(1)) is not None


def openings_delivered_since(connection: Connection, since: datetime) -> list[Notice]:
    return notices.where(
        connection, table.c.news == NoticeKind.OPENED, table.c.delivered_at >= since
    )


def openings_of(connection: Connection, finding_id: str, since: datetime) -> list[Notice]:
    opened = table.c.news == NoticeKind.OPENED
    return notices.where(
        connection, table.c.subject == finding_id, opened, table.c.created_at >= since
    )


def _undelivered(channel: str) -> Select[Any]:
    return select(table.c.id).where(UNDELIVERED, table.c.channel == channel)


def _is_due(at: datetime, hurry: bool) -> ColumnElement[bool]:
    """Whether a notice may go. In a `hurry`, only a digest that was never tried waits."""
    on_time = table.c.send_at <= at
    if hurry:
        return on_time | (table.c.cause != DIGEST) | (table.c.attempts > 0)
    return on_time
