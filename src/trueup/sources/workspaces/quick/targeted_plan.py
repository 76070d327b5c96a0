"""`plan_selection` plans only some resources, and gives up where a full plan might tell more."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from trueup.aws.children.keys import SHOWN
from trueup.ownership.claims import Claims
from trueup.sources.workspaces.drift import applied_values, declared_digests
from trueup.sources.workspaces.planning import removed_from_state
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC, LastScan
from trueup.sources.workspaces.quick.selection import Selection
from trueup.terraform.engine.session import EngineError, EngineSession, SavedPlan
from trueup.terraform.plan.document import Plan, PlannedResource, read_plan
from trueup.terraform.plan.provider_outputs import ANCHOR, plan_with_provider_outputs
from trueup.terraform.plan.sides import declared_values
from trueup.terraform.plan.wrong_place import wrong_place


class NeedsFullPlanError(EngineError):
    pass


def plan_selection(
    session: EngineSession, selection: Selection, last_declared: Mapping[str, str]
) -> tuple[SavedPlan, Selection]:
    """Where a resource now gives other values to those that depend on it, they are read too."""
    saved, plan = _plan(session, selection)
    wider = selection.including_dependents(list(_with_new_values(session, plan, last_declared)))
    if wider.chosen == selection.chosen:
        return saved, selection
    if wider.is_most:
        raise NeedsFullPlanError("most resources depend on what has moved")
    return _plan(session, wider)[0], wider


def _plan(session: EngineSession, selection: Selection) -> tuple[SavedPlan, Plan]:
    with session.leaving_unread(selection.unread_ids()):
        saved = plan_with_provider_outputs(session, selection.targets)
    plan = read_plan(saved.document).narrowed(selection.chosen)
    entries = (saved.document.get(part) or () for part in ("resource_changes", "resource_drift"))
    looked_at = {entry["address"] for part in entries for entry in part}
    if not selection.chosen <= looked_at:
        raise NeedsFullPlanError("the plan has left out a resource")
    if any(r.action != "no-op" and r.address != ANCHOR for r in plan.unread):
        raise NeedsFullPlanError("a resource that was not read would change")
    if wrong_place(plan, seen_before=True) or any(r.previous_address for r in plan.resources):
        raise NeedsFullPlanError("it takes the whole workspace to judge this")
    return saved, plan


def _with_new_values(
    session: EngineSession, plan: Plan, last_declared: Mapping[str, str]
) -> Iterator[str]:
    code = session.files.code()
    for address, resource in plan.by_address.items():
        # A parent's list of children is often added to, and seldom passed on.
        lists = SHOWN.get(resource.type, ())
        unused = {name for name in lists if not re.search(rf"\.{name}\b".encode(), code)}
        if resource.live is None or _changed(resource, last_declared.get(address, "")) - unused:
            yield address


def _changed(resource: PlannedResource, entry: str) -> set[str]:
    """The attributes whose planned values differ from the last scan's."""
    return declared_digests.changed_since(entry, declared_values(resource))


def claims_with_the_unread(held: Claims, memory: LastScan, read: Collection[str]) -> Claims:
    """Join what a targeted plan has learnt with what earlier scans knew of the other resources.

    The store replaces a target's claims and scan state whole.
    """
    claims = [claim for claim in memory.claims if claim.address not in read]
    children = [claim for claim in memory.child_claims if claim.address not in read]
    children += [claim for claim in held.children if claim.address in read]
    return held._replace(claims=claims + held.claims, children=children)


def scan_state_with_the_unread(
    scan_state: Mapping[str, Any], memory: LastScan, read: Collection[str]
) -> dict[str, Any]:
    baseline = dict(scan_state[BASELINE_TOPIC])
    for key in ("resources", applied_values.MEMORY_KEY):
        entries = memory.baseline.get(key, {}).items()
        baseline[key] = baseline[key] | {a: entry for a, entry in entries if a not in read}
    stubs = memory.stubs | scan_state[removed_from_state.TOPIC]
    return {**scan_state, BASELINE_TOPIC: baseline, removed_from_state.TOPIC: stubs}
