import json
from datetime import timedelta

import pytest

from tests.support.history import ACCOUNT, INVENTORIES, REGION, drift, scanned, stray
from trueup.model.clock import now
from trueup.model.drift.finding import Kind, Status, Tool
from trueup.model.estate.tags import SEEN, TagWrite
from trueup.project import open_project
from trueup.sources.observation import failure
from trueup.store.tags import writes

EVERYTHING = ("app", "sandbox", *INVENTORIES)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "trueup.yaml").write_text("recovery: {workspaces: ./app/}\ntriage: {due: 30d}")
    with open_project(tmp_path) as opened:
        yield opened


def readiness(command):
    code, out, _ = command("recovery", "--offline", "--format", "json")
    return code, json.loads(out)


def test_every_difference_counts_whatever_its_status(project, command):
    found = [
        drift("asg", status=Status.EXPECTED),
        drift("logs", kind=Kind.HIDDEN),
        drift("new", kind=Kind.UNAPPLIED),
        stray("by-hand"),
        stray("allowed", status=Status.EXPECTED),
        drift("toy", "sandbox"),
    ]
    scanned(project, *found, targets=EVERYTHING)
    arn = f"arn:aws:ec2:{REGION}:{ACCOUNT}:instance/i-app"
    with project.store.write() as connection:
        writes.save(connection, [TagWrite(arn, "Owner", "data", now(), SEEN)])
    code, ready = readiness(command)
    assert code == 2 and {one["finding"] for one in ready["differences"][:-1]} == {
        finding.id for finding in found[:4]
    }
    assert ready["differences"][-1]["changes"] == ["+ tags Owner"]


def test_it_passes_only_when_all_was_checked_lately(project, command):
    assert readiness(command)[0] == 1
    scanned(project, days_ago=3)
    code, ready = readiness(command)
    assert code == 1 and ready["not_checked"][0]["reason"].endswith("is 3 days old")
    scanned(project, drift("toy", "sandbox"), targets=EVERYTHING)
    assert command("recovery", "--offline")[:2] == (
        0,
        "Ready: a rebuild of 1 workspace would match what runs. Data is not compared.\n",
    )
    scanned(project, targets=[failure(INVENTORIES[1], Tool.INVENTORY, "AccessDenied")])
    code, ready = readiness(command)
    assert code == 1 and [gap["target"] for gap in ready["not_checked"]] == [INVENTORIES[1]]


def test_drift_there_is_due_within_a_week(project):
    found = scanned(project, drift("db"), drift("toy", "sandbox"), targets=EVERYTHING).findings
    assert [f.due - f.opened_at for f in found] == [timedelta(days=7), timedelta(days=30)]


def test_it_says_how_to_mark_workspaces(command):
    code, _, error = command("recovery")
    assert code == 1 and "recovery: {workspaces:" in error
