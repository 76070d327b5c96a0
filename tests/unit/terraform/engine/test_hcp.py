"""A plan on this machine gets the value that a remote run would."""

from itertools import combinations

import pytest

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Workspace
from trueup.terraform.engine import hcp
from trueup.terraform.engine.backend import Backend

# As HCP Terraform's documentation lists them, the winner first: priority, owner and scope.
ORDER = [
    "priority organizations global",
    "priority organizations project",
    "priority organizations workspace",
    "priority projects project",
    "priority projects workspace",
    "trueup.yaml",
    "own",
    "ordinary projects workspace",
    "ordinary projects project",
    "ordinary organizations workspace",
    "ordinary organizations project",
    "ordinary organizations global",
]
BACKEND = Backend("cloud", {"organization": "acme", "token": "t", "workspaces": {"name": "app"}})


class Api:
    """Each source sets `size` to its own name."""

    def __init__(self, sources):
        self._sources = sources

    def get(self, path, _, **query):
        parts = path.split("/")
        if parts[0] == "organizations":
            return {"data": {"id": "ws-1", "attributes": {"execution-mode": "remote"}}}
        if parts[-1] == "varsets":
            return {"data": [_set(n, name) for n, name in enumerate(self._sources) if " " in name]}
        name = self._sources[int(parts[1])] if parts[0] == "varsets" else "own"
        variable = {"key": "size", "value": name, "category": "terraform"}
        return {"data": [{"attributes": variable}] if name in self._sources else []}


def _set(number, source):
    priority, owner, scope, *name = source.split()
    attributes = {"name": "".join(name) or str(9 - number), "global": scope == "global"}
    applied_to = [{"id": "ws-1" if scope == "workspace" else "ws-2"}]
    related = {"parent": {"data": {"type": owner}}, "workspaces": {"data": applied_to}}
    attributes["priority"] = priority == "priority"
    return {"id": str(number), "attributes": attributes, "relationships": related}


@pytest.fixture
def winner(tmp_path, monkeypatch):
    (tmp_path / "main.tf").write_text('variable "size" {}\n')

    def among(*sources):
        monkeypatch.setattr(hcp, "api_of", lambda *_: Api(sources))
        given = {"size": "trueup.yaml"} if "trueup.yaml" in sources else {}
        workspace = Workspace(".", tmp_path, tmp_path, Tool.TERRAFORM, variables=given)
        planned = hcp.as_run_remotely(workspace, BACKEND, {}, tmp_path)
        in_files = "".join(file.read_text() for file in planned.var_files)
        return planned.variables.get("size") or in_files.split('"')[-2]

    return among


def test_of_any_two_sources_the_documented_one_wins(winner):
    assert [pair for pair in combinations(ORDER, 2) if winner(*pair) != pair[0]] == []


@pytest.mark.parametrize("kind", ["priority projects project", "ordinary organizations workspace"])
def test_between_equals_the_name_that_sorts_first_wins(winner, kind):
    assert winner(f"{kind} b", f"{kind} B", f"{kind} a") == f"{kind} B"
