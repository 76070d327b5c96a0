"""The filters, decisions on many findings, and the report of a scan that found many."""

import json

import pytest

from tests.support.decisions import admin
from tests.support.history import ACCOUNT, INVENTORIES, drift, exposure, scanned, stray
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Location, Severity, Tool
from trueup.model.drift.scan import Coverage, CoverageStatus, ScanResult
from trueup.project import open_project
from trueup.report.long_scan import fit_to_screen
from trueup.report.terminal import Terminal
from trueup.sources.observation import failure
from trueup.store.drift import browse
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage import bulk
from trueup.triage.decide import acknowledge

FOUND = {
    "web_12": drift("web_12", owner="Platform", location=Location("app/compute.tf", 3)),
    "web_120": drift("web_120", severity=Severity.LOW, account="999999999999"),
    "port": exposure("port", "net", resource_type="aws_security_group", owner="Équipe"),
    "user": stray("user", resource_type="aws_iam_user", arn=f"arn:aws:iam::{ACCOUNT}:user/old"),
}
NAMES = {finding.id: name for name, finding in FOUND.items()}


@pytest.fixture
def project(tmp_path):
    with open_project(tmp_path) as opened:
        scanned(opened, *FOUND.values(), targets=("app", "net", *INVENTORIES))
        yield opened


@pytest.fixture
def listed(project, command):
    def names(*flags):
        _, out, _ = command("findings", "--format", "json", *flags)
        return {NAMES[finding["id"]] for finding in json.loads(out)["findings"]}

    return names


@pytest.mark.parametrize(
    ("flags", "wanted", "expected"),
    [
        ("--severity high", {"lowest_severity": Severity.HIGH}, "port"),
        ("--max-severity low", {"highest_severity": Severity.LOW}, "web_120"),
        ("--workspace ./net/", {"workspace": "net"}, "port"),
        ("--owner platform", {"owner": "PLATFORM"}, "web_12"),
        ("--owner équipe", {"owner": "équipe"}, "port"),
        ("--owner nobody", {"owner": "Nobody"}, "web_120 user"),
        ("--account 999999999999", {"account": "999999999999"}, "web_120"),
        ("--type aws_iam_* --type *group", {"types": ("aws_iam_*", "*group")}, "user port"),
        ("--type aws_iam", {"types": ("aws_iam%",)}, ""),
        ("--search aws_instance.web_12", {"text": "aws_instance.web_12"}, "web_12"),
        ("--search compute.tf", {"text": "app/compute.tf:3"}, "web_12"),
        ("--search user/old", {"text": FOUND["user"].arn}, "user"),
        ("--search web", {"text": "web inst"}, "web_12 web_120"),
        ("--search ?", {"text": "%"}, ""),
    ],
)
def test_a_filter_chooses_the_same_everywhere(project, listed, flags, wanted, expected):
    with project.store.read() as connection:
        every = browse.every(connection, FindingFilter(**wanted))
        paged = browse.page(connection, FindingFilter(**wanted), 10)

    assert listed(*flags.split()) == set(expected.split())
    assert {NAMES[f.id] for f in every} == {NAMES[f.id] for f in paged} == set(expected.split())


def test_filters_that_match_nothing_do_not_say_that_there_is_no_drift(project, command):
    assert "No open drift matches the filters" in command("findings", "--owner", "x")[1]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("triage ack", "acknowledged"),
        ("exception add --until 3d", "excepted"),
        ("baseline accept", "baselined"),
    ],
)
def test_a_decision_takes_the_filters_and_is_a_preview_without_yes(
    listed, command, monkeypatch, words, status
):
    monkeypatch.setattr("sys.stdin.readline", lambda _: "", raising=False)
    line = [*words.split(), "--reason", "known", "--type", "aws_instance"]

    assert "2 findings" in command(*line)[1]
    assert listed("--status", status) == set()
    assert command(*line, "--yes")[0] == 0
    assert listed("--status", status) == {"web_12", "web_120"}


def test_many_are_assigned_reopened_and_taken_out_of_the_baseline(listed, command):
    command("triage", "assign", "--to", "data", "--owner", "nobody", "-y")
    assert listed("--owner", "data") == {"web_120", "user"}
    command("triage", "ack", "--all", "--reason", "known", "-y")
    command("triage", "unack", "--kind", "changed", "-y")
    command("baseline", "accept", "--reason", "old", "-y")
    command("baseline", "remove", "--severity", "critical", "-y")
    command("baseline", "remove", FOUND["web_12"].id[:6])

    assert listed("--status", "open") == {"port", "web_12"}
    (entry,) = json.loads(command("baseline", "list", "--format", "json")[1])["entries"]
    assert (NAMES[entry["id"]], entry["state"], entry["kept_in"]) == ("web_120", "in force", "file")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "either a finding's id, or filters"),
        ((FOUND["port"].id, "--all"), "either a finding's id, or filters"),
        (("--owner", ""), "--owner should be one line"),
        (("--severity", "low"), "--max-severity low"),
        (("--all", "--revision", "abc"), "go with a finding's id"),
    ],
)
def test_a_slip_decides_nothing(listed, command, flags, message):
    code, _, error = command("triage", "ack", "--reason", "known", "--yes", *flags)
    assert (code, listed("--status", "acknowledged")) == (1, set())
    assert message in error


def test_refusals_are_named_and_stop_no_others(listed, command, tmp_path):
    (tmp_path / "trueup.yaml").write_text("triage: {security_team: sam}\n")
    line = ("exception", "add", "--all", "--until", "3d", "--reason", "known", "--yes")
    code, out, _ = command(*line)

    assert (code, listed("--status", "open")) == (1, {"port"})
    assert "✗ aws_instance.port" in out
    assert "sign-off" in out
    assert command(*line)[0] == 3


def test_one_that_moves_after_the_preview_is_refused(project):
    shown = bulk.select(project, FindingFilter(workspace="app"))
    larger = (Change("instance_type", "t3.micro", "t3.micro", "p5.48xlarge"),)
    scanned(project, FOUND["web_120"], drift("web_12", changes=larger), targets=("app",))
    result = bulk.for_each(
        shown, lambda name, seen: acknowledge(project, admin("lee"), name, "ok", seen)
    )

    assert [NAMES[finding.id] for finding in result.done] == ["web_120"]
    assert "has changed" in result.refused[0][1]


def test_however_much_a_scan_finds_it_prints_at_most_100_lines():
    changes = tuple(Change(f"tags.k{n}", None, None, "x") for n in range(50))
    found = [
        drift(f"r{n}", resource_type=f"aws_t{n % 70}", changes=changes, note="long " * 300)
        for n in range(900)
    ]
    gaps = [Coverage(f"w{n}", CoverageStatus.PARTIAL, f"reason {n} " * 40) for n in range(80)]
    broken = failure("zzz", Tool.TOFU, "no credentials").coverage
    result = ScanResult(now(), (*found, exposure("door")), (*gaps, broken))
    lines = fit_to_screen(Terminal(), result).splitlines()

    assert len(lines) <= 100
    assert "aws_instance.door" in lines[0]
    assert any(line.split() == ["failed", "zzz"] for line in lines)
    assert any("901 open findings: 1 critical, 900 medium" in line for line in lines)
