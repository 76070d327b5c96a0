"""A scan's result in each format."""

from typing import Literal

from trueup.model.scan import ScanResult
from trueup.report import document, markdown, sarif, sheet
from trueup.report.terminal import Terminal

Format = Literal["table", "json", "markdown", "sarif", "html", "csv"]


def render(
    result: ScanResult, format: Format, explain: bool = False, terminal: Terminal | None = None
) -> str:
    match format:
        case "json":
            return document.render(result, explain)
        case "markdown":
            return markdown.render(result, explain)
        case "sarif":
            return sarif.render(result)
        case "csv":
            return sheet.render(result)
        case "html":
            from trueup.report import page

            return page.render(result, explain)
        case "table":
            return (terminal or Terminal()).report(result, explain)
