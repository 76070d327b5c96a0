"""Tell an attribute that a newer provider added from one that someone set.

Both go from null to a value in a plan's `resource_drift`, since the engine upgrades the state
before it compares. The state as it is stored tells them apart: it has no such key at all.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.normalise import same
from trueup.model.drift.finding import Change, Finding
from trueup.model.errors import TrueupError
from trueup.providers import provider_of
from trueup.terraform.engine.offline_plan import state_instances
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.plan.document import Plan, PlannedResource, Values

Names = tuple[str, ...]
# Gives each resource's attributes by address, as the provider that last wrote the state left them.
StoredState = Callable[[], Mapping[str, Values]]


def stored_state(session: EngineSession) -> StoredState:
    """The state is fetched only if a difference needs it. If it cannot be, that is a finding."""

    @cache
    def read() -> dict[str, Values]:
        with suppress(TrueupError, ValueError):
            state = json.loads(session.run("state", "pull"))
            return {address: held["attributes"] for address, _, held in state_instances(state)}
        return {}

    return read


def may_need_the_state(plan: Plan) -> bool:
    """Whether the plan has any difference that an upgrade could explain."""
    return any(
        resource.action in ("update", "replace") or not same(resource.recorded, resource.live)
        for resource in plan.resources
        if resource.recorded and resource.live
    )


def is_new_to_the_state(
    stored: StoredState, resource: PlannedResource, difference: Difference
) -> bool:
    if difference.recorded is not None and not difference.element:
        return False
    name = difference.attribute
    before = stored().get(resource.previous_address or resource.address)
    recorded, live = resource.recorded or {}, resource.live or {}
    if before is None or name not in recorded:
        return False
    known = {name: before[name]} if name in before else {}
    added = set(_new_keys(known, {name: recorded[name]}, ()))
    if any(difference.names[: len(names)] == names for names in added):
        return True
    # A new field in the blocks of a set makes each block look replaced.
    stripped = (_without(side.get(name), (name,), added) for side in (recorded, live))
    return bool(added) and same(*stripped)


def upgraded_in(plan: Plan) -> set[str]:
    """The providers that the plan itself shows to have been upgraded."""
    return {
        provider.prefix
        for resource in plan.resources
        for provider in [provider_of(resource.type)]
        for name in provider.upgrade_markers
        if (resource.recorded or {}).get(name, "") is None and (resource.live or {}).get(name)
    }


def taken_for_drift(earlier: Iterable[Finding]) -> set[str]:
    """The providers whose upgrade was stored as findings, by a release that could not tell."""
    return {
        provider.prefix
        for finding in earlier
        for provider in [provider_of(finding.resource_type)]
        for change in finding.changes
        if change.path in provider.upgrade_markers and is_a_harmless_first_value(change)
    }


def is_a_harmless_first_value(change: Change) -> bool:
    """Without the state from before an upgrade, only such a change is put down to it."""
    is_worse = change.assessment is not None and change.assessment.is_worse
    return change.recorded is None and not (change.element or change.planned or is_worse)


def _new_keys(stored: Any, upgraded: Any, names: Names) -> Iterator[Names]:
    if isinstance(stored, dict) and isinstance(upgraded, dict):
        for key, value in upgraded.items():
            if key in stored:
                yield from _new_keys(stored[key], value, (*names, key))
            elif value in (None, []):
                yield (*names, key)
    elif isinstance(stored, list) and isinstance(upgraded, list):
        for old, new in zip(stored, upgraded, strict=False):
            yield from _new_keys(old, new, names)


def _without(value: Any, names: Names, added: set[Names]) -> Any:
    if isinstance(value, list):
        return [_without(item, names, added) for item in value]
    if not isinstance(value, dict):
        return value
    kept = (key for key in value if (*names, key) not in added)
    return {key: _without(value[key], (*names, key), added) for key in kept}
