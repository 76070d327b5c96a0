"""The report of `trueup tags check`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta

from trueup.model.clock import format_duration, timestamp
from trueup.model.drift.scan import Coverage
from trueup.model.estate.tags import Compliance, ComplianceCount
from trueup.model.text import counted
from trueup.report.json_report import coverage_json
from trueup.report.table import aligned, with_header
from trueup.tags.policy.rules import CheckedResource
from trueup.tags.report.results import RESOURCE_COLUMNS, TagFormat, name_of, resource_row
from trueup.tags.report.rows import WIDEST_COLUMN, Row, as_csv, as_markdown

_COLUMNS = (*RESOURCE_COLUMNS, "key", "violation", "reason")
_COUNTS = ("compliant", "violating", "unread", "share")
_WORTH_SAYING = timedelta(minutes=1)


def render_compliance(
    compliance: Compliance,
    checked: Sequence[CheckedResource],
    gaps: Sequence[Coverage],
    format: TagFormat,
) -> str:
    rows = [row for one in checked for row in _rows(one)]
    if format == "csv":
        return as_csv(_COLUMNS, rows)
    if format == "json":
        listed_at = timestamp(compliance.listed_at or compliance.at)
        counts = asdict(compliance) | {"at": timestamp(compliance.at), "listed_at": listed_at}
        rest = {"violations": rows, "gaps": [coverage_json(gap) for gap in gaps]}
        return json.dumps({"schema": 1, **counts, **rest}, indent=2)
    by = {"account": compliance.by_account, "owner": compliance.by_owner, "key": compliance.by_key}
    tallies = {title: _tallies(title, counts) for title, counts in by.items()}
    total = compliance.total
    ending = f"{total.compliant} of {counted(len(checked), 'resource')} meet the tag policy."
    if compliance.listed_at and (age := compliance.at - compliance.listed_at) >= _WORTH_SAYING:
        ending += f" They were listed {format_duration(age)} ago; `trueup scan` finds newer ones."
    if format == "markdown":
        tables = [as_markdown((title, *_COUNTS), lines) for title, lines in tallies.items()]
        return "\n\n".join([ending, *tables, as_markdown(_COLUMNS, rows)])
    lines = [
        (name_of(one.resource), "; ".join(str(row["reason"]) for row in _rows(one)))
        for one in checked
        if one.violations or one.unread
    ]
    tables = [
        with_header((title, *_COUNTS), [list(row.values()) for row in those], WIDEST_COLUMN)
        for title, those in tallies.items()
    ]
    return "\n\n".join(filter(None, [aligned(lines, WIDEST_COLUMN), *tables, ending]))


def _rows(one: CheckedResource) -> list[Row]:
    found: list[tuple[str | None, str, str]] = [(v.key, v.breach, v.reason) for v in one.violations]
    if one.unread:
        found.append((None, "unread", f"its tags were not read: {one.unread}"))
    return [resource_row(one.resource) | dict(zip(_COLUMNS[-3:], f, strict=True)) for f in found]


def _tallies(title: str, tallies: Mapping[str, ComplianceCount]) -> list[Row]:
    # Rounded down, so that 100% means all.
    return [
        {title: name, **asdict(tally), "share": f"{int(tally.share * 100 + 1e-9)}%"}
        for name, tally in tallies.items()
    ]
