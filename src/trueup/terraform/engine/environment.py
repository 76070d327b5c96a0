"""Build the variables that an engine runs with, and the flags that trueup passes through them."""

import os
from collections.abc import Collection
from dataclasses import replace

from trueup.integrations.engine_secrets import inherited_environment
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine.lock_file import provider_cache

# Engine logs hold secrets. The rest are for trueup to set, whatever a workspace's `env` says.
_WITHHELD = ("TRUEUP_", "TF_LOG", "TF_DATA_DIR", "TF_REATTACH_PROVIDERS")


def with_credentials(workspace: Workspace) -> Workspace:
    if workspace.credentials is None:
        return workspace
    env = {**workspace.env, **workspace.credentials(workspace)}
    return replace(workspace, env=env, credentials=None)


def engine_environment(workspace: Workspace, tokens: Collection[str] = ()) -> dict[str, str]:
    """With the given forge tokens. An empty value in the workspace's `env` removes a variable."""
    own = with_credentials(workspace).env
    env = {
        name: value
        for name, value in {**inherited_environment(tokens), **own}.items()
        if not name.startswith(_WITHHELD) and (value or name not in own)
    }
    if "GITHUB_OUTPUT" in env:  # tenv's proxy would copy the plan there, with its secrets
        env["GITHUB_OUTPUT"] = os.devnull
    return env | {
        "TF_IN_AUTOMATION": "1",
        "TF_INPUT": "0",
        "TF_WORKSPACE": workspace.name,
        "TF_PLUGIN_CACHE_DIR": str(provider_cache(workspace.root)),
        "CHECKPOINT_DISABLE": "1",
    }


def settings_starting(workspace: Workspace, *prefixes: str) -> dict[str, str]:
    """The variables with such names, of this process and of the workspace's `env`."""
    inherited = {name: os.environ[name] for name in os.environ if name.startswith(prefixes)}
    return inherited | {name: v for name, v in workspace.env.items() if name.startswith(prefixes)}


def variable_flags(workspace: Workspace) -> list[str]:
    """For the environment, and not the command line, which every user of the machine can read."""
    files = [f"-var-file={file}" for file in workspace.var_files]
    return files + [f"-var={name}={value}" for name, value in workspace.variables.items()]
