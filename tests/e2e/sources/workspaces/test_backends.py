"""Full scans, quick scans and fixes on each kind of backend, and with older programs."""

import hashlib
import os
import shutil
import zipfile
from pathlib import Path

import psycopg
import pytest

from tests.support import copies, pins
from tests.support.bench import APPLY, open_bench
from tests.support.estate import PROVIDER
from tests.support.state_servers import TOKEN, run_state_server, self_signed
from trueup.config.load import load_config
from trueup.demo import tools
from trueup.demo.lab import REGION, provider_mirror
from trueup.project import Project
from trueup.remedy.cloud.revert import revert
from trueup.report.json_report import report_json
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.sources.workspaces import source

QUIET = "inventory: {enabled: false}\nattribution: {enabled: false}\n"
LOGS = """
variable "days" { default = 30 }
resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = var.days
}
resource "terraform_data" "others" { count = 2 }
"""
IGNORING_BUCKET = """
resource "aws_s3_bucket" "app" {
  bucket = "app"
  lifecycle { ignore_changes = [tags] }
}
"""
IDLE = 'resource "terraform_data" "it" {}\n'


@pytest.fixture
def bench(emulator, tmp_path):
    with open_bench(emulator, tmp_path) as bench:
        yield bench


@pytest.fixture
def hcp(bench, tmp_path, monkeypatch):
    tls = self_signed(tmp_path)
    with run_state_server(tls) as server:
        settings = tmp_path / "with-token.tfrc"
        mirror = Path(os.environ["TF_CLI_CONFIG_FILE"]).read_text()
        settings.write_text(f'{mirror}credentials "{server.host}" {{\n token = "{TOKEN}"\n}}\n')
        with monkeypatch.context() as patch:
            patch.setenv("TF_CLI_CONFIG_FILE", str(settings))
            patch.setenv("SSL_CERT_FILE", str(tls[0]))
            yield server


def backend(block, *settings):
    return "\n".join(("terraform {", f"{block} {{", *settings, "}", "}", ""))


def hcp_backend(server, block, workspaces):
    where = (f'hostname = "{server.host}"', 'organization = "acme"')
    return backend(block, *where, f"workspaces {{ {workspaces} }}")


def project(bench):
    return Project(bench.root, load_config(bench.root), bench.store)


def look(bench, quick=False):
    return report_json(scan(project(bench), ScanOptions(quick=quick)))


def reason(bench):
    (entry,) = look(bench)["coverage"]
    assert entry["status"] == "failed"
    return entry["reason"]


def deploy(bench, block, *arguments, settings=""):
    """Apply, and leave the folder as a fresh checkout has it."""
    bench.write("trueup.yaml", f"{QUIET}engine: {bench.engine}\n{settings}")
    bench.write("app/main.tf", PROVIDER + LOGS + block)
    bench.apply("app", *arguments)
    shutil.rmtree(bench.root / "app/.terraform")


def scan_and_fix(bench, writes=list, days=30):
    """`writes` gives something that changes whenever the backend is written to."""
    logs, before = bench.lab.client("logs"), writes()
    first = look(bench)
    assert [e["status"] for e in first["coverage"]] == ["checked"], first["coverage"]
    assert first["findings"] == []
    assert copies.planned(look(bench, quick=True)) == set()
    logs.put_retention_policy(logGroupName="app", retentionInDays=1)
    moved = look(bench, quick=True)
    assert copies.read_again(moved, first["coverage"][0]["target"]) == 1
    (found,) = moved["findings"]
    assert writes() == before
    outcome = revert(project(bench), found["id"], APPLY)
    assert logs.describe_log_groups()["logGroups"][0]["retentionInDays"] == days, outcome
    assert bench.on("aws_cloudwatch_log_group.app") == []


def test_http(bench):
    with run_state_server() as server:
        names = ("address", "lock_address", "unlock_address")
        deploy(
            bench, backend('backend "http"', *(f'{n} = "http://{server.host}/a"' for n in names))
        )
        scan_and_fix(bench, server.writes.copy)
        assert server.writes[-1] == "UNLOCK /a"


def test_pg_with_a_password_in_its_address(bench, postgres_url):
    def query(text):
        with psycopg.connect(postgres_url) as database:
            return database.execute(text).fetchall()

    address = postgres_url.replace("trueup@", "trueup:never-on-disk@")
    block = backend('backend "pg"', f'conn_str = "{address}?sslmode=disable"')
    bench.write("app/main.tf", IDLE + block)
    bench.write("trueup.yaml", QUIET)
    assert "never-on-disk" not in reason(bench)
    assert query("SELECT FROM pg_namespace WHERE nspname = 'terraform_remote_state'") == []
    deploy(bench, block)
    scan_and_fix(bench, lambda: query("SELECT * FROM terraform_remote_state.states"))
    kept = (file for file in (bench.root / ".trueup").rglob("*") if file.is_file())
    assert not any(b"never-on-disk" in file.read_bytes() for file in kept)


def test_s3_with_a_lock_file_and_a_workspace_prefix(bench, monkeypatch):
    def versions():
        return [v["Key"] for v in s3.list_object_versions(Bucket="states").get("Versions", ())]

    s3 = bench.lab.client("s3")
    s3.create_bucket(Bucket="states", CreateBucketConfiguration={"LocationConstraint": REGION})
    s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
    where = ('bucket = "states"', 'key = "app"', 'workspace_key_prefix = "stages"')
    block = backend('backend "s3"', *where, "use_lockfile = true", "use_path_style = true")
    named = "workspaces: [{path: app, workspace: blue}]"
    bench.write("app/main.tf", IDLE + block)
    bench.write("trueup.yaml", QUIET + named)
    assert "no workspace named 'blue'" in reason(bench)
    assert versions() == []
    with monkeypatch.context() as patch:
        patch.setenv("TF_WORKSPACE", "blue")
        deploy(bench, block, settings=named)
    scan_and_fix(bench, versions)


@pytest.mark.parametrize(
    ("engine", "block", "workspaces", "selected"),
    [
        ("terraform", "cloud", 'name = "app-prod"', None),
        ("tofu", "cloud", 'tags = ["app"]', "app-prod"),
        ("tofu", 'backend "remote"', 'prefix = "app-"', "prod"),
    ],
)
def test_hcp_with_remote_runs_and_variables(
    bench, hcp, monkeypatch, engine, block, workspaces, selected
):
    monkeypatch.setattr(source, "_LARGE", 1)  # so that both engines are also run as for many
    bench.engine = engine
    hcp.states["app-prod"] = b""
    named = f"workspaces: [{{path: app, workspace: {selected}}}]" if selected else ""
    with monkeypatch.context() as patch:
        if selected:
            patch.setenv("TF_WORKSPACE", selected)
        deploy(bench, hcp_backend(hcp, block, workspaces), "-var=days=90", settings=named)
    hcp.execution_mode = "remote"
    hcp.set_variables = [{"key": "days", "value": "7", "category": "terraform"}]
    hcp.variables = [{"key": "days", "value": "90", "category": "terraform"}]
    scan_and_fix(bench, hcp.writes.copy, days=90)


def test_hcp_makes_no_workspace_and_names_a_sensitive_variable(bench, hcp):
    bench.write("trueup.yaml", QUIET)
    bench.write("app/main.tf", LOGS + hcp_backend(hcp, 'backend "remote"', 'name = "app"'))
    assert "has no workspace acme/app" in reason(bench)
    hcp.states["app"], hcp.execution_mode = b"", "remote"
    hcp.variables = [{"key": "days", "value": None, "category": "terraform", "sensitive": True}]
    assert "sensitive variables: days" in reason(bench)
    assert hcp.writes == []


def test_terraform_1_5_with_aws_provider_5(bench, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tools.install(pins.OLD_TERRAFORM) / "bin"), os.pathsep)
        for name, value in provider_mirror(pins.OLD_AWS_PROVIDER).items():
            patch.setenv(name, value)
        patch.setattr(source, "_LARGE", 1)
        bench.engine = "terraform"
        bench.write("app/.terraform.lock.hcl", "")
        deploy(bench, "")
        assert '"5.100.0"' in (bench.root / "app/.terraform.lock.hcl").read_text()
        scan_and_fix(bench)


def test_a_provider_upgrade_is_no_drift_beside_an_ignore_changes(bench, monkeypatch):
    """Looking under `ignore_changes` swaps in a refreshed state, which has the new attributes."""
    bench.write("app/.terraform.lock.hcl", "")
    with monkeypatch.context() as patch:
        for name, value in provider_mirror(pins.OLD_AWS_PROVIDER).items():
            patch.setenv(name, value)
        bench.deploy("app", IGNORING_BUCKET)
    assert "bucket_namespace" not in bench.attributes("app", "aws_s3_bucket.app")
    shutil.rmtree(bench.root / "app/.terraform")
    (bench.root / "app/.terraform.lock.hcl").unlink()
    bench.run_engine("app", "init")
    result = scan(bench.project(inventory={"enabled": False}), ScanOptions())
    assert list(result.findings) == []
    assert ("bucket_namespace", "upgrade") in {(d.path, d.rule) for d in result.dropped}


def test_a_lock_file_from_another_platform_leaves_the_cached_provider_alone(
    estate, tmp_path, monkeypatch
):
    (build,) = tools.install(pins.NULL_PROVIDER).glob("plugins/*/*/*/*/*")
    version, platform = build.parts[-2:]
    address = "registry.terraform.io/hashicorp/null"
    package = tmp_path / "mirror" / address / f"terraform-provider-null_{version}_{platform}.zip"
    package.parent.mkdir(parents=True)
    with zipfile.ZipFile(package, "w") as archive:
        for file in build.iterdir():
            archive.write(file, file.name)
    mirror = f'filesystem_mirror {{ path = "{tmp_path}/mirror" }}'
    (tmp_path / "packed.tfrc").write_text(f"provider_installation {{\n{mirror}\n}}\n")
    (tmp_path / "cache").mkdir()
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "packed.tfrc"))
    monkeypatch.setenv("TF_PLUGIN_CACHE_DIR", str(tmp_path / "cache"))
    estate.engine = "terraform"
    estate.write("trueup.yaml", f"{QUIET}engine: terraform")
    estate.write("app/main.tf", 'resource "null_resource" "it" {}\n')
    estate.apply("app")
    shutil.rmtree(estate.root / "app/.terraform")
    hashes = f'"h1:{"A" * 43}=", "zh:{hashlib.sha256(package.read_bytes()).hexdigest()}"'
    lock = f'provider "{address}" {{\nversion = "{version}"\nhashes = [{hashes}]\n}}\n'
    estate.write("app/.terraform.lock.hcl", lock)
    (cached,) = (tmp_path / "cache").glob("*/*/*/*/*/terraform-provider-*")
    before = cached.stat().st_ctime_ns

    for _ in range(2):
        assert [entry["reason"] for entry in estate.scan()["coverage"]] == [None]
    assert cached.stat().st_ctime_ns == before


@pytest.mark.parametrize(
    ("package", "binary"),
    [(pins.OLD_TERRAGRUNT, '"%s"'), (tools.TERRAGRUNT, 'get_env("NOT_SET", "%s")')],
)
def test_a_unit_with_no_source_runs_its_own_binary(estate, tmp_path, package, binary):
    wrapper = tmp_path / "terraform-wrapper"
    wrapper.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/ran\nexec terraform "$@"\n')
    wrapper.chmod(0o700)
    estate.write("trueup.yaml", QUIET)
    estate.write("unit/main.tf", IDLE)
    estate.apply("unit")
    generate = 'generate "it" {\npath = "made.tf"\nif_exists = "overwrite"\ncontents = ""\n}\n'
    estate.write("unit/terragrunt.hcl", f"terraform_binary = {binary % wrapper}\n{generate}")
    before = estate.snapshot()

    report = estate.scan(env={"PATH": f"{tools.install(package) / 'bin'}:{os.environ['PATH']}"})

    assert [(e["status"], e["reason"]) for e in report["coverage"]] == [("checked", None)]
    assert (tmp_path / "ran").read_text().split().count("plan") == 1
    assert estate.snapshot() == before
