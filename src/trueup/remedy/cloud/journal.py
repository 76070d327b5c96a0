"""Finish the record of a cloud write: `conclude` scans after it, `recover_writes` after a crash."""

import time
from dataclasses import replace

from trueup.model.clock import now
from trueup.model.drift.decision import Action, Verb, Write, WriteState, changes_of
from trueup.model.drift.finding import Finding, Kind, Status
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.remedy.cloud.child_record import undo_differences
from trueup.remedy.rescan import load_finding, rescan
from trueup.sources.registry import source_for
from trueup.store.drift import findings
from trueup.store.triage import audit
from trueup.store.triage.decisions import writes, writes_of
from trueup.triage.decide import note

UNFINISHED_WRITES = (WriteState.STARTED, WriteState.UNVERIFIED)
# Pauses before each look. IAM and EC2 can answer with the old value for seconds, SQS for a minute.
_SETTLING_SECONDS = (0, 5, 15, 45)
_LOOKS_AFTER_AN_ERROR = 2


def conclude(project: Project, write: Write, error: str = "") -> Write:
    """The engine's word counts for nothing here: only what a scan now sees."""
    for pause in _SETTLING_SECONDS[: _LOOKS_AFTER_AN_ERROR if error else None]:
        time.sleep(pause)
        took = _took_effect(project, write)
        if took is not False:
            break
    state = {True: WriteState.DONE, False: WriteState.FAILED, None: WriteState.UNVERIFIED}[took]
    return _finish(project, write, state, error)


def recover_writes(project: Project, finding_id: str) -> list[Write]:
    """Find out what became of writes whose process died. Hold the finding's mutex for this."""
    with project.store.read() as connection:
        made = writes_of(connection, finding_id)
    unsettled = [write for write in made if write.state in UNFINISHED_WRITES]
    return [_recover(project, write) for write in unsettled]


def _recover(project: Project, write: Write) -> Write:
    finding = load_finding(project, write.finding_id)
    by_source = finding.kind is not Kind.ATTACHED
    if by_source and source_for(finding.tool).may_be_writing(project, finding):
        return write
    took = _took_effect(project, write)
    if took is None:
        return write
    lost = WriteState.INTERRUPTED if write.state is WriteState.STARTED else WriteState.FAILED
    return _finish(project, write, WriteState.DONE if took else lost, recovered=True)


def _took_effect(project: Project, write: Write) -> bool | None:
    """None if the scan could not tell."""
    began = now()
    try:
        failures = rescan(project, load_finding(project, write.finding_id).workspace)
    except TrueupError:
        return None
    finding = load_finding(project, write.finding_id)
    seen = finding.last_seen is not None and finding.last_seen >= began
    if write.action is Action.UNDO:
        return seen or (None if failures else _is_back(project, finding))
    if finding.status is Status.RESOLVED:
        return True
    return not any(c.path in write.attributes for c in changes_of(finding)) if seen else None


def _is_back(project: Project, finding: Finding) -> bool | None:
    """A scan that does not show the child may have failed to read it, so ask AWS itself."""
    try:
        return not undo_differences(project, finding)
    except TrueupError:
        return None


def undo_fault(project: Project, write: Write) -> str:
    """How what an undo has put back differs from the saved copy, if it does. That is audited."""
    try:
        differences = undo_differences(project, load_finding(project, write.finding_id))
    except TrueupError as error:
        fault = f"it could not be read and compared with the saved copy: {error}"
    else:
        if not differences:
            return ""
        fault = f"it differs from the saved copy: {'; '.join(differences)}"
    detail = {"write": write.id}
    entry = audit.AuditEntry(write.who, write.action, "inexact", write.finding_id, fault, detail)
    with project.store.write() as connection:
        audit.append(connection, entry)
    return fault


def _finish(
    project: Project, write: Write, state: WriteState, error: str = "", recovered: bool = False
) -> Write:
    detail = {"write": write.id} | ({"recovered": True} if recovered else {})
    entry = audit.AuditEntry(write.who, write.action, state, write.finding_id, error, detail)
    with project.store.write() as connection:
        writes.set(connection, write.id, state=state, finished_at=now())
        audit.append(connection, entry)
        if state is WriteState.DONE:
            verb = Verb.UNDONE if write.action is Action.UNDO else Verb.REVERTED
            finding = findings.get(connection, write.finding_id)
            note(connection, project, finding, verb, write.who, write.reason)
    return replace(write, state=state)
