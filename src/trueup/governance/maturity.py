"""The maturity level. A level counts only if the record supports it and every lower level."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from trueup.governance.evidence import GovernanceEvidence
from trueup.governance.questions import inventory_gaps, whole_ignores
from trueup.model.estate.target import TargetKind
from trueup.model.text import counted, join_truncated
from trueup.store.service.jobs import SCHEDULED

LEVELS = ("unmonitored", "checked on push", "scheduled", "owned and triaged", "governed")
RECENT = timedelta(days=7)
_DAYS_FOR_A_TREND = 14
_BY_HAND = ("manual", "remedy", "tags", "import check", "plan", "canary", "first")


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
