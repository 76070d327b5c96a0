"""The tags that trueup wrote. A scan asks `written_on`, so that they do not count as drift."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete

from trueup.model.estate.tags import TagWrite, plain_arn
from trueup.store.record_table import RecordTable

tag_writes = RecordTable("tag_writes", TagWrite, key="arn, key", order="at")


def written_on(connection: Connection, arn: str | None) -> dict[str, str]:
    """The keys and values that trueup wrote on one resource."""
    return {w.key: w.value for w in on_resources(connection, [plain_arn(arn)] if arn else [])}


def on_resources(connection: Connection, arns: Collection[str]) -> list[TagWrite]:
    return tag_writes.among(connection, tag_writes.c.arn, arns)


def save(connection: Connection, writes: Sequence[TagWrite]) -> None:
    remove(connection, writes)
    tag_writes.add(connection, *writes)


def remove(connection: Connection, writes: Sequence[TagWrite]) -> None:
    if writes:
        same = (tag_writes.c.arn == bindparam("a"), tag_writes.c.key == bindparam("k"))
        rows = [{"a": write.arn, "k": write.key} for write in writes]
        connection.execute(delete(tag_writes.table).where(*same), rows)
