"""Prepare a Terragrunt unit for a plan.

The real Terragrunt prepares it in a private folder: source, generated files, inputs, backend,
credentials and the outputs of dependencies. An ordinary session then plans that folder.
"""

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.integrations import process
from trueup.integrations.engine_secrets import FORGE_TOKENS, tokens_for_downloads
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.cli_args import with_flags
from trueup.terraform.engine.diagnostics import EngineError
from trueup.terraform.engine.environment import engine_environment, with_credentials
from trueup.terraform.engine.prepared import Prepared
from trueup.terraform.engine.programs import link_version_files, version_files
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.terraform.terragrunt import relay as terragrunt_relay
from trueup.terraform.terragrunt.cli import (
    engine_for,
    rendered_binary,
    terragrunt_environment,
    terragrunt_error,
    works_in_place,
)
from trueup.terraform.terragrunt.mocks import why_mocked
from trueup.terraform.terragrunt.relay import LOCK_FILE, LOCK_SET_ASIDE, flag_values, link_state
from trueup.terraform.terragrunt.units import read_unit, unit_of

_STATE = "terraform.tfstate"
_DECLARES = re.compile(rb'(?m)^\s*"?(resource|data|module|ephemeral)\b')


def edits_before_preparing(workspace: Workspace, edits: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The edits that Terragrunt itself must see: its files, data, and code that it copies in."""
    copied_from = workspace.directory if edits and unit_of(workspace).source else None
    return {
        path: content
        for path, content in edits.items()
        if path.suffix not in (".tf", ".tofu") or path.parent == copied_from
    }


def prepare_unit(workspace: Workspace, private: Path, edits: Mapping[Path, bytes]) -> Prepared:
    workspace = with_credentials(workspace)  # now, so that a unit's own `iam_role` goes over them
    home = workspace.stack_unit.folder if workspace.stack_unit else workspace.directory
    given = with_flags(engine_environment(workspace, _tokens(home)), ["init"])
    download = private / "units"
    record = private / "plan-call.json"
    outputs = private / "output-names"
    outputs.touch()
    homes = _with_dependencies(home)
    settings = {"record": record, "outputs": outputs, "download": download, "homes": homes}
    unit = read_unit(home)
    chosen = given.get("TG_TF_PATH") or given.get("TERRAGRUNT_TFPATH")
    engine, program = engine_for(chosen or unit.binary, home, given)
    link_version_files(version_files(workspace.directory), private)
    env = terragrunt_environment(given) | {
        "TG_TF_PATH": str(_write_relay(private, settings | {"engine": program})),
        "TG_DOWNLOAD_DIR": str(download),
    }
    deadline = time.monotonic() + workspace.timeout
    start = _with_edits(home, private, edits) if edits else _safe_start(home, homes, private, env)
    if unit.computes_binary and not chosen:
        engine, program = engine_for(rendered_binary(start, env, deadline), start, given)
        _write_relay(private, settings | {"engine": program})
    finished = process.run(["terragrunt", "run", "--", "plan"], start, env, deadline)
    if not record.exists():
        raise terragrunt_error(finished)
    call = json.loads(record.read_bytes())
    record.unlink()  # it holds credentials
    folder = Path(call["cwd"])
    if not folder.is_relative_to(private):
        raise EngineError("this Terragrunt works in the unit's own folder; use 1.0 or later")
    if (folder / LOCK_SET_ASIDE).exists():
        (folder / LOCK_SET_ASIDE).replace(folder / LOCK_FILE)
    if (home / _STATE).is_file():
        # An apply must reach the state itself, never a copy that is about to be removed.
        (folder / _STATE).unlink(missing_ok=True)
        (folder / _STATE).symlink_to(home / _STATE)
    link_state(folder, download, [home])
    prepared = replace(workspace, directory=folder, engine=engine, program=program, stack_unit=None)
    mocked = why_mocked(read_unit(start), start, finished.stderr, outputs.read_text().split())
    return Prepared(_as_called(prepared, call, env), _copies(workspace, folder), mocked)


def _tokens(unit: Path) -> set[str]:
    """For a private source: what git needs, and what a computed source may hold."""
    outline = read_unit(unit)
    texts = [file.read_text(errors="replace") for file in outline.files if file.is_file()]
    named = {name for name in FORGE_TOKENS if any(name in text for text in texts)}
    if outline.folder or not outline.source:
        return set()
    return tokens_for_downloads(unit) | (named if outline.is_computed else set())


def _copies(workspace: Workspace, prepared: Path) -> dict[Path, Path]:
    """The user's folders whose prepared copies declare just what they do."""
    unit = unit_of(workspace)
    own = workspace.stack_unit.origin if workspace.stack_unit else workspace.directory
    source = unit.folder if unit.source else own
    if source is None:
        return {}
    pairs = {
        Path(os.path.normpath(source / os.path.relpath(copy, prepared))): copy
        for copy in local_modules(prepared)
    }
    return {
        original: copy
        for original, copy in pairs.items()
        if original.is_dir() and _declarations(original) == _declarations(copy)
    }


def _declarations(folder: Path) -> dict[str, bytes]:
    files = {file.name: file.read_bytes() for file in code_files(folder)}
    return {name: code for name, code in files.items() if _DECLARES.search(code)}


def _safe_start(unit: Path, units: list[Path], private: Path, env: Mapping[str, str]) -> Path:
    """Where to run Terragrunt: in a copy of the unit, if it would generate files beside it."""
    if all(read_unit(other).source for other in units) or not works_in_place(env):
        return unit
    shadow = ShadowTree(private / "units-tree")
    shadow.detach_below(other for other in units if other.is_dir())
    return shadow.of(unit)


def _with_edits(unit: Path, private: Path, edits: Mapping[Path, bytes]) -> Path:
    """A copy of the unit, and of the code that it reads, with the edits in place."""
    shadow = ShadowTree(private / "units-tree")
    source = read_unit(unit).source or ""
    whole_source = [Path(os.path.normpath(source.split("//")[0]))] if source.startswith("/") else []
    shadow.detach_below([*_with_dependencies(unit), *whole_source])
    for path, content in edits.items():
        shadow.write(path, content)
    return shadow.of(unit)


def _as_called(workspace: Workspace, call: dict[str, Any], env: Mapping[str, str]) -> Workspace:
    added = {name: value for name, value in call["env"].items() if env.get(name) != value}
    variables = dict(item.partition("=")[::2] for item in flag_values(call["plan"], "var"))
    var_files = (workspace.directory / name for name in flag_values(call["plan"], "var-file"))
    return replace(
        workspace,
        name=added.get("TF_WORKSPACE", workspace.name),
        env={**workspace.env, **added},
        variables=variables | dict(workspace.variables),
        var_files=(*var_files, *workspace.var_files),
        backend_config=(*flag_values(call["init"], "backend-config"), *workspace.backend_config),
    )


def _with_dependencies(unit: Path) -> list[Path]:
    found = {unit: None}
    waiting = [unit]
    while waiting:
        new = [other for other in read_unit(waiting.pop()).dependencies if other not in found]
        found |= dict.fromkeys(new)
        waiting += new
    return list(found)


def _write_relay(private: Path, settings: dict[str, Any]) -> Path:
    settings_file, relay = private / "relay.json", private / "relay"
    settings_file.write_text(json.dumps(settings, default=str))
    command = [sys.executable, "-I", "-S", terragrunt_relay.__file__, str(settings_file)]
    relay.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    relay.chmod(0o700)
    return relay
