"""The report's five questions, and its maturity level. Neither claims more than the record."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from trueup.aws.services import LISTINGS
from trueup.config.schema import Config
from trueup.governance.evidence import GovernanceEvidence
from trueup.governance.measures import span, spread
from trueup.governance.recovery import Readiness
from trueup.model.clock import format_duration, timestamp
from trueup.model.drift.finding import SECURITY_CATEGORIES, Change, Finding, Kind, Status
from trueup.model.drift.scan import CoverageStatus, ManagedShare
from trueup.model.estate.target import Target, TargetKind
from trueup.model.text import counted, join_truncated, truncate
from trueup.notify.routing import channels_for
from trueup.policy.classify import classify
from trueup.store.database import Connection
from trueup.store.service import health, notices
from trueup.store.service.health import troubles
from trueup.store.service.jobs import SCHEDULED

_MOST_DETAILS = 10
_QUESTION = "Who would hear of a security drift, and how fast?"
_OPEN_PORT = {"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}
LEVELS = ("unmonitored", "checked on push", "scheduled", "owned and triaged", "governed")
RECENT = timedelta(days=7)
_DAYS_FOR_A_TREND = 14
_BY_HAND = ("manual", "remedy", "tags", "import check", "plan", "canary", "first")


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


def alert_coverage(connection: Connection, evidence: GovernanceEvidence) -> Answer:
    config = evidence.config
    if not config.channels:
        return answer(_QUESTION, "Only whoever reads a scan: the config has no `channels`.")
    channels_by_workspace = {
        name: channels_for(config, _opened_in(name, config)) for name in evidence.code
    }
    routed = {
        finding.id: channels_for(config, finding)
        for finding in evidence.findings.values()
        if finding.category in SECURITY_CATEGORIES and finding.status is not Status.EXPECTED
    }
    names = sorted(set().union(*channels_by_workspace.values(), *routed.values()))
    details = [
        f"{trouble.name} is failing: {trouble.error}" for trouble in troubles.where(connection)
    ]
    if unrouted := sorted(name for name, channels in channels_by_workspace.items() if not channels):
        details.append(
            f"A port opened on a resource with no owner in {join_truncated(unrouted)} "
            "reaches nobody."
        )
    if lost := sum(not channels for channels in routed.values()):
        details.append(f"No channel takes {counted(lost, 'security finding')} on record.")
    details += [f"{name} gets digests only." for name in names if config.channels[name].digest]
    if not names:
        return answer(_QUESTION, "Nobody: no channel takes security drift.", details)
    who = join_truncated((f"{name} ({config.channels[name].type})" for name in names), 6)
    if not _anything_sends(connection, evidence):
        said = f"Nobody now: it is routed to {who}, but no worker runs and nothing was sent lately."
        return answer(_QUESTION, said, details)
    if speed := spread(_delays(connection, evidence, set(routed))):
        fast = f"{span(speed.median_seconds)} after the change (the median of {speed.samples})"
        return answer(_QUESTION, f"{who}, {fast}.", details)
    unmeasured = "How fast is not known: no notice had a dated change, and no canary has passed."
    return answer(_QUESTION, f"{who}. {unmeasured}", details)


def _anything_sends(connection: Connection, evidence: GovernanceEvidence) -> bool:
    """Whether there is a worker, or a CI job that scans with `--notify`."""
    if health.has_worker_since(connection, evidence.at - evidence.config.service.worker_timeout):
        return True
    return notices.has_delivery_since(connection, evidence.at - RECENT)


def _opened_in(workspace: str, config: Config) -> Finding:
    change = Change("ingress", None, None, _OPEN_PORT, element=True)
    kind = "aws_security_group"
    return classify(
        Finding("", Kind.CHANGED, workspace, f"{kind}.any", kind, "", (change,)), config
    )


def _delays(
    connection: Connection, evidence: GovernanceEvidence, security: set[str]
) -> Iterator[timedelta]:
    """The time from each change to its first notice, but for canaries that ran their own scan."""
    first: dict[str, timedelta] = {}
    for notice in notices.openings_delivered_since(connection, evidence.since):
        actor = evidence.findings[notice.subject].actor if notice.subject in security else None
        if actor and notice.delivered_at and actor.at <= notice.created_at:
            delay = notice.delivered_at - actor.at
            first[notice.subject] = min(delay, first.get(notice.subject, delay))
    yield from first.values()
    for run in health.canaries_since(connection, evidence.since):
        if run.passed and not run.prompted and run.delivered_at and run.changed_at:
            yield run.delivered_at - run.changed_at


@dataclass(frozen=True, slots=True)
class Maturity:
    level: int
    name: str
    next_needs: list[str]


def maturity(
    evidence: GovernanceEvidence, days: int, triggers: Mapping[str, int], unenforced: int
) -> Maturity:
    """`days` counts last month's days with a scan, and `unenforced` its overdue exceptions."""
    steps = (
        _checked_on_push(triggers),
        _scheduled(evidence, triggers),
        _owned(evidence),
        _governed(evidence, days, unenforced),
    )
    for level, step in enumerate(steps):
        if needs := list(step):
            return Maturity(level, LEVELS[level], needs)
    return Maturity(len(steps), LEVELS[-1], [])


def _checked_on_push(triggers: Mapping[str, int]) -> Iterator[str]:
    if not triggers.keys() - _BY_HAND:
        yield "Run `trueup scan` in CI on each push: no scan in the last week started by itself."


def _scheduled(evidence: GovernanceEvidence, triggers: Mapping[str, int]) -> Iterator[str]:
    if SCHEDULED not in triggers:
        yield "Scan on a schedule, with `trueup serve` or a scheduled CI job."
    cutoff = evidence.at - RECENT
    stale = [n for n, t in evidence.code.items() if not t.complete_at or t.complete_at < cutoff]
    if stale or not evidence.code:
        lacking = join_truncated(stale) or "none has one"
        yield f"Give every workspace a complete scan each week: {lacking}."


def _owned(evidence: GovernanceEvidence) -> Iterator[str]:
    if unowned := sum(not finding.owner for finding in evidence.open_drift):
        yield f"Find an owner for {counted(unowned, 'open finding')}, by tag, rule or CODEOWNERS."
    if late := len(evidence.overdue):
        yield f"Decide on {counted(late, 'overdue finding')}."


def _governed(evidence: GovernanceEvidence, days: int, unenforced: int) -> Iterator[str]:
    gaps = inventory_gaps(evidence)
    if gaps or not evidence.of_kind(TargetKind.INVENTORY):
        lacking = join_truncated(gaps) or "none is"
        yield f"List every account in full, to find what is unmanaged: {lacking}."
    if unenforced:
        yield f"Enforce expiry: {counted(unenforced, 'exception')} ran over by more than a day."
    if endless := len(whole_ignores(evidence)):
        yield f"Narrow {endless} `ignore_changes = all`: it is an exception that never expires."
    if days < _DAYS_FOR_A_TREND:
        yield f"Know the trend: it takes scans on {_DAYS_FOR_A_TREND} days, and there are {days}."
