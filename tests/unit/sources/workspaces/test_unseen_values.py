"""Upgrades, write-only values, clocks and absorbed exposures: what a plan alone does not say."""

import json

import pytest

from tests.support.plans import drifted, plan, resource, rule
from trueup.model.drift.finding import Tool
from trueup.sources.workspaces.drift import resources
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import read_plan


def judged(*planned, **evidence):
    return resources.compute_findings(
        WorkspaceEvidence("a", Tool.TOFU, read_plan(plan(*planned)), **evidence)
    )


def blocks(**more):
    return [{"port": 1, "host": "a"} | more, {"port": 2, "host": "b"} | more]


@pytest.mark.parametrize(
    ("stored", "recorded", "live", "is_drift"),
    [
        ({}, {"zone": None}, {"zone": "a"}, False),
        ({"zone": None}, {"zone": None}, {"zone": "a"}, True),
        ({"b": [{"n": 1}]}, {"b": [{"n": 1, "m": None}]}, {"b": [{"n": 1, "m": 2}]}, False),
        ({"b": [{"n": 1}]}, {"b": [{"n": 1, "m": None}]}, {"b": [{"n": 3, "m": 2}]}, True),
        ({"b": blocks()}, {"b": blocks(x=None, y=None)}, {"b": blocks(x=1, y=1)}, False),
        ({}, {"b": []}, {"b": [{"n": 1}]}, False),
        ({"b": []}, {"b": []}, {"b": [{"n": 1}]}, True),
        ({"m": {}}, {"m": {}}, {"m": {"key": "a"}}, True),
    ],
)
def test_the_stored_state_tells_an_upgrade_from_a_change(stored, recorded, live, is_drift):
    state = {"other_thing.a": stored | {"id": "a"}}
    sides = (side | {"id": "a"} for side in (live, recorded))
    found = judged(resource("other_thing.a", *sides), stored_state=lambda: state)
    assert bool(found.verdicts) == is_drift
    assert is_drift or {dropped.rule for dropped in found.dropped} == {"upgrade"}


def test_a_saved_plan_of_an_upgrade_keeps_only_what_exposes(findings_in):
    was = {"id": "a", "region": None, "namespace": None, "publicly_accessible": None}
    now = {"id": "a", "region": "eu-west-1", "namespace": "global", "publicly_accessible": True}
    (found,) = findings_in(resource("aws_thing.a", now, was))
    assert [change["path"] for change in found["changes"]] == ["publicly_accessible"]


@pytest.mark.parametrize(
    ("kind", "in_use", "sign"),
    [
        ("aws_wafv2_web_acl", {"rule_json": "[1]"}, lambda n: {"lock_token": f"t{n}"}),
        (
            "vault_kv_secret_v2",
            {"data_json": "Planted"},
            lambda n: {"metadata": {"version": f"{n}"}},
        ),
        ("other_secret", {"value_wo_version": 1}, lambda n: {"version": f"v{n}"}),
    ],
)
def test_a_moved_token_is_the_sign_of_a_value_that_is_not_read(findings_in, kind, in_use, sign):
    def scanned(recorded, live):
        sides = ({"id": "a"} | in_use | sign(n) for n in (live, recorded))
        refreshed = resource("other_thing.b", {"id": "b", "etag": "b"}, {"id": "b", "etag": "a"})
        return findings_in(resource(f"{kind}.a", *sides), refreshed)

    (found,) = scanned(1, 2)
    assert (found["kind"], found["severity"]) == ("changed", "high")
    assert "overwritten" in found["summary"]
    assert "Planted" not in str(found)
    assert [f["id"] for f in scanned(2, 2)] == [found["id"]]  # a refresh took the token in
    assert [f for f in scanned(3, 3) if f["status"] == "open"] == []  # an apply wrote it again


def test_a_token_says_nothing_where_all_is_read_back(findings_in):
    assert (
        findings_in(resource("aws_wafv2_web_acl.a", {"lock_token": "b"}, {"lock_token": "a"})) == []
    )


def test_a_value_with_no_sign_is_named_as_unwatched():
    (reason,) = judged(
        resource("aws_db_instance.a", {"password": "Planted"}),
        resource("aws_db_instance.b", {"password": None, "password_wo_version": 1}),
        resource("aws_db_instance.c", {"password": None}),
    ).unwatched
    assert reason.endswith("aws_db_instance.a.password, aws_db_instance.b.password_wo")


@pytest.mark.parametrize(
    ("name", "was", "now", "is_drift"),
    [
        ("seen", "2026-01-01T10:00:00Z", "2026-01-02T10:00:00Z", False),
        ("countdown", -100, -200, False),
        ("login_count", 1, 2, False),
        ("node_count", 1, 2, True),
        ("ttl", 60, 300, True),
        ("expires", "2026-01-01T10:00:00Z", "2036-01-01T10:00:00Z", True),
    ],
)
def test_clocks_and_counters_of_a_provider_with_no_table(findings_in, name, was, now, is_drift):
    assert bool(findings_in(resource("other_thing.a", {name: now}, {name: was}))) == is_drift
    assert findings_in(drifted("other_thing.b", {name: was}, {name: now}))


def test_the_note_does_not_call_a_block_unset_when_one_field_is(findings_in):
    was, now = ({"vpc_config": [{"mode": mode}]} for mode in "ab")
    block = resource("aws_eks_cluster.a", now, was)
    block["block"]["expressions"] = {"vpc_config": [{"subnet_ids": {"references": []}}]}
    assert findings_in(block)[0]["note"].startswith("The code leaves vpc_config.mode unset")


def pending(kind, live, declared):
    return resource(f"{kind}.a", {"id": "a"} | live, declared={"id": "a"} | declared, code=declared)


SSH = pending("aws_security_group", {"ingress": [rule(22, "0.0.0.0/0")]}, {"ingress": []})


@pytest.mark.parametrize(
    ("planned", "code"),
    [
        (SSH, 2),
        (pending("aws_db_instance", {"storage_encrypted": False}, {"storage_encrypted": True}), 2),
        (pending("aws_security_group", {"ingress": []}, {"ingress": [rule(22, "0.0.0.0/0")]}), 0),
        (
            pending(
                "aws_cloudwatch_log_group", {"retention_in_days": 7}, {"retention_in_days": 30}
            ),
            0,
        ),
        (pending("aws_lambda_function", {"role": "a"}, {"role": "b"}), 0),
    ],
)
def test_what_may_be_an_absorbed_exposure_fails_every_scan(command, tmp_path, planned, code):
    (tmp_path / "plan.json").write_text(json.dumps(plan(planned)))
    for _ in range(2):
        exit_code, out, _ = command("scan", "--plan", "plan.json")
        assert (exit_code, "No drift" in out) == (code, code == 0)


def test_new_code_is_not_graded_by_a_name_alone(findings_in):
    logging = ({"logging_config": held} for held in ([], [{"log_format": "Text"}]))
    assert findings_in(pending("aws_lambda_function", *logging))[0]["severity"] == "low"


def test_it_is_in_doubt_until_a_scan_has_seen_code_and_cloud_agree():
    def may_be_absorbed(*earlier_scans):
        baseline = {}
        for planned in (*earlier_scans, SSH):
            found = judged(planned, baseline=baseline)
            baseline = found.baseline
        return [candidate.change.may_be_absorbed for candidate in found.verdicts]

    applied = resource("aws_security_group.a", SSH["change"]["change"]["before"], code=["ingress"])
    assert may_be_absorbed() == may_be_absorbed(SSH, SSH) == [True]
    assert may_be_absorbed(applied) == may_be_absorbed(applied, SSH) == [False]


def test_an_edit_to_an_empty_block_is_new_code_and_the_same_in_the_cloud_is_drift():
    block, allow = ({"id": "a", "action": [{name: [{}]}]} for name in ("block", "allow"))
    baseline = judged(resource("aws_thing.a", block)).baseline

    def kinds(live, declared):
        found = judged(resource("aws_thing.a", live, declared=declared), baseline=baseline)
        return {candidate.kind for candidate in found.verdicts}

    assert (kinds(block, allow), kinds(allow, block)) == ({"unapplied"}, {"changed"})


@pytest.mark.parametrize(("bucket", "severity"), [("logs", "critical"), ("new", "low")])
def test_a_missing_block_on_a_live_bucket_may_be_an_absorbed_deletion(
    findings_in, bucket, severity
):
    block = resource("aws_s3_bucket_public_access_block.a", None, declared={"bucket": bucket})
    (found,) = findings_in(resource("aws_s3_bucket.a", {"id": "logs"}), block)
    assert (found["kind"], found["severity"]) == ("unapplied", severity)
