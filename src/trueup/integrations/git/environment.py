"""The environment that git runs in. Its filters and helpers inherit it, so it holds no secret."""

import os
import re
from collections.abc import Collection, Sequence

from trueup.config.schema import Config
from trueup.diff.secrets import is_secret_name

_FORGE_TOKENS = frozenset({"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"})
_STORE_PASSWORD = "PGPASSWORD"
# These would point git at the repository of the hook or job that runs trueup.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Credential helpers that have a store of their own, and read no token from the environment.
_OWN_STORE = ("store", "cache", "osxkeychain", "libsecret", "wincred", "manager", "manager-core")
_GIT_SETTING = re.compile(r"HOME|PATH|TMPDIR|GNUPGHOME|(GIT|SSH|SSL|XDG)_\w+|\w+_(PROXY|proxy)")
_REFERENCE = re.compile(r"\$\{(\w+)\}")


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
