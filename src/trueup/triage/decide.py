"""Assign, acknowledge and sign off findings.

Every decision, here or in another module, takes the same steps in one transaction: `as_shown`
loads the finding and refuses if it has moved, and `note` records the decision and its new status.
"""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from trueup.model.access import Principal, UserAction
from trueup.model.clock import now
from trueup.model.drift.category_names import group_name
from trueup.model.drift.change_records import covered_values, open_records, records_of
from trueup.model.drift.decision import Decision, Verb, finding_hash
from trueup.model.drift.finding import ChangeRecord, Finding, Kind, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import audit, decisions, suppressions
from trueup.triage.inputs import checked_name, checked_reason
from trueup.triage.suppressions import exception_states, matcher, status_rules
from trueup.triage.suppressions.apply_decisions import reapply_decisions

Shown = Sequence[str] | None  # the revisions that a person was shown, if they were shown any


def get_finding(project: Project, typed_id: str) -> Finding:
    with project.store.read() as connection:
        return findings.get(connection, typed_id)


def undecided(connection: Connection, typed_id: str) -> Finding:
    """The finding with this id, which must still be drift."""
    finding = findings.get(connection, typed_id)
    require_drift(finding)
    return finding


def require_drift(finding: Finding) -> None:
    if finding.status is Status.RESOLVED:
        raise TrueupError(f"{finding.id} is already resolved")
    if finding.kind is Kind.UNAPPLIED:
        raise TrueupError(f"{finding.id} is unapplied code, not drift; apply or revert the code")


def as_shown(connection: Connection, project: Project, typed_id: str, shown: Shown) -> Finding:
    """The finding that a person decides on. It must still be drift, and what they were shown."""
    finding = undecided(connection, typed_id)
    matcher.require_unchanged(finding, shown)
    return reapply_decisions(connection, project, [finding])[0]


def assign(
    project: Project,
    caller: Principal,
    finding_id: str,
    owner: str,
    reason: str = "",
    shown: Shown = None,
) -> Finding:
    caller.require(UserAction.ASSIGN)
    owner = checked_name(owner, "the owner")
    reason = checked_reason(reason, required=False)
    with project.store.write() as connection:
        finding = as_shown(connection, project, finding_id, shown)
        return note(connection, project, finding, Verb.ASSIGNED, caller.name, reason, owner)


def acknowledge(
    project: Project, caller: Principal, finding_id: str, reason: str, shown: Shown = None
) -> Finding:
    """Quiet each open change until it falls due. An overdue one gets the shorter due time again."""
    caller.require(UserAction.ACKNOWLEDGE)
    who = caller.name
    reason = checked_reason(reason)
    with project.store.write() as connection:
        finding = as_shown(connection, project, finding_id, shown)
        if finding.status in (Status.EXPECTED, Status.BASELINED):
            raise TrueupError(f"{finding.id} is {finding.status}, and needs no acknowledgement")
        at = now()
        by_deadline: dict[datetime, list[ChangeRecord]] = defaultdict(list)
        late = []
        for record in open_records(records_of(finding)):
            if record.due and record.due > at:
                by_deadline[record.due].append(record)
            else:
                by_deadline[at + project.config.triage.security_due].append(record)
                late.append(record)
        missing = missing_sign_off(connection, project, finding, who, late)
        if not missing:
            for until, records in sorted(by_deadline.items(), reverse=True):
                is_part = len(records) < len(records_of(finding))
                acknowledgement = Suppression(
                    kind=SuppressionKind.ACKNOWLEDGEMENT,
                    who=who,
                    reason=reason,
                    created_at=at,
                    until=until,
                    subject=finding.id,
                    covered=covered_values(records),
                )
                suppressions.add(connection, acknowledgement)
                said = (who, reason, paths_of(records) if is_part else "", until, records)
                finding = note(connection, project, finding, Verb.ACKNOWLEDGED, *said)
            return finding
    raise refusal(project, who, "acknowledge", finding.id, missing)


def unacknowledge(
    project: Project, caller: Principal, finding_id: str, reason: str = ""
) -> Finding:
    """Take back every acknowledgement of a finding, that of a break-glass change too."""
    caller.require(UserAction.UNACKNOWLEDGE)
    reason = checked_reason(reason, required=False)
    with project.store.write() as connection:
        finding = as_shown(connection, project, finding_id, None)
        records = records_of(finding)
        standing = suppressions.acknowledgements_of(connection, finding.id)
        covering = matcher.latest_covering(standing, finding, records).values()
        if any(one.is_live(now()) for by_kind in covering for one in by_kind.values()):
            for one in standing:
                suppressions.save(connection, replace(one, ended_at=now()))
            return note(connection, project, finding, Verb.UNACKNOWLEDGED, caller.name, reason)
    message = f"{finding.id} has no acknowledgement to take back"
    if incident := next((record.incident for record in records if record.incident), None):
        command = f"trueup incidents remove {shlex.quote(incident)} {finding.id} --reason TEXT"
        message += f"; it is logged against an incident, so remove that entry (`{command}`)"
    raise TrueupError(message)


def sign_off(
    project: Project, caller: Principal, finding_id: str, reason: str, shown: Shown = None
) -> Finding:
    """Record security's agreement that this drift, at the values now seen, may be kept."""
    caller.require(UserAction.SIGN_OFF)
    who = caller.name
    reason = checked_reason(reason)
    settings = project.config.triage
    if not settings.security_team:
        raise TrueupError("no sign-off is needed: the config names no `triage.security_team`")
    with project.store.write() as connection:
        finding = as_shown(connection, project, finding_id, shown)
        if status_rules.in_security_team(who, settings):
            return note(connection, project, finding, Verb.SIGNED_OFF, who, reason)
    message = f"{who} is not in the security team ({join_truncated(settings.security_team)})"
    raise refusal(project, who, "sign-off", finding.id, message)


def missing_sign_off(
    connection: Connection,
    project: Project,
    finding: Finding,
    who: str,
    records: Sequence[ChangeRecord] | None = None,
) -> str:
    """Why `who` may not keep this drift, or these changes of it. Empty if they may."""
    settings = project.config.triage
    history = decisions.about(connection, [finding.id])[finding.id]
    kept = records_of(finding) if records is None else records
    lacking = status_rules.lacking_sign_off(kept, history, who, settings)
    if not lacking:
        return ""
    topic = group_name(lacking[0].category or finding.category)
    return (
        f"keeping {topic} drift needs security's sign-off: ask one of "
        f"{join_truncated(settings.security_team)} (`trueup triage sign-off {finding.id}`)"
    )


def note(
    connection: Connection,
    project: Project,
    finding: Finding,
    verb: Verb,
    who: str,
    reason: str = "",
    detail: str = "",
    until: datetime | None = None,
    records: Sequence[ChangeRecord] | None = None,
) -> Finding:
    """Record a decision about the finding as given, or about these changes of it.

    Returns the finding as it then stands. A revert ends the exceptions that it overrode.
    """
    if verb is Verb.REVERTED:
        records = exception_states.reverted_records(connection, finding)
        exception_states.end_overridden(connection, finding, records, who)
    covered = covered_values(records or records_of(finding))
    said = (verb, reason, detail, until, finding_hash(finding), covered)
    decisions.record(connection, Decision(finding.id, now(), who, *said))
    stored = findings.get(connection, finding.id)
    return next(iter(reapply_decisions(connection, project, [stored])), stored)


def paths_of(records: Sequence[ChangeRecord]) -> str:
    return join_truncated(dict.fromkeys(record.path for record in records if record.path))


def refusal(project: Project, who: str, action: str, subject: str, message: str) -> RefusedError:
    """Audit a refusal. Call it outside a transaction, which raising would roll back."""
    with project.store.write() as connection:
        audit.append(connection, audit.AuditEntry(who, action, "refused", subject, message))
    return RefusedError(message)
