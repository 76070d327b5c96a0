"""Summarise a module's files, in HCL or JSON, without running an engine.

`outline` gives one folder's resources, module calls, backend and variables. `read_modules` gives
the resource blocks of a whole workspace. A file that cannot be parsed is listed in
`Outline.unreadable`, so check that before taking a block to be absent.
"""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from trueup.config.folders import real_path
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import IGNORE_ALL, ResourceCode
from trueup.terraform import hcl
from trueup.terraform.hcl.syntax import descendants

SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
_LARGEST_FILE = 64 * 2**20
_READ_EARLY = ("backend", "cloud", "encryption")
_REFERENCE = re.compile(r"(^|\$\{|[\s(\[])(var|local)\.")
_OVERRIDE = re.compile(r"(^|_)override\.(tf|tofu)(\.json)?$")
_META = frozenset({"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner"})


@dataclass(frozen=True, slots=True)
class ModuleCall:
    name: str
    source: str | None  # None where it is an expression
    version: str | None
    file: Path
    line: int
    pattern: str | None = None  # for a relative path with expressions in it, a glob

    @property
    def folder(self) -> Path | None:
        local = self.source and self.source.startswith(("./", "../"))
        return real_path(self.file.parent / str(self.source)) if local else None

    @property
    def possible_folders(self) -> list[Path]:
        """Its folder or, where the source is computed, each one that it may work out to."""
        if self.pattern:
            found = glob.glob(self.pattern, root_dir=self.file.parent)  # noqa: PTH207
            return sorted(real_path(self.file.parent / name) for name in found)
        return [self.folder] if self.folder else []


@dataclass(slots=True)
class Outline:
    resources: dict[str, ResourceCode] = field(default_factory=dict)
    data_types: set[str] = field(default_factory=set)  # of its data sources
    calls: list[ModuleCall] = field(default_factory=list)
    backend: str | None = None  # its type, or `cloud`
    configures_provider: bool = False
    backend_is_computed: bool = False
    # A backend, encryption or a module's source is computed, so every command needs variables.
    needs_variables_early: bool = False
    required_versions: list[str] = field(default_factory=list)
    required_variables: set[str] = field(default_factory=set)
    sensitive_variables: set[str] = field(default_factory=set)
    defaults: dict[str, Any] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)  # why each file could not be read


def code_files(folder: Path, engine: Tool = Tool.TOFU) -> list[Path]:
    """In the engine's order: overrides last. OpenTofu takes `a.tofu` in place of `a.tf`."""
    suffixes = SUFFIXES[:2] if engine is Tool.TERRAFORM else SUFFIXES
    names = {
        entry.name
        for entry in os.scandir(folder)
        if entry.name.endswith(suffixes) and not entry.name.startswith(".") and _is_file(entry)
    }
    names -= {"tf".join(name.rsplit("tofu", 1)) for name in names if name.endswith(SUFFIXES[2:])}
    return [folder / name for name in sorted(names, key=lambda name: (_overrides(name), name))]


def _is_file(entry: os.DirEntry[str]) -> bool:
    """An entry raises on a loop of links, where a `Path` does not."""
    return Path(entry).is_file() if entry.is_symlink() else entry.is_file()


def _overrides(name: str) -> bool:
    return _OVERRIDE.search(name) is not None


def outline(folder: Path, engine: Tool = Tool.TOFU) -> Outline:
    return outline_of(code_files(folder, engine))


def outline_of(files: Iterable[Path]) -> Outline:
    """`files` are from `code_files`."""
    whole = Outline()
    for file in files:
        if file.stat().st_size > _LARGEST_FILE:
            whole.unreadable.append(f"{file} is over {_LARGEST_FILE >> 20} MB")
            continue
        part = _file_outline(file, file.read_bytes())
        for address, code in part.resources.items():
            base = whole.resources.get(address)
            whole.resources[address] = _overridden(base, code) if base else code
        whole.data_types |= part.data_types
        whole.calls += part.calls
        whole.required_versions += part.required_versions
        whole.backend = part.backend or whole.backend
        whole.configures_provider |= part.configures_provider
        whole.backend_is_computed |= part.backend_is_computed
        whole.needs_variables_early |= part.needs_variables_early
        whole.required_variables |= part.required_variables
        whole.sensitive_variables |= part.sensitive_variables
        whole.defaults |= part.defaults
        whole.unreadable += part.unreadable
    return whole


def local_modules(folder: Path) -> list[Path]:
    """The folder and every folder that it may call by a relative path, at any depth."""
    found = [folder]
    for current in found:
        for called in (path for call in outline(current).calls for path in call.possible_folders):
            if called not in found and called.is_dir():
                found.append(called)
    return found


def read_modules(modules: Mapping[str, Path], engine: Tool = Tool.TOFU) -> dict[str, ResourceCode]:
    """Every resource block, by its address without instance keys."""
    outlines = {folder: outline(folder, engine) for folder in set(modules.values())}
    return {
        "".join(f"module.{name}." for name in key.split(".") if name) + address: code
        for key, folder in modules.items()
        for address, code in outlines[folder].resources.items()
    }


def _overridden(base: ResourceCode, override: ResourceCode) -> ResourceCode:
    return replace(
        base,
        lines={**dict.fromkeys(override.lines, base.line), **base.lines},
        nullable=(base.nullable - override.lines.keys()) | override.nullable,
        ignores=override.ignores or base.ignores,
        ignores_at=override.ignores_at or base.ignores_at,
        provisioners=override.provisioners or base.provisioners,
    )


@lru_cache(maxsize=512)
def _file_outline(file: Path, source: bytes) -> Outline:
    try:
        if file.suffix == ".json":
            return _json_outline(file, source)
        return _hcl_outline(file, hcl.parse(source, file))
    except hcl.HclError as error:
        return Outline(unreadable=[str(error)])
    except (ValueError, RecursionError):
        return Outline(unreadable=[f"{file} is not valid JSON"])


def plain(body: hcl.Body, name: str) -> Any:
    """An argument's value if it is a literal, or None."""
    value = hcl.literal(body.attributes[name].node) if name in body.attributes else None
    return None if value is hcl.NOT_LITERAL else value


def _hcl_outline(file: Path, body: hcl.Body) -> Outline:
    found = Outline(configures_provider=bool(body.named("provider")))
    for block in body.blocks:
        inner, name = block.body, ".".join(block.labels)
        if block.type == "resource":
            found.resources[name] = _hcl_resource(file, block)
        elif block.type == "data":
            found.data_types.update(block.labels[:1])
        elif block.type == "module":
            source, version = plain(inner, "source"), plain(inner, "version")
            written = {k: a.text for k, a in inner.attributes.items() if k in ("source", "version")}
            pattern = _as_glob(written.get("source", "").strip('"'))
            call = ModuleCall(name, _text(source), _text(version), file, block.line, pattern)
            found.calls.append(call)
            found.needs_variables_early |= _is_computed(*written.values())
        elif block.type == "terraform":
            found.required_versions += filter(None, [_text(plain(inner, "required_version"))])
            for backend in (*inner.named("backend"), *inner.named("cloud")):
                found.backend = (*backend.labels, "cloud")[0]
                found.backend_is_computed = _uses_variables(backend)
            early = (b for b in inner.blocks if b.type in _READ_EARLY)
            found.needs_variables_early |= any(map(_uses_variables, early))
        elif block.type == "variable":
            _add_variable(found, name, {key: plain(inner, key) for key in inner.attributes})
    return found


def _is_computed(*texts: str) -> bool:
    return any(map(_REFERENCE.search, texts))


def _uses_variables(block: hcl.Block) -> bool:
    names = map(hcl.text_of, descendants(block.node, "variable_expr"))
    return not {"var", "local"}.isdisjoint(names)


def _as_glob(source: str) -> str | None:
    if not (source.startswith(("./", "../")) and "${" in source):
        return None
    return "*".join(map(glob.escape, re.split(r"(?:\$\{[^}]*\})+", source)))


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _add_variable(found: Outline, name: str, settings: Mapping[str, Any]) -> None:
    if "default" in settings:
        found.defaults[name] = settings["default"]
    else:
        found.required_variables.add(name)
    if settings.get("sensitive"):
        found.sensitive_variables.add(name)


def _hcl_resource(file: Path, block: hcl.Block) -> ResourceCode:
    lines, certain = {}, set()
    for name, attribute in block.body.attributes.items():
        lines[name] = attribute.line
        if _surely_set(attribute):
            certain.add(name)
    for inner in block.body.blocks:
        dynamic = inner.type == "dynamic" and inner.labels
        lines.setdefault(inner.labels[0] if dynamic else inner.type, inner.line)
        if not dynamic:
            certain.add(inner.type)
    ignores: tuple[str, ...] = ()
    ignores_at = None
    for lifecycle in block.body.named("lifecycle"):
        if ignoring := lifecycle.body.attributes.get("ignore_changes"):
            listed = [hcl.text_of(item) for item in hcl.items(ignoring.node)]
            ignores = _ignores([ignoring.text] if ignoring.text == IGNORE_ALL else listed)
            ignores_at = (file, ignoring.line)
    lines = {name: line for name, line in lines.items() if name not in _META}
    provisioners = tuple(".".join(inner.labels) for inner in block.body.named("provisioner"))
    nullable = frozenset(lines) - certain
    return ResourceCode(file, block.line, lines, nullable, ignores, ignores_at, provisioners)


def _surely_set(attribute: hcl.Attribute) -> bool:
    written_out = hcl.unwrapped(attribute.node).type in (
        *("tuple", "object", "string_lit", "numeric_lit", "bool_lit", "template_expr"),
    )
    return written_out or attribute.text.startswith("jsonencode(")


def _ignores(written: list[str]) -> tuple[str, ...]:
    entries = tuple(entry[1:-1] if entry.startswith('"') else entry for entry in written)
    return (IGNORE_ALL,) if {IGNORE_ALL, "*"} & set(entries) else entries


def json_blocks(value: Any, labels: int = 0) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """In JSON syntax each label is a key, and any level may be wrapped in a list."""
    for item in as_list(value):
        if isinstance(item, dict) and not labels:
            yield (), item
        elif isinstance(item, dict):
            for label, inner in item.items():
                for rest, body in json_blocks(inner, labels - 1):
                    yield (label, *rest), body


def _json_outline(file: Path, source: bytes) -> Outline:
    found = Outline()
    key_lines: dict[bytes, int] = {}
    for number, line in enumerate(source.splitlines(), 1):
        for key in re.findall(rb'"([\w-]+)"\s*:', line):
            key_lines.setdefault(key, number)
    for _, top in json_blocks(json.loads(source)):
        found.configures_provider |= "provider" in top
        for (kind, name), body in json_blocks(top.get("resource"), 2):
            at = key_lines.get(name.encode(), 1)
            found.resources[f"{kind}.{name}"] = _json_resource(file, at, body)
        found.data_types.update(labels[0] for labels, _ in json_blocks(top.get("data"), 1))
        for (name,), body in json_blocks(top.get("module"), 1):
            at = key_lines.get(name.encode(), 1)
            called, version = _text(body.get("source")), _text(body.get("version"))
            is_computed = _is_computed(called or "")
            pattern = _as_glob(called or "")
            source_text = None if is_computed else called
            found.calls.append(ModuleCall(name, source_text, version, file, at, pattern))
            found.needs_variables_early |= is_computed or _is_computed(version or "")
        for (name,), body in json_blocks(top.get("variable"), 1):
            _add_variable(found, name, body)
        for _, body in json_blocks(top.get("terraform")):
            found.required_versions += filter(None, [_text(body.get("required_version"))])
            kinds = [labels[0] for labels, _ in json_blocks(body.get("backend"), 1)]
            found.backend = "cloud" if "cloud" in body else next(iter(kinds), found.backend)
            found.backend_is_computed |= _is_computed(json.dumps(body.get("backend")))
            found.needs_variables_early |= _is_computed(*(str(body.get(k)) for k in _READ_EARLY))
    return found


def _json_resource(file: Path, line: int, body: dict[str, Any]) -> ResourceCode:
    dynamic = {labels[0] for labels, _ in json_blocks(body.get("dynamic"), 1)}
    names = (body.keys() - _META - {"dynamic", "//"}) | dynamic
    nullable = {n for n in names if body.get(n) is None or str(body[n]).startswith("${")}
    ignores: tuple[str, ...] = ()
    for _, lifecycle in json_blocks(body.get("lifecycle")):
        written = lifecycle.get("ignore_changes") or []
        ignores = _ignores([str(entry) for entry in as_list(written)])
    at = (file, line) if ignores else None
    provisioners = tuple(labels[0] for labels, _ in json_blocks(body.get("provisioner"), 1))
    lines = dict.fromkeys(names, line)
    return ResourceCode(file, line, lines, frozenset(nullable), ignores, at, provisioners)
