"""When two values mean the same. All three sides are normalised alike.

Use `same` in place of `==` for values from a plan or the cloud, and `document` to read a string
that may hold JSON.
"""

import json
import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

UNKNOWN = "(known after apply)"
_ACCOUNT_ROOT = re.compile(r"arn:aws[\w-]*:iam::(\d{12}):root")
_LISTED = ("Action", "NotAction", "Resource", "NotResource")
_PRINCIPALS = ("Principal", "NotPrincipal")


def same(left: Any, right: Any) -> bool:
    return bool(left == right or canonical(left) == canonical(right))


def canonical(value: Any, in_document: bool = False) -> Hashable:
    """Give a form in which order, JSON layout, and null against empty make no difference.

    Providers give `""`, `false` and `0` for null. Inside a JSON document those are real values.
    """
    if isinstance(value, str):
        parsed = None if in_document else document(value)
        if parsed is not None:
            return canonical(parsed, True)
    elif isinstance(value, dict):
        pairs = ((key, canonical(item, in_document)) for key, item in value.items())
        return frozenset(pair for pair in pairs if pair[1] is not None) or None
    elif isinstance(value, list):
        items = (canonical(item, in_document) for item in value)
        return frozenset((item,) for item in items if item is not None) or None
    return value if value or in_document else None


def document(text: Any) -> Any:
    """The JSON object or list that a string holds, or None. A policy comes back in one form."""
    return _parsed(text) if isinstance(text, str) and text.lstrip()[:1] in ("{", "[") else None


@lru_cache(maxsize=256)
def _parsed(text: str) -> Any:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(parsed, dict) and "Statement" in parsed:
        return parsed | {"Statement": [_statement(s) for s in as_list(parsed["Statement"])]}
    return parsed


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _statement(statement: Any) -> Any:
    if not isinstance(statement, dict):
        return statement
    plain = {key: value for key, value in statement.items() if value not in ("", None)}
    for key in plain.keys() & _LISTED:
        plain[key] = as_list(plain[key])
    for key in plain.keys() & _PRINCIPALS:
        who = plain[key] if isinstance(plain[key], dict) else {"AWS": plain[key]}
        plain[key] = {kind: [_principal(p) for p in as_list(named)] for kind, named in who.items()}
    if isinstance(plain.get("Condition"), dict):
        plain["Condition"] = {
            test: {key: [scalar_text(v) for v in as_list(values)] for key, values in keys.items()}
            for test, keys in plain["Condition"].items()
            if isinstance(keys, dict)
        }
    return plain


def _principal(principal: Any) -> Any:
    root = _ACCOUNT_ROOT.fullmatch(str(principal))
    account = root[1] if root else principal
    return f"arn:aws:iam::{account}:root" if re.fullmatch(r"\d{12}", str(account)) else principal


def scalar_text(value: Any) -> str:
    """A plain value as text, since engines and AWS turn 80 into "80" where they must."""
    return value if isinstance(value, str) else json.dumps(value)


def with_unknown(value: Any, unknown: Any) -> Any:
    """A planned value, with UNKNOWN wherever the plan's `after_unknown` says so."""
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and unknown and isinstance(value, dict | None):
        known = value or {}
        inner = {key: with_unknown(known.get(key), mark) for key, mark in unknown.items()}
        return known | {key: item for key, item in inner.items() if item is not None}
    if isinstance(unknown, list) and isinstance(value, list) and len(unknown) == len(value):
        return [with_unknown(item, mark) for item, mark in zip(value, unknown, strict=True)]
    return value


def has_unknown(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_unknown, value.values() if isinstance(value, dict) else value))
    return value is UNKNOWN


def without_empty(value: Any) -> Any:
    """Drop what is empty from a block, as a person would in writing it."""
    if isinstance(value, dict):
        kept = {key: without_empty(item) for key, item in value.items()}
        return {key: item for key, item in kept.items() if item not in (None, "", [], {})}
    return [without_empty(item) for item in value] if isinstance(value, list) else value
