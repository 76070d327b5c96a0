"""Apply trueup.yaml's rules to any source: `without_noise` drops, and `secret_marks` marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from trueup.config.policy import NoiseRule
from trueup.diff.summary import summarise
from trueup.model.drift.finding import Finding, Kind
from trueup.model.drift.scan import Dropped
from trueup.model.paths import names_in, split_path
from trueup.model.patterns import Attributes, fits_type

_BY_ATTRIBUTE = (Kind.CHANGED, Kind.HIDDEN, Kind.UNAPPLIED)


def without_noise(
    findings: Iterable[Finding], rules: Sequence[NoiseRule]
) -> tuple[list[Finding], list[Dropped]]:
    """A whole resource or child that has come or gone is never noise."""
    if not rules:
        return list(findings), []
    kept, dropped = [], []
    for finding in findings:
        changes = []
        for change in finding.changes:
            names = names_in(change.path)
            covering = (r for r in rules if r.attributes.covers(finding.resource_type, names))
            rule = next(covering, None)
            if rule and finding.kind in _BY_ATTRIBUTE:
                place = (finding.workspace, finding.address or "", change.path)
                dropped.append(Dropped(*place, "noise", rule.reason))
            else:
                changes.append(change)
        if len(changes) == len(finding.changes):
            kept.append(finding)
        elif changes:
            summary = summarise(changes, towards_code=finding.kind is Kind.UNAPPLIED)
            kept.append(replace(finding, changes=tuple(changes), summary=summary))
    return kept, dropped


def secret_marks(
    rules: Sequence[Attributes], resource_type: str, sides: Iterable[Any]
) -> tuple[Any, ...]:
    """Mark what the rules call secret in a resource's values, as a plan marks what is sensitive."""
    fitting = [rule for rule in rules if fits_type(rule.types, resource_type)]
    if not fitting:
        return ()

    def mark(value: Any, names: tuple[str, ...]) -> Any:
        if any(rule.covers(resource_type, names) for rule in fitting):
            return True
        if isinstance(value, dict):
            return {key: mark(item, (*names, key)) for key, item in value.items()}
        return [mark(item, names) for item in value] if isinstance(value, list) else False

    return tuple(mark(side, ()) for side in sides if side)


def marks_for(rules: Sequence[Attributes], finding: Finding) -> tuple[Any, ...]:
    return secret_marks(rules, finding.resource_type, _values_in(finding))


def _values_in(finding: Finding) -> Iterator[Any]:
    yield {"tags": dict(finding.tags)}
    for change in finding.changes:
        value: Any = [change.declared, change.recorded, change.live]
        for step in reversed(split_path(change.path)):
            value = {step: value} if isinstance(step, str) else value
        yield value
