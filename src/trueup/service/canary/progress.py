"""Work out from the store how far a canary run has come, and why it is stuck."""

from typing import Any

from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Status
from trueup.model.drift.scan import CoverageStatus
from trueup.model.text import join_truncated
from trueup.notify.channels import UNCONFIRMING
from trueup.notify.routing import CANARY_TAG, canary_channels, is_canary
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import ownership, targets
from trueup.store.service import notices, watchlist
from trueup.store.service.health import CanaryRun, troubles
from trueup.store.triage import locks

_TRIES = 3


def value_of(run: CanaryRun) -> str:
    return f"run-{run.id}"


def unconfirmed(config: Config) -> str:
    """What a pass leaves unproven, as a sentence. Empty if each channel confirms a delivery."""
    told = canary_channels(config) & config.channels.keys()
    names = [name for name in told if config.channels[name].type in UNCONFIRMING]
    if not names:
        return ""
    return (
        f"The notice was accepted but not confirmed by {join_truncated(sorted(names))}: "
        "look there to see that it arrived."
    )


def why_unclaimed(connection: Connection, arn: str) -> str:
    failed = ownership.failure_reasons(connection, 3)
    causes = "".join(f"; {name} failed: {why}" for name, why in failed.items())
    return f"no scanned workspace holds {arn}{causes}"


def obstacle(connection: Connection, config: Config, run: CanaryRun) -> str | None:
    """What the change has to wait for."""
    claim = next(targets.claims_where(connection, arn=run.resource), None)
    if claim is None:
        untried = watchlist.first_untried(connection)
        return f"{untried} has yet to be scanned" if untried else None
    for lock in locks.live(connection):
        if lock.covers(claim.target, claim.account, [run.resource, claim.address]):
            return str(lock)
    # While the last run's finding stands, or seems to, a new value would be no news.
    earlier = [f for f in _on_resource(connection, claim.target, run) if is_canary(config, f)]
    if earlier and run.original is None:
        failed = _failed_scan(connection, claim.target)
        why = f", and the scan of {claim.target} failed: {failed.coverage.reason}" if failed else ""
        return f"finding {earlier[0].id}, about the {CANARY_TAG} tag, is not resolved{why}"
    return None


def changed_fields(connection: Connection, config: Config, run: CanaryRun) -> dict[str, Any]:
    """The run's fields that have changed."""
    assert run.changed_at and run.workspace
    late = now() > run.deadline
    if run.detected_at:
        return _delivery(connection, config, run, late)
    for finding in _on_resource(connection, run.workspace, run):
        if any(change.live == value_of(run) for change in finding.changes):
            if finding.status is not Status.OPEN:
                return {"failure": f"its finding is {finding.status}, so nobody is told of it"}
            return {"finding_id": finding.id, "detected_at": now()}
    failed = _failed_scan(connection, run.workspace)
    if failed and (late or failed.scanned_at > run.changed_at):
        return {"failure": f"the scan of {run.workspace} failed: {failed.coverage.reason}"}
    return {"failure": _why_undetected(connection, run)} if late else {}


def _delivery(connection: Connection, config: Config, run: CanaryRun, late: bool) -> dict[str, Any]:
    assert run.finding_id and run.changed_at
    sent = notices.openings_of(connection, run.finding_id, run.changed_at)
    if sent and all(notice.delivered_at for notice in sent):
        return {"delivered_at": max(filter(None, (notice.delivered_at for notice in sent)))}
    for name in sorted({n.channel for n in sent if not n.delivered_at} & canary_channels(config)):
        trouble = troubles.get(connection, f"channel {name}")
        if (
            trouble
            and (late or trouble.failures >= _TRIES)
            and trouble.last_at > sent[0].created_at
        ):
            return {"failure": f"it was detected, but channel {name} failed: {trouble.error}"}
    return {"failure": "it was detected, but no notice was delivered in time"} if late else {}


def _why_undetected(connection: Connection, run: CanaryRun) -> str:
    assert run.changed_at and run.workspace
    last = targets.known(connection, [run.workspace]).get(run.workspace)
    if last and last.scanned_at > run.changed_at:
        said = f" ({last.coverage.reason})" if last.coverage.reason else ""
        return (
            f"a scan of {run.workspace} did not see the change{said}; it may be reading another "
            f"account or state, or the code may ignore the {CANARY_TAG} tag"
        )
    causes = "".join(f"; {t.name} failed: {t.error}" for t in troubles.where(connection)[:3])
    return f"no event or schedule led to a scan of {run.workspace} in time{causes}"


def _on_resource(connection: Connection, workspace: str, run: CanaryRun) -> list[Finding]:
    return [f for f in findings.unresolved(connection, [workspace]) if f.arn == run.resource]


def _failed_scan(connection: Connection, workspace: str) -> targets.TargetRecord | None:
    last = targets.known(connection, [workspace]).get(workspace)
    return last if last and last.coverage.status is CoverageStatus.FAILED else None
