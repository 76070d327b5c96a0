"""Whether a rule's `match` fits a finding."""

import json
from collections.abc import Sequence

from trueup.config.policy import Match
from trueup.model.drift.assessment import repository_of
from trueup.model.drift.change_kinds import deployment_of
from trueup.model.drift.finding import ActorKind, Finding
from trueup.model.patterns import fits_glob
from trueup.policy.builtin import dotted
from trueup.policy.exposure import world_open


def matches(match: Match, finding: Finding) -> bool:
    actor = finding.actor
    by_text: tuple[tuple[Sequence[str], str | None], ...] = (
        (match.resource_type, finding.resource_type),
        (match.kind, finding.kind),
        (match.address, finding.address),
        (match.account, finding.account),
        (match.region, finding.region),
        (match.environment, finding.environment),
        (match.category, finding.category),
        (match.severity, finding.severity),
        (match.actor, actor.kind if actor else ActorKind.UNKNOWN),
        (match.actor_name, actor.name if actor else None),
        ([name.removeprefix("./").rstrip("/") for name in match.workspace], finding.workspace),
    )
    return (
        all(fits_glob(patterns, text) for patterns, text in by_text if patterns)
        and all(_has_tag(finding, key, values) for key, values in match.tags.items())
        and (not match.attribute or _touches(finding, match.attribute))
        and (not match.live or any(fits_glob(match.live, text) for text in _live_values(finding)))
        and (not match.image or _deploys_only(finding, match.image))
        and (match.world_open is None or match.world_open == world_open(finding))
    )


def _live_values(finding: Finding) -> list[str]:
    values = (change.live for change in finding.changes)
    return [value if isinstance(value, str) else json.dumps(value) for value in values]


def _deploys_only(finding: Finding, repositories: Sequence[str]) -> bool:
    return any(
        not deployment.other_edits
        and all(fits_glob(repositories, repository_of(image)) for image in deployment.images)
        for deployment in filter(None, map(deployment_of, finding.changes))
    )


def _has_tag(finding: Finding, key: str, values: Sequence[str]) -> bool:
    return any(
        fits_glob([key], name) and fits_glob(values, value) for name, value in finding.tags.items()
    )


def _touches(finding: Finding, attributes: Sequence[str]) -> bool:
    patterns = [dotted(attribute) + below for attribute in attributes for below in ("", ".*")]
    return any(fits_glob(patterns, dotted(change.path)) for change in finding.changes)
