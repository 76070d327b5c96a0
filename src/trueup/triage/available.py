"""`available_actions` says what can be done with a finding. Every front offers just those."""

from trueup.aws.services import FAMILIES
from trueup.model.access import UserAction
from trueup.model.drift.change_kinds import deployment_of
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import Write, WriteState, changes_of
from trueup.model.drift.finding import SECURITY_CATEGORIES, Finding, Kind, RemedyMode, Status, Tool
from trueup.policy.harm import is_function_code
from trueup.providers import is_mirrored

REMEDIES = (UserAction.REVERT, UserAction.UNDO, UserAction.ADOPT, UserAction.EXEMPT)


def available_actions(
    finding: Finding, last_write: Write | None = None, *, in_security_team: bool = False
) -> list[UserAction]:
    """The actions that fit the finding, remedies first. Only a preview says if one is safe."""
    if finding.status is Status.RESOLVED:
        if last_write and last_write.removed and last_write.state is WriteState.DONE:
            return [UserAction.UNDO]
        return []
    if not finding.is_drift:
        return []
    actions = [remedy for remedy in _remedies(finding) if not is_impossible(finding, remedy)]
    if finding.kind is Kind.CHANGED or _hides_a_foreign_image(finding):
        actions.append(UserAction.EXEMPT)
    if finding.status is Status.BASELINED:
        actions.append(UserAction.SHRINK_BASELINE)
    elif finding.status is not Status.EXPECTED:
        actions += [UserAction.ADD_EXCEPTION, UserAction.ACKNOWLEDGE]
        records = records_of(finding)
        if any(r.status is Status.ACKNOWLEDGED and not r.incident for r in records):
            actions.append(UserAction.UNACKNOWLEDGE)
        if in_security_team and any(r.category in SECURITY_CATEGORIES for r in records):
            actions.append(UserAction.SIGN_OFF)
    return [*actions, UserAction.ASSIGN]


def _hides_a_foreign_image(finding: Finding) -> bool:
    """An ignore leaves deployments to a pipeline, but not those from another repository."""
    deployments = map(deployment_of, finding.changes)
    return finding.kind is Kind.HIDDEN and any(d and d.foreign_images for d in deployments)


def can_revert(finding: Finding) -> bool:
    """A child is removed through the AWS API, so even a bare state file's can be."""
    if finding.child and finding.tool is not Tool.PLAN_FILE:
        family = FAMILIES.get(finding.child.family)
        return family is None or family.unremovable_reason is None
    return finding.tool.capabilities.reverts


def _remedies(finding: Finding) -> list[UserAction]:
    if finding.kind is Kind.UNMANAGED:
        return [UserAction.ADOPT]
    if finding.kind is Kind.UNAPPLIED:  # it may be absorbed drift, which only an apply puts right
        return []
    if finding.child and is_mirrored(finding.child.family):  # trueup can write only to AWS itself
        return []
    capabilities = finding.tool.capabilities
    child = finding.child
    family = FAMILIES.get(child.family) if child else None
    remedies = []
    if can_revert(finding) and finding.status is not Status.EXPECTED:
        remedies.append(UserAction.REVERT)
    if capabilities.edits_code and (child is None or family is None or family.can_declare(child)):
        remedies.append(UserAction.ADOPT)
    return remedies


def is_impossible(finding: Finding, remedy: UserAction) -> bool:
    """Whether it would be refused, whatever anyone overrode."""
    changes = finding.changes
    if remedy is UserAction.REVERT:
        is_unset = changes and not finding.revertible(changes)
        return bool(is_unset) or finding.remedy is RemedyMode.NEVER
    holds_a_secret = finding.child is not None and any(change.masked for change in changes)
    is_elsewhere = any(map(is_function_code, changes))
    paths = finding.obstacles.adopt
    has_no_place = "" in paths or all(change.path in paths for change in changes_of(finding))
    return holds_a_secret or is_elsewhere or has_no_place
