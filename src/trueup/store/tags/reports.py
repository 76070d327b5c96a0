"""`tags check` saves its result here, and the dashboard and the report read it."""

from pydantic import TypeAdapter

from trueup.model.drift.scan import Coverage
from trueup.model.estate.tags import Compliance, Quarantine, TagFault
from trueup.store.database import Store
from trueup.store.tags.records import SqlRecords

HOLD = "hold"
HOLD_JSON = TypeAdapter(Quarantine)
_CHECK = "check"
_CHECK_JSON = TypeAdapter(Compliance)
_GAPS_JSON = TypeAdapter(tuple[Coverage, ...])
_FAULTS = "check faults"  # apart, since they can be many
_FAULTS_JSON = TypeAdapter(tuple[TagFault, ...])


def save_check(
    store: Store,
    compliance: Compliance,
    faults: tuple[TagFault, ...] = (),
    gaps: tuple[Coverage, ...] = (),
) -> None:
    """`gaps` are the targets whose resources may be missing from the counts."""
    bodies = {
        "last": _CHECK_JSON.dump_json(compliance).decode(),
        "gaps": _GAPS_JSON.dump_json(gaps).decode(),
    }
    SqlRecords(store).put(_CHECK, bodies)
    SqlRecords(store).put(_FAULTS, {"last": _FAULTS_JSON.dump_json(faults).decode()})


def last_gaps(store: Store) -> tuple[Coverage, ...]:
    return _GAPS_JSON.validate_json(SqlRecords(store).get(_CHECK).get("gaps", "[]"))


def last_faults(store: Store) -> tuple[TagFault, ...]:
    return _FAULTS_JSON.validate_json(SqlRecords(store).get(_FAULTS).get("last", "[]"))


def last_check(store: Store) -> Compliance | None:
    body = SqlRecords(store).get(_CHECK).get("last")
    return _CHECK_JSON.validate_json(body) if body else None


def quarantine(store: Store) -> list[Quarantine]:
    holds = map(HOLD_JSON.validate_json, SqlRecords(store).get(HOLD).values())
    return sorted(holds, key=lambda hold: hold.since)
