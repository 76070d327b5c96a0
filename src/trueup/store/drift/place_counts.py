"""Running counts of the open and the accepted drift in each target and each account."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, select, text

from trueup.model.drift.finding import ACCEPTED, Kind, Severity, Status
from trueup.store.schema import metadata

place_counts = Table(
    "place_counts",
    metadata,
    Column("place", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("status", Text, primary_key=True),
    Column("severity", Integer, primary_key=True, autoincrement=False),
    Column("number", Integer, nullable=False),
)
# The same in SQLite and PostgreSQL.
_ADD = text(
    "INSERT INTO place_counts (place, name, status, severity, number) "
    "VALUES (:place, :name, :status, :severity, :number) "
    "ON CONFLICT (place, name, status, severity) "
    "DO UPDATE SET number = place_counts.number + excluded.number"
)
_Row = Mapping[Any, Any]  # of the findings table
_Key = tuple[str, str, str, int]


class Place(StrEnum):
    """Each is named as its column of the findings table."""

    TARGET = "workspace"
    ACCOUNT = "account"


@dataclass(frozen=True, slots=True)
class DriftCount:
    open: Counter[Severity] = field(default_factory=Counter)
    accepted: Counter[Severity] = field(default_factory=Counter)


def keys(row: _Row) -> list[_Key]:
    if row["kind"] == Kind.UNAPPLIED or row["status"] not in (Status.OPEN, *ACCEPTED):
        return []
    graded = (str(row["status"]), row["severity"])
    return [(place.value, row[place.value], *graded) for place in Place if row[place.value]]


def follow(connection: Connection, before: Iterable[_Row], after: Iterable[_Row]) -> None:
    moves = Counter(key for row in after for key in keys(row))
    moves.subtract(key for row in before for key in keys(row))
    add(connection, moves)


def add(connection: Connection, moves: Mapping[_Key, int]) -> None:
    names = place_counts.c.keys()
    rows = [dict(zip(names, (*key, n), strict=True)) for key, n in moves.items() if n]
    if rows:
        connection.execute(_ADD, rows)
    if any(number < 0 for number in moves.values()):
        connection.execute(delete(place_counts).where(place_counts.c.number == 0))


def of(
    connection: Connection, place: Place, names: Collection[str] | None = None
) -> defaultdict[str, DriftCount]:
    query = select(place_counts).where(place_counts.c.place == place)
    if names is not None:
        query = query.where(place_counts.c.name.in_(names))
    counts: defaultdict[str, DriftCount] = defaultdict(DriftCount)
    for row in connection.execute(query):
        drift = counts[row.name]
        by_severity = drift.open if row.status == Status.OPEN else drift.accepted
        by_severity[list(Severity)[row.severity]] += row.number
    return counts
