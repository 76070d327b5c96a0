"""The projects that a repository's atlantis.yaml lists, as workspace entries."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from trueup.config.folders import repository_of
from trueup.config.workspaces import WorkspaceEntry
from trueup.model.errors import TrueupError
from trueup.terraform.terragrunt.relay import flag_values

_NAMES = ("atlantis.yaml", "atlantis.yml")
_LARGEST_FILE = 2**20
_MALFORMED = (YAMLError, ValueError, KeyError, TypeError, AttributeError, RecursionError)
_ENGINES = {"opentofu": "tofu", "terraform": "terraform"}


def atlantis_file(top: Path) -> Path | None:
    files = (folder / name for folder in (top, repository_of(top)) for name in _NAMES)
    return next((file for file in files if file.is_file()), None)


def atlantis_projects(file: Path) -> dict[Path, list[WorkspaceEntry]]:
    """By folder. Commands are never run: only their variable and backend flags are read."""
    if file.stat().st_size > _LARGEST_FILE:
        raise TrueupError(f"it is over {_LARGEST_FILE >> 20} MB, so its projects were not read")
    try:
        settings = YAML(typ="base").load(file.read_bytes()) or {}
        found: dict[Path, list[WorkspaceEntry]] = {}
        for project in map(_merged, settings.get("projects") or ()):
            workflow = (settings.get("workflows") or {}).get(project.get("workflow")) or {}
            for folder in _folders(file.parent, project["dir"]):
                found.setdefault(folder, []).append(_entry(folder, project, _merged(workflow)))
    except _MALFORMED:
        raise TrueupError("it is not an Atlantis config, so its projects were not read") from None
    return {folder: _named_apart(entries) for folder, entries in found.items()}


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """With its `<<` keys resolved, which the loader that keeps all values as text does not do."""
    bases = mapping.get("<<") or []
    merged: dict[str, Any] = {}
    for base in reversed(bases if isinstance(bases, list) else [bases]):
        merged |= _merged(base)
    return merged | mapping


def _folders(top: Path, written: str) -> list[Path]:
    path = os.path.normpath(written.lstrip("/") or ".")
    return sorted(top.glob(f"{path}/")) if "*" in path else [top / path]


def _entry(folder: Path, project: dict[str, Any], workflow: dict[str, Any]) -> WorkspaceEntry:
    workspace = project.get("workspace") or "default"
    known = {"WORKSPACE": workspace, "PROJECT_NAME": project.get("name", ""), "DIR": "."}
    words = [Template(word).safe_substitute(known) for word in _arguments(workflow)]
    flags = {
        flag: [value for value in flag_values(words, flag) if "$" not in value]
        for flag in ("var-file", "var", "backend-config")
    }
    by_convention = f"env/{workspace}.tfvars"  # Atlantis passes this one unasked
    if (folder / by_convention).is_file():
        flags["var-file"].append(by_convention)
    return WorkspaceEntry.model_validate(
        {
            "path": ".",
            "workspace": None if workspace == "default" else workspace,
            "name": project.get("name"),
            "engine": _ENGINES.get(project.get("terraform_distribution", "")),
            "var_files": flags["var-file"],
            "vars": dict(item.partition("=")[::2] for item in flags["var"]),
            "backend_config": flags["backend-config"],
        }
    )


def _arguments(workflow: dict[str, Any]) -> Iterator[str]:
    for step in (workflow.get("plan") or {}).get("steps") or ():
        if not isinstance(step, dict):
            continue
        for name in ("init", "plan"):
            for argument in (step.get(name) or {}).get("extra_args") or ():
                yield from _words(argument)
        command = step.get("run") or ""
        yield from _words(command["command"] if isinstance(command, dict) else command)


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []  # a script with more to it than words and quotes


def _named_apart(entries: list[WorkspaceEntry]) -> list[WorkspaceEntry]:
    """A project's name is used only where its folder and workspace do not tell it apart."""
    workspaces = [entry.workspace for entry in entries]
    named = (
        entry if workspaces.count(entry.workspace) > 1 else entry.model_copy(update={"name": None})
        for entry in entries
    )
    return list({(entry.workspace, entry.name): entry for entry in named}.values())
