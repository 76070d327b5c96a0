"""Run git. Every git command that trueup gives goes through here."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trueup.diff.secrets import mask_text
from trueup.integrations import process
from trueup.integrations.git.environment import git_environment
from trueup.model.errors import TrueupError
from trueup.model.text import truncate

_SECONDS = 600
# A hook is the repository's own code, and would get the tokens that a push signs in with.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_HELPER_KEYS = r"^(credential\.(.*\.)?helper|core\.askpass)$"


@dataclass(frozen=True, slots=True)
class Git:
    secrets: Collection[str] = ()  # variables to withhold, beside trueup's own
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self, folder: Path, *arguments: str, sign_in: bool = False) -> str:
        """The command's output. With `sign_in`, it gets what git's credential helpers need."""
        helpers = self.credential_helpers(folder) if sign_in else []
        done = self._start(folder, arguments, helpers)
        if done.code:
            said = " ".join((done.stderr or done.stdout.decode(errors="replace")).split())
            command = next(word for word in arguments if word != "-c" and "=" not in word)
            raise TrueupError(f"git {command}: {truncate(mask_text(said), 400)}")
        return os.fsdecode(done.stdout)

    def credential_helpers(self, folder: Path) -> list[str]:
        listed = self._start(folder, ("config", "--null", "--get-regexp", _HELPER_KEYS), ())
        helpers = [entry.partition("\n")[2] for entry in os.fsdecode(listed.stdout).split("\0")]
        return [*helpers, os.environ.get("GIT_ASKPASS", "")]

    def _start(
        self, folder: Path, arguments: Sequence[str], helpers: Sequence[str]
    ) -> process.ProcessResult:
        env = {**git_environment(self.secrets, helpers), **self.env}
        command = ["git", *_NO_HOOKS, *arguments]
        return process.run(command, folder, env, time.monotonic() + _SECONDS)
