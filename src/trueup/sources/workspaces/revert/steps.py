"""`steps_of` describes a targeted plan as steps, for the preview and the guards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, has_unknown, without_empty
from trueup.model.drift.assessment import Verdict
from trueup.model.drift.finding import Change, Finding
from trueup.model.estate.workspace import ResourceCode
from trueup.model.remedies.fix import Effect, Step, created_line
from trueup.policy.harm import verdict_on_creation
from trueup.terraform.plan.changes import identity, planned
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import declared_values

_EFFECTS = {
    "update": Effect.UPDATE,
    "create": Effect.CREATE,
    "replace": Effect.REPLACE,
    "delete": Effect.DESTROY,
}
_HOLDER_NAMES = ("policy_arn", "role_name", "user_name", "group_name", "group", "security_group_id")


def steps_of(
    plan: Plan, code: Mapping[str, ResourceCode], finding: Finding, changes: Sequence[Change]
) -> tuple[Step, ...]:
    steps = (_step(plan, r, code.get(r.config_address), finding, changes) for r in plan.resources)
    return tuple(step for step in steps if step)


def planned_changes(
    plan: Plan, resource: PlannedResource, block: ResourceCode | None
) -> list[tuple[Difference, Change]]:
    """What the plan changes, without what the provider merely computes again."""
    return [
        pair for pair in planned(plan, resource) if not _is_computed(plan, resource, block, pair[0])
    ]


def creation(resource: PlannedResource) -> Verdict:
    return verdict_on_creation(resource.type, without_empty(declared_values(resource)) or {})


def _step(
    plan: Plan,
    resource: PlannedResource,
    block: ResourceCode | None,
    finding: Finding,
    changes: Sequence[Change],
) -> Step | None:
    restated = resource.importing or resource.previous_address or resource.action == "forget"
    effect = _EFFECTS.get(resource.action) or (Effect.RESTATE if restated else None)
    if effect is None:
        return None
    address = resource.address + (" (a deposed object)" if resource.deposed else "")
    made = planned_changes(plan, resource, block)
    holder = next((str(resource.values[n]) for n in _HOLDER_NAMES if resource.values.get(n)), "")
    # A refresh moves the recorded value and nothing that is written, so it must void no approval.
    written = tuple(replace(change, recorded=change.declared) for _, change in made)
    step = Step(address, resource.type, effect, written, holder=holder)
    if effect is Effect.CREATE:
        step = replace(
            step, labels=tuple(_every_value(plan, resource)), creation=creation(resource)
        )
    if address != finding.address:
        return step
    beyond = ["a pending move or import"] if restated else []
    wanted = set(map(identity, changes))
    for difference, change in made:
        if identity(change) not in wanted:
            unknown = has_unknown(difference.declared)
            beyond.append(f"{change.path} (not known until the apply)" if unknown else change.path)
    return replace(step, beyond=tuple(dict.fromkeys(beyond)))


def _is_computed(
    plan: Plan, resource: PlannedResource, block: ResourceCode | None, difference: Difference
) -> bool:
    """The provider forgets what it computes whenever it acts. That is no change of anyone's."""
    unset = block is not None and difference.attribute not in (*block.lines, "tags")
    forgotten = resource.action == "replace" and difference.declared is None
    if unset:
        return has_unknown(difference.declared) or forgotten
    # Inside a block, only the provider is left to give an unknown if nothing else in the plan can.
    is_nested = len(difference.names) > 1 and difference.steps != difference.names
    if not (block and block.is_pure and is_nested and difference.declared is UNKNOWN):
        return False
    return not difference.moved and not plan.acts_beside(resource)


def _every_value(plan: Plan, resource: PlannedResource) -> Iterator[str]:
    for name, value in sorted(without_empty(declared_values(resource)).items()):
        if value is not UNKNOWN:
            whole = Difference((name,), value, None, None, names=(name,))
            change = masked(whole, resource.type, resource.marks, plan.secrets)
            yield created_line(name, change.declared)
