"""A resource's differences, after its three sides are brought into one shape."""

from dataclasses import replace
from typing import Any

from trueup.aws.children.keys import element_keys, with_single_rules
from trueup.diff.compare import Difference, compare
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, has_unknown, with_unknown
from trueup.diff.spelling import spelled_alike, with_empty_spelled_out
from trueup.model.finding import Change
from trueup.model.secrets.known import KnownSecrets
from trueup.policy.assess import assess
from trueup.policy.edit import Edit
from trueup.sources.terraform.plan.document import PlannedResource, Values


def shaped(resource: PlannedResource, values: Values | None) -> Values:
    """Put a resource's values into the shape in which they are compared.

    Rules have one source each, and `tags` holds the provider's default tags too.
    """
    values = with_empty_spelled_out(resource.type, values or {})
    shape = dict(with_single_rules(resource.type, values, resource.id or ""))
    if "tags_all" in shape:
        every = shape.pop("tags_all")
        own = shape.get("tags")
        if every is UNKNOWN or (isinstance(every, dict) and own is UNKNOWN):
            live = resource.live or {}
            every = _without(live.get("tags_all"), live.get("tags"))
        if own is not UNKNOWN:
            shape["tags"] = (every or {}) | (own or {})
    return shape


def _without(every: Any, own: Any) -> dict[str, Any]:
    return {key: value for key, value in (every or {}).items() if key not in (own or {})}


def declared_values(resource: PlannedResource) -> Values:
    return shaped(resource, with_unknown(resource.declared or {}, resource.unknown or {}))


def differences(resource: PlannedResource, declared: Values | None = None) -> list[Difference]:
    declared, recorded, live = spelled_alike(
        resource.type,
        declared_values(resource) if declared is None else declared,
        shaped(resource, resource.recorded),
        shaped(resource, resource.live),
    )
    return compare(declared, recorded, live, keys=element_keys(resource.type))


def assessed_change(
    resource: PlannedResource, difference: Difference, secrets: KnownSecrets, planned: bool = True
) -> Change:
    """Assess a difference while its whole resource is in sight, and then mask it."""
    change = masked(difference, resource.type, resource.marks, secrets)
    intended = difference.declared if planned else difference.recorded
    if has_unknown(intended):
        return change
    lists = (difference.lists[0 if planned else 1], difference.lists[2])
    edit = Edit(difference.steps, intended, difference.live, difference.element, *lists)
    values = with_empty_spelled_out(resource.type, resource.values)
    return replace(change, assessment=assess(resource.type, values, edit))


def subtle_differences(resource: PlannedResource) -> list[Difference]:
    """Why a plan updates a resource in which nothing else differs: an order, or a tag's home."""
    sides = (side or {} for side in (resource.declared, resource.recorded, resource.live))
    declared, recorded, live = spelled_alike(resource.type, *sides)
    tags = [{"tags": side.get("tags")} for side in (declared, recorded, live)]
    reordered = [
        Difference((name,), value, recorded.get(name), live[name], names=(name,))
        for name, value in declared.items()
        if isinstance(value, list) and len(value) > 1 and live.get(name) not in (None, value)
    ]
    return compare(tags[0], tags[1], tags[2]) or [
        replace(d, declared=_numbered(d.declared), recorded=_numbered(d.recorded), live=in_order)
        for d in reordered
        if (in_order := _numbered(d.live))
    ]


def _numbered(items: Any) -> Any:
    return {str(place): item for place, item in enumerate(items or (), 1)}
