"""Fetch a repository at a ref, and ask one what has changed."""

from pathlib import Path

from trueup.config.schema import Config
from trueup.integrations.git.commands import Git, secret_variables
from trueup.model.errors import TrueupError

_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
_READER = Git(env=_SETTINGS)


def fetch(url: str, ref: str, folder: Path, config: Config | None = None) -> None:
    """Make the folder hold that ref. Untracked files stay: one of them may be a state."""
    git = Git(secret_variables(config) if config else (), _SETTINGS)
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git.run(folder, "init", "--quiet")
    git.run(folder, "config", "remote.origin.url", url)
    git.run(folder, "fetch", "--quiet", "--no-tags", "--", "origin", ref, sign_in=True)
    # A checkout downloads what Git LFS holds.
    git.run(folder, "checkout", "--quiet", "--force", "--detach", "FETCH_HEAD", sign_in=True)
    if (folder / ".gitmodules").exists():
        git.run(folder, "submodule", "update", "--quiet", "--init", "--recursive", sign_in=True)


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
