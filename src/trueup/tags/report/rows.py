"""Rows of tag results, as CSV or Markdown."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from trueup.model.text import printable
from trueup.report.formats import cell

Row = Mapping[str, object]
WIDEST_COLUMN = 60  # in a text table, so that one long ARN does not widen every row


def as_csv(columns: Sequence[str], rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([cell(_text(row[column])) for column in columns] for row in rows)
    return text.getvalue().removesuffix("\n")


def escaped(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~@#!$])", r"\\\1", printable(_text(value)))


def as_markdown(columns: Sequence[str], rows: Sequence[Row]) -> str:
    lines = [columns, ["---"] * len(columns), *([escaped(r[c]) for c in columns] for r in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    return "" if value is None else str(value)
