"""The audit trail. `append` to it in the transaction that makes the change.

Each record holds the hash of the one before, so that `verify` shows an edit or a gap.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, Integer, Select, Table, Text, func, insert, or_, select

from trueup.model.clock import now, timestamp
from trueup.model.secrets.text import mask_strings, mask_text
from trueup.model.text import printable
from trueup.store.schema import UtcTime, metadata

GENESIS = "0" * 64
_PAGE = 2000


@dataclass(frozen=True, slots=True)
class Mentioning:
    """The records that have this text anywhere, in any letter case. No index helps with it."""

    text: str


Subjects = str | Collection[str] | Mentioning | None  # None is all

audit = Table(
    "audit",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at", UtcTime, nullable=False, index=True),
    Column("who", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("previous", Text, nullable=False),
    Column("hash", Text, nullable=False),
)


@dataclass(frozen=True, slots=True)
class AuditEntry:
    """What to record. `detail` is JSON, masked by whoever knows which resource it is about."""

    who: str
    action: str  # revert, exception, lock, tag, ...
    outcome: str  # intent before a write; then done, failed, refused, ...
    subject: str  # a finding's id, an ARN, a lock's scope
    reason: str = ""
    detail: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class AuditRecord:
    number: int
    at: datetime
    who: str
    action: str
    outcome: str
    subject: str
    reason: str
    detail: str  # JSON, exactly as it was hashed
    previous: str
    hash: str


@dataclass(frozen=True, slots=True)
class ChainCheck:
    records: int
    head: str
    fault: str | None = None


def append(connection: Connection, *entries: AuditEntry) -> None:
    """Call inside `store.write()`, which makes writers take turns."""
    last = connection.execute(select(audit).order_by(audit.c.number.desc()).limit(1)).first()
    number, previous = (last.number, last.hash) if last else (0, GENESIS)
    at = now().replace(microsecond=0)
    rows = []
    for entry in entries:
        number += 1
        texts = (
            entry.who,
            entry.action,
            entry.outcome,
            entry.subject,
            one_line(mask_text(entry.reason)),
        )
        fields = (*map(printable, texts), as_json(mask_strings(dict(entry.detail))))
        digest = _hash(number, at, *fields, previous)
        rows.append(dict(zip(audit.c.keys(), (number, at, *fields, previous, digest), strict=True)))
        previous = digest
    if rows:
        connection.execute(insert(audit), rows)


def records(
    connection: Connection, subject: Subjects = None, since: datetime | None = None
) -> Iterator[AuditRecord]:
    """Oldest first, a page at a time."""
    query = _about(subject)
    query = query.where(audit.c.at >= since) if since else query
    query = query.order_by(audit.c.number).limit(_PAGE)
    page = connection.execute(query).all()
    while page:
        yield from (AuditRecord(*row) for row in page)
        page = connection.execute(query.where(audit.c.number > page[-1].number)).all()


def latest(
    connection: Connection, most: int, before: int | None = None, subject: Subjects = None
) -> list[AuditRecord]:
    """Newest first. Pass the last number of one page as `before` to get the next."""
    query = _about(subject).order_by(audit.c.number.desc()).limit(most)
    query = query if before is None else query.where(audit.c.number < before)
    return [AuditRecord(*row) for row in connection.execute(query)]


def count(connection: Connection, subject: Subjects = None) -> int:
    if not subject:
        return connection.scalar(select(func.max(audit.c.number))) or 0
    return connection.scalar(select(func.count()).select_from(_about(subject).subquery())) or 0


def of_action(connection: Connection, action: str) -> Iterator[AuditRecord]:
    query = select(audit).filter_by(action=action).order_by(audit.c.number)
    return (AuditRecord(*row) for row in connection.execute(query))


def one_line(text: str) -> str:
    """A message of several lines, as a record keeps it."""
    after_a_stop = re.sub(r"([:.;])[ \t]*\r?\n\s*", r"\1 ", text.strip("\r\n"))
    return re.sub(r"\r?\n\s*", "; ", after_a_stop)


def last_about(connection: Connection, subject: str) -> AuditRecord | None:
    query = select(audit).filter_by(subject=subject).order_by(audit.c.number.desc()).limit(1)
    return next((AuditRecord(*row) for row in connection.execute(query)), None)


def as_json(detail: Mapping[str, Any]) -> str:
    return json.dumps(detail, sort_keys=True, default=str)


def verify(trail: Iterable[AuditRecord], anchor: str | None = None) -> ChainCheck:
    """`anchor` is a head kept elsewhere: only it shows a cut end or a rewritten chain."""
    checked = 0
    head = GENESIS
    anchored = anchor in (None, GENESIS)
    for record in trail:
        if record.number != checked + 1:
            return ChainCheck(checked, head, f"record {checked + 1} is missing")
        fields = (record.who, record.action, record.outcome, record.subject, record.reason)
        expected = _hash(record.number, record.at, *fields, record.detail, head)
        if record.previous != head or record.hash != expected:
            return ChainCheck(checked, head, f"record {record.number} was altered")
        checked, head = record.number, record.hash
        anchored = anchored or head == anchor
    if not anchored:
        return ChainCheck(
            checked, head, f"no record has the hash {anchor}: it was cut or rewritten"
        )
    return ChainCheck(checked, head)


def _about(subject: Subjects) -> Select[*tuple[Any, ...]]:
    if not subject:
        return select(audit)
    if isinstance(subject, Mentioning):
        columns = (audit.c[name] for name in ("who", "subject", "reason", "detail"))
        return select(audit).where(
            or_(*(c.icontains(subject.text, autoescape=True) for c in columns))
        )
    names = [subject] if isinstance(subject, str) else subject
    return select(audit).where(audit.c.subject.in_(names))


def _hash(number: int, at: datetime, *fields: str) -> str:
    text = json.dumps([number, timestamp(at), *fields], separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
