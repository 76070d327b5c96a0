"""Mask the secrets in a piece of text. All masking of text ends here."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from trueup.model.secrets.known import NONE_KNOWN, SHORTEST_IN_MESSAGES, KnownSecrets, Span
from trueup.model.secrets.names import is_secret_name
from trueup.model.text import storable

MASK = "(sensitive)"
ANY_MASK = re.compile(r"\(sensitive(?: #\w+)?\)")

# Where a shape has a group, only the group is secret.
_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^-]|-(?!----))*(?:-----END [A-Z ]*-----)?"
    r"|://([^\s/:@]{0,200}:(?!\d{1,5}[/?])(?!\*\*\*@)[^\s\"']{1,200})@"
    r"|https?://([\w-]{20,200})@"
    r"|:([^\s:]{1,200})@tcp\("
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|GOCSPX-|hvs\."
    r"|ya29\.)[\w.-]{10,}"
    r"|\b(?:AIza|npm_|pypi-|dop_v1_|SG\.|sk-(?:proj|ant)-)[\w.-]{30,}"
    r"|(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks|webhook\.office\.com)/([\w/@-]+)"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+"
    r"|\b(?:Bearer|Basic) (?![a-z]+(?:[\s.,]|$))([\w.~+/=-]{8,})"
    r"|(?i:[?&](?:code|key|[\w-]{0,10}signature)=)([^\s&\"']{8,})"
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =][^\s:]{1,100}:(\S+)"
    r"|\b(?:mysql\w*|sshpass|docker login)\b[^\n]{0,200}? -p ?([^\s-]\S*)"
    r"|(?i:identified by) '([^']+)'"
)
# Half of a key pair. It is also the key's name in AWS, so names keep it.
_ACCESS_KEY_ID = re.compile(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b")

_INSTANCE_KEY = re.compile(r'(?<=\[")(?:[^"\\]|\\.)*(?="\])')
_NAME = r"(?<![\w.-])(?P<name>-{0,2}[A-Za-z_][\w.-]{0,80})"
_VALUE = r"""(?P<value>\\".*?\\"|"(?:[^"\\]|\\.)*"|'[^']*'|["']?[^\s"']+)"""
_JOINED = re.compile(rf"{_NAME}=(?!=)")
_ASSIGNED = re.compile(
    rf"""{_NAME}(?P<sign>\\?["']?\]?[ \t]*(?:=>?(?!=)|:(?=[\s"'\\]))[ \t]*|[ ]+|:|>)"""
)
_VALUE_AT = re.compile(_VALUE)
_BLOCK_AT = re.compile(r"(?P<value>[|>][-+]?[ \t]*(?:\r?\n[ \t]+.*)+)")
_PAIR = re.compile(
    r"""\b(?i:name|key)\\?["']?\s*[:=]\s*\\?["']?(?P<name>[\w.:/-]{1,80})\\?["']?,?\s*"""
    rf"""\\?["']?(?i:value)\\?["']?\s*[:=]\s*{_VALUE}"""
)
_NO_SECRET = re.compile(r"""["']?(?:\(sensitive|\(known|(?:true|false|null|unset)\b|[\[{]$)""")
_NEXT_SETTING = re.compile(r"[;&,][\w.-]+=|[;,]$|</")
_PROSE = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]{2,5}|\d+)[,;]? [^\s:]+(?:\s|$|: [a-z]+ )|\S+:(?:\s|$)")
_PASSWORD = re.compile(r"(?i)pass(word|wd|phrase)$")


def mask_text(text: str, secrets: Iterable[str] = ()) -> str:
    """Give a message without the given secrets, or anything shaped or named like one."""
    if not isinstance(secrets, KnownSecrets):
        secrets = KnownSecrets(secrets, SHORTEST_IN_MESSAGES)
    key_ids = (found.span() for found in _ACCESS_KEY_ID.finditer(text))
    named = _named(text, may_be_prose=True)
    return _without(text, [*secrets.spans(text), *_shaped(text), *key_ids, *named])


def mask_name(name: str, known: KnownSecrets = NONE_KNOWN) -> str:
    """Mask an id, a key or a label, in which the word `secret` alone is no cause for alarm."""
    return _without(name, [*known.spans(name), *_in_name(name)])


def mask_id(name: str, known: KnownSecrets = NONE_KNOWN) -> str:
    """Mask a name that tells things apart, so that it still does."""
    hidden = mask_name(name, known)
    if hidden != name:
        hidden = hidden.replace(MASK, f"(sensitive #{seal(name)})", 1)
    return storable(hidden)


def mask_address(address: str) -> str:
    """Mask the instance keys of a resource's address, such as a webhook's URL under `for_each`."""
    if '["' not in address:
        return address
    return _INSTANCE_KEY.sub(lambda key: mask_id(key[0]), address)


def holds_secret(value: str, known: KnownSecrets = NONE_KNOWN) -> bool:
    """Whether an attribute's value, such as a script or a YAML document, has a secret in it."""
    return (
        known.are_in(value)
        or any(_shaped(value))
        or any(_named(value, may_be_prose=False))
        or _ACCESS_KEY_ID.search(value) is not None
    )


def seal(value: Any) -> str:
    """Tell one secret from the next, with too few bits to confirm a guess."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:4]


@lru_cache(maxsize=4096)
def _in_name(name: str) -> tuple[Span, ...]:
    return (*_shaped(name), *_joined(name))


def _shaped(text: str) -> Iterator[Span]:
    for found in _SHAPES.finditer(text):
        start, end = found.span(found.lastindex or 0)
        if not _NO_SECRET.match(text, start):
            yield start, end


def _joined(text: str) -> Iterator[Span]:
    """Find the values in `--password=x` and `?token=x`."""
    for found in _JOINED.finditer(text) if "=" in text else ():
        if _names_a_secret(found["name"]):
            yield from _value_at(text, found.end())


def _named(text: str, may_be_prose: bool) -> Iterator[Span]:
    """Find the values that follow a secret's name, in the syntax of any config file or command."""
    for found in _ASSIGNED.finditer(text):
        if _names_a_secret(found["name"]) and _assigns(found, may_be_prose):
            yield from _value_at(text, found.end())
    for found in _PAIR.finditer(text):
        if is_secret_name(found["name"]):
            yield from _value_at(text, found.start("value"))


def _names_a_secret(dotted: str) -> bool:
    """The last part decides, as `aws_secretsmanager_secret.db` is an address and no setting."""
    *before, last = dotted.lstrip("-").split(".")
    return is_secret_name(f"{before[-1]}_key" if before and last == "key" else last)


def _assigns(found: re.Match[str], may_be_prose: bool) -> bool:
    name, sign = found.groups()
    text = found.string
    following = text[found.end() : found.end() + 1]
    if sign.isspace():  # `PASSWORD 'x'`, or `--password x`
        if following in ("'", '"'):
            return not may_be_prose or name.lower() not in ("secret", "token")
        return name.startswith("--") and following.isalnum()
    if sign == ">":
        return text.endswith("<", 0, found.start())
    if sign == ":" and following not in ("'", '"', "\\"):  # ARNs and targets' names have colons
        return bool(_PASSWORD.search(name)) and text[found.start() - 1 : found.start()] != ":"
    # `ExpiredToken: The token has expired` is an error's code and its message.
    return not (may_be_prose and sign.startswith(":") and _PROSE.match(text, found.end()))


def _value_at(text: str, start: int) -> Iterator[Span]:
    found = _BLOCK_AT.match(text, start) or _VALUE_AT.match(text, start)
    if found is None or found["value"] in ('""', "''") or _NO_SECRET.match(found["value"]):
        return
    start, end = found.span("value")
    if text[start] not in "\"'\\|>" and (rest := _NEXT_SETTING.search(text, start, end)):
        end = rest.start()
    if end > start:
        yield start, end


def _without(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    pieces = []
    reached = -1
    for start, end in sorted(spans):
        if start > reached:
            pieces += [text[max(reached, 0) : start], MASK]
        reached = max(reached, end)
    return "".join(pieces) + text[max(reached, 0) :]
