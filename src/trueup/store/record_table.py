"""A table whose rows are the fields of one frozen dataclass."""

from dataclasses import asdict, fields
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, insert, select, update

T = TypeVar("T")


class RecordTable(Generic[T]):
    def __init__(self, table: Table, shape: Any, order: str) -> None:
        self.c = table.c
        self._table, self._order = table, table.c[order]
        self._adapter: TypeAdapter[T] = TypeAdapter(shape)
        columns = (table.c[field.name].label(field.name) for field in fields(shape))
        self._query = select(*columns).order_by(table.c[order])

    def add(self, connection: Connection, *values: Any) -> None:
        if values:
            connection.execute(insert(self._table), [asdict(value) for value in values])

    def where(self, connection: Connection, *conditions: ColumnElement[bool]) -> list[T]:
        """Oldest first."""
        rows = connection.execute(self._query.where(*conditions)).mappings()
        return [self._adapter.validate_python(dict(row)) for row in rows]

    def newest(
        self, connection: Connection, most: int, *conditions: ColumnElement[bool]
    ) -> list[T]:
        query = self._query.where(*conditions).order_by(None).order_by(self._order.desc())
        rows = connection.execute(query.limit(most)).mappings()
        return [self._adapter.validate_python(dict(row)) for row in rows]

    def get(self, connection: Connection, key: str) -> T | None:
        return next(iter(self.where(connection, self._is(key))), None)

    def set(self, connection: Connection, key: str | int, **values: Any) -> None:
        connection.execute(update(self._table).where(self._is(key)).values(**values))

    def _is(self, key: str | int) -> ColumnElement[bool]:
        (column,) = self._table.primary_key
        return column == key
