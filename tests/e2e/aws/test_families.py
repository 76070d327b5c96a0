"""The whole life of each family that the emulator has, with the real engine and provider."""

import json

import pytest

from tests.support.bench import APPLY, DRY, guards, open_bench, said
from tests.support.by_hand import function_code
from tests.support.families import CODE
from tests.support.families.by_hand import ADDERS, Console
from trueup.aws.children import writes
from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import differences, take_snapshots
from trueup.aws.imports.parts import PartFinder
from trueup.aws.services import FAMILIES
from trueup.config.schema import Config
from trueup.diff.mask import holds_secret_value
from trueup.diff.normalise import UNKNOWN
from trueup.guards.suggestions import suggested_remedies
from trueup.model.access import UserAction
from trueup.model.drift.finding import Kind
from trueup.project import Project
from trueup.remedy.cloud.revert import revert, undo
from trueup.remedy.request import Result
from trueup.scan.run import scan
from trueup.sources.cloud import cloud_for
from trueup.sources.options import ScanOptions
from trueup.sources.workspaces.edits import adopt_import, proof
from trueup.store.database import open_store
from trueup.terraform.discovery.workspaces import workspace_for

# The emulator lacks a call that removes or restores these.
NOT_CYCLED = {"cluster_role", "db_role", "file_system_policy"}
# It gives the provider too little, or something else than it was given, to import these.
NOT_IMPORTED = {"lifecycle_hook", "maintenance_task", "queue_policy", "queue_redrive"}


@pytest.fixture(scope="module")
def bench(emulator, tmp_path_factory):
    with open_bench(emulator, tmp_path_factory.mktemp("families")) as bench:
        (bench.root / "app").mkdir()
        (bench.root / "app/main.zip").write_bytes(function_code())
        bench.deploy("app", CODE)
        state = (bench.root / "app/terraform.tfstate").read_text()
        bench.write("old/all.tfstate", state)
        console = Console(emulator, json.loads(state))
        for add in ADDERS.values():
            add(console)
        yield bench


def drift(findings):
    return [finding for finding in findings if finding.kind is not Kind.UNAPPLIED]


def families(findings):
    return sorted(f.child.family if f.child else f.summary for f in drift(findings))


def test_a_bare_state_file_has_the_same_children_and_a_key_is_deactivated(bench, tmp_path):
    (tmp_path / "all.tfstate").write_text((bench.root / "old/all.tfstate").read_text())

    def status():
        return bench.iam.list_access_keys(UserName="main")["AccessKeyMetadata"][0]["Status"]

    with open_store(tmp_path) as store:
        project = Project(tmp_path, Config.model_validate({"states": "all.tfstate"}), store)
        found = scan(project, ScanOptions(only=frozenset(["state:all.tfstate"]))).findings
        assert families(found) == sorted(ADDERS)
        ids = {finding.child.family: finding.id for finding in found}
        outcome = revert(project, ids["access_key"], APPLY)
        assert (outcome.result, status()) == (Result.DONE, "Inactive"), said(outcome)
        outcome = undo(project, ids["access_key"], APPLY)
        assert (outcome.result, status()) == (Result.DONE, "Active"), said(outcome)
        assert guards(revert(project, ids["login_profile"], DRY)) == {"irreversible"}
        suggested = {finding.child.family: suggested_remedies(finding) for finding in found}
        assert UserAction.REVERT in suggested["access_key"]
        assert UserAction.REVERT not in suggested["login_profile"]


def test_each_is_found_once_removed_put_back_and_declared(bench):
    found = drift(bench.look())
    assert families(found) == sorted(ADDERS)
    assert b"not-for-reports" not in (bench.root / ".trueup/trueup.db").read_bytes()
    project = bench.project()
    cloud = cloud_for(project)
    cycled = [
        finding
        for finding in found
        if FAMILIES[finding.child.family].can_restore(finding.child)
        and finding.child.family not in NOT_CYCLED
    ]
    bench.run_engine("app", "apply", "-refresh-only", "-auto-approve")

    def snapshot(finding):
        (only,) = take_snapshots(ChildReader(cloud), finding.child, finding.account, finding.region)
        return only

    saved = {finding.id: snapshot(finding) for finding in cycled}
    assert {f.child.family: saved[f.id].losses for f in cycled if saved[f.id].losses} == {}
    assert [f.summary for f in cycled if holds_secret_value(saved[f.id].child.value, "")] == []
    for finding in cycled:
        writes.send(cloud, finding.account, finding.region, writes.removal(saved[finding.id].child))
    assert families(bench.look()) == families(f for f in found if f not in cycled)
    for finding in cycled:
        call = writes.restoration(saved[finding.id].child)
        writes.send(cloud, finding.account, finding.region, call)
    changed = {
        name: differences(
            FAMILIES[name], saved[finding.id].child.value, snapshot(finding).child.value
        )
        for finding in cycled
        for name in [finding.child.family]
    }
    assert {name: fields for name, fields in changed.items() if fields} == {}
    again = drift(bench.look())
    assert {finding.id for finding in again} == {finding.id for finding in found}

    adopted = [
        finding
        for finding in again
        if FAMILIES[finding.child.family].can_declare(finding.child)
        and finding.child.family not in NOT_IMPORTED
    ]
    finder = PartFinder(ChildReader(cloud))
    with proof.plan_before(workspace_for(project, found[0]), []) as before:
        for finding in adopted:
            _, edits = adopt_import.child_edits(before, finding, finding.child, None, finder)
            for file, text in edits.items():
                file.write_bytes(text)
    left = bench.look()
    assert families(left) == families(f for f in again if f not in adopted)
    pending = [f for f in left if f.kind is Kind.UNAPPLIED and ".main_" in f.address]
    assert len(pending) == len(adopted)
    assert [f.address for f in pending if f.action == "replace"] == []
    # No value is lost.
    lost = {c.path for f in pending for c in f.changes if c.live and c.declared != UNKNOWN}
    assert lost == set()
