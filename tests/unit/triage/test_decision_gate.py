"""Every kind of decision covers what was seen, and no more."""

from datetime import timedelta

import pytest

from tests.support.decisions import (
    ID,
    admin,
    group,
    port,
    project_with,
    resized,
    see,
    stored,
    tag,
    trail,
)
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Verb, Write
from trueup.model.drift.finding import Actor, ActorKind, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.store.triage import decisions
from trueup.triage import decide
from trueup.triage.incidents import incidents
from trueup.triage.suppressions import exceptions

DAY = timedelta(days=1)
GRAVER = [{"match": {"environment": "prod"}, "severity": "critical"}]


def acknowledged(project):
    see(project, resized())
    decide.acknowledge(project, admin("lee"), ID, "on it")


def excepted(project):
    see(project, resized())
    exceptions.add(project, admin("lee"), ID, now() + DAY, "sale")


def foreseen(project):
    see(project)
    exceptions.declare(
        project, admin("lee"), "app", "aws_instance.web", "instance_type", now() + DAY, "x"
    )
    see(project, resized())


def logged(project):
    see(project, resized())
    incidents.open_incident(project, admin("lee"), "INC-1", "outage")
    incidents.log_change(project, admin("lee"), "INC-1", ID, "more memory")


def break_glass(project):
    see(project, resized(actor=Actor(ActorKind.BREAK_GLASS, "role/emergency", "Modify", now())))


each_kind = pytest.mark.parametrize(
    "quiet", [acknowledged, excepted, foreseen, logged, break_glass]
)
each_surprise = pytest.mark.parametrize(
    "later",
    [
        resized("p5.48xlarge"),
        resized(changes=(*resized().changes, tag())),
        resized(environment="prod"),
    ],
    ids=["another value", "another attribute", "a higher severity"],
)


@each_kind
@each_surprise
def test_what_is_new_or_worse_is_open(store, tmp_path, quiet, later):
    project = project_with(store, tmp_path, rules=GRAVER)
    quiet(project)
    assert see(project, resized()).status is not Status.OPEN
    assert see(project, later).status is Status.OPEN


@each_kind
@each_surprise
def test_nothing_but_the_gate_keeps_it_open(store, tmp_path, monkeypatch, quiet, later):
    project = project_with(store, tmp_path, rules=GRAVER)
    quiet(project)
    monkeypatch.setattr("trueup.triage.suppressions.matcher.covers", lambda *_, **__: True)
    assert see(project, later).status is not Status.OPEN


def test_a_sign_off_does_not_cover_a_higher_severity(store, tmp_path):
    rules = [*GRAVER, {"severity": "medium"}]
    project = project_with(store, tmp_path, rules=rules, triage={"security_team": "sam"})
    see(project, group(port()))
    decide.sign_off(project, admin("sam"), ID, "only staging")
    see(project, group(port(), environment="prod"))
    with pytest.raises(RefusedError, match="sign-off"):
        exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")


@pytest.mark.parametrize("quiet", [acknowledged, break_glass])
def test_an_acknowledgement_can_be_taken_back_and_given_again(project, quiet):
    quiet(project)
    actor = stored(project).actor
    assert decide.unacknowledge(project, admin("kim"), ID, "wrong row").status is Status.OPEN
    assert see(project, resized(actor=actor)).status is Status.OPEN
    assert trail(project)[-1] == "acknowledgement taken back"
    with pytest.raises(TrueupError, match="no acknowledgement"):
        decide.unacknowledge(project, admin("kim"), ID)
    assert decide.acknowledge(project, admin("kim"), ID, "on it").status is Status.ACKNOWLEDGED


def test_taking_back_what_an_incident_quiets_names_the_way_on(project):
    logged(project)
    with pytest.raises(TrueupError, match="trueup incidents remove INC-1"):
        decide.unacknowledge(project, admin("kim"), ID)


def revert(project, finding_id, attribute, *left):
    """What the journal does: record the write, scan, and note that it took effect."""
    write = Write("w", finding_id, Action.REVERT, None, "kim", "no", False, now(), (attribute,))
    with project.store.write() as connection:
        decisions.writes.add(connection, write)
    see(project, *left)
    finding = stored(project, finding_id)
    with project.store.write() as connection:
        decide.note(connection, project, finding, Verb.REVERTED, "kim", "no")


@pytest.mark.parametrize("quiet", [excepted, foreseen])
def test_an_exception_that_a_revert_overrode_ends(project, quiet):
    quiet(project)
    revert(project, ID, "instance_type")
    assert trail(project, "exception")[-1] == "ended"
    assert see(project, resized()).status is Status.OPEN


def test_a_revert_of_one_attribute_leaves_the_exception_on_another(project):
    see(project, group(tag(), port()))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    revert(project, ID, "ingress", group(tag()))
    assert stored(project).status is Status.EXCEPTED
    assert see(project, group(tag(), port())).status is Status.OPEN


def test_a_revert_of_one_rule_leaves_the_exception_on_its_neighbour(project):
    kept, other = group(port(22)), group(port(3389), id="ffff")
    see(project, kept, other)
    exceptions.add(project, admin("lee"), ID, now() + DAY, "vendor")
    revert(project, "ffff", "ingress", kept)
    assert see(project, kept).status is Status.EXCEPTED


@pytest.mark.parametrize(("value", "ends"), [("t3.large", True), ("t3.small", False)])
def test_a_revert_ends_a_foreseen_exception_that_waited_for_a_sign_off(
    store, tmp_path, value, ends
):
    rules = [{"category": "network"}]
    project = project_with(store, tmp_path, rules=rules, triage={"security_team": "sam"})
    see(project)
    place = ("app", "aws_instance.web", "instance_type")
    exceptions.declare(project, admin("lee"), *place, now() + DAY, "sale", value)
    assert see(project, resized()).status is Status.OPEN
    revert(project, ID, "instance_type")
    assert ("ended" in trail(project, "exception")) is ends


def test_a_newer_exception_shortens_one_rule_of_an_older_one(project, days_pass):
    see(project, group(port(22), port(80)))
    exceptions.add(project, admin("lee"), ID, now() + 30 * DAY, "vendor")
    see(project, group(port(22)))
    exceptions.add(project, admin("lee"), ID, now() + DAY, "shorter")
    days_pass(2)
    assert see(project, group(port(22))).status is Status.OPEN
    assert see(project, group(port(80))).status is Status.EXCEPTED
