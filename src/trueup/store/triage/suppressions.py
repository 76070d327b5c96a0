"""The table of suppressions, and the ways in which commands and scans look them up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Index

from trueup.model.clock import now
from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Finding
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.store.record_table import RecordTable
from trueup.store.statements import is_among

suppressions = RecordTable(
    "suppressions", Suppression, key="id", order="created_at", indexed=["incident", "subject"]
)
Index("suppressions_by_kind", suppressions.c.kind, suppressions.c.ended_at)
add = suppressions.add
get = suppressions.get

_ROW = suppressions.c
_UNENDED = _ROW.ended_at.is_(None)
_ACKNOWLEDGING = (SuppressionKind.ACKNOWLEDGEMENT, SuppressionKind.BREAK_GLASS)
IS_AN_EXCEPTION = _ROW.kind == SuppressionKind.EXCEPTION


def save(connection: Connection, suppression: Suppression) -> None:
    """Write over the one that has its id."""
    values = {field.name: getattr(suppression, field.name) for field in fields(suppression)}
    suppressions.set(connection, suppression.id, **values)


def remove(connection: Connection, suppression: Suppression) -> None:
    suppressions.delete(connection, _ROW.id == suppression.id)


def bearing_on(
    connection: Connection, finding_ids: Collection[str], at: datetime
) -> list[Suppression]:
    """All that may cover these findings. Exceptions and incidents name resources, so each may."""
    by_finding = (SuppressionKind.BASELINE, *_ACKNOWLEDGING)
    found = live_exceptions(connection, at) + in_open_incidents(connection)
    return found + _of_findings(connection, finding_ids, by_finding)


def acknowledgements_of(connection: Connection, finding_id: str) -> list[Suppression]:
    """Those that were not taken back, of break-glass changes too."""
    return _of_findings(connection, [finding_id], _ACKNOWLEDGING)


def _of_findings(
    connection: Connection, finding_ids: Collection[str], kinds: Collection[SuppressionKind]
) -> list[Suppression]:
    # Only the subject is asked for in SQL, so that neither database picks the index of a kind.
    found = suppressions.among(connection, _ROW.subject, finding_ids)
    return [one for one in found if one.kind in kinds and one.ended_at is None]


def baseline(connection: Connection, ids: Collection[str] | None = None) -> list[Suppression]:
    """The entries that the store keeps, for these findings or for all."""
    if ids is not None:
        return _of_findings(connection, ids, [SuppressionKind.BASELINE])
    return suppressions.where(connection, _ROW.kind == SuppressionKind.BASELINE)


def replace_baseline(
    connection: Connection, finding_ids: Sequence[str], entries: Sequence[Suppression] = ()
) -> None:
    is_theirs = is_among(_ROW.subject, finding_ids)
    suppressions.delete(connection, is_theirs, _ROW.kind == SuppressionKind.BASELINE)
    suppressions.add(connection, *entries)


def in_open_incidents(connection: Connection) -> list[Suppression]:
    return suppressions.where(connection, _ROW.kind == SuppressionKind.INCIDENT, _UNENDED)


def logged_in(connection: Connection, incidents: Collection[str]) -> list[Suppression]:
    return suppressions.where(connection, _ROW.incident.in_(incidents))


def is_a_live_exception(at: datetime) -> ColumnElement[bool]:
    return IS_AN_EXCEPTION & _UNENDED & (_ROW.until > at)


def live_exceptions(connection: Connection, at: datetime) -> list[Suppression]:
    return suppressions.where(connection, is_a_live_exception(at))


def lapsed_exceptions(connection: Connection, at: datetime) -> list[Suppression]:
    """Those that are past their time and have not yet been ended."""
    return suppressions.where(connection, IS_AN_EXCEPTION, _UNENDED, _ROW.until <= at)


def unended_exceptions_on(connection: Connection, finding: Finding) -> list[Suppression]:
    place = (_ROW.workspace == finding.workspace, _ROW.subject == resource_of(finding))
    in_place = suppressions.where(connection, IS_AN_EXCEPTION, _UNENDED, *place)
    return [exception for exception in in_place if exception.is_on(finding)]


def move_exceptions(
    connection: Connection, moves: Mapping[tuple[str, str], tuple[str, str]]
) -> None:
    """Give live exceptions a new target and resource. Two resources may swap names."""
    for exception in live_exceptions(connection, now()) if moves else []:
        if moved := moves.get((exception.workspace, exception.subject)):
            save(connection, exception.moved_to(*moved))
