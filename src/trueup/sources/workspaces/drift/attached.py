"""`attached_children` finds the children on a plan's parents, and the claims that explain them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from trueup.aws.children.keys import EVERY_KEY, SHOWN, declared_children, live_children
from trueup.aws.services import TYPES
from trueup.diff.normalise import document, same
from trueup.model.drift.finding import Child
from trueup.model.estate.workspace import ChildClaim
from trueup.ownership.index import ChildClaimIndex
from trueup.ownership.owners import child_query
from trueup.ownership.unapplied import AGREED, declared_values
from trueup.sources.children.candidates import NO_PLAN_REMOVES_IT, attached_to
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource

_OUT_OF_SIGHT = "This plan does not declare it; other workspaces are out of sight."
_LINKS = ("id", "_arn", "_name", "_url", "_identifier", "bucket", "instance", "arn")
_NEVER_DYNAMIC = ("policy", "managed_policy_arns")


@cache
def _echoed_types() -> frozenset[str]:
    return frozenset(t for row in TYPES.values() for types in row.echoes.values() for t in types)


def standalone_claims(target: str, resource: PlannedResource) -> Iterator[ChildClaim]:
    """List the children that a standalone resource declares.

    A child that the state holds is accounted for, also if it drifted or waits to be destroyed.
    One that only the code has so far is accounted for only while the values agree.
    """

    def claim(family: str, parent: str, key: str, unapplied: str | None = None) -> ChildClaim:
        where = (resource.account, resource.region)
        return ChildClaim(target, resource.address, family, parent, key, *where, unapplied)

    live = declared_children(resource.type, resource.live) if resource.live else []
    if not resource.importing:
        yield from (claim(child.family, child.parent, child.key) for child in live)
    elif _imports_as_it_is(resource):
        yield from (claim(child.family, child.parent, child.key, AGREED) for child in live)
    if resource.declared and resource.declared != resource.live:
        for child in declared_children(resource.type, resource.declared):
            values = declared_values(child, resource.type, resource.declared)
            if values is not None and (resource.importing or child not in live):
                yield claim(child.family, child.parent, child.key, values)
    yield from echo_claims(target, resource)


def echo_claims(target: str, resource: PlannedResource) -> Iterator[ChildClaim]:
    """For a resource that its parent repeats in an attribute, as a bucket does its versioning."""
    if resource.type in _echoed_types() and resource.live:
        links = {v for k, v in resource.live.items() if isinstance(v, str) and k.endswith(_LINKS)}
        where = (resource.account, resource.region)
        for parent in sorted(links - {""}):
            yield ChildClaim(target, resource.address, resource.type, parent, EVERY_KEY, *where)


def _imports_as_it_is(resource: PlannedResource) -> bool:
    """A provider's default tags, or a value that it does not read back, change nothing live."""
    live = resource.live or {}
    return resource.declared is not None and all(
        same(value, live.get(name))
        for name, value in resource.declared.items()
        if name not in ("tags", "tags_all") and live.get(name) is not None
    )


def attached_children(
    evidence: WorkspaceEvidence, standalone: Sequence[ChildClaim]
) -> tuple[list[ChildClaim], list[Candidate]]:
    """The claims of parents on their inline children, and a candidate for each other child."""
    applied = ChildClaimIndex(claim for claim in standalone if claim.unapplied is None)
    families: dict[str, set[str]] = {}
    for claim in standalone:
        families.setdefault(claim.parent, set()).add(claim.family)
    claims = []
    candidates = []
    for resource in evidence.plan.by_address.values():
        if resource.type not in SHOWN or not resource.live:
            continue
        inline, others = inline_children(evidence, resource)
        where = (resource.account, resource.region)
        claims += [
            ChildClaim(evidence.target, resource.address, c.family, c.parent, c.key, *where)
            for c in inline
        ]
        others = [child for child in others if not applied.holder(child_query(child, *where))]
        if others and evidence.code is None:
            others = plainly_attached(resource, others, families)
        candidates += [attached(evidence, resource, child) for child in others]
    return claims, candidates


def inline_children(
    evidence: WorkspaceEvidence, resource: PlannedResource
) -> tuple[list[Child], list[Child]]:
    """A parent's live children: those that its own block answers for, and the rest."""
    live = live_children(resource.type, resource.live or {})
    governed = {name for name in SHOWN[resource.type] if governs(evidence, resource, name)}
    return (
        [child for child in live if child.attribute in governed],
        [child for child in live if child.attribute not in governed],
    )


def governs(evidence: WorkspaceEvidence, resource: PlannedResource, name: str) -> bool:
    """Whether the parent's own block answers for the children in this attribute."""
    declared = (resource.declared or {}).get(name)
    live = (resource.live or {}).get(name)
    # A provider may plan to rewrite a document that it only spaces differently.
    differs = (document(declared) or declared) != (document(live) or live)
    if resource.action == "update" and declared is not None and differs:
        return True
    if resource.action == "delete":
        return True
    sets = evidence.sets(resource, (name,))
    if sets is None and name in evidence.doubts.get(resource.address, {}):
        # The probe began with none. If it still has none, the code declares none.
        probed = evidence.probe.by_address.get(resource.address) if evidence.probe else None
        return probed is None or bool(
            (probed.declared or {}).get(name) or (probed.unknown or {}).get(name) is True
        )
    return sets is not False and (sets is True or evidence.code is not None)


def plainly_attached(
    resource: PlannedResource, children: Iterable[Child], families: Mapping[str, set[str]]
) -> list[Child]:
    """Keep the children that a saved plan alone shows to be undeclared.

    A saved plan does not show `dynamic` blocks, so an old child may well be declared.
    """
    recorded = {c.key for c in live_children(resource.type, resource.recorded or {})}
    return [
        child
        for child in children
        if child.key not in recorded
        or child.attribute in _NEVER_DYNAMIC
        or child.family in families.get(child.parent, ())
    ]


def attached(evidence: WorkspaceEvidence, resource: PlannedResource, child: Child) -> Candidate:
    in_state = live_children(resource.type, resource.recorded or {})
    is_recorded = any((held.key, held.value) == (child.key, child.value) for held in in_state)
    child = replace(child, is_recorded=is_recorded)
    note = _OUT_OF_SIGHT if evidence.code is None else NO_PLAN_REMOVES_IT
    return attached_to(evidence.about(resource), child, partial(evidence.change, resource), note)
