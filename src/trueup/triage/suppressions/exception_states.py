"""`with_states` says where exceptions stand. A revert or a newer exception narrows one here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from trueup.diff.summary import change_line
from trueup.model.clock import now, timestamp
from trueup.model.drift.change_records import all_records, covered_values, records_of
from trueup.model.drift.decision import Decision, Verb, changes_by_key, resource_of, value_hash
from trueup.model.drift.finding import Change, ChangeRecord, Finding, Kind, Status
from trueup.model.drift.suppression import Suppression
from trueup.store.database import Connection
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.store.triage import audit, decisions, suppressions
from trueup.triage.suppressions import status_rules
from trueup.triage.suppressions.matcher import covered_by


class ExceptionState(StrEnum):
    IN_FORCE = "in force"
    AWAITING = "awaits its change"
    OUTDATED = "no longer matches"  # the attribute has drifted further, and is open
    GONE = "drift is gone"
    ENDED = "ended"


@dataclass(frozen=True, slots=True)
class ListedException:
    exception: Suppression
    state: ExceptionState
    values: Sequence[str]
    finding: Finding | None


def label_of(finding: Finding, change: Change) -> str:
    """An excepted value in a few words, masked as its finding is."""
    if finding.child:
        return finding.child.label
    if not change.path:
        return f"{finding.kind} resource"
    return " ".join(change_line(change)).removeprefix("~ ")


def with_states(connection: Connection, listed: Sequence[Suppression]) -> list[ListedException]:
    by_place = defaultdict(list)
    for finding in browse.named(connection, FindingFilter(), {e.subject for e in listed}):
        if finding.kind is not Kind.UNAPPLIED:
            by_place[finding.workspace, resource_of(finding)].append(finding)
    return [_listed(e, list(filter(e.is_on, by_place[e.workspace, e.subject]))) for e in listed]


def _listed(exception: Suppression, on_resource: Sequence[Finding]) -> ListedException:
    # An exception from before values were kept has them only while its finding does.
    labels = {
        value_hash(c): label_of(f, c) for f in on_resource for c in changes_by_key(f).values()
    }
    labels |= exception.labels
    values = [
        labels[seen.value_hash] for seen in exception.excepted.values() if seen.value_hash in labels
    ]
    state, finding = _exception_state(exception, on_resource)
    if not exception.is_live(now()):
        state = ExceptionState.ENDED
    return ListedException(exception, state, values, finding)


def _exception_state(
    exception: Suppression, on_resource: Sequence[Finding]
) -> tuple[ExceptionState, Finding | None]:
    if not exception.covered:
        return ExceptionState.AWAITING, None
    excepted = exception.excepted
    about = [
        (finding, record)
        for finding in on_resource
        for record in records_of(finding)
        if record.key in excepted or record.value_hash in excepted
    ]
    live = [(finding, record) for finding, record in about if finding.status is not Status.RESOLVED]
    for finding, record in live:
        if covered_by(exception, finding, [record]):
            return ExceptionState.IN_FORCE, finding
    if live:
        return ExceptionState.OUTDATED, live[0][0]
    return ExceptionState.GONE, about[0][0] if about else None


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
    for exception in suppressions.unended_exceptions_on(connection, finding):
        if any(status_rules.matched_declared(exception, record) for record in reverted):
            suppressions.save(connection, replace(exception, ended_at=now()))
            outcome: str | None = "ended"
        else:
            outcome = narrow_exception(connection, exception, reverted)
        if outcome:
            audit_exception(connection, exception, who, outcome, reason)
            said = (Verb.EXCEPTION_ENDED, reason, exception.attribute)
            ended = Decision(finding.id, now(), who, *said, covered=covered_values(reverted))
            decisions.record(connection, ended)


def narrow_exception(
    connection: Connection, exception: Suppression, records: Sequence[ChangeRecord]
) -> str | None:
    """Take these values out of an exception. Returns `ended`, `narrowed`, or None if untouched."""
    taken = {record.value_hash for record in records}
    left = [seen for seen in exception.excepted.values() if seen.value_hash not in taken]
    if len(left) == len(exception.excepted):
        return None
    if not left:
        suppressions.save(connection, replace(exception, ended_at=now()))
        return "ended"
    covered = {key: seen for key, seen in exception.covered.items() if seen.value_hash not in taken}
    suppressions.save(connection, replace(exception, covered=covered))
    return "narrowed"


def expiry(exception: Suppression) -> str:
    return timestamp(exception.until) if exception.until else "never"


def audit_exception(
    connection: Connection, exception: Suppression, who: str, outcome: str, reason: str
) -> None:
    detail = {
        "workspace": exception.workspace,
        "resource": exception.subject,
        "attribute": exception.attribute,
        "until": expiry(exception),
    }
    audit.append(
        connection, audit.AuditEntry(who, "exception", outcome, exception.id, reason, detail)
    )
