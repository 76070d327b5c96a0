"""`with_allowance` adds an entry to trueup.yaml's allowlist, and keeps every other byte."""

import json
import re
import tempfile
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from trueup.config.base import spelled
from trueup.config.policy import Allowance
from trueup.config.schema import Config
from trueup.config.yaml_text import read_yaml
from trueup.model.errors import TrueupError

_KEY = "allowlist"
_PLAIN = re.compile(r"(?!(null|true|false)$)[A-Za-z_][\w./-]*", re.ASCII | re.IGNORECASE)


def with_allowance(source: bytes, match: Mapping[str, Any], reason: str) -> bytes | None:
    """The file with the entry first in its list. None if its layout is one that this would spoil.

    The reason has a line to itself.
    """
    try:
        text = source.decode()
        start, end, added = _splice(text, match, reason)
        if "\r\n" in text:
            added = re.sub(r"\r?\n", "\r\n", added)
        edited = (text[:start] + added + text[end:]).encode()
        before = _config(source)
        entry = Allowance.model_validate({"match": match, "reason": reason})
        intended = before.model_copy(update={_KEY: (entry, *before.allowlist)})
        return edited if _config(edited).model_dump() == intended.model_dump() else None
    except (TrueupError, ValueError, YAMLError):
        return None


def _splice(text: str, match: Mapping[str, Any], reason: str) -> tuple[int, int, str]:
    top = YAML(typ="safe", pure=True).compose(text)
    pairs = top.value if isinstance(top, MappingNode) else []
    listed = next((value for key, value in pairs if spelled(key.value) == _KEY), None)
    in_flow = f'\n    {{"match": {_json(match)},\n    "reason": {_json(reason)}}}\n    '
    if listed is None and isinstance(top, MappingNode) and top.flow_style:
        at = top.start_mark.index + 1
        return at, at, f'"{_KEY}": [{in_flow}]{", " if pairs else ""}'
    if listed is None:
        at = top.end_mark.index if pairs else len(text)
        gap = "\n" if text[:at].strip() and not text[:at].endswith("\n") else ""
        return at, at, f"{gap}{_KEY}:\n{textwrap.indent(_in_block(match, reason), '  ')}"
    start, end = listed.start_mark.index, listed.end_mark.index
    if isinstance(listed, SequenceNode) and listed.flow_style:
        return start + 1, start + 1, in_flow + (", " if listed.value else "")
    if isinstance(listed, SequenceNode):
        return _before(text, listed, _in_block(match, reason))
    if isinstance(listed, MappingNode) and not listed.flow_style:
        first, _, entry = _before(text, listed, _in_block(match, reason))
        last = text.rfind("\n", 0, end) + 1 if end < len(text) else end
        only = textwrap.indent(text[start:last], "  ").lstrip()
        return first, last, f"{entry}{text[first:start]}- {only}"
    if isinstance(listed, MappingNode):
        return start, end, f"[{in_flow}, {text[start:end]}]"
    key = next(key for key, value in pairs if value is listed)
    colon = text.index(":", key.end_mark.index) + 1
    return colon, end if listed.value else colon, f" [{in_flow}]"


def _before(text: str, node: Node, lines: str) -> tuple[int, int, str]:
    at = text.rfind("\n", 0, node.start_mark.index) + 1
    indent = re.compile(" *").match(text, at)
    return at, at, textwrap.indent(lines, indent[0] if indent else "")


def _in_block(match: Mapping[str, Any], reason: str) -> str:
    conditions = "".join(f"    {key}: {_yaml(value)}\n" for key, value in match.items())
    return f"- match:\n{conditions}  reason: {_json(reason)}\n"


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _config(source: bytes) -> Config:
    with tempfile.NamedTemporaryFile() as file:
        file.write(source)
        file.flush()
        return Config.model_validate(read_yaml(Path(file.name))[0] or {})
