"""`open_ticket` opens one ticket for each occurrence of a finding, and another if it grows."""

from trueup.integrations.tickets import tracker_for
from trueup.model.access import Principal, UserAction
from trueup.model.clock import timestamp
from trueup.model.drift.category_names import category_name
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import Decision, Verb
from trueup.model.drift.finding import ChangeRecord, Finding
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.store.mutex import exclusive
from trueup.store.triage import audit, decisions
from trueup.triage.decide import note, undecided
from trueup.triage.links import code_line, links_to, repository_name
from trueup.triage.suppressions.status_rules import is_about


def request_ticket(project: Project, caller: Principal, finding_id: str) -> Decision:
    """Open a finding's ticket for a person, unless it has one."""
    caller.require(UserAction.OPEN_TICKET)
    with project.store.read() as connection:
        finding = undecided(connection, finding_id)
    return open_ticket(project, finding, caller.name)


def open_ticket(project: Project, finding: Finding, who: str) -> Decision:
    """The decision's `detail` is the ticket's URL."""
    with exclusive(project.store, f"ticket {finding.id}") as free:
        if not free:
            raise TrueupError(
                f"a ticket for {finding.id} is being opened by another run; try again in a moment"
            )
        with project.store.read() as connection:
            history = decisions.about(connection, [finding.id])[finding.id]
        opened = [decision for decision in history if decision.verb is Verb.TICKETED]
        if known := _covering(finding, opened):
            return known
        tracker = tracker_for(project.config.tickets)
        with project.store.write() as connection:
            audit.append(connection, audit.AuditEntry(who, "ticket", "intent", finding.id))
        try:
            key = f"trueup-{finding.id}-{finding.recurrences}"
            if opened:
                key += f"-{len(opened) + 1}"
            lines = [*facts(finding), *links_to(project.config, finding).values()]
            ticket = tracker.open(key, f"Drift: {title(finding)}", lines)
        except TrueupError as error:
            with project.store.write() as connection:
                audit.append(
                    connection, audit.AuditEntry(who, "ticket", "failed", finding.id, str(error))
                )
            raise
        with project.store.write() as connection:
            note(connection, project, finding, Verb.TICKETED, who, detail=ticket.url)
            return decisions.about(connection, [finding.id])[finding.id][-1]


def title(finding: Finding) -> str:
    return f"{finding.address or finding.resource_id} in {finding.workspace}"


def facts(finding: Finding) -> list[str]:
    actor = finding.actor
    labelled = {
        "Finding": f"{finding.id} ({finding.severity}, {category_name(finding)}, {finding.kind})",
        "What": finding.summary,
        "Account": " ".join(filter(None, (finding.account, finding.region))),
        "Repository": repository_name(finding),
        "Code": finding.location and code_line(finding.location),
        "Changed by": actor and f"{actor.name} ({actor.call}, {timestamp(actor.at)})",
        "Owner": finding.owner,
        "Due": finding.due and timestamp(finding.due),
        "Decision": finding.decision,
        "Details": f"trueup show {finding.id}",
    }
    return [f"{label}: {value}" for label, value in labelled.items() if value]


def _covering(finding: Finding, opened: list[Decision]) -> Decision | None:
    """The latest ticket that was opened with each of the finding's changes, and none milder."""
    records = records_of(finding)
    return next((t for t in reversed(opened) if all(_tells_of(t, r) for r in records)), None)


def _tells_of(ticket: Decision, record: ChangeRecord) -> bool:
    seen = ticket.covered.get(record.key)
    return is_about(ticket, record) and not (seen and record.is_worse_than(seen))
