import os

import pytest

from tests.support.estate import PROVIDER, Estate
from trueup.model.estate.graph import StateLink
from trueup.project import open_project
from trueup.scan.module_graph import build_graph
from trueup.terraform.discovery.workspaces import discover

BACKEND = 'terraform {\n  backend "s3" {}\n}\n'


@pytest.fixture
def tree(tmp_path):
    tree = Estate(tmp_path)
    tree.write("live/app/main.tf", PROVIDER + 'module "m" {\n  source = "../../shared/net"\n}\n')
    tree.write("live/json/main.tf.json", '{"provider": {"aws": {}}}')
    tree.write("live/open/main.tofu", BACKEND)
    tree.write("live/app/.terraform/modules/x/main.tf", BACKEND)
    tree.write("shared/net/main.tf", 'variable "cidr" {}\n')
    tree.write("modules/unused/main.tf", 'variable "name" {}\n')
    return tree


def found_in(tree):
    with open_project(tree.root) as project:
        found = discover(project)
    return {w.target: w for w in found.workspaces}, {c.target: c.status for c in found.others}


def test_root_modules_are_found_and_a_doubtful_folder_is_reported(tree):
    workspaces, others = found_in(tree)
    assert list(workspaces) == ["live/app", "live/json", "live/open"]
    assert others == {"modules/unused": "skipped"}


def test_config_excludes_names_and_reports_a_missing_folder(tree):
    tree.write(
        "trueup.yaml",
        """
        exclude: [live/json, modules]
        workspaces:
          - {path: live/app/, workspace: blue, var_files: blue.tfvars}
          - {path: ./live/app, workspace: green, engine: Terraform}
          - {path: live/typo}
        """,
    )
    workspaces, others = found_in(tree)
    assert list(workspaces) == ["live/app:blue", "live/app:green", "live/open"]
    assert workspaces["live/app:blue"].var_files == (tree.root / "live/app/blue.tfvars",)
    assert workspaces["live/app:green"].engine == "terraform"
    assert others == {"live/typo": "failed"}


def test_init_writes_a_config_that_finds_the_named_workspaces(tree, command):
    tree.write("live/app/terraform.tfstate.d/blue/terraform.tfstate", "{}")
    tree.write("live/app/blue.tfvars", "")
    assert command("init")[0] == 0
    workspaces, _ = found_in(tree)
    assert list(workspaces) == ["live/app:blue", "live/json", "live/open"]
    assert [file.name for file in workspaces["live/app:blue"].var_files] == ["blue.tfvars"]
    written = (tree.root / "trueup.yaml").read_text()
    assert command("init")[0] == 1
    assert (tree.root / "trueup.yaml").read_text() == written


def test_an_empty_folder_is_an_error_and_never_clean(command):
    code, out, err = command("scan")
    assert (code, out) == (1, "")
    assert "no root module" in err


def given(workspace):
    files = [os.path.relpath(file, workspace.directory) for file in workspace.var_files]
    return workspace.name, files, list(workspace.backend_config)


def test_code_that_only_serves_terragrunt_units_is_no_root(tmp_path):
    tree = Estate(tmp_path)
    source = 'get_env("PIN", "") == "" ? "../../../code//db" : "git::https://git.invalid/code//db"'
    include = "include { path = find_in_parent_folders() }\n"
    tree.write("live/prod/db/terragrunt.hcl", f"{include}terraform {{ source = {source} }}\n")
    tree.write("live/terragrunt.hcl", "inputs = {}\n")
    for folder in ("code/db", "code/retired", "live"):
        tree.write(f"{folder}/main.tf", PROVIDER)
    workspaces, others = found_in(tree)
    assert (list(workspaces), others.keys()) == (["live/prod/db"], {"code/retired", "live"})


@pytest.mark.parametrize(
    ("folder", "key", "is_root"),
    [
        ("templates/account", "state", False),
        ("examples/complete", "state", False),
        ("new", "{{ name }}/state", False),
        ("new", "<ACCOUNT>/state", False),
        ("envs/test", "test/state", True),
        (".deploy/prod", "state", True),
        (".terragrunt-cache/a", "state", False),
    ],
)
def test_a_backend_makes_a_root_unless_the_code_is_there_to_be_copied(
    tmp_path, folder, key, is_root
):
    tree = Estate(tmp_path)
    tree.write(f"{folder}/main.tf", BACKEND.replace("{}", f'{{ key = "{key}" }}'))
    assert (folder in found_in(tree)[0]) == is_root


def test_a_folder_that_declares_nothing_is_no_root(tree):
    tree.write("versions.tf", 'terraform { required_version = ">= 1.5" }\n')
    tree.write("upgrades/v2.tf", "moved {\nfrom = module.a\nto = module.b\n}\n")
    tree.write("broken/main.tf", "resource {{")
    workspaces, others = found_in(tree)
    assert "broken" in workspaces
    assert others.keys() == {".", "upgrades", "modules/unused"}


def test_links_give_each_root_once(tmp_path):
    tree = Estate(tmp_path / "tree")
    tree.write("../elsewhere/main.tf", BACKEND)
    tree.write("prod/main.tf", 'resource "terraform_data" "it" {}\n')
    tree.write("common/backend.tf", BACKEND)
    tree.write(".worktrees/copy/prod/main.tf", BACKEND)
    tree.write(".worktrees/copy/.git", "")
    tree.write("trueup.yaml", "workspaces: [{path: current, owner: ops}]")
    links = {"outside": "../elsewhere", "twice": "../elsewhere", "current": "prod", "up": ".."}
    for name, target in (*links.items(), ("prod/backend.tf", "../common/backend.tf")):
        (tree.root / name).symlink_to(target)
    workspaces, others = found_in(tree)
    assert (list(workspaces), others) == (["outside", "prod"], {"common": "skipped"})
    assert workspaces["prod"].owner == "ops"


@pytest.mark.parametrize(
    ("variables", "backend"),
    [
        ("%s.tfvars", "%s.s3.tfbackend"),
        ("envs/%s/terraform.tfvars", "envs/%s/backend.hcl"),
        ("vars/%s.tfvars", "backends/%s.tfvars"),
        ("config/%s.tfvars", "config/backend-%s.conf"),
        ("../settings/%s.tfvars", "../settings/%s_backend.tfvars"),
    ],
)
def test_each_environment_with_its_own_backend_file_is_a_workspace(
    tmp_path, command, variables, backend
):
    tree = Estate(tmp_path)
    tree.write("app/main.tf", BACKEND + 'variable "size" {}\n')
    for name in ("dev", "prod"):
        tree.write(f"app/{variables % name}", "size = 1\n")
        tree.write(f"app/{backend % name}", f'key = "{name}"\n')
    expected = {f"app:{n}": ("default", [variables % n], [backend % n]) for n in ("dev", "prod")}
    assert {name: given(w) for name, w in found_in(tree)[0].items()} == expected
    assert command("init")[0] == 0
    assert {name: given(w) for name, w in found_in(tree)[0].items()} == expected


def test_init_lists_each_variable_file_and_only_the_variables_that_lack_a_value(tmp_path, command):
    tree = Estate(tmp_path)
    tree.write("app/main.tf", BACKEND + "".join(f'variable "{n}" {{}}\n' for n in "abcd"))
    tree.write("app/a.auto.tfvars.json", '{"a": 1}')
    tree.write("app/config/common.tfvars", "b = 1\n")
    for name in ("live", "test"):
        tree.write(f"app/config/{name}.tfvars.json", '{"c": 1}')
    assert list(found_in(tree)[0]) == ["app"]
    command("init")
    workspaces = found_in(tree)[0]
    assert list(workspaces) == ["app:live", "app:test"]
    assert given(workspaces["app:live"])[1] == ["config/common.tfvars", "config/live.tfvars.json"]
    assert 'no value: ["d"]' in (tree.root / "trueup.yaml").read_text()


ATLANTIS = """
version: 3
projects:
  - &base {dir: ./app/, workspace: blue}
  - {<<: *base, workspace: green}
  - {name: eu, dir: modules/edge, workflow: regional}
  - {name: us, dir: modules/edge, workflow: regional, terraform_distribution: terraform}
workflows:
  regional:
    plan:
      steps:
        - run: terraform init -backend-config=$PROJECT_NAME.hcl
        - plan: {extra_args: [-var-file, "${PROJECT_NAME}.tfvars"]}
"""


def test_atlantis_projects_are_workspaces(tmp_path):
    tree = Estate(tmp_path)
    tree.write("atlantis.yaml", ATLANTIS)
    tree.write("app/main.tf", BACKEND)
    tree.write("app/env/blue.tfvars", "")
    tree.write("modules/edge/main.tf", PROVIDER)
    tree.write("trueup.yaml", "workspaces: [{path: '*', owner: ops}]")
    workspaces = found_in(tree)[0]
    assert {name: given(workspace) for name, workspace in workspaces.items()} == {
        "app:blue": ("blue", ["env/blue.tfvars"], []),
        "app:green": ("green", [], []),
        "modules/edge:eu": ("default", ["eu.tfvars"], ["eu.hcl"]),
        "modules/edge:us": ("default", ["us.tfvars"], ["us.hcl"]),
    }
    assert {workspace.owner for workspace in workspaces.values()} == {"ops"}
    assert workspaces["modules/edge:us"].engine == "terraform"


@pytest.mark.parametrize("text", ["projects: [a", "projects: 3", "- a", "projects: [{dir: [1]}]"])
def test_a_broken_atlantis_file_is_reported_and_stops_nothing(tree, text):
    tree.write("atlantis.yaml", text)
    workspaces, others = found_in(tree)
    assert (len(workspaces), others["atlantis.yaml"]) == (3, "skipped")


def test_tfe_outputs_link_two_workspaces(tmp_path, command):
    tree = Estate(tmp_path)
    cloud = 'terraform {\ncloud {\norganization = "acme"\nworkspaces { name = "%s" }\n}\n}\n'
    reads = 'data "tfe_outputs" "net" {\norganization = "acme"\nworkspace = "net"\n}\n'
    tree.write("net/main.tf", cloud % "net")
    tree.write("app/main.tf", cloud % "app" + reads)
    tree.write("app/.terraform/environment", "app")
    with open_project(tree.root) as project:
        assert build_graph(project).links == (StateLink("app", "net", True),)
