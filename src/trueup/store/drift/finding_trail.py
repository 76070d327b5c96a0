"""What scans see happen to a finding, as records of the audit trail."""

from collections.abc import Sequence

from sqlalchemy import Connection

from trueup.model.drift.decision import AUTOMATION, Action, Decision, Verb, WriteState
from trueup.model.drift.finding import Finding, FindingEvent, Kind, Status
from trueup.store.triage import audit, decisions

ACTION = "finding"
_OUTCOMES = {
    FindingEvent.OPENED: "detected",
    FindingEvent.RECURRED: "returned",
    FindingEvent.WORSENED: "worsened",
    FindingEvent.RESOLVED: "resolved",
}
# A decision has a record of its own. These can come from a lapse, a new value or an edited file.
_MOVES = {Status.OPEN: "reopened", Status.EXPECTED: "expected", Status.BASELINED: "baselined"}
_CODE_EDITS = (Verb.ADOPTED, Verb.EXEMPTED, Verb.PROPOSED)
CLOSED_UNCHECKED = "closed unchecked"


def record(connection: Connection, happened: Sequence[tuple[Finding, FindingEvent]]) -> None:
    """Unapplied code is no drift, and has no trail."""
    drift = [(finding, event) for finding, event in happened if finding.kind is not Kind.UNAPPLIED]
    resolved = [finding for finding, event in drift if event is FindingEvent.RESOLVED]
    causes = _how_resolved(connection, resolved) if resolved else {}
    entries = [
        audit.AuditEntry(
            AUTOMATION,
            ACTION,
            outcome,
            finding.id,
            causes.get(finding.id, finding.summary),
            _facts(finding),
        )
        for finding, event in drift
        if (outcome := _OUTCOMES.get(event) or _MOVES.get(finding.status))
    ]
    if entries:
        audit.append(connection, *entries)


def _facts(finding: Finding) -> dict[str, str]:
    actor = finding.actor
    facts = {
        "resource": finding.address or finding.resource_id,
        "workspace": finding.workspace,
        "kind": finding.kind,
        "severity": finding.severity,
        "status": finding.status,
    }
    if actor and finding.status is not Status.RESOLVED:
        facts["changed by"] = f"{actor.name} ({actor.call})"
    return {name: value for name, value in facts.items() if value}


def _how_resolved(connection: Connection, resolved: Sequence[Finding]) -> dict[str, str]:
    histories = decisions.about(connection, [finding.id for finding in resolved])
    under_way = decisions.writes_in(connection, (WriteState.STARTED, WriteState.UNVERIFIED))
    reverting = {write.finding_id for write in under_way if write.action is Action.REVERT}
    return {f.id: _cause(f, f.id in reverting, histories[f.id]) for f in resolved}


def _cause(finding: Finding, is_reverted: bool, history: Sequence[Decision]) -> str:
    if finding.decision and finding.decision.startswith(CLOSED_UNCHECKED):
        return finding.decision
    if is_reverted:
        return "a scan confirms trueup's revert"
    since = finding.opened_at
    if any(d.verb in _CODE_EDITS and (since is None or d.at >= since) for d in history):
        return "a scan saw it gone, after trueup wrote or proposed an edit to the code"
    return "a scan saw it put right outside trueup, in the cloud or in the code"
