"""A digest of the children that no bulk call shows, for each resource that has any."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from trueup.aws.children.reads import ChildReader, ParentsWithChild
from trueup.aws.inventory.lister import canonical_text
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import families_of
from trueup.model.drift.finding import Risk
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import Claim
from trueup.sources.workspaces.quick.cloud_fingerprint import short_digest
from trueup.sources.workspaces.quick.held import HeldResource

_WORST_FIRST = tuple(Risk)


@dataclass(frozen=True, slots=True)
class ChildFingerprint:
    digests: dict[str, str]  # by the parent's address
    left_out: frozenset[str]  # the parents that have a family which was not read


def child_fingerprint(
    reader: ChildReader, held: Mapping[str, HeldResource], places: set[Place], limit: int
) -> ChildFingerprint:
    """A plan that follows is given the same answers, so both show one moment."""
    accounts = {place.account for place in places}
    only = accounts.pop() if len(accounts) == 1 else None
    parents = (
        Claim(
            "", address, parent.type, parent.id, parent.arn, parent.account or only, parent.region
        )
        for address, parent in held.items()
    )
    chosen, left_out = families_within(limit, held)
    read = reader.read(parents, (), lambda _, family: family.name in chosen, ParentsWithChild({}))
    marks = defaultdict(list)
    for parent, child in read.found:
        marks[parent.address].append(
            f"{child.family} {child.key} {canonical_text(child.value, ())}"
        )
    for parent, family in read.built_in:
        marks[parent.address].append(f"{family} by AWS")
    for family, reasons in read.unread.items():
        for address in reasons:
            marks[address].append(f"{family} unread")
    digests = {address: short_digest(sorted(found)) for address, found in marks.items()}
    return ChildFingerprint(digests, left_out)


def families_within(
    limit: int, held: Mapping[str, HeldResource]
) -> tuple[set[str], frozenset[str]]:
    """The families to read, the most dangerous first, and the parents of those that do not fit.

    A family costs one read for each parent, and is read on all of them or on none.
    """
    families: dict[str, ChildFamily] = {}
    parents = defaultdict(list)
    for address, resource in held.items():
        for family in families_of(resource.type):
            if not (family.in_bulk_read or family.shown_in):
                families[family.name] = family
                parents[family.name].append(address)

    def urgency(name: str) -> tuple[int, int, str]:
        return _WORST_FIRST.index(families[name].worst_risk), len(parents[name]), name

    chosen: set[str] = set()
    left_out: set[str] = set()
    for name in sorted(families, key=urgency):
        if len(parents[name]) <= limit:
            limit -= len(parents[name])
            chosen.add(name)
        else:
            left_out.update(parents[name])
    return chosen, frozenset(left_out)
