"""Send one message to a channel: Slack, Teams, PagerDuty, a signed webhook or an Apprise URL.

The outbox and the tag worker both call `send`. It returns only once the other side has accepted the
message. Teams and PagerDuty accept first and act later, so that is no proof that anyone saw it. No
error holds a URL or a key.
"""

import base64
import binascii
import html
import json
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import apprise
import httpx
from standardwebhooks import Webhook

from trueup.config.service import Channel, ChannelType
from trueup.integrations.rest import retry_after
from trueup.model.drift.finding import Severity
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import MaskedText
from trueup.model.text import truncate

_PAGERDUTY = "https://events.pagerduty.com/v2/enqueue"
_PAGE_LEVELS = dict(zip(Severity, ("info", "warning", "error", "critical"), strict=True))
_SECONDS = 15
_LONGEST_TEXT = 12_000
_LARGEST_CARD = 24_000  # bytes. Teams takes 28 KB in all, and a workflow fails after its 202
_MOST_BUTTONS = 6  # on one card of Teams
_RATE_LIMIT_SECONDS = 60  # where the answer names no time
_SLACK_ERROR = re.compile(r"[a-z]+(_[a-z]+){1,5}")
_TEAMS_ERROR = re.compile(r"delivery failed|returned HTTP error")
_SHORTEST_KEY = 16
# Chat services read `<!channel>`, `@here` and `[text](link)` in plain text; look-alikes are inert.
_INERT = str.maketrans({"<": "\u2039", ">": "\u203a"})
_BROKEN = {"@channel": "@\u200bchannel", "@here": "@\u200bhere", "@all": "@\u200ball"} | {
    "@everyone": "@\u200beveryone",
    "](": "]\u200b(",
}

# These answer 202 before they post or page, and never say whether they did.
UNCONFIRMING = (ChannelType.TEAMS, ChannelType.PAGERDUTY)


class DeliveryError(TrueupError):
    def __init__(self, message: str, retry_after: float = 0, answer: str = "") -> None:
        super().__init__(message)
        self.answer = answer  # never shown as it is, since it may quote the URL
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class ChannelMessage:
    id: str  # the same on each try
    title: MaskedText
    lines: tuple[MaskedText, ...]
    severity: Severity
    document: dict[str, Any]  # for programs
    links: tuple[tuple[MaskedText, MaskedText], ...] = ()  # a label and a URL; `lines` has them too

    @property
    def text(self) -> str:
        return truncate("\n".join(self.lines), _LONGEST_TEXT)


def channel_for(channels: Mapping[str, Channel], name_or_url: str) -> Channel:
    """A channel by its name in trueup.yaml, or else an Apprise URL, which is sent as email is."""
    channel = channels.get(name_or_url) or Channel(type=ChannelType.EMAIL, url=name_or_url)
    if channel.type is ChannelType.TICKETS:
        raise TrueupError(f"the channel {name_or_url} opens tickets, which are only for findings")
    return channel


def check(channel: Channel) -> None:
    """Fail now on settings that could never deliver."""
    if channel.type is ChannelType.EMAIL:
        _apprise(channel)
    elif channel.type is not ChannelType.TICKETS:
        checked_url(channel.url or _PAGERDUTY)
    if channel.type is ChannelType.WEBHOOK:
        _signing_key(channel)
    elif channel.type is ChannelType.PAGERDUTY:
        _secret(channel)


def send(channel: Channel, message: ChannelMessage) -> None:
    _SENDERS[channel.type](channel, message)


def end_page(channel: Channel, message_id: str) -> None:
    event = {"routing_key": _secret(channel), "event_action": "resolve", "dedup_key": message_id}
    _enqueue(channel, event)


def from_environment(text: str, what: str) -> str:
    """With each `${NAME}` filled in."""

    def value(reference: re.Match[str]) -> str:
        if not os.environ.get(reference[1]):
            raise TrueupError(
                f"{what} uses {reference[0]}, which is not set; set it in the environment"
            )
        return os.environ[reference[1]].strip()

    return re.sub(r"\$\{(\w+)\}", value, text)


def inert(text: str) -> str:
    for live, broken in _BROKEN.items():
        text = text.replace(live, broken)
    return text.translate(_INERT)


def checked_url(written: str) -> httpx.URL:
    try:
        url = httpx.URL(from_environment(written, "its URL"))
    except httpx.InvalidURL:
        raise TrueupError("its URL is not one") from None
    if not url.host or url.scheme not in ("https", "http"):
        raise TrueupError("its URL should start with https://")
    return url


def call(method: str, url: str, **parts: Any) -> httpx.Response:
    try:
        with httpx.stream(method, checked_url(url), timeout=_SECONDS, **parts) as response:
            start = next(response.iter_bytes(200), b"")
    except httpx.HTTPError as error:
        raise DeliveryError(f"it did not answer ({type(error).__name__})") from None
    if not response.is_success:
        wait = retry_after(response.headers)
        if wait is None:
            wait = _RATE_LIMIT_SECONDS if response.status_code == 429 else 0
        answer = start.decode(errors="replace")
        raise DeliveryError(f"it answered {response.status_code}", wait, answer)
    return httpx.Response(response.status_code, content=start)


def _to_slack(channel: Channel, message: ChannelMessage) -> None:
    text = html.escape(f"{message.title}\n\n{message.text}", quote=False)
    body = {"text": inert(text), "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    try:
        answer = call("POST", str(channel.url), json=body).text
    except DeliveryError as error:
        if _SLACK_ERROR.fullmatch(error.answer):
            raise DeliveryError(f"{error} ({error.answer})", error.retry_after) from None
        raise
    if "".join(answer.split()) not in ("ok", '{"ok":true}'):  # the second is a workflow's
        raise DeliveryError("it did not answer as Slack does")


def _to_teams(channel: Channel, message: ChannelMessage) -> None:
    lines = [line for line in message.text.splitlines() if line]
    body = _teams_message(message, lines)
    while lines and len(json.dumps(body)) > _LARGEST_CARD:
        lines.pop()
        body = _teams_message(message, [*lines, "…"])
    answer = call("POST", str(channel.url), json=body).text
    # The older connector webhooks report a failure inside a 200.
    if _TEAMS_ERROR.search(answer):
        if "HTTP error 429" in answer:
            raise DeliveryError("Teams is limiting our rate", _RATE_LIMIT_SECONDS)
        raise DeliveryError("Teams answered that it could not post the message")


def _teams_message(message: ChannelMessage, lines: list[str]) -> dict[str, Any]:
    # A TextBlock reads Markdown, and a TextRun does not.
    runs = [{"text": message.title, "weight": "Bolder"}, *({"text": line} for line in lines)]
    card: dict[str, Any] = {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [
            {"type": "RichTextBlock", "inlines": [{"type": "TextRun", **run}]} for run in runs
        ],
    }
    if links := message.links[:_MOST_BUTTONS]:  # a URL in a TextRun cannot be clicked
        card["actions"] = [
            {"type": "Action.OpenUrl", "title": label, "url": url} for label, url in links
        ]
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _to_apprise(channel: Channel, message: ChannelMessage) -> None:
    title, body = inert(truncate(message.title, 200)), inert(message.text)
    if not _apprise(channel).notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT):
        raise DeliveryError("its server did not take it")


def _apprise(channel: Channel) -> apprise.Apprise:
    url = from_environment(str(channel.url), "a notice URL")
    sender = apprise.Apprise()
    if not sender.add(url):
        scheme = url.partition("://")[0] if "://" in url else "no scheme, and no channel's name"
        raise TrueupError(f"a notice URL ({scheme}) is not one that Apprise can send to")
    return sender


def _to_pagerduty(channel: Channel, message: ChannelMessage) -> None:
    payload = {
        "summary": truncate(message.title, 1024),
        "source": "trueup",
        "severity": _PAGE_LEVELS[message.severity],
        "custom_details": {"details": message.text},
    }
    links = [{"href": url, "text": label} for label, url in message.links]
    event = {"routing_key": _secret(channel), "event_action": "trigger", "dedup_key": message.id}
    _enqueue(channel, event | {"payload": payload, "links": links})


def _enqueue(channel: Channel, event: dict[str, Any]) -> None:
    if call("POST", channel.url or _PAGERDUTY, json=event).status_code != 202:
        raise DeliveryError("it did not answer as PagerDuty does")


def _to_webhook(channel: Channel, message: ChannelMessage) -> None:
    """Signed as the Standard Webhooks specification says."""
    body = json.dumps(message.document)
    sent_at = datetime.fromtimestamp(time.time(), UTC)
    # Given as bytes, since the library would read any text as base64.
    signer = Webhook(_signing_key(channel))
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": signer.sign(message.id, sent_at, body),
    }
    call("POST", str(channel.url), content=body.encode(), headers=headers)


def _secret(channel: Channel) -> str:
    return from_environment(channel.secret or "", "its secret")


def _signing_key(channel: Channel) -> bytes:
    secret = _secret(channel)
    try:
        key = base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()
    except (binascii.Error, ValueError):
        raise TrueupError("its secret starts with whsec_, so the rest should be base64") from None
    if len(key) < _SHORTEST_KEY:
        raise TrueupError(f"its secret should have at least {_SHORTEST_KEY} bytes")
    return key


_SENDERS = {
    ChannelType.SLACK: _to_slack,
    ChannelType.TEAMS: _to_teams,
    ChannelType.EMAIL: _to_apprise,
    ChannelType.PAGERDUTY: _to_pagerduty,
    ChannelType.WEBHOOK: _to_webhook,
}
