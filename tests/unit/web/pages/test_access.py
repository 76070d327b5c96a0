from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import update

from tests.support.dashboard import PAGES, Person, csrf_in
from tests.support.decisions import project_with
from tests.support.history import drift, scanned
from trueup.model.access import Role
from trueup.model.clock import now
from trueup.service import tokens
from trueup.store.schema import metadata
from trueup.web.app import create_app
from trueup.web.pages import PARTS
from trueup.web.pages.frame.session import COOKIE

POSTS = [route.path for part in PARTS for route in part.router.routes if "POST" in route.methods]


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


def is_signed_in(client):
    return client.get("/").url.path == "/"


def test_a_stranger_is_sent_to_sign_in_and_then_to_the_page_asked_for(project):
    stranger = TestClient(create_app(project))
    for path in (*PAGES, "/findings/abcd", "/remedies/abcd"):
        assert stranger.get(path).url.path == "/sign-in"
    form = stranger.get("/findings?severity=high")
    fields = {"csrf": csrf_in(form), "next": form.url.params["next"]}
    assert stranger.post("/sign-in", data=fields | {"token": "wrong"}).status_code == 401
    before, token = (
        stranger.cookies[COOKIE],
        tokens.issue(project.store, "lee", Role.VIEWER, "test"),
    )
    page = stranger.post("/sign-in", data=fields | {"token": token})
    assert page.url.raw_path == b"/findings?severity=high" and stranger.cookies[COOKIE] != before
    assert stranger.get("/api/v1/findings").status_code == 200


@pytest.mark.parametrize("elsewhere", ["https://a.example", "//a.example", "/\\a.example", "/\t/a"])
def test_signing_in_never_leads_to_another_site(project, elsewhere):
    person = Person(project)
    person.follow_redirects = False
    assert person.submit("/sign-in", token=person.token, next=elsewhere).headers["location"] == "/"


def test_every_page_has_a_strict_policy_even_on_an_empty_store(project):
    person = Person(project)
    for path in (*PAGES, "/sign-in"):
        page = person.get(path)
        policy = page.headers["Content-Security-Policy"]
        assert page.status_code == 200 and policy.startswith("default-src 'none'")
        assert "unsafe" not in policy and "frame-ancestors 'none'" in policy
    assert "Nothing has been scanned yet" in person.get("/").text


def test_no_form_is_taken_without_this_sessions_own_proof(project):
    person, other = Person(project, role=Role.ADMIN), Person(project, "kim")
    assert len(POSTS) > 8
    for path in POSTS:
        cross_site = {"Sec-Fetch-Site": "cross-site"}
        refused = [
            person.post(path),
            person.post(path, data={"csrf": other.csrf}),
            person.post(path, data={"csrf": person.csrf}, headers=cross_site),
        ]
        assert [(r.status_code, "out of date" in r.text) for r in refused] == [(403, True)] * 3


def test_each_step_needs_its_role(project):
    (finding,) = scanned(project, drift("web")).findings
    viewer, operator = Person(project, "kim", Role.VIEWER), Person(project)
    for path in (path for path in POSTS if not path.startswith("/sign-")):
        answer = viewer.submit(path, approval="ab12", verdict="approve")
        assert answer.status_code == 403 and "yours is viewer" in answer.text, path
    assert "Preview revert" not in viewer.get(f"/findings/{finding.id}").text
    for answer in (
        operator.submit("/approvals", approval="ab12", verdict="reject"),
        operator.submit("/remedies", finding=finding.id, action="revert", override="destroy"),
        operator.submit("/tags", arn="arn:aws:s3:::a", reason="checked"),
    ):
        assert answer.status_code == 403 and "needs the approver role" in answer.text


def test_a_session_ends_with_its_sign_out_its_token_or_its_time(project):
    leaving, revoked, late = (Person(project, name) for name in ("lee", "kim", "sam"))
    copied = TestClient(leaving.app, cookies={COOKIE: leaving.cookies[COOKIE]})
    assert all(map(is_signed_in, (copied, revoked, late)))
    leaving.submit("/sign-out")
    tokens.revoke(project.store, revoked.token.split("_")[1], "test")
    assert list(map(is_signed_in, (copied, revoked, late))) == [False, False, True]
    with project.store.write() as connection:
        expired = {"expires_at": now() - timedelta(seconds=1)}
        connection.execute(update(metadata.tables["sessions"]).values(expired))
    assert not is_signed_in(late)


def test_the_cookie_is_kept_from_scripts_from_plain_http_and_from_the_store(store, tmp_path):
    project = project_with(store, tmp_path, dashboard={"url": "https://drift.example"})
    cookie = TestClient(create_app(project)).get("/sign-in").headers["set-cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "Secure", "SameSite=lax"))
    secret = Person(project_with(store, tmp_path)).cookies[COOKIE]
    assert secret.encode() not in (tmp_path / "store.db").read_bytes()
