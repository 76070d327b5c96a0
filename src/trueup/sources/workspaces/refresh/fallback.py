"""Scan a workspace that cannot be planned from its state, where that can still be reached.

The workspace stays `failed`. But its drift is found, and what it holds is known, so it no longer
keeps findings of other targets back.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import ChildClaim, Workspace
from trueup.ownership.claims import Claims
from trueup.sources.observation import Observation
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.planning.scan_state import ScanState
from trueup.sources.workspaces.reach import readable_code
from trueup.sources.workspaces.refresh.findings import Subject
from trueup.sources.workspaces.refresh.scan import StateScans, StateTarget
from trueup.sources.workspaces.state_finder import read_current
from trueup.store.estate import targets
from trueup.terraform.states import location
from trueup.terraform.states.backends import open_state

_FROM_ITS_STATE = (
    "Its state was scanned instead, which shows drift and resolves only what is attached"
)


class Fallback(NamedTuple):
    target: StateTarget
    held: Claims
    places: set[Place]
    former_name: str | None


def open_fallback(
    scan: ScanInputs, states: StateScans, scan_state: ScanState, workspace: Workspace
) -> Fallback | None:
    """None if its state is out of reach, empty, or another than its last scan saw."""
    name = workspace.target
    with scan.project.store.read() as connection:
        remembered = targets.load_scan_state(connection, name, location.TOPIC)
    try:
        known = location.load_states(workspace, remembered)
        stored = open_state(known.own, scan.cloud) if known else None
        fetch = partial(read_current, workspace, stored)
        opened = states.open(name, fetch())
        document = opened.document
        if not document.instances:
            return None
        last = scan_state.load(name, opened.plans({})[1], document.lineage)
        code = readable_code(workspace)
    except (TrueupError, OSError):
        return None  # the plan's own error says more
    states.keep(name, opened)
    subject = Subject(name, workspace.engine, last.inherited, True, workspace, code)
    held = as_claims_of(name, opened.all_claims(name), last.child_claims)
    target = StateTarget(subject, fetch, stored, opened.size)
    return Fallback(target, held, opened.places, last.former_name)


def as_claims_of(workspace: str, held: Claims, planned: Iterable[ChildClaim]) -> Claims:
    """A state's claims, with what the code declared at the last plan, inline or not yet applied."""
    parents = {c.address for c in held.claims} - {child.address for child in held.children}
    earlier = [claim for claim in planned if claim.unapplied or claim.address in parents]
    return held._replace(
        claims=[replace(claim, target=workspace) for claim in held.claims],
        children=[replace(claim, target=workspace) for claim in (*held.children, *earlier)],
    )


def still_failed(failed: Observation, from_state: Observation) -> Observation:
    """Join the plan's failure with what the state has shown."""
    seen = from_state.coverage
    said = [f"Its state could not be scanned either: {seen.reason}"]
    if seen.status is not CoverageStatus.FAILED:
        said = [_FROM_ITS_STATE, *filter(None, [seen.reason])]
    reason = f"{str(failed.coverage.reason).rstrip('.')}. {'; '.join(said)}"
    return replace(from_state, coverage=Coverage(seen.target, CoverageStatus.FAILED, reason))
