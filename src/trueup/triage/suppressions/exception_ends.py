"""End an exception, or the part of it, that a revert or a newer exception has overtaken."""

from collections.abc import Sequence

from trueup.model.clock import now, timestamp
from trueup.model.drift.change_records import all_records, covered_values
from trueup.model.drift.decision import Decision, DriftException, Verb
from trueup.model.drift.finding import ChangeRecord, Finding
from trueup.store.database import Connection
from trueup.store.triage import audit, decisions
from trueup.triage.suppressions import status_rules


def reverted_records(connection: Connection, finding: Finding) -> list[ChangeRecord]:
    """The changes that the finding's latest write has put right."""
    ended = [record for record in all_records(finding).values() if not record.is_live]
    write = decisions.last_write_of(connection, finding.id)
    if write is None:
        return ended
    return [
        record
        for record in ended
        if record.path in write.attributes
        and (record.ended_at is None or record.ended_at >= write.started_at)
    ]


def end_overridden(
    connection: Connection, finding: Finding, reverted: Sequence[ChangeRecord], who: str
) -> None:
    """End the exceptions for reverted values, which would hide the drift when it returns."""
    reason = f"a revert of {finding.id} overrode it"
    for exception in decisions.unended_exceptions_on(connection, finding):
        if any(status_rules.matched_declared(exception, record) for record in reverted):
            decisions.exceptions.set(connection, exception.id, ended_at=now())
            outcome: str | None = "ended"
        else:
            outcome = narrow_exception(connection, exception, reverted)
        if outcome:
            audit_exception(connection, exception, who, outcome, reason)
            said = (Verb.EXCEPTION_ENDED, reason, exception.attribute)
            ended = Decision(finding.id, now(), who, *said, covered=covered_values(reverted))
            decisions.record(connection, ended)


def narrow_exception(
    connection: Connection, exception: DriftException, records: Sequence[ChangeRecord]
) -> str | None:
    """Take these values out of an exception. Returns `ended`, `narrowed`, or None if untouched."""
    taken = {record.mark for record in records}
    left = tuple(value for value in exception.marks if value not in taken)
    if left == exception.marks:
        return None
    if not left:
        decisions.exceptions.set(connection, exception.id, ended_at=now())
        return "ended"
    covered = {key: seen for key, seen in exception.covered.items() if seen.mark not in taken}
    decisions.exceptions.set(connection, exception.id, marks=left, covered=covered)
    return "narrowed"


def audit_exception(
    connection: Connection, exception: DriftException, who: str, outcome: str, reason: str
) -> None:
    detail = {
        "workspace": exception.workspace,
        "resource": exception.resource,
        "attribute": exception.attribute,
        "until": timestamp(exception.until),
    }
    audit.append(
        connection, audit.AuditEntry(who, "exception", outcome, exception.id, reason, detail)
    )
