"""Join what a targeted plan has learnt with what earlier scans knew of the other resources.

The store replaces a target's claims and scan state whole.
"""

from collections.abc import Collection, Mapping
from typing import Any

from trueup.ownership.claims import Claims
from trueup.sources.workspaces.drift import applied_values
from trueup.sources.workspaces.planning import removed_from_state
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC, LastScan


def claims_with_the_unread(held: Claims, memory: LastScan, read: Collection[str]) -> Claims:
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
