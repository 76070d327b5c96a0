"""Read and write what a finding keeps for each of its attributes and elements.

Each change has its own age and status, in a `ChangeRecord`. Read them with `records_of`, and put
new ones on a finding with `with_records`, which also updates its age and deadline.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from trueup.model.drift.decision import (
    changes_by_key,
    digest_of,
    finding_hash,
    is_access,
    value_hash,
)
from trueup.model.drift.finding import Category, ChangeRecord, Finding, SeenValue, Status


def records_of(finding: Finding) -> list[ChangeRecord]:
    """One record for each present change. Where none is kept, it has the finding's own facts."""
    kept = {record.key: record for record in finding.records}
    records = []
    for key, change in changes_by_key(finding).items():
        value = value_hash(change)
        record = kept.get(key) or ChangeRecord(
            key=key,
            path=change.path,
            value_hash=value,
            masked=change.masked,
            severity=finding.severity,
            category=finding.category,
            status=finding.status,
            due=finding.due,
            first_seen=finding.first_seen,
            opened_at=finding.opened_at,
            value_since=finding.opened_at,
            recurrences=finding.recurrences,
        )
        records.append(record if record.value_hash == value else replace(record, value_hash=value))
    return records


def all_records(finding: Finding) -> dict[str, ChangeRecord]:
    """By key, with those of earlier changes. In a resolved finding, every change has ended."""
    records = {record.key: record for record in (*finding.records, *records_of(finding))}
    if finding.status is Status.RESOLVED:
        ended_at = finding.resolved_at or finding.last_seen
        for key, record in records.items():
            if record.is_live:
                records[key] = replace(record, is_live=False, ended_at=ended_at)
    return records


def open_records(records: Sequence[ChangeRecord]) -> Sequence[ChangeRecord]:
    """The records that speak for a finding: the open ones, or all if none is open."""
    return [record for record in records if record.status is Status.OPEN] or records


def with_records(finding: Finding, present: Sequence[ChangeRecord]) -> Finding:
    """The finding with these records. It is as old as its oldest open change, and due first."""
    keys = {record.key for record in present}
    leading = open_records(present)
    dated = (record for record in leading if record.opened_at)
    oldest = min(dated, key=lambda record: record.opened_at or 0, default=leading[0])
    return replace(
        finding,
        records=(*present, *(record for record in finding.records if record.key not in keys)),
        first_seen=min((r.first_seen for r in present if r.first_seen), default=None),
        opened_at=oldest.opened_at,
        recurrences=oldest.recurrences,
        due=min((record.due for record in leading if record.due), default=None),
    )


def covered_values(records: Iterable[ChangeRecord]) -> dict[str, SeenValue]:
    """What a decision about these changes keeps, by key."""
    return {
        record.key: SeenValue(
            path=record.path,
            value_hash=record.value_hash,
            severity=record.severity,
            category=record.category,
            opened_at=record.opened_at,
            value_since=record.value_since,
        )
        for record in records
    }


def has_new_drift(old: Finding, new: Finding) -> bool:
    """Whether a change is open that was not, or has a higher severity or another value.

    A cosmetic value that merely moves on is no news: some tags hold the time of day.
    """
    was_open = {record.key: record for record in records_of(old) if record.status is Status.OPEN}
    had_access_read = any(is_access(change.path) for change in old.changes)
    for record in records_of(new):
        if record.status is not Status.OPEN or (is_access(record.path) and not had_access_read):
            continue
        before = was_open.get(record.key)
        if before is None or record.is_worse_than(before):
            return True
        if record.value_hash != before.value_hash and record.category is not Category.COSMETIC:
            return True
    return False


def revision(finding: Finding) -> str:
    """Names what a person is shown of a finding. It moves with any live value or grade."""
    grades = sorted((record.key, record.severity or "") for record in records_of(finding))
    return digest_of(finding.id, finding_hash(finding), finding.severity, finding.category, grades)[
        :12
    ]
