"""`backend_of` gives a workspace's backend, and how a scan must treat it so as not to write."""

import os
from dataclasses import dataclass, field

from trueup.model.estate.workspace import Workspace
from trueup.terraform.hcl.backends import Settings, own_backend
from trueup.terraform.hcl.outline import json_blocks

_HCP = ("cloud", "remote")
_ENVIRONMENTS = {
    "pg": {f"PG_SKIP_{part}_CREATION": "true" for part in ("SCHEMA", "TABLE", "INDEX")},
    # A remote run gives no plan file, takes the workspace's queue and is a write itself.
    **{kind: {"TF_FORCE_LOCAL_BACKEND": "1"} for kind in _HCP},
}


@dataclass(frozen=True, slots=True)
class Backend:
    kind: str
    settings: Settings = field(repr=False)

    @property
    def env(self) -> dict[str, str]:
        return _ENVIRONMENTS.get(self.kind, {})

    @property
    def is_hcp(self) -> bool:
        """HCP Terraform, Terraform Enterprise, or another server with their API."""
        return self.kind in _HCP

    @property
    def holds_one_state(self) -> bool:
        """It has no named workspaces to list or choose from."""
        return self.kind == "http" or bool(self.hcp_setting("name"))

    @property
    def writes_only_named_states(self) -> bool:
        """Opening a missing state creates it, unless it is the default workspace's."""
        return self.kind in ("s3", "pg", "consul")

    def hcp_setting(self, name: str) -> str:
        """From the `workspaces` block."""
        block = next(json_blocks(self.settings.get("workspaces")), ((), {}))[1]
        value = block.get(name) if self.is_hcp else None
        return value if isinstance(value, str) else ""

    def setting(self, name: str, variable: str, workspace: Workspace) -> str:
        """A setting, or else the environment variable that a `cloud` block falls back on."""
        value = self.settings.get(name)
        if isinstance(value, str):
            return value
        return workspace.env.get(variable) or os.environ.get(variable, "")


def backend_of(workspace: Workspace) -> Backend:
    return Backend(*own_backend(workspace))
