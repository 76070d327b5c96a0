"""One table for exceptions, baseline entries, incident entries and acknowledgements."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from alembic import op
from sqlalchemy import JSON, Column, DateTime, MetaData, Row, Table, Text, select

revision = "0016"
down_revision = "0015"

Json = dict[str, Any]
_ACKNOWLEDGING = {
    "acknowledged": "acknowledgement",
    "acknowledged, pending a code change": "break-glass",
}
_TAKEN_BACK = "acknowledgement taken back"
_UNSET: Json = {
    **dict.fromkeys(("until", "ended_at", "incident", "value")),
    **{"workspace": "", "attribute": "", "resources": [], "labels": {}, "ruled_out": []},
}


def upgrade() -> None:
    created = op.create_table(
        "suppressions",
        Column("id", Text, primary_key=True),
        *(Column(n, Text, nullable=False) for n in ("kind", "who", "reason", "workspace")),
        Column("created_at", DateTime, nullable=False),
        Column("until", DateTime),
        Column("ended_at", DateTime),
        Column("incident", Text, index=True),
        Column("subject", Text, nullable=False, index=True),
        Column("attribute", Text, nullable=False),
        Column("value", Text),
        *(Column(n, JSON, nullable=False) for n in ("resources", "covered", "labels", "ruled_out")),
    )
    op.create_index("suppressions_by_kind", "suppressions", ["kind", "ended_at"])
    rows = (*_exceptions(), *_baseline(), *_incident_entries(), *_acknowledgements())
    op.bulk_insert(created, [_UNSET | row for row in rows])
    for name in ("exceptions", "baseline", "incident_changes"):
        op.drop_table(name)


def _exceptions() -> Iterator[Json]:
    for row in _rows("exceptions"):
        # The oldest have only a value's mark, which then stands in for its change's key.
        known = {seen["mark"] for seen in row.covered.values()}
        bare = {m: {"path": row.attribute, "mark": m} for m in row.marks if m not in known}
        bound = row.bound_to
        if bound:
            bound |= {"target": row.workspace, "address": bound["address"] and row.resource}
        same = ("id", "who", "reason", "created_at", "until", "ended_at", "workspace", "attribute")
        yield {name: getattr(row, name) for name in (*same, "labels", "value")} | {
            "kind": "exception",
            "subject": row.resource,
            "resources": [bound] if bound else [],
            "covered": row.covered | bare,
            "ruled_out": row.older_marks,
        }


def _baseline() -> Iterator[Json]:
    for row in _rows("baseline"):
        entry = json.loads(row.body)
        claim = {
            name: entry.get(name) for name in ("resource_type", "resource_id", "account", "region")
        }
        claim |= {"target": entry["workspace"], "address": entry.get("address") or "", "arn": None}
        yield {
            "id": f"baseline-{row.finding_id}",
            "kind": "baseline",
            "who": entry["who"],
            "reason": entry["reason"],
            "created_at": datetime.fromisoformat(entry["at"]).astimezone(UTC).replace(tzinfo=None),
            "subject": row.finding_id,
            "resources": [claim],
            "covered": entry["covered"],
        }


def _incident_entries() -> Iterator[Json]:
    closed_at = {row.name: row.closed_at for row in _rows("incidents")}
    for row in _rows("incident_changes"):
        same = ("incident", "subject", "resources")
        yield (
            _decided(row)
            | {name: getattr(row, name) for name in same}
            | {
                "id": f"logged-{row.id}",
                "kind": "incident",
                "ended_at": closed_at[row.incident],
                "ruled_out": row.older_marks,
            }
        )


def _acknowledgements() -> Iterator[Json]:
    """They stay in the findings' history too. Those that were taken back are only there."""
    standing: dict[str, list[Row[Any]]] = {}
    for row in _rows("decisions"):
        if row.verb == _TAKEN_BACK:
            standing.pop(row.finding_id, None)
        elif row.verb in _ACKNOWLEDGING and row.covered and row.until:
            standing.setdefault(row.finding_id, []).append(row)
    for row in (row for rows in standing.values() for row in rows):
        yield _decided(row) | {
            "id": f"decision-{row.id}",
            "kind": _ACKNOWLEDGING[row.verb],
            "subject": row.finding_id,
            "until": row.until,
        }


def _decided(row: Row[Any]) -> Json:
    return {"who": row.who, "reason": row.reason, "created_at": row.at, "covered": row.covered}


def _rows(name: str) -> list[Row[Any]]:
    source = Table(name, MetaData(), autoload_with=op.get_bind())
    return list(op.get_bind().execute(select(source).order_by(*source.primary_key)))
