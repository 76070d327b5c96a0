import pytest

from tests.support.plain_git import without_git_settings
from tests.support.vendors import git
from trueup.integrations.git.commands import Git

SECRETS = {"GITHUB_TOKEN", "TRUEUP_TICKET_TOKEN", "DEPLOY_KEY"}


@pytest.mark.parametrize(
    ("helper", "sign_in", "passed"),
    [
        ("", True, set()),
        ("cache --timeout 60", True, set()),
        ("!gh auth git-credential", True, {"GITHUB_TOKEN"}),
        ("!gh auth git-credential", False, set()),
        ("!echo password=$DEPLOY_KEY", True, {"GITHUB_TOKEN", "DEPLOY_KEY"}),
    ],
)
def test_a_secret_is_passed_on_only_for_a_credential_helper(
    tmp_path, monkeypatch, helper, sign_in, passed
):
    for name in SECRETS:
        monkeypatch.setenv(name, "secret")
    without_git_settings(monkeypatch)
    git(tmp_path, "init")
    git(tmp_path, "config", "credential.https://forge.example.helper", helper)
    git(tmp_path, "config", "alias.names", "!env | cut -d= -f1")

    seen = Git(secrets={"DEPLOY_KEY"}).run(tmp_path, "names", sign_in=sign_in).split()

    assert SECRETS.intersection(seen) == passed
