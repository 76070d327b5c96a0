"""One HTML page that needs no other file, no script and no network."""

from collections import Counter

from jinja2 import Environment, PackageLoader

from trueup.diff.summary import shown
from trueup.model.clock import timestamp
from trueup.model.drift.category_names import category_name
from trueup.model.drift.finding import Severity
from trueup.model.drift.scan import ScanResult
from trueup.report import wording
from trueup.report.templating import prose


def render(result: ScanResult, explain: bool = False) -> str:
    pages = Environment(
        loader=PackageLoader("trueup.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters["prose"] = prose
    drift = Counter(finding.severity for finding in result.findings if finding.is_open_drift)
    return pages.get_template("scan.html").render(
        result=result,
        counts=[(level, drift[level]) for level in reversed(Severity)],
        explain=explain,
        words=wording,
        shown=shown,
        category_name=category_name,
        timestamp=timestamp,
    )
