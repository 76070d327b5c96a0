"""A GitHub organisation or a GitLab group in place of a list, with real git and a stand-in API."""

import os
import subprocess
from contextlib import suppress

import pytest

from tests.support import vendors
from tests.support.estate import Estate
from tests.support.vendors import ENV, TOKEN, git, serving
from trueup.config.load import load_config
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.repositories.roots import fetched
from trueup.scan.record import record
from trueup.service.context import WorkerContext
from trueup.service.jobs import scheduler
from trueup.sources.observation import failure
from trueup.store.service import watchlist

HOST = "https://git.example"


class Listing(vendors.Vendor):
    def answer(self, method, path, query, body):
        self.query = query
        if path not in ("/orgs/acme/repos", "/groups/acme%2Fplatform/projects"):
            return 404, {"message": "Not Found"}
        size, page = int(query["per_page"]), int(query["page"])
        return 200, self.items[(page - 1) * size : page * size]


class Forge:
    def __init__(self, folder, api):
        self.folder, self.api = folder, api
        self.estate = Estate(folder / "estate")

    def add(self, path, is_empty=False, **fields):
        """It is listed with both vendors' fields."""
        remote = self.folder / "remotes" / f"{path}.git"
        remote.mkdir(parents=True)
        git(remote, "init", "--initial-branch=main")
        if not is_empty:
            (remote / "README.md").write_text(path)
            git(remote, "add", ".")
            git(remote, "commit", "-m", "Start")
        self.list(path, **fields)

    def list(self, path, **fields):
        url = f"{HOST}/{path}.git"
        named = {"name": path.rpartition("/")[2], "path_with_namespace": path}
        self.api.items.append(named | {"clone_url": url, "http_url_to_repo": url} | fields)

    def configure(self, entries, system="github"):
        forge = f"forge: {{system: {system}, api_url: '{self.api.url}'}}"
        self.estate.write("trueup.yaml", f"{forge}\nrepositories: {entries}\n")

    def fetch(self, fetch=True):
        with open_project(self.estate.root) as project:
            return fetched(project, fetch)


@pytest.fixture
def forge(tmp_path, monkeypatch):
    settings = tmp_path / "gitconfig"
    settings.write_text(f'[url "{tmp_path}/remotes/"]\ninsteadOf = {HOST}/\n')
    own = {"GIT_CONFIG_GLOBAL": str(settings), "TRUEUP_CACHE": str(tmp_path / "cache")}
    for name, value in (ENV | own).items():
        monkeypatch.setenv(name, value)
    with serving(Listing()) as api:
        yield Forge(tmp_path, api)


def test_an_organisation_gives_its_live_repositories_and_keeps_up(forge):
    for number in range(120):
        forge.list(f"acme/old-{number}", archived=True)
    forge.list("acme/copy", fork=True)
    forge.list("acme/sandbox-1")
    forge.add("acme/network")
    forge.add("acme/.github")
    forge.add("acme/just-made", is_empty=True)
    forge.configure("{github: acme, exclude: Sandbox-*}")
    folders, failures = forge.fetch()
    assert (sorted(folders), failures) == (["_github", "just-made", "network"], {})
    assert (folders["network"] / "README.md").read_text() == "acme/network"

    forge.add("acme/payments")
    calls = len(forge.api.calls)
    assert "payments" not in forge.fetch(fetch=False)[0] and len(forge.api.calls) == calls
    assert "payments" in forge.fetch()[0]


def test_git_signs_in_with_the_token_only_at_the_repositorys_host_and_saves_it_nowhere(forge):
    forge.add("acme/network")
    forge.configure("{github: acme}")
    folder = forge.fetch()[0]["network"]

    def credentials(host):
        return subprocess.run(
            ["git", "credential", "fill"],
            input=f"protocol=https\nhost={host}\n",
            cwd=folder,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            capture_output=True,
            text=True,
        ).stdout

    assert f"password={TOKEN}" in credentials("git.example")
    assert TOKEN not in credentials("other.example") + (folder / ".git/config").read_text()


def test_a_group_takes_in_subgroups_and_an_entry_of_its_own_wins(forge):
    forge.add("acme/platform/core", topics=["Terraform"])
    forge.add("acme/platform/data/core", topics=["terraform"])
    forge.add("acme/platform/pinned", topics=["terraform"])
    forge.list("acme/platform/site")
    forge.list("acme/platform/going", topics=["terraform"], marked_for_deletion_on="2027-01-01")
    own = f"{{url: '{HOST}/acme/platform/pinned.git', name: mine, ref: main}}"
    forge.configure(f"[{{gitlab: acme/platform, topic: terraform}}, {own}]", "gitlab")
    folders, failures = forge.fetch()
    assert (sorted(folders), failures) == (["core", "data-core", "mine"], {})
    assert (forge.api.query["include_subgroups"], forge.api.query["with_shared"]) == (
        "true",
        "false",
    )


def test_a_failed_listing_is_named_and_the_last_one_serves(forge):
    forge.add("acme/network")
    forge.configure("{github: acme}")
    forge.fetch()
    forge.api.faults.append(("GET", 401, {}, False))
    folders, failures = forge.fetch()
    assert list(folders) == ["network"]
    assert "could not list its repositories: GitHub answered 401" in failures["github:acme"]


def test_a_listing_that_is_empty_or_has_a_name_twice_fails(forge):
    forge.add("acme/network")
    forge.add("other/network")
    del forge.api.items[1]
    forge.configure("{github: acme, include: infra-*}")
    assert "none of the repositories" in forge.fetch()[1]["github:acme"]
    forge.configure(f"[{{github: acme}}, {{url: '{HOST}/other/network.git'}}]")
    assert "would both be named network" in forge.fetch()[1]["github:acme"]
    forge.configure(f"[{{github: acme, name: acme}}, {{url: '{HOST}/other/network.git'}}]")
    assert sorted(forge.fetch()[0]) == ["acme-network", "network"]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{name: a}", "exactly one of"),
        ("{github: acme, url: a}", "exactly one of"),
        ("{github: 'https://github.com/acme'}", "takes a name such as acme"),
        ("{github: acme/network}", "takes a name such as acme"),
        ("{gitlab: acme, ref: main}", "`ref` goes with `url`"),
        ("{url: a, topic: b}", "go with `github` or `gitlab`"),
    ],
)
def test_a_wrong_entry_says_what_to_write(tmp_path, entry, said):
    (tmp_path / "trueup.yaml").write_text(f"repositories: [{entry}]\n")
    with pytest.raises(TrueupError, match=said):
        load_config(tmp_path)


def test_the_service_stops_watching_a_listing_once_it_works_again(forge):
    forge.add("acme/network")
    forge.configure("{github: acme}")
    forge.api.faults.append(("GET", 401, {}, False))

    def watched(project):
        with suppress(TrueupError):  # there is no workspace to watch
            scheduler.refresh(WorkerContext(project))
        with project.store.read() as connection:
            return list(watchlist.names(connection))

    with open_project(forge.estate.root) as project:
        assert watched(project) == ["github:acme"]
        record(project, [failure("github:acme", Tool.TOFU, "401")], [], (), now(), "first")
        assert watched(project) == []
