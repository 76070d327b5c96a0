"""The baseline in the repository, from which a CI job with an empty store learns it."""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from trueup.model.drift.baseline import BaselineEntry
from trueup.model.errors import TrueupError

FILE_NAME = "trueup.baseline.json"
_SCHEMA = 1
_LARGEST = 64 * 2**20
_ENTRY = TypeAdapter(BaselineEntry)


def read_entries(root: Path) -> tuple[BaselineEntry, ...]:
    file = root / FILE_NAME
    try:
        if file.stat().st_size > _LARGEST:
            raise TrueupError(f"{FILE_NAME} is larger than the limit of {_LARGEST // 2**20} MB")
        return _parsed(file.read_bytes())
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise TrueupError(f"{FILE_NAME} cannot be read: {error.strerror}") from None


def write_entries(root: Path, entries: Iterable[BaselineEntry]) -> None:
    """One entry a line, in a fixed order, so that a review shows just what came and went."""
    ordered = sorted(entries, key=lambda e: (e.workspace, e.address or e.resource_type, e.id))
    lines = ",\n".join(_ENTRY.dump_json(entry, exclude_none=True).decode() for entry in ordered)
    file = (root / FILE_NAME).resolve()
    staged = file.with_name(f".{file.name}.new")
    try:
        staged.write_text(f'{{"schema": {_SCHEMA}, "entries": [\n{lines}\n]}}\n', encoding="utf-8")
        staged.replace(file)
    except OSError as error:
        raise TrueupError(f"{FILE_NAME} cannot be written: {error.strerror}") from None


@lru_cache(maxsize=1)
def _parsed(content: bytes) -> tuple[BaselineEntry, ...]:
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        cause = "an unresolved merge conflict" if "<<<<<<<" in error.doc else error.msg
        raise TrueupError(f"{FILE_NAME}:{error.lineno}: not JSON ({cause})") from None
    except (ValueError, RecursionError):
        raise TrueupError(f"{FILE_NAME} is not JSON in UTF-8; restore it from git") from None
    if not isinstance(document, dict) or not isinstance(document.get("entries"), list):
        raise TrueupError(f"{FILE_NAME} has no list of `entries`; restore it or delete it")
    if document.get("schema") != _SCHEMA:
        raise TrueupError(f"{FILE_NAME} should have `schema` {_SCHEMA}; a newer trueup may read it")
    return tuple(_entry(number, given) for number, given in enumerate(document["entries"], 1))


def _entry(number: int, given: object) -> BaselineEntry:
    try:
        entry = _ENTRY.validate_python(given)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "it"
        raise TrueupError(f"{FILE_NAME}: entry {number}: {field}: {fault['msg']}") from None
    if entry.at.tzinfo is None:
        raise TrueupError(f"{FILE_NAME}: entry {number}: at: the time should end in Z")
    return entry
