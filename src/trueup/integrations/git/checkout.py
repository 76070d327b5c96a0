"""Fetch a repository at a ref, and ask one what has changed."""

from pathlib import Path

from trueup.config.schema import Config
from trueup.integrations.git.commands import Git, secret_variables
from trueup.model.errors import TrueupError

_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
_TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$%s"; }; f'
_READER = Git(env=_SETTINGS)


def fetch(
    url: str,
    ref: str,
    folder: Path,
    config: Config | None = None,
    token_variable: str | None = None,
) -> None:
    """Make the folder hold that ref. Untracked files stay: one of them may be a state.

    With `token_variable`, git signs in to the URL's host with the token in that variable.
    """
    git = Git(secret_variables(config) if config else (), _SETTINGS)
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git.run(folder, "init", "--quiet")
    git.run(folder, "config", "remote.origin.url", url)
    if token_variable and url.startswith(("https://", "http://")):
        helper = f"credential.{'/'.join(url.split('/')[:3])}.helper"
        # The empty one turns the user's own helpers off, which would save the token to disk.
        git.run(folder, "config", "--replace-all", helper, "")
        git.run(folder, "config", "--add", helper, _TOKEN_HELPER % token_variable)
    git.run(folder, "fetch", "--quiet", "--no-tags", "--", "origin", ref, sign_in=True)
    # A checkout downloads what Git LFS holds.
    git.run(folder, "checkout", "--quiet", "--force", "--detach", "FETCH_HEAD", sign_in=True)
    if (folder / ".gitmodules").exists():
        git.run(folder, "submodule", "update", "--quiet", "--init", "--recursive", sign_in=True)


def is_empty(folder: Path, config: Config) -> bool:
    """Whether the folder's remote has no branch yet."""
    git = Git(secret_variables(config), _SETTINGS)
    return not git.run(folder, "ls-remote", "--heads", "origin", sign_in=True).strip()


def has_commit(folder: Path, ref: str) -> bool:
    try:
        _READER.run(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except TrueupError:
        return False
    return True


def changed_files(folder: Path, ref: str) -> set[Path]:
    """What differs between the ref and the working tree, new files included."""
    top = Path(_READER.run(folder, "rev-parse", "--show-toplevel").rstrip("\n"))
    compare = ("diff", "--name-only", "--no-renames", "-z", "--end-of-options", ref, "--")
    changed = _READER.run(top, *compare, sign_in=True)  # a partial clone fetches what it lacks
    new = _READER.run(top, "ls-files", "--others", "--exclude-standard", "-z")
    return {top / name for name in (changed + new).split("\0") if name}
