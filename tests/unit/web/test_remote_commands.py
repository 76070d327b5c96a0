"""The everyday commands against a service on loopback, from a folder that has no store."""

import gzip
import json
import re
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest

from tests.support.dashboard import served
from tests.support.decisions import ID, opened_port, project_with, resized, see, stored, trail
from tests.support.plans import drifted, plan, resource
from tests.support.service import open_inbox
from trueup.cli import remote
from trueup.model.access import Role
from trueup.model.drift.decision import Action
from trueup.model.remedies.refusal import Guard, Objection
from trueup.remedy.request import Proposal, RemedyOutcome, Result
from trueup.service import tokens, use_cases
from trueup.service.jobs.enqueue import OUTCOME, REQUEST
from trueup.store.service import jobs
from trueup.store.triage import audit

WEB = {"id": "i-1", "instance_type": "t3.micro"}
OTHER = "ffff00000000"


@pytest.fixture
def project(store, tmp_path_factory):
    made = project_with(store, tmp_path_factory.mktemp("service"))
    see(made, resized(), opened_port(id=OTHER, resource_id="sg-1"))
    return made


@pytest.fixture
def sign_in(project, monkeypatch):
    def as_role(role, name="lee"):
        token = tokens.issue(project.store, name, Role(role), "test")
        monkeypatch.setenv("TRUEUP_TOKEN", token)
        return token

    monkeypatch.setattr(remote, "_FIRST_WAIT", 0)
    monkeypatch.setattr(remote, "_POLL_SECONDS", 0.01)
    with served(lambda _: project) as url:
        monkeypatch.setenv("TRUEUP_SERVER", url)
        as_role("operator")
        as_role.url = url
        yield as_role


@pytest.mark.parametrize(
    "line",
    [
        *("findings", "findings --format csv --since 1d", "findings --severity critical"),
        *(f"show {ID[:6]}", f"show {OTHER} --format json", "show abcd", "triage list"),
        *("exception list", "approvals", "incidents", "lock"),
    ],
)
def test_a_command_prints_what_it_prints_beside_the_store(
    command, sign_in, project, monkeypatch, tmp_path, line
):
    command("exception", "add", ID, "--until", "2d", "--reason", "load test")
    command("incidents", "open", "INC-1", "--reason", "slow")
    command("incidents", "log", "INC-1", OTHER, "--reason", "to get in")
    command("lock", "acquire", "--workspace", "app")
    sign_in("viewer")
    through_the_service = command(*line.split())
    assert not (tmp_path / ".trueup").exists()

    monkeypatch.delenv("TRUEUP_SERVER")
    monkeypatch.setenv("TRUEUP_STORE", str(project.store.url))
    assert through_the_service == command(*line.split())


def test_decisions_are_recorded_under_the_tokens_name(command, sign_in, project, monkeypatch):
    monkeypatch.setenv("TRUEUP_USER", "someone-else")
    for line in (
        f"triage assign {ID} payments",
        "triage ack --all --yes --reason seen",
        f"triage unack {ID}",
        "exception declare aws_instance.web --workspace app --attribute ami --until 1d --reason x",
        "pause --reason freeze",
    ):
        assert command(*line.split())[0] == 0, line
    made = command("exception", "add", ID, "--until", "30d", "--reason", "sale")[1]
    assert command("exception", "end", made.split()[1])[0] == 0

    assert (stored(project).owner, stored(project, OTHER).status) == ("payments", "acknowledged")
    with project.store.read() as connection:
        assert {record.who for record in audit.records(connection)} == {"trueup", "test", "lee"}


@pytest.mark.parametrize(
    "line",
    [
        *(f"triage {verb} {ID} --reason x" for verb in ("ack", "unack", "sign-off")),
        *(f"triage assign {ID} web", f"triage ticket {ID}", "triage ack --all --yes --reason x"),
        *(f"exception add {ID} --until 1d --reason x", "exception end abcd"),
        "exception declare a.b --workspace app --attribute c --until 1d --reason x",
        *("approvals approve abcd", "approvals reject abcd", "pause --reason x", "resume"),
        *(f"{fix} {ID}" for fix in ("revert", "undo", "adopt", "exempt")),
        *("lock acquire --workspace app", "lock renew abcd", "lock release abcd"),
        *(f"incidents {verb} I --reason x" for verb in ("open", "close")),
        *(f"incidents {verb} I {ID} --reason x" for verb in ("log", "remove")),
    ],
)
def test_a_viewer_is_refused_every_action(command, sign_in, project, line):
    sign_in("viewer")
    before = trail(project)
    code, _, said = command(*line.split())
    assert (code, trail(project)) == (3, before) and "yours is viewer" in said


def test_every_use_case_can_travel_and_every_action_takes_the_caller():
    for name in use_cases.QUERIES | use_cases.ACTIONS:
        use_case = use_cases.named(name)
        assert use_cases.of(use_case.function) is use_case
        assert ("caller" in use_case.function.__annotations__) != use_case.is_query, name


def test_a_lock_is_held_on_the_service_while_a_command_runs(command, sign_in, project):
    inner = [sys.executable, "-m", "trueup", "lock"]
    code, out, _ = command("lock", "run", "--workspace", "app", "--", *inner)
    assert code == 0 and "lee holds a running lock on workspace app" in out
    assert trail(project, "lock") == ["acquired", "released"]


def test_the_gate_judges_a_large_plan_by_the_services_decisions(command, sign_in, tmp_path):
    filler = [resource(f"aws_instance.n{n}", WEB | {"id": f"i-n{n}"}) for n in range(400)]
    changed = drifted("aws_instance.web", WEB, {"instance_type": "t3.large"})
    (tmp_path / "plan.json").write_text(json.dumps(plan(changed, *filler)), encoding="utf-16")
    assert command("gate", "plan.json", "--workspace", "app")[0] == 2

    command("exception", "add", ID, "--until", "1d", "--reason", "the sale")
    sign_in("viewer")
    code, out, _ = command("gate", "plan.json", "--workspace", "app")
    assert code == 3 and "someone chose to keep" in out


@contextmanager
def worker(project, *objections):
    """Answers each fix that is queued, and gives the requests that it was asked for."""
    asked = []
    stop = threading.Event()

    def work():
        while not stop.wait(0.01):
            with project.store.write() as connection:
                for job in jobs.by_subject(connection, jobs.Task.REMEDY).values():
                    if job.state is not jobs.JobState.DONE:
                        finish(connection, job)

    def finish(connection, job):
        request = REQUEST.validate_python(job.details["request"])
        asked.append(request)
        proposal = Proposal(resized(), Action(job.details["action"]), ("~ back to t3.micro",), "d1")
        result = Result.DONE if request.apply else Result.PREVIEW
        if objections:
            proposal, result = replace(proposal, objections=objections), Result.REFUSED
        outcome = OUTCOME.dump_python(RemedyOutcome(result, result, proposal), mode="json")
        done = jobs.table.update().where(jobs.table.c.subject == job.subject)
        connection.execute(done.values(state=jobs.JobState.DONE, result=outcome))

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield asked
    finally:
        stop.set()
        thread.join()


def test_a_fix_is_bound_to_its_preview_and_an_edit_becomes_a_pull_request(
    command, sign_in, project
):
    with worker(project) as asked:
        code, out, _ = command("revert", ID, "--apply", "--yes")
        assert code == 0 and re.search("back to t3.micro.*done", out, re.DOTALL)
        assert command("adopt", ID)[0] == 0
        assert command("revert", ID, "--override", "lock")[0] == 3
    assert [(r.who, r.apply, r.digest, r.pull_request) for r in asked] == [
        ("lee", False, None, False),
        ("lee", True, "d1", False),
        ("lee", False, None, True),
    ]


def test_a_refused_apply_is_on_the_record_and_a_refused_dry_run_is_not(command, sign_in, project):
    with worker(project, Objection(Guard.LOCK, "a deployment holds a lock")) as asked:
        assert command("revert", ID)[0] == 3 and trail(project, "revert") == []
        code, out, _ = command("revert", ID, "--apply", "--yes")
    assert (code, trail(project, "revert")) == (3, ["refused"]) and "Refused for 1 reason" in out
    assert not any(request.apply for request in asked)


def test_a_fix_does_not_wait_for_ever_where_no_worker_runs(command, sign_in, monkeypatch):
    monkeypatch.setattr(remote, "_NO_WORKER_SECONDS", 0)
    code, _, said = command("revert", ID)
    assert code == 1 and "no worker" in said


def test_the_route_checks_what_it_is_sent(sign_in, project):
    headers = {"Authorization": f"Bearer {sign_in('operator')}"}

    def post(name, body, **more):
        content = gzip.compress(json.dumps(body).encode()) if isinstance(body, dict) else body
        url = f"{sign_in.url}/api/v1/commands/{name}"
        return httpx.post(url, content=content, headers=more or headers).status_code

    naive = {"finding_id": ID, "until": "2099-01-01T00:00", "reason": "x"}
    assert post("gate", {}, Authorization="Bearer no") == 401
    assert post("nothing", {}) == 404
    assert post("locks", b"{}") == 400
    assert post("finding", {"typed_id": "x" * 100_000}) == 413
    assert post("finding", {"typed_id": "a\0"}) == 400
    assert post("select", {"wanted": {"colour": "red"}}) == post("exception-add", naive) == 422

    claimed = {"who": "kim", "unattended": True, "approved": True}
    with worker(project) as asked:
        assert post("fix", {"finding_id": ID, "action": "revert", "request": claimed}) == 200
        while not asked:
            pass
    assert asked == [replace(asked[0], who="lee", unattended=False, approved=False)]


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("TRUEUP_TOKEN", "", "TRUEUP_TOKEN is not set"),
        ("TRUEUP_TOKEN", "trueup_wrong", "expired or was revoked"),
        ("TRUEUP_SERVER", "ftp://127.0.0.1", "should look like"),
        ("TRUEUP_SERVER", "http://lee:hunter2@127.0.0.1", "should look like"),
        ("TRUEUP_SERVER", "{url}/findings", "check TRUEUP_SERVER"),
        ("TRUEUP_SERVER", " {url}/api/v1/ ", ""),
    ],
)
def test_a_wrong_setting_is_named(command, sign_in, monkeypatch, variable, value, words):
    monkeypatch.setenv(variable, value.format(url=sign_in.url))
    code, _, said = command("findings")
    assert code == bool(words) and words in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("status", "line", "tries", "words"),
    [
        (200, "lock", 1, "does not answer as"),
        (503, "lock", 5, "try again"),
        (503, "pause --reason x", 1, "may have been done"),
        (429, "pause --reason x", 5, "429"),
        (302, "lock", 1, "redirects to http://127.0.0.1"),
    ],
)
def test_only_what_cannot_have_been_done_is_sent_again(
    command, sign_in, monkeypatch, status, line, tries, words
):
    with open_inbox() as proxy:
        proxy.status = status
        proxy.headers = {"Location": "/sign-in"}
        monkeypatch.setenv("TRUEUP_SERVER", proxy.url)
        code, _, said = command(*line.split())
    assert (code, len(proxy.tries)) == (1, tries) and words in said


def test_a_command_that_needs_the_store_does_not_pass_for_the_services(command, sign_in):
    code, _, said = command("baseline", "list")
    assert code == 1 and "does not go through TRUEUP_SERVER" in said
