"""A first trueup.yaml, from what is in the folder."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from trueup.model.estate.target import Target
from trueup.model.estate.workspace import Discovery, Workspace
from trueup.terraform import Environment, backend_of, environments_of, missing_variables
from trueup.terraform.hcl.backends import own_state

SCHEMA_FILE = ".trueup/trueup.schema.json"
_EXAMPLES = """
# exclude: [sandbox/*]

# For each field, the first matching rule that sets it decides.
# rules:
#   - name: production databases
#     match: {resource_type: aws_db_*, environment: production}
#     severity: critical
#     owner: data-platform

# Drift that is expected: shown, but never paged or reverted.
# allowlist:
#   - match: {resource_type: aws_instance, attribute: tags.LastPatched}
#     reason: the patch manager writes this tag
"""


def starter_config(found: Discovery) -> str:
    lines = [f"# yaml-language-server: $schema={SCHEMA_FILE}", "version: 1", ""]
    lines.append("# Root modules that are not listed here are still discovered.")
    lines.append("workspaces:" if found.workspaces else "workspaces: []")
    # Values may be secret, so a folder that is given any keeps taking them from where it does.
    bare = {w.directory for w in found.workspaces if w.is_wrapped or _has_values(w)}
    listed = set()
    for workspace in found.workspaces:
        if workspace.directory not in bare:
            lines += _entries(workspace)
        elif workspace.directory not in listed:
            lines.append(f"  - path: {_quoted(Target.parse(workspace.target).folder)}")
            listed.add(workspace.directory)
    lines += [f"  # - path: {json.dumps(entry.target)}  # {entry.reason}" for entry in found.others]
    return "\n".join(lines) + "\n" + _EXAMPLES


def _has_values(workspace: Workspace) -> bool:
    return bool(workspace.variables) or any("=" in item for item in workspace.backend_config)


def _entries(workspace: Workspace) -> Iterator[str]:
    target = Target.parse(workspace.target)
    for name, environment, remark in _environments(workspace):
        yield f"  - path: {_quoted(target.folder)}"
        if name != "default":
            yield f"    workspace: {_quoted(name)}"
        if environment.name not in ("", name):
            yield f"    name: {_quoted(environment.name)}"
        if environment.var_files:
            yield f"    var_files: {_quoted(environment.var_files)}"
        if environment.backend_config:
            yield f"    backend_config: {_quoted(environment.backend_config)}"
        if remark:
            yield f"    # {remark}"
        files = tuple(workspace.directory / file for file in environment.var_files)
        if missing := missing_variables(replace(workspace, var_files=files)):
            yield f"    # Variables with no value: {_quoted(missing)}"
        yield "    # environment: production"


def _environments(workspace: Workspace) -> list[tuple[str, Environment, str]]:
    """Each with its named workspace, and with what is left for the user to say."""
    folder = workspace.directory
    if workspace.var_files or workspace.backend_config:
        files = [Path(os.path.relpath(file, folder)).as_posix() for file in workspace.var_files]
        suffix = workspace.target.removeprefix(Target.parse(workspace.target).folder).lstrip(":")
        return [(workspace.name, Environment(suffix, files, list(workspace.backend_config)), "")]
    found = {environment.name: environment for environment in environments_of(workspace)}
    if named := sorted(state.name for state in folder.glob("terraform.tfstate.d/*/")):
        names = ["default", *named] if (folder / "terraform.tfstate").exists() else named
        return [(n, found.get(n) or found.get("") or Environment(""), "") for n in names]
    if len(found) < 2:
        only = next(iter(found.values()), Environment(""))
        return [(workspace.name, replace(only, name=""), "")]
    backend = backend_of(workspace)
    is_whole = own_state(workspace).name and backend.kind != "local"
    by_workspace = (is_whole or backend.is_hcp) and not backend.holds_one_state
    entries = []
    for name, environment in found.items():
        if environment.backend_config:
            entries.append(("default", environment, ""))
        elif by_workspace:
            entries.append((name, environment, "The workspace's name is a guess from the file's."))
        else:
            entries.append(("default", environment, "Add the backend_config that names its state."))
    return entries


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
