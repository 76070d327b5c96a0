"""What changed since when, and who did it: in the command, the API and the pages."""

import csv
import json
from datetime import timedelta

import pytest

from tests.support.dashboard import Person, listed_in, text_of
from tests.support.decisions import ID, group, port, project_with, resized, see
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Kind, Status
from trueup.scan.stored import list_findings
from trueup.store.drift import activity
from trueup.store.drift.activity import ActivityFilter
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage.history import history_of

OLD, FIXED, NAMELESS = "000000000001", "000000000002", "000000000003"
DAY = timedelta(days=1)


def by(name, ago, session=None):
    return Actor(ActorKind.PERSON, name, "Modify", (now() - ago).replace(microsecond=0), session)


def instance(name, **fields):
    return resized(id=name, address=f"aws_instance.n{name[-1]}", resource_id=f"i-{name}", **fields)


@pytest.fixture
def project(store, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_STORE", str(store.url))
    return project_with(store, tmp_path)


@pytest.fixture
def week(project):
    """One change is old though it was only just found, one was put right, and one has no actor."""
    old = instance(OLD, actor=by("user/deploy", 9 * DAY))
    fixed = instance(FIXED, actor=by("role/oncall", DAY / 2, "alice@acme.com"))
    see(project, old, fixed, ago=DAY / 4)
    see(project, old, instance(NAMELESS))


def changes(project):
    with project.store.read() as connection:
        return [(row.actor, row.what) for row in activity.matching(connection, ActivityFilter())]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"since": "1d"}, {FIXED, NAMELESS}),
        ({"since": "yesterday"}, {FIXED, NAMELESS}),
        ({"since": "1h"}, {NAMELESS}),
        ({"since": "2w", "actor": "deploy"}, {OLD}),
        ({"since": "1d", "actor": "deploy"}, set()),
        ({"actor": "unknown"}, {NAMELESS}),
        *(({"actor": name}, {FIXED}) for name in ("role/oncall", "OnCall", "alice", "*@acme.com")),
        ({"actor": "arn:aws:sts::123456789012:assumed-role/oncall/alice@acme.com"}, {FIXED}),
        ({"actor": "arn:aws:iam::123456789012:user/ci/deploy"}, {OLD}),
        *(({"actor": name}, set()) for name in ("ali", "call", "%", "role/oncall as bob")),
    ],
)
def test_every_front_gives_the_same_answer(project, week, command, query, expected):
    flags = [word for name, value in query.items() for word in (f"--{name}", value)]
    report = json.loads(command("findings", *flags, "--format", "json")[1])
    person = Person(project)

    assert {finding["id"] for finding in report["findings"] + report["resolved"]} == expected
    items = person.get("/api/v1/findings", params=query).json()["items"]
    assert {item["id"] for item in items} == expected
    assert set(listed_in(person.get("/findings", params=query))) == expected
    assert set(listed_in(person.get("/activity", params={"since": "30d"} | query))) == expected


def test_the_csv_and_the_table_name_the_actor_of_a_resolved_finding(week, command):
    (row,) = csv.DictReader(
        command("findings", "--actor", "alice", "--format", "csv")[1].split("\n")
    )
    assert (row["status"], row["actor"]) == ("resolved", "role/oncall")
    assert row["actor_session"] == "alice@acme.com" and row["changed_at"] < row["resolved_at"]
    assert "by role/oncall as alice@acme.com" in command("findings", "--since", "1d")[1]


def test_the_page_counts_by_account_and_person(project, week):
    said = text_of(Person(project).get("/activity?since=30d"))
    assert "Account 123456789012 3 changes" in said and "role/oncall as alice@acme.com 1 1" in said


@pytest.mark.parametrize(
    "path",
    ["findings?sinse=1d", "findings?since=", "findings?kind=changed&kind=deleted", "health?x=1"],
)
def test_the_api_refuses_a_parameter_that_it_would_ignore(project, path):
    assert Person(project).get(f"/api/v1/{path}").status_code == 422


def test_whoever_made_an_earlier_change_is_still_found(project):
    see(project, resized(actor=by("user/alice", 3 * DAY)), ago=2 * DAY)
    see(project, ago=DAY)
    see(project, resized("t3.xlarge", actor=by("user/bob", DAY / 2)))

    (found,) = list_findings(project, FindingFilter(actor="alice")).result.findings
    assert found.actor.name == "user/alice" and "has changed since" in found.note
    recently = FindingFilter(actor="alice", since=now() - DAY)
    assert not list_findings(project, recently).result.findings


def test_a_change_is_one_row_however_often_it_is_scanned_or_late_its_actor(project):
    see(project, group(port(22)))
    for _ in range(2):
        see(project, group(port(22), actor=by("user/alice", DAY)))
    see(project, group(port(22), port(80)))
    see(project, group(port(22), actor=by("user/alice", DAY)))

    assert changes(project) == [
        ("user/alice", "added tcp 22 from 0.0.0.0/0"),
        ("unknown", "added tcp 80 from 0.0.0.0/0"),
    ]
    with project.store.read() as connection:
        assert "worsened: open, critical: added tcp 80" in str(history_of(connection, ID)[1])


def test_whoever_made_a_resource_is_not_blamed_for_its_later_change(project):
    maker = by("user/alice", DAY)
    see(project, group(kind=Kind.UNMANAGED, actor=maker))
    for _ in range(2):
        see(project, group(port(22), kind=Kind.UNMANAGED, actor=maker))
    assert [actor for actor, _ in changes(project)] == ["user/alice", "unknown"]


def test_an_autoscaler_does_not_fill_the_table(store, tmp_path):
    allowed = {"match": {"attribute": "instance_type"}, "reason": "rightsized"}
    project = project_with(store, tmp_path, allowlist=[allowed])
    for size in ("t3.small", "t3.large", "t3.medium"):
        assert see(project, resized(size)).status is Status.EXPECTED
    assert len(changes(project)) == 1
