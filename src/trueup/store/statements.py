"""Statements that mean the same in SQLite and PostgreSQL, and take any number of values.

Building a statement costs about as much as running it. So declare one that each scan runs once,
beside the function that uses it:

    _CLAIMS_OF = Lookup(select(claims), claims.c.target)
    rows = _CLAIMS_OF.rows(connection, names)
"""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Select,
    Table,
    TextClause,
    bindparam,
    literal,
    or_,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


def is_among(column: ColumnElement[Any], texts: Collection[str]) -> ColumnElement[bool]:
    """As `column.in_`, but the texts go as one JSON list, which has no limit on its length."""
    return _IsAmong(column, literal(list(texts), JSON))


class _IsAmong(FunctionElement[bool]):
    inherit_cache = True


@compiles(_IsAmong)
def _write_is_among(element: _IsAmong, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "postgresql":  # with IN, it would use no index under an OR
        return f"{column} = ANY(ARRAY(SELECT json_array_elements_text({texts})))"
    return f"{column} IN (SELECT value FROM json_each({texts}))"


class Lookup:
    """A query for the rows that have one of many texts in any of these columns."""

    def __init__(self, query: Select[Any], *columns: ColumnElement[Any]) -> None:
        one: Any = bindparam("wanted")
        several: Any = bindparam("wanted", type_=JSON)
        self._all = query
        self._for_one = query.where(or_(*(column == one for column in columns)))
        self._for_several = query.where(or_(*(_IsAmong(column, several) for column in columns)))

    def rows(
        self, connection: Connection, texts: Collection[str] | None, **parameters: Any
    ) -> Sequence[Any]:
        """All rows, if `texts` is None. `parameters` fill the query's own `bindparam`s."""
        if texts is None:
            return connection.execute(self._all, parameters).all()
        wanted = list(texts)
        if not wanted:
            return []
        if len(wanted) == 1:  # the databases plan better for a single value
            return connection.execute(self._for_one, {"wanted": wanted[0], **parameters}).all()
        return connection.execute(self._for_several, {"wanted": wanted, **parameters}).all()


def upsert(table: Table) -> TextClause:
    """An insert of whole rows, each of which replaces the one that has its primary key."""
    names = [column.name for column in table.c]
    key = [column.name for column in table.primary_key]
    values = ", ".join(f":{name}" for name in names)
    replaced = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key)
    return text(
        f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({values}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {replaced}"
    ).bindparams(*(bindparam(column.name, type_=column.type) for column in table.c))
