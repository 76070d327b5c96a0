"""Compare the declared, recorded and live values of one resource.

`differences` first puts the three into one shape, since a provider may return a value in another
form than the code gave it. `assessed_change` turns a difference into a masked `Change`.
"""

from dataclasses import replace
from typing import Any

from trueup.aws.children.keys import element_keys, with_single_rules
from trueup.diff.compare import Difference, compare
from trueup.diff.exact import exact_differences
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, has_unknown, with_unknown
from trueup.diff.spelling import normalise_spelling, with_explicit_wildcards
from trueup.model.drift.finding import Change
from trueup.model.secrets.known import KnownSecrets
from trueup.policy.assess import assess
from trueup.policy.edit import Edit
from trueup.terraform.plan.document import PlannedResource, Values


def shaped(resource: PlannedResource, values: Values | None) -> Values:
    """Put a resource's values into the shape in which they are compared.

    Rules have one source each, and `tags` holds the provider's default tags too.
    """
    values = with_explicit_wildcards(resource.type, values or {})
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


def differences(
    resource: PlannedResource, declared: Values | None = None, *, with_subtle: bool = True
) -> list[Difference]:
    """`with_subtle` looks harder where nothing else explains why the plan updates the resource."""
    sides = normalise_spelling(
        resource.type,
        declared_values(resource) if declared is None else declared,
        shaped(resource, resource.recorded),
        shaped(resource, resource.live),
    )
    found = compare(sides[0], sides[1], sides[2], keys=element_keys(resource.type))
    if resource.action not in ("update", "replace"):
        return found
    exact = [d for d in exact_differences(*sides) if _is_meant(resource, d)]
    if with_subtle and resource.action == "update" and not any(d.planned for d in (*found, *exact)):
        exact = _only_cause(resource)
    return found + exact


def _is_meant(resource: PlannedResource, difference: Difference) -> bool:
    """Whether the provider itself tells the two sides of an exact difference apart."""
    if difference.attribute in element_keys(resource.type):  # their order is trueup's own
        return False
    if difference.strict and not difference.moved:  # a document comes back in the API's own form
        return False
    # A new object is planned without the blocks that the provider fills in.
    forces_it = any(path[:1] == [difference.attribute] for path in resource.replace_paths)
    return resource.action == "update" or forces_it


def _only_cause(resource: PlannedResource) -> list[Difference]:
    """Why a plan updates a resource in which nothing else differs."""
    as_planned = (with_unknown(resource.declared, resource.unknown), resource.recorded)
    raw = normalise_spelling(resource.type, *(side or {} for side in (*as_planned, resource.live)))
    # A tag that moved between `tags` and `default_tags`, or the order within one rule.
    declared, recorded, live = ({"tags": side.get("tags")} for side in raw)
    tags = compare(declared, recorded, live)
    exact = exact_differences(*raw, with_zeros=True)
    return tags or [d for d in exact if d.attribute not in ("tags", "tags_all")]


def assessed_change(
    resource: PlannedResource, difference: Difference, secrets: KnownSecrets, planned: bool = True
) -> Change:
    """Assess a difference while its whole resource is in sight, and then mask it."""
    change = masked(difference, resource.type, resource.marks, secrets)
    intended = difference.declared if planned else difference.recorded
    if has_unknown(intended) or difference.is_of_order:
        return change
    lists = (difference.lists[0 if planned else 1], difference.lists[2])
    edit = Edit(difference.steps, intended, difference.live, difference.element, *lists)
    values = with_explicit_wildcards(resource.type, resource.values)
    return replace(change, assessment=assess(resource.type, values, edit))
