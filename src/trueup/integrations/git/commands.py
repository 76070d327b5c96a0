"""Run every git command through `Git.run`, which keeps trueup's secrets from git's helpers."""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trueup.config.schema import Config
from trueup.diff.secrets import is_secret_name, mask_text
from trueup.integrations import process
from trueup.model.errors import TrueupError
from trueup.model.text import truncate

_FORGE_TOKENS = frozenset({"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"})
_STORE_PASSWORD = "PGPASSWORD"
# These would point git at the repository of the hook or job that runs trueup.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Credential helpers that have a store of their own, and read no token from the environment.
_OWN_STORE = ("store", "cache", "osxkeychain", "libsecret", "wincred", "manager", "manager-core")
_GIT_SETTING = re.compile(r"HOME|PATH|TMPDIR|GNUPGHOME|(GIT|SSH|SSL|XDG)_\w+|\w+_(PROXY|proxy)")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_SECONDS = 600
# A hook is the repository's own code, and would get the tokens that a push signs in with.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_HELPER_KEYS = r"^(credential\.(.*\.)?helper|core\.askpass)$"


def secret_variables(config: Config) -> frozenset[str]:
    """The variables from which trueup.yaml takes secrets."""
    names = _REFERENCE.findall(config.model_dump_json())
    return frozenset(name for name in names if not _is_for_git(name))


def _is_for_git(name: str) -> bool:
    if name.startswith("AWS_"):  # a remote on CodeCommit signs in with them
        return True
    return bool(_GIT_SETTING.fullmatch(name)) and not is_secret_name(name)


def git_environment(secrets: Collection[str], helpers: Sequence[str] = ()) -> dict[str, str]:
    """This process's variables, without trueup's secrets but for those that `helpers` need."""
    withheld = {*secrets, *_FORGE_TOKENS, _STORE_PASSWORD}
    withheld |= {name for name in os.environ if name.startswith("TRUEUP_")}
    for helper in helpers:
        withheld -= _needed_by(helper)
    withheld.update(_OTHER_REPOSITORY)
    env = {name: value for name, value in os.environ.items() if name not in withheld}
    return env | {"GIT_TERMINAL_PROMPT": "0"}


def _needed_by(helper: str) -> frozenset[str]:
    """A helper names some variables. A program such as `gh` may read a forge's token unseen."""
    words = helper.split()
    if not words or words[0] in _OWN_STORE:
        return frozenset()
    return _FORGE_TOKENS.union(re.findall(r"\$\{?(\w+)", helper))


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
