"""What a scan leaves of each resource that it read, for the next quick scan to compare with."""

import zlib
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from trueup.aws.inventory.lister import canonical_text
from trueup.diff.noise import Noise
from trueup.model.drift.finding import Kind
from trueup.sources.children.candidates import BUILT_IN
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.resources import ClassifiedPlan
from trueup.sources.workspaces.quick.fingerprint import CloudDigest, HeldResource

# These differences between state and cloud do not show in what other resources are given.
_HARMLESS = {noise.rule for noise in (Noise.EQUIVALENT, Noise.CHILD, Noise.ECHO, Noise.AWS_TAG)}
_HARMLESS |= {BUILT_IN}


class PlanReading(NamedTuple):
    values: int  # two bytes of a digest of its live values: too few to confirm a guess at a secret
    is_settled: bool  # code, state and cloud agree, so its state can stand in for the cloud


class LastReading(NamedTuple):
    digest: str  # from the bulk calls; empty if the resource must be read again
    values: int
    is_settled: bool
    at: datetime


def plan_readings(
    evidence: WorkspaceEvidence, classified: ClassifiedPlan
) -> dict[str, PlanReading]:
    unsettled = {v.about.address for v in classified.verdicts if v.kind is not Kind.ATTACHED}
    unsettled |= {
        dropped.address for dropped in classified.dropped if dropped.rule not in _HARMLESS
    }
    return {
        address: PlanReading(
            zlib.crc32(canonical_text(resource.live, ()).encode(errors="replace")) & 0xFFFF,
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
        if before[address] != after[address]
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
