"""trueup incidents."""

from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.decide.shared import (
    Attributes,
    Folder,
    Reason,
    Revision,
    local_user,
    project_at,
    say,
    shown,
)
from trueup.model.clock import timestamp
from trueup.report.wording import entry_lines
from trueup.store.triage.decisions import open_incidents
from trueup.triage.incidents import incidents

app = App(name="incidents", help="List open incidents, with the changes still to be settled.")
Name = Annotated[str, Parameter(help="Your own name for the incident, such as INC-204.")]
Change = Annotated[str, Parameter(help="A finding's id, or a resource's address, id or ARN.")]


@app.default
def list_open(*, path: Folder = None) -> None:
    with project_at(path) as project:
        with project.store.read() as connection:
            ongoing = open_incidents(connection)
        for incident in ongoing:
            since = timestamp(incident.opened_at)
            say(f"{incident.name}  opened by {incident.who} on {since}: {incident.reason}")
            left = incidents.outstanding(project, incident.name) or ["ready to close"]
            say(*(f"  {line}" for line in left))
    if not ongoing:
        say("No incident is open.")


@app.command(name="open")
def open_one(name: Name, /, *, reason: Reason, path: Folder = None) -> None:
    """Open an incident under your own name for it, such as INC-204."""
    with project_at(path) as project:
        incident = incidents.open_incident(project, local_user(), name, reason)
    say(f"{incident.name} is open.")


@app.command
def log(
    name: Name,
    change: Change,
    /,
    *,
    reason: Reason,
    attribute: Attributes = (),
    revision: Revision = None,
    path: Folder = None,
) -> None:
    """Log a manual change: a finding's id, or a managed resource's address, id or ARN."""
    with project_at(path) as project:
        entry = incidents.log_change(
            project, local_user(), name, change, reason, attribute, shown(revision)
        )
        lines = entry_lines(entry, incidents.drift_beside(project, entry))
    say(f"{entry.subject} is logged against {entry.incident}.", *(f"  {line}" for line in lines))


@app.command
def remove(name: Name, change: Change, /, *, reason: Reason, path: Folder = None) -> None:
    """Remove a wrong entry, named as it was logged or by its finding. Its drift is open again."""
    with project_at(path) as project:
        entry = incidents.remove_change(project, local_user(), name, change, reason)
    say(f"{entry.subject} is no longer logged against {entry.incident}.")


@app.command
def close(name: Name, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Close an incident. Refused until each logged change is reverted or adopted."""
    with project_at(path) as project:
        incidents.close_incident(project, local_user(), name, reason)
    say(f"{name} is closed.")
