"""trueup incidents."""

from cyclopts import App

from trueup.cli.decide.shared import Folder, Reason, person, project_at, say
from trueup.model.clock import timestamp
from trueup.store.decisions import incidents as stored
from trueup.triage import incidents

app = App(name="incidents", help="List open incidents, with the changes still to be settled.")


@app.default
def list_open(*, path: Folder = None) -> None:
    with project_at(path) as project:
        with project.store.read() as connection:
            ongoing = stored.where(connection, stored.c.closed_at.is_(None))
        for incident in ongoing:
            since = timestamp(incident.opened_at)
            say(f"{incident.name}  opened by {incident.who} on {since}: {incident.reason}")
            left = incidents.outstanding(project, incident.name) or ["ready to close"]
            say(*(f"  {line}" for line in left))
    if not ongoing:
        say("No incident is open.")


@app.command(name="open")
def open_one(name: str, /, *, reason: Reason, path: Folder = None) -> None:
    """Open an incident under your own name for it, such as INC-204."""
    with project_at(path) as project:
        say(f"{incidents.open_incident(project, name, person(), reason).name} is open.")


@app.command
def log(name: str, change: str, /, *, reason: Reason, path: Folder = None) -> None:
    """Log a manual change: a finding's id, or a managed resource's address, id or ARN."""
    with project_at(path) as project:
        entry = incidents.log_change(project, name, change, person(), reason)
    say(f"{entry.subject} is logged against {entry.incident}.")


@app.command
def close(name: str, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Close an incident. Refused until each logged change is reverted or adopted."""
    with project_at(path) as project:
        incidents.close_incident(project, name, person(), reason)
    say(f"{name} is closed.")
