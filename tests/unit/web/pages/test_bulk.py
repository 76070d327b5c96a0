"""Decisions about many findings, and the baseline."""

import html
import re
from dataclasses import replace

import pytest

from tests.support.dashboard import Person, listed_in, text_of
from tests.support.decisions import project_with, stored
from tests.support.history import drift, exposure, scanned
from trueup.model.access import Role
from trueup.model.drift.finding import Change, Location

MOVED = (Change("instance_type", "a", "a", "p5.48xlarge"),)


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path, triage={"security_team": "kim"})


def test_a_refused_bulk_action_gives_its_reasons_on_the_same_page(project):
    scanned(project, *(exposure(f"web_{n}") for n in range(53)))
    person = Person(project, role=Role.APPROVER)
    second = html.unescape(re.search(r'rel="next" href="(.*?)"', person.get("/findings").text)[1])
    page = person.get(second)
    ticked = listed_in(page)
    preview = person.press(page, "Preview exception", finding=ticked, reason="a test")
    answer = person.press(preview, "Add the exception")
    notice = re.search(r'class="notice critical" role="alert".*?</div>', answer.text, re.S)[0]
    assert notice.count("needs security&#39;s sign-off") == notice.count("aws_instance.web_") == 3
    assert answer.url == page.url and "trueup triage" not in notice
    assert len(re.findall(r'name="finding".* checked>', answer.text)) == 3


def test_all_that_match_are_previewed_and_bound_to_the_preview(project):
    found = [drift(f"web_{n}") for n in range(52)]
    scanned(project, *found, exposure("open"))
    person = Person(project, role=Role.APPROVER)

    def preview():
        asked = {"matching": "/findings?category=cost", "reason": "from before"}
        return person.press(person.get("/findings?category=cost"), "Preview baseline", **asked)

    first = preview()
    assert "It would cover 52 findings" in first.text
    scanned(project, replace(found[0], changes=MOVED), *found[1:], exposure("open"))
    assert "have changed since" in person.press(first, "Accept into the baseline").text
    assert "Baselined 52 findings." in person.press(preview(), "Accept into the baseline").text
    assert listed_in(person.get("/findings")) == [exposure("open").id]


def test_the_baseline_is_accepted_as_seen_listed_pruned_and_shrunk(project):
    kept, fixed, moved = found = [drift(name) for name in ("kept", "fixed", "moved")]
    scanned(project, *found)
    approver, operator = Person(project, "sam", Role.APPROVER), Person(project)
    assert "Preview baseline" not in operator.get("/findings").text
    asked = {"finding": [finding.id for finding in found], "reason": "from before"}
    assert operator.submit("/findings", decision="baseline", **asked).status_code == 403
    preview = approver.press(approver.get("/findings"), "Preview baseline", **asked)
    scanned(project, kept, fixed, replace(moved, changes=MOVED))
    assert "Baselined 2 findings. Not done for 1" in (
        approver.press(preview, "Accept into the baseline").text
    )
    scanned(project, kept, replace(moved, changes=MOVED))
    page = operator.get("/baseline")
    assert "1 in force" in text_of(page) and "1 gone" in text_of(page)
    page = operator.press(page, "Prune what is gone or changed")
    assert listed_in(page) == [kept.id]
    operator.press(page, "Take out")
    assert stored(project, kept.id).status == "open"


def test_what_is_on_screen_can_be_found(project):
    arn = "arn:aws:ec2:eu-west-1:123456789012:instance/i-0abc"
    owned = drift("web_12", owner="Platform", arn=arn, location=Location("app/compute.tf", 3))
    others = [drift("web_120"), drift("db")]
    scanned(project, owned, *others)
    person = Person(project)
    for query in ({"owner": "Platform"}, {"q": "compute.tf"}, {"q": arn}, {"q": owned.address}):
        assert listed_in(person.get("/findings", params=query)) == [owned.id], query
    assert set(listed_in(person.get("/findings?owner=nobody"))) == {f.id for f in others}
    person.press(person.get(f"/findings/{owned.id}"), "Acknowledge", reason="known")
    for typed in (owned.id, owned.id[:8]):
        assert listed_in(person.get("/findings", params={"q": typed})) == [owned.id]


def test_past_what_one_decision_takes_a_list_gives_a_bound_and_no_button(
    store, tmp_path, monkeypatch
):
    monkeypatch.setattr("trueup.web.pages.drift.findings.MOST_MATCHING", 55)
    project = project_with(store, tmp_path)
    scanned(project, *(drift(f"n{number}") for number in range(60)))
    for query in ("workspace=app", "q=aws_instance"):
        said = text_of(Person(project).get(f"/findings?{query}"))
        assert "More than 55 in all" in said and "that match, on every page" not in said
