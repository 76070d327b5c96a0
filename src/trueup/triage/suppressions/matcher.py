"""The one matcher: which changes of a finding a suppression covers.

A decision covers only what the person saw. `require_unchanged` holds it to that when it is made,
and `covers` whenever it is applied. A scan asks a `SuppressionIndex` about each finding.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.model.drift.baseline import public_values
from trueup.model.drift.change_records import all_records, revision
from trueup.model.drift.decision import changes_by_key, seen_in
from trueup.model.drift.finding import ChangeRecord, Finding, SeenValue
from trueup.model.drift.suppression import Suppression, SuppressionKind, place_of
from trueup.model.errors import RefusedError
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.model.secrets.former_hashes import aliases, former_hash
from trueup.model.secrets.text import with_bare_masks


class FindingChangedError(RefusedError):
    """The finding is no longer what the person was shown."""


def require_unchanged(finding: Finding, shown: Collection[str] | None) -> None:
    """Refuse unless the finding's revision is among those `shown`. None means that none was."""
    if shown is not None and revision(finding) not in shown:
        raise FindingChangedError(
            f"{finding.id} has changed since the preview or page that you saw; look again. "
            f"It is now {finding.severity}: {finding.summary}"
        )


def covers(seen: SeenValue | None, record: ChangeRecord, *, after_return: bool = False) -> bool:
    """Whether a decision that saw `seen` of an attribute or element covers it as it now is.

    It must have the same value and be no worse. Drift that went and came back is covered only
    `after_return`.
    """
    if seen is None or seen.value_hash != record.value_hash:
        return False
    if record.severity and record.is_worse_than(seen):
        return False
    # A secret that was replaced may have leaked, so its return is not what anyone accepted.
    if record.masked and seen.value_since not in (None, record.value_since):
        return False
    return after_return or record.is_same_occurrence(seen)


def covered_by(
    suppression: Suppression, finding: Finding, records: Sequence[ChangeRecord]
) -> dict[str, SeenValue]:
    """What the suppression saw of each of these records that it covers, by the record's key."""
    covered = suppression.covered
    # The oldest exceptions know a change only by its hash, and have that in place of its key.
    seen = {
        r.key: old for r in records if (old := seen_in(covered, r) or covered.get(r.value_hash))
    }
    is_baseline = suppression.kind is SuppressionKind.BASELINE
    if is_baseline:
        # Another store may have accepted it, so its ages and its hashes say nothing here.
        records = [r for r in records if _is_unmoved_since(r, suppression.created_at)]
        if others := [
            r for r in records if r.key not in seen or seen[r.key].value_hash != r.value_hash
        ]:
            seen |= _masked_alike(suppression, finding, others)
    after_return = is_baseline or suppression.kind is SuppressionKind.EXCEPTION
    return {
        record.key: seen.get(record.key, record)
        for record in records
        if covers(seen.get(record.key), record, after_return=after_return)
    }


class SuppressionIndex:
    def __init__(self, suppressions: Iterable[Suppression]) -> None:
        self._by_id: dict[str, Suppression] = {}
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_object: ObjectIndex[str] = ObjectIndex()
        for suppression in suppressions:
            self.put(suppression)

    def put(self, suppression: Suppression) -> None:
        """Add one, or replace the one that has its id."""
        self._by_id[suppression.id] = suppression
        self._by_place[suppression.workspace, suppression.subject].append(suppression.id)
        for claim in suppression.resources:
            self._by_place[place_of(claim)].append(suppression.id)
            self._by_object.add(object_of(claim), suppression.id)

    def on(self, finding: Finding) -> list[Suppression]:
        """Oldest first."""
        if not self._by_id:
            return []
        names = filter(None, (finding.id, finding.address, finding.resource_id, finding.arn))
        places = [(workspace, name) for name in names for workspace in ("", finding.workspace)]
        ids = [
            name for place in (*places, place_of(finding)) for name in self._by_place.get(place, ())
        ]
        ids += self._by_object.find(object_of(finding))
        found = (self._by_id[name] for name in dict.fromkeys(ids))
        return sorted((one for one in found if one.is_on(finding)), key=lambda one: one.created_at)


def latest_covering(
    suppressions: Sequence[Suppression], finding: Finding, records: Sequence[ChangeRecord]
) -> dict[str, dict[SuppressionKind, Suppression]]:
    """By each record's key, the latest of each kind that covers it. Give them oldest first."""
    found: dict[str, dict[SuppressionKind, Suppression]] = {record.key: {} for record in records}
    for suppression in suppressions:
        for key in covered_by(suppression, finding, records):
            found[key][suppression.kind] = suppression
    return found


def _is_unmoved_since(record: ChangeRecord, accepted_at: datetime) -> bool:
    if record.ended_at and record.ended_at > accepted_at:
        return False
    settled_at = max(accepted_at, record.opened_at or accepted_at)
    return not (record.masked and record.value_since and record.value_since > settled_at)


def _masked_alike(
    entry: Suppression, finding: Finding, records: Sequence[ChangeRecord]
) -> dict[str, SeenValue]:
    """The file cannot tell one secret from the next, so there the store's own history must."""
    public = public_values(finding)
    changes = changes_by_key(finding)
    by_alias = {former_hash(seen.value_hash): seen for seen in entry.covered.values()}
    first_reading = _first_readings(finding, entry.created_at)
    found = {}
    for record in records:
        key, public_hash = public[record.key]
        seen = entry.covered.get(key)
        if seen is None or seen.value_hash != public_hash:
            known = sorted(aliases(changes[record.key]) & by_alias.keys())
            seen = by_alias[known[0]] if known else None
        settled_at = max(
            entry.created_at, first_reading.get(with_bare_masks(record.path), entry.created_at)
        )
        if seen and (record.value_since or settled_at) <= settled_at:
            found[record.key] = replace(seen, value_hash=record.value_hash)
    return found


def _first_readings(finding: Finding, accepted_at: datetime) -> dict[str, datetime]:
    """When this store first saw each path drift, of the drift that an entry could be about."""
    first: dict[str, datetime] = {}
    for record in all_records(finding).values():
        if record.opened_at and (record.is_live or (record.ended_at or accepted_at) > accepted_at):
            path = with_bare_masks(record.path)
            first[path] = min(record.opened_at, first.get(path, record.opened_at))
    return first
