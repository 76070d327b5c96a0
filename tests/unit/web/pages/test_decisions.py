import html
import re
from dataclasses import replace

import pytest

from tests.support import plans
from tests.support.busy import fill
from tests.support.dashboard import PAGES, Person, listed_in
from tests.support.decisions import project_with, stored
from tests.support.history import drift, exposure, scanned
from trueup.model.access import Role
from trueup.model.drift.change_records import revision
from trueup.model.drift.decision import Action
from trueup.model.drift.finding import Change, Status
from trueup.model.remedies.refusal import Guard, Objection
from trueup.project import open_project
from trueup.remedy.request import Proposal, RemedyOutcome, Result
from trueup.service.jobs.enqueue import OUTCOME, find_job
from trueup.store.service import jobs
from trueup.store.tags import reports


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path, triage={"security_team": "kim"})


@pytest.fixture
def person(project):
    return Person(project)


def confirmed(person, preview, action="/findings"):
    """Send the hidden fields of the preview's form."""
    fields = {}
    form = preview.text.partition(f'action="{action}"')[2]
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form):
        fields.setdefault(name, []).append(html.unescape(value))
    return person.post(action, data=fields)


def test_a_bulk_decision_goes_as_far_as_it_may_and_says_what_it_could_not_do(project, person):
    ids = [finding.id for finding in scanned(project, exposure("a"), drift("b")).findings]
    assert (
        "Assigned 2 findings."
        in person.submit("/findings", decision="assign", finding=ids, owner="data").text
    )
    assert listed_in(person.get("/findings?owner=data")) == ids
    page = confirmed(
        person, person.submit("/findings/exception", finding=ids, until="2d", reason="x")
    )
    assert "Excepted 1 finding. Not done" in page.text and "sign-off" in page.text
    assert [stored(project, name).status for name in ids] == [Status.OPEN, Status.EXCEPTED]
    assert "Not done" not in person.get("/findings").text
    seen = {"finding": ids[0], "revision": revision(stored(project, ids[0]))}
    Person(project, "kim").submit("/findings", decision="sign-off", reason="fine", **seen)
    person.submit("/findings/exception", finding=ids[0], until="2d", reason="x")
    assert stored(project, ids[0]).status is Status.OPEN  # a preview changes nothing
    person.submit("/findings", decision="acknowledge", reason="on it", **seen)
    assert "acknowledged until" in stored(project, ids[0]).decision


def test_an_exception_covers_only_what_its_preview_showed(project, person):
    (finding,) = scanned(project, drift("web")).findings
    asked = {"finding": finding.id, "until": "2d", "reason": "a load test"}
    preview = person.submit("/findings/exception", **asked)
    scanned(project, replace(finding, changes=(Change("instance_type", "a", "a", "p5.48xlarge"),)))
    assert "changed since the preview" in confirmed(person, preview).text
    confirmed(person, person.submit("/findings/exception", **asked))
    assert stored(project, finding.id).status is Status.EXCEPTED
    (exception,) = re.findall(r'name="exception" value="(\w+)"', person.get("/exceptions").text)
    person.submit("/exceptions", exception=exception)
    assert stored(project, finding.id).status is Status.OPEN


def test_an_incident_cannot_close_over_its_drift(project, person):
    (finding,) = scanned(project, drift("web")).findings
    person.submit("/incidents", step="open", incident="INC-1", reason="an outage")
    person.submit("/incidents", step="log", incident="INC-1", subject=finding.id, reason="room")
    assert "cannot close" in person.submit("/incidents", step="close", incident="INC-1").text
    scanned(project)
    assert "Closed INC-1." in person.submit("/incidents", step="close", incident="INC-1").text


def test_only_a_previewed_remedy_is_applied(project, person):
    (finding,) = scanned(project, drift("web")).findings
    for fields, applies in (({"apply": "true"}, False), ({"digest": "abc", "reason": "x"}, True)):
        page = person.submit("/remedies", finding=finding.id, action="revert", **fields)
        asked = find_job(project, page.url.path.rpartition("/")[2]).details["request"]
        assert (asked["who"], asked["apply"]) == ("lee", applies)
        assert "no worker that takes remedies" in page.text and page.headers["Refresh"]


def test_a_refusal_names_its_guard_and_only_an_approver_is_offered_the_override(project, person):
    (finding,) = scanned(project, drift("web")).findings
    path = person.submit("/remedies", finding=finding.id, action="revert").url.path
    objection = Objection(Guard.DESTROY, "it would replace the instance")
    refusal = RemedyOutcome(
        Result.REFUSED, "Refused", Proposal(finding, Action.REVERT, objections=(objection,))
    )
    job = find_job(project, path.rpartition("/")[2])
    with project.store.write() as connection:
        jobs.finish(connection, job, OUTCOME.dump_python(refusal, mode="json"))
    page, approver = person.get(path), Person(project, "kim", Role.APPROVER)
    assert objection.message in page.text and 'name="override"' not in page.text
    again = confirmed(approver, approver.get(path), "/remedies")
    asked = find_job(project, again.url.path.rpartition("/")[2]).details["request"]
    assert (asked["overrides"], asked["apply"]) == (["destroy"], False)


def test_approvals_and_the_quarantine_take_an_approver_who_did_not_ask(project):
    fill(project, 0, "kim")
    asker, approver = (Person(project, name, Role.APPROVER) for name in ("KIM", "sam"))
    verdict = {"approval": "ab12cd34", "verdict": "approve"}
    assert "another person must approve" in asker.submit("/approvals", **verdict).text
    assert "Approved by sam" in approver.submit("/approvals", **verdict).text
    withdrawn = Person(project, "kim").submit("/approvals", **verdict | {"verdict": "reject"})
    assert "is rejected" in withdrawn.text
    approver.submit("/tags", arn="arn:aws:s3:::kim", reason="reviewed")
    assert reports.quarantine(project.store) == []


def test_the_overview_shows_what_was_not_checked_beside_what_drifted(project, person):
    fill(project, 0)
    text = re.sub(r"(<[^>]+>|\s)+", " ", person.get("/").text)
    for shown in ("Critical 1 ", "Not checked 1 in full, of 44", "Managed 90%", "failed broken/"):
        assert shown in text


def test_a_secret_reaches_no_page(tmp_path):
    secret = "correct-horse-battery"
    changed = plans.drifted("aws_db_instance.main", {"password": "old"}, {"password": secret})
    (finding,) = plans.scan_document(tmp_path, plans.plan(changed))["findings"]
    with open_project(tmp_path) as project:
        person = Person(project)
        pages = [person.get(path).text for path in (*PAGES, f"/findings/{finding['id']}")]
        assert "masked" in pages[-1] and secret not in "".join(pages)
        assert listed_in(person.get("/findings?q=horse")) == []


def test_the_graph_shows_modules_and_state_links_and_survives_a_cycle(project, person):
    reads = 'data "terraform_remote_state" "s" {{\n backend = "local"\n'
    reads += ' config = {{ path = "../{}/terraform.tfstate" }}\n}}\nprovider "aws" {{}}\n'
    files = {
        "a": reads.format("b") + 'module "m" { source = "../modules/m" }\n',
        "b": reads.format("a"),
        "c": 'provider "aws" {}\nresource "aws_vpc" "v" {}\n',
        "modules/m": 'resource "aws_vpc" "v" {}\n',
    }
    for folder, code in files.items():
        (project.root / folder).mkdir(parents=True)
        (project.root / folder / "main.tf").write_text(code)
    page = person.get("/modules?q=modules/m").text
    drawn = set(re.findall(r"<title>((?:workspace|module) .*?)</title>", page))
    assert drawn == {"workspace a", "workspace b", "module modules/m"}
    assert page.count('<path class="state"') == 2


@pytest.mark.parametrize(
    ("path", "fields", "status"),
    [
        ("/findings?severity=dire", None, 400),
        ("/findings?after=nothing", None, 400),
        ("/findings/zzzz", None, 404),
        ("/audit?before=99999999999999999999", None, 400),
        ("/workspaces?page=0", None, 400),
        ("/remedies/nothing", None, 404),
        ("/sign-in/oidc", None, 404),
        ("/findings", {"decision": "assign", "owner": "a"}, 400),
        ("/findings", {"decision": "assign", "owner": "a", "finding": list(range(51))}, 400),
        ("/findings/exception", {"finding": "abcd", "until": "never", "reason": "x"}, 400),
        ("/remedies", {"action": "destroy"}, 400),
        ("/scans", {"target": "a\0b"}, 400),
    ],
)
def test_bad_input_gets_a_page_that_says_so(person, path, fields, status):
    answer = person.get(path) if fields is None else person.submit(path, **fields)
    assert answer.status_code == status and 'role="alert"' in answer.text


@pytest.mark.parametrize("decision", ["acknowledge", "sign-off"])
def test_a_decision_from_a_page_that_is_out_of_date_is_refused(project, decision):
    person = Person(project, "kim")
    (finding,) = scanned(project, drift("web")).findings
    shown = re.search(r'name="revision" value="(\w+)"', person.get(f"/findings/{finding.id}").text)
    scanned(project, replace(finding, changes=(Change("instance_type", "a", "a", "p5.48xlarge"),)))
    asked = {"finding": finding.id, "revision": shown[1], "decision": decision, "reason": "fine"}
    assert "has changed since" in person.submit("/findings", **asked).text
    assert stored(project, finding.id).decision is None
