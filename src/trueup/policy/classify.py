"""Give a finding its severity, category, owner, channel, remedy and status.

Each change is classified alone and the worst decides, so a rule about tags never quietens an
open port on the same resource.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from trueup.config.policy import PolicySettings
from trueup.model.drift.finding import (
    ON_VALUES,
    SECURITY_CATEGORIES,
    Change,
    Finding,
    Kind,
    RemedyMode,
    Status,
    expected_half_id,
)
from trueup.model.estate.workspace import IGNORE_ALL
from trueup.model.patterns import fits_glob
from trueup.policy import builtin
from trueup.policy.grade import default_grade, may_be_absorbed_exposure, of_unmanaged
from trueup.policy.match import matches
from trueup.policy.routine import expected_change

_BY_CAUTION = list(RemedyMode)
_FIELDS = ("severity", "category", "owner", "channel", "remedy")


def classify(finding: Finding, config: PolicySettings) -> Finding:
    return _combined(finding, _parts(finding, config))


def classify_all(
    findings: Iterable[Finding],
    config: PolicySettings,
    summarise: Callable[[Sequence[Change]], str],
) -> list[Finding]:
    """Classify each finding.

    The expected changes of a resource that has others too become a finding of their own.
    """
    classified = []
    for finding in findings:
        parts = _parts(finding, config)
        expected = [part for part in parts if part.status is Status.EXPECTED]
        if 0 < len(expected) < len(parts):
            rest = [part for part in parts if part.status is not Status.EXPECTED]
            for name, group in ((finding.id, rest), (expected_half_id(finding.id), expected)):
                changes = tuple(part.changes[0] for part in group)
                half = replace(finding, id=name, changes=changes, summary=summarise(changes))
                classified.append(_combined(half, group))
        else:
            classified.append(_combined(finding, parts))
    return classified


def _combined(finding: Finding, parts: list[Finding]) -> Finding:
    if len(parts) == 1:
        return replace(parts[0], id=finding.id, changes=finding.changes, summary=finding.summary)
    counted = [part for part in parts if part.status is Status.OPEN] or parts
    worst = max(counted, key=lambda p: (p.severity.rank, p.category in SECURITY_CATEGORIES))
    return replace(
        worst,
        id=finding.id,
        changes=finding.changes,
        summary=finding.summary,
        may_be_drift=any(part.may_be_drift for part in counted),
        remedy=max((part.remedy for part in counted), key=_BY_CAUTION.index),
    )


def _parts(finding: Finding, config: PolicySettings) -> list[Finding]:
    tagged = (v for k, v in finding.tags.items() if fits_glob(config.environment_tags, k))
    environment = finding.environment or next(tagged, None)
    production = fits_glob(config.production, environment)
    if finding.kind is Kind.UNMANAGED or not finding.changes:
        return [_one(finding, None, config, environment, production)]
    return [_one(finding, change, config, environment, production) for change in finding.changes]


def _one(
    finding: Finding,
    change: Change | None,
    config: PolicySettings,
    environment: str | None,
    production: bool,
) -> Finding:
    if finding.kind is Kind.UNMANAGED:  # the inventory has ranked it by exposure
        grade = of_unmanaged(finding)
    else:
        grade = default_grade(finding, change, production)
    graded = replace(
        finding,
        changes=(change,) if change else finding.changes,
        environment=environment,
        category=grade.category,
        severity=grade.severity,
        rule=f"built-in: {grade.rule}",
        remedy=RemedyMode.MANUAL,
        status=Status.OPEN,
        may_be_drift=may_be_absorbed_exposure(finding, change),
    )
    decided: dict[str, Any] = {}
    names = []
    for number, rule in enumerate(config.rules, 1):
        sets = {f: getattr(rule, f) for f in _FIELDS if getattr(rule, f) and f not in decided}
        if sets and matches(rule.match, graded):
            decided |= sets
            names.append(rule.name or f"rules[{number}]")
    if names:
        if "severity" not in decided:
            names.append(graded.rule)
        decided["rule"] = ", ".join(names)
    if reason := _why_expected(graded, change, config, production):
        decided |= {"status": Status.EXPECTED, "remedy": RemedyMode.NEVER, "rule": reason}
    elif change and config.default_allowlist and builtin.is_kept_by_controller(change):
        decided |= {"status": Status.EXPECTED, "rule": "a Kubernetes controller keeps this rule"}
    return replace(graded, **decided) if decided else graded


def _why_expected(
    graded: Finding, change: Change | None, config: PolicySettings, production: bool
) -> str | None:
    for entry in config.allowlist:
        if matches(entry.match, graded):
            return f"allowlist: {entry.reason}"
    if change is None or graded.kind not in ON_VALUES:
        return None
    if expected_change(graded.resource_type, change.path):
        is_stopped = production and change.live in (0, "0") and "target_group" not in change.path
        if is_stopped or not change.routine:
            return None  # `ignore_changes` is there for the autoscaler, and this is not its work
    elif graded.category in SECURITY_CATEGORIES:
        return None
    if change.routine and config.default_allowlist:
        return f"allowlist: {change.routine}"
    if change.ignored not in (None, IGNORE_ALL) and graded.category not in SECURITY_CATEGORIES:
        return f"ignore_changes names {change.ignored}"
    return None
