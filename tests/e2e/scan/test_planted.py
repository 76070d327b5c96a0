"""Every kind of drift, on both engines, before and after a refresh."""

import os
import shutil
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.support import planted
from tests.support.estate import Estate, emptied


@pytest.fixture(scope="module", params=["tofu", "terraform"])
def run(request, emulator, tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("planted"), request.param)
    estate.write("trueup.yaml", "inventory: {enabled: false}")
    whole_schema = estate.write("whole.yaml", "inventory: {enabled: false}\ntrim_schema: false")
    seen = SimpleNamespace(estate=estate)

    def scan(*more):
        return estate.scan("--engine", request.param, "--explain", *more)

    with emptied(emulator):
        planted.deploy(estate)
        seen.fresh = scan()
        planted.plant(emulator, estate)
        before = estate.snapshot()
        seen.drifted = scan()
        seen.untouched = estate.snapshot() == before
        with mock.patch.dict(os.environ, TRUEUP_CONFIG=str(whole_schema)):
            seen.untrimmed = scan("--only", "data")
        planted.refresh(estate)
        seen.refreshed = scan()
        seen.formats = {
            name: estate.trueup("findings", "--format", name).stdout
            for name in ("table", "markdown", "sarif", "html", "csv")
        }
        seen.stored = b"".join(
            file.read_bytes() for file in estate.root.glob(".trueup/**/*") if file.is_file()
        )
        shutil.rmtree(estate.root / ".trueup")
        seen.first = scan()
    return seen


def test_a_fresh_apply_scans_clean(run):
    assert (run.fresh["findings"], run.fresh["exit"]) == ([], 0)
    reasons = {entry["target"]: entry["reason"] for entry in run.fresh["coverage"]}
    checked = {entry["target"] for entry in run.fresh["coverage"] if entry["status"] == "checked"}
    assert checked == set(planted.WORKSPACES) - {"identity"}
    # The emulator lacks this one call, and the scan has to say so.
    assert reasons["identity"] == (
        "service_credential could not be read on aws_iam_user.audit, aws_iam_user.deploy: "
        "the endpoint does not serve ListServiceSpecificCredentials"
    )


def test_each_planted_drift_is_found_once_and_nothing_else(run):
    assert planted.score(run.drifted["findings"]) == ([], [])
    assert run.drifted["exit"] == 2


def test_the_providers_whole_schema_gives_the_same_findings(run):
    trimmed, whole = (
        {f["id"]: f["changes"] for f in report["findings"] if f["workspace"] == "data"}
        for report in (run.drifted, run.untrimmed)
    )
    assert trimmed == whole != {}
    assert run.untrimmed["resolved"] == []


def test_a_refresh_changes_no_finding(run):
    assert planted.score(run.refreshed["findings"]) == ([], [])
    assert {f["id"] for f in run.refreshed["findings"]} == {
        f["id"] for f in run.drifted["findings"]
    }
    assert run.refreshed["resolved"] == []


def test_a_first_scan_after_a_refresh_finds_all_that_is_attached_or_hidden(run):
    lasting = [drift for drift in planted.DRIFTS if drift[0] in ("attached", "hidden")]
    missed, others = planted.score(run.first["findings"], lasting)
    assert missed == []
    assert {kind for kind, *_ in others} == {"unapplied"}


def test_with_no_history_an_absorbed_open_port_keeps_its_severity(run):
    (port,) = [f for f in run.first["findings"] if f["address"] == "aws_security_group.inline"]
    assert (port["kind"], port["severity"]) == ("unapplied", "critical")
    assert "refresh absorbed" in port["note"]


def test_a_scan_leaves_the_users_files_and_state_byte_for_byte(run):
    assert run.untouched


def test_only_the_named_cosmetic_ignore_is_expected(run):
    expected = [f["address"] for f in run.drifted["findings"] if f["status"] == "expected"]
    assert expected == ["aws_sns_topic.stamped"]


def test_one_added_principal_is_reported_by_itself(run):
    (role,) = [
        f
        for f in run.drifted["findings"]
        if (f["kind"], f["address"]) == ("changed", "aws_iam_role.app")
    ]
    assert [(c["path"], c["live"]) for c in role["changes"]] == [
        ("assume_role_policy.Statement[0].Principal.AWS", "arn:aws:iam::999999999999:root")
    ]


def test_ignore_changes_all_is_a_warning_with_its_line(run):
    (warning,) = run.fresh["warnings"]
    file, line = warning["location"].values()
    assert "ignore_changes = all" in (run.estate.root / file).read_text().splitlines()[line - 1]


def test_explain_names_the_code_that_declares_a_child_elsewhere(run):
    reasons = {entry["reason"] for entry in run.fresh["dropped"]}
    assert "aws_vpc_security_group_ingress_rule.metrics in rules declares it" in reasons
    assert "aws_iam_role_policy_attachment.queues in rules declares it" in reasons


def test_no_format_and_no_stored_byte_holds_a_secret(run):
    everything = str([run.drifted, run.refreshed, run.first, run.formats]).encode() + run.stored
    assert all("aws_ssm_parameter.password" in text for text in run.formats.values())
    assert [secret for secret in planted.SECRETS if secret.encode() in everything] == []
