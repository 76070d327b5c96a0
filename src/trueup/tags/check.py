"""`check` compares every known resource's live tags with the policy, and stores the counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from trueup.aws.client import AwsError
from trueup.config.schema import Config
from trueup.config.tags import TagPolicy
from trueup.model.access import Principal, UserAction
from trueup.model.batches import batches
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import (
    Compliance,
    ComplianceCount,
    TagFault,
    TagResource,
    Tags,
    plain_arn,
    tagged_owner,
)
from trueup.store.tags.reports import save_check
from trueup.tags.aws.api import READ_BATCH
from trueup.tags.aws.service_calls import is_gone
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.refresh import TagEstate
from trueup.tags.policy.rules import Breach, CheckedResource, violations
from trueup.tags.worker.messages import ComplianceMessage
from trueup.triage.inputs import checked_name, checked_reason

NO_OWNER = "(no owner)"


@dataclass(frozen=True, slots=True)
class ComplianceReport:
    compliance: Compliance
    resources: tuple[CheckedResource, ...]


def judged_keys(policy: TagPolicy) -> list[str]:
    keys = dict.fromkeys((*policy.required, *policy.allowed_values, *policy.forbidden_values))
    if not keys:
        raise TrueupError("there is no tag policy to check; list `tags.required` in trueup.yaml")
    return list(keys)


def check(estate: TagEstate, advance: Callable[[int], object] = lambda _: None) -> ComplianceReport:
    """Also stores the counts, for the dashboard."""
    policy = estate.project.config.tags
    api = estate.repairer().api
    keys = judged_keys(policy)
    checked: list[CheckedResource] = []
    resources = sorted(estate.index.resources(), key=lambda r: (r.account, r.region or "", r.arn))
    for batch in batches(resources, READ_BATCH):
        live = api.read(batch)
        checked += filter(None, (_checked(estate.project.config, r, live[r.arn]) for r in batch))
        advance(len(batch))
    compliance = Compliance(
        now(),
        policy.schema_version,
        _tally(checked),
        _tallies(checked, lambda resource: resource.account),
        _tallies(checked, lambda resource: resource.owner or NO_OWNER),
        {key: _tally(checked, key) for key in keys},
        estate.listed_at,
    )
    faults = tuple(
        TagFault(one.resource, {v.key: v.reason for v in one.violations}, one.unread)
        for one in checked
        if one.violations or one.unread
    )
    save_check(estate.project.store, compliance, faults, estate.gaps)
    return ComplianceReport(compliance, tuple(checked))


def _checked(
    config: Config, resource: TagResource, live: Tags | AwsError
) -> CheckedResource | None:
    if isinstance(live, AwsError):
        return None if is_gone(live) else CheckedResource(resource, unread=str(live))
    assigned = None if resource.is_owner_a_tag else resource.owner
    owner = assigned or tagged_owner(live, config.triage.owner_tags)
    return CheckedResource(replace(resource, owner=owner), tuple(violations(config.tags, live)))


def _tally(checked: Iterable[CheckedResource], key: str | None = None) -> ComplianceCount:
    def standing(one: CheckedResource) -> str:
        broken = any(key in (None, violation.key) for violation in one.violations)
        return "unread" if one.unread else "violating" if broken else "compliant"

    return ComplianceCount(**Counter(map(standing, checked)))


def _tallies(
    checked: Sequence[CheckedResource], by: Callable[[TagResource], str]
) -> dict[str, ComplianceCount]:
    groups = defaultdict(list)
    for one in checked:
        groups[by(one.resource)].append(one)
    return {name: _tally(group) for name, group in sorted(groups.items())}


def verdicts(report: ComplianceReport) -> Iterator[ComplianceMessage]:
    """One for each violating resource, of its gravest kind. The worker's rules give the values."""
    for one in report.resources:
        if one.violations:
            breach = max((v.breach for v in one.violations), key=list(Breach).index)
            keys = dict.fromkeys(v.key for v in one.violations if v.breach is breach)
            resource = one.resource
            version = report.compliance.schema_version
            yield ComplianceMessage(resource.arn, resource.account, version, keys, breach)


def release_quarantine(ledger: Ledger, caller: Principal, arn: str, reason: str) -> bool:
    """Let a resource out of quarantine. Returns False if it was not held."""
    caller.require(UserAction.RELEASE_QUARANTINE)
    arn = plain_arn(checked_name(arn, "the ARN"))
    return ledger.release(arn, caller.name, checked_reason(reason))
