"""A notice leads to its finding and its code, and reaches its owner under either name."""

import json
import subprocess

import pytest

from tests.support.decisions import ID, project_with, resized, see
from tests.support.service import SECRET, open_inbox
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.finding import CodeVersion, Location
from trueup.model.drift.scan import CodeWarning, ScanResult
from trueup.notify.outbox import notify_now
from trueup.notify.owner_check import check_owners
from trueup.notify.routing import channels_for
from trueup.report.formats import render
from trueup.scan.run import _in_repository
from trueup.triage.links import links_to, repository_name
from trueup.triage.owners import OwnerLookup

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
PLACE = f"{COMMIT}/infra/my%20app/main.tf"
SLACK = {"type": "slack", "url": "http://127.0.0.1/slack"}
ENTERPRISE = {"system": "github", "api_url": "https://git.acme.com/api/v3"}


def in_repository(remote):
    location = Location("my app/main.tf", 7, "infra/my app/main.tf")
    return resized(code=CodeVersion(remote, "main", COMMIT), location=location)


@pytest.mark.parametrize(
    ("remote", "forge", "name", "url"),
    [
        ("git@github.com:acme/net.git", {}, "acme/net", f"github.com/acme/net/blob/{PLACE}#L7"),
        ("ssh://ssh.github.com:443/a/n", {}, "a/n", f"github.com/a/n/blob/{PLACE}#L7"),
        ("https://gitlab.com/a/b/n.git", {}, "a/b/n", f"gitlab.com/a/b/n/-/blob/{PLACE}#L7"),
        ("https://gitlab.a.com:8443/a/n", {}, "a/n", f"gitlab.a.com:8443/a/n/-/blob/{PLACE}#L7"),
        ("git@bitbucket.org:a/n.git", {}, "a/n", f"bitbucket.org/a/n/src/{PLACE}#lines-7"),
        ("work:a/n.git", ENTERPRISE, "a/n", f"git.acme.com/a/n/blob/{PLACE}#L7"),
        ("git@git.acme.com:a/n.git", {}, "a/n", None),
        ("/srv/git/net.git", {}, "net", None),
        ("../remotes/net.git", ENTERPRISE, "net", None),
        ("net", {}, "net", None),
    ],
)
def test_the_link_to_the_code_fits_its_forge(remote, forge, name, url):
    finding = in_repository(remote)
    assert links_to(Config(forge=forge), finding).get("code") == (url and f"https://{url}")
    assert repository_name(finding) == name


def test_each_kind_of_channel_gets_both_links_whole(store, tmp_path):
    page = f"https://drift.acme.com/findings/{ID}"
    code = f"https://github.com/acme/net/blob/{PLACE}#L7"
    kinds = ("slack", "teams", "pagerduty", "webhook")
    with open_inbox() as inbox:
        inbox.status = 202  # as PagerDuty answers
        channels = {k: {"type": k, "url": f"{inbox.url}/{k}", "secret": SECRET} for k in kinds}
        dashboard = {"url": "https://drift.acme.com"}
        project = project_with(store, tmp_path, channels=channels, dashboard=dashboard)
        see(project, in_repository("https://github.com/acme/net.git"))
        assert notify_now(project) == []
    slack, teams, pagerduty, webhook = (inbox.documents(f"/{kind}")[0] for kind in kinds)

    assert "in acme/net, infra/my app/main.tf:7" in slack["text"]
    assert slack["text"].endswith(f"finding: {page}\ncode: {code}")
    assert [a["url"] for a in teams["attachments"][0]["content"]["actions"]] == [page, code]
    assert [link["href"] for link in pagerduty["links"]] == [page, code]
    assert webhook["notices"][0]["links"] == {"finding": page, "code": code}


@pytest.mark.parametrize(
    ("owner", "pattern", "is_theirs"),
    [
        ("payments", "@acme/payments", True),
        ("@acme/Payments", "payments", True),
        ("@acme/platform/payments", "payments", True),
        ("payments-api", "@acme/payments*", True),
        ("@acme/payments", "@acme/*", True),
        ("@other/payments", "@acme/payments", False),
        ("payments", "@acme/*", False),
        ("payments@acme.com", "payments", False),
        ("repayments", "@acme/payments", False),
    ],
)
def test_a_tag_and_a_code_owner_name_one_team(owner, pattern, is_theirs):
    config = Config(channels={"all": SLACK, "team": SLACK | {"owners": [pattern]}})
    assert channels_for(config, resized(owner=owner)) == {"team" if is_theirs else "all"}


def test_a_fetched_repository_has_code_owners_of_its_own(tmp_path):
    for name in ("service", "fetched"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
        (tmp_path / name / "CODEOWNERS").write_text(f"/app/ @acme/{name}\n")
    lookup = OwnerLookup(tmp_path / "service", ())
    assert lookup.of(resized(location=Location("app/main.tf", 1))) == "@acme/service"
    assert lookup.of(resized(location=Location("../fetched/app/main.tf", 1))) == "@acme/fetched"


def test_doctor_names_the_owners_that_no_channel_covers(store, tmp_path):
    for name in ("pay", "search"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "main.tf").write_text('provider "aws" {}\nresource "aws_vpc" "a" {}\n')
    (tmp_path / "CODEOWNERS").write_text("/pay/ @acme/payments\n/search/ @acme/search\n")
    teams = {name: SLACK | {"owners": [name]} for name in ("payments", "web")}
    project = project_with(store, tmp_path, channels=teams)
    see(project, resized(tags={"Team": "data"}))

    is_told, said = check_owners(project)
    assert not is_told and "no channel has @acme/search, data in" in said
    is_told, said = check_owners(project_with(store, tmp_path, channels=teams | {"rest": SLACK}))
    assert is_told and said.endswith("go to rest")


def test_a_scan_names_each_file_as_its_repository_does(tmp_path):
    for name in ("service", "fetched"):
        (tmp_path / name / ".git").mkdir(parents=True)
    root = tmp_path / "service/infra"
    for file, name in (("app/main.tf", "infra/app/main.tf"), ("../../fetched/a.tf", "a.tf")):
        assert _in_repository(root, Location(file, 1)).in_repository == name
    shown = [str(_in_repository(root, Location(f, 1))) for f in ("../m/a.tf", "../../fetched/a.tf")]
    assert shown == ["../m/a.tf:1", "a.tf:1"]


def test_doctor_fails_for_an_owner_of_whose_findings_nobody_is_told(command, tmp_path, monkeypatch):
    monkeypatch.setattr("trueup.cli.setup.check_up", lambda _: ())  # the checks of engines and AWS
    channels = {name: SLACK | {"owners": [name]} for name in ("payments", "web")}
    config = {"channels": channels, "rules": [{"owner": "security"}]}
    (tmp_path / "trueup.yaml").write_text(json.dumps(config))
    code, out, _ = command("doctor")
    assert code == 1 and "FAIL  owners      no channel has security" in out


@pytest.mark.parametrize("format", ["table", "json", "sarif", "markdown", "html", "csv"])
def test_no_report_shows_a_path_into_the_cache(format):
    fetched = Location("../../.cache/repositories/1f/net/app/main.tf", 7, "app/main.tf")
    warning = CodeWarning("net/app", "aws_vpc.a", "it ignores all", fetched)
    said = render(ScanResult(now(), (resized(location=fetched),), (), (warning,)), format)
    assert "app/main.tf" in said and ".cache" not in said
