"""Where a state is kept: a backend's type and settings, and the workspace within it.

A location is exact only after `init` and a plan, since settings may come from flags, variables or
Terragrunt. So a scan remembers each workspace's locations, without their secrets, and `load_states`
gives them to later scans and guards that do not plan that workspace.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.data_dir import users_data
from trueup.terraform.engine.lock_file import DATA_FOLDER
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.hcl.backends import own_backend
from trueup.terraform.plan.document import Plan

TOPIC = "state"
_NOT_SECRET = (
    *("bucket", "key", "region", "profile", "workspace_key_prefix", "dynamodb_table"),
    *("use_lockfile", "role_arn", "assume_role", "endpoint", "endpoints", "dynamodb_endpoint"),
    *("hostname", "organization", "workspaces", "path", "workspace_dir", "schema_name"),
    *("table_name", "prefix", "storage_account_name", "container_name"),
)


@dataclass(frozen=True, slots=True)
class StateLocation:
    backend: str
    settings: Mapping[str, Any] = field(repr=False)
    workspace: str
    reader: Workspace  # whose folder, environment and credentials lead to it

    def text(self, name: str, *variables: str) -> str:
        """A setting, or else the first of these environment variables that is set."""
        value = self.settings.get(name)
        given = (self.reader.env.get(v, os.environ.get(v, "")) for v in variables)
        return value if value and isinstance(value, str) else next(filter(None, given), "")

    def block(self, name: str) -> Mapping[str, Any]:
        """A nested block, which the engines record as a mapping or as a list of one."""
        value = self.settings.get(name)
        value = value[0] if value and isinstance(value, list) else value
        return value if isinstance(value, dict) else {}


@dataclass(frozen=True, slots=True)
class WorkspaceStates:
    own: StateLocation
    followed: tuple[StateLocation, ...] = ()  # those that its code reads, and its named workspaces

    def as_memory(self) -> dict[str, Any]:
        return {"own": _stored(self.own), "followed": [_stored(other) for other in self.followed]}


def states_of(workspace: Workspace, session: EngineSession, plan: Plan) -> WorkspaceStates:
    """Call after the plan, and before anything cuts the backend from the session's code."""
    # Terragrunt's prepared folder is soon gone, and its environment holds the unit's role.
    reader = replace(session.workspace, directory=workspace.directory)
    backend, settings = _initialised(session.folder / DATA_FOLDER) or ("local", {})
    own = StateLocation(backend, settings, reader.name, reader)
    named = (name for name in session.names() if name not in (reader.name, "default"))
    siblings = [replace(own, workspace=name) for name in named if backend in ("local", "pg")]
    return WorkspaceStates(own, (*_read_by(plan, reader), *siblings))


def load_states(workspace: Workspace, memory: Mapping[str, Any] | None) -> WorkspaceStates | None:
    """From what was remembered, with the secrets that the code gives. None if it cannot be told."""
    is_unit = workspace.is_wrapped
    backend, written = ("", {}) if is_unit else own_backend(workspace)
    settings = {name: value for name, value in written.items() if _is_plain(value)}
    initialised = _initialised(users_data(workspace))
    if initialised and initialised[0] == backend and not workspace.backend_config:
        settings = {**initialised[1], **settings}
    if memory and backend in ("", memory["own"]["backend"]):
        own, *followed = (_loaded(e, workspace) for e in (memory["own"], *memory["followed"]))
        own = replace(own, settings={**own.settings, **settings})
        return WorkspaceStates(own, tuple(followed))
    if is_unit or not settings.keys() >= written.keys():
        return None
    return WorkspaceStates(StateLocation(backend, settings, workspace.name, workspace))


def _initialised(data: Path) -> tuple[str, dict[str, Any]] | None:
    """The backend as `init` recorded it."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        recorded = json.loads((data / "terraform.tfstate").read_bytes())["backend"]
        return recorded["type"], {k: v for k, v in recorded["config"].items() if v is not None}
    return None


def _read_by(plan: Plan, reader: Workspace) -> Iterator[StateLocation]:
    """The states behind `terraform_remote_state` and `tfe_outputs`, as the engine worked out."""
    modules = [((plan.document.get("prior_state") or {}).get("values") or {}).get("root_module")]
    for module in filter(None, modules):
        modules += module.get("child_modules") or ()
        for entry in module.get("resources") or ():
            values = entry.get("values") or {}
            if entry.get("type") == "terraform_remote_state":
                settings = values.get("config") or {}
                name = values.get("workspace") or "default"
                yield StateLocation(str(values.get("backend")), settings, name, reader)
            elif entry.get("type") == "tfe_outputs":
                yield _behind_outputs(values, plan, reader)


def _behind_outputs(values: Mapping[str, Any], plan: Plan, reader: Workspace) -> StateLocation:
    providers = (plan.document.get("configuration") or {}).get("provider_config") or {}
    written = (providers.get("tfe") or {}).get("expressions") or {}
    settings = {name: value.get("constant_value") for name, value in written.items()}
    settings["organization"] = values.get("organization") or settings.get("organization")
    settings["workspaces"] = {"name": values.get("workspace")}
    location = StateLocation("remote", settings, "default", reader)
    host = location.text("hostname", "TFE_HOSTNAME")
    token = location.text("token", "TFE_TOKEN")
    return replace(location, settings=settings | {"hostname": host, "token": token})


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | bool | int) and "${" not in str(value)


def _stored(location: StateLocation) -> dict[str, Any]:
    settings = {name: location.settings[name] for name in _NOT_SECRET if name in location.settings}
    if "assume_role" in settings:
        settings["assume_role"] = {"role_arn": location.block("assume_role").get("role_arn")}
    return {"backend": location.backend, "settings": settings, "workspace": location.workspace}


def _loaded(entry: Mapping[str, Any], reader: Workspace) -> StateLocation:
    return StateLocation(entry["backend"], entry["settings"], entry["workspace"], reader)
