"""Run one workspace's engine: init when it is needed, plan, apply, and read or write the state.

Get a session from `terraform.sessions.open_session`. It runs in its `files`, a `WorkingCopy`, and
puts a proxy that trims the schema in front of the AWS provider. Errors come with secrets masked.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.integrations.engine_secrets import tokens_for_downloads, tokens_of_providers
from trueup.integrations.private_folder import PrivateFolder
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.model.secrets.addresses import engine_addresses, mask_addresses
from trueup.model.secrets.text import has_name_hash
from trueup.model.text import truncate
from trueup.terraform.engine.backend import backend_of
from trueup.terraform.engine.cli_args import known_flags, plan_variables, with_flags
from trueup.terraform.engine.diagnostics import (
    Diagnostic,
    EngineError,
    StateLockedError,
    complaints,
    diagnostics_in,
    known_secrets,
)
from trueup.terraform.engine.environment import engine_environment, variable_flags, with_credentials
from trueup.terraform.engine.lock_file import (
    DATA_FOLDER,
    LOCK_FILE,
    aws_provider,
    cache_for_init,
    provider_cache,
    provider_names,
)
from trueup.terraform.engine.programs import closes_descriptors, program_for
from trueup.terraform.engine.shadow_tree import ShadowTree
from trueup.terraform.engine.working_copy import LOCAL_STATE, WorkingCopy, local_state
from trueup.terraform.hcl.outline import outline

if TYPE_CHECKING:
    from trueup.terraform.provider.server import ProviderProxy

__all__ = ["EngineError", "EngineSession", "SavedPlan", "StateLockedError"]

_NEEDS_INIT = re.compile(r"(tofu|terraform) init|initialization required|dependency lock file")
_DENIED = re.compile(r"AccessDenied|Forbidden|\b403\b")
_AWS_TYPE = re.compile(rb"\baws_[a-z0-9_]+")
_EPHEMERAL = re.compile(rb'\bephemeral"?\s*[=:]\s*"?true')
_SAVE_STATE_SECONDS = 600
_LONGEST_MESSAGE = 900
_LARGE_PARALLELISM = 20


@dataclass(frozen=True, slots=True)
class SavedPlan:
    file: Path  # it has no name on disk, and only this session's engine can open it
    document: dict[str, Any]  # from `show -json`, with secrets in clear


class EngineSession:
    def __init__(
        self, workspace: Workspace, edits: Mapping[Path, bytes], private: PrivateFolder
    ) -> None:
        workspace = with_credentials(workspace)
        self.private = private.path
        self._backend = backend_of(workspace)
        if self._backend.is_hcp:
            from trueup.terraform.engine.hcp import as_run_remotely

            env = engine_environment(workspace)
            workspace = as_run_remotely(workspace, self._backend, env, self.private)
        self.workspace = workspace
        tokens = tokens_of_providers([self._backend.kind])
        self.env = engine_environment(workspace, tokens) | self._backend.env
        self._program = workspace.program or program_for(
            workspace.engine, workspace.directory, self.env
        )
        self.deadline = time.monotonic() + workspace.timeout
        self.home = workspace.directory  # where an apply leaves a state that it could not save
        self._proxy: ProviderProxy | None = None
        self._initialised = False
        self._private = private
        self._plans = 0
        self._names: list[str] | None = None
        self._state_types: set[bytes] = set()
        self._addresses: dict[str, str] = {}  # the engine's own, by those that hold a mask
        self._is_large = False
        self._unread: Mapping[str, Collection[str]] = {}
        self.files = WorkingCopy(workspace, edits, self.private / "tree")

    @property
    def shadow(self) -> ShadowTree:
        """Files that are written here count for this session only."""
        return self.files.shadow

    @property
    def folder(self) -> Path:
        return self.files.folder

    def modules(self) -> dict[str, Path]:
        """Each module's folder by its dotted call path, with "" for the root. Plan first."""
        return self.files.modules()

    def plan(
        self, targets: Collection[str] = (), lock: bool = False, extra: Sequence[str] = ()
    ) -> SavedPlan:
        self.require_workspace()
        if lock:
            known_flags(self.env, ["apply"])  # refuse now, before the fix is recorded as begun
            if not self._plans:
                self.files.run_in_place_if_needed()
        chosen = [f"-target={target}" for target in targets]
        return self._plan([f"-lock={str(lock).lower()}", *extra, *chosen])

    def plan_despite_errors(
        self, flags: Sequence[str]
    ) -> tuple[dict[str, Any], Sequence[Diagnostic]]:
        """The document of a plan as far as it got, which may be empty, and its errors."""
        self.require_workspace()
        file = self._unnamed_file()
        errors: Sequence[Diagnostic] = ()
        try:
            self.run("plan", "-json", "-lock=false", f"-out={file}", *flags)
        except EngineError as error:
            if not error.diagnostics:
                raise
            errors = error.diagnostics
        if not file.stat().st_size:
            return {}, errors
        return mask_addresses(json.loads(self.run("show", "-json", str(file)))), errors

    def tune_for_many_resources(self) -> None:
        """Call before a plan that reads hundreds. The user's own `-parallelism` goes first."""
        self._is_large = True

    @contextmanager
    def leaving_unread(self, ids: Mapping[str, Collection[str]]) -> Iterator[None]:
        """Meanwhile, plans may take the resources with these ids, by type, to be as recorded."""
        self._unread = ids
        try:
            yield
        finally:
            self._unread = {}

    def plan_offline(self, state: bytes, flags: Sequence[str]) -> SavedPlan:
        """Plan against the given state. First remove the backend from the shadow's code."""
        self.files.cwd = self.folder
        self.files.has_backend = False
        self.env.pop("TF_ENCRYPTION", None)
        self.shadow.link(local_state(self.workspace), self._unnamed_file(state))
        self._state_types |= set(_AWS_TYPE.findall(state))
        return self._plan(["-lock=false", *flags])

    def apply(self, saved: SavedPlan) -> None:
        """Under the state lock, and with the engine's own provider, which outlives trueup."""
        self.files.link_state_copies(self.home)
        deadline = time.monotonic() + self.workspace.timeout
        command = [str(self._program), "apply", "-json", str(saved.file)]
        env = self._env(["apply"])
        inherited = self._private.descriptors()
        finished = process.run(
            command, self.files.cwd, env, deadline, _SAVE_STATE_SECONDS, inherited
        )
        self.deadline = time.monotonic() + self.workspace.timeout
        if finished.code:
            raise self._error(finished, self._state())

    def read_state(self) -> bytes:
        if not self.files.has_backend:
            return local_state(self.workspace).read_bytes()
        self.require_workspace()
        return self.run("state", "pull")

    def push_state(self, state: bytes) -> None:
        """Replace the state, under its lock. The engine checks the lineage and the serial."""
        self.run("state", "push", "-lock-timeout=30s", str(self._unnamed_file(state)))

    def require_workspace(self) -> None:
        """Some backends create a named workspace when asked for its state."""
        if self.workspace.name == "default" or self._backend.is_hcp:
            return
        if self.workspace.name not in self.names():
            raise EngineError(
                f"the backend has no workspace named {self.workspace.name!r}; "
                "check `workspace` in trueup.yaml"
            )

    def names(self) -> list[str]:
        """The named workspaces that the backend holds."""
        if not self.files.has_backend:
            folders = self.workspace.directory.glob(f"{LOCAL_STATE}.d/*/{LOCAL_STATE}")
            return ["default", *sorted(state.parent.name for state in folders)]
        if self._backend.holds_one_state:
            return ["default"]
        if self._names is None:
            said = self.run("workspace", "list").decode(errors="replace")
            listed = said.strip().split("\n\n")[0]
            self._names = [line.lstrip("* ") for line in listed.splitlines()]
        return self._names

    def run(self, *arguments: str) -> bytes:
        """Run a command, with init before it only if the engine asks for that."""
        if (
            self.files.has_backend
            and not self.files.installed.has_backend
            and not self._initialised
        ):
            self._init(reconfigure=True)
        finished = self._engine(arguments)
        said = " ".join(complaints(finished)) if finished.code else ""
        if _NEEDS_INIT.search(" ".join(said.split())) and not self._initialised:
            self._init(reconfigure=bool(re.search("Backend|Cloud|HCP", said)))
            finished = self._engine(arguments)
        state = self._state() if finished.code else b""
        if self._proxy and not set(_AWS_TYPE.findall(state)) <= self._types():
            # The state holds a type that the code no longer names.
            self._state_types = set(_AWS_TYPE.findall(state))
            finished = self._engine(arguments)
        if finished.code:
            raise self._error(finished, state)
        return finished.stdout

    def close(self) -> None:
        if self._proxy:
            self._proxy.close()

    def _plan(self, flags: list[str]) -> SavedPlan:
        flags = [self._for_engine(flag) for flag in flags]
        self._plans += 1
        file = self._unnamed_file()
        if self._is_large and "-parallelism=" not in " ".join(known_flags(self.env, ["plan"])):
            flags.append(f"-parallelism={_LARGE_PARALLELISM}")
        self.run("plan", "-json", f"-out={file}", *flags)
        shown = self.run("show", "-json", str(file))
        if self.files.is_detached and "-lock=true" not in flags:
            # An absolute path is the user's own, as it would be in a plan of theirs.
            shown = shown.replace(os.fsencode(self.shadow.of(Path("/"))), b"")
        try:
            document = mask_addresses(dict(from_json(shown)))
        except (ValueError, TypeError):
            raise EngineError(f"`{self._program} show -json` did not print a whole plan") from None
        self._addresses |= engine_addresses(document)
        return SavedPlan(file, document)

    def _for_engine(self, flag: str) -> str:
        """A `-target` whose key is masked gets the real key, from a plan that reads nothing."""
        target = flag.removeprefix("-target=")
        if target == flag or not has_name_hash(target):
            return flag
        if target not in self._addresses:
            self._plan(["-lock=false", "-refresh=false"])
        return f"-target={self._addresses.get(target, target)}"

    def _env(self, arguments: Sequence[str]) -> dict[str, str]:
        command = arguments[0]
        if command == "init":
            tokens = tokens_for_downloads(self.home)
        else:
            tokens = tokens_of_providers(provider_names(self.folder))
        with_tokens = engine_environment(self.workspace, tokens) if tokens else {}
        env = self.env | {name: value for name, value in with_tokens.items() if name in tokens}
        in_shadow = command == "init" or self.files.cwd == self.folder
        env["TF_DATA_DIR"] = DATA_FOLDER if in_shadow else str(self.files.installed.data)
        flags = []
        if command == "init":
            flags += [f"-backend-config={item}" for item in self.workspace.backend_config]
        if self._takes_variables(command):
            flags += plan_variables(env) if command != "plan" else []
            flags += variable_flags(self.workspace)
        return with_flags(env, arguments, flags)

    def _takes_variables(self, command: str) -> bool:
        """Beyond `plan`, only where the code needs them, since older engines refuse the flags."""
        engine = self.workspace.engine
        if command == "plan" or (command == "init" and engine is Tool.TOFU):
            return True
        root = self.files.reach.code[self.workspace.directory]
        if command == "apply" and _EPHEMERAL.search(root):  # no plan file holds such a variable
            return True
        if "var." in self.env.get("TF_ENCRYPTION", ""):
            return True
        if command == "apply" and engine is Tool.TERRAFORM:  # it takes all others from the plan
            return False
        folders = {*self.files.reach.code, *self.files.code_folders()}
        return any(outline(folder, engine).needs_variables_early for folder in folders)

    def _unnamed_file(self, content: bytes = b"") -> Path:
        file = self._private.unnamed_file(content)
        if closes_descriptors(self._program):
            return Path(f"/proc/{os.getpid()}/fd", file.name)
        return file

    def _start(
        self, arguments: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> process.ProcessResult:
        """Every engine command but an apply starts here."""
        command = [str(self._program), *arguments]
        return process.run(command, cwd, env, self.deadline, inherited=self._private.descriptors())

    def _init(self, reconfigure: bool) -> None:
        self._initialised = True
        env = self._env(["init"]) | self._proxy_settings()
        if not (self.workspace.directory / LOCK_FILE).exists():
            env["TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE"] = "true"
        command = ["init", "-no-color"]
        if reconfigure and self._backend.kind == "cloud":  # which refuses the flag
            self.files.installed.forget_backend()
        elif reconfigure:
            command.append("-reconfigure")
        names = [self.workspace.name]
        if self._backend.writes_only_named_states and "default" not in names:
            names.insert(0, "default")  # the named one may be missing; the default one, denied
        with cache_for_init(
            self.folder, provider_cache(self.workspace.root), self.private
        ) as cache:
            for name in names:
                chosen = {"TF_PLUGIN_CACHE_DIR": str(cache), "TF_WORKSPACE": name}
                finished = self._start(command, self.folder, env | chosen)
                if not (finished.code and _DENIED.search(finished.stderr)):
                    break
        if finished.code:
            raise self._error(finished, b"")
        self.files.installed.keep()
        self.files.detach_if_it_writes()

    def _engine(self, arguments: Sequence[str]) -> process.ProcessResult:
        env = self._env(arguments) | self._proxy_settings()
        if self._proxy:
            self._proxy.types = {name.decode() for name in self._types()}
            self._proxy.unread = self._unread
            self._proxy.steps_aside = self._is_large and arguments[0] == "plan"
            if arguments[0] == "plan":
                self._proxy.warm()
        try:
            return self._start(arguments, self.files.cwd, env)
        finally:
            if self._proxy:
                self._proxy.end_run()

    def _proxy_settings(self) -> dict[str, str]:
        provider = aws_provider(self.folder) if self.workspace.trim_schema else None
        if self._proxy and self._proxy.provider != provider:
            self._proxy.close()
            self._proxy = None
        if provider and not self._proxy:
            from trueup.terraform.provider.server import ProviderProxy

            self._proxy = ProviderProxy(provider, self.files.cwd, self.env)
        return self._proxy.settings if self._proxy else {}

    def _types(self) -> set[bytes]:
        return set(_AWS_TYPE.findall(self.files.code())) | self._state_types

    def _state(self) -> bytes:
        if self.workspace.name != "default" and not self._plans:
            return b""
        return self._engine(("state", "pull")).stdout

    def _error(self, finished: process.ProcessResult, state: bytes) -> EngineError:
        secrets = list(known_secrets(self.workspace, self.env, state))
        said = " | ".join(mask_text(complaint, secrets) for complaint in complaints(finished))
        said = " ".join(said.replace(str(self.shadow.of(Path("/"))), "").split())
        kind = StateLockedError if "acquiring the state lock" in said else EngineError
        error = kind(truncate(said, _LONGEST_MESSAGE))
        error.diagnostics = [
            replace(found, message=mask_text(found.message, secrets))
            for found in diagnostics_in(finished)
        ]
        return error
