"""Pulumi, on its own recordings and through a stand-in for its CLI."""

import json
import os
import sys

import pytest

from tests.support import pulumi
from trueup.model.errors import TrueupError
from trueup.ownership.claims import Claims
from trueup.sources.pulumi.drift import read_export, refresh_findings
from trueup.sources.pulumi.refresh import read_refresh


def findings_of(output):
    found, _ = refresh_findings("pulumi:.:dev", read_refresh(output), Claims([], []), {})
    return [(finding.kind, finding.address.rpartition("::")[2]) for finding in found]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("refresh-all-preview", [("deleted", "resC")]),  # resA's changed copy awaits deletion
        ("refresh-deleted-preview", [("deleted", "resC")]),
        ("refresh-legacy-diff-preview", [("deleted", "resC"), ("changed", "resB")]),
        ("aws-up-4", [("changed", "eks-sg")]),
    ],
)
def test_recorded_event_streams(samples, name, answer):
    assert findings_of((samples / f"pulumi/{name}.jsonl").read_bytes()) == answer


def test_a_cancelled_or_cut_refresh_is_never_clean(samples):
    whole = (samples / "pulumi/refresh-all-preview.jsonl").read_bytes()
    cut = whole[: whole.index(b'"summaryEvent"')].rpartition(b"\n")[0]
    for output in ((samples / "pulumi/refresh-canceled.jsonl").read_bytes(), cut, whole[:99], b""):
        with pytest.raises(TrueupError):
            read_refresh(output)


def test_a_change_that_only_the_summary_counts_is_reported():
    output = json.dumps({"steps": [], "changeSummary": {"same": 3, "update": 1}}).encode()
    assert findings_of(output) == [("changed", "pulumi:pulumi:Stack")]


def test_a_recorded_export_gives_claims_in_terraforms_terms(samples):
    held = read_export("t", json.loads((samples / "pulumi/stratify-export.json").read_text()))
    claims = {(claim.resource_type, claim.resource_id) for claim in held.claims}
    assert claims >= {("aws_s3_bucket", "docs-4936161"), ("aws_iam_role", "docsHandler-9eca035")}
    assert sum(child.family == "role_policy_attachment" for child in held.children) == 9


NO_CLOUD = 'accepted_gaps: ["pulumi:shop:prod unreachable"]\n'


class Project:
    def __init__(self, folder, command):
        self.file, self.command = folder / "stack.json", command
        queues = {name: {"delaySeconds": 0, "maxMessageSize": 1024} for name in ("jobs", "mail")}
        self.file.write_text(json.dumps(dict.fromkeys(("deployed", "program", "live"), queues)))

    @property
    def world(self):
        return json.loads(self.file.read_text())

    def edit(self, side, name, **properties):
        world = self.world
        world[side][name] |= properties
        self.file.write_text(json.dumps(world))

    def scan(self):
        code, out, _ = self.command("scan", "--only", "pulumi:shop:prod", "--format", "json")
        return json.loads(out) | {"exit": code}


@pytest.fixture
def project(tmp_path, command, monkeypatch):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/Pulumi.yaml").write_text("name: shop\n")
    (tmp_path / "trueup.yaml").write_text(
        "attribution: {enabled: false}\nconfig_rules: false\n" + NO_CLOUD
    )
    program = tmp_path / "pulumi"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{pulumi.__file__}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return Project(tmp_path / "shop", command)


def test_drift_is_found_and_only_its_resource_is_reverted(project):
    assert project.scan()["exit"] == 0
    project.edit("live", "jobs", delaySeconds=60)
    project.edit("program", "mail", delaySeconds=5)
    (finding,) = project.scan()["findings"]
    assert (finding["address"], finding["summary"]) == (pulumi.urn("jobs"), "delay_seconds: 0 → 60")
    before = project.world
    assert (project.command("revert", finding["id"])[0], project.world) == (0, before)
    code, out, _ = project.command("revert", finding["id"], "--apply", "--yes", "--reason", "test")
    assert (code, project.world["live"]) == (0, before["deployed"]), out
    assert project.scan()["findings"] == []


def test_a_revert_that_would_ship_pending_code_is_refused(project):
    project.edit("live", "jobs", delaySeconds=60)
    project.edit("program", "jobs", maxMessageSize=2048)
    (finding,) = project.scan()["findings"]
    before = project.world
    code, *said = project.command("revert", finding["id"], "--apply", "--yes", "--reason", "test")
    assert (code, project.world) == (3, before)
    assert "max_message_size" in "".join(said)


def test_a_failed_refresh_fails_the_stack_and_resolves_nothing(project):
    project.edit("live", "jobs", delaySeconds=60)
    project.scan()
    project.file.write_text(json.dumps(project.world | {"error": 'bad password="hunter2"'}))
    report = project.scan()
    assert (report["exit"], len(report["findings"])) == (1, 1)
    assert report["coverage"][0]["reason"].endswith("bad password=(sensitive)")


def test_drift_that_a_refresh_absorbed_resolves_only_when_the_program_agrees(project):
    project.edit("live", "jobs", delaySeconds=60)
    (finding,) = project.scan()["findings"]
    project.edit("deployed", "jobs", delaySeconds=60)
    absorbed = project.scan()
    assert ([f["id"] for f in absorbed["findings"]], absorbed["exit"]) == ([finding["id"]], 2)
    project.edit("program", "jobs", delaySeconds=60)
    assert [f["id"] for f in project.scan()["resolved"]] == [finding["id"]]


def test_a_stack_that_does_not_exist_is_not_reported_clean(project):
    code, out, _ = project.command("scan", "--only", "pulumi:shop:typo", "--format", "json")
    (entry,) = json.loads(out)["coverage"]
    assert (code, entry["target"], entry["status"]) == (1, "pulumi:shop:typo", "failed")


def test_a_revert_gets_no_token_that_a_scan_withholds(project, tmp_path, monkeypatch):
    names = {"GITHUB_TOKEN", "GITLAB_TOKEN", "PGPASSWORD", "ORDINARY"}
    for name in names:
        monkeypatch.setenv(name, "made-up")
    program = tmp_path / "pulumi"
    spy = f'env | cut -d= -f1 >> "{tmp_path}/seen.$1"\nexec'
    program.write_text(program.read_text().replace("exec", spy, 1))
    project.edit("live", "jobs", delaySeconds=60)
    (finding,) = project.scan()["findings"]
    assert project.command("revert", finding["id"], "--apply", "--yes", "--reason", "test")[0] == 0

    for verb in ("preview", "up"):
        assert set((tmp_path / f"seen.{verb}").read_text().split()) & names == {"ORDINARY"}
