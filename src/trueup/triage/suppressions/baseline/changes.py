"""Accept findings into the baseline, take them out, and move it into the repository."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.model.access import Principal, UserAction
from trueup.model.clock import now
from trueup.model.drift.baseline import BaselineEntry, public_entry
from trueup.model.drift.change_records import covered_values, open_records, records_of, revision
from trueup.model.drift.decision import Decision, Verb, claim_of, finding_hash
from trueup.model.drift.finding import ChangeRecord, Finding, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.text import counted
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import audit, decisions, suppressions
from trueup.triage.bulk import BulkResult
from trueup.triage.decide import missing_sign_off, require_drift
from trueup.triage.inputs import checked_reason
from trueup.triage.suppressions import matcher
from trueup.triage.suppressions.apply_decisions import reapply_decisions
from trueup.triage.suppressions.baseline.entries import (
    FILE_NAME,
    EntryState,
    ListedEntry,
    listed_entries,
    read_entries,
    write_entries,
)


def accept(
    project: Project, caller: Principal, shown: Sequence[Finding], reason: str, *, in_file: bool
) -> BulkResult:
    """Baseline the findings as they were shown. One that has moved since is left open."""
    caller.require(UserAction.ACCEPT_BASELINE)
    who = caller.name
    reason = checked_reason(reason)
    result = BulkResult()
    with project.store.write() as connection:
        at = now()
        current = findings.by_ids(connection, [finding.id for finding in shown])
        entries = []
        for seen in shown:
            finding = current[seen.id]
            try:
                records = _acceptable(connection, project, finding, revision(seen), who)
            except TrueupError as error:
                result.refused.append((finding, str(error)))
                continue
            entries.append(_entry(finding, records, who, reason, at))
            said = (
                Verb.BASELINED,
                reason,
                FILE_NAME if in_file else "",
                None,
                finding_hash(finding),
            )
            decisions.record(
                connection, Decision(finding.id, at, who, *said, covered_values(records))
            )
        if ids := [entry.subject for entry in entries]:
            if in_file:
                pairs = ((entry, current[entry.subject]) for entry in entries)
                _add_to_file(
                    connection, project, [public_entry(BaselineEntry.of(e, f), f) for e, f in pairs]
                )
            else:
                suppressions.replace_baseline(connection, ids, entries)
            _audit(connection, who, "accepted", reason, len(entries))
            result.done += reapply_decisions(connection, project, [current[name] for name in ids])
    return result


def remove(
    project: Project, caller: Principal, ids: Collection[str], reason: str, *, in_file: bool
) -> list[ListedEntry]:
    """Take entries out, which opens their drift again. Only `in_file` may the file be edited."""
    caller.require(UserAction.SHRINK_BASELINE)
    who = caller.name
    reason = checked_reason(reason, required=False)
    with project.store.write() as connection:
        chosen = [row for row in listed_entries(connection, project.root) if row.entry.id in ids]
        if not in_file and any(row.in_file for row in chosen):
            raise RefusedError(f"it is kept in {FILE_NAME}; remove it in the repository")
        _shrink(connection, project, [replace(row, live={}) for row in chosen])
        drift = findings.by_ids(connection, [row.finding.id for row in chosen])
        for finding in drift.values():
            decisions.record(connection, Decision(finding.id, now(), who, Verb.UNBASELINED, reason))
        if chosen:
            _audit(connection, who, "removed", reason, len(chosen))
        reapply_decisions(connection, project, list(drift.values()))
    return chosen


def prune(project: Project, caller: Principal, *, in_file: bool) -> list[ListedEntry]:
    """Drop what a scan has seen fixed or changed, so that no store covers it if it returns.

    A changed entry goes whole, as its finding is open again. One that has only lost a part keeps
    the rest. It also rewrites the entries of the file that an earlier version made from secrets.
    """
    caller.require(UserAction.SHRINK_BASELINE)
    with project.store.write() as connection:
        outdated = [
            row
            for row in listed_entries(connection, project.root)
            if (row.is_prunable and (in_file or not row.in_file))
            or (in_file and row.in_file and row.for_the_file() != row.entry)
        ]
        if outdated:
            checked = [row for row in outdated if row.state is not EntryState.UNCHECKED]
            left = [replace(r, live={}) if r.state is EntryState.CHANGED else r for r in checked]
            _shrink(connection, project, left)
            if any(row.in_file for row in outdated):
                _add_to_file(connection, project, [])
            _audit(connection, caller.name, "pruned", "", len(outdated))
            changed = [row.finding for row in checked if row.state is EntryState.CHANGED]
            reapply_decisions(connection, project, changed)
    return outdated


def export(project: Project, caller: Principal) -> int:
    """Move the entries that the store keeps into the repository's file. Returns their number."""
    caller.require(UserAction.ACCEPT_BASELINE)
    with project.store.write() as connection:
        rows = [row for row in listed_entries(connection, project.root) if not row.in_file]
        if rows:
            entries = [row.for_the_file() for row in rows]
            _add_to_file(connection, project, [entry for entry in entries if entry.covered])
            suppressions.replace_baseline(connection, [entry.id for entry in entries])
            _audit(connection, caller.name, "exported", "", len(rows))
    return len(rows)


def _entry(
    finding: Finding, records: Sequence[ChangeRecord], who: str, reason: str, at: datetime
) -> Suppression:
    # Once exported, it meets stores that first saw the same values at other times.
    covered = {
        key: replace(seen, opened_at=None, value_since=None)
        for key, seen in covered_values(records).items()
    }
    return Suppression(
        kind=SuppressionKind.BASELINE,
        who=who,
        reason=reason,
        created_at=at,
        subject=finding.id,
        resources=(claim_of(finding),),
        covered=covered,
    )


def _acceptable(
    connection: Connection, project: Project, finding: Finding, shown: str, who: str
) -> list[ChangeRecord]:
    """The changes that the finding's entry is to cover: the open ones, and those it has."""
    require_drift(finding)
    matcher.require_unchanged(finding, [shown])
    if finding.status in (Status.EXPECTED, Status.BASELINED):
        raise TrueupError(f"{finding.id} is {finding.status} already")
    records = records_of(finding)
    new = open_records(records)
    if missing := missing_sign_off(connection, project, finding, who, new):
        raise RefusedError(missing)
    return [record for record in records if record in new or record.status is Status.BASELINED]


def _add_to_file(
    connection: Connection, project: Project, entries: Sequence[BaselineEntry]
) -> None:
    filed = [row.for_the_file() for row in listed_entries(connection, project.root) if row.in_file]
    write_entries(project.root, {entry.id: entry for entry in (*filed, *entries)}.values())
    suppressions.replace_baseline(connection, [entry.id for entry in entries])


def _shrink(connection: Connection, project: Project, rows: Sequence[ListedEntry]) -> None:
    """Leave each entry only what is still there, and drop one that has nothing."""
    stored = [row.narrowed() for row in rows if not row.in_file]
    left = [entry.as_suppression() for entry in stored if entry.covered]
    suppressions.replace_baseline(connection, [entry.id for entry in stored], left)
    if filed := {r.entry.id: public_entry(r.narrowed(), r.finding) for r in rows if r.in_file}:
        entries = (filed.get(entry.id, entry) for entry in read_entries(project.root))
        write_entries(project.root, (entry for entry in entries if entry.covered))


def _audit(connection: Connection, who: str, outcome: str, reason: str, number: int) -> None:
    detail = {"detail": counted(number, "finding")}
    audit.append(connection, audit.AuditEntry(who, "baseline", outcome, "baseline", reason, detail))
