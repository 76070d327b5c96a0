"""What `trueup findings` and `trueup show` read from the store."""

from dataclasses import dataclass, replace
from datetime import datetime

from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Finding, Status
from trueup.model.drift.scan import ScanResult
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.scan.coverage import without_accepted_gaps
from trueup.store.database import Connection
from trueup.store.drift import activity, browse, findings, tallies
from trueup.store.drift.finding_filter import UNRESOLVED, FindingFilter
from trueup.store.estate import targets
from trueup.triage.history import history_of
from trueup.triage.suppressions.exceptions import expire


@dataclass(frozen=True, slots=True)
class FindingList:
    result: ScanResult
    notes: list[str]  # on what the filters did


@dataclass(frozen=True, slots=True)
class FindingDetail:
    finding: Finding
    history: list[tuple[datetime, str]]
    coverage_reason: str | None  # of its target's last scan


def list_findings(
    project: Project, wanted: FindingFilter, with_resolved: bool = False
) -> FindingList:
    """The stored findings, as a scan's result. A question about the past covers resolved ones."""
    if not (wanted.statuses or with_resolved or wanted.activity):
        wanted = replace(wanted, statuses=UNRESOLVED)
    expire(project)
    with project.store.read() as connection:
        known = targets.known(connection).values()
        found = browse.every(connection, wanted)
        if wanted.actor:
            found = _as_changed_by(connection, wanted, found)
        grades = tallies.grades(connection)
        notes = [] if found else near_misses(connection, wanted)
    standing = tuple(finding for finding in found if finding.status is not Status.RESOLVED)
    total = sum(number for grade, number in grades.items() if grade.status is not Status.RESOLVED)
    left_out = total - len(standing)
    if left_out > 0:
        notes.insert(0, f"The filters left out {left_out} of {total} findings.")
    result = ScanResult(
        now(),
        standing,
        tuple(without_accepted_gaps(target.coverage, project.config) for target in known),
        warnings=tuple(warning for target in known for warning in target.warnings),
        resolved=tuple(finding for finding in found if finding.status is Status.RESOLVED),
        is_filtered=left_out > 0,
    )
    return FindingList(result, notes)


def finding_detail(project: Project, typed_id: str) -> FindingDetail:
    expire(project)
    with project.store.read() as connection:
        finding = findings.get(connection, typed_id)
        history = [(entry.at, str(entry)) for entry in history_of(connection, finding.id)]
        target = targets.known(connection, [finding.workspace]).get(finding.workspace)
    return FindingDetail(finding, history, target.coverage.reason if target else None)


def near_misses(connection: Connection, wanted: FindingFilter) -> list[str]:
    """For each filter that was given only a part of a name, the names that have that part."""
    typed: list[tuple[browse.ChoiceField, str | None]] = [
        ("workspace", wanted.workspace),
        ("account", wanted.account),
        ("owner", wanted.owner),
        *(("resource_type", name) for name in wanted.types),
    ]
    notes = []
    for field, text in typed:
        alike = browse.containing(browse.values_of(connection, field), text) if text else []
        if alike and alike != [text]:
            notes.append(f"For {text!r}, did you mean {join_truncated(alike, 8)}?")
    return notes


def _as_changed_by(
    connection: Connection, wanted: FindingFilter, found: list[Finding]
) -> list[Finding]:
    """A finding names its latest actor. One that is listed for an earlier actor names them."""
    assert wanted.activity
    latest = {row.finding_id: row for row in activity.matching(connection, wanted.activity)}
    named = []
    for finding in found:
        row = latest.get(finding.id)
        if row and row.call and not (finding.actor and finding.actor.at == row.at):
            actor = Actor(ActorKind.UNKNOWN, row.actor, row.call, row.at, row.session or None)
            earlier = f"{row.who} made an earlier change ({row.what}), and it has changed since."
            note = " ".join(filter(None, (finding.note, earlier)))
            finding = replace(finding, actor=actor, note=note)
        named.append(finding)
    return named
