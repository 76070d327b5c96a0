"""A scan calls `with_history` to carry each change's age and recurrences over from the last."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.config.schema import Config
from trueup.model.drift.change_records import all_records, records_of, with_records
from trueup.model.drift.decision import changes_by_key, is_access
from trueup.model.drift.finding import ChangeRecord, Finding, Kind, Status, expected_half_id
from trueup.policy.classify import classify

_MOST_ENDED = 100  # the elements of a set can come and go without end


def with_history(
    seen: Iterable[Finding], earlier: dict[str, Finding], at: datetime
) -> list[Finding]:
    """Findings that a scan has just seen, with their age and recurrences from `earlier`."""
    findings = {finding.id: finding for finding in seen}
    halves = _expected_halves(findings)
    result: dict[str, Finding] = {}
    for name in findings.keys() - halves.values():
        parts = [findings[name]]
        if name in halves:
            parts.append(findings[halves[name]])
        result |= {finding.id: finding for finding in _dated_together(parts, earlier, at)}
    return [result[name] for name in findings]


def _expected_halves(findings: Mapping[str, Finding]) -> dict[str, str]:
    """The id of each finding that policy has split, with that of its expected half."""
    addresses = {f.address for f in findings.values() if f.status is Status.EXPECTED}
    pairs = ((f.id, expected_half_id(f.id)) for f in findings.values() if f.address in addresses)
    return {whole: half for whole, half in pairs if half in findings}


def _dated_together(
    parts: Sequence[Finding], earlier: Mapping[str, Finding], at: datetime
) -> list[Finding]:
    """Date a finding and its expected half. The first keeps the records of both."""
    past: dict[str, ChangeRecord] = {}
    for part in reversed(parts):
        if part.id in earlier:
            past |= all_records(earlier[part.id])
    present = [
        [_continued(record, past.get(record.key), at) for record in records_of(part)]
        for part in parts
    ]
    live = {record.key: record for records in present for record in records}
    gone = [_ended(record, at) for key, record in past.items() if key not in live]
    gone.sort(key=lambda record: record.ended_at or at, reverse=True)
    just_gone = sum(record.ended_at == at for record in gone)
    whole = replace(parts[0], records=(*live.values(), *gone[: just_gone + _MOST_ENDED]))
    return [
        replace(with_records(part, records), last_seen=at)
        for part, records in zip((whole, *parts[1:]), present, strict=True)
    ]


def _continued(record: ChangeRecord, old: ChangeRecord | None, at: datetime) -> ChangeRecord:
    if old is None:
        return replace(record, first_seen=at, opened_at=at, value_since=at, recurrences=0)
    is_unmoved = old.is_live and old.value_hash == record.value_hash
    return replace(
        record,
        first_seen=old.first_seen,
        opened_at=old.opened_at if old.is_live else at,
        value_since=old.value_since if is_unmoved else at,
        ended_at=old.ended_at,
        recurrences=old.recurrences if old.is_live else old.recurrences + 1,
    )


def _ended(record: ChangeRecord, at: datetime) -> ChangeRecord:
    return replace(record, is_live=False, ended_at=at) if record.is_live else record


def _is_an_exposure(path: str) -> bool:
    return bool(path) and not is_access(path)


def graded_records(finding: Finding, config: Config) -> list[ChangeRecord]:
    records = records_of(finding)
    if len(records) == 1:
        return [replace(records[0], severity=finding.severity, category=finding.category)]
    graded = []
    is_exposed = any(_is_an_exposure(change.path) for change in finding.changes)
    for record, change in zip(records, changes_by_key(finding).values(), strict=True):
        if finding.kind is Kind.UNMANAGED:
            # An exposed resource is ranked by its exposures, so then nothing else has a rank.
            has_rank = _is_an_exposure(change.path) or not is_exposed
            severity = finding.severity if has_rank else None
            graded.append(replace(record, severity=severity, category=finding.category))
            continue
        alone = classify(replace(finding, changes=(change,)), config)
        # A policy that was edited since the scan raises nothing above what is shown.
        severity = min(alone.severity, finding.severity, key=lambda level: level.rank)
        graded.append(replace(record, severity=severity, category=alone.category))
    return graded
