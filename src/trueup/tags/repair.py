"""Add missing tags where they will survive: claim, read, decide, record, write, verify.

`tags backfill` and the worker both pass `TagRequest`s to one `Repairer`. Its `preview` only reads.
"""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from tenacity import Retrying, retry_if_result, stop_after_attempt, wait_chain, wait_fixed

from trueup.aws.client import AwsError
from trueup.config.tags import TagPolicy
from trueup.model.clock import format_duration, now
from trueup.model.estate.tags import (
    ACCEPTED,
    MAX_TAGS,
    SEEN,
    WRITING,
    KeyResult,
    TagEvent,
    TagOutcome,
    TagProblem,
    TagResource,
    Tags,
    TagWrite,
    find_key,
)
from trueup.tags.aws.api import TagApi
from trueup.tags.aws.lookups import who_removed
from trueup.tags.aws.service_calls import is_gone, is_transient
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.ownership_index import OwnershipIndex
from trueup.tags.policy.ownership import decide
from trueup.tags.policy.rules import Violation, check_write, restrictions, violations

LEASE = timedelta(seconds=45)
_WRITE_WITHIN = 30  # seconds from the claim, so that a write ends inside its lease
_LAG = timedelta(minutes=2)  # how long AWS may take to show a tag that it accepted
_FIGHT_WRITES = 3
_FIGHT_WINDOW = timedelta(days=7)
_PAUSES = (0.5, 2.0)  # before each further try of what failed for a transient reason

Written = Mapping[tuple[str, str], TagWrite]


@dataclass(frozen=True, slots=True)
class TagRequest:
    resource: TagResource
    tags: Mapping[str, str | None]
    unattended: bool  # no person named these keys
    checks_existing: bool = False  # also hold the tags that are there against the policy
    cause: Mapping[str, object] = field(default_factory=dict)  # for the audit trail


@dataclass(frozen=True, slots=True)
class Repair:
    request: TagRequest
    results: tuple[KeyResult, ...]
    breaches: tuple[Violation, ...] = ()  # what calls for quarantine; nothing was written


@dataclass(frozen=True, slots=True)
class Repairer:
    api: TagApi
    ledger: Ledger
    policy: TagPolicy
    index: OwnershipIndex
    sleep: Callable[[float], None] = time.sleep
    # Why a workspace must not be written just now. A worker has no backend to ask.
    busy: Callable[[str], str | None] = lambda _: None

    def preview(self, requests: Sequence[TagRequest]) -> list[Repair]:
        return self._evaluate(requests, self._written(requests))

    def repair(self, requests: Sequence[TagRequest]) -> list[Repair]:
        """One Repair for each request, in order. No two requests may name one resource."""
        done: dict[str, Repair] = {}

        def attempt_the_rest() -> bool:
            pending = (
                [r.request for r in done.values() if _is_worth_retrying(r)] if done else requests
            )
            for repair in self._attempt(pending):
                arn = repair.request.resource.arn
                done[arn] = _joined(done[arn], repair) if arn in done else repair
            return any(map(_is_worth_retrying, done.values()))

        Retrying(
            retry=retry_if_result(bool),
            wait=wait_chain(*map(wait_fixed, _PAUSES)),
            stop=stop_after_attempt(1 + len(_PAUSES)),
            sleep=self.sleep,
            retry_error_callback=lambda _: None,  # the results say what is still wrong
        )(attempt_the_rest)
        return [done[request.resource.arn] for request in requests]

    def _attempt(self, requests: Sequence[TagRequest]) -> list[Repair]:
        # Claim the whole resource, so that two messages about it are never handled at once.
        holder = uuid.uuid4().hex
        deadline = time.monotonic() + _WRITE_WITHIN
        won = self.ledger.claim(
            [request.resource.arn for request in requests], holder, now() + LEASE
        )
        try:
            mine = [request for request in requests if request.resource.arn in won]
            written = self._written(mine)
            repairs = self._evaluate(mine, written)
            after = self._write(repairs, written, lambda: time.monotonic() < deadline)
        finally:
            self.ledger.unclaim(won, holder)
        return [
            replace(r, results=tuple(after.get((k.resource.arn, k.key), k) for k in r.results))
            for r in repairs
        ] + [
            _with_one_outcome(request, TagOutcome.BUSY, "another run is working on it")
            for request in requests
            if request.resource.arn not in won
        ]

    def _written(self, requests: Sequence[TagRequest]) -> Written:
        writes = self.ledger.records.writes_on([request.resource.arn for request in requests])
        return {(write.arn, write.key): write for write in writes}

    def _evaluate(self, requests: Sequence[TagRequest], written: Written) -> list[Repair]:
        live = self.api.read(request.resource for request in requests)
        # Before calling one of our tags removed, ask the service itself: the tagging API lags.
        doubted = [
            request.resource
            for request in requests
            if not isinstance(tags := live[request.resource.arn], AwsError)
            and any(
                (request.resource.arn, key) in written and key not in tags for key in request.tags
            )
        ]
        live |= self.api.read_from_services(doubted)
        stops = self.ledger.stops([request.resource for request in requests])
        busy = {name: self.busy(name) for name in {r.resource.workspace for r in requests} if name}
        for resource in (request.resource for request in requests):
            if why := busy.get(resource.workspace or ""):
                stops.setdefault(resource.arn, (TagOutcome.BUSY, why))
        return [
            self._evaluate_one(
                request, live[request.resource.arn], written, stops.get(request.resource.arn)
            )
            for request in requests
        ]

    def _evaluate_one(
        self,
        request: TagRequest,
        live: Tags | AwsError,
        written: Written,
        stop: tuple[TagOutcome, str] | None,
    ) -> Repair:
        if isinstance(live, AwsError):
            results = _with_one_outcome(request, TagOutcome.FAILED, "").results
            return Repair(
                request, tuple(_failed(r, live, "its tags were not read") for r in results)
            )
        found = [self._decide(request, key, live, written) for key in request.tags]
        adding = sum(result.outcome is TagOutcome.WRITE for result in found)
        has = sum(not key.startswith("aws:") for key in live)
        if adding and has + adding > MAX_TAGS:
            reason = f"it has {has} tags, and {adding} more would pass AWS's limit of {MAX_TAGS}"
            found = [
                replace(r, outcome=TagOutcome.REJECTED, reason=reason, code="tag-limit")
                if r.outcome is TagOutcome.WRITE
                else r
                for r in found
            ]
        breaches = self._breaches(request, live, found)
        if breaches:
            stop = TagOutcome.QUARANTINED, "; ".join(breach.reason for breach in breaches)
        if stop:
            found = [
                r
                if r.outcome is TagOutcome.PRESENT
                else replace(r, outcome=stop[0], reason=stop[1])
                for r in found
            ]
        return Repair(request, tuple(found), breaches)

    def _breaches(
        self, request: TagRequest, live: Tags, found: list[KeyResult]
    ) -> tuple[Violation, ...]:
        if request.checks_existing:
            return tuple(v for v in violations(self.policy, live) if not v.is_missing)
        if request.unattended and any(result.outcome is not TagOutcome.PRESENT for result in found):
            return tuple(restrictions(self.policy, live))
        return ()

    def _decide(self, request: TagRequest, key: str, live: Tags, written: Written) -> KeyResult:
        resource = request.resource
        value = request.tags[key]
        owners, single_tags = self.index.about(resource)
        result = KeyResult(resource, key, value, *decide(key, live, owners, single_tags))
        if result.outcome in (TagOutcome.PRESENT, TagOutcome.PIPELINE):
            return result
        if value is None:
            return replace(result, outcome=TagOutcome.NO_VALUE, reason="no rule gives it a value")
        if result.outcome is not TagOutcome.WRITE:
            return result
        try:
            check_write(self.policy, key, value, unattended=request.unattended)
        except TagProblem as problem:
            return replace(
                result, outcome=TagOutcome.REJECTED, reason=str(problem), code=problem.code
            )
        last = written.get((resource.arn, key))
        return self._again(result, last) if last else result

    def _again(self, result: KeyResult, last: TagWrite) -> KeyResult:
        """trueup has written this key here before, and it is not there now."""
        if last.state == ACCEPTED and now() - last.at < _LAG:
            return _unseen(result)
        times = _times_written(last)
        if len(times) < _FIGHT_WRITES:
            return result
        other = who_removed(self.api.cloud, result.resource, times[0])
        reason = f"written and removed {len(times)} times in {format_duration(_FIGHT_WINDOW)}, " + (
            f"last by {other}" if other else "and CloudTrail does not say by whom"
        )
        return replace(result, outcome=TagOutcome.FIGHT, reason=reason)

    def _write(
        self, repairs: Sequence[Repair], written: Written, in_time: Callable[[], bool]
    ) -> dict[tuple[str, str], KeyResult]:
        planned = [
            (r.request, [k for k in r.results if k.outcome is TagOutcome.WRITE]) for r in repairs
        ]
        writes = [
            (request, {k.key: k.value or "" for k in keys}) for request, keys in planned if keys
        ]
        records = {
            (request.resource.arn, key): TagWrite(
                request.resource.arn, key, value, now(), WRITING,
                _times_written(written.get((request.resource.arn, key))),
            )
            for request, tags in writes
            for key, value in tags.items()
        }  # fmt: skip
        self.ledger.change_writes([*records.values(), *_found_since(repairs, written)])
        if not writes:
            return {}
        self.ledger.audit([_event(request, "intent", {"tags": tags}) for request, tags in writes])
        failed = self.api.add([(request.resource, tags) for request, tags in writes], in_time)
        live = self.api.read_back(
            [(w.resource, t) for w, t in writes if w.resource.arn not in failed]
        )
        after = {
            (k.resource.arn, k.key): _verified(
                k, failed.get(k.resource.arn), live.get(k.resource.arn)
            )
            for _, keys in planned
            for k in keys
        }
        self._record_outcomes(records, written, after)
        self.ledger.audit(
            [
                _ending(request, [after[request.resource.arn, key] for key in tags])
                for request, tags in writes
            ]
        )
        return after

    def _record_outcomes(
        self, records: Written, before: Written, after: Mapping[tuple[str, str], KeyResult]
    ) -> None:
        saved = []
        removed = []
        for place, result in after.items():
            if result.outcome is TagOutcome.WRITTEN:
                saved.append(replace(records[place], state=SEEN))
            elif result.code == "unverified":
                saved.append(replace(records[place], state=ACCEPTED))
            elif result.transient:
                continue  # it may have landed all the same
            elif place in before:
                saved.append(before[place])
            else:
                removed.append(records[place])
        self.ledger.change_writes(saved, removed)


def _times_written(last: TagWrite | None) -> tuple[datetime, ...]:
    if last is None:
        return ()
    times = last.earlier if last.state == WRITING else (*last.earlier, last.at)
    return tuple(moment for moment in times if now() - moment < _FIGHT_WINDOW)


def _found_since(repairs: Sequence[Repair], written: Written) -> list[TagWrite]:
    """Writes that a stopped or impatient run never saw, and that are there now."""
    present = [k for repair in repairs for k in repair.results if k.outcome is TagOutcome.PRESENT]
    lasts = filter(None, (written.get((k.resource.arn, k.key)) for k in present))
    return [replace(last, state=SEEN) for last in lasts if last.state != SEEN]


def _verified(result: KeyResult, error: AwsError | None, live: Tags | AwsError | None) -> KeyResult:
    if error:
        return _failed(result, error, "the write failed")
    if live is None or isinstance(live, AwsError) or find_key(live, result.key) is None:
        return _unseen(result)
    if live.get(result.key) != result.value:
        reason = "someone else set it at the same moment"
        return replace(result, outcome=TagOutcome.PRESENT, reason=reason)
    return replace(result, outcome=TagOutcome.WRITTEN)


def _unseen(result: KeyResult) -> KeyResult:
    reason = "AWS accepted the tag, and does not show it yet"
    return replace(
        result, outcome=TagOutcome.FAILED, reason=reason, code="unverified", transient=True
    )


def _failed(result: KeyResult, error: AwsError, what: str) -> KeyResult:
    if is_gone(error):
        return replace(result, outcome=TagOutcome.GONE, reason="the resource no longer exists")
    return replace(
        result,
        outcome=TagOutcome.FAILED,
        reason=f"{what}: {error}",
        code=error.code or "unreachable",
        transient=is_transient(error),
    )


def _with_one_outcome(request: TagRequest, outcome: TagOutcome, reason: str) -> Repair:
    # A request with no keys still gets one result, for the resource itself.
    tags = request.tags or {"": None}
    return Repair(
        request, tuple(KeyResult(request.resource, k, v, outcome, reason) for k, v in tags.items())
    )


def _is_worth_retrying(repair: Repair) -> bool:
    return any(
        r.outcome is TagOutcome.BUSY or (r.outcome is TagOutcome.FAILED and r.transient)
        for r in repair.results
    )


def _joined(first: Repair, second: Repair) -> Repair:
    """A key that the first try wrote stays `written`, though the second finds it present."""
    earlier = {result.key: result for result in first.results}

    def later(result: KeyResult) -> KeyResult:
        old = earlier.get(result.key)
        if old and old.outcome is TagOutcome.WRITTEN:
            return old
        if old and old.code == "unverified" and result.outcome is TagOutcome.PRESENT:
            return replace(result, outcome=TagOutcome.WRITTEN, reason="seen on a later read")
        return result

    return replace(second, results=tuple(map(later, second.results)))


def _event(
    request: TagRequest, outcome: str, detail: Mapping[str, object], reason: str = ""
) -> TagEvent:
    return TagEvent("write", outcome, reason, request.resource, {**request.cause, **detail})


def _ending(request: TagRequest, results: Sequence[KeyResult]) -> TagEvent:
    worst = next((r for r in results if r.outcome is not TagOutcome.WRITTEN), results[0])
    return _event(request, worst.outcome, {"tags": {r.key: r.value for r in results}}, worst.reason)
