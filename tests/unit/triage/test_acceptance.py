"""An acceptance covers only what was seen: access, secrets, and changes that were foreseen."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.decisions import admin, group, port, resized, see, stored, tag
from tests.support.plans import drifted, plan, rule, scan_document
from trueup.cli.decide.bulk import access_lines
from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Kind, Status
from trueup.triage import decide
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes

LATER = timedelta(days=1)
OFFICE = rule(8443, "203.0.113.0/24")
WORLD = rule(22, "0.0.0.0/0")


def user(**access):
    held = [Change(f"access.{name}", None, None, value) for name, value in access.items()]
    return group(*held, kind=Kind.UNMANAGED, address=None, resource_type="aws_iam_user")


DECISIONS = {
    "file": lambda p, f: changes.accept(p, admin("lee"), [f], "old", in_file=True),
    "store": lambda p, f: changes.accept(p, admin("lee"), [f], "old", in_file=False),
    "exception": lambda p, f: exceptions.add(p, admin("lee"), f.id, now() + LATER, "old"),
    "acknowledgement": lambda p, f: decide.acknowledge(p, admin("lee"), f.id, "old"),
}


@pytest.fixture(params=DECISIONS.values(), ids=DECISIONS)
def accept(request, project):
    return lambda finding: request.param(project, see(project, finding))


@pytest.mark.parametrize(
    "later", [{"groups": ["dev", "admins"]}, {"boundary": []}, {"access_keys": ["AKIA1"]}]
)
def test_any_change_of_access_reopens(project, accept, later):
    access = {"groups": ["dev"], "boundary": ["limits"]}
    accept(user(**access))
    assert see(project, user(**access)).status is not Status.OPEN
    assert see(project, user(**access | later)).status is Status.OPEN


def test_a_decision_from_before_access_was_read_covers_its_first_reading(project, accept):
    accept(user())
    assert see(project, user(groups=["dev"])).status is not Status.OPEN
    assert see(project, user(groups=["dev"])).status is not Status.OPEN
    assert see(project, user(groups=["dev", "admins"])).status is Status.OPEN


def test_but_no_exposure_that_the_reading_shows(project, accept):
    accept(user())
    read = user(groups=["admins"])
    assert see(project, replace(read, changes=(port(), *read.changes))).status is Status.OPEN


def test_an_unmanaged_resource_gets_one_exception_for_all_of_its_access(project):
    found = see(project, user(groups=["dev"], boundary=[]))
    assert len(exceptions.add(project, admin("lee"), found.id, now() + LATER, "old")) == 1


def test_the_preview_shows_the_access_that_it_covers():
    lines = access_lines([user(groups=["dev"], boundary=[]), group(tag())])
    assert [line.strip() for line in lines[2:]] == ['groups: ["dev"]']


def declare(project, attribute, value=None):
    see(project)
    place = ("app", "aws_instance.web", attribute)
    return exceptions.declare(project, admin("lee"), *place, now() + LATER, "for the office", value)


def with_rules(*rules):
    added = (Change("ingress", None, None, one, element=True) for one in rules)
    return group(*added, address="aws_instance.web")


def excepted(project):
    finding = stored(project)
    pairs = zip(finding.changes, finding.records, strict=False)
    return [change.live for change, record in pairs if record.status is Status.EXCEPTED]


@pytest.mark.parametrize(
    ("value", "rules", "taken"),
    [
        (None, [OFFICE], [OFFICE]),
        (None, [OFFICE, WORLD], [OFFICE]),
        (None, [WORLD], []),
        (None, [OFFICE, rule(5432, "198.51.100.0/24")], []),
        ("8443", [OFFICE, rule(5432, "198.51.100.0/24")], [OFFICE]),
        ("22", [WORLD], []),
        ("from 0.0.0.0/0", [WORLD], []),
        ("tcp 22 from 0.0.0.0/0", [OFFICE, WORLD, rule(3389, "0.0.0.0/0")], [WORLD]),
        (json.dumps(WORLD), [WORLD], [WORLD]),
    ],
)
def test_an_exception_declared_ahead_takes_one_value(project, value, rules, taken):
    declare(project, "ingress", value)
    see(project, with_rules(*rules))
    assert excepted(project) == taken


def test_it_still_waits_for_its_change_after_one_that_it_ruled_out(project):
    declare(project, "ingress")
    see(project, with_rules(WORLD))
    see(project, with_rules(WORLD, OFFICE))
    assert excepted(project) == [OFFICE]


def test_it_never_takes_the_one_that_is_left_of_several(project):
    declare(project, "ingress")
    other = rule(5432, "198.51.100.0/24")
    see(project, with_rules(OFFICE, other))
    see(project, with_rules(other))
    assert excepted(project) == []


def test_it_takes_one_value_across_findings(project):
    declare(project, "ingress")
    other = replace(with_rules(rule(5432, "198.51.100.0/24")), id="b1b2c3d4e5f6")
    see(project, with_rules(OFFICE), other)
    assert {stored(project).status, stored(project, other.id).status} == {Status.OPEN}


def password_plan(live):
    return plan(drifted("a_db.a", {"id": "a", "password": "first"}, {"id": "a", "password": live}))


def test_a_secret_that_it_names_is_not_stored(project):
    def password(live):
        change = masked(Difference(("password",), "first", "first", live), "aws_instance")
        return resized(changes=(change,))

    declare(project, "password", "Planted")

    assert b"Planted" not in (project.root / "store.db").read_bytes()
    assert see(project, password("other")).status is Status.OPEN
    assert see(project, password("Planted")).status is Status.EXCEPTED


def test_a_runner_with_only_the_file_says_what_it_cannot_compare(command, tmp_path):
    scan_document(tmp_path, password_plan("second"))
    command("baseline", "accept", "--yes", "--reason", "old")
    (here,) = scan_document(tmp_path, password_plan("second"))["findings"]
    (tmp_path / ".trueup/trueup.db").unlink()
    (there,) = scan_document(tmp_path, password_plan("second"))["findings"]

    assert (here["status"], there["status"]) == ("baselined", "baselined")
    assert "compared only" in there["decision"]
    assert "compared only" not in here["decision"]
    assert scan_document(tmp_path, password_plan("third"))["findings"][0]["status"] == "open"


def test_a_decision_outlasts_its_value_being_named_a_secret(command, tmp_path):
    document = plan(drifted("a_db.a", {"id": "a", "note": "a"}, {"id": "a", "note": "Planted"}))
    (found,) = scan_document(tmp_path, document)["findings"]
    command("exception", "add", found["id"], "--until", "1d", "--reason", "a")
    (tmp_path / "trueup.yaml").write_text("secrets: [{resource_type: a_db, attribute: note}]")
    (found,) = scan_document(tmp_path, document)["findings"]

    assert (found["status"], found["changes"][0]["masked"]) == ("excepted", True)
    assert "Planted" not in command("exception", "list")[1]
