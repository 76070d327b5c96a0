"""Revert a stack resource's property with a Cloud Control patch, and undo that.

A change set cannot restore a property that the template leaves out, or one that drift detection
does not see. `patch` puts back the value that the baseline or the deployed template has, changes no
other property, and keeps the value that it replaces. `unpatch` writes that one again.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from trueup.aws.client import AwsError
from trueup.aws.cloud_control import CloudControl
from trueup.diff.mask import mask_change, mask_value
from trueup.diff.normalise import same
from trueup.diff.user_rules import marks_for
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import Change, Finding
from trueup.model.estate.target import Target
from trueup.model.remedies.fix import Effect, Fix, Step, WrittenValue, brief
from trueup.model.remedies.refusal import Guard, Objection, Stop, StoppedError
from trueup.model.secrets.known import NONE_KNOWN
from trueup.model.secrets.text import mask_id
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.cloudformation import stacks
from trueup.sources.cloudformation.compare import (
    Drift,
    Resource,
    Surroundings,
    compare_resource,
    holds_secret,
    shown_path,
)
from trueup.sources.cloudformation.false_drift import is_instruction
from trueup.sources.cloudformation.live import remembered
from trueup.sources.cloudformation.observe import live_reader, resolver_for
from trueup.sources.cloudformation.paths import Path, sorted_form, value_in, with_value
from trueup.sources.references import References
from trueup.sources.source import RevertContext


@dataclass(frozen=True, slots=True)
class _Edit:
    """One operation of a patch. Its path has only names, so a list is written whole."""

    path: Path
    old: Any
    new: Any


@dataclass(frozen=True, slots=True)
class _Live:
    resource: Resource
    identifier: str
    control: CloudControl
    references: References


@contextmanager
def patch(context: RevertContext) -> Iterator[Fix]:
    project, finding = context.project, context.finding
    if context.writing:
        context.confirm_unchanged()
    live = _read(project, finding)
    resource = live.resource
    with project.store.read() as connection:
        last = remembered(connection, finding.workspace).get(str(finding.address))
    marks = marks_for(project.config.secret_attributes, finding)
    around = Surroundings(secret_rules=project.config.secret_attributes, references=live.references)
    chosen = list(map(_sides, context.changes))
    wanted: Any = resource.live
    changes: list[Change] = []
    values = []
    for drift in compare_resource(resource, last.baseline if last else None, around).drifts:
        shown = [mask_change(c, finding.resource_type, marks, NONE_KNOWN) for c in drift.changes]
        if not any(_sides(change) in chosen for change in shown):
            continue
        if drift.obstacle:
            raise StoppedError(Stop.UNFIXABLE, f"{shown[0].path}: {drift.obstacle}")
        wanted = with_value(wanted, drift.path, drift.wanted) or {}
        changes += shown
        values.append(_written(finding, drift))
    if missing := [c.path for c in context.changes if _sides(c) not in map(_sides, changes)]:
        message = f"{join_truncated(missing)} is no longer as the scan saw it; scan again"
        raise StoppedError(Stop.STALE, message)
    edits = list(_edits(resource.live, wanted, ()))
    step = Step(
        str(finding.address),
        finding.resource_type,
        Effect.UPDATE,
        tuple(replace(c, declared=c.recorded, planned=True) for c in changes),
        beyond=tuple(dict.fromkeys(c.path for c in changes if _sides(c) not in chosen)),
    )
    fix = replace(_fix(project, finding, live, step, edits), values=tuple(values))
    if any(holds_secret(resource, around, edit.path, [edit.old, edit.new]) for edit in edits):
        lost = Objection(Guard.IRREVERSIBLE, "it holds a secret, so no copy can be kept for `undo`")
        yield replace(fix, objections=(*fix.objections, lost))
    else:
        yield replace(fix, removed={"patch": [[e.path, e.old, e.new] for e in edits]})


@contextmanager
def unpatch(context: RevertContext, record: Any) -> Iterator[Fix]:
    project, finding = context.project, context.finding
    live = _read(project, finding)
    edits = []
    for saved in _saved(record):
        value = value_in(live.resource.live, saved.path)
        if _is_equal(value, saved.old):
            raise StoppedError(Stop.STALE, "it is already there")
        if not same(value, saved.new):
            message = f"{shown_path(saved.path)} has changed again since the revert"
            raise StoppedError(Stop.STALE, message)
        edits.append(_Edit(saved.path, value, saved.old))
    labels = tuple(
        f"~ {shown_path(edit.path)}: {_shown(finding, edit.old)} -> {json.dumps(edit.new)}"
        for edit in edits
    )
    step = Step(str(finding.address), finding.resource_type, Effect.UPDATE, labels=labels)
    # It writes only what the revert replaced, so nothing comes from the template.
    yield replace(_fix(project, finding, live, step, edits), values=())


def undo_differences(project: Project, finding: Finding, record: Any) -> list[str]:
    """How AWS's answer now differs from the one that the revert saved."""
    try:
        live = _read(project, finding).resource.live
    except StoppedError as stopped:
        raise AwsError(str(stopped)) from None
    return [
        f"{shown_path(saved.path)} was {brief(saved.old)}, and is {_shown(finding, value)}"
        for saved in _saved(record)
        if not _is_equal(value := value_in(live, saved.path), saved.old)
    ]


def unsent_properties(resource: Resource) -> list[str]:
    """Cloud Control patches what a read gives, so its update lacks the write-only properties."""
    schema = resource.schema
    return sorted(
        shown_path(names)
        for names in schema.write_only
        if _has_value(resource.declared, names)
        and not schema.is_create_only(names)
        and not is_instruction(resource.type_name, names[0])
    )


def _has_value(tree: Any, names: Sequence[str]) -> bool:
    if isinstance(tree, list):
        return any(_has_value(item, names) for item in tree)
    if not names:
        return tree is not None
    return isinstance(tree, dict) and _has_value(tree.get(names[0]), names[1:])


def _read(project: Project, finding: Finding) -> _Live:
    stack, name = Target.parse(finding.workspace), str(finding.address)
    cloud = cloud_for(project)
    control = CloudControl(cloud, *stack.place)
    try:
        client = cloud.client(stack.account, "cloudformation", stack.region)
        described = stacks.described(client, stack.label)
        if stacks.is_deploying(described):
            raise StoppedError(Stop.BUSY, f"the stack is in {described['StackStatus']}")
        listed = stacks.resources(client, described["StackId"])
        held = {r["LogicalResourceId"]: mask_id(r["PhysicalResourceId"]) for r in listed}
        if held.get(name) != finding.resource_id:
            raise StoppedError(Stop.STALE, "the stack no longer holds this resource; scan again")
        resolver = resolver_for(client, stack, described, listed)
        reader = live_reader(client, control, stack, described, listed, resolver)
        return _Live(reader.resource(name), reader.identifier(name), control, References(cloud))
    except AwsError as error:
        raise StoppedError(Stop.UNPROVEN, f"it could not be read again: {error}") from None


def _fix(project: Project, finding: Finding, live: _Live, step: Step, edits: list[_Edit]) -> Fix:
    resource = live.resource

    def recheck() -> None:
        fresh = _read(project, finding).resource
        is_same = all(_is_equal(value_in(fresh.live, edit.path), edit.old) for edit in edits)
        if not is_same or fresh.operation != resource.operation:
            raise StoppedError(Stop.STALE, "it has changed since the preview; look again")

    def write() -> None:
        operations = [operation for edit in edits for operation in _operations(edit)]
        token = live.control.start_patch(resource.type_name, live.identifier, operations)
        timeout = project.config.cloudformation.timeout
        stacks.wait_for(lambda: live.control.has_finished(token) or None, timeout)

    objections = []
    if unsent := unsent_properties(resource):
        message = (
            f"AWS never gives back {join_truncated(unsent)}, so the update would go without it, "
            "and may reset it; set the value that you want in the template instead"
        )
        objections.append(Objection(Guard.SCOPE, message))
    return Fix((step,), write, digest_of(resource.operation), tuple(objections), recheck=recheck)


def _written(finding: Finding, drift: Drift) -> WrittenValue:
    """A drift's wanted value is the deployed template's, or was live after the last deployment."""
    return WrittenValue(str(finding.address), drift.changes[0].path, drift.wanted, (drift.wanted,))


def _edits(old: Any, new: Any, path: Path) -> Iterator[_Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted({*old, *new}):
            yield from _edits(old.get(name), new.get(name), (*path, name))
    elif old != new:
        yield _Edit(path, old, new)


def _operations(edit: _Edit) -> Iterator[dict[str, Any]]:
    """As JSON Patch. The test makes AWS refuse if a plain value has moved in the meantime."""
    pointer = "".join("/" + str(name).replace("~", "~0").replace("/", "~1") for name in edit.path)
    if edit.old is not None and not isinstance(edit.old, dict | list):
        yield {"op": "test", "path": pointer, "value": edit.old}
    if edit.new is None:
        yield {"op": "remove", "path": pointer}
    else:
        yield {"op": "add" if edit.old is None else "replace", "path": pointer, "value": edit.new}


def _saved(record: Any) -> list[_Edit]:
    return [_Edit(tuple(path), old, new) for path, old, new in record["patch"]]


def _sides(change: Change) -> tuple[Any, ...]:
    return change.path, change.recorded, change.live, change.secret_hash


def _is_equal(left: Any, right: Any) -> bool:
    return bool(sorted_form(left) == sorted_form(right))


def _shown(finding: Finding, value: Any) -> str:
    return brief(mask_value(value, finding.resource_type))
