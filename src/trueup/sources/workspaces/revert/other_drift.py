"""Keep the drift that a revert leaves alone out of the state.

A targeted apply records the refreshed values of all that it read: the target's other attributes,
and everything that the target depends on. A scan with no history would then take that drift for
unapplied code. `apply_leaving_no_trace` applies a plan, and then gives each value that the apply
merely copied from the cloud the value that the state had before.
"""

import json
import re
import secrets
from typing import Any

from trueup.diff.normalise import same
from trueup.model.errors import TrueupError
from trueup.sources.workspaces.revert.steps import planned_changes
from trueup.terraform.engine.offline_plan import state_instances
from trueup.terraform.engine.session import EngineSession, SavedPlan
from trueup.terraform.plan.document import Plan, PlannedResource, Values

State = dict[str, Any]
_DYNAMIC = {"value", "type"}  # how a state holds an attribute that may be of any type
# Engines write numbers with up to 155 digits, which a float would round. They are kept as text.
_NUMBER = secrets.token_hex(8)


def apply_leaving_no_trace(session: EngineSession, saved: SavedPlan, plan: Plan) -> None:
    if not (_outputs_to_keep(plan) or any(map(_has_other_drift, plan.by_address.values()))):
        session.apply(saved)
        return
    before = _read(session)
    try:
        session.apply(saved)
    finally:  # an apply that fails has recorded its refresh too
        _put_back(session, plan, before)


def _read(session: EngineSession) -> bytes:
    """Through the engine, since OpenTofu may have encrypted even a local state."""
    return session.run("state", "pull")


def _put_back(session: EngineSession, plan: Plan, before: bytes) -> None:
    try:
        if restored := without_other_drift(before, _read(session), plan):
            session.push_state(restored)
    except TrueupError as error:
        message = (
            f"other drift was copied into the state, and could not be taken out: {error}. "
            "The apply itself may have worked: check that the state is not left locked, and run "
            "this again to see"
        )
        raise TrueupError(message) from None


def without_other_drift(before: bytes, after: bytes, plan: Plan) -> bytes | None:
    """The state to write after the plan's apply, or None if the apply took nothing else in."""
    earlier = _parsed(before)
    state = _parsed(after)
    stored = {address: entry["attributes"] for address, _, entry in state_instances(earlier)}
    for address, _, instance in state_instances(state):
        resource = plan.by_address.get(address)
        if resource and address in stored and _has_other_drift(resource):
            instance["attributes"] = _attributes(resource, stored[address], instance["attributes"])
    for name in _outputs_to_keep(plan):
        state["outputs"].pop(name, None)
        if name in earlier["outputs"]:
            state["outputs"][name] = earlier["outputs"][name]
    if state == _parsed(after):
        return None
    # The engine refuses this serial if anyone else has written the state meanwhile.
    state["serial"] = state.get("serial", 0) + 1
    return re.sub(f'"{_NUMBER}([^"]+)"', r"\1", json.dumps(state)).encode()


def _parsed(state: bytes) -> State:
    def number(text: str) -> float | str:
        return float(text) if repr(float(text)) == text else _NUMBER + text

    return dict(json.loads(state, parse_float=number))


def _attributes(resource: PlannedResource, stored: Values, after: Values) -> Values:
    recorded = resource.recorded or {}
    live = resource.live or {}
    merged = {}
    for name, value in after.items():
        if isinstance(value, dict) and value.keys() == _DYNAMIC and value != live.get(name):
            was_only_refreshed = value["value"] == live.get(name)
            merged[name] = stored.get(name, value) if was_only_refreshed else value
        else:
            merged[name] = _unrefreshed(recorded.get(name), live.get(name), value)
    return merged


def _has_other_drift(resource: PlannedResource) -> bool:
    if resource.action not in ("no-op", "update") or not (resource.recorded and resource.live):
        return False
    kept = _unrefreshed(resource.recorded, resource.live, resource.declared)
    return bool(kept != resource.declared)


def _unrefreshed(recorded: Any, live: Any, after: Any) -> Any:
    """A three-way merge: what the apply changed stays, and the rest is as it was recorded."""
    if after == live:
        return after if same(recorded, live) else recorded
    if isinstance(after, dict) and isinstance(live, dict) and isinstance(recorded, dict | None):
        before = recorded or {}
        merged = {
            key: _unrefreshed(before.get(key), live.get(key), after.get(key))
            for key in {**before, **after}
        }
        # In a map, such as tags, a key that was not there stays absent.
        return {k: v for k, v in merged.items() if v is not None or after.get(k, ...) is None}
    if all(isinstance(side, list) and len(side) == 1 for side in (recorded, live, after)):
        return [_unrefreshed(recorded[0], live[0], after[0])]
    return after


def _outputs_to_keep(plan: Plan) -> list[str]:
    """Outputs that would change, although the plan only writes back what the state records."""
    if not all(_only_puts_back(plan, r) for r in plan.resources if r.action != "no-op"):
        return []
    return [
        name
        for name, change in (plan.document.get("output_changes") or {}).items()
        if change["actions"] != ["no-op"] and not change.get("after_unknown")
    ]


def _only_puts_back(plan: Plan, resource: PlannedResource) -> bool:
    made = planned_changes(plan, resource, None)
    return resource.action == "update" and all(difference.moved for difference, _ in made)
