"""Mask the secrets in a piece of text. All masking of text ends here.

`mask_text` is for messages, `mask_name` for labels, and `mask_id` and `mask_address` for names that
must still tell things apart. What sends text out of trueup takes `MaskedText`, which only
`mask_text` and `outgoing` make.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NewType

from trueup.model.secrets import shapes
from trueup.model.secrets.hashing import hash_of_name
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets
from trueup.model.secrets.names import is_password_name, is_secret_name
from trueup.model.secrets.shapes import Span
from trueup.model.text import storable, truncate

MaskedText = NewType("MaskedText", str)
NameTest = Callable[[str], bool]
MASK = "(sensitive)"
ANY_MASK = re.compile(r"\(sensitive(?: #\w+)?\)")
_NAME_HASH = re.compile(r"\(sensitive #([0-9a-f]{16})\)")

_INSTANCE_KEY = re.compile(r'(?<=\[")(?:[^"\\]|\\.)*(?="\])')
_NAME = r"(?<![\w.-])(?P<name>-{0,2}[A-Za-z_][\w.-]{0,80})"
_VALUE = r"""(?P<value>\\".*?\\"|"(?:[^"\\]|\\.)*"|'[^']*'|["']?[^\s"']+)"""
_JOINED = re.compile(rf"{_NAME}=(?!=)")
_ASSIGNED = re.compile(
    rf"""{_NAME}(?P<sign>\\?["']?\]?[ \t]*(?:=>?(?!=)|:(?=[\s"'\\]))[ \t]*|[ ]+|:|>)"""
)
_LISTED_FLAG = re.compile(r"""(?P<name>--?[\w.-]{1,80})\\?["'],\s{0,40}(?=\\?["'][^-])""")
_VALUE_AT = re.compile(_VALUE)
_BLOCK_AT = re.compile(r"(?P<value>[|>][-+]?[ \t]*(?:\r?\n[ \t]+.*)+)")
_PAIR = re.compile(
    r"""\b(?i:name|key)\\?["']?\s*[:=]\s*\\?["']?(?P<name>[\w.:/-]{1,80})\\?["']?,?\s*"""
    rf"""\\?["']?(?i:value)\\?["']?\s*[:=]\s*{_VALUE}"""
)
_NO_SECRET = re.compile(r"""["']?(?:\(sensitive|\(known|(?:true|false|null|unset)\b|[\[{]$)""")
_NEXT_SETTING = re.compile(r"[;&,][\w.-]+=|[;,]$|</")
_PROSE = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]{2,5}|\d+)[,;]? [^\s:]+(?:\s|$|: [a-z]+ )|\S+:(?:\s|$)")
_LAST_WORD = re.compile(r"\S+[ \t]*(?:\r?\n|$)")
_SWITCH = re.compile(
    r"NONE|AWS_IAM|CUSTOM|COGNITO_USER_POOLS|(?i:(?:en|dis)abled|required|optional)"
)
_REFERENCE = re.compile(r"(?:\$\{)?(?:var|local|each|data|module|[a-z]+_\w+\.\w+)\.[a-z_][\w.]*\}?")
_PASSWORD = re.compile(r"(?i)pass(word|wd|phrase)$")


def mask_text(text: str, secrets: Iterable[str] = ()) -> MaskedText:
    """Give a message without the given secrets, or anything shaped or named like one."""
    if not isinstance(secrets, KnownSecrets):
        secrets = KnownSecrets(secrets, for_messages=True)
    key_ids = (found.span() for found in shapes.ACCESS_KEY_ID.finditer(text))
    named = _named(text, may_be_prose=True)
    spans = [*secrets.spans(text), *_shaped(text), *shapes.random_parts(text), *key_ids, *named]
    return MaskedText(without_spans(text, spans))


def mask_name(name: str, known: KnownSecrets = NONE_KNOWN) -> str:
    """Mask an id, a key or a label, in which the word `secret` alone is no cause for alarm."""
    return without_spans(name, [*known.in_names.spans(name), *_in_name(name)])


def secrets_in(text: str) -> set[str]:
    """The parts that are secret beyond reasonable doubt: by their look, or as plain passwords."""
    passwords = _named(text, may_be_prose=False, is_wanted=is_password_name)
    return {text[start:end] for start, end in (*_in_name(text), *passwords)}


def outgoing(text: str, longest: int) -> MaskedText:
    """Text of trueup's own for another system, such as a ticket. It is masked before it is cut."""
    return MaskedText(truncate(mask_name(text), longest))


def mask_strings(value: Any) -> Any:
    """Mask each text in a JSON value that has no resource type to go by, such as a log's facts."""
    if isinstance(value, dict):
        return {key: mask_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_strings(item) for item in value]
    return mask_name(value) if isinstance(value, str) else value


def mask_id(name: str, known: KnownSecrets = NONE_KNOWN) -> str:
    """Mask a name that tells things apart, so that it still does within one store."""
    hidden = mask_name(name, known)
    if hidden != name:
        hidden = hidden.replace(MASK, mask_whole(name), 1)
    return storable(hidden)


def mask_whole(name: str) -> str:
    """A mask for a name that is itself a secret, which still tells it from others."""
    return f"(sensitive #{name_hash(name)})"


def name_hash(name: str) -> str:
    """The same for a name and for each way in which `mask_id` has masked it."""
    found = _NAME_HASH.search(name)
    return found[1] if found else hash_of_name(name)[:16]


def has_name_hash(name: str) -> bool:
    return _NAME_HASH.search(name) is not None


def mask_address(address: str, known: KnownSecrets = NONE_KNOWN) -> str:
    """Mask the instance keys of a resource's address, such as a webhook's URL under `for_each`."""
    if '["' not in address:
        return address
    return _INSTANCE_KEY.sub(lambda key: mask_id(key[0], known), address)


def with_bare_masks(text: str) -> str:
    """Take the hashes and numbers out of masks, for what must be the same in every store."""
    return ANY_MASK.sub(MASK, text)


def holds_credential(value: str) -> bool:
    return any(_shaped(value)) or shapes.ACCESS_KEY_ID.search(value) is not None


def holds_named_secret(value: str) -> bool:
    """Whether a value such as a script or a YAML document gives a secret's name a value."""
    return any(_named(value, may_be_prose=False))


@lru_cache(maxsize=4096)
def _in_name(name: str) -> tuple[Span, ...]:
    return (*_shaped(name), *shapes.random_parts(name), *_joined(name))


def _shaped(text: str) -> Iterator[Span]:
    return (span for span in shapes.credentials(text) if not _NO_SECRET.match(text, span[0]))


def _joined(text: str) -> Iterator[Span]:
    """Find the values in `--password=x` and `?token=x`."""
    for found in _JOINED.finditer(text) if "=" in text else ():
        if _names_a_secret(found["name"]):
            yield from _value_at(text, found.end())


def _named(text: str, may_be_prose: bool, is_wanted: NameTest = is_secret_name) -> Iterator[Span]:
    """Find the values that follow a secret's name, in the syntax of any config file or command."""
    for found in _ASSIGNED.finditer(text):
        if _names_a_secret(found["name"], is_wanted) and _assigns(found, may_be_prose):
            yield from _value_at(text, found.end())
    for found in _LISTED_FLAG.finditer(text):
        if _names_a_secret(found["name"], is_wanted):
            yield from _value_at(text, found.end())
    for found in _PAIR.finditer(text):
        if is_wanted(found["name"]):
            yield from _value_at(text, found.start("value"))


def _names_a_secret(dotted: str, is_wanted: NameTest = is_secret_name) -> bool:
    """The last part decides, as `aws_secretsmanager_secret.db` is an address and no setting."""
    *before, last = dotted.lstrip("-").split(".")
    return is_wanted(f"{before[-1]}_key" if before and last == "key" else last)


def _assigns(found: re.Match[str], may_be_prose: bool) -> bool:
    name, sign = found.groups()
    text = found.string
    following = text[found.end() : found.end() + 1]
    if sign.isspace():  # `PASSWORD 'x'`, `--password x`, or Redis's `requirepass x`
        if following in ("'", '"'):
            return not may_be_prose or name.lower() not in ("secret", "token")
        if name.startswith("-"):
            is_flag = name.startswith("--") or is_password_name(name[1:])
            return is_flag and following not in "-<|&;\n"
        starts_a_line = text[found.start() - 1 : found.start()] in ("", "\n")
        is_a_setting = starts_a_line and _LAST_WORD.match(text, found.end()) and not may_be_prose
        return name in ("requirepass", "masterauth") or bool(
            is_a_setting and is_password_name(name)
        )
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
    if end > start and not _is_public(text[start:end]):
        yield start, end


def _is_public(value: str) -> bool:
    """An id, a switch or a reference in code, which stands where a secret might."""
    bare = value.strip("\\\"',")
    return shapes.is_identifier(bare) or bool(_SWITCH.fullmatch(bare) or _REFERENCE.fullmatch(bare))


def without_spans(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    pieces = []
    reached = -1
    for start, end in sorted(spans):
        if start > reached:
            pieces += [text[max(reached, 0) : start], MASK]
        reached = max(reached, end)
    return "".join(pieces) + text[max(reached, 0) :]
