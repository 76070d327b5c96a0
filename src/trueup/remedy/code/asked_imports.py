"""Preview or carry out an import of many findings, for a worker that was asked for one."""

from collections.abc import Sequence

from trueup.model.access import Principal, Role
from trueup.model.drift.decision import Action, digest_of
from trueup.model.text import counted
from trueup.project import Project
from trueup.remedy.code import bulk_import
from trueup.remedy.refusals import stale_preview
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.store.drift import findings


def import_all(project: Project, ids: Sequence[str], request: RemedyRequest) -> RemedyOutcome:
    """The asker's role was checked when the job was queued. Applying is bound to the preview."""
    with project.store.read() as connection:
        stored = findings.by_ids(connection, ids)
    chosen = [stored[name] for name in ids]
    prepared = bulk_import.prepare(project, Principal(request.who, Role.OPERATOR), chosen, request)
    patch = prepared.patch
    digest = digest_of(list(patch.unmasked_diff(("", ""), context=0)))
    proposal = Proposal(chosen[0], Action.ADOPT, digest=digest, diff="\n".join(patch.masked_diff()))

    def ended(result: Result, message: str) -> RemedyOutcome:
        return RemedyOutcome(result, message, proposal, left_out=prepared.result.refusals)

    if not prepared.result.done:
        return ended(Result.REFUSED, "None of these can be imported. Nothing was changed.")
    if stale := stale_preview(proposal, request):
        return ended(Result.REFUSED, f"Nothing was changed: {stale[0].message}.")
    if request.apply:
        return ended(Result.DONE, bulk_import.deliver_imports(project, prepared))
    imported = counted(len(prepared.result.done), "resource")
    return ended(Result.PREVIEW, f"A plan proves that this imports {imported}. Nothing is written.")
