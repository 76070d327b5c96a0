"""What keeps an incident from closing."""

import shlex
from dataclasses import dataclass

from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Finding
from trueup.store.database import Connection
from trueup.store.triage.decisions import changes_logged_in
from trueup.triage.incidents.incident_entries import still_live, targets_awaiting_scan


@dataclass(frozen=True, slots=True)
class Blocker:
    subject: str
    why: str
    finding: Finding | None = None  # in which a logged change is still live
    target: str | None = None  # whose scan is awaited

    def __str__(self) -> str:
        if finding := self.finding:
            return f"{finding.id} {self.subject} ({finding.status}): {self.why}"
        return f"{self.subject}: {self.why}"


def blockers_of(connection: Connection, incident: str) -> list[Blocker]:
    found = []
    for entry in changes_logged_in(connection, [incident]):
        live = still_live(connection, entry)
        found += [Blocker(resource_of(finding), finding.summary, finding) for finding in live]
        awaited = targets_awaiting_scan(connection, entry)
        found += [
            Blocker(entry.subject, f"{target} has had no complete scan since", target=target)
            for target in awaited
        ]
        if live and not awaited and not entry.covered:
            command = shlex.join(["trueup", "incidents", "remove", incident, entry.subject])
            why = (
                "no scan found a new change, so any of its drift may be the one. "
                f"If none is, remove the entry (`{command} --reason TEXT`)"
            )
            found.append(Blocker(entry.subject, why))
    return list({str(blocker): blocker for blocker in found}.values())
