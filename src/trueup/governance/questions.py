"""The report's five questions. One that the record cannot answer is left unanswered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from trueup.aws.services import LISTINGS
from trueup.governance.evidence import GovernanceEvidence
from trueup.governance.recovery import Readiness
from trueup.model.clock import format_duration, timestamp
from trueup.model.drift.finding import Kind
from trueup.model.drift.scan import CoverageStatus, ManagedShare
from trueup.model.estate.target import Target, TargetKind
from trueup.model.text import counted, join_truncated, truncate

_MOST_DETAILS = 10


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    known: bool
    answer: str
    details: tuple[str, ...] = ()


def answer(question: str, said: str, details: Sequence[str] = (), known: bool = True) -> Answer:
    rest = len(details) - _MOST_DETAILS
    listed = list(details[:_MOST_DETAILS])
    if rest > 0:
        listed.append(f"and {rest} more")
    return Answer(question, known, said if known else f"Not known: {said}", tuple(listed))


def last_compared(evidence: GovernanceEvidence) -> Answer:
    question = "When was everything last compared?"
    code = evidence.code
    gaps = [f"{name}: {why}" for name in code if (why := evidence.why_unchecked(name))]
    times = {name: target.complete_at for name, target in code.items() if target.complete_at}
    if not code:
        return answer(question, "no workspace or stack has been scanned.", known=False)
    if never := len(code) - len(times):
        said = f"{never} of {counted(len(code), 'workspace')} never had a complete scan."
        return answer(question, said, gaps, known=False)
    oldest = min(times, key=times.__getitem__)
    said = (
        f"{format_duration(evidence.at - times[oldest])} ago. "
        f"Of {counted(len(code), 'workspace')}, "
        f"{oldest} has the oldest complete scan, at {timestamp(times[oldest])}."
    )
    return answer(question, said, gaps)


def inventory_gaps(evidence: GovernanceEvidence) -> dict[str, str]:
    listed = set(evidence.of_kind(TargetKind.INVENTORY))
    accounts = set(evidence.of_kind(TargetKind.ACCOUNT))
    wanted = listed | accounts | evidence.inventories_of(list(evidence.code))
    return {name: why for name in sorted(wanted) if (why := evidence.why_unchecked(name))}


def outside_the_code(evidence: GovernanceEvidence, shares: Sequence[ManagedShare]) -> Answer:
    question = "What exists outside the code, and how complete is that list?"
    gaps = [f"{name}: {why}" for name, why in inventory_gaps(evidence).items()]
    places = evidence.of_kind(TargetKind.INVENTORY).values()
    whole = sum(not evidence.why_unchecked(target.coverage.target) for target in places)
    partly = any(target.coverage.status is CoverageStatus.PARTIAL for target in places)
    if not (whole or partly or shares):
        return answer(question, "no inventory has been read.", gaps, known=False)
    unmanaged = Counter(f.resource_type for f in evidence.unresolved if f.kind is Kind.UNMANAGED)
    attached = sum(finding.kind is Kind.ATTACHED for finding in evidence.unresolved)
    managed = str(sum(share.managed for share in shares))
    if any(share.withheld for share in shares):
        managed = f"at least {managed}"
    said = (
        f"{'At least ' if gaps else ''}{counted(unmanaged.total(), 'resource')} in no code, beside "
        f"{managed} managed, and {counted(attached, 'item')} "
        f"attached to managed ones. {whole} of {counted(len(places), 'place')} listed in full."
    )
    settings = evidence.config.inventory
    wider = settings.config_aggregator or settings.resource_explorer_view
    reach = f"trueup lists {len(LISTINGS)} types itself" + (
        ", and more from AWS's own index." if wider else "; no other type can be on the list."
    )
    details = []
    if unmanaged:
        details.append(
            join_truncated((f"{number} {name}" for name, number in unmanaged.most_common()), 8)
        )
    details.append(reach)
    if settings.exclude_types:
        details.append(f"Left out by config: {join_truncated(settings.exclude_types, 10)}.")
    details += gaps
    return answer(question, said, details)


def whole_ignores(evidence: GovernanceEvidence) -> list[str]:
    warnings = (warning for target in evidence.code.values() for warning in target.warnings)
    return [f"{w.address} in {w.workspace} ({w.location})" for w in warnings]


def ignores(evidence: GovernanceEvidence) -> Answer:
    question = "Which ignores cover a whole resource?"
    planned = {
        name: target for name, target in evidence.code.items() if Target.parse(name).is_workspace
    }
    unread = [
        name
        for name, target in planned.items()
        if target.complete_at is None
        and target.coverage.status is not CoverageStatus.PARTIAL
        and not target.warnings
    ]
    gaps = [f"{name}: its code was not read" for name in unread]
    gaps += [
        f"{name}: Pulumi's ignoreChanges is not read"
        for name in evidence.of_kind(TargetKind.PULUMI)
    ]
    if found := whole_ignores(evidence):
        said = f"{'At least ' if gaps else ''}{len(found)}, with `ignore_changes = all`."
        return answer(question, said, [*found, *gaps])
    if gaps or not planned:
        return answer(question, "not all of the code has been read.", gaps, known=False)
    return answer(question, f"None, in {counted(len(planned), 'workspace')}.")


def rebuild(evidence: GovernanceEvidence, ready: Readiness) -> Answer:
    question = "Would a rebuild match production?"
    marked = "marked for recovery" if evidence.config.recovery.workspaces else "in all"
    scope = f"{counted(len(ready.workspaces), 'workspace')} {marked}"
    gaps = [f"{gap.target}: {gap.reason}" for gap in ready.not_checked]
    if ready.differences:
        listed = [
            f"{d.resource} in {d.workspace}, {truncate(join_truncated(d.changes), 300)}: {d.effect}"
            for d in ready.differences
        ]
        said = f"No. It would differ in {counted(len(listed), 'way')}, over {scope}."
        return answer(question, said, [*gaps, *listed])
    if gaps or not ready.workspaces:
        return answer(question, "not everything has been checked lately.", gaps, known=False)
    return answer(question, f"Yes, as far as code goes: no difference over {scope}.")
