"""A query for the rows that have one of many values, such as the claims of some targets.

Declare it once, beside the function that uses it, since building a statement costs about as much
as running it:

    _CLAIMS_OF = Lookup(select(claims), claims.c.target)
    rows = _CLAIMS_OF.rows(connection, names)
"""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, or_

from trueup.model.batches import batches


class Lookup:
    def __init__(self, query: Select[Any], *columns: ColumnElement[Any]) -> None:
        """A row matches if any of the columns does."""
        one: Any = bindparam("wanted")
        several: Any = bindparam("wanted", expanding=True)
        self._all = query
        self._for_one = query.where(or_(*(column == one for column in columns)))
        self._for_several = query.where(or_(*(column.in_(several) for column in columns)))

    def rows(
        self, connection: Connection, values: Iterable[str] | None, **parameters: Any
    ) -> Iterator[Any]:
        """All rows, if `values` is None. `parameters` fill the query's own `bindparam`s."""
        if values is None:
            yield from connection.execute(self._all, parameters)
            return
        for batch in batches(list(values)):
            if len(batch) == 1:  # a list's statement has to be written out for each run
                yield from connection.execute(self._for_one, {"wanted": batch[0], **parameters})
            else:
                yield from connection.execute(self._for_several, {"wanted": batch, **parameters})
