"""Which code counts as deployed, in clones as people and pipelines make them."""

import subprocess

import pytest

from trueup.config.schema import Config
from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.repositories.checkouts import Checkouts
from trueup.sources.workspaces.planning.deployed import code_status

CODE = 'module "it" {\n  source = "../module"\n  rules = file("../rules.json")\n}\n'
RESOURCE = 'resource "terraform_data" "it" {}\n'


def git(folder, line):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *line.split()]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(clone, name, text):
    (clone / name).parent.mkdir(exist_ok=True)
    (clone / name).write_text(text)
    git(clone, "add -A")
    git(clone, "commit -qm edit")


def status(clone, **settings):
    workspace = Workspace("app", clone, clone / "app", Tool.TOFU, **settings)
    return code_status(workspace, Checkouts(Config()))


@pytest.fixture
def clone(tmp_path):
    """Its remote's default is `trunk`, which the clone has no record of. `main` is a decoy."""
    git(tmp_path, "init -q --bare -b trunk remote.git")
    git(tmp_path, "init -q -b trunk clone")
    clone = tmp_path / "clone"
    git(clone, "remote add origin ../remote.git")
    commit(clone, "rules.json", "[]")
    git(clone, "push -q origin trunk:main")
    commit(clone, "module/main.tf", RESOURCE)
    commit(clone, "app/main.tf", CODE)
    git(clone, "push -q origin trunk")
    return clone


def test_the_remotes_default_branch_is_deployed_also_when_detached(clone):
    assert (status(clone).why_not, status(clone).version.branch) == (None, "trunk")
    git(clone, "checkout -q --detach")
    version = status(clone).version
    assert (version.is_deployed, version.commit) == (True, git(clone, "rev-parse HEAD").strip())


@pytest.mark.parametrize(
    ("name", "is_deployed"),
    [
        ("app/main.tf", False),
        ("app/prod.auto.tfvars", False),
        ("module/more.tf", False),
        ("rules.json", False),
        ("other/main.tf", True),
        ("app/README.md", True),
        ("app/.terraform.lock.hcl", True),
    ],
)
def test_a_branch_is_undeployed_only_where_the_workspace_reads(clone, name, is_deployed):
    git(clone, "checkout -q -b feature")
    commit(clone, name, "# edited\n")
    assert status(clone).version.is_deployed is is_deployed


def test_edits_that_are_not_committed(clone):
    (clone / "app/backend.tf").write_text('terraform {\n  backend "local" {}\n}\n')
    assert status(clone).why_not is None
    (clone / "app/new.tf").write_text(RESOURCE)
    (clone / "module/main.tf").unlink()
    assert "origin/trunk in app/new.tf, module/main.tf" in status(clone).why_not


def test_config_names_another_branch(clone):
    assert "origin/main" in status(clone, deployed_branch="main").why_not
    assert "has no origin/typo" in status(clone, deployed_branch="typo").why_not
    for written in ("origin/trunk", "refs/heads/trunk"):
        assert status(clone, deployed_branch=written).checkout.deployed_ref == "trunk"


def test_a_shallow_checkout_of_a_branch_is_not_deployed(clone, tmp_path):
    git(clone, "checkout -q -b feature")
    commit(clone, "app/more.tf", RESOURCE)
    git(clone, "push -q origin feature")
    for branch, is_deployed in (("feature", False), ("trunk", True)):
        git(tmp_path, f"clone -q --depth 1 -b {branch} file://{tmp_path}/remote.git {branch}")
        assert status(tmp_path / branch).version.is_deployed is is_deployed


def test_with_no_remote_all_code_counts(clone):
    git(clone, "remote remove origin")
    (clone / "app/new.tf").write_text(RESOURCE)
    assert status(clone).version.is_deployed


def test_the_remote_is_asked_whether_the_clone_is_behind(clone, tmp_path):
    assert not Checkouts(Config()).is_behind(status(clone).checkout)
    git(tmp_path, "clone -q remote.git teammate")
    commit(tmp_path / "teammate", "app/more.tf", RESOURCE)
    git(tmp_path / "teammate", "push -q")
    before = git(clone, "for-each-ref")
    assert Checkouts(Config()).is_behind(status(clone).checkout)
    assert git(clone, "for-each-ref") == before


def test_a_token_in_the_remotes_address_is_not_recorded(clone):
    git(clone, "remote set-head origin trunk")
    git(clone, "remote set-url origin http://ci:plainword@127.0.0.1:9/acme/infra.git")
    assert status(clone).version.repository == "http://127.0.0.1:9/acme/infra.git"
