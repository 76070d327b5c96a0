"""Look findings up by a `FindingFilter`: `every` one, or a `page` at any size of store.

`values_of` gives the choices that a filter can offer.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal

from sqlalchemy import Connection, Row, Select, func, literal, or_, select, tuple_

from trueup.model.drift.finding import Finding, Status
from trueup.model.estate.target import Target
from trueup.store.drift import search
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.drift.findings import by_ids, matching
from trueup.store.schema import findings, targets

_ORDER = ("severity", "opened_at", "id")
_FILTERED = ("status", "kind", "category", "workspace", "account", "owner", "resource_type", "due")
FIRST_ROWS = 1000
ChoiceField = Literal["workspace", "account", "owner", "resource_type"]

MOST_CHOICES = 5000


def every(connection: Connection, wanted: FindingFilter) -> list[Finding]:
    """All the findings that match, the most urgent first."""
    return matching(connection, *wanted.conditions(findings.c))


def named(connection: Connection, wanted: FindingFilter, names: Collection[str]) -> list[Finding]:
    """The findings that match, and whose id, address or resource id is one of `names`."""
    columns = (findings.c.id, findings.c.address, findings.c.resource_id)
    is_named = or_(*(column.in_(names) for column in columns))
    return matching(connection, is_named, *wanted.conditions(findings.c))


def page(
    connection: Connection, wanted: FindingFilter, most: int, after: Finding | None = None
) -> list[Finding]:
    """One page of the findings that match, the most severe and then the newest first."""
    terms = search.terms_in(wanted.text)
    wanted = replace(wanted, text="")  # the words are looked up in faster ways below
    # Each index is in order within one status.
    by_status = [
        _ordered(findings.c, replace(wanted, statuses=(status,)), after)
        for status in wanted.statuses or Status
    ]
    if not terms:
        rows = _merged(connection, by_status, most)
    elif (early := _among_first_rows(connection, by_status, terms, most)) is not None:
        rows = early
    else:
        rows = _merged(connection, [_among_hits(connection, wanted, terms, after)], most)
    found = by_ids(connection, [row.id for row in rows])
    return [found[row.id] for row in rows if row.id in found]


def count(connection: Connection, wanted: FindingFilter, most: int) -> int:
    """How many findings match, counting no further than `most`, whatever the store's size."""
    query = select(findings.c.status).where(*wanted.conditions(findings.c))
    terms = search.terms_in(wanted.text)
    if terms and not _is_common(connection, terms):
        query = query.where(search.indexed(connection, terms))
    return connection.scalar(select(func.count()).select_from(query.limit(most).subquery())) or 0


def _is_common(connection: Connection, terms: Sequence[search.Term]) -> bool:
    """For words that one finding in ten has, reading rows beats listing the index's every hit."""
    sample = select(findings.c.words).limit(FIRST_ROWS).subquery()
    hits = connection.scalar(select(func.count()).where(search.holds(sample.c.words, terms)))
    return (hits or 0) * 10 >= FIRST_ROWS


def _merged(connection: Connection, queries: Sequence[Select[Any]], most: int) -> list[Row[Any]]:
    rows = [row for query in queries for row in connection.execute(query.limit(most))]
    return sorted(rows, reverse=True)[:most]


def _among_first_rows(
    connection: Connection, narrowed: Sequence[Select[Any]], terms: Sequence[search.Term], most: int
) -> list[Row[Any]] | None:
    """Search the first rows, which beats the index for a common word. None if too few match."""
    rows: list[Row[Any]] = []
    for query in narrowed:
        first = query.add_columns(findings.c.words).limit(FIRST_ROWS).subquery()
        has_words = search.holds(first.c.words, terms)
        found = _merged(
            connection, [_ordered(first.c, FindingFilter(), None).where(has_words)], most
        )
        if len(found) < most and connection.execute(query.offset(FIRST_ROWS).limit(1)).first():
            return None
        rows += found
    return sorted(rows, reverse=True)[:most]


def _among_hits(
    connection: Connection,
    wanted: FindingFilter,
    terms: Sequence[search.Term],
    after: Finding | None,
) -> Select[Any]:
    hits = (
        select(*(findings.c[name] for name in (*_ORDER, *_FILTERED)))
        .where(search.indexed(connection, terms), search.holds(findings.c.words, terms))
        .cte("hits")
        .prefix_with("MATERIALIZED")  # or the planner walks every finding, to save a sort
    )
    return _ordered(hits.c, wanted, after)


def _ordered(columns: Any, wanted: FindingFilter, after: Finding | None) -> Select[Any]:
    keys = [columns[name] for name in _ORDER]
    query: Select[Any] = select(*keys).where(*wanted.conditions(columns))
    if after:
        values = (after.severity.rank, after.opened_at, after.id)
        last = (literal(value, key.type) for value, key in zip(values, keys, strict=True))
        query = query.where(tuple_(*keys) < tuple_(*last))
    return query.order_by(*(key.desc() for key in keys))


def values_of(connection: Connection, field: ChoiceField) -> list[str]:
    """In order. It jumps along the field's index, where DISTINCT would read every finding."""
    column = findings.c[field]
    found = select(func.min(column).label("value")).cte("found", recursive=True)
    following = select(func.min(column)).where(column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    query = select(found.c.value).where(found.c.value.is_not(None)).limit(MOST_CHOICES)
    return list(connection.scalars(query))


def containing(values: list[str], typed: str) -> list[str]:
    """The value that was typed, in any letter case, or else all that it is a part of."""
    if typed in values:
        return [typed]
    part = typed.casefold()
    same = [value for value in values if value.casefold() == part]
    return same or [value for value in values if part in value.casefold()]


def workspace_names(connection: Connection) -> list[str]:
    """The scanned workspaces, which an import can go to."""
    names = connection.scalars(select(targets.c.name).order_by(targets.c.name))
    return [name for name in names if Target.parse(name).is_workspace]
