"""The entries of the baseline that the store keeps."""

from collections.abc import Collection, Sequence

from pydantic import TypeAdapter
from sqlalchemy import Column, Connection, Table, Text, delete, insert, select

from trueup.model.batches import batches
from trueup.model.drift.baseline import BaselineEntry
from trueup.store.schema import metadata

_ENTRY = TypeAdapter(BaselineEntry)

baseline = Table(
    "baseline",
    metadata,
    Column("finding_id", Text, primary_key=True),
    Column("body", Text, nullable=False),
)


def entries(connection: Connection, ids: Collection[str] | None = None) -> list[BaselineEntry]:
    query = select(baseline.c.body)
    queries = [query]
    if ids is not None:
        queries = [query.where(baseline.c.finding_id.in_(batch)) for batch in batches(list(ids))]
    return [_ENTRY.validate_json(body) for part in queries for body in connection.scalars(part)]


def save(connection: Connection, accepted: Sequence[BaselineEntry]) -> None:
    remove(connection, [entry.id for entry in accepted])
    rows = [{"finding_id": e.id, "body": _ENTRY.dump_json(e).decode()} for e in accepted]
    if rows:
        connection.execute(insert(baseline), rows)


def remove(connection: Connection, ids: Sequence[str]) -> None:
    for batch in batches(ids):
        connection.execute(delete(baseline).where(baseline.c.finding_id.in_(batch)))
