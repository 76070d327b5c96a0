"""Layouts as discovery sees them, with no engine."""

import os

import pytest

from tests.support.atmos import CONFIG, component, install_atmos
from tests.support.estate import PROVIDER, Estate
from trueup.model.drift.finding import Tool
from trueup.model.errors import own_fault
from trueup.project import open_project
from trueup.terraform.discovery.workspaces import discover
from trueup.terraform.engine.programs import default_engine, program_for
from trueup.terraform.hcl.outline import local_modules, outline
from trueup.terraform.plan.document import read_plan
from trueup.terraform.terragrunt.mocks import why_mocked
from trueup.terraform.terragrunt.units import read_unit

DATA = 'resource "terraform_data" "a" {}\n'


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Both engines are on PATH, and nothing else is."""
    home = Estate(tmp_path / "home")
    for name in ("tofu", "terraform"):
        home.write(f"bin/{name}", "#!/bin/sh\n").chmod(0o700)
    monkeypatch.setenv("HOME", str(home.root))
    monkeypatch.setenv("PATH", str(home.root / "bin"))
    return Estate(home.root / "code")


def found_in(tree):
    with open_project(tree.root) as project:
        found = discover(project)
    return {w.target: w for w in found.workspaces}, {c.target: c for c in found.others}


@pytest.mark.parametrize(
    ("files", "engine"),
    [
        ({}, "tofu"),
        ({".terraform-version": "1.9.8\r\n"}, "terraform"),
        ({"app/.tfswitchrc": "\ufeff1.9.8"}, "terraform"),
        ({".tool-versions": "# opentofu 1.8.0\npython 3.12\nterraform 1.9.8 1.5.7"}, "terraform"),
        ({"mise.toml": '[tools]\n"aqua:hashicorp/terraform" = {version = "1.9"}'}, "terraform"),
        ({".config/mise/config.toml": 'tools.terraform = ["1.9.8"]'}, "terraform"),
        ({"mise.toml": "tools = 3", ".tool-versions": "terraform"}, "tofu"),
        ({".terraform-version": "1.9.8", "app/.opentofu-version": "1.9.0"}, "tofu"),
        ({".terraform-version": "1.9.8", "app/.terraform.lock.hcl": '# "tofu init"'}, "tofu"),
        ({"../.terraform-version": "1.9.8"}, "tofu"),
    ],
)
def test_the_nearest_version_file_chooses_the_engine(tree, files, engine):
    for name, text in (files | {"app/main.tf": DATA}).items():
        tree.write(name, text)
    assert default_engine(tree.root / "app") == engine


@pytest.mark.parametrize(
    "installed",
    [
        ".tfenv/versions/1.5.7",
        ".tenv/Terraform/1.5.7",
        ".asdf/installs/terraform/1.5.7/bin",
        ".local/share/mise/installs/terraform/1.5.7",
    ],
)
def test_the_pinned_version_runs_where_a_manager_has_it(tree, installed):
    pinned = tree.write(f"../{installed}/terraform", "#!/bin/sh\n").resolve()
    pinned.chmod(0o700)
    tree.write("old/.terraform-version", "1.5.7\n")
    tree.write("new/.terraform-version", "1.9.8\n")
    on_path = tree.root.parent / "bin/terraform"
    assert program_for(Tool.TERRAFORM, tree.root / "old", os.environ) == pinned
    assert program_for(Tool.TERRAFORM, tree.root / "new", os.environ) == on_path
    overridden = os.environ | {"TFENV_TERRAFORM_VERSION": "1.9.8"}
    assert program_for(Tool.TERRAFORM, tree.root / "old", overridden) == on_path


def test_the_setup_actions_wrapper_is_passed_by(tree):
    engine = tree.write("../bin/tofu-bin", "").resolve()
    assert program_for(Tool.TOFU, tree.root, os.environ).name == "tofu"
    tree.write("../bin/tofu", "#!/usr/bin/env node\n")
    assert program_for(Tool.TOFU, tree.root, os.environ) == engine


def test_a_folder_that_is_only_linked_to_is_no_root(tree):
    shared = tree.write("shared/main.tf", PROVIDER + DATA + 'terraform {\n backend "s3" {}\n}\n')
    prod = tree.write("prod/main.tf", PROVIDER + DATA)
    tree.write("prod/terraform.tfvars", "")
    for name, target in {"dev": shared, "staging": prod, "broken": tree.root / "gone.tf"}.items():
        (tree.root / name).mkdir()
        (tree.root / name / "main.tf").symlink_to(target)
    workspaces, others = found_in(tree)
    assert list(workspaces) == ["dev", "prod", "staging"]
    assert {name: bool(entry.open_gaps) for name, entry in others.items()} == {
        "shared": False,
        "broken/main.tf": True,
    }


@pytest.mark.parametrize(
    ("file", "is_a_gap"),
    [
        ("cdk/cdktf.json", True),
        ("made/main.tf.j2", True),
        ("stack/stack.tm.hcl", True),
        ("app/network.tfcomponent.hcl", False),
        ("azure/main.bicep", False),
        ("api/serverless.yml", False),
        ("api/cdk.json", False),
        (".infra/unit/terragrunt.hcl", False),
    ],
)
def test_code_that_is_not_scanned_has_a_row_until_it_is_excluded(tree, file, is_a_gap):
    tree.write("app/main.tf", DATA)
    tree.write(file, "")
    workspaces, others = found_in(tree)
    assert (list(workspaces), list(others)) == (["app"], [file])
    assert bool(others[file].open_gaps) is is_a_gap
    tree.write("trueup.yaml", f"exclude: [{file}]")
    assert found_in(tree)[1] == {}


def test_generated_code_is_scanned_in_place_of_its_marker(tree):
    tree.write("cdktf.json", "{}")
    tree.write("cdktf.out/stacks/dev/cdk.tf.json", '{"provider": {"aws": [{}]}}')
    workspaces, others = found_in(tree)
    assert (list(workspaces), others) == (["cdktf.out/stacks/dev"], {})


def test_a_computed_source_may_be_any_folder_that_fits(tree):
    tree.write("app/main.tf", 'module "m" {\n  source = "../releases/${var.release}"\n}\n')
    for release in ("v1", "v2"):
        tree.write(f"releases/{release}/main.tf", DATA)
    assert [folder.name for folder in local_modules(tree.root / "app")] == ["app", "v1", "v2"]
    workspaces, others = found_in(tree)
    assert (list(workspaces), others) == (["app"], {})


@pytest.mark.parametrize(
    ("code", "is_early"),
    [
        ('terraform {\n backend "s3" { key = "${var.env}.tfstate" }\n}', True),
        ('terraform {\n backend "s3" { key = "var.tfstate" }\n}', False),
        ('terraform {\n encryption {\n key_provider "a" "b" { key = local.key }\n}\n}', True),
        ('module "m" { version = var.release }', True),
        ('module "m" {\n source = "./local.d"\n name = var.name\n}', False),
        ('resource "a" "b" {\n encryption { key = var.key }\n}', False),
    ],
)
def test_only_some_code_needs_variables_for_every_command(tree, code, is_early):
    tree.write("main.tf", code + "\n")
    assert outline(tree.root).needs_variables_early is is_early


def test_variable_files_name_the_states_of_a_computed_backend(tree):
    tree.write("main.tf", 'variable "env" {}\nterraform {\n backend "s3" { key = var.env }\n}\n')
    for name in ("dev", "prod"):
        tree.write(f"envs/{name}.tfvars", f'env = "{name}"\n')
    assert list(found_in(tree)[0]) == [".:dev", ".:prod"]


def test_a_stack_that_cannot_be_generated_fails_and_its_catalog_is_no_unit(tree):
    stack = 'unit "a" {\n source = "../../catalog/used"\n path = "a"\n}\n'
    tree.write("live/prod/terragrunt.stack.hcl", stack)
    tree.write("catalog/used/terragrunt.hcl", "")
    tree.write("catalog/spare/terragrunt.hcl", "inputs = { name = values.name }\n")
    tree.write("plain/terragrunt.hcl", 'inputs = { a = try(values.a, 1), b = "x/values.yaml" }\n')
    workspaces, others = found_in(tree)
    assert list(workspaces) == ["plain"]
    assert {name: entry.status for name, entry in others.items()} == {
        "live/prod": "failed",
        "catalog/spare": "skipped",
    }
    assert "`terragrunt` is not installed" in others["live/prod"].reason

    tree.write("live/prod/.terragrunt-stack/a/terragrunt.hcl", "")
    workspaces, others = found_in(tree)
    assert "live/prod/.terragrunt-stack/a" in workspaces
    assert not others["live/prod/terragrunt.stack.hcl"].open_gaps


@pytest.mark.parametrize(
    ("settings", "inputs", "is_empty", "real", "lacks"),
    [
        ("", "dependency.net.outputs.id", True, [], "has no outputs"),
        ("", "dependency.net.outputs", True, [], "has no outputs"),
        ("", "dependency.net.outputs.id", False, ["id"], None),
        ("", '"only for the order"', True, [], None),
        ("skip_outputs = true", "dependency.net.outputs.id", True, [], None),
        ("mock_outputs_merge_with_state = true", "dependency.net.outputs.id", False, ["id"], None),
        (
            'mock_outputs_merge_strategy_with_state = "shallow"',
            "dependency.net.outputs.id",
            False,
            ["other"],
            "has no output id",
        ),
    ],
)
def test_a_mock_counts_where_the_unit_uses_it(tree, settings, inputs, is_empty, real, lacks):
    mocks = 'config_path = "../net"\nmock_outputs = { id = "mock", spare = "mock" }'
    code = f'dependency "net" {{\n{mocks}\n{settings}\n}}\ninputs = {{ a = {inputs} }}\n'
    unit = tree.write("app/terragrunt.hcl", code)
    warning = "WARN[0000] Config {} is a dependency of {} that has no outputs, but mock outputs"
    log = warning.format("../deeper/terragrunt.hcl", "../net/terragrunt.hcl")
    if is_empty:
        log += "\n" + warning.format(tree.root / "net/terragrunt.hcl", unit)
    why = why_mocked(read_unit(unit.parent), unit.parent, log, real)
    assert f"dependency net {lacks}," in why if lacks else why is None


@pytest.fixture
def atmos_tree(tree):
    tree.write("atmos.yaml", CONFIG)
    for name in ("deploy/dev", "deploy/eu/prod", "deploy/_defaults", "catalog/net"):
        tree.write(f"stacks/{name}.yaml", "")
    for name in ("net", "spare"):
        tree.write(f"components/terraform/{name}/main.tf", PROVIDER + DATA)
    return tree


def test_without_atmos_each_stack_is_named_with_the_way_on(atmos_tree):
    workspaces, others = found_in(atmos_tree)
    assert workspaces == {}
    assert list(others) == ["stacks/deploy/dev.yaml", "stacks/deploy/eu/prod.yaml"]
    assert all("--states" in entry.open_gaps[0].fix for entry in others.values())


def test_each_deployed_atmos_component_is_a_workspace(atmos_tree):
    stacks = {
        "dev": {
            "net": component("net", "dev", command="/opt/terraform"),
            "base": component("net", "dev-base", metadata={"type": "abstract"}),
            "off": component("net", "dev-off", metadata={"enabled": False}),
            "remote": component("remote", "dev"),
        },
        "prod": {
            "one": component("net", "prod-one", vars={"a": "!terraform.output net id"}),
            "two": component("net", "prod-two", vars={"a": "!terraform.state one id"}),
            "three": component("net", "prod-three", vars={"a": "!terraform.state net id"}),
        },
    }
    install_atmos(atmos_tree.root.parent / "bin", stacks)
    workspaces, others = found_in(atmos_tree)
    assert {
        target.removeprefix("components/terraform/"): (w.name, w.engine, w.atmos.runs_the_engine)
        for target, w in workspaces.items()
    } == {
        "net:dev": ("dev", "terraform", False),
        "net:prod/one": ("prod-one", "tofu", True),
        "net:prod/two": ("prod-two", "tofu", True),
        "net:prod/three": ("prod-three", "tofu", False),
    }
    assert {name: entry.status for name, entry in others.items()} == {
        "components/terraform/remote": "failed",
        "components/terraform/spare": "skipped",
    }


@pytest.mark.parametrize(
    "config",
    [
        "",
        "- a list",
        "stacks: [a]",
        "a: [",
        "stacks: {base_path: []}",
        "stacks: {included_paths: 'deploy/**.yaml'}",
    ],
)
def test_a_broken_atmos_config_stops_nothing_else(atmos_tree, config):
    atmos_tree.write("atmos.yaml", config)
    atmos_tree.write("app/main.tf", DATA)
    workspaces, others = found_in(atmos_tree)
    assert "app" in workspaces
    assert others


def test_an_unexpected_error_is_called_trueups_own_and_quotes_no_value():
    with pytest.raises(KeyError) as raised:
        read_plan({"resource_changes": [{"address": "a.b"}]})
    said = own_fault(raised.value)
    assert said.startswith("trueup has a bug (KeyError at terraform/plan/document.py:")
    assert "change" not in said


def test_a_cdk_app_has_no_row_once_config_says_where_its_stacks_are(tree):
    tree.write("cdk.json", "{}")
    assert list(found_in(tree)[1]) == ["cdk.json"]
    tree.write("trueup.yaml", "regions: eu-west-1")
    assert found_in(tree)[1] == {}
