"""Draft the edits that may make a resource's code give its live values.

`Adoption.deltas` lists what must change, and `drafts` the candidate edits for one of them.
"""

import copy
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, same
from trueup.model.drift.finding import Change
from trueup.model.paths import Steps, split_path, value_at
from trueup.model.secrets.addresses import engine_address
from trueup.terraform.editing.blocks import BlockTracer
from trueup.terraform.editing.deltas import Delta, deltas
from trueup.terraform.editing.drafts import Draft
from trueup.terraform.editing.editor import CodeEditor, UnsafeEditError
from trueup.terraform.editing.scope import Instance
from trueup.terraform.plan.changes import identity, planned
from trueup.terraform.plan.document import Plan, PlannedResource, Values
from trueup.terraform.plan.sides import shaped

_REMOVAL = Delta((), None, None)
_SETTING = re.compile(
    r"(^|_)(level|debug|verbose|env|environment|stage|region|mode|format|timeout|ttl|port|size"
    r"|count|limit|retries|workers|threads|concurrency|interval|seconds|version|tz|locale|lang"
    r"|enabled?|disabled?|feature|flag|max|min)(_|$)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"v?\d{1,7}(\.\d{1,4}){0,2}[a-z]{0,2}|[A-Za-z]{0,12}|[a-z]{2}(-[a-z]+)+-\d")
_SWITCHES = ("true", "false", "on", "off", "yes", "no")


class Adoption:
    """Raises UnsafeEditError if a value must stay out of code, or the code has no place for it."""

    def __init__(
        self, editor: CodeEditor, plan: Plan, resource: PlannedResource, changes: Sequence[Change]
    ) -> None:
        self._editor = editor
        self._plan = plan
        self._resource = resource
        changes = changes if resource.live else ()
        self._check_for_secrets(changes)
        if unknown := [change.path for change in changes if change.declared == UNKNOWN]:
            raise UnsafeEditError(
                f"the code's {unknown[0]} is not known while a plan would change what it depends "
                "on; revert or adopt that first, and scan again"
            )
        old = _given_by_code(resource, changes)
        self._wanted = _wanted(resource, changes, old)
        # As they were before the drift. A plan shows nothing of these unless its state has them.
        self.unplanned = {c.attribute: old[c.attribute] for c in changes if not c.planned}
        self.deltas = self.remaining(old)
        if not self.deltas:
            raise UnsafeEditError(f"the block of {resource.address} does not set the value")

    def remaining(self, declared: Values | None) -> list[Delta]:
        """What is left to edit once the code gives these values, or no resource at all."""
        if self._resource.live is None:
            return [] if declared is None else [_REMOVAL]
        given = {name: (declared or {}).get(name) for name in self._wanted}
        # An edit never writes out a whole value that holds a secret somewhere else.
        return [
            replace(delta, wholes=()) if self._holds_a_secret(str(delta.path[0])) else delta
            for delta in deltas(given, self._wanted)
        ]

    def drafts(self, delta: Delta) -> list[Draft]:
        """For the code as the editor now has it, the likeliest first."""
        address = self._resource.address
        others = [
            other.address
            for other in self._plan.instances[self._resource.config_address]
            if other.address != address and not self._drifted_alike(other, delta)
        ]
        real, *siblings = (engine_address(self._plan.document, a) for a in (address, *others))
        return BlockTracer(self._editor, address, Instance.among(real, siblings)).drafts(delta)

    def _drifted_alike(self, other: PlannedResource, delta: Delta) -> bool:
        ours = self._resource
        if not delta.path or other.live is None:
            return other.live is None and not delta.path
        name = str(delta.path[0])
        sides = ((ours.live, other.live), (ours.declared, other.declared))
        return all(same((a or {}).get(name), (b or {}).get(name)) for a, b in sides)

    def _holds_a_secret(self, name: str) -> bool:
        whole = Difference((name,), None, None, self._wanted[name], names=(name,))
        return masked(whole, self._resource.type, self._resource.marks, self._plan.secrets).masked

    def _check_for_secrets(self, changes: Sequence[Change]) -> None:
        resource = self._resource
        raw = {identity(change): difference for difference, change in planned(self._plan, resource)}
        for change in (change for change in changes if change.masked):
            difference = raw.get(identity(change))
            if difference is None or not is_harmless(self._plan, resource, difference):
                rest = ", and adopt the other attributes (--attribute)" if len(changes) > 1 else ""
                raise UnsafeEditError(
                    f"{change.path} holds a secret, or may hold one, and so stays out of code; "
                    f"edit it by hand{rest}"
                )


def _given_by_code(resource: PlannedResource, changes: Sequence[Change]) -> Values:
    declared = resource.declared or {}
    old = {change.attribute: copy.deepcopy(declared.get(change.attribute)) for change in changes}
    # The plan has copied the live value over what the code leaves unset.
    for change in (change for change in changes if not change.planned):
        steps = split_path(change.path)
        holder = value_at(old, steps[:-1])
        if isinstance(holder, dict):
            holder[steps[-1]] = None if change.live else change.recorded
    return old


def _wanted(resource: PlannedResource, changes: Sequence[Change], old: Values) -> Values:
    """What the code should give: the old values, with just these changes taken in."""
    live = (resource.live or {}) | {"tags": shaped(resource, resource.live).get("tags")}
    new = copy.deepcopy(old)
    for change in changes:
        steps = split_path(change.path)
        if len(steps) == 2 and isinstance(live.get(change.attribute), dict):
            new[change.attribute] = new[change.attribute] or {}
        holder, source = _map_at(new, steps[:-1]), _map_at(live, steps[:-1])
        if holder is None or source is None:
            new[change.attribute] = copy.deepcopy(live.get(change.attribute))
        elif steps[-1] in source:
            holder[steps[-1]] = copy.deepcopy(source[steps[-1]])
        elif len(steps) > 1:
            holder.pop(steps[-1], None)
    return new


def _map_at(value: Any, steps: Steps) -> dict[Any, Any] | None:
    """The map or block at a path, unless the way leads through a document or a list of several."""
    for step in steps:
        if isinstance(value, list) and len(value) == 1 and step == 0:
            value = value[0]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value if isinstance(value, dict) else None


def is_harmless(plan: Plan, resource: PlannedResource, difference: Difference) -> bool:
    """Masked values that may go into code all the same, such as a function's `LOG_LEVEL`.

    A whole map of variables is masked because any of them may be a secret. One is harmless only if
    nothing marks it, and both its name and its value look like a setting's.
    """

    def harmless(name: str, value: Any) -> bool:
        if isinstance(value, dict):
            return all(harmless(key, item) for key, item in value.items())
        if value is None:  # a removal writes nothing
            return True
        alone = Difference((name,), None, None, value, names=(name,))
        is_plain = _SETTING.search(name) and _PLAIN.fullmatch(str(value))
        is_switch = str(value).lower() in _SWITCHES
        return bool(is_plain or is_switch) and not masked(alone, "", (), plan.secrets).masked

    marks = (mark.get(difference.attribute) for mark in resource.marks if isinstance(mark, dict))
    is_marked = any("True" in repr(mark) for mark in marks)
    return not is_marked and harmless(str(difference.steps[-1]), difference.live)
