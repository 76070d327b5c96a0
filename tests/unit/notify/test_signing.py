import base64
import hmac

import pytest

from trueup.config.service import Channel
from trueup.model.drift.finding import Severity
from trueup.notify import channels

KEY = b"0123456789abcdefghijklmn"  # valid base64 too, which must not matter


@pytest.mark.parametrize("secret", [KEY.decode(), f"whsec_{base64.b64encode(KEY).decode()}"])
def test_a_webhook_is_signed_with_the_key_as_it_was_given(monkeypatch, secret):
    sent = {}
    monkeypatch.setattr(channels, "call", lambda method, url, **parts: sent.update(parts))
    channel = Channel(type="webhook", url="https://hooks.example", secret=secret)

    channels.send(channel, channels.ChannelMessage("msg_1", "", (), Severity.LOW, {"a": "é"}))

    signed = f"msg_1.{sent['headers']['webhook-timestamp']}.".encode() + sent["content"]
    digest = base64.b64encode(hmac.digest(KEY, signed, "sha256")).decode()
    assert sent["headers"]["webhook-signature"] == f"v1,{digest}"
