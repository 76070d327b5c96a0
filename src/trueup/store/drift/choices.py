"""The workspaces, accounts, owners and types that findings have, for filters to offer."""

from typing import Literal

from sqlalchemy import Connection, func, select

from trueup.model.estate.target import Target
from trueup.store.schema import findings, targets

Field = Literal["workspace", "account", "owner", "resource_type"]

MOST = 5000


def values_of(connection: Connection, field: Field) -> list[str]:
    """In order. It jumps along the field's index, where DISTINCT would read every finding."""
    column = findings.c[field]
    found = select(func.min(column).label("value")).cte("found", recursive=True)
    following = select(func.min(column)).where(column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    query = select(found.c.value).where(found.c.value.is_not(None)).limit(MOST)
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
