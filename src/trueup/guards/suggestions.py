"""`suggested_remedies` gives the commands to print for a finding: those that no guard refuses."""

from trueup.aws.services import FAMILIES
from trueup.config.decisions import RemedyLimits
from trueup.guards.steps import check_steps, foreseen_step
from trueup.model.access import UserAction
from trueup.model.drift.change_records import open_records, records_of
from trueup.model.drift.finding import SECURITY_CATEGORIES, ActorKind, Finding, Kind, Status, Tool
from trueup.triage.available import REMEDIES, available_actions


def suggested_remedies(finding: Finding) -> list[UserAction]:
    """Those that end the drift, or else an exemption. Taking a deletion in comes last too."""
    if all(record.is_being_adopted for record in open_records(records_of(finding))):
        return []
    refused = {
        UserAction.REVERT: finding.signs or _is_guarded(finding),
        UserAction.ADOPT: finding.signs or finding.is_obstructed(finding.obstacles.adopt),
        # With no code at hand it would be the only offer, and is no answer to an exposure.
        UserAction.EXEMPT: finding.tool is Tool.INVENTORY
        and finding.category in SECURITY_CATEGORIES,
    }
    working = [a for a in available_actions(finding) if a in REMEDIES and not refused.get(a)]
    last_resort = UserAction.ADOPT if finding.kind is Kind.DELETED else UserAction.EXEMPT
    return [action for action in working if action is not last_resort] or working


def _is_guarded(finding: Finding) -> bool:
    """Whether a revert would take an override, or has something else to wait for."""
    return bool(
        check_steps(finding, [foreseen_step(finding, finding.changes)], RemedyLimits())
        or finding.is_obstructed(finding.obstacles.revert)
        or _cannot_be_undone(finding)
        or (finding.actor and finding.actor.kind is ActorKind.BREAK_GLASS)
        or any(r.is_live and r.status is Status.EXCEPTED for r in records_of(finding))
    )


def _cannot_be_undone(finding: Finding) -> bool:
    """Whether it is a child of which no whole copy can be kept."""
    if finding.child is None:
        return False
    family = FAMILIES.get(finding.child.family)
    is_lossy = family is not None and not family.can_restore(finding.child)
    return is_lossy or any(change.masked for change in finding.changes)
