"""`affected_targets` gives the workspaces that a module, or the commits since a ref, affect."""

import re
from pathlib import Path

from trueup.integrations.git import checkout
from trueup.model.errors import TrueupError
from trueup.model.estate.graph import Module, ModuleGraph
from trueup.project import Project
from trueup.repositories.roots import checkouts
from trueup.scan.module_graph import build_graph

_WAY_TO_FETCH = re.compile(
    r"^(\w+::)?(\w+://+)?([\w.-]+@)?(registry\.(terraform\.io|opentofu\.org)/)?"
)


def affected_targets(
    project: Project, module: str | None = None, since: str | None = None
) -> frozenset[str]:
    """With those that read their state. Where the code leaves it in doubt, a workspace counts."""
    repositories = checkouts(project)
    graph = build_graph(project)
    found = users_of(graph, module, project.root) if module else set()
    if since:
        changed = _changed(since, [project.root, *repositories.values()])
        found |= set(graph.calls) if project.config.file in changed else touched_by(graph, changed)
    return frozenset(graph.readers_of(found))


def users_of(graph: ModuleGraph, module: str, root: Path) -> set[str]:
    """`module` is a folder, a source, or the repository that holds it."""
    folders = [folder.resolve() for folder in (Path(module), root / module) if folder.is_dir()]
    address = _address(module)

    def is_it(used: Module) -> bool:
        if used.folder and any(used.folder.is_relative_to(folder) for folder in folders):
            return True
        return used.is_computed or f"/{address}/" in f"/{_address(used.source)}/"

    return {t for t, calls in graph.calls.items() if any(is_it(call.module) for call in calls)}


def touched_by(graph: ModuleGraph, changed: set[Path]) -> set[str]:
    """A file counts for its nearest module, so a root module at the top does not take them all."""
    inputs = set().union(*graph.inputs.values())
    nearest = {next((p for p in (file, *file.parents) if p in inputs), None) for file in changed}
    return {
        target
        for target, read in graph.inputs.items()
        if not nearest.isdisjoint(read)
        or (changed and any(call.module.is_computed for call in graph.calls[target]))
    }


def _address(source: str) -> str:
    bare = _WAY_TO_FETCH.sub("", source.strip().partition("?")[0].lower())
    steps = (step.removesuffix(".git") for step in re.split(r"[/:\\]+", bare))
    return "/".join(step for step in steps if step not in ("", "."))


def _changed(ref: str, folders: list[Path]) -> set[Path]:
    knowing = [folder for folder in folders if checkout.has_commit(folder, ref)]
    if not knowing:
        raise TrueupError(f"git knows no commit {ref!r} here; in a shallow clone, fetch it first")
    return {file for folder in knowing for file in checkout.changed_files(folder, ref)}
