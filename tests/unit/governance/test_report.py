import json
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.decisions import admin, project_with
from tests.support.history import INVENTORIES, checked, drift, exposure, scanned, stray
from trueup.cli.scan import trigger_in
from trueup.governance import formats
from trueup.governance.report import review
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Actor, ActorKind, Child, Kind, Location, Status, Tool
from trueup.model.drift.scan import CodeWarning
from trueup.scan.forget import forget_target
from trueup.sources.observation import failure
from trueup.store.service import health, notices
from trueup.store.triage.decisions import writes
from trueup.triage.incidents import incidents
from trueup.triage.suppressions import exceptions

DAY = 86400
BLIND = CodeWarning("app", "aws_instance.web", "", Location("app/main.tf", 9))


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


def report(project, days=30):
    return json.loads(formats.as_json(review(project, now() - timedelta(days=days))))


def answers(project):
    return [" ".join([one["answer"], *one["details"]]) for one in report(project)["answers"]]


def by(name, ago, kind=ActorKind.PERSON):
    return Actor(kind, name, "ModifyInstanceAttribute", now() - ago)


def test_with_no_evidence_nothing_is_known(project):
    made = report(project)
    unknown = ("direction", "open_findings", "drift_age", "time_to_detect", "time_to_resolve")
    assert [made[key] for key in (*unknown, "automatic_fixes")] == [None] * 6
    assert {day["drifted"] for day in made["days"]} == {None}
    assert [one["known"] for one in made["answers"]] == [False, False, True, False, False]
    assert made["maturity"]["level"] == 0
    whole = review(project, now() - timedelta(days=30))
    assert "| Drift age | not known |" in formats.review_markdown(whole)
    assert "<b>not known</b>" in formats.review_html(whole)


def test_the_trend_counts_resources_and_leaves_days_without_a_scan_unknown(project):
    twice = [exposure("web"), exposure("web", id="f" * 12, kind=Kind.ATTACHED)]
    quiet = [drift("asg", status=Status.EXPECTED), drift("new", kind=Kind.UNAPPLIED)]
    scanned(project, drift("old"), days_ago=40)
    scanned(project, drift("old"), drift("db"), *twice, *quiet, days_ago=4)
    scanned(project, days_ago=3, targets=[failure("app", Tool.TOFU, "no credentials")])
    scanned(project, drift("old"), *quiet, days_ago=2)
    scanned(project, drift("old"), drift("db"))
    made = report(project, days=4)
    assert [tuple(day.values())[1:] for day in made["days"]] == [
        (3, 1, 3, 0),
        (None,) * 4,
        (1, 0, 0, 3),
        (None,) * 4,
        (2, 0, 1, 0),
    ]
    assert made["direction"] == "shrinking" and report(project, days=2)["direction"] == "growing"
    assert made["time_to_resolve"]["samples"] == 3
    assert round(made["time_to_resolve"]["median_seconds"] / DAY) == 2
    assert round(made["drift_age"]["longest_seconds"] / DAY) == 40
    assert [late["resource"] for late in made["overdue"]] == ["aws_instance.old"]


def test_only_a_dated_change_gives_a_time_to_detect_and_forgetting_is_not_resolving(project):
    dated = drift("a", actor=by("role/x", timedelta(days=2)))
    changed_again = drift("b", actor=by("role/x", timedelta()))
    scanned(project, dated, changed_again, drift("c"), days_ago=1)
    forget_target(project, "app", "lee")
    made = report(project)
    assert made["time_to_detect"]["samples"] == 1 and made["time_to_resolve"] is None
    assert round(made["time_to_detect"]["median_seconds"] / DAY) == 1


def test_fixes_exceptions_and_incidents_are_counted(project):
    kept, logged = scanned(project, drift("a"), drift("b")).findings
    exceptions.add(project, admin("lee"), kept.id, now() + timedelta(days=1), "a load test")
    incidents.open_incident(project, admin("lee"), "INC-1", "an outage")
    incidents.log_change(project, admin("lee"), "INC-1", logged.id, "more room")
    tried = [(True, "done"), (True, "done"), (True, "failed"), (True, "started"), (False, "done")]
    with project.store.write() as connection:
        for number, (unattended, state) in enumerate(tried):
            write = Write(str(number), kept.id, Action.REVERT, None, "x", "", unattended, now())
            writes.add(connection, replace(write, state=WriteState(state)))
    made = report(project)
    assert made["automatic_fixes"] == {"attempted": 3, "succeeded": 2}
    assert made["exceptions"] == {"made": 1, "live": 1, "expired": 0}
    assert made["incidents"] == [
        {"name": "INC-1", "closed": False, "changes": 1, "findings": 1, "unresolved": 1}
    ]


def test_what_recurs_comes_with_a_prevention_that_fits(project):
    robot = by("role/tuner", timedelta(days=9), ActorKind.AUTOMATION)
    port = exposure("web", owner="platform")
    for days_ago in (5, 3, 1):
        scanned(project, port, days_ago=days_ago)
        scanned(project, days_ago=days_ago - 1)
    scanned(project, drift("a", actor=robot), drift("b", actor=robot, owner="data"))
    (resource,), (team,), (actor,) = report(project)["recurring"].values()
    assert (resource["name"], resource["times"]) == ("aws_instance.web in app", 3)
    assert (team["name"], team["times"], actor["name"]) == ("platform", 3, "role/tuner")
    assert "guardrails scp" in resource["prevention"] and "exempt" in actor["prevention"]


def test_the_five_answers_follow_the_record(project):
    scanned(project)
    compared, outside, hears, ignores, rebuild = answers(project)
    assert "app has the oldest" in compared and outside.startswith("0 resources in no code")
    assert "no `channels`" in hears and ignores.startswith("None") and rebuild.startswith("Yes")

    blind = checked("app", warnings=[BLIND])
    denied = failure(INVENTORIES[1], Tool.INVENTORY, "AccessDenied")
    scanned(project, stray("x"), targets=[blind, failure("db", Tool.TOFU, "no backend"), denied])
    compared, outside, _, ignores, rebuild = answers(project)
    assert compared.startswith("Not known") and "no backend" in compared
    assert outside.startswith("At least 1 resource") and "AccessDenied" in outside
    assert "aws_instance.web in app (app/main.tf:9)" in ignores and rebuild.startswith("No.")


def test_who_hears_follows_the_routing_and_how_fast_follows_deliveries(store, tmp_path):
    url = "https://hooks.example/not-to-be-shown"
    project = project_with(
        store,
        tmp_path,
        channels={n: {"type": "slack", "url": url, "receives": []} for n in ("soc", "finops")},
        rules={"match": {"category": "network", "workspace": "app"}, "channel": "soc"},
    )
    port = exposure("web", actor=by("role/x", timedelta(minutes=7, seconds=30)), channel="soc")
    scanned(project, port, targets=("app", "db"))
    assert answers(project)[2].startswith("Nobody now: it is routed to soc (slack),")
    with store.write() as connection:
        health.workers.add(connection, health.Worker("w", "h", (), now(), now() + timedelta(1)))
    assert "How fast is not known" in answers(project)[2]
    at = port.actor.at + timedelta(minutes=9)
    with store.write() as connection:
        sent = notices.Notice(
            "soc", port.id, notices.NoticeKind.OPENED, "", 3, {}, at, at, delivered_at=at
        )
        notices.add(connection, [sent])
    assert answers(project)[2].startswith("soc (slack), 9 min after the change")
    assert "in db reaches nobody" in answers(project)[2] and url not in str(report(project))


def test_each_maturity_level_needs_its_own_evidence(project):
    def level():
        made = report(project, days=1)["maturity"]
        return made["level"], " ".join(made["next_needs"])

    for days_ago in range(20, 8, -1):
        scanned(project, days_ago=days_ago, trigger="schedule")
    scanned(project, drift("a"), days_ago=8)
    assert level()[0] == 0
    scanned(project, drift("a"), trigger="ci", targets=["app"])
    assert level() == (1, "Scan on a schedule, with `trueup serve` or a scheduled CI job.")
    scanned(project, drift("a"), trigger="schedule")
    assert level()[0] == 2 and "an owner for 1" in level()[1] and "1 overdue" in level()[1]
    blind = [checked("app", warnings=[BLIND]), failure(INVENTORIES[0], Tool.INVENTORY, "denied")]
    scanned(project, drift("b", owner="data"), targets=blind)
    assert level()[0] == 3 and INVENTORIES[0] in level()[1] and "never expires" in level()[1]
    scanned(project, drift("b", owner="data"))
    assert level() == (4, "")


@pytest.mark.parametrize(
    ("environ", "trigger"),
    [
        ({}, "manual"),
        ({"CI": "true"}, "ci"),
        ({"CI": "true", "GITHUB_EVENT_NAME": "schedule"}, "schedule"),
        ({"BUILD_REASON": "Schedule"}, "schedule"),
    ],
)
def test_a_scan_in_ci_records_why_it_ran(environ, trigger):
    assert trigger_in(environ) == trigger


def test_text_from_the_cloud_stays_text(project):
    markup = "<img src=x>|[a](b)`<b>`"
    scanned(project, stray(markup, owner=markup), stray("b", owner=markup), days_ago=9)
    whole = review(project, now() - timedelta(days=30))
    html, markdown = formats.review_html(whole), formats.review_markdown(whole)
    assert "&lt;img src=x&gt;" in html and "<img" not in html and "<script" not in html
    assert r"\<img src=x\>\|\[a\](b)" in markdown and "x>" not in markdown


def test_the_command_prints_each_format_and_refuses_a_bad_period(project, command, monkeypatch):
    monkeypatch.setenv("TRUEUP_STORE", str(project.store.url))
    scanned(project, drift("a"))
    assert command("report")[1].startswith("# Drift report")
    assert "<svg" in command("report", "--format", "html")[1]
    assert len(json.loads(command("report", "--since", "1w", "--format", "json")[1])["days"]) == 8
    for since in ("400d", "2999-01-01", "soon"):
        code, out, error = command("report", "--since", since)
        assert (code, out) == (1, "") and error.startswith("trueup: ")


def test_times_run_to_when_the_trail_has_them_and_not_to_the_start_of_a_scan(project):
    hour = 1 / 24
    web = drift("web", actor=by("user/lee", timedelta(hours=3)))
    scanned(project, web, days_ago=2 * hour)  # each scan began earlier, and is recorded now
    scanned(project, days_ago=hour)

    made = report(project)
    assert round(made["time_to_detect"]["median_seconds"] / 3600) == 3
    assert round(made["time_to_resolve"]["median_seconds"] / 3600) == 0


def test_a_rebuild_names_the_rule_that_it_would_lack(project):
    rule = Child("security_group_rule", "sg-1", "k", "ingress", {}, "tcp 22 from 0.0.0.0/0")
    scanned(project, exposure("web", kind=Kind.ATTACHED, child=rule))
    assert "web in app, + tcp 22 from 0.0.0.0/0: A rebuild would make" in answers(project)[4]


def test_quick_scans_after_a_full_one_leave_nothing_unchecked(project):
    scanned(project)
    quick = [
        replace(seen, coverage=seen.coverage.lacking("some were not read again", ()))
        for seen in map(checked, ("app", *INVENTORIES))
    ]
    scanned(project, targets=quick)
    assert report(project)["not_checked"] == [] and "2 of 2 places" in answers(project)[1]
