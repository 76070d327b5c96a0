"""What each decision, exception and incident entry covers, attribute by attribute.

It reads findings as the JSON that revision 0006 stored, and has its own copy of that time's hashes,
so that no later change to the model changes what it does.
"""

import hashlib
import json
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from alembic import op
from sqlalchemy import JSON, Column, DateTime, MetaData, Row, Table, column, select, table, update

revision = "0007"
down_revision = "0006"

Json = dict[str, Any]
_FINDINGS = table("findings", *map(column, ("id", "workspace", "kind", "status", "body")))
_INCIDENTS = table("incidents", column("name"), column("opened_at", DateTime))
_OBJECT = ("resource_type", "resource_id", "arn", "account", "region")


def upgrade() -> None:
    for name in ("decisions", "exceptions", "incident_changes"):
        op.add_column(name, Column("covered", JSON, nullable=False, server_default="{}"))
    for name in ("resources", "older_marks"):
        op.add_column("incident_changes", Column(name, JSON, nullable=False, server_default="[]"))
    _fill_decisions(_reflected("decisions"))
    _fill_exceptions(_reflected("exceptions"))
    _fill_entries(_reflected("incident_changes"))


def _fill_decisions(decisions: Table) -> None:
    """A decision covers the finding as it stands if it was made about just these values."""
    decided = _FINDINGS.c.id.in_(select(decisions.c.finding_id))
    findings = {finding["id"]: finding for finding in _unresolved(decided)}
    for row in _rows(decisions):
        finding = findings.get(row.finding_id)
        if finding and row.sighting == _sighting(finding) and _opened(finding) <= _utc(row.at):
            _set(decisions, row, covered=_covered(finding))


def _fill_exceptions(exceptions: Table) -> None:
    """An exception has its values already, and gains their severity."""
    unended = exceptions.c.ended_at.is_(None)
    excepted = _FINDINGS.c.workspace.in_(select(exceptions.c.workspace).where(unended))
    by_place: dict[tuple[str, str], list[Json]] = {}
    for finding in _unresolved(excepted):
        resource = finding["address"] or finding.get("resource_id") or finding["id"]
        by_place.setdefault((finding["workspace"], resource), []).append(finding)
    for row in _rows(exceptions, unended):
        covered: Json = {}
        for values in map(_covered, by_place.get((row.workspace, row.resource), [])):
            if any(seen["mark"] in row.marks for seen in values.values()):
                covered |= {
                    k: v for k, v in values.items() if v["mark"] in row.marks or not v["path"]
                }
        _set(exceptions, row, covered=covered)


def _fill_entries(entries: Table) -> None:
    """An entry covers the drift that it names, if that was there or was the first to follow."""
    rows = _rows(entries)
    if not rows:
        return
    began = {row.name: _utc(row.opened_at) for row in op.get_bind().execute(select(_INCIDENTS))}
    by_name: dict[str | None, list[Json]] = {}
    for finding in _unresolved():
        for name in {finding.get(field) for field in ("id", "address", "resource_id", "arn")}:
            by_name.setdefault(name, []).append(finding)
    for row in rows:
        logged_at = _utc(row.at)
        drift = by_name.get(row.subject, [])
        during = [f for f in drift if f["id"] == row.subject or _opened(f) >= began[row.incident]]
        latest = max(logged_at, min(map(_opened, during), default=logged_at))
        covered: Json = {}
        resources = []
        older = []
        for finding in drift:
            values = _covered(finding)
            if finding not in during or _opened(finding) > latest:
                older += [seen["mark"] for seen in values.values()]
                continue
            # Drift that has come back since the entry is the logged attribute, and is not quiet.
            if finding.get("recurrences") and _opened(finding) > logged_at:
                values = {k: v | {"opened_at": logged_at.isoformat()} for k, v in values.items()}
            covered |= values
            if _claim(finding) not in resources:
                resources.append(_claim(finding))
        _set(entries, row, covered=covered, resources=resources, older_marks=older)


def _covered(finding: Json) -> dict[str, Json]:
    """Each of the finding's changes, by its key. Of several, only the worst's category is known."""
    changes = _changes(finding)
    if finding["kind"] == "unmanaged" and finding.get("changes"):
        changes.append({"path": "", "live": finding["kind"]})
    covered = {}
    uses: Counter[str] = Counter()
    for change in changes:
        key = _digest(change["path"], _element(finding, change))[:12]
        uses[key] += 1
        covered[key if uses[key] == 1 else f"{key}-{uses[key]}"] = {
            "path": change["path"],
            "mark": _mark(change),
            "severity": finding.get("severity", "medium"),
            "category": finding.get("category", "other") if len(changes) == 1 else None,
            "opened_at": finding.get("opened_at"),
            "value_since": finding.get("opened_at"),
        }
    return covered


def _changes(finding: Json) -> list[Json]:
    return list(finding.get("changes") or [{"path": "", "live": finding["kind"]}])


def _element(finding: Json, change: Json) -> Any:
    if child := finding.get("child"):
        return child["family"], child["key"]
    if not change.get("element"):
        return None
    if change["declared"] is not None:
        return change["declared"]
    return (
        change["recorded"] if change["live"] is None else (change["live"], change.get("seal", ""))
    )


def _mark(change: Json) -> str:
    missing = change["declared"] if change.get("element") and change["live"] is None else None
    return _digest(change["path"], change["live"], missing, change.get("seal", ""))[:20]


def _sighting(finding: Json) -> str:
    return _digest(sorted(map(_mark, _changes(finding))))[:20]


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _claim(finding: Json) -> Json:
    place = {"target": finding["workspace"], "address": finding["address"] or ""}
    return place | {name: finding.get(name) for name in _OBJECT}


def _unresolved(*conditions: Any) -> list[Json]:
    is_drift = (_FINDINGS.c.status != "resolved", _FINDINGS.c.kind != "unapplied")
    bodies = op.get_bind().scalars(select(_FINDINGS.c.body).where(*is_drift, *conditions))
    return [json.loads(body) for body in bodies]


def _opened(finding: Json) -> datetime:
    return datetime.fromisoformat(finding.get("opened_at") or "0001-01-01T00:00:00Z")


def _utc(moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC)


def _reflected(name: str) -> Table:
    return Table(name, MetaData(), autoload_with=op.get_bind())


def _rows(source: Table, *conditions: Any) -> list[Row[Any]]:
    return list(op.get_bind().execute(select(source).where(*conditions)))


def _set(target: Table, row: Row[Any], **values: Any) -> None:
    op.get_bind().execute(update(target).where(target.c.id == row.id).values(values))
