"""What all fixes share: `checked` validates the request, and `refused` records a refusal."""

from collections.abc import Iterable
from dataclasses import replace

from trueup.model.errors import TrueupError
from trueup.model.remedies.refusal import Guard, Objection, Stop
from trueup.model.text import counted
from trueup.project import Project
from trueup.remedy.request import Proposal, RemedyOutcome, RemedyRequest, Result
from trueup.store.triage import audit
from trueup.triage.inputs import checked_name, checked_reason


def checked(request: RemedyRequest) -> RemedyRequest:
    for name in sorted(request.overrides):
        if name not in tuple(Guard):
            kind = "cannot be overridden" if name in tuple(Stop) else "is not a guard"
            raise TrueupError(f"{name!r} {kind}; these can be: {', '.join(Guard)}")
    if request.overrides and request.unattended:
        raise TrueupError("automation never overrides a guard")
    if request.overrides and request.apply and not request.reason.strip():
        raise TrueupError("overriding a guard needs a reason (--reason)")
    reason = checked_reason(request.reason, required=False)
    return replace(request, who=checked_name(request.who, "your name"), reason=reason)


def with_objections(
    proposal: Proposal, request: RemedyRequest, objections: Iterable[Objection]
) -> Proposal:
    """The proposal with these objections too, each set aside only if its own guard is named."""
    found = dict.fromkeys((*proposal.objections, *proposal.overridden, *objections))
    return replace(
        proposal,
        objections=tuple(o for o in found if o.guard not in request.overrides),
        overridden=tuple(o for o in found if o.guard in request.overrides),
    )


def stale_preview(proposal: Proposal, request: RemedyRequest) -> list[Objection]:
    if request.digest in (None, proposal.digest):
        return []
    return [Objection(Stop.STALE, "the cloud or the code moved since the preview; look again")]


def refused(project: Project, proposal: Proposal, request: RemedyRequest) -> RemedyOutcome:
    guards = sorted({str(objection.guard) for objection in proposal.objections})
    if request.apply:
        said = "; ".join(map(str, proposal.objections))
        subject = proposal.finding.id
        entry = audit.AuditEntry(
            request.who, proposal.action, "refused", subject, said, {"guards": guards}
        )
        with project.store.write() as connection:
            last = audit.last_about(connection, subject)
            # A service asks again each round; one record of the same refusal is enough.
            repeated = (
                last and last.outcome == "refused" and last.detail == audit.as_json(entry.detail)
            )
            if not (request.unattended and repeated):
                audit.append(connection, entry)
    verb = "Refused" if request.apply else "This would be refused"
    message = f"{verb} for {counted(len(proposal.objections), 'reason')}. Nothing was changed."
    return RemedyOutcome(Result.REFUSED, message, proposal)
