"""trueup baseline."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from cyclopts import App, Parameter

from trueup.cli.client import local_user, project_at
from trueup.cli.decide.bulk import NO_SELECTION, OptionalId, Selection, confirmed, reported
from trueup.cli.decide.shared import Folder, Printed, Reason, Yes, say, table
from trueup.cli.filters import NO_FILTERS, Filters
from trueup.model.clock import timestamp
from trueup.model.errors import TrueupError
from trueup.model.text import counted, truncate
from trueup.project import Project
from trueup.report import wording
from trueup.store.drift import activity
from trueup.store.drift.finding_filter import FindingFilter
from trueup.triage import bulk
from trueup.triage.inputs import checked_reason
from trueup.triage.suppressions.baseline import changes as baseline
from trueup.triage.suppressions.baseline.entries import (
    FILE_NAME,
    EntryState,
    ListedEntry,
    listed_entries,
)

app = App(name="baseline", help="Accept today's findings, so that only new or worse ones are open.")

Keep = Annotated[
    Literal["file", "store"] | None,
    Parameter(help=f"Where. By default in {FILE_NAME}, or in the store that TRUEUP_STORE names."),
]


@app.command
def accept(
    *,
    reason: Reason,
    yes: Yes = False,
    keep: Keep = None,
    path: Folder = None,
    filters: Filters = NO_FILTERS,
) -> int:
    """Preview the open findings, or those that the filters choose, and mark them `baselined`."""
    checked_reason(reason)
    in_file = keep == "file" if keep else not os.environ.get("TRUEUP_STORE")
    with project_at(path) as project:
        chosen = bulk.select(project, filters.to_decide())
        if not confirmed(chosen, "baseline", yes):
            return 0
        result = baseline.accept(project, local_user(), chosen, reason, in_file=in_file)
    exit_code = reported(result, "Baselined")
    if result.done and in_file:
        say(f"Wrote {FILE_NAME}. Commit it, so that CI and your colleagues have the same baseline.")
    elif result.done:
        say("The store keeps it. `trueup baseline export` moves it into the repository.")
    return exit_code


@app.command(name="list")
def list_entries(
    *,
    format: Printed[Literal["table", "json"]] = "table",
    path: Folder = None,
    filters: Filters = NO_FILTERS,
) -> None:
    """List the baseline's entries, and whether each still holds."""
    with project_at(path) as project:
        listed = _matching(project, filters.wanted())
    if format == "json":
        print(json.dumps({"schema": 1, "entries": list(map(_document, listed))}, indent=2))
        return
    header = ("id", "state", "severity", "kind", "resource", "kept in", "by", "reason")
    table(header, map(_row, listed), "The baseline has no entry that matches.")
    states = Counter(row.state for row in listed)
    if listed:
        say(", ".join(f"{number} {state}" for state, number in states.items()) + ".")
    if states[EntryState.GONE] or states[EntryState.CHANGED]:
        say("`trueup baseline prune` drops what is gone or has changed.")


@app.command
def remove(
    finding: OptionalId = None,
    /,
    *,
    reason: Reason = "",
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> None:
    """Take findings out of the baseline. They are open again, with their original age."""
    selection.check(finding)
    with project_at(path) as project:
        listed = _matching(project, selection.to_decide())
        if finding is not None:
            listed = _named(listed, finding)
        elif not confirmed([row.finding for row in listed], "take out of the baseline", yes):
            return
        ids = {row.entry.id for row in listed}
        removed = baseline.remove(project, local_user(), ids, reason, in_file=True)
    _say_removed(f"Took {counted(len(removed), 'finding')} out of the baseline.", removed)


@app.command
def prune(*, path: Folder = None) -> None:
    """Drop what the last scan saw fixed or changed, so that it is open if it comes back."""
    with project_at(path) as project:
        pruned = baseline.prune(project, local_user(), in_file=True)
    _say_removed(f"Pruned the entries of {counted(len(pruned), 'finding')}.", pruned)


@app.command
def export(*, path: Folder = None) -> None:
    """Move the entries that the store keeps into trueup.baseline.json."""
    with project_at(path) as project:
        moved = baseline.export(project, local_user())
    if moved:
        say(f"Moved {counted(moved, 'finding')} into {FILE_NAME}. Commit it.")
    else:
        say("The store keeps no entry, so nothing was moved.")


def _matching(project: Project, wanted: FindingFilter) -> list[ListedEntry]:
    with project.store.read() as connection:
        listed = listed_entries(connection, project.root)
        if wanted.activity:
            changed = {row.finding_id for row in activity.matching(connection, wanted.activity)}
            listed = [row for row in listed if row.finding.id in changed]
    graded = replace(wanted, text="")
    return [row for row in listed if graded.matches(row.finding) and row.mentions(wanted.text)]


def _named(listed: Sequence[ListedEntry], typed: str) -> list[ListedEntry]:
    prefix = typed.strip().lower()
    named = [r for r in listed if r.entry.id.startswith(prefix) or r.finding.id.startswith(prefix)]
    if len(prefix) < 4 or len({row.entry.id for row in named}) != 1:
        raise TrueupError(f"no single entry has the id {typed!r}; `trueup baseline list` has them")
    return named


def _say_removed(message: str, rows: Sequence[ListedEntry]) -> None:
    say(f"{message} Commit {FILE_NAME}." if any(row.in_file for row in rows) else message)


def _row(row: ListedEntry) -> tuple[object, ...]:
    finding = row.finding
    graded = (finding.id, row.state, finding.severity, finding.kind, wording.subject(finding))
    return *graded, _place(row), row.entry.who, truncate(row.entry.reason, 60)


def _document(row: ListedEntry) -> dict[str, object]:
    names = ("id", "kind", "severity", "workspace", "address", "resource_type", "resource_id")
    return {
        **{name: getattr(row.finding, name) for name in names},
        "state": row.state,
        "kept_in": _place(row),
        "who": row.entry.who,
        "reason": row.entry.reason,
        "at": timestamp(row.entry.at),
    }


def _place(row: ListedEntry) -> str:
    return "file" if row.in_file else "store"
