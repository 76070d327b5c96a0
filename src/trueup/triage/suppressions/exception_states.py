"""What each exception is about, and whether it quiets anything now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from trueup.diff.summary import change_line
from trueup.model.clock import now
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import DriftException, changes_by_key, resource_of, value_hash
from trueup.model.drift.finding import Change, Finding, Kind, Status
from trueup.store.database import Connection
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.suppressions.status_rules import is_excepted


class ExceptionState(StrEnum):
    IN_FORCE = "in force"
    AWAITING = "awaits its change"
    OUTDATED = "no longer matches"  # the attribute has drifted further, and is open
    GONE = "drift is gone"
    ENDED = "ended"


@dataclass(frozen=True, slots=True)
class ListedException:
    exception: DriftException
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


def with_states(connection: Connection, listed: Sequence[DriftException]) -> list[ListedException]:
    by_place = defaultdict(list)
    for finding in browse.named(connection, FindingFilter(), {e.resource for e in listed}):
        if finding.kind is not Kind.UNAPPLIED:
            by_place[finding.workspace, resource_of(finding)].append(finding)
    return [_listed(e, list(filter(e.is_on, by_place[e.workspace, e.resource]))) for e in listed]


def _listed(exception: DriftException, on_resource: Sequence[Finding]) -> ListedException:
    # An exception from before values were kept has them only while its finding does.
    labels = {
        value_hash(c): label_of(f, c) for f in on_resource for c in changes_by_key(f).values()
    }
    labels |= exception.labels
    values = [labels[value] for value in exception.marks if value in labels]
    state, finding = _exception_state(exception, on_resource)
    if exception.ended_at or exception.until <= now():
        state = ExceptionState.ENDED
    return ListedException(exception, state, values, finding)


def _exception_state(
    exception: DriftException, on_resource: Sequence[Finding]
) -> tuple[ExceptionState, Finding | None]:
    if not exception.marks:
        return ExceptionState.AWAITING, None
    about = [
        (finding, record)
        for finding in on_resource
        for record in records_of(finding)
        if record.path == exception.attribute
        and (record.key in exception.covered or record.mark in exception.marks)
    ]
    live = [(finding, record) for finding, record in about if finding.status is not Status.RESOLVED]
    for finding, record in live:
        if is_excepted(record, [exception]):
            return ExceptionState.IN_FORCE, finding
    if live:
        return ExceptionState.OUTDATED, live[0][0]
    return ExceptionState.GONE, about[0][0] if about else None
