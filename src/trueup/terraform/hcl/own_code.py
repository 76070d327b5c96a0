"""`read_code` gives each resource's block and, for a downloaded one, the user's call to it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from trueup.integrations.private_folder import is_private
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Caller, ResourceCode
from trueup.terraform.engine.lock_file import DATA_FOLDER
from trueup.terraform.hcl.outline import outline, read_modules
from trueup.terraform.terragrunt.units import STACK_FILE, UNIT_FILE


def is_downloaded(path: Path) -> bool:
    """Whether `init` fetched it, or Terragrunt prepared it from what is not the user's."""
    return DATA_FOLDER in path.parts or is_private(path)


def read_code(modules: Mapping[str, Path], engine: Tool, home: Path) -> dict[str, ResourceCode]:
    """As `read_modules`, with the caller of each downloaded block. `home` is the workspace's."""
    callers = {
        module: _caller(module, modules, engine, home)
        for module, folder in modules.items()
        if is_downloaded(folder)
    }
    return {
        address: replace(block, caller=callers.get(".".join(address.split(".")[1:-2:2])))
        for address, block in read_modules(modules, engine).items()
    }


def _caller(module: str, modules: Mapping[str, Path], engine: Tool, home: Path) -> Caller | None:
    """The last of the user's calls on the way to a module, or else the Terragrunt unit."""
    while module:
        parent, _, name = module.rpartition(".")
        if parent in modules and module in modules and not is_downloaded(modules[parent]):
            called = outline(modules[module], engine)
            variables = frozenset({*called.defaults, *called.required_variables})
            calls = (call for call in outline(modules[parent], engine).calls if call.name == name)
            return next((Caller(call.file, call.line, variables) for call in calls), None)
        module = parent
    files = (home / name for name in (UNIT_FILE, STACK_FILE))
    return next((Caller(file, 1) for file in files if file.is_file()), None)
