"""Turn a failed engine run into one short message without secrets.

`complaints` picks out the errors, and `known_secrets` gives the values to mask in them.
"""

import fnmatch
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trueup.diff.secrets import secret_values
from trueup.integrations.process import ProcessResult
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Workspace
from trueup.model.secrets.known import strings_in
from trueup.model.secrets.names import is_secret_name
from trueup.terraform import hcl
from trueup.terraform.hcl.outline import code_files, local_modules, outline, plain

_SHOWN = 3
_ASSIGNED = re.compile(r'([\w-]+)"?\s*[=:]\s*"((?:[^"\\\n]|\\.)+)"')
_MARKED = re.compile(r'\bsensitive\(\s*"((?:[^"\\\n]|\\.)+)"')
_VAR_FLAG = re.compile(r"""-var[= ]["']?([\w-]+)=["']?([^\s"']+)""")


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One error of an engine's run."""

    message: str
    address: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


class EngineError(TrueupError):
    diagnostics: Sequence[Diagnostic] = ()  # every error of a `-json` run, masked


class StateLockedError(EngineError):
    pass


def diagnostics_in(finished: ProcessResult) -> list[Diagnostic]:
    """The errors in a `-json` stream. Not yet masked."""
    found = []
    for line in finished.stdout.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            entry = json.loads(line)["diagnostic"]
            if entry["severity"] == "error":
                message = ": ".join(filter(None, (entry["summary"], entry.get("detail"))))
                place = entry.get("range") or {"start": {}}
                at = place.get("filename"), place["start"].get("line")
                found.append(Diagnostic(message, entry.get("address"), *at))
    return found


def complaints(finished: ProcessResult) -> list[str]:
    """The errors in a `-json` stream, or else in plain output. Not yet masked."""
    found = list(map(str, diagnostics_in(finished)))
    if not found:
        text = re.sub(r"\x1b\[[0-9;]*m|[│╷╵]", "", finished.stderr)
        # Quoted source lines may hold secrets.
        text = re.sub(r"(?m)^\s*\d+: .*$", "", text)
        found = text.split("Error: ")[1:] or [text.strip() or f"exit code {finished.code}"]
    distinct = list(dict.fromkeys(found))
    rest = len(distinct) - _SHOWN
    if rest > 0:
        return [*distinct[:_SHOWN], f"and {rest} more"]
    return distinct


def variable_files(workspace: Workspace) -> list[Path]:
    patterns = ("terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json")
    names = sorted(file.name for file in workspace.directory.glob("*.tfvars*"))
    automatic = [workspace.directory / n for p in patterns for n in fnmatch.filter(names, p)]
    return [file for file in (*automatic, *workspace.var_files) if file.is_file()]


def known_secrets(workspace: Workspace, env: Mapping[str, str], state: bytes) -> Iterator[str]:
    """Values that a provider might quote back: from variables, code, environment and state."""
    module = outline(workspace.directory, workspace.engine)
    from_env = {name.removeprefix("TF_VAR_"): value for name, value in env.items()}
    from_env.pop("PWD", None)
    backend = dict(item.split("=", 1) for item in workspace.backend_config if "=" in item)
    given = map(variables_in, variable_files(workspace))
    flags = dict(_VAR_FLAG.findall(" ".join(v for k, v in env.items() if "CLI_ARGS" in k)))
    for values in (module.defaults, from_env, flags, workspace.variables, backend, *given):
        yield from secret_values(dict(values))
        for name in module.sensitive_variables:
            yield from strings_in(values.get(name))
    for folder in local_modules(workspace.directory):
        yield from _in_code(folder, workspace)
    with suppress(ValueError, KeyError, TypeError):
        yield from _in_state(json.loads(state))


def _in_code(folder: Path, workspace: Workspace) -> Iterator[str]:
    module = outline(folder, workspace.engine)
    for name in module.sensitive_variables:
        yield from strings_in(module.defaults.get(name))
    # What a caller gives to a module's sensitive variable is written in the caller's code.
    called = (call.folder for call in module.calls if call.folder and call.folder.is_dir())
    sensitive = {name for inner in called for name in outline(inner).sensitive_variables}
    for file in code_files(folder, workspace.engine):
        code = file.read_text(errors="replace")
        yield from _MARKED.findall(code)
        for name, value in _ASSIGNED.findall(code):
            if name in sensitive or is_secret_name(name):
                yield value


def _in_state(state: dict[str, Any]) -> Iterator[str]:
    for resource in state["resources"]:
        for instance in resource["instances"]:
            attributes = instance.get("attributes") or {}
            yield from secret_values(attributes, resource["type"])
            if resource["type"] == "random_password":  # older engines do not record its mark
                yield from strings_in(attributes.get("result"))
            for path in instance.get("sensitive_attributes") or ():
                yield from strings_in(attributes.get(path[0]["value"]))
    for output in (state.get("outputs") or {}).values():
        if output.get("sensitive"):
            yield from strings_in(output.get("value"))


def variables_in(file: Path) -> dict[str, Any]:
    try:
        if file.suffix == ".json":
            return dict(json.loads(file.read_bytes()))
        body = hcl.parse(file.read_bytes(), file)
        return {name: plain(body, name) for name in body.attributes}
    except (ValueError, TypeError, hcl.HclError):
        return dict(_ASSIGNED.findall(file.read_text(errors="replace")))


def given_variables(files: Iterable[Path]) -> set[str]:
    """The names that these variable files assign."""
    return {name for file in files if file.is_file() for name in variables_in(file)}
