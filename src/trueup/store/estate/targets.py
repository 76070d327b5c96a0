"""Scans, and what is known of each target: its coverage, claims and scan state.

`scan/record.py` writes all of it. A source reads what its last scan left with `load_scan_state`.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    Connection,
    Delete,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    insert,
    select,
    update,
)

from trueup.model.clock import now
from trueup.model.drift.finding import CodeVersion, Tool
from trueup.model.drift.scan import CodeWarning, Coverage, CoverageStatus, Gap
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.store.drift import tallies
from trueup.store.schema import child_claims, claims, coverage, scan_states, scans, targets
from trueup.store.statements import Lookup, upsert

_LINEAGE = "lineage"
_WARNINGS = TypeAdapter(tuple[CodeWarning, ...])
_GAPS: TypeAdapter[tuple[Gap, ...] | None] = TypeAdapter(tuple[Gap, ...] | None)
_CODE: TypeAdapter[CodeVersion | None] = TypeAdapter(CodeVersion | None)
_TARGETS = Lookup(select(targets).order_by(targets.c.name), targets.c.name)
_SCAN_STATES = Lookup(
    select(scan_states.c.target, scan_states.c.body).where(
        scan_states.c.topic == bindparam("topic")
    ),
    scan_states.c.target,
)
_CLAIMS_OF = Lookup(select(claims), claims.c.target)
_CLAIMS_ON = Lookup(select(claims), claims.c.resource_id)
_CHILDREN_OF = Lookup(select(child_claims), child_claims.c.parent)
_CHILDREN_DECLARED_BY = Lookup(select(child_claims), child_claims.c.target)
_TOPICS_OF = Lookup(
    select(scan_states.c.topic, scan_states.c.body).where(
        scan_states.c.target == bindparam("target")
    ),
    scan_states.c.topic,
)
_SAVE_TARGET = upsert(targets)
_SAVE_SCAN_STATE = upsert(scan_states)
_ADD_SCAN = insert(scans).returning(scans.c.id)
_ADD_COVERAGE = insert(coverage)


@dataclass(frozen=True, slots=True)
class TargetRecord:
    coverage: Coverage  # from its latest scan
    tool: Tool
    root: Path  # the folder that was scanned
    scanned_at: datetime
    complete_at: datetime | None
    warnings: tuple[CodeWarning, ...] = ()

    def is_up_to_date(self, at: datetime, full_scan_after: timedelta) -> bool:
        """Whether it was checked in full, or by quick scans that build on a recent full one."""
        if self.coverage.status is not CoverageStatus.PARTIAL:
            return self.coverage.status is CoverageStatus.CHECKED
        is_recent = self.complete_at is not None and at - self.complete_at <= full_scan_after
        return is_recent and not self.coverage.open_gaps

    @property
    def kind(self) -> TargetKind:
        """By its tool too: a profile that failed has a name that a workspace could have."""
        name = self.coverage.target
        for kind in (TargetKind.ACCOUNT, TargetKind.STATE_FILE):
            if self.tool is Tool.INVENTORY and name.startswith(f"{kind}:"):
                return kind
        return kind_of(name)


def known(connection: Connection, names: Collection[str] | None = None) -> dict[str, TargetRecord]:
    return {
        row.name: TargetRecord(
            Coverage(
                row.name,
                CoverageStatus(row.status),
                row.reason,
                _GAPS.validate_python(row.gaps),
                _CODE.validate_python(row.code),
            ),
            Tool(row.tool),
            Path(row.root),
            row.scanned_at,
            row.complete_at,
            _WARNINGS.validate_python(row.warnings),
        )
        for row in _TARGETS.rows(connection, names)
    }


def names_starting(connection: Connection, prefix: str) -> list[str]:
    """Such as those of one kind, or of one account's stacks. `known` gives their records."""
    query = select(targets.c.name).where(targets.c.name.startswith(prefix, autoescape=True))
    return list(connection.scalars(query))


def failed(connection: Connection) -> list[str]:
    query = select(targets.c.name).where(targets.c.status == CoverageStatus.FAILED)
    return list(connection.scalars(query))


def save(connection: Connection, target: TargetRecord) -> None:
    connection.execute(
        _SAVE_TARGET,
        {
            "name": target.coverage.target,
            "tool": target.tool,
            "root": str(target.root),
            "status": target.coverage.status,
            "reason": target.coverage.reason,
            "scanned_at": target.scanned_at,
            "complete_at": target.complete_at,
            "warnings": _WARNINGS.dump_python(target.warnings, mode="json"),
            "code": _CODE.dump_python(target.coverage.code),
            "gaps": _GAPS.dump_python(target.coverage.open_gaps, mode="json"),
        },
    )


def forget(connection: Connection, name: str) -> None:
    connection.execute(delete(targets).where(targets.c.name == name))
    for table in (scan_states, claims, child_claims):
        connection.execute(_delete_by_target(table), {"target": name})


def hand_over(connection: Connection, old: str, new: str) -> None:
    """Give one target's claims and scan state to another, and forget the first."""
    for table in (scan_states, claims, child_claims):
        connection.execute(_delete_by_target(table), {"target": new})
        connection.execute(update(table).where(table.c.target == old).values(target=new))
    forget(connection, old)


def roots(connection: Connection, tools: Collection[Tool], lineage: str) -> dict[str, str]:
    """Where each target of these tools was last scanned from, unless it has another lineage."""
    has_another = select(scan_states.c.target).where(
        scan_states.c.target == targets.c.name,
        scan_states.c.topic == _LINEAGE,
        cast(scan_states.c.body, Text) != json.dumps(lineage),
    )
    query = select(targets.c.name, targets.c.root)
    query = query.where(targets.c.tool.in_(tools), ~has_another.exists())
    return {row.name: row.root for row in connection.execute(query)}


def add_scan(
    connection: Connection, started_at: datetime, trigger: str, covered: Sequence[Coverage]
) -> None:
    row = {"started_at": started_at, "finished_at": now(), "trigger": trigger}
    scan_id = connection.scalar(_ADD_SCAN, row)
    rows = [
        {
            "scan_id": scan_id,
            "target": entry.target,
            "status": entry.status,
            "reason": entry.reason,
            "code": _CODE.dump_python(entry.code),
        }
        for entry in covered
    ]
    if rows:
        connection.execute(_ADD_COVERAGE, rows)
    if any(entry.status in (CoverageStatus.CHECKED, CoverageStatus.PARTIAL) for entry in covered):
        tallies.add(connection, {(tallies.Topic.SCANS, tallies.day_of(started_at)): 1})


def load_scan_state(connection: Connection, target: str, topic: str) -> Any:
    """What an earlier scan of the target left for the next one, or None."""
    return scan_state_by_target(connection, topic, [target]).get(target)


def load_topics(connection: Connection, target: str, *topics: str) -> list[Any]:
    """As `load_scan_state`, for several topics."""
    bodies = dict(_TOPICS_OF.rows(connection, topics, target=target))
    return [bodies.get(topic) for topic in topics]


def load_scan_states(connection: Connection, topic: str) -> list[Any]:
    """What every target has left under one topic."""
    return list(scan_state_by_target(connection, topic).values())


def scan_state_by_target(
    connection: Connection, topic: str, names: Collection[str] | None = None
) -> dict[str, Any]:
    return {row.target: row.body for row in _SCAN_STATES.rows(connection, names, topic=topic)}


def save_lineage(connection: Connection, target: str, lineage: str) -> None:
    save_scan_state(connection, target, _LINEAGE, lineage)


def lineages(connection: Connection, names: Collection[str] | None = None) -> dict[str, list[str]]:
    """The targets whose states have each lineage."""
    found: dict[str, list[str]] = {}
    for target, lineage in scan_state_by_target(connection, _LINEAGE, names).items():
        found.setdefault(lineage, []).append(target)
    return found


def save_scan_state(connection: Connection, target: str, topic: str, body: Any) -> None:
    save_scan_states(connection, target, {topic: body})


def save_scan_states(connection: Connection, target: str, by_topic: Mapping[str, Any]) -> None:
    rows = [{"target": target, "topic": topic, "body": body} for topic, body in by_topic.items()]
    if rows:
        connection.execute(_SAVE_SCAN_STATE, rows)


def replace_claims(
    connection: Connection, target: str, resources: Sequence[Claim], children: Sequence[ChildClaim]
) -> None:
    replace_rows(connection, claims, target, resources)
    replace_rows(connection, child_claims, target, children)


def replace_rows(
    connection: Connection, table: Table, target: str, values: Sequence[object]
) -> None:
    connection.execute(_delete_by_target(table), {"target": target})
    names = table.c.keys()
    rows = [{name: getattr(value, name) for name in names} for value in values]
    if rows and connection.dialect.name == "postgresql":
        # One JSON list costs a fraction of one statement for each row.
        name = table.name
        connection.exec_driver_sql(
            f"INSERT INTO {name} SELECT * FROM json_populate_recordset(NULL::{name}, %s)",
            (json.dumps(rows),),
        )
    elif rows:
        connection.execute(insert(table), rows)


@cache
def _delete_by_target(table: Table) -> Delete:
    return delete(table).where(table.c.target == bindparam("target"))


def claims_where(connection: Connection, **equal: str) -> Iterator[Claim]:
    """Such as `claims_where(connection, account="111122223333")`."""
    return (Claim(*row) for row in connection.execute(select(claims).filter_by(**equal)))


def claims_of(connection: Connection, target: str) -> list[Claim]:
    return [Claim(*row) for row in _CLAIMS_OF.rows(connection, [target])]


def claims_on(connection: Connection, resource_ids: Collection[str]) -> Iterator[Claim]:
    return (Claim(*row) for row in _CLAIMS_ON.rows(connection, resource_ids))


def children_of(connection: Connection, parents: Collection[str]) -> Iterator[ChildClaim]:
    return (ChildClaim(*row) for row in _CHILDREN_OF.rows(connection, parents))


def children_declared_by(connection: Connection, target: str) -> list[ChildClaim]:
    return [ChildClaim(*row) for row in _CHILDREN_DECLARED_BY.rows(connection, [target])]


def accounts_by_target(connection: Connection) -> dict[str, set[str | None]]:
    """For each target that holds anything."""
    found: dict[str, set[str | None]] = {}
    for target, account in connection.execute(select(claims.c.target, claims.c.account).distinct()):
        found.setdefault(target, set()).add(account)
    return found


def accounts_of(connection: Connection, target: str) -> set[str]:
    query = select(claims.c.account).where(claims.c.target == target).distinct()
    return set(filter(None, connection.scalars(query)))
