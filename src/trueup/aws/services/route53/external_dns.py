"""Find the records that external-dns keeps, by the TXT markers that it writes beside them.

A marker's name is the record's, with the record's type and the installation's `--txt-prefix` or
`--txt-suffix` worked in. The affix is not recorded anywhere, so a marker can have several readings.
An installation has one affix, so the reading counts whose affix explains most of its markers.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

_HERITAGE = "heritage=external-dns"
_OWNER = re.compile(r'external-dns/owner=([^,"]*)')
_TYPE = r"aaaa|a|cname|mx|naptr|ns|ptr|srv|txt"
_TYPE_AS_WORD = re.compile(rf"(?<![a-z0-9])({_TYPE})(?![a-z0-9])")
_ADDRESS_TYPES = ("a", "aaaa", "cname")
_WILDCARD_LABELS = ("wildcard", "star", "any", "all", "wc", "_")  # for --txt-wildcard-replacement


class Record(NamedTuple):
    name: str  # in lower case, with no final dot
    type: str  # in lower case
    set_identifier: str | None
    is_alias: bool
    values: tuple[str, ...]


class _Reading(NamedTuple):
    affix: str  # the marker's name with `@` for the record's, and without the type
    records: tuple[Record, ...]


def kept_records(records: Collection[Record]) -> set[Record]:
    """The markers, and the records that they mark."""
    markers = {record for record in records if _is_marker(record)}
    by_name = defaultdict(list)
    for record in records:
        if record not in markers:
            by_name[record.name].append(record)
    for name in [name for name in by_name if name.startswith("*.")]:
        for label in _WILDCARD_LABELS:
            by_name.setdefault(label + name[1:], by_name[name])
    by_owner = defaultdict(list)
    for marker in markers:
        owner = _OWNER.search(marker.values[0])
        by_owner[owner and owner[1]].append(list(_readings(marker, by_name)))
    return markers | {record for readings in by_owner.values() for record in _marked(readings)}


def _is_marker(record: Record) -> bool:
    """A value that is added to someone's own TXT record does not make that a marker."""
    is_text = record.type == "txt" and bool(record.values)
    return is_text and all(_HERITAGE in value for value in record.values)


def _marked(by_marker: list[list[_Reading]]) -> Iterator[Record]:
    votes = Counter(affix for readings in by_marker for affix in {r.affix for r in readings})

    def rank(affix: str) -> tuple[int, int, str]:
        return -votes[affix], len(affix), affix

    usual = min(votes, key=rank, default=None)
    for readings in filter(None, by_marker):
        best = min(readings, key=lambda reading: rank(reading.affix))
        # Clusters can share an owner id. An odd affix of one marker is likelier a stale marker.
        if best.affix == usual or votes[best.affix] > 1:
            yield from best.records


def _readings(marker: Record, by_name: Mapping[str, list[Record]]) -> Iterator[_Reading]:
    for name, affix in _splits(marker.name):
        alike = [r for r in by_name.get(name, ()) if r.set_identifier == marker.set_identifier]
        if alike:
            for kind, without_type in _types_in(affix):
                if records := tuple(_of_type(kind, alike)):
                    yield _Reading(without_type, records)


def _splits(marker: str) -> Iterator[tuple[str, str]]:
    """Each name that a marker may be about, with what is put around that name's first label."""
    for start in range(len(marker)):
        yield marker[start:], f"{marker[:start]}@"
    label = marker.partition(".")[0]
    lead = re.match(rf"(?:{_TYPE})-", label)
    dots = [index for index, sign in enumerate(marker) if sign == "."]
    for start in (0, lead.end()) if lead else (0,):
        for end in range(start + 1, len(label) + 1):
            for dot in dots:
                if dot > end:
                    yield marker[start:end] + marker[dot:], f"{marker[:start]}@{marker[end:dot]}"


def _types_in(affix: str) -> Iterator[tuple[str | None, str]]:
    """Each type that an affix may name, with the rest of it. None is the old form, with no type."""
    words = list(_TYPE_AS_WORD.finditer(affix))
    for word in words:
        before, after = affix[: word.start()], affix[word.end() :]
        yield word[1], before + (after[1:] if after.startswith("-@") else f"%{after}")
    for kind in _ADDRESS_TYPES:  # after a prefix that does not end in a separator
        if affix.endswith(f"{kind}-@") and not any(w.end() == len(affix) - 2 for w in words):
            yield kind, affix.removesuffix(f"{kind}-@") + "@"
    if all(word[1] == "txt" for word in words):
        yield None, affix


def _of_type(kind: str | None, records: Iterable[Record]) -> Iterator[Record]:
    """Older versions take an alias for a CNAME."""
    for record in records:
        is_as_cname = record.type == "cname" or (record.is_alias and record.type in _ADDRESS_TYPES)
        is_untyped = kind is None and record.type == "a"
        if record.type == kind or is_untyped or (kind in (None, "cname") and is_as_cname):
            yield record
