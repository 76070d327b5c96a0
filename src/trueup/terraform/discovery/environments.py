"""`environments_of` tells a root module's environments from its variable and backend files."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from trueup.config.workspaces import WorkspaceEntry
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.diagnostics import given_variables, variable_files
from trueup.terraform.engine.environment import settings_starting
from trueup.terraform.hcl.outline import code_files, outline

_VARIABLES = re.compile(r".*(?<!\.auto)\.tfvars(\.json)?")
_BACKEND = re.compile(
    r".*\.(tf)?backend|.*\bbackends?(\b|_).*\.(hcl|conf|config|cfg|tfvars|tfvars\.json)"
    r"|.*_backend\.(hcl|conf|config|cfg|tfvars)"
)
# Words in a file's name that say what it is, and not which environment it is for.
_GENERIC = re.compile(
    r"(?<![^._-])((tf)?backends?|tfvars|json|hcl|conf(ig)?s?|cfg|terraform|vars|variables|values"
    r"|inputs|env(ironment)?s?|s3|azurerm|gcs)(?![^._-])"
)
_SHARED = ("", "common", "shared", "global", "globals", "defaults")
_NOT_REAL = re.compile(r"example|sample|template")


@dataclass(slots=True)
class Environment:
    name: str  # empty where the module has only the one
    var_files: list[str] = field(default_factory=list)  # relative to the module
    backend_config: list[str] = field(default_factory=list)

    def entry(self) -> WorkspaceEntry:
        files, backend = tuple(self.var_files), tuple(self.backend_config)
        return WorkspaceEntry(
            path=".", name=self.name or None, var_files=files, backend_config=backend
        )


def missing_variables(workspace: Workspace) -> list[str]:
    """Those with no default, that no file, setting or environment variable gives."""
    env = settings_starting(workspace, "TF_VAR_")
    needed = outline(workspace.directory, workspace.engine).required_variables
    needed -= given_variables(variable_files(workspace)) | workspace.variables.keys()
    return sorted(name for name in needed if f"TF_VAR_{name}" not in env)


def environments_of(workspace: Workspace) -> list[Environment]:
    """Empty if no file is there to pass to the engine."""
    folder = workspace.directory
    code = outline(folder)
    declared = code.required_variables | code.defaults.keys()
    found: dict[str, Environment] = {}
    assigned: dict[str, set[str]] = {}
    for file in _candidates(workspace):
        path = Path(os.path.relpath(file, folder)).as_posix()
        name = _environment_in(path)
        if _BACKEND.fullmatch("/".join(path.split("/")[-2:])):
            if code.backend:
                found.setdefault(name, Environment(name)).backend_config.append(path)
        elif _VARIABLES.fullmatch(path):
            given = given_variables([file])
            if given & declared or file.is_relative_to(folder):
                found.setdefault(name, Environment(name)).var_files.append(path)
                assigned.setdefault(name, set()).update(given)
    return _with_shared_files(found, assigned)


def _with_shared_files(
    found: dict[str, Environment], assigned: dict[str, set[str]]
) -> list[Environment]:
    """Files that set the same variables are alternatives. Others are layers, for all to use."""
    times = Counter(variable for names in assigned.values() for variable in names)

    def is_shared(name: str) -> bool:
        is_layer = bool(assigned.get(name)) and all(times[v] == 1 for v in assigned[name])
        return name in _SHARED or (
            is_layer and len(assigned) > 1 and not found[name].backend_config
        )

    shared = [environment for name, environment in found.items() if is_shared(name)]
    own = [environment for name, environment in sorted(found.items()) if not is_shared(name)]
    var_files = [file for environment in shared for file in environment.var_files]
    backend = [file for environment in shared for file in environment.backend_config]
    if shared and not own:
        own = [Environment("")]
    return [Environment(e.name, var_files + e.var_files, backend + e.backend_config) for e in own]


def _candidates(workspace: Workspace) -> Iterator[Path]:
    """In the module and in folders below it that hold no code, or else in such ones beside it."""
    folder = workspace.directory
    automatic = variable_files(workspace)
    found = [file for file in _settings_in(folder, depth=2) if file not in automatic]
    if not found and folder != workspace.root and missing_variables(workspace):
        found = [file for other in _without_code(folder.parent) for file in _settings_in(other, 1)]
    return (file for file in found if not _NOT_REAL.search(file.name))


def _settings_in(folder: Path, depth: int) -> Iterator[Path]:
    for file in sorted(folder.glob("[!.]*")):
        path = f"{folder.name}/{file.name}"
        if (_VARIABLES.fullmatch(path) or _BACKEND.fullmatch(path)) and file.is_file():
            yield file
    if depth:
        for inner in _without_code(folder):
            yield from _settings_in(inner, depth - 1)


def _without_code(folder: Path) -> list[Path]:
    inner = (path for path in sorted(folder.glob("[!.]*/")) if os.access(path, os.R_OK | os.X_OK))
    return [path for path in inner if path.name != "node_modules" and not code_files(path)]


def _environment_in(path: str) -> str:
    """From the file's name or, if that says nothing, from its folder's."""
    names = (_GENERIC.sub("", part).strip("._-") for part in reversed(path.split("/")[-2:]))
    return next(filter(None, names), "")
