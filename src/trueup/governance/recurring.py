"""The resources, teams and actors that drift again and again, and what would stop each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from trueup.governance.evidence import GovernanceEvidence
from trueup.governance.trend import DriftPeriod
from trueup.model.drift.finding import SECURITY_CATEGORIES, ActorKind, Category, Finding, Kind
from trueup.report.wording import subject

_MOST = 10
_BY_ACTOR = {
    ActorKind.PIPELINE: "A pipeline writes what this code does not declare: give the resource "
    "one owner in code, and apply from one branch.",
    ActorKind.BREAK_GLASS: "Emergency access has become routine: make the pipeline fast enough "
    "for these changes, and alert on the role with `trueup guardrails iam`.",
    ActorKind.AUTOMATION: "Another system owns these attributes: hand them over with "
    "`trueup exempt`, or turn that system off here.",
    ActorKind.AWS: "AWS makes this change itself: pin the setting in code, or hand it over with "
    "`trueup exempt`.",
}
_BY_KIND = {
    Kind.HIDDEN: "Narrow `ignore_changes` to the attributes that another system owns, so that "
    "plans show the rest.",
    Kind.UNMANAGED: "Resources are being made by hand: offer a module for them, and bring these "
    "in with `trueup adopt`.",
    Kind.DELETED: "Deny deletion outside the pipeline with `trueup guardrails scp`.",
}
_BY_CATEGORY = {
    Category.CAPACITY: "Let an autoscaler own the size and `trueup exempt` it, or adopt the size "
    "that is really needed.",
    Category.COST: "Adopt the size that is really needed, or make it a variable that is quick to "
    "change through the pipeline.",
    Category.COSMETIC: "Declare the tags in `default_tags`, or name the keys that another system "
    "sets in the provider's `ignore_tags`.",
}
_DENY = "Deny these writes outside the pipeline with `trueup guardrails scp`."
_OTHERWISE = "If the change is wanted each time, `trueup adopt` it; if not, take away write access."


@dataclass(frozen=True, slots=True)
class Repeat:
    name: str
    times: int
    prevention: str


@dataclass(frozen=True, slots=True)
class Recurring:
    resources: list[Repeat]
    teams: list[Repeat]
    actors: list[Repeat]


def recurring(evidence: GovernanceEvidence, periods: Sequence[DriftPeriod]) -> Recurring:
    recent = Counter(s.began.finding_id for s in periods if s.began.at >= evidence.since)
    drifted = [evidence.findings[name] for name in recent if name in evidence.findings]
    each_time = [finding for finding in drifted for _ in range(recent[finding.id])]
    return Recurring(
        _repeats(each_time, lambda finding: f"{subject(finding)} in {finding.workspace}"),
        _repeats(each_time, lambda finding: finding.owner),
        # A finding keeps only its latest actor, so earlier occurrences are not counted for them.
        _repeats(drifted, lambda finding: finding.actor.name if finding.actor else None),
    )


def prevention(finding: Finding) -> str:
    if finding.actor and finding.actor.kind in _BY_ACTOR:
        return _BY_ACTOR[finding.actor.kind]
    if finding.kind in _BY_KIND:
        return _BY_KIND[finding.kind]
    if finding.kind is Kind.ATTACHED or finding.category in SECURITY_CATEGORIES:
        return _DENY
    return _BY_CATEGORY.get(finding.category, _OTHERWISE)


def _repeats(drifted: Iterable[Finding], name_of: Callable[[Finding], str | None]) -> list[Repeat]:
    advice: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in drifted:
        if name := name_of(finding):
            advice[name][prevention(finding)] += 1
    repeats = (Repeat(name, a.total(), a.most_common(1)[0][0]) for name, a in advice.items())
    return sorted((r for r in repeats if r.times > 1), key=lambda r: (-r.times, r.name))[:_MOST]
