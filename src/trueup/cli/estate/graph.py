"""trueup graph."""

from pathlib import Path
from typing import Literal

from trueup.cli.output import emit, say
from trueup.model.errors import TrueupError
from trueup.project import open_project
from trueup.report.graph import dot, graph_json, mermaid
from trueup.repositories.roots import checkouts
from trueup.scan.module_graph import build_graph

_DRAW = {"mermaid": mermaid, "dot": dot, "json": graph_json}


def graph(path: Path = Path(), /, *, format: Literal["mermaid", "dot", "json"] = "mermaid") -> None:
    """Draw which workspaces use which modules, and whose state they read. No engine is run.

    Parameters
    ----------
    path
        The folder that holds the code.
    format
        How to draw it.
    """
    with open_project(path) as project:
        checkouts(project)
        found = build_graph(project)
    for gap in found.gaps:
        say(f"trueup: {gap}")
    if not found.calls:
        raise TrueupError(
            f"there is no root module or unit in {project.root}; "
            "name the folder that holds your code"
        )
    emit(_DRAW[format](found))
