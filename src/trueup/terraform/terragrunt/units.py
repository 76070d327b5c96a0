"""`find_units` finds Terragrunt units, and `unit_of` reads what one's files say outright."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from trueup.model.estate.workspace import Workspace
from trueup.repositories.folders import folders_with
from trueup.terraform import hcl
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.hcl.outline import code_files

UNIT_FILE = "terragrunt.hcl"
STACK_FILE = "terragrunt.stack.hcl"
UNIT_FILES = (UNIT_FILE, f"{UNIT_FILE}.json")
_FIND = re.compile(r'find_in_parent_folders\((?:"([^"$]+)")?\)')
_RELATIVE = re.compile(r"\.\.?/[\w./-]+")


@dataclass(frozen=True, slots=True)
class MockedDependency:
    name: str
    folder: Path | None  # None where its path is computed
    names: frozenset[str]  # of the mock outputs, as far as they are written out
    merges: bool  # mocks also stand in for single outputs that are missing


@dataclass(slots=True)
class Unit:
    source: str | None = None  # as written, if it is not a plain path or address
    is_computed: bool = False  # only Terragrunt can work the source out
    possible_sources: list[Path] = field(default_factory=list)  # that a computed one mentions
    binary: str | None = None  # `terraform_binary`, where it is plain
    computes_binary: bool = False
    dependencies: list[Path] = field(default_factory=list)
    mocked: list[MockedDependency] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # its own, and those that it includes

    @property
    def folder(self) -> Path | None:
        """The source, if it is a folder of the user's."""
        local = self.source and not self.is_computed and self.source.startswith("/")
        return Path(os.path.normpath(str(self.source))) if local else None


def find_units(root: Path) -> list[Path]:
    """A terragrunt.hcl that only serves the units below it is no unit."""
    folders = folders_with(root, UNIT_FILES)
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


def unit_of(workspace: Workspace) -> Unit:
    """A workspace's unit. For one that trueup generated from a stack, with the user's own paths."""
    generated = workspace.stack_unit
    if generated is None:
        return read_unit(workspace.directory)
    shadow = ShadowTree(generated.shadow)
    unit = read_unit(generated.folder)
    origin = [generated.origin] if generated.origin else []
    return replace(
        unit,
        source=str(shadow.real(unit.folder)) if unit.folder else unit.source,
        possible_sources=[*map(shadow.real, unit.possible_sources), *origin],
        dependencies=list(map(shadow.real, unit.dependencies)),
        files=[generated.stack / STACK_FILE, *map(shadow.real, unit.files[1:])],
    )


def _read_file(unit: Unit, folder: Path, file: Path, body: hcl.Body) -> None:
    def paths(block_type: str, name: str) -> list[Path]:
        given = (
            b.body.attributes[name] for b in body.named(block_type) if name in b.body.attributes
        )
        nodes = (
            node for attribute in given for node in hcl.items(attribute.node) or [attribute.node]
        )
        known = filter(None, (static_text(hcl.text_of(node), folder, file) for node in nodes))
        return [Path(os.path.normpath(folder / path)) for path in known]

    unit.files += [path for path in paths("include", "path") if path not in unit.files]
    unit.dependencies += paths("dependency", "config_path") + paths("dependencies", "paths")
    unit.mocked += _mocked(folder, file, body)
    if (binary := body.attributes.get("terraform_binary")) and not (
        unit.binary or unit.computes_binary
    ):
        unit.binary = static_text(binary.text, folder, file)
        unit.computes_binary = unit.binary is None
    for block in body.named("terraform"):
        if (written := block.body.attributes.get("source")) and unit.source is None:
            source = static_text(written.text, folder, file)
            unit.is_computed = source is None
            if source is None:
                unit.possible_sources = _mentioned(folder, written.text, body)
            relative = source is not None and source.startswith(".")
            unit.source = f"{folder}/{source}" if relative else source or written.text.strip('"')


def _mocked(folder: Path, file: Path, body: hcl.Body) -> Iterator[MockedDependency]:
    """Where a dependency is switched off, every command gets its mocks, so they are the code."""
    for block in body.named("dependency"):
        written = {name: attribute.text for name, attribute in block.body.attributes.items()}
        is_off = written.get("skip_outputs") == "true" or written.get("enabled") == "false"
        if "mock_outputs" in written and not is_off:
            path = static_text(written.get("config_path", '"."'), folder, file)
            strategy = written.get("mock_outputs_merge_strategy_with_state", '"no_merge"')
            yield MockedDependency(
                ".".join(block.labels),
                folder / path if path else None,
                frozenset(hcl.entries(block.body.attributes["mock_outputs"].node)),
                strategy != '"no_merge"' or written.get("mock_outputs_merge_with_state") == "true",
            )


def _mentioned(folder: Path, source: str, body: hcl.Body) -> list[Path]:
    """The folders of code that a computed source names, itself or through the file's locals."""
    local_values = (
        a.text for block in body.named("locals") for a in block.body.attributes.values()
    )
    paths = _RELATIVE.findall(" ".join((source, *local_values)))
    named = (Path(os.path.normpath(folder / path)) for path in paths)
    return [path for path in named if path.is_dir() and code_files(path)]


def static_text(written: str, folder: Path, file: Path) -> str | None:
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
