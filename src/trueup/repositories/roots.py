"""The repositories that config names, fetched so that a worker needs no checkout of its own."""

import hashlib
from pathlib import Path

from filelock import FileLock

from trueup.config.estate import Repository
from trueup.config.folders import cache_folder, real_path
from trueup.integrations.git import checkout
from trueup.model.errors import TrueupError
from trueup.project import Project


def fetched(project: Project, fetch: bool = True) -> tuple[dict[str, Path], dict[str, str]]:
    """Each repository's folder, and why the others could not be fetched, by target prefix.

    Without `fetch`, only a repository that is not yet in the cache is fetched.
    """
    folders, failures = {}, {}
    for repository in project.config.repositories:
        try:
            folders[repository.prefix] = _checkout(project, repository, fetch)
        except TrueupError as error:
            failures[repository.prefix] = f"could not fetch {repository.ref}: {error}"
    return folders, failures


def checkouts(project: Project, fetch: bool = True) -> dict[str, Path]:
    folders, failures = fetched(project, fetch)
    if failures:
        raise TrueupError("\n".join(f"{prefix}: {why}" for prefix, why in failures.items()))
    return folders


def fetch_again(project: Project, folder: Path) -> None:
    """Bring the checkout that holds a folder up to date."""
    for repository in project.config.repositories:
        if folder.is_relative_to(_checkout(project, repository, fetch=False)):
            _checkout(project, repository, fetch=True)


def _checkout(project: Project, repository: Repository, fetch: bool) -> Path:
    url = repository.url
    if ":" not in url:
        url = str(real_path(project.config.base(project.root) / Path(url).expanduser()))
    key = hashlib.sha256(f"{url} {repository.ref}".encode()).hexdigest()[:16]
    home = cache_folder("repositories").resolve() / key
    folder, ready = home / repository.prefix, home / f"{repository.prefix}.ready"
    with FileLock(f"{home}.lock"):
        if fetch or not ready.exists():
            checkout.fetch(url, repository.ref, folder, project.config)
            ready.touch()
    return folder
