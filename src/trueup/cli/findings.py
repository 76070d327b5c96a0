"""`trueup findings` and `trueup show`."""

import json
from typing import Literal

from trueup.cli import output
from trueup.cli.client import connect
from trueup.cli.decide.shared import FindingId, Folder, Printed
from trueup.cli.filters import NO_FILTERS, Filters
from trueup.model.clock import now, timestamp
from trueup.model.errors import TrueupError
from trueup.report.formats import Format, render
from trueup.report.json_report import finding_json
from trueup.report.wording import depth_of
from trueup.scan.stored import finding_detail, list_findings


def findings(
    *,
    path: Folder = None,
    resolved: bool = False,
    format: Printed[Format] = "table",
    filters: Filters = NO_FILTERS,
) -> None:
    """List what earlier scans found.

    Parameters
    ----------
    resolved
        List resolved findings too, as --since and --actor do.
    """
    wanted = filters.wanted()
    with connect(path) as client:
        listed = client.query(list_findings, wanted, resolved)
    if not listed.result.coverage:
        raise TrueupError("the store holds no scan yet; run `trueup scan` first")
    output.emit(render(listed.result, format, terminal=output.terminal()))
    for note in listed.notes:
        output.say(note)


def show(
    id: FindingId, /, *, path: Folder = None, format: Printed[Literal["table", "json"]] = "table"
) -> None:
    """Show one finding in full, with its history."""
    with connect(path) as client:
        detail = client.query(finding_detail, id)
    finding = detail.finding
    depth = depth_of(finding, detail.coverage_reason)
    if format == "json":
        listed = [{"at": timestamp(at), "what": what} for at, what in detail.history]
        more = {"history": listed, "children": depth._asdict()}
        output.emit(json.dumps(finding_json(finding) | more, indent=2) + "\n")
    else:
        lines = [f"{timestamp(at)}  {what}" for at, what in detail.history]
        output.emit(output.terminal().detail(finding, now(), lines, str(depth)))
