"""`unread_workspace` says which types, children and regions an unread workspace could own."""

from dataclasses import dataclass
from pathlib import Path

from trueup.aws.children.keys import families_declared_by
from trueup.aws.services import terraform_type
from trueup.model.estate.workspace import ResourceCode, Workspace
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.providers import is_mirrored
from trueup.store.estate import targets
from trueup.terraform import hcl
from trueup.terraform.engine.data_dir import fetched_modules
from trueup.terraform.hcl.outline import Outline, code_files, outline, plain
from trueup.terraform.hcl.own_code import read_code

_MOST_MODULE_CALLS = 5000


@dataclass(frozen=True, slots=True)
class Reach:
    """None, or empty for `regions`, where the code does not say."""

    types: frozenset[str] | None = None
    families: frozenset[str] | None = None
    regions: frozenset[str] = frozenset()


def reach_of(workspace: Workspace) -> Reach:
    modules = _modules(workspace)
    if modules is None:
        return Reach()
    written = {address.partition(".")[0] for code in modules.values() for address in code.resources}
    return Reach(
        frozenset(map(terraform_type, written)),
        # Outside AWS, a family is named after the type that declares its children.
        frozenset(family for name in written for family in families_declared_by(name))
        | {name for name in written if is_mirrored(name)},
        _regions(modules),
    )


def readable_code(workspace: Workspace) -> dict[str, ResourceCode]:
    """The resource blocks of the modules that are at hand, for a workspace that has no plan."""
    if workspace.is_wrapped:  # another tool prepares its code
        return {}
    installed = fetched_modules(workspace)
    calls = [("", workspace.directory)]
    for key, folder in calls:
        for call in outline(folder, workspace.engine).calls[: _MOST_MODULE_CALLS - len(calls)]:
            inner = f"{key}.{call.name}".lstrip(".")
            called = call.folder or installed.get(inner)
            if called and called.is_dir():
                calls.append((inner, called))
    return read_code(dict(calls), workspace.engine, workspace.directory)


def unread_workspace(
    project: Project, workspace: Workspace, may_own_resources: bool = True
) -> UnreadOwner:
    """What a workspace could own, going by its code and by its last claims."""
    with project.store.read() as connection:
        claims = targets.claims_of(connection, workspace.target)
    reach = reach_of(workspace)
    # Its state may still hold what has been taken out of its code.
    held_types = {terraform_type(claim.resource_type) for claim in claims}
    return UnreadOwner(
        workspace.target,
        accounts=frozenset(claim.account for claim in claims if claim.account),
        families=reach.families,
        may_own_resources=may_own_resources,
        regions=reach.regions,
        types=None if reach.types is None else reach.types | held_types,
    )


def _modules(workspace: Workspace) -> dict[Path, Outline] | None:
    """None unless all of its code can be read. A remote module must have been installed."""
    if workspace.is_wrapped:
        return None
    installed = fetched_modules(workspace)
    modules: dict[Path, Outline] = {}
    calls = [("", workspace.directory)]
    for key, folder in calls:
        if not folder.is_dir() or len(calls) > _MOST_MODULE_CALLS:
            return None
        if folder not in modules:
            modules[folder] = outline(folder)
        for call in modules[folder].calls:
            inner = f"{key}.{call.name}".lstrip(".")
            called = call.folder or installed.get(inner)
            if called is None:
                return None
            calls.append((inner, called))
    return None if any(code.unreadable for code in modules.values()) else modules


def _regions(modules: dict[Path, Outline]) -> frozenset[str]:
    """Only if every provider spells its region out, and no resource has one of its own."""
    files = [file for folder in modules for file in code_files(folder)]
    if any(file.suffix == ".json" for file in files):
        return frozenset()
    blocks = [
        block
        for file in files
        for block in hcl.parse(file.read_bytes(), file).named("provider")
        if block.labels == ("aws",)
    ]
    regions = [plain(block.body, "region") for block in blocks]
    has_default = any("alias" not in block.body.attributes for block in blocks)
    resources = (resource for code in modules.values() for resource in code.resources.values())
    if not has_default or any("region" in resource.lines for resource in resources):
        return frozenset()
    is_spelled_out = all(isinstance(region, str) for region in regions)
    return frozenset(regions) if is_spelled_out else frozenset()
