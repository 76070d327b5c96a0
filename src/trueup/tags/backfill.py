"""`tags backfill`: turn `GivenTags` into requests, then `preview` or `apply` them in batches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from trueup.config.tags import TagPolicy
from trueup.model.batches import batches
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.estate.tags import (
    KeyResult,
    TagEvent,
    TagOutcome,
    TagProblem,
    TagResource,
    Tags,
    check_tag,
    find_key,
)
from trueup.model.text import join_truncated
from trueup.tags.aws.api import READ_BATCH
from trueup.tags.policy.rules import check_write, value_from_rules
from trueup.tags.repair import LEASE, Repair, Repairer, TagRequest
from trueup.tags.sheet import Sheet

_BUSY_PAUSE = 5
REFUSALS = (
    TagOutcome.LOCKED,
    TagOutcome.QUARANTINED,
    TagOutcome.FIGHT,
    TagOutcome.REJECTED,
    TagOutcome.BUSY,
)


@dataclass(frozen=True, slots=True)
class GivenTags:
    """The keys and values that a person gave."""

    everywhere: Tags
    sheet: Sheet | None = None

    def check(self, policy: TagPolicy) -> None:
        rows = self.sheet.values.values() if self.sheet else ()
        pairs = {pair for tags in (self.everywhere, *rows) for pair in tags.items()}
        if not pairs and not policy.required:
            raise TrueupError(
                "no tag is asked for; give --set KEY=VALUE or --from FILE, "
                "or list `tags.required` in trueup.yaml"
            )
        for key, value in sorted(pairs):
            try:
                check_write(policy, key, value, unattended=False)
            except TagProblem as problem:
                raise RefusedError(str(problem)) from None

    def unmatched(self, resources: Sequence[TagResource]) -> list[str]:
        """The sheet's rows that are about nothing known."""
        if not self.sheet:
            return []
        names = {name for resource in resources for name in self._names(resource)}
        return [name for name in self.sheet.values if name not in names]

    def requests(self, policy: TagPolicy, resources: Sequence[TagResource]) -> list[TagRequest]:
        """What a person gave; with nothing given, the policy's required keys by its rules."""
        self._refuse_ambiguous_ids(resources)
        cause = {"command": "backfill", "schema_version": policy.schema_version}
        named = bool(self.everywhere or self.sheet)
        requests = [
            TagRequest(resource, tags, unattended=not named, cause=cause)
            for resource in resources
            if (tags := self._tags(resource) if named else _by_rules(policy, resource))
        ]
        # One call tags many resources, but only with the same tags, in one account and region.
        return sorted(
            requests, key=lambda w: (w.resource.account, w.resource.region or "", str(w.tags))
        )

    def _tags(self, resource: TagResource) -> Mapping[str, str | None]:
        tags = dict(self.everywhere)
        if not self.sheet:
            return tags
        for name in self._names(resource):
            for key, value in self.sheet.values.get(name, {}).items():
                tags[find_key(tags, key) or key] = value
        return tags

    def _names(self, resource: TagResource) -> list[str]:
        about = self.sheet.about if self.sheet else "resource"
        if about == "resource":
            return list(filter(None, (resource.resource_id, resource.arn)))
        return list(filter(None, [getattr(resource, about)]))

    def _refuse_ambiguous_ids(self, resources: Sequence[TagResource]) -> None:
        if not self.sheet or self.sheet.about != "resource":
            return
        by_id = defaultdict(list)
        for resource in resources:
            by_id[resource.resource_id].append(resource.arn)
        for name in self.sheet.values:
            if len(by_id.get(name, ())) > 1:
                raise TrueupError(f"{name!r} could be {join_truncated(by_id[name])}; give its ARN")


def _by_rules(policy: TagPolicy, resource: TagResource) -> Mapping[str, str | None]:
    return {key: value_from_rules(policy, resource, key) for key in policy.required}


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """From `--set KEY=VALUE`."""
    tags: dict[str, str] = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        try:
            check_tag(key, value)
        except TagProblem as problem:
            raise TrueupError(f"--set: {problem}") from None
        if not value:
            raise TrueupError(f"--set {key!r} has no value; write it as KEY=VALUE")
        if (earlier := find_key(tags, key)) and (earlier, tags[earlier]) != (key, value):
            raise TrueupError(f"--set gives {key!r} twice; keep one")
        tags[key] = value
    return tags


def preview(
    repairer: Repairer,
    requests: Sequence[TagRequest],
    advance: Callable[[int], object] = lambda _: None,
) -> list[KeyResult]:
    repairs = []
    for batch in batches(requests, READ_BATCH):
        repairs += repairer.preview(batch)
        advance(len(batch))
    return _results(repairs)


def apply(
    repairer: Repairer,
    requests: Sequence[TagRequest],
    advance: Callable[[int], object] = lambda _: None,
) -> list[KeyResult]:
    """Write the tags. Each batch stands alone, so running it again resumes a stopped run."""
    done: dict[str, Repair] = {}

    def repair_each(pending: Sequence[TagRequest]) -> None:
        for batch in batches(pending, READ_BATCH):
            repairer.index.recheck_sources()
            repairs = repairer.repair(batch)
            done.update({repair.request.resource.arn: repair for repair in repairs})
            repairer.ledger.audit(_refusals(_results(repairs)))
            advance(sum(not _is_busy(repair) for repair in repairs))

    def busy() -> list[TagRequest]:
        return [repair.request for repair in done.values() if _is_busy(repair)]

    repair_each(requests)
    if busy():
        repairer.sleep(_BUSY_PAUSE)
        # The claims of a run that was killed lapse within one lease.
        Retrying(
            retry=retry_if_result(lambda _: bool(busy())),
            wait=wait_fixed(_BUSY_PAUSE),
            stop=stop_after_delay(LEASE),
            sleep=repairer.sleep,
            retry_error_callback=lambda _: None,
        )(lambda: repair_each(busy()))
    results = _results(done.values())
    counts = {"keys": dict(Counter(result.outcome for result in results))}
    repairer.ledger.audit([TagEvent("backfill", "done", "", detail=counts)])
    return results


def _is_busy(repair: Repair) -> bool:
    return any(result.outcome is TagOutcome.BUSY for result in repair.results)


def _refusals(results: Iterable[KeyResult]) -> list[TagEvent]:
    return [
        TagEvent("write", "refused", result.reason, result.resource, {"key": result.key})
        for result in results
        if result.outcome in REFUSALS and result.outcome is not TagOutcome.BUSY
    ]


def _results(repairs: Iterable[Repair]) -> list[KeyResult]:
    return sorted(
        (result for repair in repairs for result in repair.results),
        key=lambda r: (r.resource.workspace or "~", r.resource.address or r.resource.arn, r.key),
    )


def exit_code(results: Sequence[KeyResult], *, applied: bool) -> int:
    outcomes = {result.outcome for result in results}
    if TagOutcome.FAILED in outcomes:
        return TrueupError.exit_code
    refused = applied and TagOutcome.WRITTEN not in outcomes and outcomes.intersection(REFUSALS)
    return RefusedError.exit_code if refused else 0


def only(requests: Sequence[TagRequest], keys: Sequence[KeyResult]) -> list[TagRequest]:
    chosen: dict[str, dict[str, str | None]] = defaultdict(dict)
    for result in keys:
        chosen[result.resource.arn][result.key] = result.value
    return [replace(w, tags=chosen[w.resource.arn]) for w in requests if w.resource.arn in chosen]


def updated(results: Sequence[KeyResult], later: Sequence[KeyResult]) -> list[KeyResult]:
    newer = {(result.resource.arn, result.key): result for result in later}
    return [newer.get((result.resource.arn, result.key), result) for result in results]
