"""`SqlRecords` keeps the tag ledger in the store. Use it through `tags.ledger.ledger.Ledger`."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import Column, Connection, Table, Text, delete, insert, or_, select

from trueup.model.clock import now
from trueup.model.estate.tags import TagManifest, TagWrite
from trueup.store.database import Store
from trueup.store.schema import UtcTime, metadata
from trueup.store.statements import Lookup, is_among
from trueup.store.tags import writes
from trueup.store.triage import audit

TOPIC = "tags"  # of the scan state in which a scan leaves a manifest
MANIFEST_JSON = TypeAdapter(TagManifest)

tag_records = Table(
    "tag_records",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
    Column("expires_at", UtcTime, index=True),
)
_COLUMNS = tag_records.c


class SqlRecords:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, kind: str, names: Collection[str] | None = None) -> dict[str, str]:
        with self._store.read() as connection:
            return _get(connection, kind, names)

    def put(self, kind: str, bodies: Mapping[str, str], until: datetime | None = None) -> None:
        if bodies:
            with self._store.write() as connection:
                _put(connection, kind, bodies, until)

    def delete(self, kind: str, names: Collection[str]) -> None:
        if names:
            with self._store.write() as connection:
                _delete(connection, kind, names)

    def claim(self, kind: str, names: Collection[str], holder: str, until: datetime) -> set[str]:
        if not names:
            return set()
        with self._store.write() as connection:
            held = _get(connection, kind, names)
            won = {name for name in names if held.get(name, holder) == holder}
            _put(connection, kind, dict.fromkeys(won, holder), until)
        return won

    def release(self, kind: str, names: Collection[str], holder: str) -> None:
        if names:
            with self._store.write() as connection:
                held = _get(connection, kind, names)
                _delete(connection, kind, [name for name in held if held[name] == holder])

    def audit(self, entries: Sequence[audit.AuditEntry]) -> None:
        if entries:
            with self._store.write() as connection:
                audit.append(connection, *entries)

    def writes_on(self, arns: Collection[str]) -> list[TagWrite]:
        with self._store.read() as connection:
            return writes.on_resources(connection, arns)

    def change_writes(self, saved: Sequence[TagWrite], removed: Sequence[TagWrite]) -> None:
        with self._store.write() as connection:
            writes.save(connection, saved)
            writes.remove(connection, removed)


def _get(connection: Connection, kind: str, names: Collection[str] | None) -> dict[str, str]:
    alive = or_(_COLUMNS.expires_at.is_(None), _COLUMNS.expires_at > now())
    query = select(_COLUMNS.name, _COLUMNS.body).where(_COLUMNS.kind == kind, alive)
    return dict(Lookup(query, _COLUMNS.name).rows(connection, names))


def _put(
    connection: Connection, kind: str, bodies: Mapping[str, str], until: datetime | None
) -> None:
    connection.execute(delete(tag_records).where(_COLUMNS.expires_at <= now()))
    _delete(connection, kind, bodies)
    rows = [{"kind": kind, "name": n, "body": b, "expires_at": until} for n, b in bodies.items()]
    if rows:
        connection.execute(insert(tag_records), rows)


def _delete(connection: Connection, kind: str, names: Collection[str]) -> None:
    same = (_COLUMNS.kind == kind, is_among(_COLUMNS.name, names))
    connection.execute(delete(tag_records).where(*same))
