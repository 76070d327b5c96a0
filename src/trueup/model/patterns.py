"""Patterns for resource types and attribute paths, as the providers' tables write them.

Test a type with `fits_type` and a path with `fits_path`. `Attributes` holds one pattern of each.
"""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from trueup.model.paths import split_path

_BETWEEN = "\0"  # a map's key may hold dots
_PATTERN = re.compile(r'(?:"[^"]*"|\S)+')


@dataclass(frozen=True, slots=True)
class Attributes:
    """Some attributes of some types, with all that is below them."""

    attributes: str
    types: str = "*"

    def covers(self, resource_type: str, names: Iterable[str]) -> bool:
        is_its_type = fits_type(self.types, resource_type)
        return is_its_type and fits_path(self.attributes, names, or_below=True)


def fits_glob(patterns: Iterable[str], text: str | None, *, in_any_case: bool = True) -> bool:
    """Match what users write in rules, tag policies and filters.

    Only `*` is special, since `?` and `[0]` are part of real values and addresses.
    """
    return text is not None and any(_user_glob(p, in_any_case).match(text) for p in patterns)


def exactly(text: str) -> str:
    """A pattern for `fits_glob` in which no `*` of the text is a wildcard."""
    return text.replace("*", r"\*")


@lru_cache(maxsize=4096)
def _user_glob(pattern: str, in_any_case: bool) -> re.Pattern[str]:
    plain = pattern.replace("[", "[[]").replace("?", "[?]").replace(r"\*", "[*]")
    return re.compile(fnmatch.translate(plain), re.IGNORECASE if in_any_case else 0)


def fits_type(patterns: str, resource_type: str) -> bool:
    """Patterns are parted by spaces, and `*` is a wildcard."""
    return bool(_types(patterns).fullmatch(resource_type))


def fits_path(patterns: str, names: Iterable[str], *, or_below: bool = False) -> bool:
    """Whether a path, without its indexes, ends as one of the patterns does.

    A pattern that starts with `^` must fit from the top. `hostPath` is read as `host_path`.
    """
    return bool(_paths(patterns, or_below).search(_joined(names)))


def patterns_in(patterns: str) -> list[str]:
    return _PATTERN.findall(patterns)


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _joined(names: Iterable[str]) -> str:
    return "".join(_BETWEEN + snake_case(name) for name in names)


def _glob(pattern: str) -> str:
    return f"[^{_BETWEEN}]*".join(map(re.escape, re.split(r"\*+", pattern)))


@cache
def _types(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_glob, patterns.split())), re.IGNORECASE)


@cache
def _paths(patterns: str, or_below: bool) -> re.Pattern[str]:
    choices = []
    for pattern in patterns_in(patterns):
        steps = _joined(map(str, split_path(pattern.removeprefix("^"))))
        choices.append(("^" if pattern.startswith("^") else "") + _glob(steps))
    end = f"(?:{_BETWEEN}|\\Z)" if or_below else r"\Z"
    return re.compile(f"(?:{'|'.join(choices)}){end}")
