"""CSV that a spreadsheet opens as text."""

import csv
import io

from trueup.model.clock import timestamp
from trueup.model.drift.scan import CoverageStatus, ScanResult

_COLUMNS = (
    *("id", "kind", "status", "severity", "category", "workspace", "address", "resource_type"),
    *("resource_id", "account", "region", "summary", "owner", "rule", "location"),
)


def cell(text: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    value = "" if text is None else str(text)
    runs = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return f"'{value}" if runs else value


def render(result: ScanResult) -> str:
    """A failed target or a gap gets a row of kind `coverage`, so no sheet looks falsely clean."""
    out = io.StringIO()
    writer = csv.DictWriter(out, (*_COLUMNS, "first_seen"), lineterminator="\n")
    writer.writeheader()
    for finding in result.findings:
        row = {name: cell(getattr(finding, name)) for name in _COLUMNS}
        writer.writerow(row | {"first_seen": timestamp(finding.first_seen or result.at)})
    for entry in result.coverage:
        if entry.status is CoverageStatus.FAILED or entry.open_gaps:
            place = {"workspace": cell(entry.target), "summary": cell(entry.reason)}
            writer.writerow({"kind": "coverage", "status": entry.status, **place})
    return out.getvalue()
