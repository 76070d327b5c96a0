"""Values that are known to be secret, and where they turn up in other text.

Gather a plan's sensitive values into `KnownSecrets` and pass that to the maskers, which then also
hide each copy that has no mark.
"""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote, quote_plus

from trueup.model.secrets.shapes import Span, is_identifier

_SHORTEST_IN_WORDS = 6  # a shorter secret turns up inside harmless words by chance
_SHORTEST_IN_MESSAGES = 4
_LONGEST_PLAIN_WORD = 8
_SHORTEST_PART = 8
_LONG_WORD = 14
_SETTING = re.compile(r"""^\s*(?:export |- )?["']?[\w.-]+["']?\s*[=:]\s*""")
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]*(?:[-_ .][a-z]+)*|[\d./:]+|-----.*-----")
_WORD_START = re.compile(r"(?<![^\W_])(?<!\d\.)\S")
_WORD_GOES_ON = re.compile(r"[^\W_]|\.\d")  # 10.0.1.0 is one word
_NO_SECRETS = frozenset({"true", "false", "null", "{}", "[]"})


class KnownSecrets:
    """Finding them takes time in step with the text, however many there are.

    A short one, or a plain word, is found only as a whole word, and any other anywhere. In a
    message nothing has to stay readable, so there four characters are enough to be found anywhere.
    """

    def __init__(self, secrets: Iterable[str] = (), *, for_messages: bool = False) -> None:
        self._for_messages = for_messages
        self._shortest = _SHORTEST_IN_MESSAGES if for_messages else _SHORTEST_IN_WORDS
        # A parameter that holds a subnet's id is marked too, and the id is no secret for that.
        kept = (secret for secret in secrets if secret.strip() and not is_identifier(secret))
        self._secrets = frozenset(kept) - _NO_SECRETS

    def __iter__(self) -> Iterator[str]:
        return iter(self._secrets)

    def __contains__(self, text: object) -> bool:
        return text in self._secrets

    def spans(self, text: str) -> Iterator[Span]:
        """Where the text holds a secret, in any spelling. Spans may overlap."""
        if not self._secrets:
            return
        lengths_by_start = self._lengths_by_start
        for start in range(len(text) - self._shortest + 1):
            for length in lengths_by_start.get(text[start : start + self._shortest], ()):
                if text[start : start + length] in self._spellings:
                    yield start, start + length
        if self._words:
            yield from self._whole_words(text)

    def are_in(self, text: str) -> bool:
        return any(self.spans(text))

    @cached_property
    def in_names(self) -> "KnownSecrets":
        """All but the likes of `prod` and `443`, which ids and labels hold by chance."""
        kept = (s for s in self._secrets if len(s) >= _SHORTEST_IN_WORDS or _is_odd(s))
        return KnownSecrets(kept)

    @cached_property
    def distinctive(self) -> "KnownSecrets":
        """All but the likes of `postgres`, which trueup's own sentences hold by chance."""
        return KnownSecrets(filter(is_distinctive, self._secrets))

    def _whole_words(self, text: str) -> Iterator[Span]:
        for word in _WORD_START.finditer(text):
            start = word.start()
            for end in range(start + 1, min(start + _LONGEST_PLAIN_WORD, len(text)) + 1):
                if text[start:end] in self._words and not _WORD_GOES_ON.match(text, end):
                    yield start, end

    @cached_property
    def _words(self) -> frozenset[str]:
        if self._for_messages:  # these include each of a function's variables, such as `1` or `on`
            return frozenset(
                s for s in self._secrets if len(s) < self._shortest and not s.isalnum()
            )
        return frozenset(
            secret
            for secret in self._secrets
            if len(secret) < self._shortest
            or (len(secret) <= _LONGEST_PLAIN_WORD and not is_distinctive(secret))
        )

    @cached_property
    def _spellings(self) -> frozenset[str]:
        pieces = {piece for secret in self._secrets for piece in (secret, *_parts(secret))}
        spelled = {spelling for piece in pieces for spelling in _spellings(piece)}
        return frozenset(s for s in spelled - self._words if len(s) >= self._shortest)

    @cached_property
    def _lengths_by_start(self) -> dict[str, set[int]]:
        lengths: dict[str, set[int]] = {}
        for spelling in self._spellings:
            lengths.setdefault(spelling[: self._shortest], set()).add(len(spelling))
        return lengths


NONE_KNOWN = KnownSecrets()


def is_distinctive(text: str) -> bool:
    """Whether it is too odd or too long to be in other text by chance."""
    is_long_word = len(text) >= _LONG_WORD and text.isalpha()
    return is_long_word or not _PLAIN_WORDS.fullmatch(text)


def _is_odd(text: str) -> bool:
    return len(text) >= 4 and not text.isalpha() and is_distinctive(text)


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, str):
                yield item
            elif item:
                yield from strings_in(item)


def _parts(secret: str) -> Iterator[str]:
    """The values in a secret document and the lines of a long secret, which get quoted alone."""
    parts: Iterable[str] = ()
    if "\n" in secret:
        parts = (_SETTING.sub("", line).strip("\"', \t") for line in secret.splitlines())
    if secret.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            parts = list(strings_in(json.loads(secret)))
    long_enough = (part for part in parts if len(part) >= _SHORTEST_PART)
    return (part for part in long_enough if is_distinctive(part) and not is_identifier(part))


def _spellings(secret: str) -> set[str]:
    data = secret.encode(errors="replace")
    escaped = json.dumps(secret, ensure_ascii=False)[1:-1]
    return {
        secret,
        " ".join(secret.split()),
        escaped,
        json.dumps(secret)[1:-1],
        re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", escaped),  # as Go writes JSON
        quote(data, safe=""),
        quote_plus(data),
        base64.b64encode(data).decode().rstrip("="),
    }
