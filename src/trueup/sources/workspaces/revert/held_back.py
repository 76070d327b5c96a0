"""`dependencies_to_ignore` keeps the drift of a target's dependencies out of its revert."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from trueup.diff.compare import Difference
from trueup.diff.normalise import has_unknown, same
from trueup.model.drift.finding import Change
from trueup.model.estate.workspace import ResourceCode
from trueup.sources.workspaces.revert.steps import planned_changes
from trueup.terraform.hcl.outline import code_files
from trueup.terraform.hcl.own_code import is_downloaded
from trueup.terraform.plan.changes import identity
from trueup.terraform.plan.document import Plan, PlannedResource, config_address

_IMPURE = re.compile(rb"\b(timestamp|uuid|bcrypt)\(")


def dependencies_to_ignore(
    plan: Plan,
    code: Mapping[str, ResourceCode],
    address: str,
    drift_on: Callable[[str], Sequence[Change]],
) -> list[str]:
    """The dependencies in which the plan would only undo drift that has a finding of its own.

    Unapplied code is never held back, so that the scope guard sees it.
    """
    target = code[config_address(address)]
    acted_on = {r.config_address for r in plan.resources if r.action != "no-op"}
    return [
        name
        for name in sorted(acted_on)
        if (block := code.get(name)) and (block.file, block.line) != (target.file, target.line)
        if all(can_be_ignored(plan, r, block, drift_on) for r in plan.instances.get(name, ()))
    ]


def can_be_ignored(
    plan: Plan,
    resource: PlannedResource,
    block: ResourceCode,
    drift_on: Callable[[str], Sequence[Change]],
) -> bool:
    if resource.action not in ("update", "replace"):
        return resource.action == "no-op"
    drift = set(map(identity, drift_on(resource.address)))
    return all(
        identity(change) in drift
        or has_unknown(difference.declared)
        or is_unreported(resource, block, difference)
        for difference, change in planned_changes(plan, resource, block)
    )


def is_unreported(resource: PlannedResource, block: ResourceCode, difference: Difference) -> bool:
    """Whether a downloaded module sets a block of which neither the cloud nor the state has any.

    Such a default is planned after every apply, and its user cannot take it out.
    """
    name = difference.attribute
    held = [(side or {}).get(name) for side in (resource.live, resource.recorded)]
    is_block = isinstance(difference.declared, dict) and difference.element
    return is_block and is_downloaded(block.file) and same(held, None)


def with_purity(
    code: Mapping[str, ResourceCode], modules: Mapping[str, Path], addresses: Iterable[str]
) -> dict[str, ResourceCode]:
    """Mark these blocks as pure, unless the user's code or their modules call `timestamp()`."""

    def is_pure(folders: Iterable[Path]) -> bool:
        files = (file for folder in set(folders) for file in code_files(folder))
        return not any(_IMPURE.search(file.read_bytes()) for file in files)

    marked = dict(code)
    if is_pure(folder for folder in modules.values() if not is_downloaded(folder)):
        for address in code.keys() & set(addresses):
            calls = address.split(".")[1:-2:2]
            on_the_way = (".".join(calls[: depth + 1]) for depth in range(len(calls)))
            marked[address] = replace(
                code[address], is_pure=is_pure(map(modules.__getitem__, on_the_way))
            )
    return marked
