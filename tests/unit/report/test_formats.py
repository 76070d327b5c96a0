"""The command line around a scan: formats, exit codes, and the life of a finding."""

import csv
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import trueup
from tests.support.plans import drifted, opened_port, plan, resource

HOSTILE = "<script>alert(1)</script> `x` [a](b) \x1b[31m\n# title"
CONTRACT = {
    *("id", "kind", "status", "severity", "category", "workspace", "address", "resource_type"),
    *("resource_id", "account", "region", "summary", "changes", "first_seen"),
}


@pytest.fixture
def scan(command, tmp_path):
    def run(*resources, flags=(), format="json"):
        (tmp_path / "plan.json").write_text(json.dumps(plan(*resources)))
        code, out, _ = command("scan", "--plan", "plan.json", "--format", format, *flags)
        return code, json.loads(out) if format in ("json", "sarif") else out

    return run


def retagged(value="b"):
    return drifted(
        "aws_vpc.a", {"id": "=1+1", "tags": {"k": "a"}}, {"id": "=1+1", "tags": {"k": value}}
    )


def test_json_keeps_the_contract(scan):
    _, report = scan(opened_port())
    (finding,) = report["findings"]
    assert report["schema"] == 1
    assert finding.keys() >= CONTRACT
    assert finding["changes"][0].keys() >= {"path", "declared", "recorded", "live"}
    assert report["coverage"][0].keys() == {"target", "status", "reason", "gaps", "code"}


def test_exit_codes_follow_open_drift_and_the_threshold(scan, command):
    assert scan(retagged())[0] == 2
    assert scan(retagged(), flags=["--fail-on", "medium"])[0] == 0
    assert scan(opened_port(), flags=["--fail-on", "critical"])[0] == 2
    assert scan(resource("aws_vpc.a", None, declared={}))[0] == 0
    assert command("scan", "--format", "yaml")[0] == 1
    assert command("scan", "--plan", "absent.json")[0] == 1
    assert command("scan", "absent")[0] == 1


def test_text_from_the_cloud_stays_text(scan):
    case = retagged(HOSTILE)
    assert "<script>" not in scan(case, format="html")[1]
    assert "\x1b" not in scan(case, format="table")[1]
    (line,) = [s for s in scan(case, format="markdown")[1].splitlines() if "script" in s]
    assert line.startswith("  - `` ")
    assert line.endswith(" ``")
    (row,) = csv.DictReader(io.StringIO(scan(case, format="csv")[1]))
    assert row["resource_id"] == "'=1+1"
    assert "](" not in scan(case, format="sarif")[1]["runs"][0]["results"][0]["message"]["text"]


def test_the_page_loads_nothing_from_elsewhere(scan):
    page = scan(opened_port(), format="html")[1]
    assert "tcp 22 from 0.0.0.0/0" in page
    assert not any(word in page for word in ("src=", "<link", "@import", "url("))


def test_explain_names_the_rule_that_dropped_a_difference(scan):
    quiet = resource("aws_iam_policy.a", {"attachment_count": 2}, {"attachment_count": 1})
    (dropped,) = scan(quiet, flags=["--explain"])[1]["dropped"]
    assert (dropped["path"], dropped["rule"]) == ("attachment_count", "volatile")


def test_a_finding_keeps_its_id_and_first_sight_and_counts_recurrences(scan, command):
    (first,) = scan(retagged())[1]["findings"]
    (again,) = scan(retagged("c"))[1]["findings"]
    (gone,) = scan(retagged("a"), flags=["--refreshed"])[1]["resolved"]
    (back,) = scan(retagged())[1]["findings"]
    assert len({(f["id"], f["first_seen"]) for f in (first, again, gone, back)}) == 1
    assert [f["recurrences"] for f in (first, again, back)] == [0, 0, 1]
    history = json.loads(command("show", first["id"][:6], "--format", "json")[1])["history"]
    steps = [entry["what"].split(":")[0] for entry in history]
    assert steps == ["opened", "changed again", "resolved", "recurred"]


def test_findings_filters_and_says_what_it_left_out(scan, command):
    scan(retagged(), opened_port())
    code, out, err = command("findings", "--severity", "high")
    assert (code, "aws_vpc.a" in out, "aws_security_group.api" in out) == (0, False, True)
    assert "left out 1 of 2" in err


def test_forget_closes_a_targets_findings(scan, command):
    scan(retagged())
    assert "closed 1 finding" in command("forget", "plan.json")[1]
    assert command("forget", "plan.json")[0] == 1


def test_the_api_gives_what_the_command_prints(scan, tmp_path):
    printed = scan(opened_port())[1]["findings"][0]
    given = trueup.scan_plan(tmp_path / "plan.json", tmp_path)["findings"][0]
    assert given | {"last_seen": None} == printed | {"last_seen": None}


def test_scans_at_once_on_a_new_store_corrupt_nothing(command, tmp_path):
    many = [opened_port(f"aws_security_group.g{n}", id=f"sg-{n}") for n in range(50)]
    (tmp_path / "plan.json").write_text(json.dumps(plan(*many)))
    line = [sys.executable, "-m", "trueup", "scan", "--plan", "plan.json"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: subprocess.run(line, capture_output=True), range(3)))
    assert [(done.returncode, done.stderr) for done in runs] == [(2, b"")] * 3
    assert all(b"50 open findings" in done.stdout for done in runs)
    found = json.loads(command("findings", "--format", "json")[1])["findings"]
    assert [finding["recurrences"] for finding in found] == [0] * 50


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"boto3", "botocore", "sqlalchemy"}), (["scan", "--help"], {"dbos", "fastapi"})],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "trueup", *arguments]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {entry.rpartition("|")[2].strip() for entry in done.stderr.splitlines()}
    assert "cyclopts" in imported
    assert not imported & unwanted
