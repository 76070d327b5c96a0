"""`compare_properties` puts stacks' and Pulumi's values in Terraform's shape, and compares them."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from trueup.aws.children.keys import (
    EVERY_KEY,
    SHOWN,
    element_keys,
    live_children,
    with_single_rules,
)
from trueup.diff.compare import Difference, compare
from trueup.diff.exact import exact_differences
from trueup.diff.mask import masked
from trueup.diff.network_rules import as_rule
from trueup.diff.noise import volatile
from trueup.diff.secrets import passwords_in
from trueup.diff.spelling import normalise_spelling
from trueup.model.drift.change_kinds import order_counts
from trueup.model.drift.finding import Change
from trueup.model.paths import Steps, join_path
from trueup.model.secrets.known import KnownSecrets
from trueup.policy.assess import assess
from trueup.policy.edit import Edit
from trueup.policy.routine import Surroundings, routine_reason

# For each family, parent and key of a child, the address that declares it.
Declared = Mapping[tuple[str, str, str], str]

_RENAMED = {
    "security_group_ingress": "ingress",
    "security_group_egress": "egress",
    "assume_role_policy_document": "assume_role_policy",
    "policy_document": "policy",
    "key_policy": "policy",
    "repository_policy_text": "policy",
    "policies": "inline_policy",
    "inline_policies": "inline_policy",
    "routes": "route",
    "policy_name": "name",
    "versioning_configuration": "versioning",
}
_KEPT_AS_WRITTEN = ("tags", "tags_all", "variables", "parameters", "options", "body")
_POLICIES = ("policy", "assume_role_policy")


@dataclass(slots=True)
class Compared:
    changes: list[Change] = field(default_factory=list)
    dropped: list[tuple[str, str, str]] = field(default_factory=list)  # path, rule and reason


def attribute_name(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", name).lower()
    return _RENAMED.get(words, words)


def as_attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [as_attributes(item) for item in value]
    if not isinstance(value, dict):
        return value
    named = {attribute_name(key): inner for key, inner in value.items()}
    return {name: _attribute(name, inner) for name, inner in named.items() if name[:2] != "__"}


def _attribute(name: str, value: Any) -> Any:
    if name in _POLICIES and isinstance(value, dict):
        return json.dumps(value)
    if name == "tags" and isinstance(value, list) and all(isinstance(t, dict) for t in value):
        return {
            str(tag.get("Key", tag.get("key"))): tag.get("Value", tag.get("value")) for tag in value
        }
    if name in ("ingress", "egress") and isinstance(value, list):
        return [as_rule(rule) for rule in as_attributes(value)]
    return value if name in _KEPT_AS_WRITTEN else as_attributes(value)


def compare_properties(
    resource_type: str,
    resource_id: str,
    expected: dict[str, Any],
    actual: dict[str, Any],
    declared: Declared,
    secret: Collection[str] = (),
    whole: Mapping[str, Any] | None = None,
) -> Compared:
    """Compare two sets of attributes.

    `secret` names those to mask whatever they are called. `whole` is the declared resource, where
    `expected` holds only what the tool has flagged.
    """
    found = Compared()
    expected = with_single_rules(resource_type, expected, resource_id)
    actual = dict(with_single_rules(resource_type, actual, resource_id))
    for name in SHOWN.get(resource_type, ()):
        if not isinstance(actual.get(name), list):
            continue
        own = _children(resource_type, resource_id, name, expected.get(name) or [])
        kept = []
        for element in actual[name]:
            made = _children(resource_type, resource_id, name, [element])
            by = [declared.get(c) or declared.get((*c[:2], EVERY_KEY)) for c in made - own]
            if by and all(by):
                found.dropped.append((name, "declared-child", f"{by[0]} declares it"))
            else:
                kept.append(element)
        actual[name] = kept
    marks = [dict.fromkeys(secret, True)]
    expected, actual = normalise_spelling(resource_type, expected, actual)
    known = KnownSecrets(passwords_in([expected, actual]))
    around = Surroundings(resource_type, whole or expected)
    for difference in _differences(resource_type, expected, actual):
        if noise := _noise(resource_type, difference.steps):
            found.dropped.append((join_path(difference.steps), *noise))
        else:
            sides = (difference.declared, difference.live)
            edit = Edit(difference.steps, *sides, difference.element, *difference.lists[1:])
            change = masked(difference, resource_type, marks, known)
            assessment = None if difference.is_of_order else assess(resource_type, actual, edit)
            routine = routine_reason(around, change)
            found.changes.append(replace(change, assessment=assessment, routine=routine))
    return found


def _differences(
    resource_type: str, expected: dict[str, Any], actual: dict[str, Any]
) -> list[Difference]:
    """No plan speaks for these tools, and AWS gives a set back in any order."""
    exact = exact_differences(expected, expected, actual, with_objects=True)
    return [
        *compare(expected, expected, actual, keys=element_keys(resource_type)),
        *(found for found in exact if not found.is_of_order or order_counts(found.names)),
    ]


def _children(
    resource_type: str, resource_id: str, name: str, elements: list[Any]
) -> set[tuple[str, str, str]]:
    attributes = {"id": resource_id, "name": resource_id, name: elements}
    return {(c.family, c.parent, c.key) for c in live_children(resource_type, attributes)}


def _noise(resource_type: str, steps: Steps) -> tuple[str, str] | None:
    if steps[0] in ("tags", "tags_all") and str(steps[-1]).startswith("aws:"):
        return "aws-tag", "AWS sets tags that start with aws:"
    if volatile(resource_type, steps):
        return "volatile", "this value moves by itself"
    return None
