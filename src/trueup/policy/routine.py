"""Decide whether a value is the everyday work of an autoscaler or a blue-green deployment.

A source asks while the whole resource is in sight, and keeps the answer in `Change.routine`. The
default allowlist covers nothing else.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trueup.model.drift.change_kinds import is_new_revision
from trueup.model.drift.finding import Change
from trueup.model.paths import names_in, split_path, value_at
from trueup.model.patterns import Attributes
from trueup.providers import provider_of
from trueup.providers.traits import ExpectedChange

Values = Mapping[str, Any]

# The names of a size's bounds, beside it or in an `autoscaling` block beside it.
_BOUNDS = (
    ("min_size", "max_size"),
    ("min_count", "max_count"),
    ("min_node_count", "max_node_count"),
)
_COLOUR = re.compile(
    r"(?i)blue|green|canary|stable|primary|secondary|(?<![a-z])[abg](?![a-z])|[\d_-]"
)
_PAIRING_TYPES = ("aws_codedeploy_deployment_group", "aws_ecs_service")


@dataclass(frozen=True, slots=True)
class Surroundings:
    resource_type: str
    declared: Values
    of_type: Callable[[str], Sequence[Values]] = lambda _: ()  # the same code's other resources


def expected_change(resource_type: str, path: str) -> ExpectedChange | None:
    """Find the entry of the default allowlist that speaks of this attribute."""
    for entry in provider_of(resource_type).expected:
        attributes = " ".join(f"^{name}" for name in entry.attributes)
        if Attributes(attributes, " ".join(entry.types)).covers(resource_type, names_in(path)):
            return entry
    return None


def routine_reason(around: Surroundings, change: Change) -> str:
    """Say why the change is routine, or give an empty string."""
    if is_new_revision(change):
        controller = around.declared.get("deployment_controller")
        is_code_deploys = "CODE_DEPLOY" in _strings(controller)
        return "CodeDeploy owns the revision" if is_code_deploys else ""
    entry = expected_change(around.resource_type, change.path)
    if entry is None:
        return ""
    is_routine = _is_a_shift if "target_group" in change.path else _is_within_bounds
    return entry.reason if is_routine(around, change) else ""


def _is_within_bounds(around: Surroundings, change: Change) -> bool:
    size = _number(change.live) or 0
    return all(
        (low is None or low <= size) and (not high or size <= high)
        for low, high in _bounds(around, change)
    )


def _bounds(around: Surroundings, change: Change) -> Iterator[tuple[int | None, int | None]]:
    block = value_at(dict(around.declared), split_path(change.path)[:-1])
    for holder in (block, value_at(block, ("autoscaling", 0))):
        for low, high in _BOUNDS if isinstance(holder, dict) else ():
            yield _number(holder.get(low)), _number(holder.get(high))
    cluster = str(around.declared.get("cluster")).rpartition("/")[2]
    for target in around.of_type("aws_appautoscaling_target"):
        if target.get("resource_id") == f"service/{cluster}/{around.declared.get('name')}":
            yield _number(target.get("min_capacity")), _number(target.get("max_capacity"))


def _is_a_shift(around: Surroundings, change: Change) -> bool:
    """Whether traffic goes only to the declared target groups, or to their partners."""
    declared = _target_groups(around.declared.get(change.attribute))
    declared |= _target_groups([change.declared])
    return all(
        group in declared or any(_are_partners(around, group, own) for own in declared)
        for group in _target_groups([change.live])
    )


def _are_partners(around: Surroundings, group: str, declared: str) -> bool:
    home, name = _home_and_name(group)
    declared_home, declared_name = _home_and_name(declared)
    if home != declared_home:
        return False
    for pairing in (one for kind in _PAIRING_TYPES for one in around.of_type(kind)):
        if {name, declared_name} <= {_home_and_name(text)[1] for text in _strings(pairing)}:
            return True
    # Anyone can name a group `web-green`. Where the code makes one colour, it makes the other.
    managed = {one.get("arn") for one in around.of_type("aws_lb_target_group")}
    is_named_alike = _COLOUR.sub("", name) == _COLOUR.sub("", declared_name)
    return is_named_alike and (group in managed or declared not in managed)


def _home_and_name(arn: str) -> tuple[str, str]:
    home, found, rest = arn.partition(":targetgroup/")
    return (home, rest.partition("/")[0]) if found else ("", arn)


def _target_groups(value: Any) -> set[str]:
    if isinstance(value, dict):
        inner = (item for key, item in value.items() if re.search("target_group|forward|arn", key))
        return _target_groups(list(inner))
    if isinstance(value, list):
        return set().union(*map(_target_groups, value))
    return {value} if isinstance(value, str) and value else set()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def _number(value: Any) -> int | None:
    """A stack gives its numbers as text."""
    return int(value) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None
