"""Flags that many commands share, and `say`, `ask` and `table` to talk to the user."""

import sys
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypeVar

from cyclopts import Parameter

from trueup.config.base import parse_duration
from trueup.model.errors import TrueupError
from trueup.model.text import printable
from trueup.report.table import with_header

T = TypeVar("T")

Printed = Annotated[T, Parameter(help="How to print the result.")]
FindingId = Annotated[str, Parameter(name="ID", help="The finding's id, or its first characters.")]
Folder = Annotated[Path | None, Parameter(help="The scanned folder. By default the nearest one.")]
Reason = Annotated[str, Parameter(help="Why. It is kept with your name.", show_default=False)]
Yes = Annotated[bool, Parameter(name=["--yes", "-y"], help="Do not ask before the change.")]
Attributes = Annotated[
    tuple[str, ...],
    Parameter(help="Only this attribute of the finding. May be repeated.", show_default=False),
]
Revision = Annotated[
    str | None,
    Parameter(help="Refuse unless the finding still has this revision, which `show` prints."),
]


def shown(revision: str | None) -> list[str] | None:
    return None if revision is None else [revision.strip().lower()]


def duration(text: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise TrueupError(str(error)) from None


def say(*lines: object) -> None:
    for line in lines:
        print(printable(str(line)), flush=True)


def ask(question: str) -> str | None:
    """Ask on stderr, and read the answer. None when the input has ended."""
    print(question, end=" ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline(10_000)
    if not sys.stdin.isatty():
        print(file=sys.stderr)
    return answer.strip() if answer else None


def agrees(yes: bool) -> bool:
    answer = "yes" if yes else ask("Go ahead? [y/N]")
    if answer is None:
        raise TrueupError("nobody is here to confirm; add --yes")
    return answer.lower() in ("y", "yes")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Print the rows under their header, or `empty` if there are none."""
    listed = list(rows)
    if listed:
        print(with_header(header, listed), flush=True)
    else:
        say(empty)
