"""Revert, undo, adopt and exempt as use cases. Fronts call `run_remedy`, which checks the role."""

from collections.abc import Callable
from dataclasses import replace

from trueup.model.access import Principal, UserAction
from trueup.model.drift.decision import Action
from trueup.project import Project
from trueup.remedy.cloud.revert import revert, undo
from trueup.remedy.code.change import adopt, exempt
from trueup.remedy.request import Confirm, RemedyOutcome, RemedyRequest

REMEDIES: dict[Action, Callable[[Project, str, RemedyRequest, Confirm | None], RemedyOutcome]] = {
    Action.REVERT: revert,
    Action.UNDO: undo,
    Action.ADOPT: adopt,
    Action.EXEMPT: exempt,
}


def permitted(caller: Principal, action: Action, request: RemedyRequest) -> RemedyRequest:
    """Check the caller's role, and put the request under their name, as a person's own."""
    if request.overrides:
        caller.require(UserAction.OVERRIDE_GUARD)
    caller.require(UserAction(action))
    return replace(request, who=caller.name, unattended=False, approved=False)


def run_remedy(
    project: Project,
    caller: Principal,
    finding_id: str,
    action: Action,
    request: RemedyRequest,
    confirm: Confirm | None = None,
) -> RemedyOutcome:
    return REMEDIES[action](project, finding_id, permitted(caller, action, request), confirm)
