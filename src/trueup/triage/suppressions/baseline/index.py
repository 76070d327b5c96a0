"""Which entry of the baseline is about a finding, and which of its changes that covers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.model.drift.baseline import BaselineEntry, public_values
from trueup.model.drift.change_records import all_records
from trueup.model.drift.decision import changes_by_key, seen_in
from trueup.model.drift.finding import ChangeRecord, Finding, SeenValue
from trueup.model.secrets.former_marks import aliases, former_mark_hash
from trueup.model.secrets.text import (
    MASK,
    has_name_hash,
    mask_address,
    mask_name,
    name_hash,
    with_bare_masks,
)
from trueup.triage.suppressions import decision_gate


class BaselineIndex:
    def __init__(self, entries: Iterable[BaselineEntry]) -> None:
        self._by_resource: dict[tuple[str | None, ...], list[BaselineEntry]] = defaultdict(list)
        self._by_id: dict[str, BaselineEntry] = {}
        for entry in entries:
            self._by_id[entry.id] = entry
            self._by_resource[resource_key(entry)].append(entry)

    def covering(
        self, finding: Finding, records: Sequence[ChangeRecord]
    ) -> dict[str, BaselineEntry]:
        """The entry that covers each record, by the record's key."""
        if not self._by_resource:
            return {}
        on_resource = self._by_resource.get(resource_key(finding), [])
        if not on_resource and (own := self._by_id.get(finding.id)) and is_about(own, finding):
            on_resource = [own]
        return {key: e for e in reversed(on_resource) for key in covered_by(e, finding, records)}


def covered_by(
    entry: BaselineEntry, finding: Finding, records: Sequence[ChangeRecord]
) -> dict[str, SeenValue]:
    """What the entry saw of each record that it covers, by the record's key."""
    found = {}
    others = []
    for record in records:
        seen = seen_in(entry.covered, record)
        if seen and seen.mark == record.mark:
            found[record.key] = seen
        else:
            others.append(record)
    if others:
        found |= _masked_alike(entry, finding, others)
    return {
        record.key: found[record.key]
        for record in records
        if decision_gate.covers_since(found.get(record.key), record, entry.at)
    }


def _masked_alike(
    entry: BaselineEntry, finding: Finding, records: Sequence[ChangeRecord]
) -> dict[str, SeenValue]:
    """The file cannot tell one secret from the next, so there the store's own history must."""
    public = public_values(finding)
    changes = changes_by_key(finding)
    by_alias = {former_mark_hash(seen.mark): seen for seen in entry.covered.values()}
    first_reading = _first_readings(finding, entry.at)
    found = {}
    for record in records:
        key, public_mark = public[record.key]
        seen = entry.covered.get(key)
        if seen is None or seen.mark != public_mark:
            known = sorted(aliases(changes[record.key]) & by_alias.keys())
            seen = by_alias[known[0]] if known else None
        settled_at = max(entry.at, first_reading.get(with_bare_masks(record.path), entry.at))
        if seen and (record.value_since or settled_at) <= settled_at:
            found[record.key] = replace(seen, mark=record.mark)
    return found


def _first_readings(finding: Finding, accepted_at: datetime) -> dict[str, datetime]:
    """When this store first saw each path drift, of the drift that an entry could be about."""
    first: dict[str, datetime] = {}
    for record in all_records(finding).values():
        if record.opened_at and (record.is_live or (record.ended_at or accepted_at) > accepted_at):
            path = with_bare_masks(record.path)
            first[path] = min(record.opened_at, first.get(path, record.opened_at))
    return first


def is_about(entry: BaselineEntry, finding: Finding) -> bool:
    """An entry may have in clear an id that has since been found to hold a secret."""
    if resource_key(entry) == resource_key(finding):
        return True
    if entry.id != finding.id or not has_name_hash(finding.resource_id or ""):
        return False
    was_masked = entry.resource_id is None or MASK[:-1] in entry.resource_id
    return was_masked or name_hash(str(entry.resource_id)) == name_hash(str(finding.resource_id))


def resource_key(about: Finding | BaselineEntry) -> tuple[str | None, ...]:
    """The cloud object where that is known: an id outlasts a rename in one store only."""
    name = about.resource_id and with_bare_masks(mask_name(about.resource_id))
    if about.account and name and MASK not in name:
        return about.resource_type, about.account, about.region, name
    address = with_bare_masks(mask_address(about.address or ""))
    if MASK in address:
        return about.workspace, address, about.kind, name
    return about.id, name
