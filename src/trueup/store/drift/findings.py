"""Read findings by id, target or resource, and write them with `save`.

`save` is the only writer: it also keeps their events, counts, search index and activity.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, union_all

from trueup.model.batches import batches
from trueup.model.drift.change_records import has_new_drift, records_of
from trueup.model.drift.finding import Finding, FindingEvent, Kind, Severity, Status, by_urgency
from trueup.model.errors import TrueupError
from trueup.store.drift import activity, finding_trail, search, tallies
from trueup.store.schema import child_claims, claims, finding_events, findings
from trueup.store.statements import Lookup, is_among

_FINDING = TypeAdapter(Finding)
_IS_UNRESOLVED = findings.c.status != Status.RESOLVED
# The store looks for the mask itself, so that few findings have to be decoded.
_HAS_A_MASK = findings.c.body.contains('"masked":true') | findings.c.body.contains("former_marks")
_UNRESOLVED = Lookup(select(findings.c.body).where(_IS_UNRESOLVED), findings.c.workspace)
_UNRESOLVED_IDS = Lookup(select(findings.c.id).where(_IS_UNRESOLVED), findings.c.workspace)
_BODIES = Lookup(select(findings.c.body), findings.c.id)
_KINDS = Lookup(select(findings.c.id, findings.c.kind), findings.c.id)
# Only the resource is asked for in SQL, so that neither database picks the index of a common kind.
_ON_OBJECTS = Lookup(
    select(findings.c.id, findings.c.workspace, findings.c.kind, findings.c.status),
    findings.c.resource_id,
)
# A finding has the id that imports the resource, which may be only the end of its ARN.
_ARN_START = func.rtrim(claims.c.arn, func.replace(claims.c.arn, ":", ""))
_ARN_END = func.substr(claims.c.arn, func.length(_ARN_START) + 1)
_ON_WHAT_IS_HELD = union_all(
    *(
        select(findings.c.id, findings.c.kind, findings.c.status)
        .join_from(table, findings, findings.c.resource_id == name)
        .where(table.c.target == bindparam("target"))
        for table, name in (
            (claims, claims.c.resource_id),
            (claims, claims.c.arn),
            (claims, _ARN_END),
            (child_claims, child_claims.c.parent),
        )
    )
)


class UnknownFindingError(TrueupError):
    """This store has no finding with that id."""


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    at: datetime
    event: FindingEvent
    status: Status
    severity: Severity

    def __str__(self) -> str:
        return f"{self.event}: {self.status}, {self.severity}"


def decode(body: str) -> Finding:
    return _FINDING.validate_python(json.loads(body))


def matching(connection: Connection, *conditions: ColumnElement[bool]) -> list[Finding]:
    bodies = connection.scalars(select(findings.c.body).where(*conditions))
    return sorted(map(decode, bodies), key=by_urgency)


def unresolved(connection: Connection, targets: Collection[str] | None = None) -> list[Finding]:
    rows = _UNRESOLVED.rows(connection, targets)
    return sorted((decode(row.body) for row in rows), key=by_urgency)


def on_address(connection: Connection, target: str, address: str | None) -> list[Finding]:
    """One resource's unresolved findings."""
    place = (findings.c.workspace == target, findings.c.address == address)
    return matching(connection, _IS_UNRESOLVED, *place)


def unresolved_ids(connection: Connection, targets: Collection[str]) -> set[str]:
    return {row.id for row in _UNRESOLVED_IDS.rows(connection, targets)}


def about_objects(
    connection: Connection, resource_ids: Collection[str], *kinds: Kind
) -> list[Finding]:
    """Any target's unresolved findings of these kinds, on resources with these ids."""
    return _unresolved_among(connection, _ON_OBJECTS.rows(connection, resource_ids), kinds)


def about_holdings(connection: Connection, target: str, *kinds: Kind) -> list[Finding]:
    """As `about_objects`, for the resources that a target claims and its children's parents."""
    rows = connection.execute(_ON_WHAT_IS_HELD, {"target": target}).all()
    return _unresolved_among(connection, rows, kinds)


def _unresolved_among(
    connection: Connection, rows: Sequence[Any], kinds: Collection[Kind]
) -> list[Finding]:
    names = {row.id for row in rows if row.kind in kinds and row.status != Status.RESOLVED}
    return list(by_ids(connection, names).values())


def ids_about_objects(
    connection: Connection, target: str, resource_ids: Collection[str]
) -> set[str]:
    """Of one target's findings on resources with these ids, the resolved ones too."""
    return {row.id for row in _ON_OBJECTS.rows(connection, resource_ids) if row.workspace == target}


def of_target(connection: Connection, target: str) -> list[Finding]:
    """The resolved ones too."""
    return matching(connection, findings.c.workspace == target)


def by_ids(connection: Connection, ids: Collection[str]) -> dict[str, Finding]:
    found = (decode(row.body) for row in _BODIES.rows(connection, ids))
    return {finding.id: finding for finding in sorted(found, key=by_urgency)}


def with_masks(connection: Connection, fresh: Mapping[str, Finding]) -> dict[str, Finding]:
    """The stored findings with these ids in which something is masked, or now will be."""
    masked_now = {
        name for name, finding in fresh.items() if any(c.former_hashes for c in finding.changes)
    }
    found = by_ids(connection, masked_now)
    if others := fresh.keys() - masked_now:
        masked_before = matching(connection, is_among(findings.c.id, others), _HAS_A_MASK)
        found |= {finding.id: finding for finding in masked_before}
    return found


def of_kind(connection: Connection, kind: Kind, ids: Collection[str]) -> dict[str, Finding]:
    """Those of these findings that are stored as this kind."""
    return by_ids(connection, [row.id for row in _KINDS.rows(connection, ids) if row.kind == kind])


def get(connection: Connection, typed: str) -> Finding:
    """The finding whose id starts with what the user typed."""
    prefix = typed.strip().lower()
    found = []
    if re.fullmatch(r"[0-9a-f]{4,}", prefix):
        found = matching(connection, findings.c.id.between(prefix, prefix + "z"))
    if not found:
        raise UnknownFindingError(f"no finding has the id {typed!r}; `trueup findings` lists them")
    if len(found) > 1:
        raise TrueupError(
            f"{typed!r} could be {' or '.join(f.id for f in found[:5])}; type more of the id"
        )
    return found[0]


def history(connection: Connection, finding_id: str) -> list[HistoryEntry]:
    rows = connection.execute(
        select(finding_events)
        .where(finding_events.c.finding_id == finding_id)
        .order_by(finding_events.c.id)
    )
    return [
        HistoryEntry(
            row.at, FindingEvent(row.event), Status(row.status), list(Severity)[row.severity]
        )
        for row in rows
    ]


def save(connection: Connection, updated: Sequence[Finding], at: datetime) -> None:
    """Write dated findings, and an event for each that opened, worsened or changed status."""
    for batch in batches(updated):
        ids = [finding.id for finding in batch]
        query = select(*(column for column in findings.c if column.name != "body"))
        before = {row.id: row for row in connection.execute(query.where(findings.c.id.in_(ids)))}
        grown = _with_news(connection, batch, before, at)
        connection.execute(delete(findings).where(findings.c.id.in_(ids)))
        rows = [_row(finding) for finding in batch]
        connection.execute(insert(findings), rows)
        replaced = {name: row._mapping for name, row in before.items()}
        tallies.follow(connection, replaced, rows, at)
        search.follow(connection, replaced, rows)
        activity.record(connection, batch)
        happened = [
            (finding, event)
            for finding in batch
            if (event := _event(before.get(finding.id), finding, finding.id in grown))
        ]
        events = [{"finding_id": f.id, "at": at, "event": e, **_grading(f)} for f, e in happened]
        if events:
            connection.execute(insert(finding_events), events)
            finding_trail.record(connection, happened)


def _with_news(
    connection: Connection, updated: Sequence[Finding], before: Mapping[str, Any], at: datetime
) -> set[str]:
    """The ids of the findings that were open already, and now have something new that is."""
    # A finding with one change, which this scan did not see move, need not be read again.
    maybe = {
        finding.id: finding
        for finding in updated
        if finding.is_open_drift
        and finding.id in before
        and before[finding.id].status == Status.OPEN
        and (len(finding.records) > 1 or any(r.value_since == at for r in finding.records))
    }
    return {
        name for name, old in by_ids(connection, maybe).items() if has_new_drift(old, maybe[name])
    }


def _event(old: Any, new: Finding, has_grown: bool) -> FindingEvent | None:
    if old is None:
        return FindingEvent.OPENED
    if old.status != new.status:
        if new.status is Status.RESOLVED:
            return FindingEvent.RESOLVED
        if old.status != Status.RESOLVED:
            return FindingEvent.STATUS
        is_other_drift = new.records and not any(r.recurrences for r in records_of(new))
        return FindingEvent.OPENED if is_other_drift else FindingEvent.RECURRED
    return FindingEvent.WORSENED if has_grown or new.severity.rank > old.severity else None


def _grading(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "status": finding.status,
        "severity": finding.severity.rank,
        "category": finding.category,
    }


def _row(finding: Finding) -> dict[str, Any]:
    return {
        **_grading(finding),
        "id": finding.id,
        "workspace": finding.workspace,
        "address": finding.address,
        "resource_type": finding.resource_type,
        "resource_id": finding.resource_id,
        "account": finding.account,
        "owner": search.owner_key(finding.owner),
        "opened_at": finding.opened_at,
        "due": finding.due,
        "resolved_at": finding.resolved_at,
        "recurrences": finding.recurrences,
        "words": search.words_of(finding),
        "body": _FINDING.dump_json(finding, exclude_defaults=True).decode(),
    }
