"""`read_children` asks AWS for the children that no plan shows, for each parent in a plan."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from trueup.aws.children.keys import declared_children
from trueup.aws.children.reads import ChildReader, ChildReadResult, ParentsWithChild
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import FAMILIES
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.sources.children.candidates import NO_PLAN_REMOVES_IT, attached_to, read_by_place
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.attached import governs
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import Plan

_VERSIONS = {name for name, family in FAMILIES.items() if family.version_unless}


def read_children(
    reader: ChildReader, evidence: WorkspaceEvidence, whole: Plan, seen: ParentsWithChild
) -> tuple[ChildReadResult, set[tuple[str, str]]]:
    """Also gives each address and family that the code itself answers for, and was not read.

    `whole` has the resources that a quick scan leaves out too, since they may declare children.
    """
    plan = evidence.plan
    left_to_code = set()

    def is_wanted(parent: Claim, family: ChildFamily) -> bool:
        if is_left_to_others(parent, family):
            return True
        left_to_code.add((parent.address, family.name))
        return False

    def is_left_to_others(parent: Claim, family: ChildFamily) -> bool:
        resource = plan.by_address[parent.address]
        if family.shown_in or any(evidence.ignore_over(resource, (n,)) for n in family.waived_by):
            return False
        if family.version_unless:
            return bool(resource.values.get(family.version_unless))
        # Where the parent's own block sets it, the plan compares it.
        return not (family.mirrored_in and governs(evidence, resource, family.mirrored_in))

    parents = (
        Claim(evidence.target, r.address, r.type, r.id, r.arn, r.account, r.region)
        for r in plan.by_address.values()
        if r.live and r.declared and r.id
    )
    read = read_by_place(reader, parents, _declared(evidence, whole), is_wanted, seen)
    return read, left_to_code


def candidates_in(read: ChildReadResult, evidence: WorkspaceEvidence) -> Iterator[Candidate]:
    for parent, child in read.found:
        resource = evidence.plan.by_address[parent.address]
        masked = partial(evidence.change, resource)
        yield attached_to(evidence.about(resource), child, masked, NO_PLAN_REMOVES_IT)


def _declared(evidence: WorkspaceEvidence, whole: Plan) -> Iterator[ChildClaim]:
    for claim in resources.child_claims(evidence.target, whole):
        resource = evidence.plan.by_address.get(claim.address)
        if claim.family not in _VERSIONS or resource is None:
            yield claim
            continue
        # A refresh takes any version into the state, so one that was reported stays reported.
        reported = {f.child.key for f in evidence.earlier.get(claim.address, ()) if f.child}
        for child in declared_children(resource.type, resource.recorded or resource.values):
            if child.key not in reported:
                yield replace(claim, family=child.family, parent=child.parent, key=child.key)
