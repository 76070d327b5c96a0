"""The Python API. Both functions give what `trueup scan --format json` prints."""

import json
import os
import threading
from pathlib import Path
from typing import Any

# A process hashes secrets with the key of one store at a time.
_ONE_AT_A_TIME = threading.Lock()


def scan_folder(path: str | os.PathLike[str] = ".", *, quick: bool = False) -> dict[str, Any]:
    """Scan the folder and record the result. A target that fails is in `coverage`."""
    from trueup.project import open_project
    from trueup.report.json_report import render
    from trueup.scan.run import scan
    from trueup.sources.options import ScanOptions

    with _ONE_AT_A_TIME, open_project(Path(path)) as project:
        return dict(json.loads(render(scan(project, ScanOptions(quick=quick)))))


def scan_plan(
    file: str | os.PathLike[str], path: str | os.PathLike[str] = ".", *, refreshed: bool = False
) -> dict[str, Any]:
    """Scan saved `show -json` output, with the config and store of the folder at `path`.

    `refreshed` says that the plan was not made with `-refresh=false`, so it can resolve findings.
    """
    from trueup.project import open_project
    from trueup.report.json_report import render
    from trueup.scan.saved_plan import scan_saved

    with _ONE_AT_A_TIME, open_project(Path(path)) as project:
        return dict(json.loads(render(scan_saved(project, Path(file), refreshed))))
