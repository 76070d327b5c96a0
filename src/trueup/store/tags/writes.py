"""The tags that trueup wrote. A scan asks `written_on`, so that they do not count as drift."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import JSON, Column, Connection, Table, Text, bindparam, delete, insert, select

from trueup.model.batches import batches
from trueup.model.estate.tags import TagWrite, plain_arn
from trueup.store.schema import UtcTime, metadata

tag_writes = Table(
    "tag_writes",
    metadata,
    Column("arn", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("state", Text, nullable=False),
    Column("earlier", JSON, nullable=False),
)


def written_on(connection: Connection, arn: str | None) -> dict[str, str]:
    """The keys and values that trueup wrote on one resource."""
    return {w.key: w.value for w in on_resources(connection, [plain_arn(arn)] if arn else [])}


def on_resources(connection: Connection, arns: Collection[str]) -> list[TagWrite]:
    return [
        TagWrite(**{**row._mapping, "earlier": tuple(map(datetime.fromisoformat, row.earlier))})
        for batch in batches(list(arns))
        for row in connection.execute(select(tag_writes).where(tag_writes.c.arn.in_(batch)))
    ]


def save(connection: Connection, writes: Sequence[TagWrite]) -> None:
    remove(connection, writes)
    rows = [
        {name: getattr(write, name) for name in ("arn", "key", "value", "at", "state")}
        | {"earlier": [moment.isoformat() for moment in write.earlier]}
        for write in writes
    ]
    if rows:
        connection.execute(insert(tag_writes), rows)


def remove(connection: Connection, writes: Sequence[TagWrite]) -> None:
    if writes:
        same = (tag_writes.c.arn == bindparam("a"), tag_writes.c.key == bindparam("k"))
        rows = [{"a": write.arn, "k": write.key} for write in writes]
        connection.execute(delete(tag_writes).where(*same), rows)
