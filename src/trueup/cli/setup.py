"""`trueup init`, `doctor`, `forget`, `schema` and `completion`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from trueup.cli import output
from trueup.cli.app import build
from trueup.cli.client import person
from trueup.config.folders import work_folder
from trueup.config.load import FILE_NAMES
from trueup.config.schema import json_schema
from trueup.model.errors import TrueupError
from trueup.model.text import counted
from trueup.notify.owner_check import check_owners
from trueup.project import open_project, scanned_root
from trueup.scan.doctor import Check, check_up
from trueup.scan.forget import forget_target
from trueup.scan.starter_config import SCHEMA_FILE, starter_config
from trueup.terraform import discover
from trueup.triage.inputs import target_name


def init(path: Path = Path(), /) -> None:
    """Write a starter trueup.yaml from what is in a folder.

    Parameters
    ----------
    path
        The folder in which to look for root modules.
    """
    if existing := next((path / name for name in FILE_NAMES if (path / name).exists()), None):
        raise TrueupError(f"{existing} already exists; edit it, or move it away first")
    with open_project(path) as project:
        found = discover(project)
    work_folder(path)
    (path / SCHEMA_FILE).write_text(_schema_text())
    (path / FILE_NAMES[0]).write_text(starter_config(found), encoding="utf-8")
    count = counted(len({workspace.directory for workspace in found.workspaces}), "root module")
    output.emit(f"Wrote {path / FILE_NAMES[0]} with {count}. Next: trueup scan\n")


def doctor(path: Path = Path(), /) -> int:
    """Check config, store, engines, backends, variables and AWS access. Exits 1 if anything fails.

    Parameters
    ----------
    path
        The folder that you mean to scan.
    """
    terminal, healthy = output.terminal(), True
    for check in _checks(path):
        mark = terminal.paint("ok  ", "green") if check.passed else terminal.paint("FAIL", "red")
        output.emit(f"{mark}  {terminal.paint(f'{check.name:11} {check.detail}')}\n")
        healthy &= check.passed
    return 0 if healthy else 1


def _checks(path: Path) -> Iterator[Check]:
    is_set_up = True
    for check in check_up(path):
        is_set_up &= check.passed or check.name not in ("config", "set-up")
        yield check
    if is_set_up:
        with open_project(path) as project:
            if project.config.channels:
                yield Check("owners", *check_owners(project))


def forget(target: str, /, *, path: Path | None = None) -> None:
    """Drop a target that no longer exists from the store, and close its findings.

    Parameters
    ----------
    target
        Its name in a scan's coverage. Or the id of one finding that no scan can check any more.
    path
        The folder that was scanned. By default the nearest one.
    """
    with open_project(scanned_root(path)) as project:
        closed = forget_target(project, target_name(target), person())
    output.emit(f"Forgot {output.terminal().paint(target)}; closed {counted(closed, 'finding')}.\n")


def schema() -> None:
    """Print the JSON Schema of trueup.yaml."""
    output.emit(_schema_text())


def _schema_text() -> str:
    return json.dumps(json_schema(), indent=1) + "\n"


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print the script that completes commands and flags in a shell.

    Parameters
    ----------
    shell
        Save the script where this shell looks for completions, or source it.
    """
    output.emit(build().generate_completion(shell=shell))
