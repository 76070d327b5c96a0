"""`trueup gate`."""

import gc
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from trueup.cli import output
from trueup.cli.client import LocalClient, connect, server
from trueup.cli.decide.shared import Folder, Printed
from trueup.project import nearest_project
from trueup.report.gate import GateFormat, markdown, render
from trueup.scan.gate import run
from trueup.triage.inputs import target_name


def gate(
    plan_json: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    workspace: str | None = None,
    comment_on: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    format: Printed[GateFormat] = "table",
    path: Folder = None,
) -> int:
    """Say which live changes a plan's apply would undo.

    Exits 0 if it undoes none, 2 if it undoes drift that nobody has decided, and 3 if it undoes a
    change that someone chose to keep.

    Parameters
    ----------
    plan_json
        Saved `show -json` output, or `-` for stdin.
    workspace
        The target that the plan was made in. By default it follows from the plan's resources.
    comment_on
        The number of a pull request, on which to keep one comment up to date.
    """
    gc.disable()  # a large plan is millions of objects and no garbage
    with nearest_project(path) as project:
        saved = run.read_saved_plans(project.root, plan_json)
        with connect(path) if server() else nullcontext(LocalClient(project)) as client:
            result = client.query(run.gate, saved, workspace and target_name(workspace))
        output.emit(render(result, format, output.terminal()))
        url = comment_on and run.upsert_comment(project, comment_on, result, markdown(result))
        if url:
            output.say(f"The comment is at {url}")
    return result.exit_code
