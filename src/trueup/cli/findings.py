"""`trueup findings` and `trueup show`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Literal

from trueup.cli import output
from trueup.cli.filters import NO_FILTERS, Filters
from trueup.model.clock import now, timestamp
from trueup.model.drift.finding import Status
from trueup.model.errors import TrueupError
from trueup.project import open_project, scanned_root
from trueup.report.formats import Format, render
from trueup.report.json_report import finding_json
from trueup.report.wording import depth_of
from trueup.scan.run import stored_result
from trueup.store.drift import findings as stored
from trueup.store.estate import targets
from trueup.triage.history import history_of
from trueup.triage.suppressions.exceptions import expire


def findings(
    *,
    path: Path | None = None,
    resolved: bool = False,
    format: Format = "table",
    filters: Filters = NO_FILTERS,
) -> None:
    """List what earlier scans found.

    Parameters
    ----------
    path
        The folder that was scanned. By default the nearest one.
    resolved
        List resolved findings too.
    format
        How to print them.
    """
    wanted = filters.wanted()
    with open_project(scanned_root(path)) as project:
        whole = stored_result(project, resolved or Status.RESOLVED in wanted.statuses)
    if not whole.coverage:
        raise TrueupError("the store holds no scan yet; run `trueup scan` first")
    result = replace(
        whole,
        findings=tuple(filter(wanted.matches, whole.findings)),
        resolved=tuple(filter(wanted.matches, whole.resolved)),
    )
    left_out = len(whole.findings) - len(result.findings)
    result = replace(result, is_filtered=left_out > 0)
    output.emit(render(result, format, terminal=output.terminal()))
    if left_out:
        output.say(f"The filters left out {left_out} of {len(whole.findings)} findings.")


def show(
    id: str, /, *, path: Path | None = None, format: Literal["table", "json"] = "table"
) -> None:
    """Show one finding in full, with its history.

    Parameters
    ----------
    id
        The finding's id, or its first characters.
    path
        The folder that was scanned. By default the nearest one.
    format
        How to print it.
    """
    with open_project(scanned_root(path)) as project:
        expire(project)
        with project.store.read() as connection:
            finding = stored.get(connection, id)
            history = [(entry.at, str(entry)) for entry in history_of(connection, finding.id)]
            target = targets.known(connection, [finding.workspace]).get(finding.workspace)
    depth = depth_of(finding, target.coverage.reason if target else None)
    if format == "json":
        listed = [{"at": timestamp(at), "what": what} for at, what in history]
        more = {"history": listed, "children": depth._asdict()}
        output.emit(json.dumps(finding_json(finding) | more, indent=2) + "\n")
    else:
        lines = [f"{timestamp(at)}  {what}" for at, what in history]
        output.emit(output.terminal().detail(finding, now(), lines, str(depth)))
