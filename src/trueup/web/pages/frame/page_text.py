"""Times, values and trueup's own messages, as a page shows them."""

import re
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from markupsafe import Markup

from trueup.diff.normalise import document
from trueup.diff.summary import shown
from trueup.model.clock import format_duration, format_time_left, now, timestamp
from trueup.model.text import printable, truncate

_LONGEST_VALUE = 10_000
_DEEPEST = 30
# A message gives its advice for the command line in brackets, or in a clause of its own.
_IN_BRACKETS = re.compile(r" \((?:`trueup [^`]*`|`?--[a-z]+`?)\)")
_NAMES_A_COMMAND = re.compile(
    r"`trueup (?:adopt|approvals|exception|incidents|revert|show|triage|undo)\b"  # pages do these
    r"|`trueup [^`]* --|--(?:apply|only|refreshed)\b"
)
_CLAUSE = re.compile(r"(?:`[^`]*`|.)*?(?:[.;] |$)", re.DOTALL)
_ABSOLUTE_PATH = re.compile(r"(?<![\w./:~-])/[^\s'\"`:;,()]+")


def when(moment: datetime | None) -> Markup:
    if moment is None:
        return Markup("never")
    span = now() - moment
    said = f"{format_duration(span)} ago" if span.days >= 0 else f"in {format_time_left(-span)}"
    said = "just now" if 0 <= span.total_seconds() < 60 else said
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(timestamp(moment), said)


def laid_out(value: Any) -> str:
    """A value as an outline, with a policy unfolded and a rule's unset fields left out."""
    text = "\n".join(map(printable, _outline(value, 0)))
    return truncate(text, _LONGEST_VALUE)


def for_a_page(message: str, root: Path | None) -> str:
    """A message without its advice for the command line, and without the server's folders."""
    text = _IN_BRACKETS.sub("", message)
    clauses = (clause for clause in _CLAUSE.findall(text) if not _NAMES_A_COMMAND.search(clause))
    text = "".join(clauses).rstrip("; ") or text
    return _ABSOLUTE_PATH.sub(lambda found: _without_server(found[0], root), text)


def _without_server(name: str, root: Path | None) -> str:
    path = Path(name)
    if root and path.is_relative_to(root):
        inside = path.relative_to(root)
        # A log group or a parameter can have a name that starts as the project's folder does.
        is_a_file = not inside.parts or inside.parts[0] in (entry.name for entry in root.glob("*"))
        if is_a_file:
            return str(inside)
    folders = (Path(tempfile.gettempdir()), Path.home())
    if any(folder.name and path.is_relative_to(folder) for folder in folders):
        return f"…/{path.name}"
    return name


def _outline(value: Any, depth: int) -> Iterator[str]:
    held = document(value) or value
    if not held or not isinstance(held, dict | list) or depth > _DEEPEST:
        yield "empty" if held in ({}, []) else shown(held, None)
    elif isinstance(held, list):
        for item in held:
            first, *rest = _outline(item, depth + 1)
            yield f"- {first}"
            yield from (f"  {line}" for line in rest)
    else:
        filled = {key: inner for key, inner in held.items() if inner not in (None, [], {})}
        for key, inner in (filled or held).items():
            lines = list(_outline(inner, depth + 1))
            if len(lines) == 1 and not isinstance(inner, dict):
                yield f"{key}: {lines[0].removeprefix('- ')}"
            else:
                yield f"{key}:"
                yield from (f"  {line}" for line in lines)
