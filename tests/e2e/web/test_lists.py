"""Filters, search, paging and counts on both stores, against plain Python over every finding."""

import html
import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.busy import fill
from tests.support.dashboard import PAGES, Person, listed_in, text_of
from tests.support.decisions import admin, project_with
from trueup.governance.report import review
from trueup.model.clock import now
from trueup.model.drift.category_names import group_name
from trueup.model.drift.finding import ACCEPTED, Category, Severity
from trueup.store.database import Store
from trueup.store.drift import browse, findings, tallies
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage import bulk, decide


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def project(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("lists")
    url = f"sqlite:///{root}/store.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres_server").new_database()
    with Store(url) as store:
        made = project_with(store, root)
        renamed = replace(fill(made, 400, "Größe"), summary="now about a café")
        with store.write() as connection:
            findings.save(connection, [renamed], now())
        for finding in bulk.select(made, FindingFilter())[5:100:10]:
            decide.acknowledge(made, admin("lee"), finding.id, "known")
        yield made


@pytest.fixture(scope="module")
def every(project):
    with project.store.read() as connection:
        found = findings.matching(connection)
    return sorted(found, key=lambda f: (f.severity.rank, f.opened_at, f.id), reverse=True)


@pytest.fixture(scope="module")
def person(project):
    return Person(project)


@pytest.fixture(autouse=True)
def short_glance(monkeypatch):
    """So that, with this few findings, rare words still go to the search index."""
    monkeypatch.setattr(browse, "FIRST_ROWS", 60)


def through_all_pages(person, path):
    page = person.get(path)
    assert page.status_code == 200
    following = re.search(r'rel="next" href="(.*?)"', page.text)
    rest = through_all_pages(person, html.unescape(following[1])) if following else []
    return listed_in(page) + rest


CASES = {
    "": lambda f: f.is_open_drift,
    "status=accepted": lambda f: f.status in ACCEPTED,
    "account=123456789012&type=aws_inst*": lambda f: f.is_open_drift,
    "status=any": lambda f: True,
    "status=resolved&severity=low": lambda f: (f.status, f.severity) == ("resolved", "low"),
    "kind=unapplied&owner=": lambda f: (f.status, f.kind) == ("open", "unapplied"),
    "category=cost&owner=data": lambda f: (
        f.is_open_drift and (f.category, f.owner) == ("cost", "data")
    ),
    "workspace=net/3&status=any": lambda f: f.workspace == "net/3",
    "overdue=true": lambda f: f.is_open_drift and f.due <= now(),
    "q=AWS_inst": lambda f: f.is_open_drift,
    "q=aws_instance.web_277&status=any": lambda f: f.address.endswith("_277"),
    "q=billing payments": lambda f: (
        f.is_open_drift and "billing" in f.workspace and f.owner == "payments"
    ),
    "q=t3.large&status=any": lambda f: "t3.large" in f.summary,
    "q=CAFÉ": lambda f: "café" in f.summary,
    "q=GRÖSSE&status=any": lambda f: f.owner == "Größe",
}


@pytest.mark.parametrize("query", CASES)
def test_a_filter_lists_exactly_its_findings_in_order(person, every, query):
    wanted = [finding.id for finding in every if CASES[query](finding)]
    assert wanted and through_all_pages(person, f"/findings?{query}") == wanted


@pytest.mark.parametrize("text", ['" OR web*', "':* | !x", "absent%", "x" * 1000])
def test_what_is_typed_is_never_a_query_language(person, text):
    page = person.get("/findings", params={"q": text})
    assert page.status_code == 200 and listed_in(page) == []


def test_the_running_counts_agree_with_the_findings_and_with_the_report(project, every):
    drift = [finding for finding in every if finding.is_open_drift]
    days = [day for day in review(project, now() - timedelta(days=30)).days if day.new is not None]
    with project.store.read() as connection:
        counts = {topic: tallies.of(connection, topic) for topic in tallies.Topic}
        grades = tallies.grades(connection)
        by_target = tallies.drift_in(connection, tallies.Topic.IN_TARGET)
    assert grades == Counter((f.status, f.kind, f.severity, f.category) for f in every)
    assert {name: count.open.total() for name, count in by_target.items()} == Counter(
        finding.workspace for finding in drift
    )
    assert counts["open since"] == Counter(tallies.day_of(finding.opened_at) for finding in drift)
    assert counts["new"] == Counter({day.day: day.new for day in days})
    assert counts["resolved"] == Counter({day.day: day.resolved for day in days})


def counts_of(found):
    """As a page words them."""
    said = []
    for status, is_such in (("open", CASES[""]), ("accepted", CASES["status=accepted"])):
        if levels := Counter(finding.severity for finding in found if is_such(finding)):
            worst = max(levels, key=lambda level: level.rank)
            said.append(f"{levels.total()} {status} {levels[worst]} {worst}")
    return " ".join(said) or "none"


def test_every_number_on_the_overview_is_the_stores(person, every):
    drift = [finding for finding in every if finding.is_open_drift]
    accepted = [finding for finding in every if finding.status in ACCEPTED]
    ages = Counter((now().date() - finding.opened_at.date()).days for finding in drift)
    wanted = [
        f"Findings {len(drift)} Activity Approvals 1 ",
        f"Accepted {len(accepted)} ",
        f"Overdue {sum(finding.due <= now() for finding in drift)} ",
        f"Most urgent {len(drift)} open findings",
        f"Today {ages[0]} 1 to 6 days {sum(ages[day] for day in range(1, 7))} ",
        f"7 to 29 days {sum(ages[day] for day in range(7, 30))} 30 to 89 days 0 ",
        f" {len([f for f in every if f.kind != 'unapplied'])} new, ",
        f" {len([f for f in every if f.kind != 'unapplied' and f.status == 'resolved'])} resolved",
    ]
    for level in Severity:
        kept = sum(finding.severity is level for finding in accepted)
        rest = f", and {kept} accepted" if kept else " drift"
        wanted.append(f"{level.title()} {sum(f.severity is level for f in drift)} open{rest}")
    wanted += [
        f"{group_name(name).capitalize()} {sum(f.category is name for f in drift)} "
        for name in Category
    ]
    shown = text_of(person.get("/"))
    assert accepted and [words for words in wanted if words not in shown] == []


def test_every_count_of_a_workspace_an_account_and_a_list_is_the_stores(person, every):
    workspaces = text_of(person.get("/workspaces"))
    for name in {finding.workspace for finding in every}:
        assert f" {name} {counts_of([f for f in every if f.workspace == name])} " in workspaces
    bounds = re.sub(r"\d+ (open|accepted)", r"at least \g<0>", counts_of(every))  # one has failed
    assert f"Drift in this account {bounds} " in text_of(person.get("/accounts"))
    for query in ("", "status=any", "status=accepted", "status=resolved&severity=low"):
        number = sum(map(bool, map(CASES[query], every)))
        assert f" {number} in all." in text_of(person.get(f"/findings?{query}"))


def test_every_page_renders(person, every):
    paths = (
        *PAGES,
        f"/findings/{every[0].id}",
        "/audit?before=60",
        f"/audit?subject={every[0].id}",
    )
    assert {path: person.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)


def test_the_filters_offer_each_value_once_and_activity_has_each_drift(person, project, every):
    with project.store.read() as connection:
        workspaces = browse.values_of(connection, "workspace")
    assert sorted(workspaces) == sorted({finding.workspace for finding in every})

    drift = [finding for finding in every if finding.kind != "unapplied"]
    assert f"{len(drift)} in all" in text_of(person.get("/findings?since=2000-01-01&actor=*"))
    assert "0 in all" in text_of(person.get("/findings?actor=nobody-at-all"))
