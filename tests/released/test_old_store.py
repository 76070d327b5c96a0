"""A store that the release wrote still opens whole, and all that it promised still holds."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

from tests.released import old_store
from tests.support.dashboard import PAGES, listed_in
from tests.support.estate import Estate, emptied
from tests.support.service import SECRET, Fleet, Inbox, eventually, open_inbox
from trueup.demo.lab import Lab
from trueup.model.clock import now
from trueup.project import open_project
from trueup.store.database import Store
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.web.app import create_app

pytestmark = pytest.mark.e2e

LASTING = ("kind", "status", "owner", "decision", "first_seen", "opened_at", "due", "recurrences")


@pytest.fixture(scope="module", params=old_store.DATABASES)
def database(request):
    return request.param


@pytest.fixture(scope="module")
def facts(database):
    return old_store.facts_of(database)


@pytest.fixture(scope="module")
def restore(database, request, tmp_path_factory):
    """Gives a new copy of the estate, and the URL of a new copy of its store."""

    def restored():
        folder = tmp_path_factory.mktemp(database)
        estate = Estate(old_store.copy_estate(folder / "estate"))
        if database == "postgres":
            url = request.getfixturevalue("postgres_server").new_database()
        else:
            url = f"sqlite:///{folder}/store.db"
        old_store.load(database, url, estate.root)
        return estate, url

    return restored


@dataclass
class Opened:
    estate: Estate
    url: str
    web: TestClient

    def trueup(self, *arguments):
        return said(self.estate.trueup(*arguments, env={"TRUEUP_STORE": self.url}))


def said(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def project_on(estate, url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRUEUP_STORE", url)
        with open_project(estate.root) as project:
            patch.undo()
            yield project


@pytest.fixture(scope="module")
def opened(restore):
    """Migrated, with no cloud and no worker, so that nothing else changes a row."""
    estate, url = restore()
    with project_on(estate, url) as project:
        yield Opened(estate, url, TestClient(create_app(project), follow_redirects=False))


def as_released(now, then):
    """`now` without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def test_every_table_keeps_its_rows(opened, facts):
    counts = old_store.row_counts(opened.url)
    # SQLite adds a segment to these two whenever its search index is written.
    segments = ("finding_words_data", "finding_words_idx")
    # Their rows have moved, and other tests follow them.
    moved = ("tallies", "place_counts", "exceptions", "incident_changes")
    kept = {table: rows for table, rows in facts["rows"].items() if table not in segments + moved}
    assert {table: counts.get(table) for table in kept} == kept


def test_the_search_index_finds_every_finding(opened, monkeypatch):
    monkeypatch.setattr(browse, "FIRST_ROWS", 0)  # or so few findings would need no index
    with project_on(opened.estate, opened.url) as project, project.store.read() as connection:
        every = browse.every(connection, FindingFilter())
        assert every
        for finding in every:
            wanted = FindingFilter(text=f"{finding.id} {finding.resource_type}")
            assert browse.page(connection, wanted, 10) == [finding]


@pytest.mark.parametrize("name", old_store.LISTS)
def test_the_api_lists_what_the_release_listed(opened, facts, name):
    # The loader has moved the expiry times.
    then = [{k: v for k, v in item.items() if k != "expires_at"} for item in facts["lists"][name]]
    answer = opened.web.get(f"/api/v1/{name}", headers=old_store.bearer(facts["tokens"]["admin"]))

    assert then
    assert as_released(answer.json()["items"], then) == then


def test_a_token_still_signs_in_and_a_revoked_one_does_not(opened, facts):
    def status(role):
        headers = old_store.bearer(facts["tokens"][role])
        return opened.web.get("/api/v1/findings", headers=headers).status_code

    assert (status("operator"), status("viewer")) == (200, 401)


def test_a_session_still_opens_every_page(opened, facts):
    cookie = {"Cookie": f"trueup_session={facts['session']}"}
    paths = [*PAGES, *(f"/findings/{finding}" for finding in facts["ids"].values())]
    pages = {path: opened.web.get(path, headers=cookie) for path in paths}

    assert {path: page.status_code for path, page in pages.items()} == dict.fromkeys(paths, 200)
    assert "INC-1" in pages["/incidents"].text
    assert "log-group:tagged" in pages["/tags"].text


def test_a_finding_is_still_found_by_its_words(opened, facts):
    cookie = {"Cookie": f"trueup_session={facts['session']}"}
    assert listed_in(opened.web.get("/findings?q=stray", headers=cookie)) == [facts["ids"]["stray"]]


def test_the_service_still_knows_its_own_health(opened, facts):
    headers = old_store.bearer(facts["tokens"]["admin"])
    health = opened.web.get("/api/v1/health", headers=headers).json()

    assert "workers scans" in {alarm["name"] for alarm in health["alarms"]}
    assert health["undelivered"]["ops"] > 0
    assert health["canary"]["delivered_at"]


def test_the_audit_chain_verifies(opened, facts):
    verdict = opened.trueup("audit", "verify")
    assert f"{facts['rows']['audit']} records, unbroken. Head: {facts['audit_head']}" in verdict


@dataclass
class Resumed:
    lab: Lab
    estate: Estate
    fleet: Fleet
    inbox: Inbox
    quick_scan: dict
    findings: list  # once the queued work was done

    def trueup(self, *arguments):
        return self.estate.trueup(*arguments, env=self.fleet.env | {"TRUEUP_USER": "operator"})


@pytest.fixture(scope="module")
def lab(emulator):
    return emulator


@pytest.fixture(scope="module")
def resumed(lab, restore, facts):
    """The service, started again on the same cloud and the same state file."""
    estate, url = restore()
    with emptied(lab), open_inbox() as inbox:
        old_store.build_cloud(lab)
        old_store.plant_drift(lab)
        lab.client("logs").tag_log_group(logGroupName="tagged", tags={"team": "core"})
        env = {"TRUEUP_STORE": url, "HOOK_URL": inbox.url, "HOOK_KEY": SECRET}
        quick_scan = estate.scan("--quick", env=env)
        with Fleet(estate.root, estate.root.parent, env) as fleet:
            server = old_store.serve(fleet, facts["tokens"]["admin"])
            fleet.settle()
            yield Resumed(lab, estate, fleet, inbox, quick_scan, fleet.items("/findings"))
            server.terminate()
            server.wait()


def lasting(findings):
    return {finding["id"]: {key: finding[key] for key in LASTING} for finding in findings}


def test_ids_ages_and_decisions_survive_a_quick_scan(resumed, facts):
    assert resumed.quick_scan["exit"] == 2, json.dumps(resumed.quick_scan["coverage"])
    assert lasting(resumed.quick_scan["findings"]) == lasting(facts["lists"]["findings"])


def test_ids_ages_and_decisions_survive_the_queued_full_scan(resumed, facts):
    then = facts["lists"]["findings"]
    last_seen = max(finding["last_seen"] for finding in then)

    assert lasting(resumed.findings) == lasting(then)
    assert min(finding["last_seen"] for finding in resumed.findings) > last_seen


def test_a_queued_remedy_is_picked_up(resumed, facts):
    job = resumed.fleet.api.get(f"/jobs/{facts['job']}").json()

    assert (job["state"], job["result"]["outcome"]) == ("done", "preview")
    assert "inline policy attached" in " ".join(job["result"]["changes"])


def test_waiting_notices_are_sent_and_sent_ones_are_not_repeated(resumed, facts):
    assert eventually(lambda: resumed.inbox.notices("alarm", name="workers scans"))
    assert resumed.inbox.notices("opened", id=facts["ids"]["locked"]) == []


def test_the_lock_still_stops_a_revert(resumed, facts):
    done = resumed.trueup("revert", facts["ids"]["locked"], "--apply", "--yes")

    assert done.returncode == 3
    assert "pipeline holds a running lock" in done.stdout


def test_the_pending_approval_can_be_approved_and_used(resumed, facts):
    api, logs = resumed.fleet.api, resumed.lab.client("logs")
    (approval,) = facts["lists"]["approvals"]
    approver = old_store.bearer(facts["tokens"]["approver"])

    answer = api.post(f"/approvals/{approval['id']}/approve", headers=approver)
    assert answer.json()["state"] == "approved"
    (remedy,) = eventually(lambda: resumed.fleet.logged("remedy", finding=approval["finding_id"]))

    assert (remedy["result"], remedy["objections"]) == ("done", [])
    assert [used["id"] for used in resumed.fleet.items("/approvals", state="used")] == [
        approval["id"]
    ]
    (group,) = logs.describe_log_groups(logGroupNamePrefix="pending")["logGroups"]
    assert group["retentionInDays"] == 30


def test_the_revert_can_be_undone_and_the_audit_chain_goes_on(resumed, facts):
    said(resumed.trueup("undo", facts["ids"]["reverted"], "--apply", "--yes"))
    policy = resumed.lab.client("iam").get_user_policy(UserName="deploy", PolicyName="reverted")

    assert policy["PolicyDocument"] == json.loads(old_store.POLICY)
    assert "unbroken" in said(resumed.trueup("audit", "verify", "--head", facts["audit_head"]))


def test_each_finding_can_be_asked_for_by_when_it_changed(restore):
    _, url = restore()
    with Store(url) as store, store.read() as connection:
        drift = browse.every(connection, FindingFilter(drift_only=True))
        since = min(finding.first_seen for finding in drift) - timedelta(days=90)
        assert drift == browse.every(connection, FindingFilter(since=since, actor="*"))
        assert not browse.every(connection, FindingFilter(since=now()))
