"""The tag policy as pure functions: `violations`, `check_write` and `value_from_rules`."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from trueup.config.tags import PLACEHOLDER, TagPolicy, ValueMatch
from trueup.model.estate.tags import TagProblem, TagResource, Tags, check_tag, find_key
from trueup.model.patterns import fits_glob
from trueup.model.text import join_truncated


class Breach(StrEnum):
    MISSING = "missing_tags"
    FORBIDDEN = "forbidden_value"
    RESTRICTED = "restricted_classification"


@dataclass(frozen=True, slots=True)
class Violation:
    key: str
    breach: Breach
    reason: str

    @property
    def is_missing(self) -> bool:
        return self.breach is Breach.MISSING


@dataclass(frozen=True, slots=True)
class CheckedResource:
    resource: TagResource
    violations: tuple[Violation, ...] = ()
    unread: str | None = None


def violations(policy: TagPolicy, tags: Tags) -> list[Violation]:
    """A restricted classification is a violation only on a resource that has another."""
    found = []
    for key in policy.required:
        spelled = find_key(tags, key)
        if spelled is None or not tags[spelled].strip():
            reason = f"{key} is {'missing' if spelled is None else 'empty'}"
            found.append(Violation(key, Breach.MISSING, reason))
    for key, value in tags.items():
        if value.strip() and (why := _why_not(policy, key, value)):
            named = find_key({**policy.allowed_values, **policy.forbidden_values}, key)
            found.append(Violation(named or key, Breach.FORBIDDEN, why))
    return found + restrictions(policy, tags) if found else []


def restrictions(policy: TagPolicy, tags: Tags) -> list[Violation]:
    return [
        Violation(key, Breach.RESTRICTED, f"{key} is {value!r}, a restricted classification")
        for key, value in tags.items()
        if fits_glob(_listed(policy.restricted, key), value.strip())
    ]


def check_write(policy: TagPolicy, key: str, value: str | None, *, unattended: bool) -> None:
    """Raise TagProblem unless both AWS and the policy allow this tag."""
    check_tag(key, value)
    if unattended and key not in policy.writable:
        raise TagProblem("key-not-allowed", f"{key!r} is not in the policy's `writable` keys")
    if value and (why := _why_not(policy, key, value)):
        raise TagProblem("value-not-allowed", why)
    if unattended and value and restrictions(policy, {key: value}):
        raise TagProblem("restricted-value", f"only a person may set {key} to {value!r}")


def value_from_rules(policy: TagPolicy, resource: TagResource, key: str) -> str | None:
    for rule in policy.values:
        spelled = find_key(rule.set, key)
        if spelled is None or not _matches(rule.match, resource):
            continue
        template = rule.set[spelled]
        if template and all(getattr(resource, name) for name in PLACEHOLDER.findall(template)):
            return PLACEHOLDER.sub(lambda found: str(getattr(resource, found[1])), template)
    return None


def _matches(match: ValueMatch, resource: TagResource) -> bool:
    return all(
        not patterns or ((fact := getattr(resource, name)) and fits_glob(patterns, fact))
        for name, patterns in match
    )


def _why_not(policy: TagPolicy, key: str, value: str) -> str | None:
    if fits_glob(_listed(policy.forbidden_values, key), value.strip()):
        return f"{key} is {value!r}, which the policy forbids"
    allowed = _listed(policy.allowed_values, key)
    # Cost reports tell `Prod` from `prod`, so an allowed value must match in letter case too.
    if allowed and not fits_glob(allowed, value, in_any_case=False):
        return f"{key} is {value!r}; the policy allows {join_truncated(allowed, 5)}"
    return None


def _listed(by_key: Mapping[str, tuple[str, ...]], key: str) -> tuple[str, ...]:
    spelled = find_key(by_key, key)
    return () if spelled is None else by_key[spelled]
