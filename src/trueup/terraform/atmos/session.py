"""Prepare one Atmos component for a plan.

Atmos works out its variables, backend, providers and environment. trueup writes those as the files
that `atmos terraform plan` would generate, but into a private shadow of the component's folder.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.model.estate.workspace import AtmosComponent, Workspace
from trueup.terraform.atmos.project import Section, describe, sections_in, workspace_of
from trueup.terraform.engine.diagnostics import EngineError
from trueup.terraform.engine.environment import engine_environment, with_credentials
from trueup.terraform.engine.prepared import Prepared
from trueup.terraform.engine.programs import program_for
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.hcl.outline import local_modules

_WRITES = (
    "its settings use `!terraform.output` or `atmos.Component`, for which Atmos runs `init` in "
    "your tree and may create a workspace. Use `!terraform.state`, or `trueup scan --states`"
)


def prepare_component(workspace: Workspace, component: AtmosComponent, private: Path) -> Prepared:
    if component.runs_the_engine:
        raise EngineError(_WRITES)
    workspace = with_credentials(workspace)
    env = engine_environment(workspace)
    section = _section(component, env, workspace.timeout)
    name = workspace_of(component, section)
    shadow = ShadowTree(private / "component")
    copies = {folder: shadow.open_folder(folder) for folder in local_modules(workspace.directory)}
    generated = {}
    if component.generates_backend and section.get("backend_type"):
        generated["backend.tf.json"] = {"terraform": _backend(section, name)}
    if section.get("providers"):
        generated["providers_override.tf.json"] = {"provider": _providers(section["providers"])}
    for file, content in generated.items():
        shadow.write(workspace.directory / file, json.dumps(content).encode())
    variables = private / "atmos.tfvars.json"
    variables.write_text(json.dumps(section.get("vars") or {}))
    given = {key: _text(value) for key, value in (section.get("env") or {}).items()}
    prepared = replace(
        workspace,
        directory=copies[workspace.directory],
        name=name,
        var_files=(variables, *workspace.var_files),
        env={**given, **workspace.env},
        program=program_for(workspace.engine, workspace.directory, env),
        atmos=None,
    )
    return Prepared(prepared, copies)


def _section(component: AtmosComponent, env: dict[str, str], timeout: float) -> Section:
    what = ["stacks", f"--stack={component.stack}", f"--components={component.name}"]
    described = describe(component.config, component.base, what, env, timeout)
    for stack, name, section in sections_in(described):
        if (stack, name) == (component.stack, component.name):
            return section
    raise EngineError(f"atmos no longer has {component.name} in the stack {component.stack}")


def _backend(section: Section, workspace: str) -> Section:
    kind, settings = section["backend_type"], section.get("backend") or {}
    if kind != "cloud":
        return {"backend": {kind: settings}}
    return {"cloud": json.loads(json.dumps(settings).replace("{terraform_workspace}", workspace))}


def _providers(written: Section) -> dict[str, list[Section]]:
    """A key such as `aws.east` is a provider with an alias."""
    blocks: dict[str, list[Section]] = {}
    for key, settings in sorted(written.items()):
        name, _, alias = key.partition(".")
        for block in settings if isinstance(settings, list) else [settings]:
            blocks.setdefault(name, []).append({"alias": alias, **block} if alias else block)
    return blocks


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
