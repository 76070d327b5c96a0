"""Revert through a CloudFormation change set. It acts on the whole stack, so all is judged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from trueup.aws.services import terraform_type
from trueup.diff.mask import mask_value
from trueup.diff.normalise import canonical, document
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import Change, Finding
from trueup.model.estate.target import Target
from trueup.model.remedies.fix import (
    Effect,
    Fix,
    Step,
    WrittenValue,
    created_line,
    unchosen_changes,
)
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.model.text import counted
from trueup.policy.harm import verdict_on_creation
from trueup.sources.cloud import cloud_for
from trueup.sources.cloudformation import change_sets
from trueup.sources.cloudformation.stacks import Description, described, is_deploying
from trueup.sources.properties import as_attributes, attribute_name
from trueup.sources.source import RevertContext

_NO_CHANGE = "SyncWithActual"
_EFFECTS = {"Add": Effect.CREATE, "Remove": Effect.DESTROY, "Import": Effect.RESTATE}


@contextmanager
def change_set(context: RevertContext) -> Iterator[Fix]:
    project = context.project
    finding = context.finding
    changes = context.changes
    place = Target.parse(finding.workspace)
    timeout = project.config.cloudformation.timeout
    client = cloud_for(project).client(place.account, "cloudformation", place.region, write=True)
    stack = described(client, place.label)
    if is_deploying(stack):
        raise StoppedError(Stop.BUSY, f"the stack is in {stack['StackStatus']}")
    if stack.get("ParentId"):
        message = "this is a nested stack, which only an update of its root stack should change"
        raise StoppedError(Stop.UNFIXABLE, message)
    if context.writing:
        context.confirm_unchanged()
    others = context.other_drift()
    with change_sets.revert_drift(client, stack, timeout) as made:
        steps = steps_of(made.changes, finding, changes, others)
        if not any(step.address == finding.address for step in steps):
            raise StoppedError(Stop.UNFIXABLE, "CloudFormation's change set would not restore it")
        deployed = digest_of(stack["StackId"], stack.get("LastUpdatedTime"))
        execute = partial(change_sets.execute, client, made, timeout)
        yield Fix(steps, execute, deployed, values=tuple(written_values(made.changes)))


def written_values(listed: Sequence[Description]) -> Iterator[WrittenValue]:
    """The template and parameters are the deployed ones, but a value from SSM is read afresh."""
    for resource in (entry for entry in listed if entry["Action"] != _NO_CHANGE):
        for target in (detail["Target"] for detail in resource.get("Details", ())):
            if "Drift" in target and target.get("AttributeChangeType") != _NO_CHANGE:
                written = canonical(target.get("AfterValue"))
                deployed = canonical(target["Drift"].get("PreviousValue"))
                yield WrittenValue(
                    resource["LogicalResourceId"], _name(target), written, (deployed,)
                )


def steps_of(
    listed: Sequence[Description],
    finding: Finding,
    changes: Sequence[Change],
    others: Sequence[Change] = (),
) -> tuple[Step, ...]:
    steps = []
    for resource in (entry for entry in listed if entry["Action"] != _NO_CHANGE):
        effect = _EFFECTS.get(resource["Action"], Effect.UPDATE)
        may_replace = resource.get("Replacement") in ("True", "Conditional")
        if may_replace or resource["Action"] == "Dynamic":
            effect = Effect.REPLACE
        targets = [detail["Target"] for detail in resource.get("Details", ())]
        targets = [t for t in targets if t.get("AttributeChangeType") != _NO_CHANGE]
        # CloudFormation does not mask values, so only the finding's own, masked, are shown.
        labels = tuple(dict.fromkeys(f"~ {_name(target)}" for target in targets))
        address, kind = resource["LogicalResourceId"], terraform_type(resource["ResourceType"])
        creation = None
        if effect is Effect.CREATE:
            labels = _every_value(resource, kind) or labels
            creation = verdict_on_creation(kind, as_attributes(_properties(resource)))
        step = Step(address, kind, effect, labels=labels, creation=creation)
        if address == finding.address:
            own = tuple(change for change in changes if change.path)
            beyond = () if effect is Effect.CREATE else _beyond(targets, own)
            beyond += tuple(unchosen_changes(others, {change.attribute for change in own}))
            step = replace(step, changes=own, beyond=beyond, labels=() if own else labels)
        steps.append(step)
    return tuple(steps)


def _properties(resource: Description) -> dict[str, Any]:
    return (document(resource.get("AfterContext")) or {}).get("Properties") or {}


def _every_value(resource: Description, resource_type: str) -> tuple[str, ...]:
    named = {attribute_name(name): value for name, value in _properties(resource).items()}
    return tuple(created_line(*pair) for pair in mask_value(named, resource_type).items())


def _beyond(targets: Sequence[Description], changes: Sequence[Change]) -> tuple[str, ...]:
    """Other properties, and list items that the finding does not count: another stack's, say."""
    drifted = Counter(change.attribute for change in changes)
    # Tags can be counted exactly, and one that trueup wrote is in no finding.
    removable = drifted - Counter(
        c.attribute for c in changes if c.attribute == "tags" and c.declared is not None
    )
    removed = {
        (_name(target), *target.get("Path", "").split("/")[:4])
        for target in targets
        if target.get("AttributeChangeType") == "Remove"
    }
    counts = Counter(name for name, *_ in removed)
    others = [name for name in map(_name, targets) if name not in drifted]
    others += [
        f"{name} ({counted(count, 'item')} removed, where {removable[name]} drifted)"
        for name, count in counts.items()
        if name in drifted and count > removable[name]
    ]
    return tuple(dict.fromkeys(others)) if targets else ("properties that it does not list",)


def _name(target: Description) -> str:
    return attribute_name(target.get("Name") or target.get("Attribute", ""))
