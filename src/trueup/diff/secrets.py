"""Recognise the secrets of a resource that carry no sensitive mark, by their place.

`diff/mask.py` asks these functions as it walks a value. Tests of a name or a text alone are in
`model/secrets`.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from trueup.diff.normalise import document
from trueup.model.drift.decision import is_access
from trueup.model.paths import Steps
from trueup.model.secrets import shapes
from trueup.model.secrets.known import strings_in
from trueup.model.secrets.names import is_password_name, is_secret_header, is_secret_name
from trueup.model.secrets.text import MASK, mask_text
from trueup.providers import has_matching_pattern, provider_of, traits_of

__all__ = ["MASK", "is_secret_name", "mask_text", "strings_in"]

# The two halves of a pair, in any spelling: http_header_name and values, OptionName and Value.
_LABEL_KEY = re.compile(r"(?i)(name|key|header|variable|field|label|option|parameter)$")
_VALUE_KEY = re.compile(r"(?i)(^|_|(?-i:(?<=[a-z])(?=[A-Z])))(values?|val|(search|regex)_?string)$")
_PAYLOAD_KEY = re.compile(r"(?i)(content|contents|data|text|default|exact|exact_match|prefix)")
# A block that holds the label of the value beside it, as WAF's field_to_match does.
_SELECTOR_KEY = re.compile(r"(?i)field_?to_?match|header|query_?argument|selector")
_SELECTOR_DEPTH = 5
# What holds a process's variables, in any provider and in JSON documents.
_VARIABLES = {"env", "env_vars", "environment_variable", "environment_variables", "app_settings"}
_PASSWORD_WORDS = ("pass", "pw", "pin", "masterauth")
_ARGUMENTS = re.compile(
    r"(?i)(^|_)(commands?|cmd|args?|arguments?|entry_?point|script|search_?string)$|header"
    r"|query_?string|referer|user_?agent|(resource|url|request)_?path"
)


def is_secret_path(resource_type: str, steps: Steps) -> bool:
    return _is_secret_place(resource_type, tuple(step for step in steps if isinstance(step, str)))


@lru_cache(maxsize=4096)
def _is_secret_place(resource_type: str, names: tuple[str, ...]) -> bool:
    dotted = ".".join(names) + "."
    provider = provider_of(resource_type)
    if has_matching_pattern(provider.secrets, resource_type, names):
        return True
    if has_matching_pattern(provider.not_secrets, resource_type, names):
        return False
    if names[-1:] == ("name",) and "variables" not in names[-2:]:  # it labels the secret beside it
        return False
    if any(dotted.startswith(f"{secret}.") for secret in traits_of(resource_type).secrets):
        return True
    if resource_type.endswith("_secret") and names[:1] in (("value",), ("data",)):
        return True
    if lists_access(names):  # `access_keys` holds ids, and a policy may be called `read-secrets`
        return False
    if "Condition" in names:  # AWS's keys, such as aws:TokenIssueTime, name facts about a request
        start = names.index("Condition")
        names = (*names[:start], *(name for name in names[start:] if ":" not in name))
    if len(names) > 1 and "header" in names[-2].lower() and "-" in names[-1]:
        return is_secret_header(names[-1]) or any(map(is_secret_name, names))
    return _is_a_variable(names) or any(map(is_secret_name, names))


def lists_access(steps: Steps) -> bool:
    """Whether it is part of what an unmanaged resource's finding says of its access."""
    return len(steps) > 1 and is_access(f"{steps[0]}.")


def _is_a_variable(names: Sequence[str]) -> bool:
    holders = names[:-1]
    if "environment" in holders and holders[0].startswith("container_"):
        return True
    by_reference = "value_from" in holders or "value_source" in holders
    return not _VARIABLES.isdisjoint(holders) and not by_reference


def holds_arguments(steps: Steps) -> bool:
    """Whether it is a command line or a header, in which a long random word is a credential."""
    return any(isinstance(step, str) and _ARGUMENTS.search(step) for step in steps)


def names_a_secret(block: dict[str, Any], key: str) -> bool:
    """Whether a field beside `key` says that it is secret, as in {name = "DB_PASSWORD", value}."""
    if key in ("data", "stringData") and block.get("kind") == "Secret":
        return True
    if not _holds_a_value(key) or "test" in block:  # a policy's condition tests a request's facts
        return False
    return any(
        is_secret_header(label) if "header" in place.lower() else is_secret_name(label)
        for place, label in labels_in(block)
    )


@lru_cache(maxsize=4096)
def _holds_a_value(key: str) -> bool:
    return bool(_VALUE_KEY.search(key) or _PAYLOAD_KEY.fullmatch(key))


def labels_in(block: Any, place: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """The texts that may name a block's value, each with the path that leads to it."""
    if depth > _SELECTOR_DEPTH:
        return
    if isinstance(block, list):
        for item in block:
            yield from labels_in(item, place, depth + 1)
    elif isinstance(block, dict):
        for key, item in block.items():
            if isinstance(item, str):
                if _LABEL_KEY.search(key):
                    yield f"{place}.{key}", item
            elif item and _SELECTOR_KEY.search(key):
                yield from labels_in(item, f"{place}.{key}", depth + 1)


def is_secret_flag(item: Any) -> bool:
    """Whether the next item of a list of arguments is secret, as after `--password`."""
    if not isinstance(item, str) or "=" in item or " " in item:
        return False
    if item.startswith("-"):
        return is_secret_name(item.lstrip("-"))
    return item in ("requirepass", "masterauth")


def secret_arguments(items: Sequence[Any]) -> set[int]:
    """The positions in a list that are secret when it is read as one command line."""
    if not all(isinstance(item, str) for item in items):
        return set()
    found = {
        position + 1
        for position, item in enumerate(items[:-1])
        if is_secret_flag(item) and not items[position + 1].startswith("--")
    }
    if len(items) == 2 and is_password_name(items[0]):
        found.add(1)
    if any(item.startswith("-") for item in items):
        ends = list(accumulate(len(item) + 1 for item in items))
        for start, _ in shapes.credentials(" ".join(items)):
            found.add(bisect(ends, start))
    return found


def secret_values(value: Any, resource_type: str = "", steps: Steps = ()) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if names_a_secret(value, key):
                yield from strings_in(item)
            else:
                yield from secret_values(item, resource_type, (*steps, key))
    elif isinstance(value, list):
        for item in value:
            yield from secret_values(item, resource_type, steps)
    elif isinstance(value, str) and value and is_secret_path(resource_type, steps):
        yield value


def passwords_in(value: Any) -> Iterator[str]:
    """The values that are plainly named a password, at any depth. Their copies are masked too."""
    if isinstance(value, list):
        for before, item in pairwise([None, *value]):
            if isinstance(item, dict | list):
                yield from passwords_in(item)
            elif isinstance(item, str) and is_secret_flag(before) and is_password_name(str(before)):
                yield item
    elif isinstance(value, dict):
        for key, item in value.items():
            if not item or item is True:
                continue
            if isinstance(item, dict | list):
                yield from passwords_in(item)
            elif is_password_name(key) or _is_labelled_a_password(value, key):
                yield str(item)
            else:
                yield from passwords_in(document(item))


def may_name_a_password(value: Any) -> bool:
    """A quick test, which spares `passwords_in` a walk through most resources."""
    text = repr(value).lower()
    return any(word in text for word in _PASSWORD_WORDS)


def _is_labelled_a_password(block: dict[str, Any], key: str) -> bool:
    return _holds_a_value(key) and any(is_password_name(label) for _, label in labels_in(block))
