"""The values that a plan shows to be secret. A provider may copy them to where no mark is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from trueup.diff.mask import marked_strings
from trueup.diff.secrets import may_name_a_password, passwords_in
from trueup.model.secrets.known import is_distinctive, strings_in
from trueup.model.secrets.names import is_password_name, is_secret_name

# Narrower than the names that are masked: `secret` and `creation_token` often hold a name.
_SURELY_SECRET = re.compile(r"(?i)((?<!creation_)token|api_?key|_secret)$")
_SHORTEST_PLAIN_PARAMETER = 6


def in_variables(document: Mapping[str, Any]) -> Iterator[str]:
    """And in outputs and data sources: in all of a plan but its managed resources."""
    root = (document.get("configuration") or {}).get("root_module") or {}
    declared = root.get("variables") or {}
    for name, given in (document.get("variables") or {}).items():
        if (declared.get(name) or {}).get("sensitive") or is_password_name(name):
            yield from marked_strings((given or {}).get("value"), True)
        elif _is_surely_secret(name):
            yield from filter(is_distinctive, strings_in(given))
    state = (document.get("prior_state") or {}).get("values") or {}
    for output in (state.get("outputs") or {}).values():
        # An output that gathers a whole resource is marked for the sake of one attribute.
        if output.get("sensitive") and isinstance(output.get("value"), str):
            yield output["value"]
    yield from _in_data_sources(state.get("root_module") or {})


def _in_data_sources(module: Mapping[str, Any]) -> Iterator[str]:
    for entry in module.get("resources") or ():
        if entry.get("mode") == "data":
            yield from in_resource([entry.get("values")], [entry.get("sensitive_values")])
    for child in module.get("child_modules") or ():
        yield from _in_data_sources(child)


def in_resource(sides: Iterable[Mapping[str, Any] | None], marks: Iterable[Any]) -> Iterator[str]:
    marks = [mark for mark in marks if "True" in repr(mark)]
    seen: list[Mapping[str, Any]] = []
    for side in sides:
        if not side or side in seen:
            continue
        seen.append(side)
        for mark in marks:
            yield from (
                text for text in marked_strings(side, mark) if not _is_a_setting(side, text)
            )
        for name in filter(_is_surely_secret, side):
            yield from filter(is_distinctive, strings_in(side[name]))
        if may_name_a_password({name: value for name, value in side.items() if value}):
            yield from passwords_in(side)


def _is_a_setting(values: Mapping[str, Any], text: str) -> bool:
    """AWS's provider marks every parameter, also an unencrypted one that says `prod` or `3`."""
    is_plain = values.get("type") in ("String", "StringList") and not is_distinctive(text)
    is_short = len(text) < _SHORTEST_PLAIN_PARAMETER
    return is_plain and is_short and not is_secret_name(str(values.get("name")))


@lru_cache(maxsize=4096)
def _is_surely_secret(name: str) -> bool:
    return bool(_SURELY_SECRET.search(name)) and is_secret_name(name)
