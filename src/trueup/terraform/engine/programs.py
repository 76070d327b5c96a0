"""Choose a folder's engine, and find the program that runs it.

`default_engine` goes by the folder's code, its lock file and the version files of tfenv, tofuenv,
tenv, tfswitch, asdf and mise. `program_for` gives the pinned version where one of those has
installed it, and otherwise what is on PATH. Nothing is downloaded.
"""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from trueup.model.drift.finding import Tool
from trueup.terraform.engine.lock_file import LOCK_FILE
from trueup.terraform.hcl.outline import code_files

VersionFiles = tuple[tuple[str, Path], ...]  # each with its name, such as `mise/config.toml`
_ONE_ENGINE_FILES = {
    ".terraform-version": Tool.TERRAFORM,
    ".tfswitchrc": Tool.TERRAFORM,
    ".opentofu-version": Tool.TOFU,
}
_VERSION_FILES = (
    *_ONE_ENGINE_FILES,
    *("mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml"),
    *("mise/config.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"),
    ".tool-versions",
)
_TOOL_NAMES = {"terraform": Tool.TERRAFORM, "opentofu": Tool.TOFU, "tofu": Tool.TOFU}
_PLAIN_VERSION = re.compile(r"\d+\.\d+(\.\d+(-\w+)?)?")
# For each manager: the variable that moves its folder, that folder, and a version's place in it.
_INSTALLS = {
    Tool.TERRAFORM: (
        ("TFENV_CONFIG_DIR", ".tfenv", "versions/{}"),
        ("TENV_ROOT", ".tenv", "Terraform/{}"),
        ("ASDF_DATA_DIR", ".asdf", "installs/terraform/{}"),
        ("MISE_DATA_DIR", ".local/share/mise", "installs/terraform/{}"),
    ),
    Tool.TOFU: (
        ("TOFUENV_CONFIG_DIR", ".tofuenv", "versions/{}"),
        ("TENV_ROOT", ".tenv", "OpenTofu/{}"),
        ("ASDF_DATA_DIR", ".asdf", "installs/opentofu/{}"),
        ("MISE_DATA_DIR", ".local/share/mise", "installs/opentofu/{}"),
    ),
}
# With one of these set, a manager ignores the files.
_VERSION_VARIABLE = re.compile(r"(TFENV|TOFUENV|ASDF|MISE)_(TERRAFORM|TOFU|OPENTOFU)_VERSION")


def default_engine(folder: Path) -> Tool:
    """The engine that the folder's files point to. Failing that, the one that is installed."""
    if any(".tofu" in file.suffixes for file in code_files(folder)):
        return Tool.TOFU
    lock = folder / LOCK_FILE
    header = lock.read_text(errors="replace") if lock.is_file() else ""
    pinned = _pinned_versions(folder)
    # Code moves from Terraform to OpenTofu and seldom back, so a sign of OpenTofu is the newer.
    for_tofu = '"tofu init"' in header or pinned.keys() == {Tool.TOFU}
    for_terraform = '"terraform init"' in header or pinned.keys() == {Tool.TERRAFORM}
    order = [Tool.TOFU, Tool.TERRAFORM]
    if for_terraform and not for_tofu:
        order.reverse()
    installed = (engine for engine in order if _find(engine, pinned.get(engine, ""), os.environ))
    return next(installed, order[0])


def program_for(engine: Tool, folder: Path, env: Mapping[str, str]) -> Path:
    """Its bare name if it is not installed, so that running it says so."""
    program = _find(engine, _pinned_versions(folder, engine).get(engine, ""), env)
    return unwrapped(program) if program else Path(engine.value)


def unwrapped(program: Path) -> Path:
    """The engine behind the Node wrapper that setup-terraform and setup-opentofu install.

    The wrapper adds lines to the engine's output, and copies that output, secrets and all, into
    the job's log and the step's outputs.
    """
    real = program.resolve()
    engine = real.with_name(f"{real.name}-bin")
    return engine if engine.is_file() and closes_descriptors(real) else program


def closes_descriptors(program: Path) -> bool:
    """A wrapper in Node or Python starts the engine without the files that it has inherited."""
    return bool(re.match(rb"#!.*\b(node|python)", _first_line(program)))


def _first_line(program: Path) -> bytes:
    with suppress(OSError), program.open("rb") as stream:  # it may be missing, or not readable
        return stream.readline(200)
    return b""


def version_files(folder: Path) -> VersionFiles:
    """The nearest file of each name that pins an engine."""
    found: dict[str, Path] = {}
    for above in _folders_above(folder):
        for name in _names_in(above):
            if _read(above / name):
                found.setdefault(name, above / name)
    return tuple(found.items())


def link_version_files(files: VersionFiles, into: Path) -> None:
    """Let a manager's shim that runs below `into` choose as it would beside those files."""
    for name, file in files:
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        (into / name).symlink_to(file)


def _find(engine: Tool, version: str, env: Mapping[str, str]) -> Path | None:
    version = version.removeprefix("v")
    places = []
    if _PLAIN_VERSION.fullmatch(version) and not any(map(_VERSION_VARIABLE.fullmatch, env)):
        for variable, usual, inner in _INSTALLS[engine]:
            top = Path(env.get(variable) or Path(env.get("HOME", "/"), usual))
            places += [top / inner.format(version), top / inner.format(version) / "bin"]
    path = os.pathsep.join([*map(str, places), env.get("PATH", os.defpath)])
    found = shutil.which(engine.value, path=path)
    return Path(found).absolute() if found else None


def _pinned_versions(folder: Path, wanted: Tool | None = None) -> dict[Tool, str]:
    """What the nearest folder pins that pins an engine, or the `wanted` one."""
    for above in _folders_above(folder):
        pinned: dict[Tool, str] = {}
        for name in _names_in(above):
            pinned = _read(above / name) | pinned
        if pinned and wanted in (None, *pinned):
            return pinned
    return {}


def _folders_above(folder: Path) -> Iterator[Path]:
    """Up to the top of the checkout. The files in a home folder say nothing about one project."""
    home = Path.home()
    for above in (folder, *folder.parents):
        if above == home:
            return
        yield above
        if os.access(f"{above}/.git", os.F_OK):
            return


def _names_in(folder: Path) -> list[str]:
    """This runs for each folder above a workspace, so it makes no `Path` for what is absent."""
    readable = (name for name in _VERSION_FILES if os.access(f"{folder}/{name}", os.R_OK))
    return [name for name in readable if (folder / name).is_file()]


def _read(file: Path) -> dict[Tool, str]:
    data = file.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    if file.suffix == ".toml":
        return _from_mise(text)
    lines = [words for line in text.splitlines() if (words := line.partition("#")[0].split())]
    if file.name in _ONE_ENGINE_FILES:
        return {_ONE_ENGINE_FILES[file.name]: lines[0][0]} if lines else {}
    named = ((words[0], words[1]) for words in lines if len(words) > 1)
    return {_TOOL_NAMES[name]: version for name, version in named if name in _TOOL_NAMES}


def _from_mise(text: str) -> dict[Tool, str]:
    """A tool may be named with its backend, as `aqua:hashicorp/terraform` is."""
    pinned = {}
    with suppress(tomllib.TOMLDecodeError, AttributeError):  # mise itself reports a broken file
        for name, written in tomllib.loads(text).get("tools", {}).items():
            first = written[0] if written and isinstance(written, list) else written
            version = first.get("version") if isinstance(first, dict) else first
            if engine := _TOOL_NAMES.get(re.split("[:/]", name)[-1]):
                pinned[engine] = str(version)
    return pinned
