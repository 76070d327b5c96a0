"""Apply what people have decided to the findings that a scan has just seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from trueup.config.schema import Config
from trueup.model.clock import now, timestamp
from trueup.model.drift.baseline import BaselineEntry
from trueup.model.drift.change_records import covered_values, with_records
from trueup.model.drift.decision import (
    AUTOMATION,
    Decision,
    DriftException,
    Verb,
    changes_by_key,
    claim_of,
    finding_hash,
    seen_in,
)
from trueup.model.drift.finding import ActorKind, ChangeRecord, Finding, Kind, Status
from trueup.model.secrets.text import mask_whole
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import baseline, decisions
from trueup.triage.change_history import graded_records
from trueup.triage.incidents import incident_entries
from trueup.triage.incidents.incident_entries import Graded
from trueup.triage.owners import OwnerLookup
from trueup.triage.suppressions import decision_gate, declared_ahead, status_rules
from trueup.triage.suppressions.baseline.file import read_entries
from trueup.triage.suppressions.baseline.index import BaselineIndex
from trueup.triage.suppressions.declared_ahead import Candidate
from trueup.triage.suppressions.exception_index import ExceptionIndex
from trueup.triage.suppressions.exception_states import label_of


def apply_decisions(
    connection: Connection, config: Config, root: Path, seen: list[Finding], at: datetime
) -> list[Finding]:
    """Runs in the scan's write transaction, on findings that are classified and dated."""
    graded = [(finding, graded_records(finding, config)) for finding in seen]
    ledger = _DecisionApplier(connection, config, root, graded, max(at, now()))
    owners = OwnerLookup(root, config.triage.owner_tags)
    return [ledger.settled(finding, records, owners) for finding, records in graded]


def reapply_decisions(
    connection: Connection, project: Project, stored: Sequence[Finding]
) -> list[Finding]:
    """Bring stored findings into line with a new decision, with no scan."""
    at = now()
    unresolved = [finding for finding in stored if finding.status is not Status.RESOLVED]
    settled = apply_decisions(connection, project.config, project.root, unresolved, at)
    findings.save(
        connection, [f for f, old in zip(settled, unresolved, strict=True) if f != old], at
    )
    return settled


def _baseline_line(
    entry: BaselineEntry, record: ChangeRecord, history: Sequence[Decision]
) -> str | None:
    """None for a secret that is not the accepted one. Only the store that accepted it can tell."""
    line = f"baselined, by {entry.who} on {timestamp(entry.at)}: {entry.reason}"
    if not record.masked:
        return line
    made_here = [d for d in history if d.verb is Verb.BASELINED and d.at == entry.at]
    if not made_here:
        return f"{line} (a masked value is compared only with what this store first saw)"
    seen = seen_in(made_here[0].covered, record)
    return line if seen and seen.mark == record.mark else None


class _DecisionApplier:
    """All that was decided about a batch of findings, read once."""

    def __init__(
        self,
        connection: Connection,
        config: Config,
        root: Path,
        seen: Sequence[Graded],
        at: datetime,
    ) -> None:
        self._connection = connection
        self._config = config
        self._at = at
        ids = [finding.id for finding, _ in seen]
        self._baseline = BaselineIndex([*baseline.entries(connection, ids), *read_entries(root)])
        self._logged = [
            incident_entries.pin_to_first_change(connection, entry, seen)
            for entry in decisions.in_open_incidents(connection)
        ]
        self._history = decisions.about(connection, ids)  # with what `pinned` has just noted
        self._exceptions = ExceptionIndex(connection, at)
        self._pin_foreseen(seen)

    def settled(
        self, finding: Finding, records: Sequence[ChangeRecord], owners: OwnerLookup
    ) -> Finding:
        history = self._history.setdefault(finding.id, [])
        owner = status_rules.assignee(records, history) or finding.owner or owners.of(finding)
        status = finding.status
        line = None
        if status is Status.EXPECTED or finding.kind is Kind.UNAPPLIED:
            records = [replace(record, status=status, due=None) for record in records]
        else:
            self._note_break_glass(finding, records, history)
            self._exceptions.follow(finding, records)
            standing = status_rules.since_last_unacknowledged(history)
            entries = self._baseline.covering(finding, records)
            judged = [
                self._status_of_change(finding, r, standing, entries.get(r.key)) for r in records
            ]
            records = [record for record, _ in judged]
            status = status_rules.status_of(records)
            if status is not Status.OPEN:
                line = max(
                    (line for r, line in judged if line and r.status is status),
                    key=len,
                    default=None,
                )
        line = line or status_rules.latest_decision_text(records, history)
        return replace(with_records(finding, records), owner=owner, status=status, decision=line)

    def _status_of_change(
        self,
        finding: Finding,
        record: ChangeRecord,
        history: Sequence[Decision],
        accepted: BaselineEntry | None,
    ) -> tuple[ChangeRecord, str | None]:
        """One change with its status and due time, and a line if an entry quiets it."""
        due = status_rules.due_time(record, self._config.triage, self._at)
        if self._config.recovery.covers(finding.workspace):
            due = self._config.recovery.capped(replace(finding, opened_at=record.opened_at), due)
        record = replace(record, status=Status.OPEN, due=due, incident=None)
        if status_rules.is_excepted(record, self._exceptions.on(finding)):
            return replace(record, status=Status.EXCEPTED), None
        if accepted and (line := _baseline_line(accepted, record, history)):
            return replace(record, status=Status.BASELINED, due=None), line
        emergency = status_rules.covering(record, history, Verb.BREAK_GLASS)
        if emergency and emergency.until:
            due = emergency.until
            record = replace(record, due=due)
            if due > self._at:
                return replace(record, status=Status.ACKNOWLEDGED), str(emergency)
        for entry in self._logged:
            seen = seen_in(entry.covered, record)
            if due > self._at and decision_gate.covers(seen, record) and entry.is_on(finding):
                line = f"logged against incident {entry.incident} by {entry.who}: {entry.reason}"
                return replace(record, status=Status.ACKNOWLEDGED, incident=entry.incident), line
        acknowledged = status_rules.covering(record, history, Verb.ACKNOWLEDGED)
        if status_rules.in_force(acknowledged, self._at):
            return replace(record, status=Status.ACKNOWLEDGED), None
        return record, None

    def _note_break_glass(
        self, finding: Finding, records: Sequence[ChangeRecord], history: list[Decision]
    ) -> None:
        """Acknowledge the changes that a break-glass call has made since the last was noted."""
        actor = finding.actor
        if actor is None or actor.kind is not ActorKind.BREAK_GLASS:
            return
        noted = [decision for decision in history if decision.verb is Verb.BREAK_GLASS]
        if noted and actor.at <= noted[-1].at:
            return
        by_deadline: dict[datetime, list[ChangeRecord]] = defaultdict(list)
        # A value that a scan saw before the call is someone else's, if the call has made another.
        since_the_call = [r for r in records if r.value_since and r.value_since >= actor.at]
        for record in since_the_call or records:
            # CloudTrail's times are whole seconds.
            if record.ended_at and actor.at < record.ended_at.replace(microsecond=0):
                continue
            earlier = [decision for decision in noted if status_rules.is_about(decision, record)]
            values = (decision.covered.get(record.key) for decision in earlier)
            if any(seen and seen.mark == record.mark for seen in values):
                continue
            # A further emergency change to an attribute does not move its deadline.
            until = earlier[0].until if earlier else None
            by_deadline[until or self._at + self._config.triage.break_glass_due].append(record)
        reason = f"changed by the break-glass {actor.name} ({actor.call})"
        for until, changed in by_deadline.items():
            said = (
                Verb.BREAK_GLASS,
                reason,
                "",
                until,
                finding_hash(finding),
                covered_values(changed),
            )
            self._record(history, Decision(finding.id, self._at, AUTOMATION, *said))

    def _pin_foreseen(self, seen: Sequence[Graded]) -> None:
        """Let each exception that was declared ahead take its change, and rule out the others."""
        waiting = {}
        fitting: dict[str, list[Candidate]] = defaultdict(list)
        for finding, records in seen:
            if finding.status is Status.EXPECTED or finding.kind is Kind.UNAPPLIED:
                continue
            for exception in self._exceptions.on(finding):
                if not exception.marks:
                    changes = changes_by_key(finding)
                    waiting[exception.id] = exception
                    fitting[exception.id] += [
                        Candidate(finding, record, changes[record.key])
                        for record in records
                        if status_rules.matches_declared(exception, changes[record.key])
                    ]
        for name, exception in waiting.items():
            if taken := declared_ahead.taken(exception, fitting[name]):
                self._pin(exception, taken)
            elif fitting[name]:
                ruled_out = (candidate.record.mark for candidate in fitting[name])
                self._exceptions.change(exception, older_marks=(*exception.older_marks, *ruled_out))

    def _pin(self, exception: DriftException, taken: Sequence[Candidate]) -> None:
        for finding, record, _ in taken:
            history = self._history.setdefault(finding.id, [])
            if status_rules.lacking_sign_off([record], history, exception.who, self._config.triage):
                return
        value = exception.value
        if value and any(candidate.change.masked for candidate in taken):
            value = mask_whole(value)
        self._exceptions.change(
            exception,
            value=value,
            marks=tuple(candidate.record.mark for candidate in taken),
            covered=covered_values(candidate.record for candidate in taken),
            labels={record.mark: label_of(finding, change) for finding, record, change in taken},
            bound_to=claim_of(taken[0].finding),
        )
        for finding in {candidate.finding.id: candidate.finding for candidate in taken}.values():
            covered = covered_values(c.record for c in taken if c.finding.id == finding.id)
            said = (exception.reason, exception.attribute, exception.until, finding_hash(finding))
            decision = Decision(finding.id, self._at, exception.who, Verb.EXCEPTED, *said, covered)
            self._record(self._history[finding.id], decision)

    def _record(self, history: list[Decision], decision: Decision) -> None:
        decisions.record(self._connection, decision)
        history.append(decision)
