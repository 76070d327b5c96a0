"""Decisions that the release made on masked values and unmanaged resources are still in force."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.released import masked_store
from tests.released.masked_store import BASELINE, CASES, DECISIONS
from tests.support.decisions import admin
from tests.support.estate import emptied
from tests.support.plans import policy
from trueup.project import open_project
from trueup.scan.run import scan
from trueup.scan.saved_plan import scan_saved
from trueup.store.drift import browse, findings
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.suppressions.baseline import changes
from trueup.triage.suppressions.baseline.entries import listed_entries

pytestmark = pytest.mark.e2e

RELEASED = json.loads((masked_store.FOLDER / "facts.json").read_text())["statuses"]


@dataclass
class Upgraded:
    root: Path
    has_its_store: bool

    def scan_plan(self, live="b2b2"):
        (self.root / "plan.json").write_text(masked_store.saved_plan(live))
        with open_project(self.root) as project:
            return scan_saved(project, self.root / "plan.json").findings

    def scan_roles(self):
        with open_project(self.root) as project:
            found = scan(project).findings
        return {finding.resource_id: finding.status for finding in found if not finding.address}

    def expected(self, decision):
        return DECISIONS[decision] if self.has_its_store or decision == "filed" else "open"


@pytest.fixture(scope="module")
def lab(emulator):
    return emulator


@pytest.fixture(params=["sqlite", "postgres", None], ids=["sqlite", "postgres", "no store"])
def upgraded(request, tmp_path, monkeypatch):
    root = masked_store.make_estate(tmp_path / "estate")
    url = f"sqlite:///{tmp_path}/store.db"
    if request.param == "postgres":
        url = request.getfixturevalue("postgres_server").new_database()
    masked_store.load(request.param, url, root)
    monkeypatch.setenv("TRUEUP_STORE", url)
    return Upgraded(root, request.param is not None)


def statuses(found):
    return {finding.address.partition("[")[0]: finding.status for finding in found}


def wanted(upgraded):
    return {f"{d}_thing.{case}": upgraded.expected(d) for d in DECISIONS for case in CASES}


def test_each_decision_holds_until_its_value_moves(upgraded):
    first = upgraded.scan_plan()

    assert statuses(first) == statuses(upgraded.scan_plan()) == wanted(upgraded)
    assert "MadeUp" not in repr(first)
    if upgraded.has_its_store:
        assert {finding.id for finding in first} <= RELEASED.keys()
        with open_project(upgraded.root) as project, project.store.read() as connection:
            assert {row.state for row in listed_entries(connection, project.root)} == {"in force"}
            events = {e.event for f in first for e in findings.history(connection, f.id)}
            assert "worsened" not in events
            assert not browse.every(connection, FindingFilter(statuses=("resolved",)))
    assert set(statuses(upgraded.scan_plan("c3c3")).values()) == {"open"}


def test_a_value_that_moved_before_the_first_scan_is_open(upgraded):
    assert set(statuses(upgraded.scan_plan("c3c3")).values()) == {"open"}


def test_prune_rewrites_the_file_with_nothing_that_comes_from_a_secret(
    upgraded, tmp_path, monkeypatch
):
    file = upgraded.root / BASELINE
    before = json.loads(file.read_text())["entries"]
    upgraded.scan_plan()
    with open_project(upgraded.root) as project:
        changes.prune(project, admin("lee"), in_file=True)
        assert changes.prune(project, admin("lee"), in_file=True) == []
    after = {entry["id"]: entry for entry in json.loads(file.read_text())["entries"]}

    assert "MadeUp" not in file.read_text()
    assert "#" not in file.read_text()
    for old in (e for e in before if e.get("address", "").endswith(("marked", "named", "random"))):
        ((key, seen),) = old["covered"].items()
        assert after[old["id"]]["covered"][key]["mark"] != seen["mark"]
    assert statuses(upgraded.scan_plan()) == wanted(upgraded)
    monkeypatch.setenv("TRUEUP_STORE", f"sqlite:///{tmp_path}/empty.db")
    assert statuses(upgraded.scan_plan()) == wanted(Upgraded(upgraded.root, False))


def test_an_unmanaged_role_stays_decided_until_its_access_changes(upgraded, lab):
    with emptied(lab):
        iam = lab.client("iam")
        masked_store.build_cloud(iam)
        assert upgraded.scan_roles() == {name: upgraded.expected(name) for name in DECISIONS}
        assert upgraded.scan_roles() == {name: upgraded.expected(name) for name in DECISIONS}

        wider = policy({"Action": ["logs:GetLogEvents", "logs:PutLogEvents"], "Resource": "*"})
        for name in DECISIONS:
            iam.put_role_policy(RoleName=name, PolicyName="reads", PolicyDocument=wider)
        assert set(upgraded.scan_roles().values()) == {"open"}
