"""Which channels would be told of security drift, and how long past notices took."""

from collections.abc import Iterator
from datetime import timedelta

from trueup.config.schema import Config
from trueup.governance.evidence import GovernanceEvidence
from trueup.governance.maturity import RECENT
from trueup.governance.measures import span, spread
from trueup.governance.questions import Answer, answer
from trueup.model.drift.finding import SECURITY_CATEGORIES, Change, Finding, Kind, Status
from trueup.model.text import counted, join_truncated
from trueup.notify.routing import channels_for
from trueup.policy.classify import classify
from trueup.store.database import Connection
from trueup.store.service import health, notices
from trueup.store.service.health import troubles

_QUESTION = "Who would hear of a security drift, and how fast?"
_OPEN_PORT = {"protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_blocks": ["0.0.0.0/0"]}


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
