"""Ask AWS whether the objects that have left a state or stack still exist."""

from collections.abc import Sequence
from dataclasses import replace

from trueup.aws.client import AwsError
from trueup.aws.inventory.lister import Lister
from trueup.aws.services import LISTINGS, terraform_type
from trueup.model.drift.finding import Finding
from trueup.model.estate.cloud_object import object_of
from trueup.project import Project
from trueup.scan.proof import has_left
from trueup.sources.observation import Observation
from trueup.store.drift import findings


def with_departed(
    project: Project, lister: Lister, observations: Sequence[Observation]
) -> list[Observation]:
    """Add to each proof those that are gone. A state cannot tell a destroy from a `state rm`."""
    proofs = {o.coverage.target: o.proof for o in observations if o.proof.is_whole}
    raised = {finding.id for observation in observations for finding in observation.findings}
    with project.store.read() as connection:
        unseen = findings.by_ids(connection, findings.unresolved_ids(connection, proofs) - raised)
    gone = set()
    for finding in unseen.values():
        proof = proofs[finding.workspace]
        was_read = bool(proof.by_object.find(object_of(finding)))
        if has_left(proof, finding) and not was_read and _is_gone(lister, finding):
            gone.add(finding.id)
    return [replace(seen, proof=replace(seen.proof, gone=frozenset(gone))) for seen in observations]


def _is_gone(lister: Lister, finding: Finding) -> bool:
    resource_type = terraform_type(finding.resource_type)
    listing = LISTINGS.get(resource_type)
    names = {name for name in (finding.resource_id, finding.arn) if name}
    if not (listing and names and finding.account and (listing.is_global or finding.region)):
        return False
    region = None if listing.is_global else finding.region
    try:
        items = lister.items(finding.account, region, resource_type)
    except AwsError:
        return False
    return all(names.isdisjoint(item.keys) for item in items)
