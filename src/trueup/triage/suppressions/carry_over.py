"""Keep decisions in force when a value has not moved, but its hash or its key has.

A value is masked in another way after an upgrade, or when trueup.yaml names another secret
attribute. And what a state alone showed as a child may be an element of an attribute once the code
is at hand. `carry_over` gives the store's records the new hashes and keys, before a scan compares
its findings with them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from trueup.aws.children.keys import child_added_by
from trueup.model.drift.change_records import all_records
from trueup.model.drift.decision import changes_by_key, value_hash
from trueup.model.drift.finding import ON_VALUES, Change, ChangeRecord, Finding, Kind, SeenValue
from trueup.model.secrets.former_hashes import aliases, former_hash
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import decisions, suppressions
from trueup.triage.suppressions.exception_states import label_of


@dataclass(slots=True)
class _Renames:
    """For one finding: each stored record, by its old key, under its new key, path and hash."""

    records: dict[str, ChangeRecord] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)

    def of_hashes(self, hashes: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.hashes.get(value, value) for value in hashes)

    def of_covered(self, covered: Mapping[str, SeenValue]) -> dict[str, SeenValue]:
        renamed = {}
        for key, seen in covered.items():
            if new := self.records.get(key):
                key = new.key
                seen = replace(
                    seen,
                    path=new.path,
                    value_hash=self.hashes.get(seen.value_hash, seen.value_hash),
                )
            elif key in self.hashes:  # the oldest exceptions know a change only by its hash
                key = self.hashes[key]
                seen = replace(seen, value_hash=key)
            renamed[key] = seen
        return renamed


def carry_over(
    connection: Connection, fresh: Mapping[str, Finding], at: datetime
) -> dict[str, Finding]:
    """Runs in the scan's write transaction. Gives `fresh`, whose changes keep their old hashes."""
    result = dict(fresh)
    no_children = [name for name, finding in fresh.items() if finding.kind in ON_VALUES]
    once_children = findings.of_kind(connection, Kind.ATTACHED, no_children)
    for name, stored in (findings.with_masks(connection, fresh) | once_children).items():
        result[name] = _carried(connection, stored, fresh[name], at)
    return result


def _carried(connection: Connection, stored: Finding, fresh: Finding, at: datetime) -> Finding:
    before = changes_by_key(stored)
    now = changes_by_key(fresh)
    renames = _Renames()
    for key, old in _earlier_records(stored, now).items():
        change = now[key]
        inherited = before[old.key].former_hashes if old.key in before else ()
        if (old.key, old.value_hash) != (key, value_hash(change)):
            inherited += (
                former_hash(old.value_hash),
            )  # for the baseline file, which a scan cannot edit
            new = replace(
                old, key=key, path=change.path, value_hash=value_hash(change), masked=change.masked
            )
            renames.records[old.key] = new
            renames.hashes[old.value_hash] = new.value_hash
            renames.paths[old.path] = new.path
        now[key] = replace(change, former_hashes=tuple(sorted({*change.former_hashes, *inherited})))
    fresh = replace(fresh, changes=tuple(now.values())[: len(fresh.changes)])
    if renames.records:
        _rename_decisions(connection, stored, fresh, renames, at)
        changes = [
            now[renames.records[key].key] if key in renames.records else change
            for key, change in list(before.items())[: len(stored.changes)]
        ]
        records = [renames.records.get(key, record) for key, record in all_records(stored).items()]
        renamed = replace(stored, child=fresh.child, changes=tuple(changes), records=tuple(records))
        findings.save(connection, [renamed], at)
    return fresh


def _earlier_records(stored: Finding, now: Mapping[str, Change]) -> dict[str, ChangeRecord]:
    """By the key of each fresh change, the stored record of the same value."""
    records = all_records(stored)
    found = {
        key: records.pop(key)
        for key, change in now.items()
        if key in records and records[key].value_hash == value_hash(change)
    }
    if len(found) == len(now):
        return found
    by_hash = {former_hash(record.value_hash): key for key, record in records.items()}
    by_seal = {
        (change.path, former_hash(change.secret_hash)): key
        for key, change in changes_by_key(stored).items()
        if change.secret_hash and change.live is not None
    }
    for key, change in now.items():
        if key not in found:
            keys = (
                by_hash.get(a) or by_seal.get((change.path, a))
                for a in sorted(aliases(_as_stored(stored, change)))
            )
            if old_key := next((k for k in keys if k in records), None):
                found[key] = records.pop(old_key)
    return found


def _as_stored(stored: Finding, change: Change) -> Change:
    """A child's value has more than its element does, such as a rule's direction."""
    child = stored.child and child_added_by(stored.resource_type, change)
    return replace(change, live=child.value) if child else change


def _rename_decisions(
    connection: Connection, stored: Finding, fresh: Finding, renames: _Renames, at: datetime
) -> None:
    decisions.change_covered(connection, stored.id, renames.of_covered)
    labels = {value_hash(change): label_of(fresh, change) for change in fresh.changes}
    for old in suppressions.bearing_on(connection, [stored.id], at):
        if old.is_on(stored):
            hashes = renames.of_hashes(old.labels)
            relabelled = zip(hashes, old.labels.values(), strict=True)
            renamed = replace(
                old,
                attribute=renames.paths.get(old.attribute, old.attribute),
                covered=renames.of_covered(old.covered),
                labels={new: labels.get(new, label) for new, label in relabelled},
                ruled_out=renames.of_hashes(old.ruled_out),
            )
            suppressions.save(connection, renamed)
