"""Read from the code where a module keeps its state (`own_state`) and whose states it reads."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trueup.model.estate.workspace import Workspace
from trueup.terraform import hcl
from trueup.terraform.hcl.outline import code_files, json_blocks

# For each backend: the setting that names a state, then the one that names its container.
_NAMING = {
    "s3": ("key", "bucket"),
    "gcs": ("prefix", "bucket"),
    "azurerm": ("key", "storage_account_name"),
    "consul": ("path", "address"),
    "http": ("address", ""),
    "pg": ("schema_name", ""),
    "kubernetes": ("secret_suffix", "namespace"),
    "local": ("path", ""),
    "remote": ("name", "organization"),
}
_REMOTE_STATE = "terraform_remote_state"
_STATE_READERS = (_REMOTE_STATE, "tfe_outputs")
Settings = dict[str, Any]


@dataclass(frozen=True, slots=True)
class StatePlace:
    backend: str
    name: str | None  # None where it is an expression
    container: str | None
    workspace: str | None = "default"

    def __str__(self) -> str:
        return f"{self.backend}:{'/'.join(filter(None, (self.container, self.name or '?')))}"

    def may_be(self, other: "StatePlace") -> bool:
        pairs = ((self.container, other.container), (self.workspace, other.workspace))
        return all(None in pair or pair[0] == pair[1] for pair in pairs)


def own_state(workspace: Workspace) -> StatePlace:
    backend, settings = own_backend(workspace)
    settings = {"path": "terraform.tfstate"} | settings if backend == "local" else settings
    return _place(backend, settings, workspace.directory, workspace.name)


def own_backend(workspace: Workspace) -> tuple[str, Settings]:
    """The backend's type, or `cloud`, and its settings as far as they are written out."""
    backends = (found for file in code_files(workspace.directory) for found in _read(file)[0])
    backend, settings = [("local", {}), *backends][-1]
    for item in workspace.backend_config:
        name, equals, value = item.partition("=")
        with suppress(OSError, hcl.HclError):
            file = workspace.directory / item
            given = {name: value} if equals else _settings(hcl.parse(file.read_bytes(), file))
            settings = settings | given
    return backend, settings


def states_read(folder: Path, root_module: Path) -> Iterator[StatePlace]:
    for file in code_files(folder):
        for data in _read(file)[1]:
            config = data["config"] if isinstance(data.get("config"), dict) else {}
            named = _plain(data.get("workspace", "default"))
            yield _place(_plain(data.get("backend")) or "?", config, root_module, named)


def _place(
    backend: str, settings: Mapping[str, Any], folder: Path, named: str | None
) -> StatePlace:
    backend = "remote" if backend == "cloud" else backend
    inner = next(json_blocks(settings.get("workspaces")), ((), {}))[1]
    name, container = (_plain({**settings, **inner}.get(k)) for k in _NAMING.get(backend, ("", "")))
    if backend == "local" and name:
        name = os.path.normpath(folder / name)
    if backend == "remote" and not name and named not in (None, "default"):
        name = f"{_plain(inner.get('prefix')) or ''}{named}"  # chosen by tags or by a prefix
    return StatePlace(backend, name, container, "default" if backend == "remote" else named)


def _plain(value: Any) -> str | None:
    known = isinstance(value, str) and "${" not in (value := value.replace("${path.root}", "."))
    return value if known else None


def _read(file: Path) -> tuple[list[tuple[str, Settings]], list[Settings]]:
    """A file's backends, and its remote state data sources."""
    source = file.read_bytes()
    if not any(word in source for word in (b"backend", b"cloud", b"tfe_outputs")):
        return [], []
    try:
        return _from_json(source) if file.suffix == ".json" else _from_hcl(hcl.parse(source, file))
    except (hcl.HclError, ValueError, RecursionError):
        return [], []


def _from_hcl(body: hcl.Body) -> tuple[list[tuple[str, Settings]], list[Settings]]:
    backends = [
        ((*inner.labels, "cloud")[0], _settings(inner.body))
        for block in body.named("terraform")
        for inner in (*block.body.named("backend"), *block.body.named("cloud"))
    ]
    data = [
        _as_remote_state(block.labels[0], _settings(block.body))
        for block in body.named("data")
        if block.labels and block.labels[0] in _STATE_READERS
    ]
    return backends, data


def _as_remote_state(data_source: str, settings: Settings) -> Settings:
    if data_source == _REMOTE_STATE:
        return settings
    config = {"name": settings.get("workspace"), "organization": settings.get("organization")}
    return {"backend": "remote", "config": config}


def _settings(body: hcl.Body) -> Settings:
    found: Settings = {block.type: _settings(block.body) for block in body.named("workspaces")}
    for name, attribute in body.attributes.items():
        is_map = hcl.unwrapped(attribute.node).type == "object"
        inner = hcl.entries(attribute.node) if is_map else {}
        found[name] = {k: _value(v) for k, v in inner.items()} if is_map else _value(attribute.node)
    return found


def _value(node: Any) -> Any:
    value, written = hcl.literal(node), hcl.text_of(node)
    if value is hcl.NOT_LITERAL and written.startswith('"${path.'):
        return written[1:-1].replace("${path.module}", "${path.root}")
    return value


def _from_json(source: bytes) -> tuple[list[tuple[str, Settings]], list[Settings]]:
    backends, data = [], []
    for _, top in json_blocks(json.loads(source)):
        for _, block in json_blocks(top.get("terraform")):
            backends += [(kind, body) for (kind,), body in json_blocks(block.get("backend"), 1)]
            backends += [("cloud", body) for _, body in json_blocks(block.get("cloud"))]
        data += [
            _as_remote_state(names[0], body)
            for names, body in json_blocks(top.get("data"), 2)
            if names[0] in _STATE_READERS
        ]
    return backends, data
