"""trueup import check."""

import json
from typing import Literal

from cyclopts import App

from trueup.cli.client import project_at
from trueup.cli.decide.shared import Folder, say, table
from trueup.cli.output import progress
from trueup.model.drift.scan import CoverageStatus
from trueup.scan.import_check import ImportCheck, check_imports

app = App(name="import", help="Check that an imported resource came with its children.")
_MISSING = 2


@app.command
def check(
    address: str,
    /,
    *,
    workspace: str | None = None,
    format: Literal["table", "json"] = "table",
    path: Folder = None,
) -> int:
    """List a managed resource's live children that no code declares. Exits 2 if there are any.

    Parameters
    ----------
    address
        As `tofu state list` prints it.
    workspace
        Needed only if several workspaces have that address.
    format
        How to print the result.
    """
    with project_at(path) as project, progress() as report:
        result = check_imports(project, address, workspace, report)
    if format == "json":
        print(json.dumps(_document(result), indent=2))
    else:
        rows = [(child.label, child.resource_type, child.import_id) for child in result.missing]
        table(("never imported", "import as", "id"), rows, f"{address} has no undeclared child.")
        if result.coverage.status is not CoverageStatus.CHECKED:
            say(f"The check was {result.coverage.status}: {result.coverage.reason}")
    return _MISSING if result.missing else 0


def _document(result: ImportCheck) -> dict[str, object]:
    return {
        "schema": 1,
        "workspace": result.resource.target,
        "address": result.resource.address,
        "missing": [
            {"summary": c.label, "resource_type": c.resource_type, "import_id": c.import_id}
            for c in result.missing
        ],
        "coverage": {"status": result.coverage.status, "reason": result.coverage.reason},
    }
