"""Revert through a targeted Pulumi update, which would ship pending code too unless stopped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from trueup.diff.mask import mask_value
from trueup.integrations.git.commands import secret_variables
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.paths import join_path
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
from trueup.sources.properties import as_attributes, attribute_name
from trueup.sources.pulumi.cli import PulumiCli, TargetedUpdate
from trueup.sources.pulumi.drift import resource_type_of
from trueup.sources.pulumi.observe import find_projects
from trueup.sources.source import RevertContext

_NO_CHANGE = ("same", "refresh", "read")
_EFFECTS = {"update": Effect.UPDATE, "create": Effect.CREATE, "delete": Effect.DESTROY}
_HIDDEN = ("[secret]", "4dabf18193072939515e22adb298388d")  # in a preview, and in a state


@contextmanager
def update(context: RevertContext) -> Iterator[Fix]:
    project = context.project
    finding = context.finding
    changes = context.changes
    urn = str(finding.address)
    if not urn.startswith("urn:") or "*" in urn:
        raise StoppedError(Stop.UNFIXABLE, "Pulumi cannot be aimed at this resource alone")
    if context.writing:
        context.confirm_unchanged()
    target = Target.parse(finding.workspace)
    folder = target.folder
    stack = target.label
    if folder not in find_projects(project):
        raise StoppedError(Stop.STALE, f"there is no Pulumi project in {folder} any more")
    place = find_projects(project)[folder]
    timeout = project.config.timeout
    cli = PulumiCli(place, timeout, secret_variables(project.config))
    resources = cli.export(stack)["deployment"].get("resources") or ()
    deployed: dict[str, Any] = next((r for r in resources if r["urn"] == urn), {})
    targeted = TargetedUpdate(place, stack, urn, timeout, cli.environment())
    others = context.other_drift()

    inputs = {resource["urn"]: resource.get("inputs") or {} for resource in resources}

    def previewed() -> tuple[tuple[Step, ...], tuple[WrittenValue, ...]]:
        preview = targeted.preview()
        return steps_of(preview, finding, changes, others), tuple(written_values(preview, inputs))

    def write() -> None:
        # `up` runs the program afresh, and a person may have taken minutes to confirm.
        if previewed() != (steps, values):
            raise TrueupError("the program or the cloud moved since the preview; nothing was sent")
        targeted.up()

    steps, values = previewed()
    if not any(step.address == urn for step in steps):
        message = "an update would not restore it: the program may leave this property unset"
        raise StoppedError(Stop.UNFIXABLE, message)
    yield Fix(steps, write, digest_of(deployed.get("modified")), values=values)


def written_values(
    preview: dict[str, Any], deployed: Mapping[str, dict[str, Any]]
) -> Iterator[WrittenValue]:
    """`deployed` holds each resource's inputs as they were last applied."""
    for step in preview.get("steps") or ():
        urn = step["urn"]
        if step["op"] in _NO_CHANGE or not step.get("newState"):
            continue
        if urn not in deployed:
            yield WrittenValue(urn, "", "a new resource")
            continue
        wanted = _inputs(step)
        for name in sorted(name for name in {*deployed[urn], *wanted} if not name.startswith("__")):
            path = attribute_name(name)
            sides = wanted.get(name), deployed[urn].get(name)
            if not any(sign in repr(sides) for sign in _HIDDEN):
                yield WrittenValue(urn, path, sides[0], (sides[1],))
            elif step["op"] != "update" or path in _touched(step):
                yield WrittenValue(urn, f"{path} (a secret, which Pulumi does not show)", sides[0])


def steps_of(
    preview: dict[str, Any],
    finding: Finding,
    changes: Sequence[Change],
    others: Sequence[Change] = (),
) -> tuple[Step, ...]:
    listed = [step for step in preview.get("steps") or () if step["op"] not in _NO_CHANGE]
    counts = preview["changeSummary"] or {}
    unlisted = sum(number for op, number in counts.items() if op not in _NO_CHANGE) - len(listed)
    if unlisted > 0:
        message = f"Pulumi counts {counted(unlisted, 'change')} that its preview does not describe"
        raise StoppedError(Stop.UNFIXABLE, message)
    own = tuple(change for change in changes if change.path)
    steps = []
    for step in listed:
        urn, op = step["urn"], step["op"]
        if (urn, op, finding.kind) == (finding.address, "delete", Kind.DELETED):
            continue  # the refresh noticing that it is gone
        effect = _EFFECTS.get(op) or (Effect.REPLACE if "replace" in op else Effect.RESTATE)
        kind = resource_type_of(urn.split("::")[2].rpartition("$")[2])
        if urn == finding.address:
            swept = unchosen_changes(others, {change.attribute for change in own})
            beyond = (*_beyond(step, own), *swept, *_dropped(step, [*own, *others]))
            made = Step(urn, kind, effect, own, beyond)
            steps.append(_with_every_value(made, step) if effect is Effect.CREATE else made)
        else:
            steps.append(Step(urn, kind, effect))
    return tuple(dict(zip(map(repr, steps), steps, strict=True)).values())


def _inputs(step: dict[str, Any]) -> dict[str, Any]:
    return (step.get("newState") or {}).get("inputs") or {}


def _with_every_value(made: Step, step: dict[str, Any]) -> Step:
    named = {attribute_name(n): v for n, v in _inputs(step).items() if not n.startswith("__")}
    labels = tuple(created_line(*pair) for pair in mask_value(named, made.resource_type).items())
    creation = verdict_on_creation(made.resource_type, as_attributes(_inputs(step)))
    return replace(made, labels=labels, creation=creation)


def _touched(step: dict[str, Any]) -> set[str]:
    paths = [*(step.get("detailedDiff") or ()), *(step.get("diffReasons") or ())]
    return {attribute_name(re.split(r"[.\[]", path)[0]) for path in paths}


def _beyond(step: dict[str, Any], changes: Sequence[Change]) -> list[str]:
    drifted = {change.attribute for change in changes}
    return sorted(_touched(step) - drifted - ({"tags_all"} if "tags" in drifted else set()))


def _dropped(step: dict[str, Any], drift: Sequence[Change]) -> Iterator[str]:
    """Items that are no drift and would go all the same: another stack's rule, trueup's tag."""
    live = (step.get("oldState") or {}).get("outputs") or {}
    wanted = _inputs(step)
    for name, value in live.items():
        attribute, kept = attribute_name(name), wanted.get(name) or ()
        own = [change for change in drift if change.attribute == attribute]
        if own and attribute == "tags" and isinstance(value, dict):
            paths = (join_path((attribute, key)) for key in value if key not in kept)
            yield from (p for p in paths if not any(c.path in (p, attribute) for c in own))
        elif own and all(change.element for change in own) and isinstance(value, list):
            added = sum(change.declared is None for change in own)
            missing = sum(change.live is None for change in own)
            if (removed := len(value) - len(kept) + missing) > added:
                yield f"{attribute} ({counted(removed, 'item')} removed, where {added} drifted)"
