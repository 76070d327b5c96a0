"""The baseline's entries, from the store and from trueup.baseline.json.

`listed_entries` gives each with whether it still holds. The file lets a job with an empty store
have a baseline too.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from trueup.model.drift.baseline import BaselineEntry, public_entry
from trueup.model.drift.change_records import all_records, records_of
from trueup.model.drift.decision import is_access
from trueup.model.drift.finding import Finding, Kind, SeenValue, Status, by_urgency
from trueup.model.drift.suppression import Suppression
from trueup.model.errors import TrueupError
from trueup.store.database import Connection
from trueup.store.drift import findings, search
from trueup.store.estate import targets
from trueup.store.triage import suppressions
from trueup.triage.suppressions.matcher import covered_by

FILE_NAME = "trueup.baseline.json"
_SCHEMA = 1
_LARGEST = 64 * 2**20
_ENTRY = TypeAdapter(BaselineEntry)


def read_entries(root: Path) -> tuple[BaselineEntry, ...]:
    file = root / FILE_NAME
    try:
        if file.stat().st_size > _LARGEST:
            raise TrueupError(f"{FILE_NAME} is larger than the limit of {_LARGEST // 2**20} MB")
        return _parsed(file.read_bytes())
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise TrueupError(f"{FILE_NAME} cannot be read: {error.strerror}") from None


def write_entries(root: Path, entries: Iterable[BaselineEntry]) -> None:
    """One entry a line, in a fixed order, so that a review shows just what came and went."""
    ordered = sorted(entries, key=lambda e: (e.workspace, e.address or e.resource_type, e.id))
    lines = ",\n".join(_ENTRY.dump_json(entry, exclude_none=True).decode() for entry in ordered)
    file = (root / FILE_NAME).resolve()
    staged = file.with_name(f".{file.name}.new")
    try:
        staged.write_text(f'{{"schema": {_SCHEMA}, "entries": [\n{lines}\n]}}\n', encoding="utf-8")
        staged.replace(file)
    except OSError as error:
        raise TrueupError(f"{FILE_NAME} cannot be written: {error.strerror}") from None


@lru_cache(maxsize=1)
def _parsed(content: bytes) -> tuple[BaselineEntry, ...]:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        cause = "an unresolved merge conflict" if "<<<<<<<" in error.doc else error.msg
        raise TrueupError(f"{FILE_NAME}:{error.lineno}: not JSON ({cause})") from None
    except (ValueError, RecursionError):
        raise TrueupError(f"{FILE_NAME} is not JSON in UTF-8; restore it from git") from None
    if not isinstance(document, dict) or not isinstance(document.get("entries"), list):
        raise TrueupError(f"{FILE_NAME} has no list of `entries`; restore it or delete it")
    if document.get("schema") != _SCHEMA:
        raise TrueupError(f"{FILE_NAME} should have `schema` {_SCHEMA}; a newer trueup may read it")
    return tuple(_entry(number, given) for number, given in enumerate(document["entries"], 1))


def _entry(number: int, given: object) -> BaselineEntry:
    try:
        entry = _ENTRY.validate_python(given)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "it"
        raise TrueupError(f"{FILE_NAME}: entry {number}: {field}: {fault['msg']}") from None
    if entry.at.tzinfo is None:
        raise TrueupError(f"{FILE_NAME}: entry {number}: at: the time should end in Z")
    return entry


class EntryState(StrEnum):
    IN_FORCE = "in force"
    CHANGED = "changed"  # the drift is no longer what was accepted, so it is open
    GONE = "gone"
    UNCHECKED = "not checked"


@dataclass(frozen=True, slots=True)
class ListedEntry:
    entry: BaselineEntry
    in_file: bool
    finding: Finding
    state: EntryState
    live: Mapping[str, SeenValue]  # the accepted changes that are still there, by their own keys

    @property
    def is_outdated(self) -> bool:
        """Whether some of what it accepted has gone or changed."""
        if self.state is EntryState.UNCHECKED:
            return False
        was_read = any(is_access(seen.path) for seen in self.entry.covered.values())
        live = [seen for seen in self.live.values() if was_read or not is_access(seen.path)]
        return len(live) < len(self.entry.covered)

    @property
    def is_prunable(self) -> bool:
        return self.is_outdated or self.state is EntryState.CHANGED

    def mentions(self, typed: str) -> bool:
        """Whether the text is in what a list shows of it, or a search of findings would find it."""
        finding = self.finding
        subject = finding.address or f"{finding.resource_type} {finding.resource_id}"
        shown = (finding.id, subject, finding.summary, self.entry.reason, self.entry.who)
        if typed.casefold() in " ".join(shown).casefold():
            return True
        return search.has_terms(finding, search.terms_in(typed))

    def narrowed(self) -> BaselineEntry:
        """The entry with only what is still there."""
        return replace(self.entry, covered=self.live)

    def for_the_file(self) -> BaselineEntry:
        """The entry with nothing in it that comes from a secret, as far as this store can tell."""
        if self.state is EntryState.UNCHECKED or (self.in_file and self.is_outdated):
            return self.entry.with_public_names()
        return public_entry(self.narrowed(), self.finding)


def listed_entries(connection: Connection, root: Path) -> list[ListedEntry]:
    """The most severe first."""
    filed = read_entries(root)
    stored = suppressions.baseline(connection)
    by_id = findings.by_ids(connection, [*(e.id for e in filed), *(s.subject for s in stored)])
    kept = [(entry, entry.as_suppression(), True) for entry in filed]
    kept += [(BaselineEntry.of(one, by_id.get(one.subject)), one, False) for one in stored]
    unknown = {e.resource_id for e, _, _ in kept if e.resource_id and e.id not in by_id}
    by_resource = defaultdict(list)
    for finding in findings.about_objects(connection, unknown, *Kind):
        by_resource[finding.resource_id].append(finding)
    complete_at = {name: target.complete_at for name, target in targets.known(connection).items()}
    listed = []
    for entry, suppression, in_file in kept:
        alike = (
            f
            for f in filter(suppression.is_on, by_resource[entry.resource_id])
            if all_records(f).keys() & entry.covered or covered_by(suppression, f, records_of(f))
        )
        if seen := by_id.get(entry.id) or next(alike, None):
            listed.append(_beside(entry, suppression, in_file, seen))
            continue
        checked_at = complete_at.get(entry.workspace)
        state = EntryState.GONE if checked_at and checked_at > entry.at else EntryState.UNCHECKED
        listed.append(ListedEntry(entry, in_file, entry.as_finding(), state, {}))
    return sorted(listed, key=lambda row: by_urgency(row.finding))


def _beside(
    entry: BaselineEntry, suppression: Suppression, in_file: bool, finding: Finding
) -> ListedEntry:
    if finding.status is Status.RESOLVED:
        return ListedEntry(entry, in_file, finding, EntryState.GONE, {})
    is_its_resource = suppression.is_on(finding)
    live = covered_by(suppression, finding, records_of(finding)) if is_its_resource else {}
    is_whole = live and finding.status is not Status.OPEN
    state = EntryState.IN_FORCE if is_whole else EntryState.CHANGED
    return ListedEntry(entry, in_file, finding, state, live)
