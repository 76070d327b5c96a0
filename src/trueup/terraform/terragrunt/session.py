"""Plan a Terragrunt unit.

The real Terragrunt prepares it in a private folder: source, generated files, inputs, backend,
credentials and the outputs of dependencies. An ordinary session then plans that folder.
"""

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.integrations.engine_secrets import FORGE_TOKENS, tokens_for_downloads
from trueup.integrations.private_folder import PrivateFolder, private_folder
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.model.text import truncate
from trueup.terraform.engine.cli_args import with_flags
from trueup.terraform.engine.diagnostics import EngineError
from trueup.terraform.engine.environment import engine_environment, with_credentials
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.hcl.outline import code_files, local_modules
from trueup.terraform.terragrunt import relay as terragrunt_relay
from trueup.terraform.terragrunt.relay import LOCK_FILE, LOCK_SET_ASIDE, flag_values, link_state
from trueup.terraform.terragrunt.units import engine_for, read_unit, rendered_binary, works_in_place

_STATE = "terraform.tfstate"
_DECLARES = re.compile(rb'(?m)^\s*"?(resource|data|module|ephemeral)\b')
# The user's settings must not turn a scan into a write, or into a run over other units.
_OVERRIDDEN = re.compile(
    r"(TG|TERRAGRUNT)_(ALL|GRAPH|FILTER.*|BACKEND_BOOTSTRAP|DOWNLOAD.*|TF_?PATH)"
)


class _UnitShadow(ShadowTree):
    """Takes a path in the user's module to mean its prepared copy."""

    def __init__(self, base: Path, copies: Mapping[Path, Path]) -> None:
        super().__init__(base)
        self._copies = copies

    def of(self, real: Path) -> Path:
        return super().of(_copy_of(real, self._copies))

    def open_folder(self, real: Path) -> Path:
        return super().open_folder(_copy_of(real, self._copies))


class _UnitSession(EngineSession):
    """Names modules by the user's own folders, so that findings point at real files."""

    def __init__(
        self,
        prepared: Workspace,
        edits: Mapping[Path, bytes],
        private: PrivateFolder,
        copies: Mapping[Path, Path],
    ) -> None:
        self._originals = {copy: original for original, copy in copies.items()}
        super().__init__(prepared, edits, private)
        self.files.shadow = _UnitShadow(self.shadow.of(Path("/")), copies)

    def modules(self) -> dict[str, Path]:
        return {key: self._originals.get(copy, copy) for key, copy in super().modules().items()}


def _copy_of(path: Path, copies: Mapping[Path, Path]) -> Path:
    if path in copies:
        return copies[path]
    return copies[path.parent] / path.name if path.parent in copies else path


@contextmanager
def open_unit(workspace: Workspace, edits: Mapping[Path, bytes]) -> Iterator[EngineSession]:
    with private_folder() as folder:
        private = folder.path
        prepared = _prepare(workspace, private)
        copies = _copies(workspace.directory, prepared.directory)
        moved = {_copy_of(file, copies): content for file, content in edits.items()}
        if stray := next((file for file in moved if not file.is_relative_to(private)), None):
            raise EngineError(f"{stray} is not part of the module that Terragrunt prepares")
        with closing(_UnitSession(prepared, moved, folder, copies)) as session:
            session.home = workspace.directory
            yield session


def _tokens(unit: Path) -> set[str]:
    """For a private source: what git needs, and what a computed source may hold."""
    outline = read_unit(unit)
    texts = [file.read_text(errors="replace") for file in outline.files if file.is_file()]
    named = {name for name in FORGE_TOKENS if any(name in text for text in texts)}
    if outline.folder or not outline.source:
        return set()
    return tokens_for_downloads(unit) | (named if outline.is_computed else set())


def _copies(unit: Path, prepared: Path) -> dict[Path, Path]:
    """The user's folders whose prepared copies declare just what they do."""
    outline = read_unit(unit)
    source = outline.folder if outline.source else unit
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


def _prepare(workspace: Workspace, private: Path) -> Workspace:
    workspace = with_credentials(workspace)  # now, so that a unit's own `iam_role` goes over them
    given = with_flags(engine_environment(workspace, _tokens(workspace.directory)), ["init"])
    download = private / "units"
    record = private / "plan-call.json"
    homes = _with_dependencies(workspace.directory)
    settings = {"record": record, "download": download, "homes": homes}
    unit = read_unit(workspace.directory)
    chosen = given.get("TG_TF_PATH") or given.get("TERRAGRUNT_TFPATH")
    engine, program = engine_for(chosen or unit.binary, workspace.directory, given)
    env = {name: value for name, value in given.items() if not _OVERRIDDEN.fullmatch(name)} | {
        "TG_TF_PATH": str(_write_relay(private, settings | {"engine": program})),
        "TG_DOWNLOAD_DIR": str(download),
        "TG_NON_INTERACTIVE": "true",
        # Before 0.87, Terragrunt would create and update the state's bucket and lock table.
        "TG_STRICT_CONTROL": "require-explicit-bootstrap",
        "TG_DISABLE_BUCKET_UPDATE": "true",
        "TG_NO_COLOR": "true",
        "TG_NO_AUTO_PROVIDER_CACHE_DIR": "true",
        "TG_LOG_LEVEL": "error",
        "TG_LOG_FORMAT": "bare",
    }
    deadline = time.monotonic() + workspace.timeout
    start = _safe_start(workspace.directory, homes, private, env)
    if unit.computes_binary and not chosen:
        engine, program = engine_for(rendered_binary(start, env, deadline), start, given)
        _write_relay(private, settings | {"engine": program})
    finished = process.run(["terragrunt", "run", "--", "plan"], start, env, deadline)
    if not record.exists():
        said = mask_text(" ".join(finished.stderr.split())) or "it did not get as far as a plan"
        raise EngineError(f"terragrunt: {truncate(said, 900)}")
    call = json.loads(record.read_bytes())
    record.unlink()  # it holds credentials
    folder = Path(call["cwd"])
    if not folder.is_relative_to(private):
        raise EngineError("this Terragrunt works in the unit's own folder; use 1.0 or later")
    if (folder / LOCK_SET_ASIDE).exists():
        (folder / LOCK_SET_ASIDE).replace(folder / LOCK_FILE)
    if (workspace.directory / _STATE).is_file():
        # An apply must reach the state itself, never a copy that is about to be removed.
        (folder / _STATE).unlink(missing_ok=True)
        (folder / _STATE).symlink_to(workspace.directory / _STATE)
    link_state(folder, download, [workspace.directory])
    call["env"]["PATH"] = _with_alias(call["env"].get("PATH", ""), private / "bin", engine, program)
    return _as_called(replace(workspace, directory=folder, engine=engine), call, env)


def _with_alias(path: str, folder: Path, engine: Tool, program: Path) -> str:
    """A session runs its engine by name, so give a PATH on which that is the unit's program."""
    folder.mkdir()
    alias = folder / engine.value
    # The program may be a wrapper that runs the engine by the same name.
    alias.write_text(f'#!/bin/sh\nPATH={shlex.quote(path)} exec {shlex.quote(str(program))} "$@"\n')
    alias.chmod(0o700)
    return f"{folder}{os.pathsep}{path}"


def _safe_start(unit: Path, units: list[Path], private: Path, env: Mapping[str, str]) -> Path:
    """Where to run Terragrunt: in a copy of the unit, if it would generate files beside it."""
    if all(read_unit(other).source for other in units) or not works_in_place(env):
        return unit
    shadow = ShadowTree(private / "units-tree")
    shadow.detach_below(other for other in units if other.is_dir())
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
