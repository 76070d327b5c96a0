"""Ask HCP Terraform for what a run on this machine lacks: the workspace's variables.

It also checks that the workspace exists, since an engine would create it.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from trueup.integrations.rest import Rest, RestError
from trueup.model.estate.workspace import Workspace
from trueup.model.text import join_truncated
from trueup.terraform import hcl
from trueup.terraform.engine.backend import Backend
from trueup.terraform.engine.diagnostics import EngineError, given_variables, variable_files
from trueup.terraform.hcl.edit import render
from trueup.terraform.hcl.outline import outline, plain

Record = dict[str, Any]
DEFAULT_HOST = "app.terraform.io"
_PAGE_SIZE = 100
_OWN_RANK = 5  # of a workspace's own variables: above every set but those with priority


def as_run_remotely(
    workspace: Workspace, backend: Backend, env: Mapping[str, str], private: Path
) -> Workspace:
    """With the variables that a remote run would have, in files in the `private` folder."""
    ordinary, priority = _values(workspace, _remote_variables(workspace, backend, env), env)
    first, last = private / "remote.tfvars", private / "priority.tfvars"
    for file, values in ((first, ordinary), (last, priority)):
        file.write_text("".join(f"{name} = {value}\n" for name, value in values.items()), "utf-8")
    fixed = backend.hcp_setting("name") if backend.kind == "cloud" else ""
    return replace(
        workspace,
        name=fixed or workspace.name,
        var_files=(first, *workspace.var_files, last),
        variables={k: value for k, value in workspace.variables.items() if k not in priority},
    )


def _remote_variables(
    workspace: Workspace, backend: Backend, env: Mapping[str, str]
) -> list[Record]:
    host = backend.setting("hostname", "TF_CLOUD_HOSTNAME", workspace) or DEFAULT_HOST
    organization = backend.setting("organization", "TF_CLOUD_ORGANIZATION", workspace)
    name = _remote_name(workspace, backend)
    token = backend.setting("token", "", workspace) or token_for(host, env)
    if not (token and organization):
        raise EngineError(
            f"{host} needs an organization and a token. Run `{workspace.engine} login {host}`, "
            f"or set {_token_variable(host)}"
        )
    try:
        api = api_of(host, token)
        path = f"organizations/{quote(organization, safe='')}/workspaces/{quote(name, safe='')}"
        record = api.get(path, Record)["data"]
        if record["attributes"].get("execution-mode") == "local":
            return []
        return _variables(api, record["id"])
    except RestError as error:
        if error.status == 404:
            why = f"{host} has no workspace {organization}/{name}, or the token may not read it"
            raise EngineError(why) from None
        raise
    except (KeyError, TypeError, AttributeError):
        raise EngineError(f"{host} does not answer as HCP Terraform does") from None


def _remote_name(workspace: Workspace, backend: Backend) -> str:
    if fixed := backend.hcp_setting("name"):
        return fixed
    if workspace.name == "default":
        raise EngineError(
            "this code serves several remote workspaces; name each with `workspace` in trueup.yaml"
        )
    prefix = backend.hcp_setting("prefix")
    return prefix + workspace.name.removeprefix(prefix)


def _token_variable(host: str) -> str:
    return "TF_TOKEN_" + host.replace("-", "__").replace(".", "_")


def token_for(host: str, env: Mapping[str, str]) -> str:
    """From where the engines look, but for a credentials helper."""
    for name, value in env.items():
        if (
            name.startswith("TF_TOKEN_")
            and _token_variable(name[9:]).lower() == _token_variable(host).lower()
        ):
            return value
    home = Path(env.get("HOME") or os.path.expanduser("~"))  # noqa: PTH111
    tofu = Path(env.get("XDG_CONFIG_HOME") or home / ".config", "opentofu")
    named = Path(env.get("TF_CLI_CONFIG_FILE") or os.devnull)
    for file in (named, home / ".tofurc", home / ".terraformrc", tofu / "tofurc"):
        with suppress(OSError, hcl.HclError):
            for block in hcl.parse(file.read_bytes(), file).named("credentials"):
                if block.labels == (host,):
                    return str(plain(block.body, "token") or "")
    for folder in (home / ".terraform.d", tofu):
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads((folder / "credentials.tfrc.json").read_bytes())
            return str(saved["credentials"][host]["token"])
    return ""


def api_of(host: str, token: str) -> Rest:
    site = f"https://{host}/"
    services = Rest(host, site, {}).get(".well-known/terraform.json", Record)
    base = urljoin(site, services.get("tfe.v2") or services["tfe.v2.1"]).rstrip("/") + "/"
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.api+json"}
    return Rest(host, base, headers)


def _variables(api: Rest, workspace_id: str) -> list[Record]:
    """Later ones win: variable sets, the workspace's own, and then sets that have priority."""
    path = f"workspaces/{quote(workspace_id, safe='')}"
    sets = []
    try:
        sets = list(listed(api, f"{path}/varsets"))
    except RestError as error:
        if error.status != 404:  # not every server has variable sets
            raise
    # Of two sets with the same rank, the one whose name sorts first wins.
    sets.sort(key=lambda record: record["attributes"]["name"], reverse=True)
    ranked = [
        (_rank(record, workspace_id), f"varsets/{quote(record['id'], safe='')}/relationships/vars")
        for record in sets
    ]
    ranked.append((_OWN_RANK, f"{path}/vars"))
    return [
        record["attributes"] | {"priority": rank > _OWN_RANK}
        for rank, source in sorted(ranked, key=lambda pair: pair[0])
        for record in listed(api, source)
    ]


def _rank(variable_set: Record, workspace_id: str) -> int:
    """HCP's documented order. The narrower set wins, and among those with priority the wider."""
    attributes = variable_set["attributes"]
    related = variable_set.get("relationships") or {}
    parent = (related.get("parent") or {}).get("data") or {}
    workspaces = (related.get("workspaces") or {}).get("data") or ()
    narrowness = 0
    if not attributes.get("global"):
        narrowness = 2 if any(entry["id"] == workspace_id for entry in workspaces) else 1
        narrowness += 2 if parent.get("type") == "projects" else 0
    return 2 * _OWN_RANK - narrowness if attributes.get("priority") else narrowness


def listed(api: Rest, path: str) -> Iterator[Record]:
    page = 1
    while page:
        answer = api.get(path, Record, **{"page[number]": page, "page[size]": _PAGE_SIZE})
        yield from answer["data"]
        following = answer.get("meta", {}).get("pagination", {}).get("next-page") or 0
        page = following if following > page else 0


def _values(
    workspace: Workspace, variables: list[Record], env: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """As HCL: those that the user's own values go over, and those that go over the user's."""
    code = outline(workspace.directory, workspace.engine)
    declared = {*code.required_variables, *code.defaults}
    given = {name for name in declared if f"TF_VAR_{name}" in env or name in workspace.variables}
    in_files = given_variables(variable_files(workspace))
    used = {
        name: variable
        for variable in variables
        if variable["category"] == "env" and variable["key"].startswith("TF_VAR_")
        if (name := variable["key"].removeprefix("TF_VAR_")) not in given | in_files
    }
    used |= {v["key"]: v for v in variables if v["category"] == "terraform"}
    used = {name: variable for name, variable in used.items() if name in declared}
    hidden = {name for name, variable in used.items() if variable.get("sensitive")}
    if missing := sorted(hidden - given - given_variables(workspace.var_files)):
        raise EngineError(
            "the remote workspace does not give out its sensitive variables: "
            f"{join_truncated(missing)}. "
            "Set them with `vars` in trueup.yaml, or as TF_VAR_ variables"
        )
    shown = {name: _written(variable) for name, variable in used.items() if name not in hidden}
    ordinary = {name: value for name, value in shown.items() if name not in given}
    return ordinary, {name: value for name, value in shown.items() if used[name]["priority"]}


def _written(variable: Record) -> str:
    value = variable.get("value") or ""
    if variable.get("hcl"):
        return value or "null"
    return render(value)
