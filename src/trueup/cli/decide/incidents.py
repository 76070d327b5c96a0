"""trueup incidents."""

from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.client import connect
from trueup.cli.decide.shared import Attributes, Folder, Reason, Revision, say, shown
from trueup.model.clock import timestamp
from trueup.model.text import join_truncated
from trueup.report.wording import entry_lines
from trueup.triage.incidents import incidents

app = App(name="incidents", help="List open incidents, with the changes still to be settled.")
Name = Annotated[str, Parameter(help="Your own name for the incident, such as INC-204.")]
Change = Annotated[str, Parameter(help="A finding's id, or a resource's address, id or ARN.")]


@app.default
def list_open(*, path: Folder = None) -> None:
    with connect(path) as client:
        ongoing = client.query(incidents.list_open)
    for listed in ongoing:
        incident = listed.incident
        since = timestamp(incident.opened_at)
        say(f"{incident.name}  opened by {incident.who} on {since}: {incident.reason}")
        for entry, values in listed.entries:
            logged = join_truncated(values) or "no scan has seen it"
            say(f"  entry {entry.id}  {entry.subject}  {logged}")
        say(*[f"  {blocker}" for blocker in listed.blockers] or ["  ready to close"])
    if not ongoing:
        say("No incident is open.")


@app.command(name="open")
def open_one(name: Name, /, *, reason: Reason, path: Folder = None) -> None:
    """Open an incident under your own name for it, such as INC-204."""
    with connect(path) as client:
        incident = client.act(incidents.open_incident, name, reason)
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
    with connect(path) as client:
        entry = client.act(incidents.log_change, name, change, reason, attribute, shown(revision))
        lines = entry_lines(entry, client.query(incidents.drift_beside, entry))
    say(f"{entry.subject} is logged against {entry.incident}.", *(f"  {line}" for line in lines))


@app.command
def remove(
    name: Name,
    change: Annotated[str, Parameter(help="The entry's id, its finding's id, or its resource.")],
    /,
    *,
    reason: Reason,
    attribute: Annotated[
        tuple[str, ...], Parameter(help="The entry that logs this attribute.", show_default=False)
    ] = (),
    path: Folder = None,
) -> None:
    """Remove a wrong entry. Its drift is open again."""
    with connect(path) as client:
        entry = client.act(incidents.remove_change, name, change, reason, attribute)
    say(f"{entry.subject} is no longer logged against {entry.incident}.")
    say(*(f"  {value}" for value in entry.labels.values()))


@app.command
def close(name: Name, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Close an incident. Refused until each logged change is reverted or adopted."""
    with connect(path) as client:
        client.act(incidents.close_incident, name, reason)
    say(f"{name} is closed.")
