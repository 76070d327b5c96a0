"""Layouts that need the real engines and the real Terragrunt."""

import json
import os
import shutil
import sys

from tests.support.atmos import CONFIG, component, install_atmos
from tests.support.estate import PROVIDER
from tests.support.vendors import git
from trueup.demo.lab import ACCOUNT

OTHER = "210987654321"
QUIET = "inventory: {enabled: false}\nattribution: {enabled: false}\n"
# It drifts with no provider: apply it with one value, and scan it with another.
IGNORING = """
variable "text" {}
resource "terraform_data" "a" {
  input = var.text
  lifecycle { ignore_changes = [input] }
}
"""


def found(report):
    return sorted((f["workspace"], f["kind"], f["address"]) for f in report["findings"])


def unchecked(report):
    return {e["target"]: e["reason"] for e in report["coverage"] if e["status"] != "checked"}


def with_path(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def test_each_instance_of_a_provider_leads_to_its_own_account(estate):
    estate.write("trueup.yaml", QUIET)
    code = """
    locals { accounts = { home = "%s", away = "%s" } }
    provider "aws" {
      alias    = "by"
      for_each = local.accounts
      region   = "eu-west-1"
      s3_use_path_style = true
      assume_role { role_arn = "arn:aws:iam::${each.value}:role/deploy" }
    }
    resource "aws_s3_bucket" "logs" {
      for_each = toset(["home", "away"])
      provider = aws.by[each.key]
      bucket   = "logs-${each.key}"
    }
    """
    estate.write("main.tf", code % (ACCOUNT, OTHER))
    estate.apply(".")
    estate.write(
        "main.tf", code.replace("bucket   =", 'tags = { a = "b" }\nbucket =') % (ACCOUNT, OTHER)
    )

    report = estate.scan()

    assert unchecked(report) == {}
    assert {f["resource_id"]: f["account"] for f in report["findings"]} == {
        "logs-home": ACCOUNT,
        "logs-away": OTHER,
    }


def test_variables_in_the_backend_the_encryption_and_a_source(estate):
    estate.write("trueup.yaml", QUIET)
    estate.write("releases/v1/main.tf", IGNORING)
    estate.write("app/main.tf", """
    variable "env" {}
    variable "text" {}
    variable "passphrase" { sensitive = true }
    variable "release" { default = "v1" }
    terraform {
      backend "local" { path = "${var.env}.tfstate" }
      encryption {
        key_provider "pbkdf2" "it" {
          passphrase = var.passphrase
          iterations = 200000
        }
        method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
        state { method = method.aes_gcm.it }
        plan { method = method.aes_gcm.it }
      }
    }
    module "m" {
      source = "../releases/${var.release}"
      text   = var.text
    }
    """)  # fmt: skip
    for name, applied in (("prod", "old"), ("dev", "new")):
        values = f'env = "{name}"\ntext = "new"\npassphrase = "{name}-has-sixteen-letters"\n'
        estate.write(f"app/{name}.tfvars", values)
        given = (f"-var-file={name}.tfvars", f"-var=text={applied}")
        estate.run_engine("app", "init", "-reconfigure", *given)
        estate.run_engine("app", "apply", "-auto-approve", *given)

    report = estate.scan()

    assert (found(report), unchecked(report)) == (
        [("app:prod", "hidden", "module.m.terraform_data.a")],
        {},
    )


def test_a_version_file_a_wrapper_and_terraforms_computed_source(estate, tmp_path):
    """The wrapper starts the engine as Node does, without inherited files."""
    estate.engine = "terraform"
    estate.write("trueup.yaml", QUIET + "workspaces: [{path: app, vars: {release: v1}}]")
    estate.write(".terraform-version", "1.15.5\n")
    estate.write("modules/v1/main.tf", IGNORING)
    code = """
    terraform { required_version = "~> 1.15.0" }
    variable "release" { const = true }
    module "m" {
      source = "../modules/${var.release}"
      text   = "%s"
    }
    """
    estate.write("app/main.tf", code % "old")
    estate.run_engine("app", "init", "-var=release=v1")
    estate.run_engine("app", "apply", "-auto-approve", "-var=release=v1")
    shutil.rmtree(estate.root / "app/.terraform")
    estate.write("app/main.tf", code % "new")
    wrapper = tmp_path / "terraform"
    start = f"subprocess.call([{shutil.which('terraform')!r}, *sys.argv[1:]])"
    wrapper.write_text(f"#!{sys.executable} -IS\nimport subprocess, sys\nsys.exit({start})\n")
    wrapper.chmod(0o700)

    report = estate.scan(env=with_path(tmp_path))

    assert (found(report), unchecked(report)) == (
        [("app", "hidden", "module.m.terraform_data.a")],
        {},
    )


def test_a_stack_is_generated_in_private_and_a_mock_is_never_planned(estate):
    estate.write("trueup.yaml", QUIET)
    estate.write("root.hcl", """
    remote_state {
      backend  = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config   = { path = "${get_repo_root()}/states/${basename(get_terragrunt_dir())}.tfstate" }
    }
    """)  # fmt: skip
    include = 'include { path = find_in_parent_folders("root.hcl") }\n'
    estate.write("catalog/key/main.tf", IGNORING + 'output "text" { value = "real" }\n')
    estate.write("catalog/key/terragrunt.hcl", include + "inputs = { text = values.text }\n")
    estate.write("catalog/module/main.tf", IGNORING)
    estate.write("catalog/app/terragrunt.hcl", include + """
terraform { source = "${get_repo_root()}/catalog/module" }
dependency "key" {
  config_path  = "../key"
  mock_outputs = { text = "mock" }
}
inputs = { text = dependency.key.outputs.text }
""")  # fmt: skip
    stack = """
    unit "key" {
      source = "${get_repo_root()}/catalog/key"
      path   = "key"
      values = { text = "%s" }
    }
    unit "app" {
      source = "../catalog/app"
      path   = "app"
    }
    """
    estate.write("prod/terragrunt.stack.hcl", stack % "old")
    git(estate.root, "init")
    estate.engine = "terragrunt"
    estate.run_engine("prod", "stack", "run", "--non-interactive", "--", "apply")
    estate.write("prod/terragrunt.stack.hcl", stack % "new")  # the generated units are now stale
    before = estate.snapshot()

    report = estate.scan()

    key, app = (f"prod/.terragrunt-stack/{name}" for name in ("key", "app"))
    assert (found(report), unchecked(report)) == ([(key, "hidden", "terraform_data.a")], {})
    assert report["findings"][0]["location"]["file"] == "catalog/key/main.tf"
    assert estate.snapshot() == before

    shutil.rmtree(estate.root / "prod/.terragrunt-stack")
    (estate.root / "states/key.tfstate").unlink()
    report = estate.scan("--only", app)
    assert "its dependency key has no outputs" in unchecked(report)[app]
    assert "mock" not in json.dumps(report["findings"])


def test_an_atmos_component_is_scanned_and_reverted_in_each_stack(estate, lab, tmp_path):
    lab.client("s3", "us-east-1").create_bucket(Bucket="states")
    backend = {"bucket": "states", "key": "it", "region": "us-east-1", "use_path_style": True}
    folder = "components/terraform/logs"
    estate.write("trueup.yaml", QUIET)
    estate.write("atmos.yaml", CONFIG)
    estate.write("stacks/deploy/prod.yaml", "")
    estate.write(f"{folder}/main.tf", PROVIDER + """
variable "name" {}
resource "aws_cloudwatch_log_group" "it" {
  name              = var.name
  retention_in_days = 30
}
""")  # fmt: skip
    providers = {"aws": {"region": "eu-north-1"}}
    generated = [
        estate.write(f"{folder}/{name}.tf.json", json.dumps(content))
        for name, content in {
            "backend": {"terraform": {"backend": {"s3": backend}}},
            "providers_override": {"provider": providers},
        }.items()
    ]
    estate.run_engine(folder, "init")
    estate.run_engine(folder, "workspace", "new", "prod")
    estate.run_engine(folder, "apply", "-auto-approve", "-var=name=prod")
    for file in generated:
        file.unlink()
    shutil.rmtree(estate.root / folder / ".terraform")
    shared = {"backend_type": "s3", "backend": backend, "providers": providers}
    stacks = {
        name: {"logs": component("logs", name, vars={"name": name}, **shared)}
        for name in ("prod", "never-applied")
    }
    env = with_path(install_atmos(tmp_path / "bin", stacks))
    logs = lab.client("logs", "eu-north-1")
    logs.put_retention_policy(logGroupName="prod", retentionInDays=1)
    before = estate.snapshot()

    report = estate.scan(env=env)

    assert found(report) == [(f"{folder}:prod", "changed", "aws_cloudwatch_log_group.it")]
    assert report["findings"][0]["location"]["file"] == f"{folder}/main.tf"
    assert list(unchecked(report)) == [f"{folder}:never-applied"]
    fix = ("revert", report["findings"][0]["id"], "--apply", "--yes", "--reason", "test")
    assert estate.trueup(*fix, env=env).returncode == 0
    assert logs.describe_log_groups()["logGroups"][0]["retentionInDays"] == 30
    assert estate.snapshot() == before
    assert lab.client("s3", "us-east-1").list_objects_v2(Bucket="states")["KeyCount"] == 1
