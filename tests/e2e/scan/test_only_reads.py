"""A scan changes nothing in the user's tree or cloud, whatever the code does during a plan."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import pins
from tests.support.service import eventually
from trueup import scan_folder
from trueup.demo import tools
from trueup.demo.lab import REGION, provider_mirror

WORKSPACES_ONLY = "inventory: {enabled: false}\nattribution: {enabled: false}\n"
ARCHIVE = """
data "archive_file" "%s" {
  type        = "zip"
  source_file = "${path.root}/handler.py"
  output_path = %s
}
"""
OUTPUTS = ('"code.jar"', '"out/deep/code.bin"', '"../build/code.zip"', '"linked/code.zip"')
SCRIPT = """
data "external" "script" {
  program = ["sh", "-c", "date +%N >> notes.txt; test -z $GITHUB_TOKEN && echo {}"]
}
"""
RESOURCE = 'resource "terraform_data" "it" { input = %s }\n'
UNIT = """
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = {
    bucket         = "%s"
    key            = "state"
    region         = "eu-west-1"
    dynamodb_table = "locks"
  }
}
terraform {
  source = "../module"
}
"""


@pytest.fixture
def providers(estate, monkeypatch):
    for name, value in provider_mirror(pins.ARCHIVE_PROVIDER, pins.EXTERNAL_PROVIDER).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("absolute", [False, True])
def test_data_sources_that_write_change_nothing(estate, providers, monkeypatch, absolute):
    outputs = (*OUTPUTS, 'abspath("whole.zip")', '"${path.cwd}/cwd.zip"') if absolute else OUTPUTS
    archives = "".join(ARCHIVE % (f"a{n}", output) for n, output in enumerate(outputs))
    child = 'module "child" { source = "../modules/child" }\n'
    estate.write("app/main.tf", archives + child + SCRIPT + RESOURCE % 1)
    estate.write("modules/child/main.tf", ARCHIVE % ("own", '"${path.module}/child.tgz"'))
    estate.write("app/handler.py", "old")
    estate.write("shared/kept", "")
    (estate.root / "app/linked").symlink_to("../shared")
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    estate.apply("app")
    estate.write("app/handler.py", "new")
    before = estate.snapshot()
    monkeypatch.setenv("GITHUB_TOKEN", "for-pull-requests")

    report = scan_folder(estate.root)

    assert estate.snapshot() == before
    assert [(e["status"], e["reason"]) for e in report["coverage"]] == [("checked", None)]


def test_a_script_cannot_write_by_a_path_that_the_code_does_not_name(estate, providers):
    estate.write("app/main.tf", SCRIPT.replace("date +%N >> notes.txt", ". ./script"))
    estate.write("app/id.tf", RESOURCE % 1)
    estate.write("app/script", "")
    estate.write("docs/page", "")
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    estate.apply("app")
    estate.write("app/script", "touch ../docs/new; echo >> ../docs/page; rm ../trueup.yaml")
    before = estate.snapshot()
    assert estate.scan()["exit"] == 0
    assert estate.snapshot() == before


@pytest.mark.parametrize("package", [pins.OLD_TERRAGRUNT, tools.TERRAGRUNT])
def test_terragrunt_makes_and_updates_no_bucket_or_table(estate, lab, package):
    s3 = lab.client("s3")
    s3.create_bucket(Bucket="bare", CreateBucketConfiguration={"LocationConstraint": REGION})
    estate.write("module/main.tf", RESOURCE % 1)
    estate.write("bare/terragrunt.hcl", UNIT % "bare")
    estate.write("missing/terragrunt.hcl", UNIT % "missing")
    follower = 'dependency "it" { config_path = "../missing" }\ninputs = dependency.it.outputs\n'
    estate.write("follower/terragrunt.hcl", UNIT % "other" + follower)
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    before = estate.snapshot()
    path = f"{tools.install(package) / 'bin'}{os.pathsep}{os.environ['PATH']}"

    report = estate.scan(env={"PATH": path, "TG_BACKEND_BOOTSTRAP": "true"})

    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["bare"]
    assert lab.client("dynamodb").list_tables()["TableNames"] == []
    assert "Status" not in s3.get_bucket_versioning(Bucket="bare")
    assert estate.snapshot() == before
    reasons = {entry["target"]: entry["reason"] for entry in report["coverage"]}
    assert "does not exist" in reasons["missing"]
    assert not (reasons["bare"] or "").startswith("terragrunt")


def test_the_next_scan_removes_what_a_power_cut_left(estate, tmp_path):
    estate.write("app/main.tf", RESOURCE % 1)
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    estate.apply("app")
    temporary = tmp_path / "t"
    (temporary / "trueup-notes").mkdir(parents=True)
    (temporary / "trueup-left").mkdir()
    for name in (".trueup-private", "1.tfplan"):
        (temporary / "trueup-left" / name).touch()
    assert estate.scan(env={"TMPDIR": str(temporary)})["exit"] == 0
    assert [folder.name for folder in temporary.iterdir()] == ["trueup-notes"]


def test_a_killed_scan_leaves_no_plan_file(estate, tmp_path):
    estate.write("app/main.tf", RESOURCE % '"in-the-plan"')
    estate.write("trueup.yaml", WORKSPACES_ONLY)
    estate.apply("app")
    temporary, wrapper, shown = tmp_path / "t", tmp_path / "bin/tofu", tmp_path / "shown"
    temporary.mkdir()
    wrapper.parent.mkdir()
    pause = f'if [ "$1" = show ]; then touch {shown}; exec sleep 3; fi'
    wrapper.write_text(f'#!/bin/sh\n{pause}\nexec {shutil.which("tofu")} "$@"\n')
    wrapper.chmod(0o700)
    env = os.environ | {"TMPDIR": str(temporary), "PATH": f"{wrapper.parent}:{os.environ['PATH']}"}

    with subprocess.Popen([sys.executable, "-m", "trueup", "scan", estate.root], env=env) as scan:
        eventually(shown.exists)
        scan.kill()

    left = [Path(folder, name) for folder, _, names in os.walk(temporary) for name in names]
    contents = [file.read_bytes() for file in left if not file.is_symlink()]
    assert left
    assert not any(text.startswith(b"PK") or b"in-the-plan" in text for text in contents)
