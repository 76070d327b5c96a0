"""`findings.save` calls `record`, which puts what scans saw happen into the audit trail."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from trueup.model.drift.decision import AUTOMATION, CODE_EDITS, Action, Decision, WriteState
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
_LONGEST_SCAN = timedelta(hours=6)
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
        if (outcome := _outcome(event, finding.status))
    ]
    if entries:
        audit.append(connection, *entries)


class TrailTimes:
    """When the trail recorded each event of a finding.

    An event is dated by the start of its scan, but nobody could know of it until that scan ended.
    Whatever is shown beside the trail, or measures how soon drift was known, uses these times.
    """

    def __init__(self, records: Iterable[audit.AuditRecord]) -> None:
        self._times: dict[tuple[str, str], list[datetime]] = defaultdict(list)
        for record in records:
            if record.action == ACTION:
                self._times[record.subject, record.outcome].append(record.at)

    def of(self, finding_id: str, event: FindingEvent, status: Status, at: datetime) -> datetime:
        """An event that the trail lacks, as an earlier release's may be, keeps its own time."""
        times = self._times.get((finding_id, _outcome(event, status) or ""), [])
        position = bisect_left(times, at.replace(microsecond=0))
        if position == len(times) or times[position] - at > _LONGEST_SCAN:
            return at
        return max(at, times[position])


def _outcome(event: FindingEvent, status: Status) -> str | None:
    return _OUTCOMES.get(event) or _MOVES.get(status)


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
    if any(d.verb in CODE_EDITS and (since is None or d.at >= since) for d in history):
        return "a scan saw it gone, after trueup wrote or proposed an edit to the code"
    return "a scan saw it put right outside trueup, in the cloud or in the code"
