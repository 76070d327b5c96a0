"""Revert through a targeted Pulumi update, which would ship pending code too unless stopped."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from trueup.detect.properties import attribute_name
from trueup.detect.pulumi_drift import resource_type_of
from trueup.iac.pulumi import Pulumi
from trueup.iac.pulumi_update import TargetedUpdate
from trueup.model.decision import digest_of
from trueup.model.finding import Change, Finding, Kind
from trueup.model.targets import pulumi_of
from trueup.model.text import counted
from trueup.remedy import looking
from trueup.remedy.fix import Effect, Fix, Step
from trueup.remedy.request import Stop, StoppedError
from trueup.scan.project import Project
from trueup.scan.pulumi import find_projects

_NO_CHANGE = ("same", "refresh", "read")
_EFFECTS = {"update": Effect.UPDATE, "create": Effect.CREATE, "delete": Effect.DESTROY}
_HIDDEN = ("[secret]", "4dabf18193072939515e22adb298388d")  # in a preview, and in a state


@contextmanager
def update(
    project: Project, finding: Finding, changes: Sequence[Change], writing: bool
) -> Iterator[Fix]:
    urn = str(finding.address)
    if not urn.startswith("urn:") or "*" in urn:
        raise StoppedError(Stop.UNFIXABLE, "Pulumi cannot be aimed at this resource alone")
    if writing:
        looking.confirm_unmoved(project, finding)
    folder, stack = pulumi_of(finding.workspace)
    if folder not in find_projects(project):
        raise StoppedError(Stop.STALE, f"there is no Pulumi project in {folder} any more")
    place, timeout = find_projects(project)[folder], project.config.timeout
    resources = Pulumi(place, timeout).export(stack)["deployment"].get("resources") or ()
    deployed: dict[str, Any] = next((r for r in resources if r["urn"] == urn), {})
    targeted = TargetedUpdate(place, stack, urn, timeout)
    steps = steps_of(targeted.preview(), deployed.get("inputs") or {}, finding, changes)
    if not any(step.address == urn for step in steps):
        message = "an update would not restore it: the program may leave this property unset"
        raise StoppedError(Stop.UNFIXABLE, message)
    yield Fix(steps, targeted.up, digest_of(deployed.get("modified")))


def steps_of(
    preview: dict[str, Any], deployed: dict[str, Any], finding: Finding, changes: Sequence[Change]
) -> tuple[Step, ...]:
    """`deployed` holds the resource's inputs as they were last applied."""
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
            steps.append(Step(urn, kind, effect, own, _beyond(step, deployed, own)))
        else:
            steps.append(Step(urn, kind, effect))
    return tuple(dict(zip(map(repr, steps), steps, strict=True)).values())


def _beyond(
    step: dict[str, Any], deployed: dict[str, Any], changes: Sequence[Change]
) -> tuple[str, ...]:
    paths = [*(step.get("detailedDiff") or ()), *(step.get("diffReasons") or ())]
    touched = {attribute_name(re.split(r"[.\[]", path)[0]) for path in paths}
    drifted = {change.attribute for change in changes}
    beyond = sorted(touched - drifted - ({"tags_all"} if "tags" in drifted else set()))
    wanted = (step.get("newState") or {}).get("inputs") or {}
    for name in sorted({*deployed, *wanted}):
        sides = deployed.get(name), wanted.get(name)
        unseen = any(sign in repr(sides) for sign in _HIDDEN)
        if not name.startswith("__") and not unseen and sides[0] != sides[1]:
            beyond.append(f"{attribute_name(name)} (the program's value is not the one deployed)")
    return tuple(beyond)
