"""The worker's notices go out through the same channels as those of findings."""

import json

import pytest

from tests.support.service import open_inbox
from trueup.config.schema import Config
from trueup.model.estate.tags import TagResource
from trueup.tags.ledger.ledger import open_ledger
from trueup.tags.worker.dispatch import Dispatcher, WorkerAction

TOPIC = TagResource("arn:aws:sns:eu-west-1:111122223333:orders", "111122223333")


@pytest.fixture
def inbox():
    with open_inbox() as opened:
        yield opened


def quarantine(store, inbox, reason):
    config = Config.model_validate(
        {
            "channels": {"security": {"type": "slack", "url": inbox.url}},
            "tags": {"notify": {"security": ["security"]}},
        }
    )
    dispatcher = Dispatcher(open_ledger(config, store), config.tags, config.channels)
    return dispatcher.quarantine(TOPIC, reason)


def test_a_named_channel_is_told_once_with_secrets_masked(store, inbox):
    reason = "env is 'postgres://app:Tr0ub4dor-and-3@db/app', which the policy forbids <!channel>"
    assert quarantine(store, inbox, reason).notice == "sent"
    assert quarantine(store, inbox, reason).notice == "sent earlier"

    ((_, _, body),) = inbox.taken
    text = json.loads(body)["text"]
    assert TOPIC.arn in text
    assert "Tr0ub4dor" not in text
    assert "<!channel>" not in text


def test_a_notice_that_no_channel_takes_keeps_the_message_queued(store, inbox):
    inbox.status = 500
    failed = quarantine(store, inbox, "env is 'none'")
    assert (failed.action, failed.code) == (WorkerAction.RETRY, "undelivered")
    assert inbox.url not in failed.reason

    inbox.status = 200
    assert quarantine(store, inbox, "env is 'none'").notice == "sent"
