"""When each finding's resource was changed, and by whom.

A finding holds only its latest values and actor. This table has a row for each time that a scan
saw new values, so it also knows who changed a finding that has since resolved or changed again.
`findings.save` calls `record`. `FindingFilter` and the Activity page read it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, or_, select

from trueup.diff.summary import summarise
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import changes_by_key, is_access
from trueup.model.drift.finding import Finding, Kind, Status
from trueup.store.record_table import RecordTable

UNKNOWN = "unknown"  # stands for the actor where no CloudTrail event was matched

_ARN = re.compile(r"arn:[^/]*:(user|role|assumed-role)/(.+)")


@dataclass(frozen=True, slots=True)
class Activity:
    finding_id: str
    seen_at: datetime  # when the scan that first saw these values began
    at: datetime  # when CloudTrail says that the change was made, or else `seen_at`
    account: str  # empty outside AWS
    what: str
    actor: str = UNKNOWN
    session: str = ""
    call: str = ""

    @property
    def who(self) -> str:
        return _who(self.actor, self.session)


@dataclass(frozen=True, slots=True)
class ActorTotal:
    account: str
    actor: str
    session: str
    changes: int
    findings: int
    last_at: datetime

    @property
    def who(self) -> str:
        return _who(self.actor, self.session)


_activity = RecordTable("activity", Activity, key="finding_id, seen_at", order="at", indexed=["at"])
_ROW = _activity.c


def _who(actor: str, session: str) -> str:
    """As the filter by actor takes it."""
    return f"{actor} as {session}" if session else actor


def record(connection: Connection, saved: Sequence[Finding]) -> None:
    """Add a row for each finding with new values, or name an actor that has only now arrived."""
    drift = [f for f in saved if f.status is not Status.RESOLVED and f.kind is not Kind.UNAPPLIED]
    earlier: dict[str, list[Activity]] = {finding.id: [] for finding in drift}
    for stored in _activity.where(connection, _ROW.finding_id.in_(earlier)):
        earlier[stored.finding_id].append(stored)
    new = []
    for finding in drift:
        rows = earlier[finding.id]
        row = _row_to_write(finding, rows)
        if row is None:
            continue
        if any(old.seen_at == row.seen_at for old in rows):
            is_same = (_ROW.finding_id == row.finding_id, _ROW.seen_at == row.seen_at)
            connection.execute(delete(_activity.table).where(*is_same))
        new.append(asdict(row))
    if new:
        connection.execute(_activity.table.insert(), new)


def _row_to_write(finding: Finding, earlier: Sequence[Activity]) -> Activity | None:
    row = _latest_change(finding)
    last = max(earlier, key=lambda old: old.seen_at, default=None)
    if row is None or last is None:
        return row
    if row.seen_at < last.seen_at:  # its newest change was put right, and an older one is left
        return None
    # A finding can keep its actor while its values move, as an unmanaged resource does.
    before = [old for old in earlier if old.seen_at < row.seen_at]
    if any((old.at, old.actor, old.call) == (row.at, row.actor, row.call) for old in before):
        row = replace(row, at=row.seen_at, actor=UNKNOWN, session="", call="")
    if row.seen_at > last.seen_at:
        return row
    if finding.status is not Status.EXPECTED:
        # The row stands, but CloudTrail can be minutes late, and config can name a new secret.
        is_masked = any(change.masked for change in finding.changes)
        attributed = row if last.actor == UNKNOWN else last
        row = replace(attributed, what=row.what if is_masked else last.what)
    return row if row != last else None


def _latest_change(finding: Finding) -> Activity | None:
    records = records_of(finding)
    at = max((record.value_since for record in records if record.value_since), default=None)
    if at is None:
        return None
    changes = changes_by_key(finding)
    newest = [changes[record.key] for record in records if record.value_since == at]
    is_whole = len(newest) == len(records) or any(not c.path or is_access(c.path) for c in newest)
    # An autoscaler moves its value all day, so expected drift keeps one row, which follows it.
    seen_at = (finding.opened_at or at) if finding.status is Status.EXPECTED else at
    what = finding.summary if is_whole else summarise(newest)
    row = Activity(finding.id, seen_at, at, finding.account or "", what)
    if actor := finding.actor:
        return replace(
            row, at=actor.at, actor=actor.name, session=actor.session or "", call=actor.call
        )
    return row


@dataclass(frozen=True, slots=True)
class ActivityFilter:
    since: datetime | None = None
    actor: str | None = None
    account: str | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.since:
            yield _ROW.at >= self.since
        if self.actor:
            yield _is_by(self.actor)
        if self.account:
            yield _ROW.account == self.account

    def includes(self, finding_id: ColumnElement[str]) -> ColumnElement[bool]:
        """Whether one and the same change of the finding passes every field."""
        return finding_id.in_(select(_ROW.finding_id).where(*self.conditions()))


def _is_by(typed: str) -> ColumnElement[bool]:
    """`role/oncall`, `oncall`, its ARN, a session's name, or that without its mail domain."""
    if arn := _ARN.fullmatch(typed):
        kind, names = arn[1], arn[2].split("/")
        is_session = kind == "assumed-role"
        typed = f"role/{' as '.join(names)}" if is_session else f"{kind}/{names[-1]}"
    actor, _, session = typed.partition(" as ")
    is_actor = or_(*(_ROW.actor.ilike(like(name), "/") for name in (actor, f"*/{actor}")))
    sessions = (session or actor, f"{session or actor}@*")
    is_in_session = or_(*(_ROW.session.ilike(like(name), "/") for name in sessions))
    return is_actor & is_in_session if session else is_actor | is_in_session


def like(pattern: str) -> str:
    """A pattern in which only `*` is special, for LIKE with `/` as its escape."""
    return re.sub("[/%_]", r"/\g<0>", pattern).replace("*", "%")


def newest(connection: Connection, wanted: ActivityFilter, most: int, skip: int) -> list[Activity]:
    query = (
        select(_activity.table)
        .where(*wanted.conditions())
        .order_by(_ROW.at.desc(), _ROW.finding_id)
    )
    return [Activity(*row) for row in connection.execute(query.limit(most).offset(skip))]


def matching(connection: Connection, wanted: ActivityFilter) -> list[Activity]:
    """Oldest first."""
    return _activity.where(connection, *wanted.conditions())


def of_finding(connection: Connection, finding_id: str) -> list[Activity]:
    return _activity.where(connection, _ROW.finding_id == finding_id)


def totals(connection: Connection, wanted: ActivityFilter) -> list[ActorTotal]:
    """For each account and person, the busiest first."""
    keys = (_ROW.account, _ROW.actor, _ROW.session)
    counts = (func.count(), func.count(_ROW.finding_id.distinct()), func.max(_ROW.at))
    query = select(*keys, *counts).where(*wanted.conditions()).group_by(*keys)
    rows = connection.execute(query.order_by(func.count().desc(), *keys))
    return [ActorTotal(*row) for row in rows]
