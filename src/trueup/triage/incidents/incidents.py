"""Manual changes made during an incident. It cannot close while any of them is still drift."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from trueup.model.access import Principal, UserAction
from trueup.model.clock import now
from trueup.model.drift.change_records import covered_values, records_of
from trueup.model.drift.decision import Incident, Verb, claim_of
from trueup.model.drift.finding import ChangeRecord, Finding, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.workspace import Claim
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import audit, suppressions
from trueup.store.triage.decisions import incidents, open_incidents
from trueup.triage.decide import Shown, as_shown, refusal
from trueup.triage.incidents import incident_entries
from trueup.triage.incidents.incident_entries import (
    Blocker,
    blockers_of,
    claims_named,
    findings_on,
    logged_values,
    unresolved_drift,
    with_labels,
)
from trueup.triage.inputs import checked_name, checked_reason, chosen_records, within
from trueup.triage.suppressions import matcher
from trueup.triage.suppressions.apply_decisions import reapply_decisions


@dataclass(frozen=True, slots=True)
class OpenIncident:
    incident: Incident
    entries: list[tuple[Suppression, list[str]]]  # each with the values that it logged, in words
    blockers: list[Blocker]


def open_incident(project: Project, caller: Principal, name: str, reason: str) -> Incident:
    caller.require(UserAction.KEEP_INCIDENTS)
    who = caller.name
    incident = Incident(checked_name(name, "the name"), who, checked_reason(reason), now())
    with project.store.write() as connection:
        if incidents.get(connection, incident.name):
            raise TrueupError(
                f"there is already an incident named {incident.name}; "
                "log against it, or choose another name"
            )
        incidents.add(connection, incident)
        entry = audit.AuditEntry(who, "incident", "opened", incident.name, incident.reason)
        audit.append(connection, entry)
    return incident


def log_change(
    project: Project,
    caller: Principal,
    name: str,
    subject: str,
    reason: str,
    attributes: Sequence[str] = (),
    shown: Shown = None,
) -> Suppression:
    """Log a change, by its finding's id or by its resource.

    A resource stands for the drift that it has gained during the incident, or if there is none,
    for what its next complete scan finds new.
    """
    caller.require(UserAction.KEEP_INCIDENTS)
    who = caller.name
    subject = checked_name(subject, "the change")
    reason = checked_reason(reason)
    with project.store.write() as connection:
        incident = _still_open(connection, name)
        entry = Suppression(
            kind=SuppressionKind.INCIDENT,
            incident=incident.name,
            subject=subject,
            who=who,
            reason=reason,
            created_at=now(),
        )
        if claims := claims_named(connection, subject):
            if attributes or shown is not None:
                raise TrueupError("an attribute or a revision goes with a finding's id")
            entry = _by_resource(connection, incident, entry, claims)
        elif re.fullmatch(r"[0-9a-fA-F]{4,12}", subject):
            finding = as_shown(connection, project, subject, shown)
            covered = covered_values(chosen_records(finding, attributes))
            entry = replace(
                entry, subject=finding.id, resources=(claim_of(finding),), covered=covered
            )
        else:
            raise TrueupError(
                f"{subject!r} is neither a finding's id nor a managed resource's address, "
                "id or ARN; for a new resource, scan first and log its finding"
            )
        for earlier in suppressions.logged_in(connection, [incident.name]):
            if _repeats(connection, entry, earlier):
                return earlier
        entry = with_labels(entry, findings_on(connection, entry))
        suppressions.add(connection, entry)
        _audit(connection, entry, who, "logged", reason)
        _tell_findings(connection, project, entry, Verb.LOGGED, who, reason)
    return entry


def remove_change(
    project: Project,
    caller: Principal,
    name: str,
    subject: str,
    reason: str,
    attributes: Sequence[str] = (),
) -> Suppression:
    """Remove one entry, named by its own id, as it was logged, or by its finding.

    Where that fits several entries, it is refused: a guess could let the incident close over a
    change that is still live.
    """
    caller.require(UserAction.KEEP_INCIDENTS)
    who = caller.name
    subject = checked_name(subject, "the change")
    reason = checked_reason(reason)
    with project.store.write() as connection:
        incident = _still_open(connection, name)
        entries = suppressions.logged_in(connection, [incident.name])
        named = _entries_named(connection, entries, subject, attributes)
        if len(named) != 1:
            listed = (_described(connection, entry) for entry in named or entries)
            fault = f"{len(named)} entries" if named else "no entry"
            raise TrueupError(
                f"{incident.name} has {fault} for {subject!r}; name one by its id. "
                f"It has {join_truncated(listed, 10) or 'none'}"
            )
        (entry,) = named
        suppressions.remove(connection, entry)
        _audit(connection, entry, who, "removed", reason)
        _tell_findings(connection, project, entry, Verb.UNLOGGED, who, reason)
    return entry


def _entries_named(
    connection: Connection, entries: Sequence[Suppression], typed: str, attributes: Sequence[str]
) -> list[Suppression]:
    named = [entry for entry in entries if typed in (entry.id, entry.subject)]
    if not named and re.fullmatch(r"[0-9a-fA-F]{4,12}", typed):
        finding = findings.get(connection, typed)
        named = [e for e in entries if e.subject == finding.id or e.concerns(finding)]
    for attribute in attributes:
        named = [e for e in named if any(within(v.path, attribute) for v in e.covered.values())]
    return named


def _described(connection: Connection, entry: Suppression) -> str:
    values = join_truncated(logged_values(connection, entry)) or "not seen yet"
    return f"{entry.id} ({entry.subject}: {values})"


def drift_beside(project: Project, entry: Suppression) -> list[Finding]:
    """The drift on an entry's resource, whether the entry covers it or not."""
    with project.store.read() as connection:
        return unresolved_drift(findings_on(connection, entry))


def list_open(project: Project) -> list[OpenIncident]:
    """Oldest first."""
    listed = []
    with project.store.read() as connection:
        for incident in open_incidents(connection):
            logged = suppressions.logged_in(connection, [incident.name])
            entries = [(entry, logged_values(connection, entry)) for entry in logged]
            listed.append(OpenIncident(incident, entries, blockers_of(connection, incident.name)))
    return listed


def close_incident(project: Project, caller: Principal, name: str, reason: str = "") -> None:
    caller.require(UserAction.KEEP_INCIDENTS)
    who = caller.name
    reason = checked_reason(reason, required=False)
    with project.store.write() as connection:
        incident = _still_open(connection, name)
        if not (left := blockers_of(connection, incident.name)):
            incidents.set(connection, incident.name, closed_at=now())
            for entry in suppressions.logged_in(connection, [incident.name]):
                suppressions.save(connection, replace(entry, ended_at=now()))
            audit.append(
                connection, audit.AuditEntry(who, "incident", "closed", incident.name, reason)
            )
            return
    message = f"{incident.name} cannot close until each change is reverted or adopted:"
    raise refusal(project, who, "incident", incident.name, "\n  ".join([message, *map(str, left)]))


def _repeats(connection: Connection, entry: Suppression, earlier: Suppression) -> bool:
    """Whether an entry adds nothing to an earlier one of its incident."""
    if set(entry.resources) != set(earlier.resources):
        return False
    if entry.covered:
        return entry.covered.items() <= earlier.covered.items()
    # It would cover the next new change. With a reason of its own, that is what is meant.
    is_waiting = bool(incident_entries.targets_awaiting_scan(connection, earlier))
    return is_waiting or entry.reason == earlier.reason


def _by_resource(
    connection: Connection, incident: Incident, entry: Suppression, claims: Sequence[Claim]
) -> Suppression:
    """Give the entry its resources, and what they have gained that no other entry covers."""
    others = suppressions.in_open_incidents(connection)
    new: list[ChangeRecord] = []
    older = []
    changed = []
    for claim in claims:
        for finding in unresolved_drift(
            findings_on(connection, replace(entry, resources=(claim,)))
        ):
            taken = [other.covered for other in others if other.is_on(finding)]
            for record in records_of(finding):
                is_taken = any(matcher.covers(seen.get(record.key), record) for seen in taken)
                is_older = (record.value_since or incident.opened_at) < incident.opened_at
                # An autoscaler's move must not pass for a change that no scan has seen yet.
                if is_taken or is_older or finding.status is Status.EXPECTED:
                    older.append(record.value_hash)
                else:
                    new.append(record)
                    changed.append(claim)
    resources = tuple(dict.fromkeys(changed or claims))
    namesakes = {object_of(claim) for claim in resources if claim.address == entry.subject}
    if len(namesakes) > 1:
        listed = join_truncated(f"{claim.resource_id} in {claim.target}" for claim in resources)
        raise TrueupError(f"{entry.subject} could be {listed}; log its id, ARN or finding")
    return replace(entry, resources=resources, covered=covered_values(new), ruled_out=tuple(older))


def _audit(connection: Connection, entry: Suppression, who: str, outcome: str, reason: str) -> None:
    detail = {"change": entry.subject, "entry": entry.id, "values": list(entry.labels.values())}
    audit.append(
        connection, audit.AuditEntry(who, "incident", outcome, entry.incident or "", reason, detail)
    )


def _named(connection: Connection, name: str) -> Incident:
    incident = incidents.get(connection, checked_name(name, "the name"))
    if incident is None:
        raise TrueupError(f"no incident is named {name!r}; `trueup incidents open` starts one")
    return incident


def _still_open(connection: Connection, name: str) -> Incident:
    incident = _named(connection, name)
    if incident.closed_at:
        raise TrueupError(f"{incident.name} is closed; open a new incident")
    return incident


def _tell_findings(
    connection: Connection, project: Project, entry: Suppression, verb: Verb, who: str, reason: str
) -> None:
    """Put the decision in the history of the entry's findings, and update their statuses."""
    about = findings_on(connection, entry)
    incident_entries.record_incident_decision(connection, entry, about, verb, who, reason)
    reapply_decisions(connection, project, about)
