"""Run the `terragrunt` program so that it only reads, and choose the engine that a unit runs."""

import json
import os
import re
import shutil
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.model.text import truncate
from trueup.terraform.engine.diagnostics import EngineError
from trueup.terraform.engine.programs import default_engine, program_for, unwrapped

_SECONDS = 60
_TRIAL_UNIT = 'generate "it" {\npath = "made.tf"\nif_exists = "skip"\ncontents = ""\n}\n'
# The user's settings must not turn a scan into a write, or into a run over other units.
_OVERRIDDEN = re.compile(
    r"(TG|TERRAGRUNT)_(ALL|GRAPH|FILTER.*|BACKEND_BOOTSTRAP|DOWNLOAD.*|TF_?PATH|WORKING_DIR"
    r"|.*FETCH.*OUTPUT_FROM_STATE)"
)
_SETTINGS = {
    "TG_NON_INTERACTIVE": "true",
    # Before 0.87, Terragrunt would create and update the state's bucket and lock table.
    "TG_STRICT_CONTROL": "require-explicit-bootstrap",
    "TG_DISABLE_BUCKET_UPDATE": "true",
    "TG_NO_COLOR": "true",
    "TG_NO_AUTO_PROVIDER_CACHE_DIR": "true",
    "TG_NO_FILTERS_FILE": "true",
    # Outputs then pass through the relay, and a warning tells of each mock.
    "TG_NO_DEPENDENCY_FETCH_OUTPUT_FROM_STATE": "true",
    "TG_LOG_LEVEL": "warn",
    "TG_LOG_FORMAT": "bare",
}


def terragrunt_environment(given: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value for name, value in given.items() if not _OVERRIDDEN.fullmatch(name)
    } | _SETTINGS


def terragrunt_error(finished: process.ProcessResult) -> EngineError:
    lines = (line for line in finished.stderr.splitlines() if not line.startswith("WARN"))
    said = re.sub(r"ERRO\[\d+\] ?", "", " ".join(" ".join(lines).split()))
    return EngineError(f"terragrunt: {truncate(mask_text(said), 900) or 'it gave no reason'}")


def engine_for(named: str | None, unit: Path, env: Mapping[str, str]) -> tuple[Tool, Path]:
    """The kind of engine that a name or a path stands for, and its program."""
    named = named or default_engine(unit).value
    wanted = unit / named if os.sep in named else Path(named)
    if named in (Tool.TOFU, Tool.TERRAFORM):
        wanted = program_for(Tool(named), unit, env)
    program = shutil.which(wanted, path=env.get("PATH"))
    if program is None:
        raise EngineError(f"`{named}` is not installed, or not on PATH")
    engine = Tool.TOFU if "tofu" in Path(named).name else Tool.TERRAFORM
    return engine, unwrapped(Path(program).absolute())


def works_in_place(env: Mapping[str, str]) -> bool:
    """Before 1.0, a unit with no source is prepared in its own folder."""
    program = shutil.which("terragrunt", path=env.get("PATH"))
    return bool(program and _generates_in_place(program))


@cache
def _generates_in_place(program: str) -> bool:
    """It is tried on a unit of trueup's own, since some builds do not know their version."""
    with private_folder() as folder:
        unit = folder.path
        (unit / "terragrunt.hcl").write_text(_TRIAL_UNIT)
        (unit / "main.tf").touch()
        (unit / "engine").write_text('#!/bin/sh\necho "OpenTofu v1.11.0"\n')
        (unit / "engine").chmod(0o700)
        env = {"TG_TF_PATH": str(unit / "engine"), "HOME": str(unit), "PATH": os.defpath}
        said = process.run([program, "run", "--", "plan"], unit, env, time.monotonic() + _SECONDS)
        return bool(said.code) or (unit / "made.tf").exists()


def rendered_binary(unit: Path, env: Mapping[str, str], deadline: float) -> str | None:
    """Have Terragrunt work out a `terraform_binary` that is an expression."""
    finished = process.run(["terragrunt", "render", "--format", "json"], unit, env, deadline)
    try:
        return str(json.loads(finished.stdout).get("terraform_binary") or "") or None
    except (ValueError, AttributeError):
        raise EngineError(
            "terragrunt could not work out `terraform_binary`; set `engine` in trueup.yaml"
        ) from None
