"""What trueup sends or writes is masked where it leaves, whatever its caller did."""

from datetime import timedelta

import pytest

from tests.support import vendors
from trueup.config.decisions import ForgeSettings, TicketSettings
from trueup.integrations.forges import forge_for
from trueup.integrations.tickets import tracker_for
from trueup.model.clock import now
from trueup.model.secrets.known import KnownSecrets
from trueup.remedy.code.patch import Patch
from trueup.service import tokens
from trueup.store.triage import audit
from trueup.terraform.editing.editor import UnsafeEditError

URL = "postgres://app:Planted@db/main"


@pytest.fixture(autouse=True)
def signed_in(monkeypatch):
    for name, value in vendors.ENV.items():
        monkeypatch.setenv(name, value)


def test_a_ticket():
    with vendors.serving(vendors.Jira()) as jira:
        settings = TicketSettings(system="jira", url=jira.url, project="OPS")
        tracker_for(settings).open("key", URL, ["a" * 230 + f" {URL}"])
    assert "postgres://" in str(jira.items)
    assert "Plant" not in str(jira.items)


def test_a_pull_request():
    with vendors.serving(vendors.GitHub()) as github:
        settings = ForgeSettings(system="github", api_url=github.url, repository="acme/infra")
        forge_for(settings, "").open("branch", "main", URL, [URL])
    assert "db/main" in str(github.items)
    assert "Planted" not in str(github.items)


def test_the_audit_trail(store):
    with store.write() as connection:
        audit.append(connection, audit.AuditEntry("lee", "a", "done", "b", URL, {"lines": [URL]}))
        (record,) = audit.records(connection)
    assert "Planted" not in repr(record)


@pytest.mark.parametrize(
    "line",
    [
        f'url = "{URL}"',
        'endpoint = "https://pager.example.test/5f1c9a7e3b2d48c6a0e4f7b1d3c5e9a2/enqueue"',
        'command = ["redis-server", "--requirepass", "Planted"]',
        'master_password = "Planted"',
    ],
)
def test_no_edit_adds_a_secret_to_a_file(tmp_path, line):
    file = tmp_path / "main.tf"
    with pytest.raises(UnsafeEditError, match=r"a secret into main\.tf"):
        Patch.against_disk(tmp_path, {file: line.encode()})

    file.write_text(line)
    assert Patch.against_disk(tmp_path, {file: f"{line} # realigned".encode()}).edits


def test_a_diff_hides_a_known_secret_on_the_edited_line(tmp_path):
    file = tmp_path / "main.tf"
    file.write_text('tags = { hint = "Sunshineday", size = "1" }')
    edited = {file: file.read_bytes().replace(b'"1"', b'"2"')}
    diff = Patch.against_disk(tmp_path, edited, KnownSecrets(["Sunshineday"])).masked_diff()
    assert diff[-1] == '+tags = { hint = "(sensitive)", size = "2" }'


def test_the_first_token_lasts_an_hour(store, monkeypatch):
    token = tokens.first_token(store)
    assert tokens.authenticate(store, token)
    monkeypatch.setattr(tokens, "now", lambda: now() + timedelta(minutes=61))
    assert tokens.authenticate(store, token) is None
