"""`forget_target` drops a target, or closes a finding, that no scan can check any more."""

import re
from dataclasses import replace

from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Status
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.drift.finding_trail import CLOSED_UNCHECKED
from trueup.store.estate import targets
from trueup.store.triage import audit


def forget_target(project: Project, name: str, who: str) -> int:
    """Drop a target, or close the one finding that `name` is the id of.

    Findings are closed, not erased, and the result is their number.
    """
    at = now()
    with project.store.write() as connection:
        if not targets.known(connection, [name]):
            if re.fullmatch(r"[0-9a-fA-F]{4,12}", name):
                return _forget_finding(connection, findings.get(connection, name), who)
            listed = join_truncated(targets.known(connection), 8)
            raise TrueupError(f"the store knows no target {name!r}; it has {listed or 'none'}")
        decision = f"{CLOSED_UNCHECKED}: {who} made trueup forget {name}"
        closed = [
            replace(finding, status=Status.RESOLVED, resolved_at=at, decision=decision)
            for finding in findings.unresolved(connection, [name])
        ]
        findings.save(connection, closed, at)
        targets.forget(connection, name)
        detail = {"findings": [finding.id for finding in closed]}
        audit.append(connection, audit.AuditEntry(who, "forget", "done", name, detail=detail))
    return len(closed)


def _forget_finding(connection: Connection, finding: Finding, who: str) -> int:
    if finding.status is Status.RESOLVED:
        raise TrueupError(f"{finding.id} is already resolved")
    cloud_object = object_of(finding)
    # Once a state has a drifted value too, only its code could tell a refresh from an apply.
    has_code = kind_of(finding.workspace) is not TargetKind.STATE_FILE
    claims = targets.claims_of(connection, finding.workspace) if has_code else []
    for claim in claims:
        at_its_address = cloud_object is None and claim.address == finding.address
        if at_its_address or (cloud_object and cloud_object.is_same(object_of(claim))):
            raise TrueupError(
                f"{finding.workspace} still holds this resource, so a scan decides whether "
                f"{finding.id} is resolved; `trueup show {finding.id}` lists what can be done"
            )
    at = now()
    decision = f"{CLOSED_UNCHECKED}: {who} made trueup forget it"
    closed = replace(finding, status=Status.RESOLVED, resolved_at=at, decision=decision)
    findings.save(connection, [closed], at)
    audit.append(connection, audit.AuditEntry(who, "forget", "done", finding.id))
    return 1
