"""What only the engine can say of the code, and the state that makes it say so.

`ingress = var.rules` may declare rules or none, and `x = var.x` may be null. Planned offline
against a state in which the attribute is blank or as recorded, the answer shows.
"""

import copy
from collections.abc import Collection
from typing import Any

from trueup.aws.children.keys import MIRRORED, SHOWN, live_children
from trueup.aws.services import FAMILIES
from trueup.diff.noise import volatile
from trueup.model.drift.finding import Kind
from trueup.model.paths import split_path, value_at
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource
from trueup.terraform.plan.sides import differences


def doubts(
    evidence: WorkspaceEvidence, claimed: Collection[tuple[str, str, str]]
) -> dict[str, dict[str, Any]]:
    """By address, the attributes to put into the probe's state."""
    found = {}
    for resource in evidence.plan.by_address.values():
        if resource.live and resource.declared and not resource.importing:
            values = _earlier_values(evidence, resource) | _blanks(evidence, resource, claimed)
            if values:
                found[resource.address] = values
    return found


def _blanks(
    evidence: WorkspaceEvidence,
    resource: PlannedResource,
    claimed: Collection[tuple[str, str, str]],
) -> dict[str, Any]:
    live = resource.live or {}
    mirrored = {
        name: "" if isinstance(live[name], str) else []
        for name, family in MIRRORED.get(resource.type, {}).items()
        if FAMILIES[family].is_set_inline(live) and evidence.sets(resource, (name,)) is None
    }
    return mirrored | {
        child.attribute: "" if child.attribute == "policy" else []
        for child in live_children(resource.type, live)
        if evidence.sets(resource, (child.attribute,)) is None
        and (child.family, child.parent, child.key) not in claimed
    }


def _has_moved_beyond_tags(resource: PlannedResource) -> bool:
    no_tags = {"tags": None, "tags_all": None}
    return (resource.recorded or {}) | no_tags != (resource.live or {}) | no_tags


def _earlier_values(evidence: WorkspaceEvidence, resource: PlannedResource) -> dict[str, Any]:
    values = {}
    for finding in evidence.earlier.get(resource.address, ()):
        if finding.kind is not Kind.CHANGED:
            continue
        for old in finding.changes:
            steps = split_path(old.path)
            name, *inner = steps
            names = [step for step in steps if isinstance(step, str)]
            if old.planned or old.masked or old.element or evidence.sets(resource, names) is False:
                continue
            held = {name: copy.deepcopy(resource.values.get(str(name)))}
            holder = value_at(held, steps[:-1])
            if isinstance(holder, dict):
                holder[inner[-1] if inner else name] = old.recorded
                values[str(name)] = held[name]
    if _has_moved_beyond_tags(resource):
        for difference in differences(resource):
            name = difference.attribute
            if (
                not difference.planned
                and name not in ("tags", *SHOWN.get(resource.type, ()))
                and name not in MIRRORED.get(resource.type, ())
                and evidence.sets(resource, difference.names) is None
                and not evidence.ignore_over(resource, (name,))
                and not volatile(resource.type, difference.names)
            ):
                values[name] = (resource.recorded or {}).get(name)
    return values
