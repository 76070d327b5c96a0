"""The module graph, what a change affects, and estates in git."""

import json
import subprocess

import pytest

from tests.support.estate import Estate
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.scan.affected import affected_targets
from trueup.terraform.discovery.workspaces import discover

VPC = "git::https://example.com/acme/vpc.git"


def root_module(key, more=""):
    return f'terraform {{\n  backend "s3" {{\n    bucket = "b"\n    key = "{key}"\n  }}\n}}\n{more}'


def call(source):
    return f'module "it" {{\n  source = "{source}"\n}}\n'


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def tree(tmp_path):
    tree = Estate(tmp_path / "infra")
    reader = 'data "terraform_remote_state" "n" {\n  backend = "s3"\n'
    reader += '  config = { bucket = "b", key = "network" }\n}\n'
    tree.write("network/main.tf", root_module("network", call("../modules/outer")))
    tree.write("app/main.tf", root_module("app", reader))
    tree.write("legacy/main.tf", root_module("legacy", call(f"{VPC}?ref=v1")))
    tree.write("modules/outer/main.tf", call("../inner"))
    tree.write("modules/inner/main.tf", call(f"{VPC}?ref=v2"))
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "first"]):
        git(tree.root, *arguments)
    return tree


def affected(tree, **which):
    with open_project(tree.root) as project:
        return affected_targets(project, **which)


def test_the_graph_has_each_version_at_any_depth_and_the_state_links(tree, command):
    graph = json.loads(command("graph", tree.root, "--format", "json")[1])
    assert [(m["source"], m["version"], m["workspaces"]) for m in graph["modules"]] == [
        (VPC, "v1", ["legacy"]),
        (VPC, "v2", ["network"]),
        ("modules/inner", None, ["network"]),
        ("modules/outer", None, ["network"]),
    ]
    assert graph["state_links"] == [{"reader": "app", "source": "network"}]


@pytest.mark.parametrize(("format", "arrow"), [("mermaid", "->"), ("dot", " -> ")])
def test_a_drawing_has_every_edge_and_keeps_a_name_as_text(tree, command, format, arrow):
    tree.write('a"]; b/main.tf', root_module("odd"))
    drawing = command("graph", tree.root, "--format", format)[1]
    assert drawing.count(arrow) == 5
    assert 'a"]; b' not in drawing


def test_a_module_affects_its_users_and_those_that_read_their_state(tree):
    assert affected(tree, module="modules/inner") == {"network", "app"}
    assert affected(tree, module="example.com/acme/vpc") == {"network", "app", "legacy"}
    assert affected(tree, module="example.com/acme/vp") == set()


def test_changes_since_a_ref(tree):
    tree.write("README.md", "words")
    assert affected(tree, since="HEAD") == set()
    tree.write("modules/inner/policy.json", "{}")
    assert affected(tree, since="HEAD") == {"network", "app"}
    with pytest.raises(TrueupError, match="no commit"):
        affected(tree, since="--output=x")


def test_a_repository_is_fetched_at_its_ref_and_a_failure_stops_no_other(tree, monkeypatch):
    monkeypatch.setenv("TRUEUP_CACHE", str(tree.root.parent / "cache"))
    git(tree.root, "tag", "v1")
    worker = Estate(tree.root.parent / "worker")
    worker.write("trueup.yaml", """
        repositories:
          - {url: ../infra, ref: main}
          - {url: ../infra, ref: v1, name: old}
          - {url: ../absent}
    """)  # fmt: skip

    def found():
        with open_project(worker.root) as project:
            found = discover(project)
        assert [entry.target for entry in found.failed] == ["absent"]
        return {workspace.target for workspace in found.workspaces}

    first = found()
    assert first == {f"{r}/{w}" for r in ("infra", "old") for w in ("app", "legacy", "network")}
    git(tree.root, "mv", "app", "shop")
    git(tree.root, "commit", "-m", "rename")
    assert found() ^ first == {"infra/app", "infra/shop"}
