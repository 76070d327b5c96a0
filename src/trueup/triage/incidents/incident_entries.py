"""Match an incident's entries to findings. `blockers_of` says what keeps it from closing."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from trueup.model.clock import now
from trueup.model.drift.change_records import all_records, covered_values, records_of
from trueup.model.drift.decision import (
    Decision,
    Verb,
    changes_by_key,
    finding_hash,
    resource_of,
    value_hash,
)
from trueup.model.drift.finding import ChangeRecord, Finding, Kind, Status
from trueup.model.drift.suppression import Suppression
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.workspace import Claim
from trueup.store.database import Connection
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.estate import targets
from trueup.store.triage import decisions, suppressions
from trueup.store.triage.suppressions import logged_in
from trueup.triage.suppressions.exception_states import label_of

Graded = tuple[Finding, Sequence[ChangeRecord]]


def claims_named(connection: Connection, name: str) -> list[Claim]:
    """The managed resources that have this address, id or ARN."""
    columns = ("address", "resource_id", "arn")
    found = (c for column in columns for c in targets.claims_where(connection, **{column: name}))
    return list(dict.fromkeys(found))


def findings_on(connection: Connection, entry: Suppression) -> list[Finding]:
    """Every finding on the entry's resources, the resolved ones too."""
    claims = entry.resources or claims_named(connection, entry.subject)
    names = {name for claim in claims for name in (claim.address, claim.resource_id) if name}
    named = browse.named(connection, FindingFilter(), {entry.subject, *names})
    return [finding for finding in named if entry.is_on(finding)]


def unresolved_drift(findings: Iterable[Finding]) -> list[Finding]:
    return [f for f in findings if f.status is not Status.RESOLVED and f.kind is not Kind.UNAPPLIED]


def with_labels(entry: Suppression, findings: Iterable[Finding]) -> Suppression:
    """Keep the entry's values in words, since its findings will move on."""
    hashes = {seen.value_hash for seen in entry.covered.values()}
    labels = {
        value_hash(change): label_of(finding, change)
        for finding in filter(entry.is_on, findings)
        for change in changes_by_key(finding).values()
        if value_hash(change) in hashes
    }
    return replace(entry, labels=labels | dict(entry.labels))


def logged_values(connection: Connection, entry: Suppression) -> list[str]:
    """As they were logged. An older entry kept no words, and has only the path once they move."""
    if not entry.labels:
        entry = with_labels(entry, findings_on(connection, entry))
    said = (entry.labels.get(seen.value_hash) or seen.path for seen in entry.covered.values())
    return [words or "the resource" for words in dict.fromkeys(said)]


def targets_awaiting_scan(connection: Connection, entry: Suppression) -> list[str]:
    """The targets that have yet to show the entry's change: no scan has seen it or ruled it out."""
    if entry.covered:
        return []
    claims = [*entry.resources] or claims_named(connection, entry.subject)
    holders = {claim.target for claim in claims}
    for claim in entry.resources:
        if claim.resource_id and (cloud_object := object_of(claim)):
            alike = targets.claims_where(connection, resource_id=claim.resource_id)
            if heirs := {c.target for c in alike if cloud_object.is_same(object_of(c))}:
                holders = (holders - {claim.target}) | heirs
    return [
        name
        for name, target in targets.known(connection, holders).items()
        if target.complete_at is None or target.complete_at < entry.created_at
    ]


def pin_to_first_change(
    connection: Connection, entry: Suppression, seen: Collection[Graded]
) -> Suppression:
    """An entry that was made ahead of a scan takes what is new in that scan, and nothing later."""
    if entry.covered:
        return entry
    new = [
        record
        for finding, records in seen
        if finding.kind is not Kind.UNAPPLIED and entry.is_on(finding)
        for record in records
        if record.value_hash not in entry.ruled_out
    ]
    if not new or not targets_awaiting_scan(connection, entry):
        return entry
    entry = with_labels(replace(entry, covered=covered_values(new)), [f for f, _ in seen])
    suppressions.save(connection, entry)
    record_incident_decision(
        connection, entry, [finding for finding, _ in seen], Verb.LOGGED, entry.who, entry.reason
    )
    return entry


def record_incident_decision(
    connection: Connection,
    entry: Suppression,
    findings: Iterable[Finding],
    verb: Verb,
    who: str,
    reason: str,
) -> None:
    """Put an entry, or its removal, into the history and trail of each finding that it covers."""
    for finding in filter(entry.is_on, findings):
        if covered := {k: v for k, v in entry.covered.items() if k in all_records(finding)}:
            said = (verb, reason, entry.incident or "", None, finding_hash(finding), covered)
            decisions.record(connection, Decision(finding.id, now(), who, *said))


def still_live(connection: Connection, entry: Suppression) -> list[Finding]:
    """The findings in which the logged change lives on, under whatever kind, name or status.

    If no scan has shown which change was meant, it may be any drift on the resource.
    """
    findings = findings_on(connection, entry)
    drift = unresolved_drift(findings)
    if not entry.covered:
        return drift
    hashes = {seen.value_hash for seen in entry.covered.values()}
    return [
        finding
        for finding in findings
        if finding.status is not Status.RESOLVED
        and (
            any(record.value_hash in hashes for record in records_of(finding))
            or (finding in drift and entry.concerns(finding))
            or (finding in drift and _succeeds(finding, entry, findings))
        )
    ]


def _succeeds(finding: Finding, entry: Suppression, others: Iterable[Finding]) -> bool:
    """Whether a logged element became one of this finding's: edited, or seen as another kind."""
    endings = {
        (record.path, record.ended_at)
        for other in others
        if other.id == finding.id or other.kind is not finding.kind
        for key, record in all_records(other).items()
        if key in entry.covered and not record.is_live
    }
    return any((record.path, record.opened_at) in endings for record in records_of(finding))


@dataclass(frozen=True, slots=True)
class Blocker:
    subject: str
    why: str
    finding: Finding | None = None  # in which a logged change is still live
    target: str | None = None  # whose scan is awaited

    def __str__(self) -> str:
        if finding := self.finding:
            return f"{finding.id} {self.subject} ({finding.status}): {self.why}"
        return f"{self.subject}: {self.why}"


def blockers_of(connection: Connection, incident: str) -> list[Blocker]:
    found = []
    for entry in logged_in(connection, [incident]):
        live = still_live(connection, entry)
        found += [Blocker(resource_of(finding), finding.summary, finding) for finding in live]
        awaited = targets_awaiting_scan(connection, entry)
        found += [
            Blocker(entry.subject, f"{target} has had no complete scan since", target=target)
            for target in awaited
        ]
        if live and not awaited and not entry.covered:
            command = shlex.join(["trueup", "incidents", "remove", incident, entry.subject])
            why = (
                "no scan found a new change, so any of its drift may be the one. "
                f"If none is, remove the entry (`{command} --reason TEXT`)"
            )
            found.append(Blocker(entry.subject, why))
    return list({str(blocker): blocker for blocker in found}.values())
