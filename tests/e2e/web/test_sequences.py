"""Sequences in a browser after which a figure or a button once said more than was so."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.browser import new_page, press
from tests.support.dashboard import served
from tests.support.decisions import ID, admin, group, port, project_with, resized, see, stored, tag
from tests.support.history import ACCOUNT, INVENTORIES, checked, drift, scanned, stray
from trueup.governance.formats import review_html
from trueup.governance.report import review
from trueup.model.access import Role
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind, Change, Child, Kind, Severity, Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, ManagedShare
from trueup.project import open_project
from trueup.report.formats import render
from trueup.service import tokens
from trueup.sources.observation import Observation
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage import bulk
from trueup.triage.incidents import incidents
from trueup.triage.suppressions.baseline import changes as baseline


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


@pytest.fixture
def page(browser, project):
    token = tokens.issue(project.store, "lee", Role.APPROVER, "test")
    with served(lambda _: project) as url, new_page(browser, url, token) as opened:
        yield opened


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def covered(target, status, reason, gaps=None):
    return Observation(Coverage(target, status, reason, gaps), Tool.TOFU)


def accept_all(project):
    baseline.accept(
        project, admin("kim"), bulk.select(project, FindingFilter()), "old", in_file=False
    )


def test_the_clicked_entry_leaves_an_incident_and_rows_keep_their_values(page, project):
    see(project, group(tag("first"), port(22)))
    incidents.open_incident(project, admin("lee"), "INC-204", "locked out")
    for attribute in ("tags.Note", "ingress"):
        incidents.log_change(project, admin("lee"), "INC-204", ID, f"for {attribute}", [attribute])
    see(project, group(tag("second"), port(22)))

    page.goto("/incidents")
    expect(row(page, "for tags.Note")).to_contain_text('"first"')
    row(page, "for tags.Note").get_by_label("Why the entry is wrong").fill("not ours")
    row(page, "for tags.Note").get_by_role("button", name="Remove").click()
    expect(row(page, "for ingress")).to_contain_text("tcp 22")
    expect(row(page, "for tags.Note")).to_have_count(0)

    see(project, group(port(22)))
    press(page, "Close the incident")
    expect(page.get_by_role("alert")).to_contain_text("cannot close")
    page.goto("/audit?subject=inc-204")
    expect(page.locator("main > header")).to_contain_text("5 found")
    assert "\\n" not in row(page, "refused").inner_text()


def test_an_owner_beside_acknowledge_is_assigned_and_keeps_a_bucket_that_turns_public(
    page, project
):
    bucket = stray("exports", severity=Severity.LOW)
    scanned(project, bucket)
    page.goto("/findings")
    page.get_by_label("Select all").check()
    page.get_by_label("Reason").fill("ours")
    page.get_by_label("New owner").fill("payments")
    press(page, "Acknowledge")
    expect(page.get_by_role("status")).to_have_text(
        "Acknowledged 1 finding. The new owner is payments."
    )

    public = (Change("policy", None, None, "public"),)
    scanned(project, replace(bucket, changes=public, severity=Severity.CRITICAL, summary="public"))
    page.goto("/findings?owner=pay")
    expect(row(page, "exports")).to_contain_text("payments")
    page.locator("[data-row]").click()
    expect(row(page, "Now open as critical")).to_contain_text("public")


def test_an_unticked_row_is_left_out_of_all_that_match_there_and_back(page, project):
    scanned(project, *(drift(f"n{number}") for number in range(60)))
    page.goto("/findings?workspace=app")
    expect(page.locator("main > header")).to_contain_text("60 in all")
    boxes = page.locator('[name="finding"]')
    boxes.nth(5).check()
    page.get_by_label("All 60 that match").check()
    kept = boxes.first.get_attribute("value")
    boxes.first.uncheck()
    page.get_by_label("Reason").fill("here before")
    press(page, "Preview baseline")
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("[data-selected]")).to_have_text("59 selected")
    expect(page.get_by_label("Reason")).to_have_value("here before")
    press(page, "Preview baseline")
    expect(page.get_by_role("heading", name="It would cover 59 findings")).to_be_visible()
    press(page, "Accept into the baseline")
    expect(page.get_by_role("status")).to_have_text("Baselined 59 findings.")
    assert stored(project, kept).status == "open"

    page.goto("/baseline")
    boxes.first.check()
    page.get_by_label("All 59 that match").check()
    boxes.first.uncheck()
    press(page, "Take out the selected")
    expect(page.get_by_role("status")).to_have_text("Took 58 findings out of the baseline.")
    expect(page.locator("main > header")).to_contain_text("1 in all")


def test_the_baseline_finds_what_it_shows_and_prunes_what_it_says(page, project):
    named = resized(id="ffff00000000", resource_id="i-2", summary="legacy-sg-1 is in no state")
    see(project, group(tag()), named)
    accept_all(project)
    see(project, group(tag(), port()), named)

    page.goto("/baseline?q=legacy-sg-1")
    expect(page.locator("[data-row]")).to_have_text("aws_instance.web")
    page.goto("/baseline")
    expect(row(page, "aws_security_group.web")).to_contain_text("changed")
    press(page, "Prune what is gone or changed")
    expect(page.locator("[data-row]")).to_have_text("aws_instance.web")
    expect(page.get_by_role("button", name="Prune")).to_have_count(0)


def test_with_workspaces_broken_the_counts_are_lower_bounds_and_the_error_shows(page, project):
    names = [f"w{number}" for number in range(5)]
    scanned(project, drift("a", "w0"), targets=(*names, *INVENTORIES))
    reason = "Initializing the backend. " * 30 + "Error: AccessDenied on the state's bucket"
    scanned(project, targets=[covered(name, CoverageStatus.FAILED, reason) for name in names[1:]])

    page.goto("/accounts")
    for words in ("4 workspaces not fully checked", "at least 1 open", "At least 18 of 20"):
        expect(page.locator("main")).to_contain_text(words)
    page.goto("/")
    expect(page.get_by_text("these counts are lower bounds")).to_be_visible()
    expect(row(page, "w1").locator("summary")).to_contain_text("AccessDenied on the state's")

    unsure = checked(INVENTORIES[0], shares=[ManagedShare(ACCOUNT, "aws_vpc", 1, 0, withheld=4)])
    result = scanned(project, targets=[unsure])
    assert json.loads(render(result, "json"))["managed"][0]["withheld"] == 4
    page.goto("about:blank")
    page.set_content(render(result, "html"))
    expect(row(page, "aws_vpc")).to_contain_text("at least 1")


@pytest.mark.parametrize(
    ("days_since_a_full_scan", "gaps", "words"),
    [(0, NOT_MENDABLE, "checked"), (0, None, "partial"), (30, NOT_MENDABLE, "partial")],
)
def test_quick_scans_leave_no_false_gap(page, project, days_since_a_full_scan, gaps, words):
    scanned(project, days_ago=days_since_a_full_scan)
    quick = covered("app", CoverageStatus.PARTIAL, "nothing has moved", gaps)
    scanned(project, targets=[quick])

    page.goto("/workspaces")
    expect(row(page, "app").locator(".pill")).to_have_text(words)
    expect(row(page, "app")).not_to_contain_text("not known")


def test_a_real_quick_scan_leaves_no_false_gap(browser, lab, estate):
    estate.deploy("logs", 'resource "aws_cloudwatch_log_group" "app" { name = "quick" }')
    estate.write("trueup.yaml", "attribution: {enabled: false}\nconfig_rules: false\n")
    estate.trueup("scan")
    quick = json.loads(estate.trueup("scan", "--quick", "--format", "json").stdout)
    assert "partial" in {entry["status"] for entry in quick["coverage"]}

    with open_project(estate.root) as project, served(lambda _: project) as url:
        token = tokens.issue(project.store, "lee", Role.VIEWER, "test")
        with new_page(browser, url, token) as page:
            expect(page.locator("#not-checked")).to_contain_text("Every target was checked")
            page.goto("/workspaces")
            expect(row(page, "logs")).not_to_contain_text("not known")


def test_the_report_names_the_rule_and_its_times_agree_with_the_trail(page, project):
    rule = Child("security_group_rule", "sg-1", "k", "ingress", {}, "tcp 22 from 0.0.0.0/0")
    # Not on the minute, since the trail keeps whole seconds and the report rounds down.
    changed_at = now() - timedelta(minutes=50, seconds=5)
    actor = Actor(ActorKind.PERSON, "user/lee", "Authorize", changed_at)
    added = drift("web", kind=Kind.ATTACHED, child=rule, actor=actor)
    scanned(project, added, days_ago=30 / 1440)  # the scan took half an hour

    page.goto(f"/findings/{added.id}")
    expect(row(page, "Opened as")).to_contain_text("just now")
    page.goto("about:blank")
    page.set_content(review_html(review(project, now() - timedelta(days=1))))
    expect(page.get_by_text("A rebuild would")).to_contain_text("+ tcp 22 from 0.0.0.0/0")
    expect(page.locator(".tile", has_text="Time to detect")).to_contain_text("50 min")


def test_a_source_finds_every_caller_and_the_graph_tells_them_apart(page, project):
    source = "terraform-aws-modules/security-group/aws"
    for name, version in (("prod", "5.1.0"), ("staging", "4.0.0"), ("dev", None)):
        folder = project.root / name / "eu-west-1/shared-services/network"
        folder.mkdir(parents=True)
        pin = f'version = "{version}"' if version else ""
        code = f'provider "aws" {{}}\nmodule "sg" {{\n source = "{source}"\n {pin}\n}}\n'
        (folder / "main.tf").write_text(code)

    page.goto(f"/modules?q={source}")
    labels = page.locator(".graph text").all_text_contents()
    assert len(labels) == len(set(labels)) == 6
    assert "staging/eu-west-1/shared-services/network" in labels


def test_a_new_exception_has_all_its_days_and_its_id_finds_its_trail(page, project):
    see(project, resized())
    page.goto(f"/findings/{ID}")
    page.get_by_label("Reason for the exception").fill("the sale")
    press(page, "Preview exception")
    press(page, "Add the exception")
    page.goto("/exceptions")
    expect(row(page, "the sale")).to_contain_text("in 3 days")
    row(page, "the sale").locator('a[href^="/audit"]').click()
    expect(row(page, "excepted")).to_contain_text("the sale")
