"""Find and read trueup.yaml. A mistake gives the file, the line and the fix.

Fronts call `load_config` with the scanned folder. With no file, it gives the defaults.
"""

import difflib
import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from trueup.config.base import spelled
from trueup.config.schema import Config, json_schema
from trueup.config.yaml_text import Lines, read_yaml
from trueup.model.errors import TrueupError

FILE_NAMES = ("trueup.yaml", "trueup.yml")
_MOST_PROBLEMS = 20
_SHAPES = {
    "model_type": "should be a mapping, with `key: value` lines",
    "dict_type": "should be a mapping, with `key: value` lines",
    "string_type": "should be one value, not a list or a mapping",
    "missing": "is required; add it",
}


def find_config(root: Path) -> Path | None:
    """TRUEUP_CONFIG, or the nearest file from `root` up to the top of its repository."""
    if named := os.environ.get("TRUEUP_CONFIG"):
        return Path(named).absolute()
    for folder in (root, *root.parents):
        for name in FILE_NAMES:
            file = folder / name
            if file.is_file() or file.is_symlink():  # a broken link is an error
                return file
        if (folder / ".git").exists():
            break
    return None


def load_config(root: Path) -> Config:
    file = find_config(root)
    if file is None:
        return Config()
    data, lines = read_yaml(file)
    try:
        config = Config.model_validate({} if data is None else data)
    except ValidationError as invalid:
        errors = invalid.errors()[:_MOST_PROBLEMS]
        problems = dict.fromkeys(_explain(file, error, lines) for error in errors)
        raise TrueupError("\n".join(problems)) from None
    config._file = file
    return config


def _explain(file: Path, error: ErrorDetails, lines: Lines) -> str:
    # Pydantic's path also names union branches and the index of an item given without its list.
    place: tuple[str | int, ...] = ()
    for step in error["loc"]:
        longer = (*place, spelled(step) if isinstance(step, str) else step)
        if longer in lines:
            place = longer
    named = (*place, error["loc"][-1]) if error["type"] == "missing" else place
    key = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in named).lstrip(".")
    return f"{file}:{lines.get(place, 1)}: {key or 'the file'}: {_problem(error)}"


def _problem(error: ErrorDetails) -> str:
    if error["type"] != "extra_forbidden":
        return _SHAPES.get(error["type"], error["msg"].removeprefix("Value error, "))
    schema = json_schema()
    keys = _keys_at(schema, schema["$defs"], error["loc"][:-1])
    close = difflib.get_close_matches(str(error["loc"][-1]), keys, n=1)
    fix = f"did you mean `{close[0]}`?" if close else f"use one of {', '.join(keys)}"
    return f"unknown key; {fix}"


def _keys_at(
    schema: dict[str, Any], definitions: dict[str, Any], place: tuple[str | int, ...]
) -> list[str]:
    if "$ref" in schema:
        return _keys_at(definitions[schema["$ref"].rpartition("/")[2]], definitions, place)
    if "anyOf" in schema:
        return next(filter(None, (_keys_at(s, definitions, place) for s in schema["anyOf"])), [])
    if not place:
        return list(schema.get("properties", ()))
    inner = (
        schema.get("properties", {}).get(place[0])
        or schema.get("items")
        or schema.get("additionalProperties")
    )
    return _keys_at(inner, definitions, place[1:]) if isinstance(inner, dict) else []
