"""Have the provider read the objects that have left the state with a finding still on them.

A state cannot tell a destroy from a `state rm`. So for each resource with a finding, a scan keeps
what names it. Put back into a private copy of the state, that lets a plan look for it.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from trueup.diff.compare import Difference
from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import object_of
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.planning.proof import not_put_right
from trueup.terraform.engine.offline_plan import read_again, state_instances
from trueup.terraform.engine.session import EngineSession, SavedPlan
from trueup.terraform.plan.document import PlannedResource, read_plan

TOPIC = "objects"
Stubs = dict[str, dict[str, Any]]  # resources in a state's form, by `type id`
_LONGEST_NAME = 2048
_DRIFT = (Kind.CHANGED, Kind.HIDDEN, Kind.ATTACHED)


def stubs_of(
    evidence: WorkspaceEvidence, state: Mapping[str, Any], drifted: Collection[str | None]
) -> Stubs:
    """For the resources at these addresses, and those that had findings before."""
    stubs = {}
    for address, block, instance in state_instances(state):
        resource = evidence.plan.by_address.get(address)
        if not resource or not (address in drifted or address in evidence.earlier):
            continue
        if name := resource.safe_id or resource.safe_arn:
            naming = {
                attribute: value
                for attribute, value in instance["attributes"].items()
                if _may_name_it(evidence, resource, attribute, value)
            }
            entry = {"schema_version": instance.get("schema_version", 0), "attributes": naming}
            # With OpenTofu's `for_each` on a provider, each instance names its own.
            stubs[f"{resource.type} {name}"] = {
                "type": resource.type,
                **_provider_of(block),
                "instances": [entry | _provider_of(instance)],
            }
    return stubs


def _provider_of(part: Mapping[str, Any]) -> dict[str, str]:
    return {"provider": part["provider"]} if "provider" in part else {}


def find_removed_from_state(
    session: EngineSession,
    saved: SavedPlan,
    proof: Proof,
    unresolved: Sequence[Finding],
    stubs: Stubs,
) -> Stubs:
    """Add what the provider says of them to the proof. Gives the stubs that are still needed."""
    departed = {
        key: cloud_object
        for finding in unresolved
        if finding.kind in _DRIFT
        and (cloud_object := object_of(finding))
        and (key := f"{cloud_object.resource_type} {cloud_object.id}") in stubs
        and not proof.by_object.find(cloud_object)
    }
    if not departed:
        return {}
    blocks = {
        key: {"mode": "managed", "name": f"trueup_departed_{number}", **stubs[key]}
        for number, key in enumerate(departed)
    }
    try:
        plan = read_plan(read_again(session, saved, list(blocks.values())))
    except TrueupError:
        return {key: stubs[key] for key in departed}  # their findings stay
    for key, cloud_object in departed.items():
        resource = plan.by_address.get(f"{blocks[key]['type']}.{blocks[key]['name']}")
        if resource and resource.live is None:
            proof.add(None, Reading(Seen.GONE, cloud_object))
        elif resource and cloud_object.is_same(resource.cloud_object):
            proof.add(None, Reading(Seen.COMPARED, cloud_object, is_held=False))
            proof.gaps.append(not_put_right([resource]))
    return {key: stubs[key] for key in departed}


def _may_name_it(
    evidence: WorkspaceEvidence, resource: PlannedResource, attribute: str, value: Any
) -> bool:
    """Numbers, switches and single words, or lists of them. Nothing that masking would hide."""
    items = value if isinstance(value, list) else [value]
    for item in items:
        is_word = isinstance(item, str) and len(item) <= _LONGEST_NAME and len(item.split()) == 1
        if not (is_word or isinstance(item, int | float)):
            return False
    alone = Difference((attribute,), None, None, value, names=(attribute,))
    return not evidence.change(resource, alone).masked
