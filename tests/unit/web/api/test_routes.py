"""The JSON API, called as a client calls it."""

import re

import pytest
from fastapi.testclient import TestClient

from tests.support.decisions import ID, project_with, resized, see, trail
from trueup.model.access import Role
from trueup.service import tokens
from trueup.store.service.tokens import tokens as stored_tokens
from trueup.web import limits
from trueup.web.app import create_app


@pytest.fixture
def project(store, tmp_path):
    return project_with(store, tmp_path)


@pytest.fixture
def caller(project):
    app = create_app(project)

    def client(role=None, name=None):
        token = role and tokens.issue(project.store, name or role, Role(role), "test")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return TestClient(app, "http://127.0.0.1/api/v1", headers=headers)

    return client


def routes(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            yield method.upper(), "http://127.0.0.1" + re.sub(r"\{\w+\}", "abcd", path)


def test_only_healthz_is_open_and_a_viewer_can_write_nothing(caller):
    stranger, viewer = caller(), caller("viewer")
    forged = {"Authorization": viewer.headers["Authorization"][:-4] + "zzzz"}
    described = list(routes(viewer))
    assert len(described) > 20 and all("/api/v1/" in url for _, url in described)

    for method, url in (*described, ("GET", "/openapi.json"), ("GET", "http://127.0.0.1/metrics")):
        assert stranger.request(method, url).status_code == 401, url
        assert stranger.request(method, url, headers=forged).status_code == 401, url
        if method != "GET" or url.endswith("tokens"):
            assert viewer.request(method, url, json={}).status_code == 403, url
    assert stranger.get("http://127.0.0.1/healthz").json() == {"status": "ok"}


def test_an_operator_may_not_approve_and_an_approver_may_not_issue_tokens(caller):
    assert caller("operator").post("/approvals/abcd/approve").status_code == 403
    assert (
        caller("approver").post("/tokens", json={"name": "x", "role": "admin"}).status_code == 403
    )


def test_a_token_is_kept_as_a_hash_and_stops_when_revoked(caller, project):
    admin = caller("admin")
    token = admin.post("/tokens", json={"name": "ci", "role": "viewer"}).json()["token"]
    as_ci = {"Authorization": f"Bearer {token}"}
    (listed,) = [item for item in admin.get("/tokens").json()["items"] if item["name"] == "ci"]
    assert admin.get("/findings", headers=as_ci).status_code == 200

    assert admin.delete(f"/tokens/{listed['id']}").status_code == 204

    assert admin.get("/findings", headers=as_ci).status_code == 401
    with project.store.read() as connection:
        rows = str(connection.execute(stored_tokens.c.id.table.select()).all())
    assert token.split("_")[2] not in rows and "hash" not in listed


def test_paging_gives_each_finding_once_while_others_resolve(caller, project):
    every = [resized(id=f"{n:012x}", address=f"aws_instance.n{n}") for n in range(25)]
    see(project, *every)
    viewer = caller("viewer")
    page = viewer.get("/findings?limit=10").json()
    ids = [item["id"] for item in page["items"]]
    see(project, *every[5:])
    while page["next"]:
        page = viewer.get("/findings", params={"limit": 10, "after": page["next"]}).json()
        ids += [item["id"] for item in page["items"]]

    assert ids == [finding.id for finding in every]
    assert len(viewer.get("/findings?status=resolved").json()["items"]) == 5
    assert viewer.get("/findings?severity=critical").json() == {"items": [], "next": None}
    assert [c["status"] for c in viewer.get("/coverage").json()["items"]] == ["checked"]
    metrics = viewer.get("http://127.0.0.1/metrics").text
    assert 'trueup_findings{kind="changed",severity="medium",status="open"} 20.0' in metrics


def test_decisions_and_exceptions_are_recorded_under_the_tokens_name(caller, project):
    see(project, resized())
    api = caller("operator", "deploys")
    assigned = api.post("/decisions", json={"finding": ID, "decision": "assign", "owner": "web"})
    (made,) = api.post("/exceptions", json={"finding": ID, "until": "3d", "reason": "test"}).json()
    assert assigned.json()["owner"] == "web"
    assert api.get(f"/findings/{ID[:6]}").json()["status"] == "excepted"
    assert api.get("/exceptions").json()["items"] == [made]

    api.delete(f"/exceptions/{made['id']}")

    assert api.get(f"/findings/{ID}").json()["status"] == "open"
    first = api.get("/decisions?limit=1").json()
    rest = api.get("/decisions", params={"finding": ID, "after": first["next"]}).json()
    assert [(d["verb"], d["who"]) for d in first["items"] + rest["items"]] == [
        (verb, "deploys") for verb in ("assigned", "excepted", "exception ended")
    ]


def test_a_lock_is_ended_by_its_holder_or_an_admin(caller, project):
    holder = caller("operator", "deploys")
    lock = holder.post("/locks", json={"scope": "workspace", "name": "app", "ttl": "5m"}).json()
    assert holder.post(f"/locks/{lock['id']}/renew").status_code == 204
    (renewed,) = holder.get("/locks").json()["items"]
    assert renewed["expires_at"] > lock["expires_at"]

    assert caller("operator").delete(f"/locks/{lock['id']}").status_code == 403
    assert caller("admin").delete(f"/locks/{lock['id']}").status_code == 204
    assert trail(project, "lock") == ["acquired", "released"]


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("POST", "/scans", b"x" * (limits.LARGEST_BODY + 1), 413),
        ("POST", "/scans", [b"x" * 1024] * 100, 413),
        ("POST", "/scans", b"{not json", 422),
        ("POST", "/scans", b"\xff\xfe\xfd", 400),
        ("POST", "/scans", b"[" * 60_000, 400),
        ("POST", "/scans", b'{"target": "app"}', 422),
        ("POST", "/scans", b'{"targets": ["a\\u0000"]}', 422),
        ("POST", "/scans", b'{"targets": ["\\ud800"]}', 422),
        ("POST", "/scans", b'{"targets": ["nowhere"]}', 400),
        ("POST", "/locks", b'{"scope": "account", "name": "12"}', 400),
        ("POST", "/locks", b'{"scope": "workspace", "name": "a", "ttl": "soon"}', 422),
        ("POST", "/exceptions", b'{"finding": "abcd", "until": "1999", "reason": "x"}', 400),
        ("POST", "/reverts", b'{"finding": "abcd"}', 400),
        ("GET", "/findings?limit=100000", None, 422),
        ("GET", "/findings?after=***", None, 400),
        ("GET", "/decisions?after=YWJj", None, 400),
        ("GET", "/findings?owner=%00", None, 400),
        ("GET", "/findings?owner=" + "x" * 5000, None, 414),
        ("GET", "/findings/nothing", None, 404),
        ("GET", "/jobs/nothing", None, 404),
    ],
    ids=range(20),
)
def test_a_bad_request_gets_a_4xx_and_a_short_reason(caller, method, path, content, status):
    json = {"content-type": "application/json"}
    answer = caller("admin").request(method, path, content=content, headers=json)
    assert answer.status_code == status, answer.text
    assert 10 < len(answer.json()["detail"]) < 300


def test_an_address_past_its_rate_is_refused_but_for_healthz(caller, monkeypatch):
    monkeypatch.setattr(limits, "BURST", 3)
    monkeypatch.setattr(limits, "PER_SECOND", 2**-12)
    stranger = caller()
    assert [stranger.get("/findings").status_code for _ in range(6)][::5] == [401, 429]
    assert stranger.get("http://127.0.0.1/healthz").status_code == 200


def test_tokens_on_the_command_line(command):
    _, token, _ = command("token", "create", "ci", "--role", "operator", "--path", ".")
    token_id = token.split("_")[1]
    assert re.search(rf"{token_id} +ci +operator +never", command("token")[1])
    assert command("token", "revoke", token_id)[0] == 0
    assert token_id not in command("token")[1]


def test_an_owner_beside_another_decision_is_assigned_too(caller, project):
    see(project, resized())
    asked = {"finding": ID, "decision": "acknowledge", "reason": "ours", "owner": "web"}
    finding = caller("operator").post("/decisions", json=asked).json()
    assert (finding["status"], finding["owner"]) == ("acknowledged", "web")
