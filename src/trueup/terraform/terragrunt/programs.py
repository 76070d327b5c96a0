"""Which Terragrunt is installed, and which engine a unit runs."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from trueup.integrations import process
from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.terraform.engine.diagnostics import EngineError

_SECONDS = 60
_TRIAL_UNIT = 'generate "it" {\npath = "made.tf"\nif_exists = "skip"\ncontents = ""\n}\n'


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


def engine_for(named: str | None, unit: Path, env: Mapping[str, str]) -> tuple[Tool, Path]:
    """The kind of engine that a name or a path stands for, and its program."""
    path = env.get("PATH")
    named = named or (Tool.TOFU if shutil.which(Tool.TOFU, path=path) else Tool.TERRAFORM).value
    program = shutil.which(unit / named if os.sep in named else named, path=path)
    if program is None:
        raise EngineError(f"`{named}` is not installed, or not on PATH")
    return Tool.TOFU if "tofu" in Path(named).name else Tool.TERRAFORM, Path(program).absolute()
