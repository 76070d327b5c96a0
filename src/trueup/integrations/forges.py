"""Open pull requests and comment on them. `forge_for` picks GitHub or GitLab from the remote."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from trueup.config.decisions import ForgeSettings
from trueup.integrations.rest import Rest, RestError, secret
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import MaskedText, outgoing
from trueup.model.text import printable

T = TypeVar("T")
_PUBLIC = {
    "github.com": ("github", "https://api.github.com"),
    "gitlab.com": ("gitlab", "https://gitlab.com/api/v4"),
}
TOKENS = {"github": ("GITHUB_TOKEN", "GH_TOKEN"), "gitlab": ("GITLAB_TOKEN",)}
_SSH_OVER_443 = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_REMOTE = re.compile(r"(?:\w[\w+]*://)?(?:[^@/]+@)?([\w.-]+)(?::\d+(?=/))?[:/]/?(.+?)(?:\.git)?/?")
_MOVED = 405  # GitLab's answer to a write to a project that was renamed
_DUPLICATE = (409, 422)
_NOT_A_USER = 403  # GitHub's answer to the token of a workflow or an app
_LONGEST_BODY = 60_000
_LONGEST_COMMENT = 65_536


@dataclass(frozen=True, slots=True)
class PullRequest:
    url: str
    created: bool


class Forge(ABC):
    def __init__(self, rest: Rest, repository: str) -> None:
        self._rest = rest
        self._repository = repository

    def open(self, branch: str, base: str, title: str, lines: Sequence[str]) -> PullRequest:
        """The open pull request for `branch`, made if there is none."""
        try:
            url = self._create(branch, base, outgoing(printable(title), 200), _fenced(lines))
        except RestError as error:
            if (error.status in _DUPLICATE or error.in_doubt) and (found := self.find(branch)):
                return PullRequest(found, created=False)
            raise
        return PullRequest(url, created=True)

    def upsert_comment(self, number: int, marker: str, text: str, may_start: bool) -> str | None:
        """Write the one comment of ours that starts with `marker`. Gives its address."""
        body = outgoing(f"{marker}\n{text}", _LONGEST_COMMENT)
        earlier = self._own_comment(number, marker)
        if earlier is None and not may_start:
            return None
        try:
            return self._write_comment(number, earlier, body)
        except RestError as error:
            if not error.in_doubt:
                raise
        return self._write_comment(number, self._own_comment(number, marker), body)

    @abstractmethod
    def _own_comment(self, number: int, marker: str) -> int | None:
        """Anyone can post the marker, and could then rewrite what we put in their comment."""

    @abstractmethod
    def _write_comment(self, number: int, comment: int | None, body: MaskedText) -> str: ...

    @abstractmethod
    def find(self, branch: str) -> str | None: ...

    @abstractmethod
    def _create(self, branch: str, base: str, title: MaskedText, body: MaskedText) -> str: ...


@dataclass
class _Pull:
    html_url: str


@dataclass
class _User:
    id: int
    type: str = ""


@dataclass
class _Comment:
    id: int
    html_url: str
    body: str = ""
    user: _User | None = None


class GitHub(Forge):
    def find(self, branch: str) -> str | None:
        head = f"{self._repository.partition('/')[0]}:{branch}"
        pulls = self._rest.get(self._path(), list[_Pull], head=head, state="open")
        return pulls[0].html_url if pulls else None

    def _create(self, branch: str, base: str, title: MaskedText, body: MaskedText) -> str:
        fields = {"title": title, "head": branch, "base": base, "body": body}
        return self._rest.write("POST", self._path(), _Pull, fields).html_url

    def _own_comment(self, number: int, marker: str) -> int | None:
        comments = self._rest.pages(self._path(f"issues/{number}/comments"), list[_Comment])
        for comment in comments:
            if comment.body.startswith(marker) and comment.user and self._is_us(comment.user):
                return comment.id
        return None

    def _is_us(self, author: _User) -> bool:
        try:
            return author.id == self._rest.get("/user", _User).id
        except RestError as error:
            if error.status != _NOT_A_USER:
                raise
            return author.type == "Bot"

    def _write_comment(self, number: int, comment: int | None, body: MaskedText) -> str:
        if comment is None:
            path = self._path(f"issues/{number}/comments")
            return self._rest.write("POST", path, _Comment, {"body": body}).html_url
        path = self._path(f"issues/comments/{comment}")
        return self._rest.write("PATCH", path, _Comment, {"body": body}).html_url

    def _path(self, part: str = "pulls") -> str:
        return f"/repos/{quote(self._repository)}/{part}"


@dataclass
class _Merge:
    web_url: str
    source_project_id: int | None = None
    target_project_id: int | None = None


@dataclass
class _Note:
    id: int
    body: str
    author: _User


@dataclass
class _ProjectId:
    id: int


class GitLab(Forge):
    def find(self, branch: str) -> str | None:
        merges = self._rest.get(
            self._path(), list[_Merge], source_branch=branch, state="opened", per_page=100
        )
        # The filter also matches a fork's branch of that name.
        own = (merge for merge in merges if merge.source_project_id == merge.target_project_id)
        return next((merge.web_url for merge in own), None)

    def _create(self, branch: str, base: str, title: MaskedText, body: MaskedText) -> str:
        fields = {
            "title": title,
            "source_branch": branch,
            "target_branch": base,
            "description": body,
            "remove_source_branch": True,
        }
        return self._write("POST", "", _Merge, fields).web_url

    def _own_comment(self, number: int, marker: str) -> int | None:
        for note in self._rest.pages(f"{self._path()}/{number}/notes", list[_Note]):
            if note.body.startswith(marker) and note.author.id == self._rest.get("/user", _User).id:
                return note.id
        return None

    def _write_comment(self, number: int, comment: int | None, body: MaskedText) -> str:
        merge = self._rest.get(f"{self._path()}/{number}", _Merge)
        fields = {"body": re.sub(r"(?m)^/", " /", body)}  # or the line would run as a quick action
        if comment is None:
            note = self._write("POST", f"/{number}/notes", _Note, fields)
        else:
            note = self._write("PUT", f"/{number}/notes/{comment}", _Note, fields)
        return f"{merge.web_url}#note_{note.id}"

    def _write(self, method: str, below: str, shape: type[T], body: Mapping[str, Any]) -> T:
        """From a project's former path GitLab redirects only reads, so a write then goes by id."""
        try:
            return self._rest.write(method, self._path() + below, shape, body)
        except RestError as error:
            if error.status != _MOVED:
                raise
        project = self._rest.get(self._path().removesuffix("/merge_requests"), _ProjectId)
        self._repository = str(project.id)
        return self._rest.write(method, self._path() + below, shape, body)

    def _path(self) -> str:
        return f"/projects/{quote(self._repository, safe='')}/merge_requests"


def host_and_path(remote_url: str) -> tuple[str, str]:
    """Such as `github.com` and `acme/infrastructure`. Both are empty for an absolute path."""
    parts = _REMOTE.fullmatch(remote_url)
    if parts is None:
        return "", ""
    host = parts[1].lower()
    return _SSH_OVER_443.get(host, host), parts[2]


def forge_for(settings: ForgeSettings, remote_url: str) -> Forge:
    """A token goes only to the two public forges, or to the `api_url` in the config."""
    host, path = host_and_path(remote_url)
    public_system, public_api = _PUBLIC.get(host, (None, None))
    system = settings.system or public_system
    repository = settings.repository or path
    api_url = settings.api_url or (public_api if system == public_system else None)
    if not (system and api_url and repository):
        raise TrueupError(
            f"the remote {settings.remote} is on neither github.com nor gitlab.com: "
            "set `forge.system`, `forge.api_url` and `forge.repository` in trueup.yaml"
        )
    return (GitLab if system == "gitlab" else GitHub)(api_of(system, api_url), repository)


def api_of(system: str, api_url: str | None = None) -> Rest:
    """A client with the forge's token from the environment. By default it is the public forge's."""
    url = api_url or dict(_PUBLIC.values())[system]
    token = secret(*TOKENS[system])
    if system == "gitlab":
        return Rest("GitLab", url, {"PRIVATE-TOKEN": token})
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    return Rest("GitHub", url, headers)


def _fenced(lines: Sequence[str]) -> MaskedText:
    """In a fence nothing is a mention or a link; indented, no line is a GitLab quick action."""
    text = outgoing("\n".join(f" {printable(line)}" for line in lines), _LONGEST_BODY)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return MaskedText(f"{fence}text\n{text}\n{fence}\n")
