"""The JSON report. Its keys are a contract: add to them, and never rename one.

`report_json` gives a whole scan, and `finding_json` one finding. Raise `SCHEMA` only for a change
that breaks a reader.
"""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

from trueup.model.clock import timestamp
from trueup.model.drift.change_records import records_of, revision
from trueup.model.drift.finding import Change, ChangeRecord, Finding, Location, Status
from trueup.model.drift.scan import Coverage, ScanResult

SCHEMA = 1
_AS_THEY_ARE = (
    *("id", "kind", "status", "severity", "category", "workspace", "address", "resource_type"),
    *("resource_id", "account", "region", "summary", "note", "arn", "tool", "rule"),
    *("environment", "owner", "channel", "remedy", "decision", "recurrences"),
    *("construct", "root_stack", "stack_set"),
)
_COVERAGE = ("target", "status", "reason")
_SHARE = ("account", "resource_type", "managed", "unmanaged", "withheld")
_TIMES = ("first_seen", "opened_at", "last_seen", "resolved_at", "due")


def _time(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None


def _location_json(location: Location) -> dict[str, Any]:
    return {"file": location.shown_file, "line": location.line}


def _change_json(finding: Finding, change: Change, record: ChangeRecord) -> dict[str, Any]:
    return {
        "path": change.path,
        "declared": change.declared,
        "recorded": finding.recorded_value(change),
        "live": change.live,
        "masked": change.masked,
        "ignored": change.ignored,
        "status": Status.RESOLVED if finding.status is Status.RESOLVED else record.status,
        "opened_at": _time(record.opened_at),
        "due": _time(record.due),
        "recurrences": record.recurrences,
    }


def finding_json(finding: Finding) -> dict[str, Any]:
    actor, location = finding.actor, finding.location
    changes = zip(finding.changes, records_of(finding), strict=False)
    return {
        **{name: getattr(finding, name) for name in _AS_THEY_ARE},
        "changes": [_change_json(finding, change, record) for change, record in changes],
        "revision": revision(finding),
        **{name: _time(getattr(finding, name)) for name in _TIMES},
        "location": location and _location_json(location),
        "actor": actor and asdict(actor) | {"at": timestamp(actor.at)},
        "noncompliant": list(finding.noncompliant),
        "signs": list(finding.signs),
        "code": finding.code and asdict(finding.code),
        "tags": dict(finding.tags),
    }


def coverage_json(entry: Coverage) -> dict[str, Any]:
    return {
        **{name: getattr(entry, name) for name in _COVERAGE},
        "code": entry.code and asdict(entry.code),
        "gaps": [{"name": gap.name_in(entry.target), "fix": gap.fix} for gap in entry.open_gaps],
    }


def report_json(result: ScanResult, explain: bool = False) -> dict[str, Any]:
    report = {
        "schema": SCHEMA,
        "scanned_at": timestamp(result.at),
        "findings": [finding_json(finding) for finding in result.findings],
        "coverage": [coverage_json(entry) for entry in result.coverage],
        "warnings": [asdict(w) | {"location": _location_json(w.location)} for w in result.warnings],
        "resolved": [finding_json(finding) for finding in result.resolved],
        "managed": [{name: getattr(share, name) for name in _SHARE} for share in result.shares],
    }
    return report | ({"dropped": [asdict(entry) for entry in result.dropped]} if explain else {})


def render(result: ScanResult, explain: bool = False) -> str:
    # Python indents in pure Python, many times more slowly, so a long report is one line.
    indent = 2 if len(result.findings) + len(result.dropped) * explain < 500 else None
    return json.dumps(report_json(result, explain), indent=indent) + "\n"
