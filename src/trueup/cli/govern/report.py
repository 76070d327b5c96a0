"""`trueup report` and `trueup recovery`."""

from pathlib import Path
from typing import Literal

from trueup.cli import output
from trueup.cli.client import project_at
from trueup.cli.decide.shared import Folder, Printed
from trueup.config.workspaces import EngineName
from trueup.governance import formats
from trueup.governance.evidence import gather
from trueup.governance.recovery import readiness
from trueup.governance.report import review
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import Coverage
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.scan.run import scan
from trueup.sources.options import ScanOptions
from trueup.triage.inputs import parse_since

_FORMATS = {
    "markdown": formats.review_markdown,
    "html": formats.review_html,
    "json": formats.as_json,
}


def report(
    *,
    since: str = "30d",
    format: Printed[Literal["markdown", "html", "json"]] = "markdown",
    path: Folder = None,
) -> None:
    """Say whether drift is growing or shrinking, and why. It reads the store, and scans nothing.

    Parameters
    ----------
    since
        When the period starts: a duration or a date, 366 days back at most.
    """
    start = parse_since(since)
    with project_at(path) as project:
        output.emit(_FORMATS[format](review(project, start)))


def recovery(
    path: Path = Path(),
    /,
    *,
    offline: bool = False,
    engine: EngineName | None = None,
    format: Printed[Literal["table", "json"]] = "table",
) -> int:
    """Scan, and list how a rebuild of the workspaces under `recovery` would differ from what runs.

    Exits 0 with no difference, 2 with some, and 1 if anything was not checked.

    Parameters
    ----------
    path
        The folder that holds the code.
    offline
        Use the last scans: no engine and no cloud.
    engine
        By default it follows from each root module's files and from what is installed.
    """
    with open_project(path) as project:
        if not project.config.recovery.workspaces:
            raise TrueupError(
                "no workspace is marked as critical to recovery; list them in trueup.yaml, "
                "like `recovery: {workspaces: [network, prod/*]}`"
            )
        covered: tuple[Coverage, ...] = ()
        if not offline:
            with output.progress() as progress:
                options = ScanOptions(Tool(engine) if engine else None, progress=progress)
                covered = scan(project, options).coverage
        with project.store.read() as connection:
            evidence = gather(connection, project.config, now(), now(), history=False)
            ready = readiness(connection, evidence, covered)
    output.emit(formats.as_json(ready) if format == "json" else formats.readiness_text(ready))
    return ready.exit_code
