"""`links_to` gives a notice, ticket or page the URLs of a finding and of its line of code."""

import re
from urllib.parse import quote, urlsplit

from trueup.config.decisions import ForgeSettings
from trueup.config.schema import Config
from trueup.integrations.forges import host_and_path
from trueup.model.drift.finding import Finding, Location

# What follows a repository's address, for one line of a file at a commit.
_LINE_PATHS = {
    "github": "blob/{commit}/{file}#L{line}",
    "gitlab": "-/blob/{commit}/{file}#L{line}",
    "bitbucket.org": "src/{commit}/{file}#lines-{line}",
}


def links_to(config: Config, finding: Finding) -> dict[str, str]:
    """`finding` needs `dashboard.url`, and `code` a file in a repository on a known forge."""
    dashboard = config.dashboard.url
    found = {
        "finding": dashboard and f"{dashboard}/findings/{finding.id}",
        "code": _code_url(config.forge, finding),
    }
    return {name: url for name, url in found.items() if url}


def repository_name(finding: Finding) -> str | None:
    """Such as `acme/infrastructure`. A repository with no forge is named by its folder."""
    if not (finding.code and finding.code.repository):
        return None
    _, path = _host_and_path(finding.code.repository)
    return path or finding.code.repository.rstrip("/").rpartition("/")[2].removesuffix(".git")


def code_line(location: Location) -> str:
    """The file as its repository names it, which means the same on every machine."""
    return f"{location.in_repository or location.file}:{location.line}"


def _host_and_path(remote: str) -> tuple[str, str]:
    is_a_folder = ":" not in remote or remote.startswith("file:")
    return ("", "") if is_a_folder else host_and_path(remote)


def _code_url(forge: ForgeSettings, finding: Finding) -> str | None:
    """The link names the commit that was scanned, so the line is right after the file has moved."""
    code = finding.code
    location = finding.location
    if not (code and code.repository and code.commit and location and location.in_repository):
        return None
    host, path = _host_and_path(code.repository)
    site = f"https://{host}"
    is_web = code.repository.startswith(("https://", "http://"))
    if is_web:  # its port is the website's too
        site = "{0.scheme}://{0.netloc}".format(urlsplit(code.repository))
    system = next((name for name in _LINE_PATHS if name in host), None)
    if system is None and forge.system and forge.api_url:
        system = forge.system
        if not is_web:
            # The remote may be a mirror, or name an alias that only ssh knows.
            site = re.sub(r"(?<=://)api\.|/api(/v\d+)?$", "", forge.api_url)
        path = path or forge.repository or ""
    if not (system and path):
        return None
    line = _LINE_PATHS[system].format(
        commit=code.commit, file=quote(location.in_repository), line=location.line
    )
    return f"{site}/{quote(path)}/{line}"
