"""`check_workspace` finds what would stop a plan, without planning. Each fault names its fix."""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from trueup.integrations import process
from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.text import counted, join_truncated
from trueup.ownership.claims import read_state
from trueup.terraform.discovery.environments import environments_of, missing_variables
from trueup.terraform.engine.backend import backend_of
from trueup.terraform.engine.cli_args import known_flags
from trueup.terraform.engine.environment import engine_environment
from trueup.terraform.engine.programs import (
    VersionFiles,
    link_version_files,
    program_for,
    version_files,
)
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.hcl.outline import local_modules, outline
from trueup.terraform.sessions import open_session
from trueup.terraform.terragrunt.relay import flag_values

_SECONDS = 60
_WHICH_STATE = "Set `backend_config` or `workspace` in trueup.yaml, or `exclude` the folder"


def check_workspace(workspace: Workspace) -> Iterator[tuple[bool, str]]:
    """Each check's outcome, with what to say of it."""
    try:
        faults = [*_file_faults(workspace), *_version_faults(workspace)]
        yield from ((False, fault) for fault in faults)
        if faults:
            return
        with open_session(workspace) as session:
            yield from ((False, fault) for fault in _variable_faults(session.workspace))
            yield _check_state(session)
    except (TrueupError, OSError) as error:
        yield False, str(error)


def _file_faults(workspace: Workspace) -> Iterator[str]:
    yield from (f"{why}; mend the file" for why in outline(workspace.directory).unreadable)
    backend = (workspace.directory / item for item in workspace.backend_config if "=" not in item)
    for file in (*workspace.var_files, *backend):
        if not file.is_file():
            yield f"{file} does not exist; in trueup.yaml, name it relative to the root module"


def _version_faults(workspace: Workspace) -> Iterator[str]:
    if workspace.engine is Tool.TERRAGRUNT:
        return
    program = program_for(workspace.engine, workspace.directory, engine_environment(workspace))
    for module in local_modules(workspace.directory):
        for constraint in outline(module, workspace.engine).required_versions:
            if not _satisfies(program, constraint, version_files(workspace.directory)):
                yield (
                    f"{os.path.relpath(module, workspace.root)} has required_version "
                    f"{constraint}, which this `{workspace.engine}` does not meet. Put one that "
                    "does first on PATH, or choose the other with `engine` in trueup.yaml"
                )


@cache
def _satisfies(program: Path, constraint: str, pins: VersionFiles) -> bool:
    """The engine is asked, since each reads constraints in its own way."""
    code = {"terraform": {"required_version": constraint}}
    env = {name: os.environ.get(name, "") for name in ("PATH", "HOME")} | {
        "CHECKPOINT_DISABLE": "1"
    }
    with private_folder() as folder:
        link_version_files(pins, folder.path)
        (folder.path / "main.tf.json").write_text(json.dumps(code))
        try:
            said = process.run([program, "validate"], folder.path, env, time.monotonic() + _SECONDS)
        except TrueupError:
            return True  # the engine's own check tells of that
    return b"required_version" not in said.stdout + said.stderr.encode()


def _variable_faults(workspace: Workspace) -> Iterator[str]:
    flags = known_flags(engine_environment(workspace), ["plan"])
    given = dict(item.partition("=")[::2] for item in flag_values(flags, "var"))
    files = [workspace.directory / name for name in flag_values(flags, "var-file")]
    as_planned = replace(
        workspace,
        variables={**given, **workspace.variables},
        var_files=(*files, *workspace.var_files),
    )
    if missing := missing_variables(as_planned):
        unused = [file for e in environments_of(workspace) for file in e.var_files]
        example = (
            f" (there are {join_truncated(unused)})" if unused and not workspace.var_files else ""
        )
        yield (
            f"no value for {join_truncated(missing, 8)}. Set `var_files`{example} or `vars` in "
            f"trueup.yaml, or TF_VAR_{missing[0]}"
        )


def _check_state(session: EngineSession) -> tuple[bool, str]:
    workspace = session.workspace
    backend = f"the {backend_of(workspace).kind} backend"
    try:
        state = session.read_state()
    except FileNotFoundError:
        state = b""
    except TrueupError as error:
        return False, (
            f"{backend} could not be read: {error}. Check its credentials, and "
            "`backend_config`, `workspace` and `env` in trueup.yaml"
        )
    if b'"encrypted_data"' in state:
        return True, f"{backend} holds an encrypted state"
    held = len(read_state(workspace.target, state).claims) if state.strip() else 0
    code = outline(workspace.directory, workspace.engine)
    if not held and (code.resources or code.calls):
        return False, f"{backend} holds no resource. {_WHICH_STATE}"
    return True, f"{backend} holds {counted(held, 'resource')}"
