"""Send one notice through Apprise, and say whether it arrived."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import apprise

from trueup.model.errors import TrueupError

# Chat services read `<!channel>`, `@here` and `[text](link)` in plain text; look-alikes are inert.
_INERT = str.maketrans({"<": "\u2039", ">": "\u203a"})
_BROKEN = {"@channel": "@\u200bchannel", "@here": "@\u200bhere", "@all": "@\u200ball"} | {
    "@everyone": "@\u200beveryone",
    "](": "]\u200b(",
}


@dataclass(frozen=True, slots=True)
class Delivery:
    """Channels are named by their scheme alone, since a URL holds a secret."""

    delivered: tuple[str, ...]
    failed: tuple[str, ...]

    @property
    def confirmed(self) -> bool:
        """At least one channel acknowledged the notice."""
        return bool(self.delivered)


def check_channels(urls: Sequence[str]) -> None:
    """Fail now on a URL that could never deliver."""
    for url in urls:
        _channel(url)


def notify(urls: Sequence[str], title: str, body: str) -> Delivery:
    delivered: list[str] = []
    failed: list[str] = []
    for url in urls:
        scheme, channel = _channel(url)
        sent = channel.notify(
            title=_inert(title), body=_inert(body), body_format=apprise.NotifyFormat.TEXT
        )
        (delivered if sent else failed).append(scheme)
    return Delivery(tuple(delivered), tuple(failed))


def _channel(url: str) -> tuple[str, apprise.Apprise]:
    template = Template(url)
    for name in template.get_identifiers():
        if f"${{{name}}}" in url and not os.environ.get(name):
            raise TrueupError(f"a notice URL uses ${{{name}}}, which is not set")
    expanded = template.safe_substitute(os.environ)
    scheme = expanded.partition("://")[0] if "://" in expanded else "no scheme"
    channel = apprise.Apprise()
    if not channel.add(expanded):
        raise TrueupError(f"a notice URL ({scheme}) is not one that Apprise can send to")
    return scheme, channel


def _inert(text: str) -> str:
    for live, broken in _BROKEN.items():
        text = text.replace(live, broken)
    return text.translate(_INERT)
