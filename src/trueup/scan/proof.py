"""The one gate by which a scan resolves a finding. Not seeing a finding again proves nothing."""

from collections.abc import Iterable
from dataclasses import replace

from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.proof import Proof, Seen
from trueup.model.estate.cloud_object import may_be_equal, object_of
from trueup.ownership.index import ChildClaimIndex, ClaimIndex
from trueup.ownership.owners import child_query
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import targets

_ABOUT_THE_CODE = (Kind.UNAPPLIED, Kind.DELETED)


def proves(proof: Proof, earlier: Finding) -> bool:
    """Whether a look that did not raise this finding again saw it right, gone or declared."""
    if any(leaves_in_doubt(earlier) for leaves_in_doubt in proof.gaps):
        return False
    if earlier.id in proof.gone:
        return True
    if earlier.kind is Kind.UNMANAGED:
        return earlier.resource_type in proof.listed_types
    if earlier.child and earlier.resource_id in proof.children_read_on:
        return True
    at_address = proof.by_address.get(earlier.address or "")
    if earlier.kind in _ABOUT_THE_CODE and at_address is None:
        return proof.is_whole
    cloud_object = object_of(earlier)
    if cloud_object and earlier.kind not in _ABOUT_THE_CODE:
        return any(r.seen is not Seen.NOT_READ for r in proof.by_object.find(cloud_object))
    if at_address is None or not may_be_equal(at_address.account, earlier.account):
        return False
    return earlier.kind is Kind.UNAPPLIED or at_address.seen is not Seen.NOT_READ


def has_left(proof: Proof, earlier: Finding) -> bool:
    """Whether the finding's object is no longer in the code or the state that was read."""
    if not proof.is_whole or earlier.kind in (*_ABOUT_THE_CODE, Kind.UNMANAGED):
        return False
    cloud_object = object_of(earlier)
    if cloud_object is None:
        return earlier.address not in proof.by_address
    return not any(reading.is_held for reading in proof.by_object.find(cloud_object))


def with_reason_to_stay(proof: Proof, earlier: Finding) -> Finding:
    """Say why a finding that no scan will raise again is still there, and how to close it."""
    if has_left(proof, earlier):
        why = "No state holds this resource any more, and it is not known to be gone or put right."
    elif earlier.kind is Kind.UNMANAGED and proof.is_whole and not proves(proof, earlier):
        why = "Its type is no longer listed."
    else:
        return earlier
    return replace(earlier, note=f"{why} `trueup forget {earlier.id}` closes this unchecked.")


def declared_by(connection: Connection, just_read: Iterable[str]) -> list[Finding]:
    """Other targets' unmanaged and attached findings, on things that these targets now declare."""
    declared = []
    for target in just_read:
        near = findings.about_holdings(connection, target, Kind.UNMANAGED, Kind.ATTACHED)
        if unmanaged := [finding for finding in near if finding.kind is Kind.UNMANAGED]:
            declared += _owned_resources(connection, target, unmanaged)
        if attached := [f for f in near if f.kind is Kind.ATTACHED and f.workspace != target]:
            declared += _declared_children(connection, target, attached)
    return declared


def _owned_resources(
    connection: Connection, target: str, unmanaged: Iterable[Finding]
) -> list[Finding]:
    owners = ClaimIndex(targets.claims_of(connection, target))
    return [
        finding
        for finding in unmanaged
        if owners.of(
            finding.resource_type,
            filter(None, (finding.resource_id, finding.arn)),
            finding.account,
            finding.region,
        )
    ]


def _declared_children(
    connection: Connection, target: str, attached: Iterable[Finding]
) -> list[Finding]:
    claims = ChildClaimIndex(targets.children_declared_by(connection, target))
    return [
        finding
        for finding in attached
        if finding.child
        if claims.holder(child_query(finding.child, finding.account, finding.region))
    ]
