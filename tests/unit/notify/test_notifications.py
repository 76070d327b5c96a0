"""Who hears of what, how often, and in what words. Channels are local servers."""

import base64
import hmac
import json
import socketserver
import threading
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import plans, vendors
from tests.support.decisions import (
    ID,
    admin,
    group,
    opened_port,
    port,
    project_with,
    resized,
    see,
    tag,
)
from tests.support.service import SECRET, open_inbox
from trueup.model.clock import now
from trueup.model.drift.finding import Actor, ActorKind
from trueup.model.errors import TrueupError
from trueup.notify.notifications import queue_notices
from trueup.notify.outbox import deliver, notify_now, start_afresh
from trueup.notify.routing import check_channels
from trueup.service import alarms
from trueup.store.service import jobs, notices
from trueup.store.service.health import WatchedTarget, alarm_names, watched
from trueup.triage import decide
from trueup.triage.suppressions import exceptions

ONCALL = Actor(ActorKind.PERSON, "role/oncall", "ModifyInstanceAttribute", now())


@pytest.fixture
def inbox():
    with open_inbox() as opened:
        yield opened


@pytest.fixture
def told(store, tmp_path, inbox):
    """A project whose channels, webhooks by default, each post to the path of their name."""

    def make(channels=None, **config):
        listed = {
            name: {"type": "webhook", "url": f"{inbox.url}/{name}", "secret": SECRET} | settings
            for name, settings in (channels or {"": {}}).items()
        }
        project = project_with(store, tmp_path, channels=listed, **config)
        queue_notices(project)
        return project

    return make


def scan_and_tell(project, *seen, **when):
    see(project, *seen, **when)
    return notify_now(project)


def news_at(inbox, path="/"):
    return [[n["news"] for n in document["notices"]] for document in inbox.documents(path)]


def several(number, **fields):
    return [resized(id=f"{n:012x}", address=f"aws_instance.n{n}", **fields) for n in range(number)]


def test_a_finding_is_told_of_when_it_opens_worsens_and_resolves_and_not_on_each_scan(told, inbox):
    project = told()
    for seen in ([resized()], [resized()], [opened_port()], [opened_port()], [], [], [resized()]):
        scan_and_tell(project, *seen)

    assert news_at(inbox) == [["opened"], ["worsened"], ["resolved"], ["opened"]]


@pytest.mark.parametrize(
    ("before", "after", "is_news"),
    [
        (group(port(22)), group(port(22), port(3389)), True),
        (group(port(22)), group(port(3389)), True),
        (group(port(22)), group(port(22), tag()), True),
        (resized(), resized("p5.48xlarge"), True),
        (group(port(22), port(3389)), group(port(22)), False),
        (group(port(22), tag("monday")), group(port(22), tag("tuesday")), False),
    ],
)
def test_what_is_new_in_an_open_finding_is_told_of_once(told, inbox, before, after, is_news):
    project = told()
    for finding in (before, before, after, after):
        scan_and_tell(project, finding)

    assert news_at(inbox) == ([["opened"], ["worsened"]] if is_news else [["opened"]])


@pytest.mark.parametrize("told_between", [True, False])
@pytest.mark.parametrize("decision", ["acknowledge", "except"])
def test_what_is_new_in_a_decided_finding_is_told_of_first(told, inbox, decision, told_between):
    project = told()
    old = [port(number) for number in range(20, 27)]
    scan_and_tell(project, group(*old))
    if decision == "acknowledge":
        decide.acknowledge(project, admin("lee"), ID, "vendor")
    else:
        exceptions.add(project, admin("lee"), ID, now() + timedelta(days=1), "vendor")
    if told_between:
        notify_now(project)
    scan_and_tell(project, group(*old, port(3389)))

    with project.store.read() as connection:
        last = notices.notices.where(connection)[-1]
    assert len(inbox.notices("opened")) == 2
    assert "3389" in last.body["lines"][0]


def test_a_new_service_tells_of_what_stands_and_not_of_the_past(store, tmp_path, told, inbox):
    earlier = project_with(store, tmp_path)
    see(earlier, *several(2))
    see(earlier, *several(1))

    notify_now(told())

    assert news_at(inbox) == [["opened"]]


def test_drift_that_is_healed_before_anyone_is_told_is_still_told_of_in_order(told, inbox):
    project = told()
    see(project, resized())
    scan_and_tell(project)

    assert news_at(inbox) == [["opened"], ["resolved"]]


def test_rules_and_owners_route_and_an_overdue_finding_escalates_once(told, inbox):
    channels = {
        "general": {},
        "security": {},
        "payments": {"owners": "Pay*"},
        "lead": {"receives": "overdue"},
        "grave": {"receives": "all", "severity": "critical"},
    }
    project = told(channels, rules=[{"match": {"category": "network"}, "channel": "security"}])
    opened, owned = opened_port(id="b" * 12), resized(id="c" * 12, tags={"Owner": "payments"})

    for _ in range(2):
        scan_and_tell(project, resized(), opened, owned, ago=timedelta(days=2))

    def heard(news):
        return {c: [f["id"][0] for f in inbox.notices(news, f"/{c}")] for c in channels}

    assert list(heard("opened").values()) == [["a"], ["b"], ["c"], [], ["b"]]
    assert list(heard("overdue").values()) == [[], ["b"], [], ["b"], ["b"]]


def test_a_burst_is_one_message_and_its_stragglers_wait_to_go_together(told, inbox):
    project = told({"chat": {"type": "slack"}})
    scan_and_tell(project, *several(30, actor=ONCALL))
    see(project, *several(32, actor=ONCALL))
    queue_notices(project)

    (message,) = inbox.documents("/chat")
    assert message["text"].startswith("Drift: 30 findings by role/oncall")
    assert "And 20 more." in message["text"]
    with project.store.read() as connection:
        first, *_, one, other = notices.notices.where(connection)
    assert one.send_at == other.send_at == first.delivered_at + timedelta(minutes=1)


def test_a_digest_holds_everything_until_its_time(told, inbox):
    project = told({"": {"digest": "0 9 1 1 *"}})
    scan_and_tell(project, *several(2))
    scan_and_tell(project, *several(1))
    assert inbox.tries == []

    with project.store.write() as connection:
        notices.update_each(connection, notices.notices.where(connection), send_at=now())
    deliver(project, "")

    assert [d["title"] for d in inbox.documents()] == ["Drift digest: 2 opened, 1 resolved"]


def test_chat_says_what_changed_who_did_it_and_what_to_run_and_cloud_text_stays_text(told, inbox):
    project = told({"slack": {"type": "slack"}, "teams": {"type": "teams"}})
    scan_and_tell(project, resized("<!channel> @here [x](http://a.example)", actor=ONCALL))

    (slack,), (teams,) = inbox.documents("/slack"), inbox.documents("/teams")
    card = teams["attachments"][0]["content"]
    assert {block["type"] for block in card["body"]} == {"RichTextBlock"}
    for text in (slack["text"], json.dumps(card)):
        assert all(
            s in text for s in ("instance_type", "by role/oncall", f"trueup revert {ID[:8]}")
        )
    assert "&lt;!channel&gt;" in slack["text"] and "@here" not in slack["text"]


def test_a_page_ends_only_when_all_of_its_findings_have(told, inbox):
    inbox.status = 202  # as PagerDuty answers
    project = told({"": {"type": "pagerduty"}})
    first, second = several(2)
    scan_and_tell(project, first, second)
    scan_and_tell(project, second)
    assert [event["event_action"] for event in inbox.documents()] == ["trigger"]

    decide.acknowledge(project, admin("someone"), second.id, "looking into it")
    notify_now(project)

    page, end = inbox.documents()
    assert (end["event_action"], end["dedup_key"]) == ("resolve", page["dedup_key"])
    assert page["routing_key"] == SECRET


def test_a_webhook_is_signed_as_standard_webhooks_says(told, inbox):
    key = bytes(range(32))
    scan_and_tell(told({"": {"secret": f"whsec_{base64.b64encode(key).decode()}"}}), resized())

    ((_, headers, body),) = inbox.taken
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{expected}"


def test_email_goes_through_a_mail_server(told):
    mail = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 here\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    mail.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
                self.wfile.write(b"250 ok\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"mailto://127.0.0.1:{server.server_address[1]}?from=a@example.com&to=b@example.com"
        assert scan_and_tell(told({"": {"type": "email", "url": url}}), resized()) == []

    assert "Subject: Drift: MEDIUM aws_instance.web in app" in mail[0]


def test_a_finding_gets_one_ticket_until_it_outgrows_it(told, monkeypatch):
    monkeypatch.setenv("TRUEUP_TICKET_TOKEN", vendors.TOKEN)
    with vendors.serving(vendors.Jira()) as jira:
        tickets = {"system": "jira", "url": jira.url, "project": "OPS"}
        project = told({"": {"type": "tickets"}}, tickets=tickets)
        for seen in ([resized()], [resized("t3.xlarge")], [opened_port()], []):
            assert scan_and_tell(project, *seen) == []

    assert [issue["summary"] for issue in jira.items] == [
        "Drift: aws_instance.web in app",
        "Drift: aws_security_group.web in app",
    ]


def test_the_outbox_retries_in_order_and_a_failing_channel_is_an_alarm_elsewhere(told, inbox):
    with open_inbox() as broken:
        broken.status = 503
        channels = {
            "down": {"url": f"{broken.url}/", "receives": "all"},
            "": {"receives": "alarms"},
        }
        project = told(channels, service={"heartbeat_url": f"{inbox.url}/ping"})
        for seen in ([resized()], [], []):
            assert scan_and_tell(project, *seen) == ["channel down: it answered 503"]
        alarms.review(project, now() + timedelta(minutes=1))
        alarms.ping(project)
        broken.status = 200
        notify_now(project)
        assert [path for path, *_ in inbox.taken] == ["/"]
        alarms.review(project)
        alarms.ping(project)
        notify_now(project)

    assert news_at(broken) == [["opened"], ["resolved"]]
    assert len({headers["webhook-id"] for _, headers, _ in broken.tries[:4]}) == 1
    assert news_at(inbox) == [["alarm"], ["alarm-ended"]]
    assert "it answered 503" in inbox.notices("alarm", name="channel down")[0]["message"]
    assert [path for path, *_ in inbox.taken].count("/ping") == 1


def test_a_broken_channel_is_named_and_its_alarm_ends_once_it_is_mended_or_removed(told, inbox):
    with open_inbox() as broken:
        broken.status = 503
        down = {"url": f"{broken.url}/", "receives": "all"}
        project = told({"chat": down, "pager": down, "": {"receives": "alarms"}})
        for _ in range(3):
            scan_and_tell(project, resized())
        alarms.review(project, now() + timedelta(minutes=1))
        notify_now(project)
    said = sorted(alarm["message"].partition(" has failed")[0] for alarm in inbox.notices("alarm"))
    assert said == ["channel chat", "channel pager"]

    restarted = told({"chat": {"receives": "all"}, "": {"receives": "alarms"}})
    start_afresh(restarted)
    deliver(restarted, "chat")
    alarms.review(restarted, now() + timedelta(minutes=2))
    with restarted.store.read() as connection:
        assert not alarm_names(connection)


def test_a_200_that_is_not_slacks_ok_confirms_nothing(told, inbox):
    inbox.answer = b"<html>sign in</html>"
    problems = scan_and_tell(told({"chat": {"type": "slack"}}), resized())
    assert problems == ["channel chat: it did not answer as Slack does"]


def test_a_target_with_no_recent_complete_scan_is_an_alarm(told, inbox):
    project = told(service={"heartbeat_url": f"{inbox.url}/ping"})
    fresh = WatchedTarget("fresh", None, now() - timedelta(days=9), 3600, now())
    with project.store.write() as connection:
        watched.add(connection, fresh)
        watched.add(connection, replace(fresh, target="never", complete_at=None))

    for later in (timedelta(), timedelta(), timedelta(hours=2)):
        alarms.review(project, now() + later)
        alarms.ping(project)
        notify_now(project)

    assert [alarm["name"] for alarm in inbox.notices("alarm")] == ["stale never", "stale fresh"]
    assert [path for path, *_ in inbox.taken].count("/ping") == 2, "none once all are stale"


def test_retention_keeps_what_a_channel_was_told_of_a_standing_finding(told, inbox):
    project = told()
    scan_and_tell(project, *several(2))
    scan_and_tell(project, *several(1))
    with project.store.write() as connection:
        long_ago = now() - timedelta(days=91)
        notices.update_each(connection, notices.notices.where(connection), delivered_at=long_ago)

    jobs.prune(project.store, project.config.service.retention)

    with project.store.read() as connection:
        assert [n.subject for n in notices.notices.where(connection)] == [several(1)[0].id]


@pytest.mark.parametrize(
    ("channel", "said"),
    [
        ({"url": "${NO_SUCH_URL}"}, "uses ${NO_SUCH_URL}, which is not set"),
        ({"url": "hooks.example.com/private"}, "should start with https://"),
        ({"secret": "private"}, "at least 16 bytes"),
        ({"type": "email", "url": "nothing://private"}, "not one that Apprise can send to"),
    ],
)
def test_a_channel_that_could_never_deliver_is_refused_without_its_secret(told, channel, said):
    with pytest.raises(TrueupError) as refused:
        check_channels(told({"ops": channel}).config)
    assert said in str(refused.value) and "private" not in str(refused.value)


def test_a_rule_may_not_name_a_channel_that_is_not_there(told):
    with pytest.raises(TrueupError, match="`channels` has no secruity"):
        check_channels(told({"security": {}}, rules=[{"channel": "secruity"}]).config)


def test_a_scan_in_a_ci_job_sends_what_is_new_and_fails_if_it_cannot(command, tmp_path, inbox):
    (tmp_path / "trueup.yaml").write_text(f"channels: {{ci: {{type: slack, url: '{inbox.url}'}}}}")
    (tmp_path / "plan.json").write_text(json.dumps(plans.plan(plans.opened_port())))
    inbox.status = 500
    code, _, said = command("scan", "--plan", "plan.json", "--notify")
    assert code == 1 and "channel ci: it answered 500" in said

    inbox.status = 200
    assert [command("scan", "--plan", "plan.json", "--notify")[0] for _ in range(2)] == [2, 2]

    (message,) = inbox.documents()
    assert message["text"].startswith("Drift: CRITICAL aws_security_group.api")
