"""The repositories that config names, fetched so that a worker needs no checkout of its own.

`fetched` gives each one's folder in the cache, by the prefix that its targets' names start with.
"""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from trueup.config.folders import cache_folder, real_path
from trueup.config.schema import Config
from trueup.integrations.git import checkout
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.repositories.groups import Remote, remotes

_AT_ONCE = 8


def fetched(project: Project, fetch: bool = True) -> tuple[dict[str, Path], dict[str, str]]:
    """Each repository's folder, and why the others could not be listed or fetched.

    Without `fetch`, only what is not yet in the cache is listed and fetched.
    """
    wanted, failures = remotes(project.config, refresh=fetch)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        started = [(remote, pool.submit(_checkout, project, remote, fetch)) for remote in wanted]
    folders = {}
    for remote, future in started:
        try:
            folders[remote.prefix] = future.result()
        except TrueupError as error:
            failures[remote.prefix] = f"could not fetch {remote.ref}: {error}"
    return folders, failures


def checkouts(project: Project, fetch: bool = True) -> dict[str, Path]:
    folders, failures = fetched(project, fetch)
    if failures:
        raise TrueupError("\n".join(f"{prefix}: {why}" for prefix, why in failures.items()))
    return folders


def fetched_ref(config: Config, prefix: str) -> str:
    """The ref at which a fetched repository is checked out. A listed one is at its default."""
    return next((r.ref for r in config.repositories if r.url and r.prefix == prefix), "HEAD")


def fetch_again(project: Project, folder: Path) -> None:
    """Bring the checkout that holds a folder up to date."""
    for remote in remotes(project.config, refresh=False)[0]:
        if folder.is_relative_to(_home(project, remote)):
            _checkout(project, remote, fetch=True)


def _checkout(project: Project, remote: Remote, fetch: bool) -> Path:
    """A listed repository that has no commit yet gives an empty folder."""
    home = _home(project, remote)
    folder, ready = home / remote.prefix, home / f"{remote.prefix}.ready"
    with FileLock(f"{home}.lock"):
        if fetch or not ready.exists():
            url, variable = _url(project, remote), remote.token_variable
            try:
                checkout.fetch(url, remote.ref, folder, project.config, variable)
            except TrueupError:
                if not (variable and checkout.is_empty(folder, project.config)):
                    raise
            ready.touch()
    return folder


def _home(project: Project, remote: Remote) -> Path:
    key = hashlib.sha256(f"{_url(project, remote)} {remote.ref}".encode()).hexdigest()[:16]
    return cache_folder("repositories").resolve() / key


def _url(project: Project, remote: Remote) -> str:
    if ":" in remote.url:
        return remote.url
    return str(real_path(project.config.base(project.root) / Path(remote.url).expanduser()))
