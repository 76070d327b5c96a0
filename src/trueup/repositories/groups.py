"""Turn `repositories` into single ones, by listing each GitHub organisation and GitLab group.

The last good listing of each is kept in the cache. It serves commands that fetch nothing, and a
scan during which the forge is down.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import quote

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from trueup.config.estate import Repository
from trueup.config.folders import cache_folder
from trueup.config.schema import Config
from trueup.integrations.forges import TOKENS, api_of, host_and_path
from trueup.model.errors import TrueupError

_GITLAB_QUERY = {"include_subgroups": "true", "with_shared": "false", "order_by": "id"}


@dataclass(frozen=True, slots=True)
class Remote:
    url: str
    ref: str
    prefix: str  # what its workspaces' names start with
    token_variable: str | None = None  # for a listed one, the variable whose token can fetch it


@dataclass(frozen=True, slots=True)
class _Listed:
    path: str  # below the organisation or the group
    url: str
    topics: list[str]


@dataclass
class _GitHubRepository:
    name: str
    clone_url: str
    topics: list[str] = field(default_factory=list)
    archived: bool = False
    disabled: bool = False
    fork: bool = False
    is_template: bool = False


@dataclass
class _GitLabProject:
    path_with_namespace: str
    http_url_to_repo: str
    topics: list[str] = field(default_factory=list)
    archived: bool = False
    forked_from_project: dict[str, object] | None = None
    marked_for_deletion_on: str | None = None
    repository_access_level: str = "enabled"


_KEPT = TypeAdapter(list[_Listed])


def remotes(config: Config, refresh: bool) -> tuple[list[Remote], dict[str, str]]:
    """Every repository to scan, and what went wrong, by the group's name.

    An entry with its own `url` wins over a group's listing of the same repository.
    """
    found = {
        entry.prefix: Remote(entry.url, entry.ref, entry.prefix)
        for entry in config.repositories
        if entry.url
    }
    seen = {_identity(remote.url) for remote in found.values()}
    failures = {}
    for entry in (entry for entry in config.repositories if not entry.url):
        listed, problems = _listing(config, entry, refresh)
        chosen = [one for one in listed if _is_chosen(entry, one)]
        if not (chosen or problems):
            problems.append("none of the repositories that the token can see is chosen")
        for one in (one for one in chosen if _identity(one.url) not in seen):
            prefix = _prefix(entry, one.path)
            if prefix in found:
                problems.append(
                    f"{one.path} and {found[prefix].url} would both be named {prefix}; "
                    "list one of them by its `url`, with a `name`"
                )
                continue
            seen.add(_identity(one.url))
            found[prefix] = Remote(one.url, "HEAD", prefix, _token_variable(entry))
        if problems:
            failures[f"{entry.system}:{entry.group}"] = "; ".join(problems)
    return list(found.values()), failures


def _listing(config: Config, entry: Repository, refresh: bool) -> tuple[list[_Listed], list[str]]:
    api_url = config.forge.api_url if config.forge.system == entry.system else None
    key = hashlib.sha256(f"{entry.system} {api_url} {entry.group}".encode()).hexdigest()[:16]
    file = cache_folder("repositories") / f"{key}.json"
    with FileLock(f"{file}.lock"):
        kept = None
        with suppress(OSError, ValidationError):
            kept = _KEPT.validate_json(file.read_bytes())
        if kept is not None and not refresh:
            return kept, []
        try:
            listed = sorted(_ask(entry, api_url), key=lambda one: one.path)
        except TrueupError as error:
            return kept or [], [f"could not list its repositories: {error}"]
        file.write_bytes(_KEPT.dump_json(listed))
        return listed, []


def _ask(entry: Repository, api_url: str | None) -> Iterator[_Listed]:
    """Leave out what is not deployed from: archived repositories, forks and templates."""
    rest = api_of(entry.system, api_url)
    group = quote(entry.group, safe="")
    if entry.github:
        for one in rest.pages(f"/orgs/{group}/repos", list[_GitHubRepository], sort="full_name"):
            if not (one.archived or one.disabled or one.fork or one.is_template):
                yield _Listed(one.name, one.clone_url, one.topics)
        return
    for project in rest.pages(f"/groups/{group}/projects", list[_GitLabProject], **_GITLAB_QUERY):
        is_retired = project.archived or project.marked_for_deletion_on
        has_code = project.repository_access_level != "disabled"
        if has_code and not is_retired and not project.forked_from_project:
            path = project.path_with_namespace.split("/", entry.group.count("/") + 1)[-1]
            yield _Listed(path, project.http_url_to_repo, project.topics)


def _is_chosen(entry: Repository, one: _Listed) -> bool:
    def fits(patterns: tuple[str, ...]) -> bool:
        return any(fnmatchcase(one.path.lower(), pattern.lower()) for pattern in patterns)

    has_topic = entry.topic is None or entry.topic.lower() in map(str.lower, one.topics)
    return has_topic and (fits(entry.include) or not entry.include) and not fits(entry.exclude)


def _prefix(entry: Repository, path: str) -> str:
    """It depends on no other repository, so finding ids stay as the group grows."""
    named = f"{entry.name}/{path}" if entry.name else path
    return re.sub(r"[^\w.-]|^\W", lambda found: "-" if found.start() else "_", named)


def _identity(url: str) -> tuple[str, str]:
    host, path = host_and_path(url.lower())
    return host, path or url


def _token_variable(entry: Repository) -> str:
    names = TOKENS[entry.system]
    return next((name for name in names if os.environ.get(name)), names[0])
