"""Compare AWS's answer about a child with the calls that would make the child again.

A field counts as restored only if its value is among those calls' arguments. So a field that AWS
adds to an API tomorrow is reported as lost, and is not dropped in silence.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

# When AWS made or last touched a thing, and its revision. No call sets these.
_BOOKKEEPING = re.compile(
    r"(?i)(last)?(creat(e|ed|ion)|modified|updated|evaluated|associated)(at|date|time)?"
    r"|revisionid|responsemetadata"
)


def without_fields(value: Any, paths: Collection[str], above: str = "") -> Any:
    """Leave out bookkeeping, and the fields that `paths` name with dots between their steps."""
    if isinstance(value, list):
        return [without_fields(item, paths, above) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: without_fields(inner, paths, f"{above}{name}.")
        for name, inner in value.items()
        if above + name not in paths and (above or not _BOOKKEEPING.fullmatch(name))
    }


def fields_not_in(answer: dict[str, Any], arguments: Iterable[Any]) -> list[str]:
    """The fields of an answer that are set, and that have a value which no argument repeats.

    A text may go by any name. A number or a flag could match by chance, so it needs the same name.
    """
    given = {(name.lower(), _text(value)) for name, value in _leaves(list(arguments), "")}
    texts = {text for _, text in given}

    def is_given(name: str, value: Any) -> bool:
        if isinstance(value, str):
            return _text(value) in texts
        return (name.lower(), _text(value)) in given

    return [
        field
        for field, whole in answer.items()
        if not all(is_given(*leaf) for leaf in _leaves(whole, field) if _is_set(leaf[1]))
    ]


def _is_set(value: Any) -> bool:
    return bool(value) and value != "false"


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from _leaves(inner, inner_name)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name)
    else:
        yield name, value
