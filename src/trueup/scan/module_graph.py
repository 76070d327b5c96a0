"""`build_graph` reads a project's code for its modules and remote states. It runs no engine."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from trueup.model.drift.scan import CoverageStatus
from trueup.model.estate.graph import ModuleGraph, StateLink
from trueup.model.estate.workspace import Workspace
from trueup.project import Project
from trueup.repositories.roots import checkouts
from trueup.terraform import discover
from trueup.terraform.hcl.backends import StatePlace, own_state, states_read
from trueup.terraform.hcl.module_usage import ModuleUsage, usage_of


def build_graph(project: Project) -> ModuleGraph:
    # A checkout is named after its repository, so paths from its parent start with that name.
    tops = [folder.parent for folder in checkouts(project, fetch=False).values()]
    found = discover(project, fetch=False)
    workspaces = found.workspaces
    failed = [f"{e.target}: {e.reason}" for e in found.others if e.status is CoverageStatus.FAILED]
    usages = {
        workspace.target: usage_of(
            workspace,
            next((t for t in tops if workspace.directory.is_relative_to(t)), project.root),
        )
        for workspace in workspaces
    }
    return ModuleGraph(
        {target: tuple(usage.calls) for target, usage in usages.items()},
        tuple(dict.fromkeys(_links(workspaces, usages))),
        {target: frozenset({*usage.folders, *usage.inputs}) for target, usage in usages.items()},
        (*failed, *dict.fromkeys(gap for usage in usages.values() for gap in usage.gaps)),
    )


def _links(
    workspaces: Sequence[Workspace], usages: Mapping[str, ModuleUsage]
) -> Iterator[StateLink]:
    keepers: dict[tuple[str, str | None], list[tuple[StatePlace, str]]] = defaultdict(list)
    by_folder: dict[Path, list[str]] = defaultdict(list)
    for workspace in workspaces:
        by_folder[workspace.directory].append(workspace.target)
        if (place := own_state(workspace)).name:
            keepers[place.backend, place.name].append((place, workspace.target))
    for workspace in workspaces:
        reader, usage = workspace.target, usages[workspace.target]
        for folder in usage.dependencies:
            yield from (StateLink(reader, target, True) for target in by_folder.get(folder, ()))
        for read in (
            p for folder in usage.folders for p in states_read(folder, workspace.directory)
        ):
            alike = keepers.get((read.backend, read.name), ())
            sources = [target for place, target in alike if place.may_be(read) and target != reader]
            yield from (StateLink(reader, source, True) for source in sources)
            if not sources:
                yield StateLink(reader, str(read), False)
