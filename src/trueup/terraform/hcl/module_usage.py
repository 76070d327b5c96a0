"""`usage_of` gives the modules that one workspace calls, at any depth, with no engine run."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.model.drift.finding import Tool
from trueup.model.estate.graph import Module, ModuleEdge
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.data_dir import kept_data, users_data
from trueup.terraform.hcl.outline import code_files, outline
from trueup.terraform.terragrunt.units import unit_of

_PIN = re.compile(r"[?&](?:ref|version)=([^&]+)")
# A path that leads out of the module, as in file("${path.module}/../policy.json").
_OUTSIDE = re.compile(rb'"(?:\$\{path\.(?:module|root)\}/)?(\.\./[^"$*\x00]*)')
_SHARED_SETTINGS = (".hcl", ".yaml", ".yml", ".json", ".tfvars")


@dataclass(slots=True)
class ModuleUsage:
    calls: dict[ModuleEdge, None] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)  # of the root and its local modules
    inputs: set[Path] = field(default_factory=set)  # other files and folders that it reads
    dependencies: list[Path] = field(default_factory=list)  # Terragrunt's
    gaps: list[str] = field(default_factory=list)


def usage_of(workspace: Workspace, top: Path) -> ModuleUsage:
    """Local modules are named by their path from `top`."""
    usage = ModuleUsage(inputs=set(workspace.var_files))
    usage.inputs |= {workspace.directory / i for i in workspace.backend_config if "=" not in i}
    if workspace.atmos:
        usage.inputs |= {workspace.atmos.config, workspace.atmos.manifests}
    waiting: list[tuple[Module | None, Path, str]] = [(None, workspace.directory, "")]
    if workspace.engine is Tool.TERRAGRUNT and (source := _add_unit(usage, workspace, top)):
        waiting += [(source, source.folder, "")] if source.folder else []
    installed, seen = _installed(workspace), set()
    for caller, folder, key in waiting:
        if folder in seen or not folder.is_dir():
            continue
        seen.add(folder)
        usage.folders.append(folder)
        usage.inputs |= _outside_paths(folder)
        code = outline(folder, workspace.engine)
        usage.gaps += code.unreadable
        for call in code.calls:
            path = f"{key}.{call.name}".lstrip(".")
            if call.folder:
                module = _local(call.folder, top)
                waiting.append((module, call.folder, path))
            elif call.source:
                module = _remote(call.source, call.version, installed.get(path))
                _add_installed(usage, module, path, installed)
            else:
                module = Module(f"module.{call.name} (an expression)", is_computed=True)
                waiting += [(module, possible, path) for possible in call.possible_folders]
            usage.calls[ModuleEdge(caller, module)] = None
    return usage


def _add_unit(usage: ModuleUsage, workspace: Workspace, top: Path) -> Module | None:
    unit = unit_of(workspace)
    usage.dependencies = unit.dependencies
    # Units read settings from the folders above them, in ways that only Terragrunt can follow.
    above = (folder for folder in workspace.directory.parents if folder.is_relative_to(top))
    shared = (
        file for folder in above for file in folder.iterdir() if file.suffix in _SHARED_SETTINGS
    )
    usage.inputs |= {*unit.files, *unit.possible_sources, *shared}
    if not unit.source:
        return None
    if unit.is_computed:
        module = Module(mask_text(unit.source), is_computed=True)
    else:
        module = _local(unit.folder, top) if unit.folder else _remote(unit.source, None, None)
    usage.calls[ModuleEdge(None, module)] = None
    if not unit.folder:
        usage.gaps.append(f"what {module.source} calls in turn is not known")
    return module


def _local(folder: Path, top: Path) -> Module:
    return Module(Path(os.path.relpath(folder, top)).as_posix(), folder=folder)


def _remote(source: str, constraint: str | None, record: dict[str, Any] | None) -> Module:
    pin = _PIN.search(source)
    version = pin[1] if pin else (record or {}).get("Version") or constraint
    # The query and the user may hold keys.
    address = re.sub(r"(?<=://)[^/@]*@", "", source.partition("?")[0])
    return Module(re.sub(r"^registry\.(terraform\.io|opentofu\.org)/", "", address), version)


def _add_installed(usage: ModuleUsage, module: Module, key: str, installed: dict[str, Any]) -> None:
    """What a remote module calls is known only from what `init` installed."""
    if key not in installed:
        usage.gaps.append(f"{module.source} is not installed, so what it calls is not known")
    callers = {key: module}
    for inner in sorted(k for k in installed if k.startswith(f"{key}.")):
        caller, record = callers.get(inner.rpartition(".")[0], module), installed[inner]
        if record["Source"].startswith("."):
            callers[inner] = caller  # a part of the same package
        else:
            callers[inner] = _remote(record["Source"], None, record)
            usage.calls[ModuleEdge(caller, callers[inner])] = None


def _installed(workspace: Workspace) -> dict[str, Any]:
    """By dotted call path, from the newer of the user's `init` and an earlier scan's."""
    manifests = [
        data / "modules/modules.json" for data in (users_data(workspace), kept_data(workspace))
    ]
    try:
        newest = max(filter(Path.exists, manifests), key=lambda file: file.stat().st_mtime)
        return {record["Key"]: record for record in json.loads(newest.read_bytes())["Modules"]}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _outside_paths(folder: Path) -> set[Path]:
    code = b"\n".join(file.read_bytes() for file in code_files(folder))
    lines = b"\n".join(line for line in code.splitlines() if not re.match(rb"\s*source\s*=", line))
    return {Path(os.path.normpath(folder / os.fsdecode(path))) for path in _OUTSIDE.findall(lines)}
