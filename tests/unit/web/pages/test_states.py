"""Each page shows what is true now."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.dashboard import Person, form_in, listed_in, text_of
from tests.support.decisions import ID, admin, group, port, project_with, resized, see, tag, trail
from tests.support.history import ACCOUNT, INVENTORIES, checked, drift, scanned, stray
from trueup.governance.report import review
from trueup.model.access import Role
from trueup.model.clock import now
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import Coverage, CoverageStatus, ManagedShare
from trueup.model.estate.tags import Compliance, ComplianceCount, TagFault, TagResource
from trueup.remedy.approval_policy import approval_for
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.service.jobs.enqueue import OUTCOME, find_job
from trueup.sources.observation import failure
from trueup.store.service import jobs
from trueup.store.tags import reports
from trueup.store.triage import audit, decisions
from trueup.triage.inputs import parse_until
from trueup.triage.suppressions import exceptions


@pytest.fixture
def project(store, tmp_path):
    return project_with(
        store, tmp_path, rules={"match": {"kind": "changed"}, "remedy": "two-person"}
    )


@pytest.fixture
def lee(project):
    return Person(project)


@pytest.fixture
def kim(project):
    return Person(project, "kim", Role.APPROVER)


def ask(project, finding, *attributes):
    proposal = Proposal(finding, Action.REVERT, ("~ a change",), f"digest {attributes}")
    request = RemedyRequest("lee", "wrong", apply=True, attributes=attributes)
    return proposal, approval_for(project, proposal, request)


def page_of(person, project, outcome):
    """The address of a remedy's page, whose job has ended so."""
    path = person.submit("/remedies", finding=ID, action="revert").url.path
    with project.store.write() as connection:
        job = find_job(project, path.rpartition("/")[2])
        jobs.finish(connection, job, OUTCOME.dump_python(outcome, mode="json"))
    return path


def test_the_trail_has_detection_a_fix_by_hand_and_a_return_and_nothing_else(project, lee):
    for seen in ([resized()], [resized()], [], [], [resized()], [resized()]):
        see(project, *seen)
    assert trail(project, "finding") == ["detected", "resolved", "returned"]
    exceptions.add(project, admin("lee"), ID, parse_until("1d"), "a test")
    for typed in (ID, ID[:8], "aws_instance.web", "i-1"):
        page = lee.get("/audit", params={"subject": typed})
        assert listed_in(page) == [ID] * 4 and "put right outside trueup" in page.text
    with project.store.read() as connection:
        assert audit.verify(audit.records(connection)).fault is None


def test_requests_for_two_attributes_both_stand_until_one_is_put_right(project, lee):
    finding = see(project, group(tag(), port()))
    ask(project, finding, "tags.Note")
    ask(project, finding, "ingress")
    assert text_of(lee.get("/approvals")).count("pending Revert") == 2
    see(project, group(port()))
    page = text_of(lee.get("/approvals"))
    assert page.count("pending Revert") == 1 and "void: tags.Note no longer differs" in page


def test_the_asker_sees_why_a_request_was_rejected(project, lee, kim):
    proposal, approval = ask(project, see(project, resized()))
    path = page_of(lee, project, RemedyOutcome(Result.WAITING, "", proposal, approval))
    assert "waits for a second person" in text_of(lee.get(path))
    kim.press(kim.get("/approvals"), "Reject", reason="not during the sale")
    for page in (path, "/approvals", f"/findings/{ID}"):
        shown = text_of(lee.get(page))
        assert "not during the sale" in shown and "waits" not in shown


def test_the_button_of_a_preview_says_what_it_does(project, lee, kim):
    finding = see(project, resized())
    proposal = Proposal(finding, Action.REVERT, ("~ a change",), "digest ()")
    path = page_of(lee, project, RemedyOutcome(Result.PREVIEW, "", proposal))
    job = lee.press(lee.get(path), "Ask for approval", reason="x").url.path.rpartition("/")[2]
    assert find_job(project, job).details["request"]["ask_only"]
    ask(project, finding)
    assert '<button class="primary"' not in lee.get(path).text
    waiting = kim.get("/approvals")
    kim.press(waiting, "Approve")
    kim.press(waiting, "Approve", reason="from an older tab")
    assert trail(project, "approval") == ["requested", "approved"]
    assert "Revert now, as approved" in lee.get(path).text
    see(project)
    assert "out of date" in lee.get(path).text and "Revert now" not in lee.get(path).text
    assert "void: a scan saw the finding resolved" in text_of(lee.get("/approvals"))


def test_an_approved_fix_that_waits_says_why_and_offers_a_way_on(project, lee, kim):
    _, approval = ask(project, see(project, resized()))
    assert "No worker that takes remedies" in kim.press(kim.get("/approvals"), "Approve").text
    with project.store.write() as connection:
        decisions.approvals.set(connection, approval.id, obstacle="kim excepted this")
    for path in ("/approvals", f"/findings/{ID}"):
        assert "not carried out: kim excepted this" in text_of(lee.get(path))
    assert lee.press(lee.get("/approvals"), "Preview it again").url.path.startswith("/remedies/")


def test_each_exception_shows_its_value_and_whether_it_holds(project, lee):
    other = "f" * 12
    see(project, group(port(22)), group(port(23), id=other), resized(id="e" * 12))
    for name in (ID, other, "e" * 12):
        exceptions.add(project, admin("lee"), name, parse_until("1d"), "a test")
    see(project, group(port(22)), resized("p5.48xlarge", id="e" * 12))
    rows = re.findall(r"<tr>.*?</tr>", lee.get("/exceptions").text, re.S)[1:4]
    for state, value in (("in force", "22"), ("is gone", "23"), ("no longer matches", "t3.large")):
        (row,) = (row for row in rows if state in row)
        assert re.search(rf"<code>[^<]*{value}", row)


def test_a_blocked_incident_names_each_blocker_and_drops_nothing_that_was_typed(project, lee):
    see(project, resized())
    page = lee.press(lee.get("/incidents"), "Open an incident", incident="INC-1", reason="down")
    page = lee.press(page, "Close the incident", subject="aws_instance.web")
    assert "did not log it" in page.text and 'value="aws_instance.web"' in page.text
    for reason in ("room", "more room"):
        page = lee.press(page, "Log the change", subject=ID, reason=reason)
    page = lee.press(page, "Close the incident")
    assert "INC-1 cannot close" in page.text and listed_in(page) == [ID, ID]
    assert "acknowledged aws_instance.web" in text_of(page).partition("because of these")[2]
    assert "Logged against an incident" in lee.get(f"/findings/{ID}").text


def test_a_resolved_finding_is_shown_as_past(project, lee):
    see(project, group(port()))
    assert "Live, in the cloud" in lee.get(f"/findings/{ID}").text
    see(project)
    page = lee.get(f"/findings/{ID}").text
    assert "Live" not in page and "values below are past" in page


def test_with_one_workspace_broken_the_inventory_gives_a_lower_bound(project, lee):
    partial = replace(
        checked(INVENTORIES[0], shares=[ManagedShare(ACCOUNT, "aws_instance", 6, 0, 4)]),
        coverage=Coverage(INVENTORIES[0], CoverageStatus.PARTIAL, "net was not read"),
    )
    scanned(project, targets=("app", failure("net", Tool.TOFU, "no backend"), partial))
    assert "Managed ≥60% at least 6 of 10" in text_of(lee.get("/"))
    accounts = text_of(lee.get("/accounts"))
    assert "At least 6 of 10 managed" in accounts and "none in what was checked" in accounts
    said = str(review(project, now() - timedelta(days=1)))
    assert "beside at least 6 managed" in said and "no inventory has been read" not in said.lower()


def test_tags_state_their_gap_and_link_every_owner_to_its_resources(project, lee):
    owners = {f"team-{n}": ComplianceCount(n, 1) for n in range(19)}
    faults = tuple(
        TagFault(TagResource(f"arn:aws:s3:::{name}", ACCOUNT, owner=name), {"Env": "is missing"})
        for name in owners
    )
    check = Compliance(now(), "1", ComplianceCount(171, 19), {}, owners, {})
    gap = Coverage("net", CoverageStatus.FAILED, "no backend")
    reports.save_check(project.store, check, faults, (gap,))
    page = lee.get("/tags")
    for words in ("Compliant ? 90% of those", "Not read 0+ and what is in 1 target", "failed net"):
        assert words in text_of(page)
    links = re.findall(r'href="(/tags/resources\?owner=.*?)"', page.text)
    assert len(links) == 19
    assert re.findall("arn:aws:s3:::[\\w-]+", lee.get(links[1]).text) == ["arn:aws:s3:::team-1"]


def test_a_scan_shows_its_progress_and_returns_with_new_numbers(project, lee):
    scanned(project, targets=["app"])
    page = lee.press(lee.get("/workspaces"), "Scan")
    assert page.headers["Refresh"] and "0 of 1 target done" in page.text
    assert "No worker that takes scans" in page.text
    with project.store.write() as connection:
        job = jobs.by_subject(connection, jobs.Task.SCAN)["app"]
        jobs.begin(connection, job.key, job.run_id)
    assert "Running app" in text_of(lee.get(page.url))
    scanned(project, drift("web"), targets=["app"])
    with project.store.write() as connection:
        jobs.finish(connection, job)
    ended = lee.get(page.url)
    assert ended.url.path == "/workspaces" and "Refresh" not in ended.headers
    assert "has ended" in ended.text and "1 open" in ended.text


def ended_so(project, response, result):
    path = response.url.path
    with project.store.write() as connection:
        jobs.finish(connection, find_job(project, path.rpartition("/")[2]), result)
    return path


def test_a_failed_pull_request_can_be_tried_again_with_its_reason(project, lee):
    see(project, resized())
    asked = {"action": "adopt", "digest": "d1", "pull_request": "yes", "reason": "we need it"}
    path = ended_so(project, lee.submit("/remedies", finding=ID, **asked), {"error": "no token"})

    again = form_in(lee.get(path), "Open a pull request")
    assert {name: again[name] for name in asked} == {name: [asked[name]] for name in asked}


def test_an_adoption_that_needs_a_workspace_offers_them(project, lee):
    bucket = stray("exports")
    scanned(project, bucket)
    error = {"error": "say which workspace is to manage it (--workspace): app, data"}
    for asked in (
        lee.submit("/remedies", finding=bucket.id, action="adopt"),
        lee.submit("/imports", finding=bucket.id),
    ):
        page = lee.get(ended_so(project, asked, error))
        assert 'name="workspace"' in page.text and '<option value="app">' in page.text


def test_a_reverts_page_says_when_its_words_no_longer_hold(project, lee):
    proposal = Proposal(see(project, resized()), Action.REVERT, ("~ a change",))
    see(project)
    path = page_of(lee, project, RemedyOutcome(Result.DONE, f"{ID} is resolved.", proposal))
    assert "is resolved" in text_of(lee.get(path))

    see(project, resized())
    assert "Since then the drift came back" in text_of(lee.get(path))
    undo = Write("w", ID, Action.UNDO, None, "kim", "", False, now(), state=WriteState.DONE)
    with project.store.write() as connection:
        decisions.writes.add(connection, undo)
    said = text_of(lee.get(path))
    assert "kim undid the revert, and the finding is now open" in said and "resolved" not in said


def test_the_trail_is_searched_by_a_requests_id_or_by_any_words_that_it_shows(project, lee):
    _, request = ask(project, see(project, resized()))
    for typed, words in ((request.id.upper(), "requested"), ("WRONG", "1 found"), ("%", "0 found")):
        assert words in text_of(lee.get("/audit", params={"subject": typed}))
