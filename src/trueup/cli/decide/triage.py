"""trueup triage."""

from collections.abc import Callable
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.client import connect
from trueup.cli.decide.bulk import NO_SELECTION, OptionalId, Selection, decide_many
from trueup.cli.decide.shared import FindingId, Folder, Reason, Revision, Yes, say, shown, table
from trueup.cli.decide.triage_walk import due_in, heading, report, visit
from trueup.cli.filters import NO_FILTERS, Filters
from trueup.model.access import Principal
from trueup.model.clock import now
from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Finding, Status
from trueup.model.errors import TrueupError
from trueup.model.text import counted
from trueup.project import Project
from trueup.report.wording import standing_lines
from trueup.triage import bulk, tickets
from trueup.triage import decide as triage_decide
from trueup.triage.decide import Shown
from trueup.triage.inputs import checked_name, checked_reason

app = App(name="triage", help="Walk through open findings, the most urgent first.")


@app.default
def walk(*, path: Folder = None, filters: Filters = NO_FILTERS) -> None:
    with connect(path) as client:
        waiting = client.query(bulk.select, filters.wanted())
        for position, finding in enumerate(waiting, 1):
            if not visit(client, finding, f"[{position}/{len(waiting)}]"):
                break
            say("")
        say(f"{counted(len(client.query(bulk.select, filters.wanted())), 'finding')} open.")


@app.command(name="list")
def list_open(*, path: Folder = None, filters: Filters = NO_FILTERS) -> None:
    """List open findings with their owners and due times."""
    with connect(path) as client:
        rows = [
            (f.id, f.severity, resource_of(f), f.workspace, f.owner or "-", due_in(f))
            for f in client.query(bulk.select, filters.wanted())
        ]
    table(("id", "severity", "resource", "workspace", "owner", "due"), rows, "Nothing is open.")


@app.command
def assign(
    finding: OptionalId = None,
    /,
    to: Annotated[str | None, Parameter(help="The new owner.")] = None,
    *,
    reason: Reason = "",
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> int:
    """Give findings an owner, in place of the one from policy, tags or CODEOWNERS."""
    if to is None:
        raise TrueupError("name the new owner: `trueup triage assign ID OWNER`, or --to OWNER")
    owner = checked_name(to, "the owner")
    selection.check(finding)
    with connect(path) as client:

        def decide(name: str, seen: Shown) -> Finding:
            return client.act(triage_decide.assign, name, owner, reason, seen)

        if finding is None:
            return decide_many(client, selection, ("assign", "Assigned"), yes, decide)
        report(decide(finding, None))
    return 0


@app.command(alias="ack")
def acknowledge(
    finding: OptionalId = None,
    /,
    *,
    reason: Reason,
    revision: Revision = None,
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> int:
    """Say that it is in hand. It reopens when it falls due or changes again."""
    verbs = ("acknowledge", "Acknowledged")
    return _accept(
        triage_decide.acknowledge, verbs, finding, selection, reason, revision, yes, path
    )


@app.command(alias="unack")
def unacknowledge(
    finding: OptionalId = None,
    /,
    *,
    reason: Reason = "",
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> int:
    """Take an acknowledgement back."""
    selection.check(finding)
    with connect(path) as client:

        def decide(name: str, _: Shown) -> Finding:
            return client.act(triage_decide.unacknowledge, name, reason)

        if finding is None:
            verbs = ("reopen", "Reopened")
            return decide_many(client, selection, verbs, yes, decide, [Status.ACKNOWLEDGED])
        report(decide(finding, None))
    return 0


@app.command
def sign_off(
    finding: OptionalId = None,
    /,
    *,
    reason: Reason,
    revision: Revision = None,
    yes: Yes = False,
    path: Folder = None,
    selection: Selection = NO_SELECTION,
) -> int:
    """As one of the security team, agree that this drift may be kept."""
    verbs = ("sign off", "Signed off")
    return _accept(triage_decide.sign_off, verbs, finding, selection, reason, revision, yes, path)


@app.command
def ticket(finding: FindingId, /, *, path: Folder = None) -> None:
    """Open a ticket for a finding, or print the one that it has."""
    with connect(path) as client:
        say(client.act(tickets.request_ticket, finding).detail)


def _accept(
    action: Callable[[Project, Principal, str, str, Shown], Finding],
    verbs: tuple[str, str],
    finding: str | None,
    selection: Selection,
    reason: str,
    revision: Revision,
    yes: bool,
    path: Folder,
) -> int:
    """Take a decision that covers the values shown, on one finding or on a selection."""
    selection.check(finding, revision)
    checked_reason(reason)
    with connect(path) as client:

        def decide(name: str, seen: Shown) -> Finding:
            return client.act(action, name, reason, seen)

        if finding is None:
            return decide_many(client, selection, verbs, yes, decide)
        decided = decide(finding, shown(revision))
        report(decided)
        # Nothing was shown first, so say what the decision has just covered.
        say(f"  {heading(decided)}", *(f"  {line}" for line in standing_lines(decided, now())))
    return 0
