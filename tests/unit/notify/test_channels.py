"""Each chat and paging service's own limits and errors, against a local stand-in."""

from datetime import timedelta

import pytest

from tests.support import vendors
from tests.support.decisions import project_with, resized, see
from tests.support.vendors import serving
from trueup.config.service import Channel
from trueup.model.clock import now
from trueup.model.drift.finding import Severity
from trueup.notify.channels import ChannelMessage, DeliveryError, send
from trueup.notify.notifications import queue_notices
from trueup.notify.outbox import deliver
from trueup.service.canary.progress import unconfirmed
from trueup.store.service import notices

LONG = ChannelMessage("msg_1", "題" * 300, ("字" * 300,) * 80, Severity.HIGH, {})


def settings(kind, url):
    return {"type": kind, "url": url, "secret": "r" * 32}


def failure(kind, vendor):
    with pytest.raises(DeliveryError) as raised:
        send(Channel(**settings(kind, vendor.url)), LONG)
    return raised.value


@pytest.mark.parametrize(
    ("kind", "stand_in"),
    [
        ("slack", vendors.Slack),
        ("teams", vendors.TeamsWorkflow),
        ("teams", vendors.TeamsConnector),
        ("pagerduty", vendors.PagerDuty),
    ],
)
def test_a_long_message_in_wide_characters_still_arrives(kind, stand_in):
    with serving(stand_in()) as vendor:
        send(Channel(**settings(kind, vendor.url)), LONG)
    (posted,) = vendor.items
    assert LONG.title in str(posted) and LONG.lines[0] in str(posted)


def test_a_failure_inside_a_200_from_teams_is_a_failure():
    with serving(vendors.TeamsConnector()) as teams:
        teams.failure = 400
        assert "could not post" in str(failure("teams", teams))
        teams.failure = 429
        assert failure("teams", teams).retry_after == 60


def test_slacks_error_code_is_shown_and_no_other_answer_is():
    with serving(vendors.Slack()) as slack:
        slack.refusal = (410, "channel_is_archived")
        assert str(failure("slack", slack)) == "it answered 410 (channel_is_archived)"
        slack.refusal = (404, "Cannot POST /services/T0/B0/secret")
        assert str(failure("slack", slack)) == "it answered 404"


@pytest.mark.parametrize(("headers", "seconds"), [({"Retry-After": "900"}, 900), ({}, 60)])
def test_a_rate_limit_holds_back_every_message_of_the_channel(store, tmp_path, headers, seconds):
    with serving(vendors.PagerDuty()) as pager:
        project = project_with(store, tmp_path, channels={"p": settings("pagerduty", pager.url)})
        queue_notices(project)
        see(project, resized(), resized(id="b" * 12, address="aws_instance.b"))
        queue_notices(project)
        with store.write() as connection:
            waiting = notices.notices.where(connection)
            notices.update_each(connection, waiting[:1], cause="another")
            notices.update_each(connection, waiting, send_at=now())
        pager.faults = [("POST", 429, headers, False)]
        began = now()
        assert [deliver(project, "p"), deliver(project, "p")] == ["it answered 429", None]

    assert pager.calls == ["POST"]
    with store.read() as connection:
        one, other = notices.notices.where(connection)
    assert min(one.send_at, other.send_at) >= began + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("kind", "doubted"), [("teams", True), ("pagerduty", True), ("slack", False)]
)
def test_the_canary_does_not_call_an_acceptance_confirmed(store, tmp_path, kind, doubted):
    canary = {"resource": "arn:aws:ec2:eu-west-1:111122223333:vpc/vpc-1", "channel": "ops"}
    channels = {"ops": settings(kind, "http://127.0.0.1/")}
    project = project_with(store, tmp_path, channels=channels, canary=canary)
    assert ("accepted but not confirmed by ops" in unconfirmed(project.config)) is doubted
