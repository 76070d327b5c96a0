"""`render` gives a scan's result in any format. Pass each cell of any CSV through `cell`."""

import csv
import io
from collections import Counter
from typing import Literal

from trueup.diff.summary import shown
from trueup.model.clock import timestamp
from trueup.model.drift.category_names import category_name
from trueup.model.drift.finding import Severity
from trueup.model.drift.scan import CoverageStatus, ScanResult
from trueup.report import json_report, markdown, sarif, wording
from trueup.report.templating import environment
from trueup.report.terminal import Terminal

Format = Literal["table", "json", "markdown", "sarif", "html", "csv"]
_COLUMNS = (
    *("id", "kind", "status", "severity", "category", "workspace", "address", "resource_type"),
    *("resource_id", "account", "region", "summary", "owner", "rule", "location"),
)
_HISTORY_COLUMNS = ("first_seen", "actor", "actor_session", "call", "changed_at", "resolved_at")


def render(
    result: ScanResult, format: Format, explain: bool = False, terminal: Terminal | None = None
) -> str:
    match format:
        case "json":
            return json_report.render(result, explain)
        case "markdown":
            return markdown.render(result, explain)
        case "sarif":
            return sarif.render(result)
        case "csv":
            return render_csv(result)
        case "html":
            return render_html(result, explain)
        case "table":
            return (terminal or Terminal()).report(result, explain)


def cell(text: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    value = "" if text is None else str(text)
    runs = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return f"'{value}" if runs else value


def render_csv(result: ScanResult) -> str:
    """A failed target or a gap gets a row of kind `coverage`, so no sheet looks falsely clean."""
    out = io.StringIO()
    writer = csv.DictWriter(out, (*_COLUMNS, *_HISTORY_COLUMNS), lineterminator="\n")
    writer.writeheader()
    for finding in (*result.findings, *result.resolved):
        row = {name: cell(getattr(finding, name)) for name in _COLUMNS}
        row["first_seen"] = timestamp(finding.first_seen or result.at)
        if actor := finding.actor:
            row["actor"] = cell(actor.name)
            row["actor_session"] = cell(actor.session)
            row["call"] = cell(actor.call)
            row["changed_at"] = timestamp(actor.at)
        if finding.resolved_at:
            row["resolved_at"] = timestamp(finding.resolved_at)
        writer.writerow(row)
    for entry in result.coverage:
        if entry.status is CoverageStatus.FAILED or entry.open_gaps:
            place = {"workspace": cell(entry.target), "summary": cell(entry.reason)}
            writer.writerow({"kind": "coverage", "status": entry.status, **place})
    return out.getvalue()


def render_html(result: ScanResult, explain: bool = False) -> str:
    drift = Counter(finding.severity for finding in result.findings if finding.is_open_drift)
    return (
        environment("trueup.report")
        .get_template("scan.html")
        .render(
            result=result,
            counts=[(level, drift[level]) for level in reversed(Severity)],
            explain=explain,
            words=wording,
            shown=shown,
            category_name=category_name,
            timestamp=timestamp,
        )
    )
