"""Attribute paths, spelled as HCL spells them: `versioning[0].enabled`, `tags["a.b"]`.

A `Change` stores its path as text. `split_path` turns that into steps, `join_path` turns them back,
and `value_at` follows them into a value.
"""

import json
import re
from typing import Any

Steps = tuple[str | int, ...]

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_STEP = re.compile(r'\[\s*(\d+|"(?:[^"\\]|\\.)*")\s*\]|([^.\[\]\s]+)')


def join_path(steps: Steps) -> str:
    text = "".join(
        f".{step}"
        if isinstance(step, str) and _NAME.fullmatch(step)
        else f"[{json.dumps(step, ensure_ascii=False)}]"
        for step in steps
    )
    return text.removeprefix(".")


def split_path(path: str) -> Steps:
    return tuple(
        json.loads(index, strict=False) if index else int(name) if name.isdecimal() else name
        for index, name in _STEP.findall(path)
    )


def names_in(path: str) -> tuple[str, ...]:
    """A path's steps without its indexes."""
    return tuple(step for step in split_path(path) if isinstance(step, str))


def value_at(value: Any, steps: Steps) -> Any:
    """The value at a path, or None. A text step into a list picks the block with that name."""
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int):
            value = value[step] if step < len(value) else None
        elif isinstance(value, list):
            value = next((item for item in value if step in block_names(item)), None)
        else:
            return None
    return value


# Attributes that tell the blocks of one list apart.
NAME_KEYS = ("name", "key", "device_name", "rule_no", "id", "Name", "Key")


def block_names(block: Any) -> list[str]:
    if not isinstance(block, dict):
        return []
    return [str(block[key]) for key in NAME_KEYS if block.get(key) not in (None, "")]
