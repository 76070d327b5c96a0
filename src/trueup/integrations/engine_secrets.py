"""A plan runs the scanned code, so start engines with `inherited_environment`, not `os.environ`."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from trueup.integrations.git.commands import Git, git_environment

FORGE_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN")
_DATABASE_PASSWORD = "PGPASSWORD"
# By the name of the provider or backend that reads them.
_TOKENS = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),
    "postgresql": (_DATABASE_PASSWORD,),
    "pg": (_DATABASE_PASSWORD,),
}


def inherited_environment(tokens: Collection[str] = ()) -> dict[str, str]:
    """This process's variables, without trueup's own, and with no token but `tokens`."""
    withheld = {*FORGE_TOKENS, _DATABASE_PASSWORD}.difference(tokens)
    if os.environ.get("TRUEUP_STORE", "").startswith("postgres"):
        withheld.add(_DATABASE_PASSWORD)  # it may open the store
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("TRUEUP_") and name not in withheld
    }


def tokens_of_providers(providers: Iterable[str]) -> set[str]:
    return {name for provider in providers for name in _TOKENS.get(provider, ())}


def tokens_for_downloads(folder: Path) -> set[str]:
    """The tokens that git's credential helpers may need, to fetch a private module."""
    if os.environ.keys().isdisjoint(FORGE_TOKENS) or not shutil.which("git"):
        return set()
    return git_environment((), Git().credential_helpers(folder)).keys() & FORGE_TOKENS
