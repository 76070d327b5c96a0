"""Age, due time, recurrence and decisions belong to one attribute or element."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.decisions import ID, admin, group, port, project_with, resized, see, stored, tag
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Change, Kind, Severity, Status
from trueup.model.errors import RefusedError
from trueup.triage import decide
from trueup.triage.suppressions import exceptions

DAY = timedelta(days=1)


def test_an_old_acknowledged_tag_lends_nothing_to_a_new_port_and_keeps_its_own(project):
    see(project, group(tag()), ago=9 * DAY)
    see(project, ago=8 * DAY)
    old = see(project, group(tag()), ago=5 * DAY)
    decide.acknowledge(project, admin("lee"), ID, "harmless")

    both = see(project, group(tag(), port()))
    assert (both.status, both.recurrences, both.decision) == (Status.OPEN, 0, None)
    assert (both.opened_at, both.due) == (both.last_seen, both.last_seen + DAY)

    again = see(project, group(tag()))
    assert (again.status, again.recurrences) == (Status.ACKNOWLEDGED, 1)
    assert (again.opened_at, again.due) == (old.opened_at, old.due)


def test_an_open_tag_keeps_its_age_beside_a_new_port_which_has_its_own_day(project):
    old = see(project, group(tag()), ago=3 * DAY)
    both = see(project, group(tag(), port()))
    assert (both.opened_at, both.due) == (old.opened_at, both.last_seen + DAY)
    assert see(project, group(port())).opened_at == both.last_seen


def test_other_drift_on_a_resolved_finding_is_no_recurrence(project):
    see(project, group(tag()), ago=3 * DAY)
    decide.acknowledge(project, admin("lee"), ID, "harmless")
    see(project)
    new = see(project, group(port()))
    assert (new.recurrences, new.first_seen, new.decision) == (0, new.last_seen, None)


def test_a_port_that_returns_beside_a_lasting_tag_has_recurred_and_is_open(project):
    see(project, group(tag(), port()))
    decide.acknowledge(project, admin("lee"), ID, "vendor")
    assert see(project, group(tag())).status is Status.ACKNOWLEDGED
    back = see(project, group(tag(), port()))
    assert (back.status, back.recurrences) == (Status.OPEN, 1)
    assert back.decision.startswith("last time: acknowledged")


def test_each_attribute_is_acknowledged_until_its_own_due_time(project, days_pass):
    see(project, group(tag(), port()))
    decide.acknowledge(project, admin("lee"), ID, "on it")
    days_pass(2)
    assert see(project, group(tag(), port())).status is Status.OPEN
    assert see(project, group(tag())).status is Status.ACKNOWLEDGED


def test_an_overdue_tag_does_not_extend_the_acknowledgement_of_a_port(project, days_pass):
    see(project, group(tag()), ago=9 * DAY)
    see(project, group(tag(), port()), ago=0.75 * DAY)
    assert decide.acknowledge(project, admin("lee"), ID, "on it").status is Status.ACKNOWLEDGED
    days_pass(0.5)
    assert see(project, group(tag(), port())).status is Status.OPEN


def test_an_exception_and_an_acknowledgement_add_up(project):
    see(project, group(tag()))
    decide.acknowledge(project, admin("lee"), ID, "harmless")
    see(project, group(tag(), port()))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor", ["ingress"])
    assert stored(project).status is Status.ACKNOWLEDGED


def test_a_sign_off_outlasts_other_attributes_and_not_its_own_return(store, tmp_path):
    project = project_with(store, tmp_path, triage={"security_team": "sam"})
    see(project, group(tag(), port()))
    decide.sign_off(project, admin("sam"), ID, "vendor")
    see(project, group(tag("y"), port()))
    (made,) = exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor", ["ingress"])
    exceptions.end(project, admin("lee"), made.id)
    see(project, group(tag()))
    see(project, group(tag(), port()))
    with pytest.raises(RefusedError, match="sign-off"):
        exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor", ["ingress"])
    assert exceptions.add(project, admin("lee"), ID, now() + DAY, "harmless", ["tags"])


def test_a_graver_tag_does_not_spare_a_port_its_sign_off(store, tmp_path):
    rules = [
        {"match": {"category": "cosmetic"}, "severity": "critical"},
        {"match": {"category": "network"}, "severity": "medium"},
    ]
    project = project_with(store, tmp_path, triage={"security_team": "sam"}, rules=rules)
    see(project, group(tag(), port()))
    with pytest.raises(RefusedError, match="network drift needs"):
        exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")


def test_an_assignment_of_a_tag_does_not_take_a_new_port_from_its_owner(store, tmp_path):
    rules = [{"match": {"category": "network"}, "owner": "security"}]
    project = project_with(store, tmp_path, rules=rules)
    see(project, group(tag()))
    decide.assign(project, admin("lee"), ID, "dana")
    assert see(project, group(tag("y"), tag(key="Other"))).owner == "dana"
    assert see(project, group(tag(), port())).owner == "security"
    assert see(project, group(tag())).owner == "dana"


def test_an_expected_change_keeps_its_age_through_a_split_and_lends_it_to_none(store, tmp_path):
    allowlist = [{"match": {"category": "cosmetic"}, "reason": "a scanner's"}]
    project = project_with(store, tmp_path, allowlist=allowlist)
    old = see(project, group(tag()), ago=9 * DAY)
    new = see(project, group(tag(), port()))
    assert (old.status, new.status, new.opened_at) == (Status.EXPECTED, Status.OPEN, new.last_seen)
    joined = see(project, group(tag()))
    assert (joined.opened_at, joined.recurrences) == (old.opened_at, 0)


def test_an_unmanaged_resource_keeps_its_age_and_decision_while_an_exposure_comes_and_goes(project):
    bare = resized(kind=Kind.UNMANAGED, address=None, changes=(), severity=Severity.LOW)
    old = see(project, bare, ago=3 * DAY)
    decide.acknowledge(project, admin("lee"), ID, "importing it")
    exposed = see(project, replace(bare, changes=(port(),), severity=Severity.CRITICAL))
    assert (exposed.status, exposed.opened_at) == (Status.OPEN, exposed.last_seen)
    again = see(project, bare)
    assert (again.status, again.opened_at) == (Status.ACKNOWLEDGED, old.opened_at)


def emergency():
    return Actor(ActorKind.BREAK_GLASS, "role/emergency", "Modify", now())


def test_each_break_glass_change_has_its_own_deadline(project, days_pass):
    see(project, group(tag(), actor=emergency()))
    days_pass(1.5)
    see(project, group(tag(), port(), actor=emergency()))
    days_pass(3)
    assert see(project, group(port())).status is Status.ACKNOWLEDGED


def test_a_break_glass_call_does_not_cover_what_had_drifted_before_it(project):
    see(project, group(port()), ago=DAY / 2)
    after = see(project, group(port(), tag(), actor=emergency()))
    assert [record.status for record in after.records] == [Status.OPEN, Status.ACKNOWLEDGED]


def test_an_old_break_glass_call_does_not_cover_drift_that_returns(project, days_pass):
    actor = emergency()
    see(project, resized(actor=actor))
    days_pass(1)
    see(project)
    assert see(project, resized(actor=actor)).status is Status.OPEN
    assert see(project, resized(actor=emergency())).status is Status.ACKNOWLEDGED


def test_a_masked_value_is_not_recognised_by_its_hash_once_it_has_moved(project):
    def secret(secret_hash):
        return resized(
            changes=(
                Change("user_data", "(a)", "(a)", "(b)", masked=True, secret_hash=secret_hash),
            )
        )

    see(project, secret("aaaa"))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "hotfix")
    assert see(project, secret("aaaa")).status is Status.EXCEPTED
    see(project, secret("bbbb"))
    assert see(project, secret("aaaa")).status is Status.OPEN
