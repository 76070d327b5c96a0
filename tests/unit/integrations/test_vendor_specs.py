"""What trueup sends, and what the stand-ins answer, held against the vendors' own descriptions."""

import re

import pytest
from jsonschema import Draft4Validator

from tests.support import vendor_specs, vendors
from tests.support.forge_comments import STRANGER, US, GitLabComments
from tests.support.vendors import serving
from trueup.config.decisions import ForgeSettings, TicketSettings
from trueup.config.service import Channel
from trueup.integrations.forges import forge_for
from trueup.integrations.tickets import tracker_for
from trueup.model.drift.finding import Severity
from trueup.notify import channels


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    for name, value in vendors.ENV.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=[vendor_specs.restated, vendor_specs.published])
def spec(request):
    return request.param


def recorded(vendor):
    """Each exchange as method, path, query, body, status and answer."""
    exchanges, answer = [], vendor.answer

    def record(*request):
        given = answer(*request)
        exchanges.append((*request, *given[:2]))
        return given

    vendor.answer = record
    return exchanges


def faults_in(spec, method, path, query, body, status, answer):
    fitting = [t for t in spec["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", t), path)]
    operation = spec["paths"][min(fitting, key=lambda t: t.count("{"))][method.lower()]
    named = {p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"}
    faults = [f"no parameter {name}" for name in query.keys() - named]
    parts = ((operation.get("requestBody"), body), (operation["responses"][str(status)], answer))
    for described, value in parts:
        if described and "$ref" in described:
            described = spec["components"]["responses"][described["$ref"].rpartition("/")[2]]
        if described:
            schema = described["content"]["application/json"]["schema"]
            validator = Draft4Validator(schema | {"components": spec["components"]})
            faults += [error.message for error in validator.iter_errors(value)]
    return faults


def message(severity=Severity.HIGH):
    return channels.ChannelMessage("id-1", "Title", ("one", "<two> & three"), severity, {})


def test_jira(spec):
    with serving(vendors.Jira()) as jira:
        jira.empty_pages = 1
        exchanges = recorded(jira)
        tracker = tracker_for(
            TicketSettings(system="jira", url=jira.url + jira.GATEWAY, project="ops")
        )
        tracker.state(tracker.open("trueup-1", "Title", ["line"]).id)
        tracker.open("trueup-1", "Title", ["line"])
    described = spec("jira")
    paths = {path.removeprefix(jira.GATEWAY) for _, path, *_ in exchanges}
    assert len(paths) == 4
    for method, path, *rest in exchanges:
        assert faults_in(described, method, path.removeprefix(jira.GATEWAY), *rest) == []
    assert jira.items[0]["project"] == {"key": "OPS"}


def test_pagerduty(spec):
    with serving(vendors.PagerDuty()) as pagerduty:
        exchanges = recorded(pagerduty)
        channel = Channel(type="pagerduty", url=f"{pagerduty.url}/enqueue", secret="k" * 32)
        for severity in Severity:
            channels.send(channel, message(severity))
        channels.end_page(channel, "id-1")
    assert [faults_in(spec("pagerduty"), *exchange) for exchange in exchanges] == [[]] * 5
    broken = (*exchanges[0][:3], {"event_action": "page"}, *exchanges[0][4:])
    assert len(faults_in(spec("pagerduty"), *broken)) == 2


def test_slack(spec):
    """Webhooks have no description of their own. They take the fields of `chat.postMessage`."""
    with serving(vendors.Slack()) as slack:
        channels.send(Channel(type="slack", url=slack.url), message())
    described = spec("slack")["paths"]["/chat.postMessage"]["post"]["parameters"]
    fields = {field["name"]: {"type": field["type"]} for field in described}
    Draft4Validator({"properties": fields, "additionalProperties": False}).validate(slack.items[0])


def test_a_slack_workflow_has_its_own_way_to_say_ok():
    with serving(vendors.Slack()) as slack:
        slack.refusal = 200, {"ok": True}
        channels.send(Channel(type="slack", url=slack.url), message())
    assert slack.calls == ["POST"]


def test_only_202_is_a_page():
    with serving(vendors.Slack()) as other, pytest.raises(channels.DeliveryError):
        channels.send(Channel(type="pagerduty", url=other.url, secret="k" * 32), message())


def gitlab(server):
    settings = ForgeSettings(system="gitlab", api_url=server.url, repository="acme/infra")
    return forge_for(settings, "")


def test_a_short_page_of_gitlab_notes_is_not_the_last():
    class WithHiddenNotes(GitLabComments):
        def answer(self, method, path, query, body):
            status, answer = super().answer(method, path, query, body)
            if query.get("page") != "1":
                return status, answer
            return status, answer[1:], {"Link": f'<{self.url}{path}?page=2>; rel="next"'}

    with serving(WithHiddenNotes()) as server:
        for _ in range(100):
            server.add("other", STRANGER)
        ours = server.add("<!-- mark -->\nold", US)
        gitlab(server).upsert_comment(7, "<!-- mark -->", "new\n/merge", may_start=True)
    assert len(server.items) == 101
    assert "new" in ours["body"]
    assert not re.search("(?m)^/", ours["body"])


def test_a_moved_gitlab_project_is_written_to_by_its_id():
    class Moved(vendors.GitLab):
        def answer(self, method, path, query, body):
            old = "/projects/acme%2Finfra"
            if path == "/projects/42":
                return 200, {"id": 42}
            if path.startswith(old) and method == "GET":
                return 301, "", {"Location": self.url + path.replace(old, "/projects/42")}
            if path.startswith(old):
                return 405, {"message": "Non GET methods are not allowed for moved projects"}
            return super().answer(method, path.replace("/projects/42", old), query, body)

    with serving(Moved()) as server:
        assert gitlab(server).open("trueup/a", "main", "Title", ["line"]).created
