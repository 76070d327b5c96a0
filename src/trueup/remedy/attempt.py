"""The steps that revert, undo, adopt and exempt share: one run at a time, refusal, confirmation.

A remedy passes its work to `exclusively`. That work builds a `Proposal`, and changes something only
if `unless_agreed` gives None for it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from trueup.model.remedies.refusal import Objection, Stop, StoppedError, UnsafeEditError
from trueup.project import Project
from trueup.remedy.refusals import refused
from trueup.remedy.request import Confirm, Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.store.mutex import exclusive


def mutex(project: Project, finding_id: str) -> AbstractContextManager[bool]:
    return exclusive(project.store, f"remedy {finding_id}")


def exclusively(
    project: Project, blank: Proposal, request: RemedyRequest, work: Callable[[], RemedyOutcome]
) -> RemedyOutcome:
    """Run the work under the finding's mutex, which a dry run does not take.

    `blank` names the finding and the action. Whatever stops the work becomes a refusal of it.
    """
    with mutex(project, blank.finding.id) if request.apply else nullcontext(True) as is_free:
        if is_free:
            try:
                return work()
            except StoppedError as stopped:
                objection = stopped.objection
            except UnsafeEditError as error:
                objection = Objection(Stop.UNSAFE_EDIT, str(error))
        else:
            objection = Objection(Stop.BUSY, "another run is working on this finding")
        return refused(project, replace(blank, objections=(objection,)), request)


def unless_agreed(
    project: Project,
    proposal: Proposal,
    request: RemedyRequest,
    confirm: Confirm | None,
    dry_run_message: str,
) -> RemedyOutcome | None:
    """The outcome of a proposal that is refused, only previewed or called off. None to go on."""
    if proposal.objections:
        return refused(project, proposal, request)
    if not request.apply:
        return RemedyOutcome(Result.PREVIEW, dry_run_message, proposal)
    if confirm and not confirm(proposal):
        return RemedyOutcome(Result.PREVIEW, "Called off. Nothing was changed.", proposal)
    return None
