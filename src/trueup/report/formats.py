"""A scan's result in each format."""

from typing import Literal

from trueup.model.drift.scan import ScanResult
from trueup.report import csv_report, json_report, markdown, sarif
from trueup.report.terminal import Terminal

Format = Literal["table", "json", "markdown", "sarif", "html", "csv"]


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
            return csv_report.render(result)
        case "html":
            from trueup.report import html_report

            return html_report.render(result, explain)
        case "table":
            return (terminal or Terminal()).report(result, explain)
