"""`trueup graph`, `trueup import check` and `trueup config-rules`."""

import json
from pathlib import Path
from typing import Literal

from cyclopts import App

from trueup.cli import output
from trueup.cli.client import project_at
from trueup.cli.decide.shared import Folder, Printed, say, table
from trueup.model.drift.scan import CoverageStatus
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.report.graph import dot, graph_json, mermaid
from trueup.repositories.roots import checkouts
from trueup.scan.config_rules import NoncompliantResource, breaches
from trueup.scan.import_check import ImportCheck, check_imports
from trueup.scan.module_graph import build_graph

app = App(name="import", help="Check that an imported resource came with its children.")
_MISSING = 2
_DRAW = {"mermaid": mermaid, "dot": dot, "json": graph_json}


@app.command
def check(
    address: str,
    /,
    *,
    workspace: str | None = None,
    format: Printed[Literal["table", "json"]] = "table",
    path: Folder = None,
) -> int:
    """List a managed resource's live children that no code declares. Exits 2 if there are any.

    Parameters
    ----------
    address
        As `tofu state list` prints it.
    workspace
        Needed only if several workspaces have that address.
    """
    with project_at(path) as project, output.progress() as report:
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


def graph(
    path: Path = Path(), /, *, format: Printed[Literal["mermaid", "dot", "json"]] = "mermaid"
) -> None:
    """Draw which workspaces use which modules, and whose state they read. No engine is run.

    Parameters
    ----------
    path
        The folder that holds the code.
    """
    with open_project(path) as project:
        checkouts(project)
        found = build_graph(project)
    for gap in found.gaps:
        output.say(f"trueup: {gap}")
    if not found.calls:
        raise TrueupError(
            f"there is no root module or unit in {project.root}; "
            "name the folder that holds your code"
        )
    output.emit(_DRAW[format](found))


def config_rules(
    *, format: Printed[Literal["table", "json"]] = "table", path: Folder = None
) -> None:
    """List what fails an AWS Config rule in the scanned accounts, with the code that owns it."""
    with project_at(path) as project:
        found, unread = breaches(project)
    if format == "json":
        document = {"schema": 1, "failures": [_entry(b) for b in found], "unread": unread}
        print(json.dumps(document, indent=2))
    elif found or not unread:
        header = ("rule", "resource", "account", "workspace", "address", "code")
        table(header, map(_row, found), "No resource fails an AWS Config rule.")
    if unread:
        raise TrueupError("\n".join(f"{place}: {why}" for place, why in unread.items()))


def _entry(breach: NoncompliantResource) -> dict[str, str | None]:
    return {
        "rule": breach.failure.rule,
        "resource_type": breach.failure.resource_type,
        "resource_id": breach.failure.resource_id,
        "account": breach.account,
        "region": breach.region,
        "workspace": breach.owner.target if breach.owner else None,
        "address": breach.owner.address if breach.owner else None,
        "location": str(breach.location) if breach.location else None,
    }


def _row(breach: NoncompliantResource) -> list[str]:
    entry = _entry(breach)
    keys = ("rule", "resource_id", "account", "workspace", "address", "location")
    return [entry[key] or "-" for key in keys]
