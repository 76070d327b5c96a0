from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.decisions import (
    ID,
    admin,
    blockers,
    opened_port,
    project_with,
    resized,
    see,
    stored,
    trail,
)
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Change, Kind, Location, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage import bulk, decide
from trueup.triage.incidents import incidents
from trueup.triage.inputs import parse_until
from trueup.triage.suppressions import exceptions

DAY = timedelta(days=1)


def test_security_drift_is_due_in_a_day_and_the_rest_in_a_week(project):
    port, size = see(project, opened_port()), see(project, resized(id="ffff"))
    assert (port.due - port.opened_at, size.due - size.opened_at) == (DAY, 7 * DAY)


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("* @all\n/app/ @acme/app @second\n", "@acme/app"),
        ("\ufeff/app/ @acme/app # why\r\n\r\n# note\r\n", "@acme/app"),
        ("/app/ @acme/app\n*.tf @terraform\n", "@terraform"),
        ("* @all\n/app/\n", None),
        ("* @all\napp/* @shallow\n", "@all"),
        ("[Cloud][2] @section\n/app/\n", "@section"),
    ],
)
def test_the_last_fitting_line_of_codeowners_names_the_owner(project, text, owner):
    (project.root / "CODEOWNERS").write_bytes(text.encode())
    assert see(project, resized(location=Location("app/web/main.tf", 1))).owner == owner


def test_an_assignment_beats_policy_which_beats_tags_which_beat_codeowners(store, tmp_path):
    (tmp_path / "CODEOWNERS").write_text("* @all\n")
    finding = resized(location=Location("app/main.tf", 1), tags={"TEAM": "payments"})
    assert see(project_with(store, tmp_path), finding).owner == "payments"
    project = project_with(store, tmp_path, rules=[{"owner": "platform"}])
    assert see(project, finding).owner == "platform"
    assert decide.assign(project, admin("lee"), ID[:6], "dana").owner == "dana"
    assert see(project, finding).owner == "dana"


def test_an_acknowledgement_lapses_when_due_or_when_the_value_moves(project, days_pass):
    see(project, resized())
    assert decide.acknowledge(project, admin("lee"), ID, "on it").status is Status.ACKNOWLEDGED
    assert see(project, resized("t3.2xlarge")).status is Status.OPEN
    assert see(project, resized()).status is Status.ACKNOWLEDGED
    days_pass(8)
    assert [f.id for f in exceptions.expire(project)] == [ID]
    assert [f.id for f in bulk.select(project, FindingFilter(overdue=True))] == [ID]


def test_a_decision_is_shown_again_when_the_drift_recurs(project):
    see(project, resized())
    decide.acknowledge(project, admin("lee"), ID, "load test")
    see(project)
    again = see(project, resized())
    assert again.status is Status.OPEN
    assert again.decision.startswith("last time: acknowledged")
    assert "by lee" in again.decision and "load test" in again.decision


def test_an_exception_covers_only_the_value_that_was_seen(project):
    see(project, resized())
    exceptions.add(project, admin("lee"), ID, now() + DAY, "sale")
    assert see(project, resized()).status is Status.EXCEPTED
    assert see(project, resized("t3.2xlarge")).status is Status.OPEN


def test_an_exception_covers_one_attribute(project):
    two = resized(changes=(*resized().changes, Change("monitoring", True, True, False)))
    see(project, two)
    exceptions.add(project, admin("lee"), ID, now() + DAY, "sale", ["instance_type"])
    assert stored(project).status is Status.OPEN
    assert see(project, resized()).status is Status.EXCEPTED


def test_an_excepted_rule_does_not_cover_the_next_one(project):
    see(project, opened_port(22))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    both = opened_port(22).changes + opened_port(3389).changes
    assert see(project, replace(opened_port(), changes=both)).status is Status.OPEN


def test_a_masked_value_that_changes_again_reopens_the_finding(project):
    def secret(secret_hash):
        return resized(
            changes=(
                Change("user_data", "(a)", "(a)", "(b)", masked=True, secret_hash=secret_hash),
            )
        )

    see(project, secret("aaaa"))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "hotfix")
    assert see(project, secret("bbbb")).status is Status.OPEN


def test_at_expiry_a_finding_reopens_with_its_original_age(project, days_pass):
    first = see(project, resized(), ago=5 * DAY)
    exceptions.add(project, admin("lee"), ID, now() + 3 * DAY, "sale")
    assert exceptions.expire(project) == []
    days_pass(4)
    (reopened,) = exceptions.expire(project)
    assert (reopened.status, reopened.opened_at) == (Status.OPEN, first.opened_at)
    assert reopened.due < now()
    assert exceptions.expire(project) == []
    assert trail(project, "exception") == ["ended"]


def test_a_newer_exception_can_shorten_an_older_one(project, days_pass):
    see(project, resized())
    exceptions.add(project, admin("lee"), ID, now() + 30 * DAY, "sale")
    exceptions.add(project, admin("lee"), ID, now() + DAY, "shorter")
    days_pass(2)
    assert see(project, resized()).status is Status.OPEN


def foresee(project, value=None):
    place = ("./app/", "aws_instance.web", "instance_type")
    return exceptions.declare(project, admin("lee"), *place, now() + DAY, "sale", value)


def test_an_exception_declared_ahead_takes_the_first_new_value(project):
    see(project, resized("t3.small"))
    foresee(project)
    assert see(project, resized("t3.small")).status is Status.OPEN
    assert see(project, resized("t3.large")).status is Status.EXCEPTED
    assert see(project, resized("t3.2xlarge")).status is Status.OPEN


def test_an_exception_declared_with_a_value_takes_no_other(project):
    see(project)
    foresee(project, "t3.large")
    assert see(project, resized("t3.2xlarge")).status is Status.OPEN
    assert see(project, resized("t3.large")).status is Status.EXCEPTED


@pytest.mark.parametrize(
    ("until", "reason", "attributes", "message"),
    [
        ("91d", "x", [], "90 days at most"),
        ("never", "x", [], "neither a duration nor a time"),
        ("0s", "x", [], "not in the future"),
        ("2001-01-01", "x", [], "not in the future"),
        ("1d", " ", [], "give a reason"),
        ("1d", "x" * 2001, [], "limit is 2000"),
        ("1d", "x", ["ami"], "no drift in 'ami'"),
        ("1d", "x", ['tags["\\q"]'], "not an attribute path"),
    ],
)
def test_a_bad_exception_is_named_and_not_kept(project, until, reason, attributes, message):
    see(project, resized())
    with pytest.raises(TrueupError, match=message):
        exceptions.add(project, admin("lee"), ID, parse_until(until), reason, attributes)
    assert stored(project).status is Status.OPEN


def test_keeping_security_drift_needs_a_sign_off_for_the_value_seen(store, tmp_path):
    project = project_with(store, tmp_path, triage={"security_team": "Sam"})
    see(project, opened_port())
    with pytest.raises(RefusedError, match="sign-off"):
        exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    with pytest.raises(RefusedError, match="not in the security team"):
        decide.sign_off(project, admin("lee"), ID, "fine")
    decide.sign_off(project, admin("sam"), ID, "fine")
    see(project, opened_port(3389))
    with pytest.raises(RefusedError):
        exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    decide.sign_off(project, admin("sam"), ID, "fine too")
    exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    assert trail(project) == [*["refused"] * 2, "signed off", "refused", "signed off", "excepted"]


def test_a_break_glass_change_waits_for_its_code_change_until_a_deadline(project, days_pass):
    actor = Actor(ActorKind.BREAK_GLASS, "role/emergency", "ModifyInstanceAttribute", now())
    finding = see(project, resized(actor=actor))
    assert finding.status is Status.ACKNOWLEDGED
    assert finding.decision.startswith("acknowledged, pending a code change")
    assert see(project, resized()).due == finding.due  # CloudTrail need not name it again
    days_pass(3)
    assert see(project, resized(actor=actor)).status is Status.OPEN


def test_an_incident_closes_only_when_its_changes_are_gone(project):
    see(project, resized())
    incidents.open_incident(project, admin("lee"), "INC-1", "outage")
    incidents.log_change(project, admin("lee"), "INC-1", ID[:6], "more memory")
    assert stored(project).status is Status.ACKNOWLEDGED
    exceptions.add(project, admin("lee"), ID, now() + DAY, "later")
    with pytest.raises(RefusedError, match=ID):
        incidents.close_incident(project, admin("lee"), "INC-1")
    ignored = replace(resized().changes[0], ignored="instance_type")
    see(project, resized(id="ffff", kind=Kind.HIDDEN, changes=(ignored,)))
    with pytest.raises(RefusedError, match="ffff"):
        incidents.close_incident(project, admin("lee"), "INC-1")
    see(project)
    incidents.close_incident(project, admin("lee"), "INC-1")
    assert trail(project, "incident") == ["opened", "logged", "refused", "refused", "closed"]


def test_a_change_logged_before_any_scan_saw_it_is_not_taken_for_settled(project):
    see(project)
    incidents.open_incident(project, admin("lee"), "INC-1", "outage")
    incidents.log_change(project, admin("lee"), "INC-1", "i-1", "more memory")
    assert blockers(project) == ["i-1: app has had no complete scan since"]
    assert see(project, resized()).status is Status.ACKNOWLEDGED
    see(project)
    assert blockers(project) == []
