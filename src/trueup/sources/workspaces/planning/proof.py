"""Build the `Proof` of what a plan read, by which a scan resolves findings. Call `plan_proof`."""

from collections.abc import Callable, Iterable

from trueup.aws.children.keys import SHOWN, live_children
from trueup.diff.compare import is_restored
from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import shaped


def plan_proof(plan: Plan, was_read: Callable[[PlannedResource], bool], is_whole: bool) -> Proof:
    """`was_read` says whether the plan is known to have looked for a resource in the cloud."""
    proof = Proof(is_whole)
    uncompared = []
    for resource in plan.resources:
        if not (resource.live or resource.recorded) or not was_read(resource):
            seen = Seen.NOT_READ
        else:
            seen = Seen.GONE if resource.live is None else Seen.COMPARED
        address = None if resource.deposed else resource.address
        proof.add(address, Reading(seen, resource.cloud_object, resource.account))
        has_no_code = resource.declared is None or resource.action in ("delete", "forget")
        if resource.live and (has_no_code or plan.is_refresh_only):
            uncompared.append(resource)
    proof.gaps.append(not_put_right(uncompared))
    return proof


def not_put_right(resources: Iterable[PlannedResource]) -> Callable[[Finding], bool]:
    """The doubt about objects that were read with no code to compare them with."""
    resources = list(resources)
    by_object = ObjectIndex((resource.cloud_object, resource) for resource in resources)
    by_address = {resource.address: resource for resource in resources}

    def leaves_in_doubt(finding: Finding) -> bool:
        if finding.kind in (Kind.UNAPPLIED, Kind.DELETED):
            return False
        read = by_object.find(object_of(finding))
        if object_of(finding) is None and finding.address in by_address:
            read.append(by_address[str(finding.address)])
        return not all(_is_put_right(resource, finding) for resource in read)

    return leaves_in_doubt


def _is_put_right(resource: PlannedResource, finding: Finding) -> bool:
    if child := finding.child:
        shown = child.family in SHOWN.get(resource.type, {}).values()
        live = live_children(resource.type, resource.live or {})
        return shown and all((c.family, c.key) != (child.family, child.key) for c in live)
    values = shaped(resource, resource.live)
    return bool(finding.changes) and all(is_restored(values, c) for c in finding.changes)
