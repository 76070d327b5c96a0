"""The rules by which a difference is no finding. `scan --explain` names the one that applied.

A source tests each difference with the functions here, and records one that it drops as a `Dropped`
with the name of the `Noise` rule.
"""

import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

from trueup.diff.normalise import canonical
from trueup.model.paths import Steps
from trueup.providers import (
    has_matching_pattern,
    has_table,
    provider_of,
    read_only_attributes,
    traits_of,
)


class Noise(Enum):
    EQUIVALENT = "the same value: null against empty, another spelling, or a document's layout"
    UPGRADE = "a newer provider has added this attribute; nothing changed in the cloud"
    VOLATILE = "this value moves by itself"
    READ_ONLY = "no code can set this attribute"
    COMPUTED = "the provider works this out again during another change"
    MATCHES_CODE = "the code already says what the cloud says; only the state is behind"
    CHILD = "judged child by child against what every workspace declares"
    ECHO = "it mirrors a resource that some code declares"
    FOLLOWS = "it follows from drift in a resource that this one depends on"
    AWS_TAG = "AWS sets this tag"
    TWIN = "another name for an attribute that moved with it"
    PLATFORM = "the platform or its own tools set this, and the code does not"
    ALREADY_GONE = "gone from both the code and the cloud"

    @property
    def rule(self) -> str:
        return self.name.lower().replace("_", "-")


# For a saved plan from a provider whose schema is not at hand.
_USUALLY_READ_ONLY = re.compile(
    r"(^|_)(arn|etag|status|fingerprint|generation|resource_version|uid)$|^id$|^last_"
    r"|(created|updated|modified|creation|update)_(at|on|time|date|timestamp)$"
)
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S*( \S+){0,2}")
_DEADLINE = re.compile(r"expir|not_after|until|end|deadline|deletion")
_COUNTER = re.compile(
    r"(^|_)(counter|usage|used|remaining|uptime|age|serial|total|hits|epoch|at|time)$"
    r"|^(num|total|used|current)_|(?<!node|lica|ance|rker|ired|_min|_max)_count$"
)


def volatile(resource_type: str, steps: Steps, values: Mapping[str, Any] | None = None) -> bool:
    dotted = ".".join(step for step in steps if isinstance(step, str)) + "."
    return any(dotted.startswith(f"{name}.") for name in volatile_names(resource_type, values))


def volatile_names(resource_type: str, values: Mapping[str, Any] | None) -> tuple[str, ...]:
    """The dotted paths of the values that move by themselves."""
    traits = traits_of(resource_type)
    for_now = (name for name, flag in traits.volatile_while.items() if (values or {}).get(flag))
    return (*traits.volatile, *for_now, "timeouts")


def is_clock_or_counter(resource_type: str, name: str, was: Any, now: Any) -> bool:
    """Whether it looks like a clock or a counter, in a provider that has no table.

    Ask only of what the code leaves unset and no plan acts on.
    """
    if has_table(resource_type) or _DEADLINE.search(name):
        return False
    if isinstance(was, str) and isinstance(now, str):
        return bool(_TIMESTAMP.fullmatch(was) and _TIMESTAMP.fullmatch(now))
    if type(was) not in (int, float) or type(now) not in (int, float):
        return False
    # A setting may be -1, for no limit. Only a countdown goes on below that.
    return max(was, now) < -1 or bool(_COUNTER.search(name))


def is_set_by_platform(resource_type: str, names: tuple[str, ...], value: Any) -> bool:
    """A block counts too, if it holds nothing else."""
    ids = traits_of(resource_type).added_by_platform.get(".".join(names), ())
    if isinstance(value, dict) and value.get("id") in ids:
        return True
    listed = provider_of(resource_type).platform_set
    if has_matching_pattern(listed, resource_type, names):
        return True
    if not listed or not isinstance(value, dict | list):
        return False
    inner = value.items() if isinstance(value, dict) else ((None, item) for item in value)
    held = [((*names, key) if key else names, item) for key, item in inner if canonical(item)]
    return bool(held) and all(is_set_by_platform(resource_type, *entry) for entry in held)


def is_change_indicator(resource_type: str, names: tuple[str, ...]) -> bool:
    """Whether no code can set it, and yet it shows a change that nothing else does."""
    return has_matching_pattern(provider_of(resource_type).change_indicators, resource_type, names)


def is_read_only(resource_type: str, names: tuple[str, ...]) -> bool:
    listed = read_only_attributes(resource_type)
    if listed is None:
        return bool(_USUALLY_READ_ONLY.search(names[-1]))
    dotted = ".".join(names) + "."
    return any(dotted.startswith(f"{name}.") for name in ("id", *listed))


def read_only_names(block: dict[str, Any], prefix: str = "") -> list[str]:
    """List the attributes that no code can set, from a block of `providers schema -json`."""
    found = []
    for name, about in (block.get("attributes") or {}).items():
        if about.get("computed") and not about.get("optional"):
            found.append(prefix + name)
        elif "nested_type" in about:
            found += read_only_names(about["nested_type"], f"{prefix}{name}.")
    for name, about in (block.get("block_types") or {}).items():
        found += read_only_names(about["block"], f"{prefix}{name}.")
    return found
