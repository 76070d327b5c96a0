"""Evaluate the type table's JMESPath expressions.

Besides the standard functions, all of which below take null:

| `tail(text)`            | what follows the last `/` or `:`                      |
| `relative(text)`        | the text without a leading `/`                        |
| `uuid(text)`            | whether it ends in one                                |
| `match(text, pattern)`  | the pattern's first group, or all that it matched     |
| `account(text)`         | the account of an ARN or an account id                |
| `parse(text)`           | a JSON document's value                               |
| `public(policy)`        | the statements that allow anyone, with no condition   |
| `world(range)`          | whether a range of addresses is most of the internet  |
| `seconds(early, late)`  | how far apart two times are                           |
"""

import json
import re
from datetime import datetime
from functools import cache
from typing import Any

import jmespath
from jmespath.functions import Functions, signature
from jmespath.visitor import TreeInterpreter

from trueup.diff.normalise import as_list
from trueup.policy.direction import is_world_range


def tail(text: str) -> str:
    return re.split(r"[/:]", text)[-1]


def _match(text: str, pattern: str) -> str | None:
    found = re.search(pattern, text)
    return found[1 if found.re.groups else 0] if found else None


def _allows_anyone(statement: Any) -> bool:
    principal = statement.get("Principal")
    named = principal.get("AWS") if isinstance(principal, dict) else principal
    return (
        statement.get("Effect") == "Allow"
        and "*" in as_list(named)
        and not statement.get("Condition")
    )


def public_statements(policy: Any) -> list[Any]:
    document = json.loads(policy) if policy and isinstance(policy, str) else policy
    statements = as_list(document.get("Statement")) if isinstance(document, dict) else []
    return [s for s in statements if isinstance(s, dict) and _allows_anyone(s)]


def _seconds(early: str, late: str) -> float:
    return (datetime.fromisoformat(late) - datetime.fromisoformat(early)).total_seconds()


_TEXT = {"types": ["string", "null"]}
_ONE = signature(_TEXT)
_TWO = signature(_TEXT, _TEXT)
_ACCOUNT = r"(?:^|^arn:[^:]*:[^:]*:[^:]*:)(\d{12})\b"


class _Functions(Functions):  # type: ignore[misc]
    _func_tail = _ONE(lambda _, text: text and tail(text))
    _func_relative = _ONE(lambda _, text: text and text.removeprefix("/"))
    _func_uuid = _ONE(lambda _, text: bool(re.search(r"(-[0-9a-f]{4}){3}-\w{12}$", text or "")))
    _func_match = _TWO(lambda _, text, pattern: text and _match(text, pattern))
    _func_account = _ONE(lambda _, text: text and _match(text, _ACCOUNT))
    _func_parse = _ONE(lambda _, text: json.loads(text) if text else None)
    _func_public = signature({"types": []})(lambda _, policy: public_statements(policy))
    _func_world = _ONE(lambda _, text: bool(text) and is_world_range(text))
    _func_seconds = _TWO(lambda _, early, late: early and late and _seconds(early, late))


_INTERPRETER = TreeInterpreter(jmespath.Options(custom_functions=_Functions()))


@cache
def _parsed(expression: str) -> Any:
    return jmespath.compile(expression).parsed


def pick(expression: str | None, value: Any) -> Any:
    return _INTERPRETER.visit(_parsed(expression), value) if expression else None


def fill_template(template: str, value: Any) -> str:
    """Replace each `{expression}` in a template. A list's items are joined with commas."""

    def said(found: re.Match[str]) -> str:
        return ", ".join(map(str, as_list(pick(found[1], value))))

    return re.sub(r"\{([^{}]+)\}", said, template)
