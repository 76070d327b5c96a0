"""A digest of each resource that a scan read. The next quick scan compares its own with these."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from trueup.aws.inventory.lister import canonical_text
from trueup.diff.exact import shape
from trueup.diff.noise import Noise, volatile_names
from trueup.diff.normalise import document
from trueup.model.drift.finding import Kind
from trueup.model.secrets.hashing import compact_keyed_hash
from trueup.model.secrets.known import strings_in
from trueup.sources.children.candidates import BUILT_IN
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.resources import ClassifiedPlan
from trueup.sources.workspaces.quick.fingerprint import CloudDigest, HeldResource
from trueup.terraform.plan.document import Values

# These differences between state and cloud do not show in what other resources are given.
_HARMLESS = {noise.rule for noise in (Noise.EQUIVALENT, Noise.CHILD, Noise.ECHO, Noise.AWS_TAG)}
_HARMLESS |= {BUILT_IN}


class PlanReading(NamedTuple):
    values: int  # from `values_digest`
    is_settled: bool  # code, state and cloud agree, so its state can stand in for the cloud


class LastReading(NamedTuple):
    digest: str  # from the bulk calls; empty if the resource must be read again
    values: int
    is_settled: bool
    at: datetime


NOT_READ = PlanReading(-1, is_settled=False)  # so the next quick scan tries again


def values_digest(resource_type: str, live: Values | None) -> int:
    """The same whether a plan or the provider alone has read it. Keyed, since it holds secrets."""
    steady = dict(live or {})
    # A version that moves by itself may be the only sign that a value was overwritten.
    for name in volatile_names(resource_type, live):
        if not name.startswith("version"):
            steady.pop(name, None)
    # `shape` counts order and empty blocks, and leaves out policies and empty tags.
    documents = filter(None, map(document, strings_in(steady)))
    policies = sorted(canonical_text(found, ()) for found in documents)
    tags = sorted(steady.get("tags_all") or ())
    return int(compact_keyed_hash(repr((live is None, shape(steady), policies, tags))), 16)


def plan_readings(
    evidence: WorkspaceEvidence, classified: ClassifiedPlan
) -> dict[str, PlanReading]:
    unsettled = {v.about.address for v in classified.verdicts if v.kind is not Kind.ATTACHED}
    unsettled |= {
        dropped.address for dropped in classified.dropped if dropped.rule not in _HARMLESS
    }
    return {
        address: PlanReading(
            values_digest(resource.type, resource.live),
            is_settled=resource.action == "no-op" and address not in unsettled,
        )
        for address, resource in evidence.plan.by_address.items()
    }


def confirmed_readings(
    read: Mapping[str, PlanReading],
    held: Mapping[str, HeldResource],
    before: Mapping[str, CloudDigest],
    after: Mapping[str, CloudDigest],
    earlier: Mapping[str, LastReading],
    at: datetime,
) -> dict[str, LastReading]:
    """Pair what a plan read with the digests that were taken before and after it.

    A digest stands for a reading only if both show the same moment. Where something may have
    changed in between, perhaps to change back, none is kept, and the next scan reads it again.
    """
    doubted = {
        address
        for address, reading in read.items()
        if reading == NOT_READ
        or before[address] != after[address]
        or _disagree(before[address], reading, earlier.get(address))
    }
    doubted |= _children_of(doubted, held)
    return {
        address: LastReading("" if address in doubted else before[address].digest, *reading, at)
        for address, reading in read.items()
    }


def _disagree(now: CloudDigest, reading: PlanReading, last: LastReading | None) -> bool:
    """Whether only one of the bulk calls and the plan saw a change."""
    if not (last and last.digest and now.is_own):
        return False
    if now.digest == last.digest:
        return now.is_whole and reading.values != last.values
    return reading.values == last.values


def _children_of(parents: Collection[str], held: Mapping[str, HeldResource]) -> set[str]:
    ids = {held[address].id for address in parents}
    return {
        address
        for address, resource in held.items()
        if any(name in ids for _, name in resource.parents)
    }
