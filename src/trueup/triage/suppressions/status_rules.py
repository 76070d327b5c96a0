"""Where each change of a finding stands, given what was decided. Pure functions."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from trueup.config.decisions import TriageSettings
from trueup.model.drift.change_records import open_records, records_of
from trueup.model.drift.decision import Decision, Verb, same_person, seen_in, value_hash
from trueup.model.drift.finding import (
    ACCEPTED,
    SECURITY_CATEGORIES,
    Change,
    ChangeRecord,
    Finding,
    Kind,
    Status,
)
from trueup.model.drift.suppression import Suppression
from trueup.triage.inputs import within
from trueup.triage.suppressions import declared_ahead, matcher

_BOUND_TO_VALUES = (
    Verb.ACKNOWLEDGED,
    Verb.SIGNED_OFF,
    Verb.EXCEPTED,
    Verb.BASELINED,
    Verb.LOGGED,
    Verb.BREAK_GLASS,
)


def due_time(record: ChangeRecord, settings: TriageSettings, at: datetime) -> datetime:
    urgent = record.category in SECURITY_CATEGORIES
    return (record.opened_at or at) + (settings.security_due if urgent else settings.due)


def is_about(decision: Decision, record: ChangeRecord) -> bool:
    """Whether the decision was about this attribute since it last drifted, at whatever value."""
    if decision.covered:
        return record.is_same_occurrence(seen_in(decision.covered, record))
    return record.opened_at is None or decision.at >= record.opened_at


def latest_for_occurrence(
    finding: Finding, history: Sequence[Decision], verb: Verb
) -> Decision | None:
    """The latest such decision about any of the finding's changes, since that last appeared."""
    records = records_of(finding)
    such = (decision for decision in reversed(history) if decision.verb is verb)
    return next((d for d in such if any(is_about(d, record) for record in records)), None)


def covering(record: ChangeRecord, history: Sequence[Decision], verb: Verb) -> Decision | None:
    """The latest such decision that covers the change as it now is."""
    such = (decision for decision in reversed(history) if decision.verb is verb)
    return next((d for d in such if matcher.covers(seen_in(d.covered, record), record)), None)


def in_security_team(who: str, settings: TriageSettings) -> bool:
    return any(same_person(who, member) for member in settings.security_team)


def lacking_sign_off(
    records: Sequence[ChangeRecord], history: Sequence[Decision], who: str, settings: TriageSettings
) -> list[ChangeRecord]:
    """The changes that `who` may not keep without security's word."""
    if not settings.security_team or in_security_team(who, settings):
        return []
    return [
        record
        for record in records
        if record.category in SECURITY_CATEGORIES and not covering(record, history, Verb.SIGNED_OFF)
    ]


def names(exception: Suppression, change: Change) -> bool:
    """Whether the exception is for this value, or may be once a scan has seen it."""
    is_excepted = any(seen.value_hash == value_hash(change) for seen in exception.excepted.values())
    return is_excepted or matches_declared(exception, change)


def matches_declared(exception: Suppression, change: Change) -> bool:
    """Whether this may be the change for which an exception was declared ahead of time."""
    if not _awaits(exception, change.path, value_hash(change)):
        return False
    return exception.value is None or declared_ahead.has_value(change, exception.value)


def matched_declared(exception: Suppression, record: ChangeRecord) -> bool:
    """As `matches_declared`, for a change that has gone, of whose value only the hash is left."""
    if not _awaits(exception, record.path, record.value_hash):
        return False
    if exception.value is None:
        return True
    values = [exception.value]
    with suppress(ValueError, RecursionError):
        values.append(json.loads(exception.value))
    return any(
        value_hash(Change(record.path, None, None, value)) == record.value_hash for value in values
    )


def _awaits(exception: Suppression, path: str, value_mark: str) -> bool:
    if exception.covered or value_mark in exception.ruled_out:
        return False
    return within(path, exception.attribute)


def status_of(records: Sequence[ChangeRecord]) -> Status:
    """A finding is quiet only if each of its changes is."""
    statuses = {record.status for record in records}
    return next(s for s in (Status.OPEN, *ACCEPTED) if s in statuses)


def assignee(
    finding: Finding, records: Sequence[ChangeRecord], history: Sequence[Decision]
) -> str | None:
    """Who was last given the finding. It stays theirs as it changes, with one exception.

    Whoever was given a wrong tag does not take an open port from the owner that policy names for
    it. An unmanaged resource is given as a whole.
    """
    decision = next((d for d in reversed(history) if d.verb is Verb.ASSIGNED), None)
    if decision is None:
        return None
    if finding.owner and decision.covered and finding.kind is not Kind.UNMANAGED:
        given = [decision.covered[r.key] for r in records if r.key in decision.covered]
        others = [record for record in records if record.key not in decision.covered]
        if any(all(map(other.is_worse_than, given)) for other in others):
            return None
    return decision.detail


def latest_decision_text(
    records: Sequence[ChangeRecord], history: Sequence[Decision]
) -> str | None:
    """The latest decision about the changes that speak for the finding."""
    leading = open_records(records)
    for decision in reversed(history):
        known = [r for r in leading if r.key in decision.covered or not decision.covered]
        if not known:
            continue
        current = [record for record in known if is_about(decision, record)]
        if not current:
            return f"last time: {decision}"
        is_bound = decision.covered and decision.verb in _BOUND_TO_VALUES
        if is_bound and not any(covering(r, [decision], decision.verb) for r in current):
            return f"before it changed: {decision}"
        if decision.verb is Verb.BASELINED:  # an entry that still held would have spoken itself
            return f"earlier: {decision}"
        return str(decision)
    return None
