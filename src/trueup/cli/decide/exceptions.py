"""trueup exception."""

import sys
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.client import connect
from trueup.cli.decide.bulk import NO_SELECTION, OptionalId, Selection, decide_many
from trueup.cli.decide.shared import (
    Attributes,
    Folder,
    Reason,
    Revision,
    Yes,
    ask,
    say,
    shown,
    table,
)
from trueup.model.drift.suppression import Suppression
from trueup.model.text import join_truncated
from trueup.report.wording import lines_of
from trueup.triage.decide import Shown, get_finding
from trueup.triage.inputs import checked_reason
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.exception_states import expiry

app = App(name="exception", help="Let drift stand at the value seen, for a limited time.")

Until = Annotated[
    str, Parameter(help="A duration such as 3d, or a time such as 2030-01-31T18:00Z.")
]


@app.command
def add(
    finding: OptionalId = None,
    /,
    *,
    until: Until,
    reason: Reason = "",
    attribute: Attributes = (),
    revision: Revision = None,
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> int:
    """Except a finding, or many. It reopens at expiry, or as soon as the value changes again."""
    selection.check(finding, attribute, revision)
    if not reason and sys.stdin.isatty():
        reason = ask("Why?") or ""
    with connect(path) as client:
        end = client.query(exceptions.checked_expiry, until)
        checked_reason(reason)

        def decide(name: str, seen: Shown) -> list[Suppression]:
            return client.act(exceptions.add, name, end, reason, attribute, seen)

        if finding is None:
            return decide_many(client, selection, ("except", "Excepted"), yes, decide)
        made = decide(finding, shown(revision))
        excepted = client.query(get_finding, finding)
    for exception in made:
        say(_line(exception), *(f"  {line}" for line in lines_of(excepted, exception.covered)))
    say(f"{excepted.id} is {excepted.status}.")
    return 0


@app.command
def declare(
    address: Annotated[str, Parameter(help="The resource, as the code names it.")],
    /,
    *,
    workspace: Annotated[str, Parameter(help="As the scan names it.")],
    attribute: Annotated[str, Parameter(help="Such as instance_type or tags.Owner.")],
    until: Until,
    reason: Reason,
    value: Annotated[
        str | None, Parameter(help="The new value, or a rule in words: tcp 8443 from 10.0.0.0/8.")
    ] = None,
    path: Folder = None,
) -> None:
    """Except a change to the resource at ADDRESS before you make it."""
    with connect(path) as client:
        end = client.query(exceptions.checked_expiry, until)
        declared = client.act(exceptions.declare, workspace, address, attribute, end, reason, value)
    say(_line(declared))
    if value is None:
        say("It takes one new value, and none that is open to the world. Name that with --value.")


@app.command(name="list")
def list_live(*, path: Folder = None) -> None:
    """List the exceptions in force."""
    with connect(path) as client:
        listed = client.query(exceptions.list_live)
    rows = []
    for row in listed:
        exception = row.exception
        covers = (_subject(exception), join_truncated(row.values), row.state)
        rows.append((exception.id, expiry(exception), exception.who, *covers, exception.reason))
    header = ("id", "until", "by", "covers", "value", "state", "reason")
    table(header, rows, "No exception is in force.")


@app.command
def end(
    exception: Annotated[str, Parameter(help="Its id, from `trueup exception list`.")],
    /,
    *,
    reason: Reason = "",
    path: Folder = None,
) -> None:
    """End an exception early, by its own id."""
    with connect(path) as client:
        ended = client.act(exceptions.end, exception, reason)
    say(f"Exception {ended.id} has ended.")


def _line(exception: Suppression) -> str:
    until = expiry(exception)
    return f"Exception {exception.id} covers {_subject(exception)} until {until}."


def _subject(exception: Suppression) -> str:
    part = f"{exception.attribute} of " if exception.attribute else ""
    coming = "" if exception.covered else "the coming change to "
    return f"{coming}{part}{exception.subject} in {exception.workspace}"
