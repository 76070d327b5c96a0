import pytest

from tests.support.estate import Estate
from trueup.integrations import process
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.sessions import open_session


@pytest.mark.parametrize(
    ("provider", "own", "expected"),
    [
        ("hashicorp/null", {}, {}),
        ("integrations/github", {}, {"GITHUB_TOKEN": "given"}),
        ("gitlabhq/gitlab", {}, {"GITLAB_TOKEN": "given"}),
        ("hashicorp/null", {"GITHUB_TOKEN": "own"}, {"GITHUB_TOKEN": "own"}),
        ("integrations/github", {"GITHUB_TOKEN": ""}, {}),
    ],
)
def test_a_forge_token_reaches_only_its_provider(tmp_path, monkeypatch, provider, own, expected):
    def run(command, cwd, env, *_, **__):
        seen.update({name: env[name] for name in ("GITHUB_TOKEN", "GITLAB_TOKEN") if name in env})
        return process.ProcessResult(0, b"", "")

    seen = {}
    tree = Estate(tmp_path)
    tree.write("main.tf", "")
    tree.write(".terraform.lock.hcl", f'provider "example.com/{provider}" {{ version = "1.0.0" }}')
    monkeypatch.setenv("GITHUB_TOKEN", "given")
    monkeypatch.setenv("GITLAB_TOKEN", "given")
    monkeypatch.setattr(process, "run", run)
    with open_session(Workspace(".", tmp_path, tmp_path, Tool.TOFU, env=own)) as session:
        session.run("plan")
    assert seen == expected
