"""Running counts, kept as findings are saved, so that no page has to count them.

Each count has a topic and a key. `findings.save` calls `follow` in its own transaction, and pages
read with `of`, `grades` and `drift_in`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, select, text

from trueup.model.drift.finding import ACCEPTED, Category, Kind, Severity, Status
from trueup.store.schema import metadata
from trueup.store.statements import is_among

tallies = Table(
    "tallies",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("number", Integer, nullable=False),
)
# The same in SQLite and PostgreSQL.
_ADD = text(
    "INSERT INTO tallies (topic, key, number) VALUES (:topic, :key, :number) "
    "ON CONFLICT (topic, key) DO UPDATE SET number = tallies.number + excluded.number"
)


class Topic(StrEnum):
    GRADE = "grade"  # all findings
    OPEN_IN = "open in"  # only in older stores, and not read
    IN_TARGET = "in workspace"  # open and accepted drift, by status, severity and name
    IN_ACCOUNT = "in account"
    OPEN_SINCE = "open since"  # open drift, by day
    NEW = "new"  # drift that appeared or came back, by day
    RESOLVED = "resolved"  # by day
    SCANS = "scans"  # those that checked something, by day


class TallyKey(NamedTuple):
    status: Status
    kind: Kind
    severity: Severity
    category: Category

    @property
    def is_open_drift(self) -> bool:
        return self.status is Status.OPEN and self.kind is not Kind.UNAPPLIED


@dataclass(frozen=True, slots=True)
class DriftCount:
    open: Counter[Severity] = field(default_factory=Counter)
    accepted: Counter[Severity] = field(default_factory=Counter)


_STANDING = (Status.OPEN, *ACCEPTED)
_PLACE_COLUMNS = {Topic.IN_TARGET: "workspace", Topic.IN_ACCOUNT: "account"}


def day_of(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()


def follow(
    connection: Connection,
    before: Mapping[str, Mapping[Any, Any]],
    after: Iterable[Mapping[str, Any]],
    at: datetime,
) -> None:
    """`before` has, by id, the rows of the findings table that those in `after` replace."""
    moves: Counter[tuple[Topic, str]] = Counter()
    for new in after:
        old = before.get(new["id"])
        moves.update(_counted_in(new))
        moves.subtract(_counted_in(old) if old else ())
        if _is_drift(new) != (old is not None and _is_drift(old)):
            if _is_drift(new):
                moves[Topic.NEW, day_of(at)] += 1
            elif new["status"] == Status.RESOLVED:
                moves[Topic.RESOLVED, day_of(at)] += 1
    add(connection, moves)


def add(connection: Connection, moves: Mapping[tuple[Topic, str], int]) -> None:
    rows = [{"topic": str(t), "key": key, "number": n} for (t, key), n in moves.items() if n]
    if rows:
        connection.execute(_ADD, rows)
    if any(number < 0 for number in moves.values()):
        connection.execute(delete(tallies).where(tallies.c.number == 0))


def of(connection: Connection, topic: Topic, keys: Collection[str] | None = None) -> Counter[str]:
    query = select(tallies.c.key, tallies.c.number).where(tallies.c.topic == topic)
    query = query if keys is None else query.where(is_among(tallies.c.key, keys))
    return Counter({row.key: row.number for row in connection.execute(query)})


def grades(connection: Connection) -> dict[TallyKey, int]:
    levels = list(Severity)
    return {
        TallyKey(Status(status), Kind(kind), levels[int(rank)], Category(category)): number
        for key, number in of(connection, Topic.GRADE).items()
        for status, kind, rank, category in [key.split()]
    }


def drift_in(
    connection: Connection, topic: Topic, names: Collection[str] | None = None
) -> defaultdict[str, DriftCount]:
    """By the name of each target or account: of all, or of those in `names`."""
    if names is None:
        counts = of(connection, topic)
    else:
        wanted = product(_STANDING, (severity.rank for severity in Severity), names)
        counts = of(connection, topic, [f"{status} {rank} {name}" for status, rank, name in wanted])
    found: defaultdict[str, DriftCount] = defaultdict(DriftCount)
    for key, number in counts.items():
        status, rank, name = key.split(" ", 2)
        by_severity = found[name].open if status == Status.OPEN else found[name].accepted
        by_severity[list(Severity)[int(rank)]] += number
    return found


def _counted_in(row: Mapping[Any, Any]) -> Iterator[tuple[Topic, str]]:
    yield Topic.GRADE, f"{row['status']} {row['kind']} {row['severity']} {row['category']}"
    if row["status"] == Status.OPEN and row["kind"] != Kind.UNAPPLIED:
        yield Topic.OPEN_SINCE, day_of(row["opened_at"])
    if row["status"] in _STANDING and row["kind"] != Kind.UNAPPLIED:
        for topic, column in _PLACE_COLUMNS.items():
            if row[column]:
                yield topic, f"{row['status']} {row['severity']} {row[column]}"


def _is_drift(row: Mapping[Any, Any]) -> bool:
    return row["kind"] != Kind.UNAPPLIED and row["status"] not in (Status.RESOLVED, Status.EXPECTED)
