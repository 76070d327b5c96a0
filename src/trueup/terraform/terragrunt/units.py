"""Find Terragrunt units, and read what their files say plainly. Terragrunt evaluates the rest."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from trueup.integrations import process
from trueup.integrations.private_folder import private_folder
from trueup.model.drift.finding import Tool
from trueup.repositories.folders import folders_with
from trueup.terraform import hcl
from trueup.terraform.engine.diagnostics import EngineError
from trueup.terraform.hcl.outline import code_files

UNIT_FILE = "terragrunt.hcl"
_UNIT_FILES = (UNIT_FILE, f"{UNIT_FILE}.json")
_FIND = re.compile(r'find_in_parent_folders\((?:"([^"$]+)")?\)')
_RELATIVE = re.compile(r"\.\.?/[\w./-]+")
_SECONDS = 60
_TRIAL_UNIT = 'generate "it" {\npath = "made.tf"\nif_exists = "skip"\ncontents = ""\n}\n'


@dataclass(slots=True)
class Unit:
    source: str | None = None  # as written, if it is not a plain path or address
    is_computed: bool = False  # only Terragrunt can work the source out
    possible_sources: list[Path] = field(default_factory=list)  # that a computed one mentions
    binary: str | None = None  # `terraform_binary`, where it is plain
    computes_binary: bool = False
    dependencies: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # its own, and those that it includes

    @property
    def folder(self) -> Path | None:
        """The source, if it is a folder of the user's."""
        local = self.source and not self.is_computed and self.source.startswith("/")
        return Path(os.path.normpath(str(self.source))) if local else None


def find_units(root: Path) -> list[Path]:
    """A terragrunt.hcl that only serves the units below it is no unit."""
    folders = folders_with(root, _UNIT_FILES)
    above = {parent for folder in folders for parent in folder.parents}
    return [folder for folder in folders if folder not in above or _has_own_code(folder, folders)]


def _has_own_code(folder: Path, folders: list[Path]) -> bool:
    below = (other for other in folders if folder in other.parents)
    if any(folder / UNIT_FILE in read_unit(other).files for other in below):
        return False
    return bool(read_unit(folder).source or code_files(folder))


def local_sources(units: Iterable[Path]) -> set[Path]:
    """The folders that the units take, or may take, their code from."""
    read = [read_unit(unit) for unit in units]
    return {folder for unit in read for folder in (unit.folder, *unit.possible_sources) if folder}


def read_unit(folder: Path) -> Unit:
    unit = Unit(files=[folder / UNIT_FILE])
    for file in unit.files:
        try:
            _read_file(unit, folder, file, hcl.parse(file.read_bytes(), file))
        except (OSError, hcl.HclError):
            unit.source, unit.is_computed = unit.source or file.name, True
    return unit


def _read_file(unit: Unit, folder: Path, file: Path, body: hcl.Body) -> None:
    def paths(block_type: str, name: str) -> list[Path]:
        given = (
            b.body.attributes[name] for b in body.named(block_type) if name in b.body.attributes
        )
        nodes = (
            node for attribute in given for node in hcl.items(attribute.node) or [attribute.node]
        )
        known = filter(None, (_text(hcl.text_of(node), folder, file) for node in nodes))
        return [Path(os.path.normpath(folder / path)) for path in known]

    unit.files += [path for path in paths("include", "path") if path not in unit.files]
    unit.dependencies += paths("dependency", "config_path") + paths("dependencies", "paths")
    if (binary := body.attributes.get("terraform_binary")) and not (
        unit.binary or unit.computes_binary
    ):
        unit.binary = _text(binary.text, folder, file)
        unit.computes_binary = unit.binary is None
    for block in body.named("terraform"):
        if (written := block.body.attributes.get("source")) and unit.source is None:
            source = _text(written.text, folder, file)
            unit.is_computed = source is None
            if source is None:
                unit.possible_sources = _mentioned(folder, written.text, body)
            relative = source is not None and source.startswith(".")
            unit.source = f"{folder}/{source}" if relative else source or written.text.strip('"')


def _mentioned(folder: Path, source: str, body: hcl.Body) -> list[Path]:
    """The folders of code that a computed source names, itself or through the file's locals."""
    local_values = (
        a.text for block in body.named("locals") for a in block.body.attributes.values()
    )
    paths = _RELATIVE.findall(" ".join((source, *local_values)))
    named = (Path(os.path.normpath(folder / path)) for path in paths)
    return [path for path in named if path.is_dir() and code_files(path)]


def _text(written: str, folder: Path, file: Path) -> str | None:
    """A plain string, or one built only from Terragrunt's functions that name a folder."""
    template = written[1:-1] if written.startswith('"') else f"${{{written}}}"
    parts = re.split(r"\$\{\s*([^{}]*?)\s*\}", template)
    values = [_place(part, folder, file) if n % 2 else part for n, part in enumerate(parts)]
    return None if None in values else "".join(map(str, values))


def _place(call: str, folder: Path, file: Path) -> Path | None:
    if call.startswith("dirname(") and call.endswith(")"):
        inner = _place(call[len("dirname(") : -1], folder, file)
        return inner.parent if inner else None
    if found := _FIND.fullmatch(call):
        candidates = (parent / (found[1] or UNIT_FILE) for parent in folder.parents)
        return next((path for path in candidates if path.exists()), None)
    if call == "get_repo_root()":
        return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), None)
    if call == "get_parent_terragrunt_dir()" and file.parent != folder:
        return file.parent
    return folder if call == "get_terragrunt_dir()" else None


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
