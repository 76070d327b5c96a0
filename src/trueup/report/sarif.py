"""SARIF 2.1.0, for code scanning."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from trueup.model.drift.finding import Finding, Kind, Location, Severity, Status
from trueup.model.drift.scan import CodeWarning, CoverageStatus, ScanResult
from trueup.report import wording

_IGNORES_ALL = "ignore-changes-all"
_RULES = {
    Kind.CHANGED: "A managed attribute was changed outside the code.",
    Kind.DELETED: "A managed resource is gone.",
    Kind.ATTACHED: "A managed resource carries something that no code declares.",
    Kind.HIDDEN: "The cloud differs from the code under ignore_changes.",
    Kind.UNMANAGED: "A resource is in no state or stack.",
    Kind.UNAPPLIED: "The code moved and the cloud did not.",
    _IGNORES_ALL: "ignore_changes = all hides every change to a resource.",
}
_LEVELS = {Severity.LOW: "note", Severity.MEDIUM: "warning"}


def render(result: ScanResult) -> str:
    notices = [
        {
            "level": "error" if status is CoverageStatus.FAILED else "warning",
            "message": _message(f"{status}: {', '.join(names)}: {reason}"),
        }
        for status, names, reason in wording.gaps(result)
    ]
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    standing = [finding for finding in result.findings if finding.status is Status.OPEN]
    accepted = [finding for finding in result.findings if finding.status is not Status.OPEN]
    run = {
        "tool": {"driver": {"name": "trueup", "version": version("trueup"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": result.exit_code() != 1, "toolExecutionNotifications": notices}
        ],
        "results": [*map(_finding, standing), *map(_warning, result.warnings)],
        # GitHub ignores `suppressions`, and opens an alert for everything in `results`.
        "properties": {"suppressedResults": [*map(_finding, accepted)]},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str) -> dict[str, str]:
    # Viewers read `[text](target)` as a link.
    return {"text": text.replace("](", "] (")}


def _place(location: Location | None, workspace: str, name: str) -> list[dict[str, Any]]:
    """Code scanning drops a result with no file, so one without code points at its target."""
    location = location or Location(workspace, 1)
    physical = {
        "artifactLocation": {"uri": quote(location.shown_file)},
        "region": {"startLine": location.line},
    }
    return [{"physicalLocation": physical, "logicalLocations": [{"fullyQualifiedName": name}]}]


def _finding(finding: Finding) -> dict[str, Any]:
    subject = wording.subject(finding)
    found = {
        "ruleId": finding.kind,
        "level": _LEVELS.get(finding.severity, "error"),
        "message": _message(f"{subject}: {finding.summary}"),
        "locations": _place(finding.location, finding.workspace, subject),
        # GitHub reads only the second, and its own hash is one for all findings on a line.
        "partialFingerprints": {
            "trueupFinding/v1": finding.id,
            "primaryLocationLineHash": finding.id,
        },
        "properties": {"severity": finding.severity, "category": finding.category},
    }
    if finding.status is not Status.OPEN:
        why = finding.decision or finding.rule
        found["suppressions"] = [{"kind": "external", "justification": why}]
    return found


def _warning(warning: CodeWarning) -> dict[str, Any]:
    return {
        "ruleId": _IGNORES_ALL,
        "level": "note",
        "message": _message(f"{warning.address}: {warning.message}"),
        "locations": _place(warning.location, warning.workspace, warning.address),
    }
