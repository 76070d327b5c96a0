"""Outside AWS, `attached_in_mirrors` finds children that show in an attribute of their parent."""

from collections.abc import Iterator
from typing import Any

from trueup.aws.children.keys import EVERY_KEY
from trueup.diff.compare import Difference
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child, Kind
from trueup.model.estate.workspace import ChildClaim
from trueup.model.patterns import fits_type
from trueup.providers import provider_of
from trueup.providers.traits import Mirror
from trueup.sources.children.parents import Candidate, ChildQuery
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource

_NOTE = "No plan will remove it. Delete it in the cloud, or declare it as {} and import it."


def mirror_claims(target: str, resource: PlannedResource) -> Iterator[ChildClaim]:
    """Say which child of which parent a standalone resource is."""
    values = resource.live or resource.recorded or {}
    for mirror in provider_of(resource.type).mirrors:
        if mirror.child == resource.type and values.get(mirror.link):
            key = _key(mirror, values) if mirror.key else EVERY_KEY
            parent = _parent_named_by(mirror, values)
            yield ChildClaim(target, resource.address, mirror.child, parent, key, None)


def mirror_query(resource: PlannedResource, difference: Difference) -> ChildQuery | None:
    """The standalone resource that would explain a difference which no plan acts on."""
    mirror = _mirror_of(resource, difference.attribute)
    if mirror is None:
        return None
    key = _key(mirror, difference.live or difference.recorded) if mirror.key else EVERY_KEY
    return ChildQuery((mirror.child,), (_own_name(mirror, resource),), key, None)


def is_judged_by_child(evidence: WorkspaceEvidence, resource: PlannedResource, name: str) -> bool:
    """Whether the parent's own code leaves an attribute's children to others."""
    mirror = _mirror_of(resource, name)
    if not (mirror and mirror.finds_attached) or resource.action not in ("no-op", "update"):
        return False
    if (resource.declared or {}).get(name) != (resource.live or {}).get(name):
        return False
    sets = evidence.sets(resource, (name,))
    return sets is False or (sets is None and evidence.code is None)


def attached_in_mirrors(evidence: WorkspaceEvidence, claims: list[ChildClaim]) -> list[Candidate]:
    with_standalones = {(claim.family, claim.parent) for claim in claims}
    return [
        candidate
        for resource in evidence.plan.by_address.values()
        for mirror in provider_of(resource.type).mirrors
        if mirror.parent == resource.type
        and is_judged_by_child(evidence, resource, mirror.attribute)
        for candidate in _attached(evidence, resource, mirror, with_standalones)
    ]


def _attached(
    evidence: WorkspaceEvidence,
    resource: PlannedResource,
    mirror: Mirror,
    with_standalones: set[tuple[str, str]],
) -> Iterator[Candidate]:
    parent = _own_name(mirror, resource)
    names = (mirror.attribute,)
    doubtful: set[str] = set()
    if evidence.code is None and (mirror.child, parent) not in with_standalones:
        # A saved plan does not show `dynamic` blocks, so an old child may well be declared.
        doubtful = {_key(mirror, i) for i in as_list((resource.recorded or {}).get(names[0]))}
        doubtful -= {f.child.key for f in evidence.earlier.get(resource.address, ()) if f.child}
    for item in as_list((resource.live or {}).get(mirror.attribute)):
        key = _key(mirror, item)
        if key in doubtful or (mirror.made_by_platform and fits_type(mirror.made_by_platform, key)):
            continue
        difference = Difference(names, None, None, item, element=True, names=names)
        change = evidence.change(resource, difference, planned=False)
        label = f"{mirror.attribute.replace('_', ' ')} {key}"
        yield Candidate(
            evidence.about(resource),
            Kind.ATTACHED,
            change,
            summary=f"{label}; no code declares this",
            note=_NOTE.format(mirror.child),
            child=Child(mirror.child, parent, key, mirror.attribute, change.live, label),
            unless=ChildQuery((mirror.child,), (parent,), key, None),
        )


def _mirror_of(resource: PlannedResource, attribute: str) -> Mirror | None:
    mirrors = provider_of(resource.type).mirrors
    return next((m for m in mirrors if (m.parent, m.attribute) == (resource.type, attribute)), None)


def _key(mirror: Mirror, item: Any) -> str:
    return str(item.get(mirror.key) if isinstance(item, dict) else item).lower()


def _own_name(mirror: Mirror, parent: PlannedResource) -> str:
    return str(parent.values.get(mirror.linked_to)).lower()


def _parent_named_by(mirror: Mirror, values: dict[str, Any]) -> str:
    link = str(values[mirror.link]).lower()
    if mirror.link == "id":  # the parent's id, then the kind of child, then its name
        return link.rsplit("/", 2)[0]
    return link.rpartition("/")[2] if mirror.linked_to == "name" else link
