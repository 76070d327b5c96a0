"""Give findings their status and owner from what people have decided.

A scan calls `apply_decisions` before it saves. A new decision calls `reapply_decisions`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from trueup.config.schema import Config
from trueup.model.clock import now, timestamp
from trueup.model.drift.change_records import covered_values, with_records
from trueup.model.drift.decision import (
    AUTOMATION,
    CODE_EDITS,
    Decision,
    Verb,
    changes_by_key,
    claim_of,
    finding_hash,
    resource_of,
    seen_in,
)
from trueup.model.drift.finding import ActorKind, ChangeRecord, Finding, Kind, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.secrets.text import mask_whole
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import decisions, suppressions
from trueup.triage.change_history import graded_records
from trueup.triage.incidents import incident_entries
from trueup.triage.incidents.incident_entries import Graded
from trueup.triage.owners import OwnerLookup
from trueup.triage.suppressions import declared_ahead, matcher, status_rules
from trueup.triage.suppressions.baseline.entries import read_entries
from trueup.triage.suppressions.declared_ahead import Candidate
from trueup.triage.suppressions.exception_states import label_of
from trueup.triage.suppressions.matcher import SuppressionIndex


def apply_decisions(
    connection: Connection, config: Config, root: Path, seen: list[Finding], at: datetime
) -> list[Finding]:
    """Runs in the scan's write transaction, on findings that are classified and dated."""
    if not seen:
        read_entries(root)  # a damaged baseline file is an error even on a clean scan
        return []
    graded = [(finding, graded_records(finding, config)) for finding in seen]
    applier = _DecisionApplier(connection, config, root, graded, max(at, now()))
    owners = OwnerLookup(root, config.triage.owner_tags)
    return [applier.decided(finding, records, owners) for finding, records in graded]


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
    entry: Suppression, record: ChangeRecord, history: Sequence[Decision]
) -> str | None:
    """None for a secret that is not the accepted one. Only the store that accepted it can tell."""
    line = f"baselined, by {entry.who} on {timestamp(entry.created_at)}: {entry.reason}"
    if not record.masked:
        return line
    made_here = [d for d in history if d.verb is Verb.BASELINED and d.at == entry.created_at]
    if not made_here:
        return f"{line} (a masked value is compared only with what this store first saw)"
    seen = seen_in(made_here[0].covered, record)
    return line if seen and seen.value_hash == record.value_hash else None


def _as_decision(emergency: Suppression) -> Decision:
    """A break-glass change, as its finding's history has it."""
    said = (emergency.created_at, emergency.who, Verb.BREAK_GLASS, emergency.reason)
    return Decision(emergency.subject, *said, until=emergency.until, covered=emergency.covered)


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
        stored = [
            incident_entries.pin_to_first_change(connection, one, seen) if one.incident else one
            for one in suppressions.bearing_on(connection, ids, at)
        ]
        filed = (entry.as_suppression() for entry in read_entries(root))
        self._index = SuppressionIndex([*stored, *filed])
        self._history = decisions.about(connection, ids)  # with the entries just pinned above
        if any(one.kind is SuppressionKind.EXCEPTION and not one.covered for one in stored):
            self._pin_declared_ahead(seen)

    def decided(
        self, finding: Finding, records: Sequence[ChangeRecord], owners: OwnerLookup
    ) -> Finding:
        history = self._history.setdefault(finding.id, [])
        owner = (
            status_rules.assignee(finding, records, history) or finding.owner or owners.of(finding)
        )
        status = finding.status
        line = None
        if status is Status.EXPECTED or finding.kind is Kind.UNAPPLIED:
            records = [replace(record, status=status, due=None) for record in records]
        else:
            self._note_break_glass(finding, records, history)
            self._follow(finding, records)
            covering = matcher.latest_covering(self._index.on(finding), finding, records)
            judged = [self._status_of_change(finding, r, history, covering[r.key]) for r in records]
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
        covering: Mapping[SuppressionKind, Suppression],
    ) -> tuple[ChangeRecord, str | None]:
        """One change with its status and due time, and a line if an entry quiets it."""
        due = status_rules.due_time(record, self._config.triage, self._at)
        if self._config.recovery.covers(finding.workspace):
            due = self._config.recovery.capped(replace(finding, opened_at=record.opened_at), due)
        is_being_adopted = any(status_rules.covering(record, history, verb) for verb in CODE_EDITS)
        record = replace(
            record, status=Status.OPEN, due=due, incident=None, is_being_adopted=is_being_adopted
        )
        if SuppressionKind.EXCEPTION in covering:
            return replace(record, status=Status.EXCEPTED), None
        accepted = covering.get(SuppressionKind.BASELINE)
        if accepted and (line := _baseline_line(accepted, record, history)):
            return replace(record, status=Status.BASELINED, due=None), line
        emergency = covering.get(SuppressionKind.BREAK_GLASS)
        if emergency and emergency.until:
            due = emergency.until
            record = replace(record, due=due)
            if due > self._at:
                return replace(record, status=Status.ACKNOWLEDGED), str(_as_decision(emergency))
        logged = covering.get(SuppressionKind.INCIDENT)
        if logged and due > self._at:
            line = f"logged against incident {logged.incident} by {logged.who}: {logged.reason}"
            return replace(record, status=Status.ACKNOWLEDGED, incident=logged.incident), line
        acknowledged = covering.get(SuppressionKind.ACKNOWLEDGEMENT)
        if acknowledged and acknowledged.is_live(self._at):
            return replace(record, status=Status.ACKNOWLEDGED), None
        return record, None

    def _exceptions_on(self, finding: Finding) -> list[Suppression]:
        return [one for one in self._index.on(finding) if one.kind is SuppressionKind.EXCEPTION]

    def _follow(self, finding: Finding, records: Sequence[ChangeRecord]) -> None:
        """Give each exception for these values their object, and the name that it now has."""
        place = (finding.workspace, resource_of(finding))
        for exception in self._exceptions_on(finding):
            is_bound = exception.resources and (exception.workspace, exception.subject) == place
            hashes = {seen.value_hash for seen in exception.excepted.values()}
            if not is_bound and any(record.value_hash in hashes for record in records):
                self._save(replace(exception.moved_to(*place), resources=(claim_of(finding),)))

    def _save(self, suppression: Suppression) -> None:
        suppressions.save(self._connection, suppression)
        self._index.put(suppression)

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
            if any(seen and seen.value_hash == record.value_hash for seen in values):
                continue
            # A further emergency change to an attribute does not move its deadline.
            until = earlier[0].until if earlier else None
            by_deadline[until or self._at + self._config.triage.break_glass_due].append(record)
        reason = f"changed by the break-glass {actor.name} ({actor.call})"
        for until, changed in by_deadline.items():
            emergency = Suppression(
                kind=SuppressionKind.BREAK_GLASS,
                who=AUTOMATION,
                reason=reason,
                created_at=self._at,
                until=until,
                subject=finding.id,
                covered=covered_values(changed),
            )
            suppressions.add(self._connection, emergency)
            self._index.put(emergency)
            self._record(
                history, replace(_as_decision(emergency), finding_hash=finding_hash(finding))
            )

    def _pin_declared_ahead(self, seen: Sequence[Graded]) -> None:
        """Let each exception that was declared ahead take its change, and rule out the others."""
        waiting = {}
        fitting: dict[str, list[Candidate]] = defaultdict(list)
        for finding, records in seen:
            if finding.status is Status.EXPECTED or finding.kind is Kind.UNAPPLIED:
                continue
            for exception in self._exceptions_on(finding):
                if not exception.covered:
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
                ruled_out = (candidate.record.value_hash for candidate in fitting[name])
                self._save(replace(exception, ruled_out=(*exception.ruled_out, *ruled_out)))

    def _pin(self, exception: Suppression, taken: Sequence[Candidate]) -> None:
        for finding, record, _ in taken:
            history = self._history.setdefault(finding.id, [])
            if status_rules.lacking_sign_off([record], history, exception.who, self._config.triage):
                return
        value = exception.value
        if value and any(candidate.change.masked for candidate in taken):
            value = mask_whole(value)
        pinned = replace(
            exception,
            value=value,
            covered=covered_values(candidate.record for candidate in taken),
            labels={
                record.value_hash: label_of(finding, change) for finding, record, change in taken
            },
            resources=(claim_of(taken[0].finding),),
        )
        self._save(pinned)
        for finding in {candidate.finding.id: candidate.finding for candidate in taken}.values():
            covered = covered_values(c.record for c in taken if c.finding.id == finding.id)
            said = (exception.reason, exception.attribute, exception.until, finding_hash(finding))
            decision = Decision(finding.id, self._at, exception.who, Verb.EXCEPTED, *said, covered)
            self._record(self._history[finding.id], decision)

    def _record(self, history: list[Decision], decision: Decision) -> None:
        decisions.record(self._connection, decision)
        history.append(decision)
