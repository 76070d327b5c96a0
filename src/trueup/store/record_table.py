"""A table whose columns are the fields of one frozen dataclass.

Declare it once, beside the queries that use it, and add the columns in a migration:

    alarms = RecordTable("alarms", Alarm, key="name", order="since")
    alarms.where(connection, alarms.c.since < yesterday)

A field that may be None is nullable, and a field with an alias is stored under that name.
"""

from collections.abc import Collection
from dataclasses import Field, fields
from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin

import sqlalchemy as sql
from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Dialect, TypeDecorator

from trueup.store.schema import UtcTime, metadata
from trueup.store.statements import is_among

T = TypeVar("T")

_SCALARS = {str: sql.Text, bool: sql.Boolean, int: sql.Integer, float: sql.Float, datetime: UtcTime}


class RecordTable(Generic[T]):
    def __init__(
        self, name: str, shape: type[T], *, key: str, order: str, indexed: Collection[str] = ()
    ) -> None:
        """`key` may list several fields. The database numbers an integer or unknown one."""
        self._adapter = TypeAdapter(shape)
        keys = key.split(", ")
        declared = fields(shape)  # type: ignore[arg-type]
        columns = {f.name: _column(f, f.name in keys, f.name in indexed) for f in declared}
        self.fields = [column.label(name) for name, column in columns.items()]
        self._query = sql.select(*self.fields)
        self._key = columns.setdefault(keys[0], sql.Column(key, sql.Integer, primary_key=True))
        self._order = columns[order]
        self._has_key = self._key == sql.bindparam("wanted")
        self._by_key = self._query.where(self._has_key)
        is_numbered = isinstance(self._key.type, sql.Integer)
        self._written = [name for name in columns if name != key or not is_numbered]
        self.table = sql.Table(name, metadata, *columns.values())
        self.c = self.table.c
        self._insert = sql.insert(self.table)
        self._update = sql.update(self.table).where(self._has_key)
        self._remove = sql.delete(self.table).where(self._has_key)

    def add(self, connection: Connection, *records: T) -> None:
        if records:
            rows = [{name: getattr(one, name) for name in self._written} for one in records]
            connection.execute(self._insert, rows)

    def where(self, connection: Connection, *conditions: ColumnElement[bool]) -> list[T]:
        """Oldest first."""
        return self.read(connection, self._query.where(*conditions).order_by(self._order))

    def among(
        self, connection: Connection, column: ColumnElement[Any], texts: Collection[str]
    ) -> list[T]:
        """Those that have one of these texts in the column, oldest first."""
        return self.where(connection, is_among(column, texts)) if texts else []

    def newest(
        self, connection: Connection, most: int, *conditions: ColumnElement[bool]
    ) -> list[T]:
        query = self._query.where(*conditions).order_by(self._order.desc())
        return self.read(connection, query.limit(most))

    def count(self, connection: Connection, *conditions: ColumnElement[bool]) -> int:
        query = sql.select(sql.func.count()).select_from(self.table).where(*conditions)
        return connection.scalar(query) or 0

    def get(self, connection: Connection, key: str) -> T | None:
        return next(iter(self.read(connection, self._by_key, wanted=key)), None)

    def set(self, connection: Connection, key: str | int, **values: Any) -> bool:
        """False if there is no such row."""
        return connection.execute(self._update, {"wanted": key, **values}).rowcount == 1

    def remove(self, connection: Connection, key: str | int) -> None:
        connection.execute(self._remove, {"wanted": key})

    def delete(self, connection: Connection, *conditions: ColumnElement[bool]) -> None:
        connection.execute(sql.delete(self.table).where(*conditions))

    def read(self, connection: Connection, statement: sql.Executable, **parameters: Any) -> list[T]:
        """Run a statement that selects or returns `fields`."""
        rows = connection.execute(statement, parameters).all()
        return [self._adapter.validate_python(row._asdict()) for row in rows]


class _Json(TypeDecorator[Any]):
    """JSON that may hold dataclasses and times."""

    impl = sql.JSON
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._adapter = TypeAdapter(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return self._adapter.dump_python(self._adapter.validate_python(value), mode="json")


def _column(field: Field[Any], is_key: bool, is_indexed: bool) -> sql.Column[Any]:
    kind: Any = field.type
    name = field.name
    if get_origin(kind) is Annotated:
        kind, stored_as = get_args(kind)
        name = stored_as.alias
    options = get_args(kind) if isinstance(kind, UnionType) else (kind,)
    bases = getattr(options[0], "__mro__", ())
    return sql.Column(
        name,
        next((_SCALARS[base] for base in bases if base in _SCALARS), None) or _Json(kind),
        key=field.name,
        primary_key=is_key,
        index=is_indexed,
        nullable=NoneType in options or kind is Any,
    )
