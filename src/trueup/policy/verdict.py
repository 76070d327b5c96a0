"""Say whether reverting a change would make things better or worse.

Guards and automation call `verdict_on_revert` for each change that a fix would undo. It reads the
same assessment that graded the drift, so the two cannot disagree. BETTER needs evidence: whatever
no table and no policy document speaks for is UNKNOWN.
"""

from trueup.model.drift.assessment import Assessment, Direction, Stake, Verdict
from trueup.model.drift.finding import Change, Child, Risk
from trueup.policy.assess import assessment_of
from trueup.policy.builtin import is_cosmetic
from trueup.policy.edit import gravest

_AT_STAKE = {
    Risk.PUBLIC: Stake.ANY_PRINCIPAL,
    Risk.ACCESS: Stake.PRIVILEGE,
    Risk.DATA_LOSS: Stake.EXPIRY,
}


def verdict_on_revert(resource_type: str, change: Change, child: Child | None = None) -> Verdict:
    """From the live value to the intended one. For a child: removing it."""
    found = _assessment(resource_type, change, child)
    if found is None or (found.is_worse is None and not found.revert_stake):
        return _undirected(resource_type, change, child)
    if found.revert_stake or not found.is_worse or found.stake is Stake.POWER:
        return Verdict(Direction.WORSE, found.revert_stake or found.stake, found.is_guess)
    return Verdict(Direction.BETTER, found.stake, found.is_guess)


def _assessment(resource_type: str, change: Change, child: Child | None) -> Assessment | None:
    found = assessment_of(resource_type, change)
    if child is None or child.risk is None:
        return found
    # A family's risk says what adding the child does. Its value may still hold a protection.
    protects = found.revert_stake if found else None
    if stake := _AT_STAKE.get(child.risk):
        graver = gravest([stake, found.stake if found and found.is_worse else None])
        return Assessment(graver or stake, True, revert_stake=protects)
    return Assessment(protects, None, revert_stake=protects) if protects else None


def _undirected(resource_type: str, change: Change, child: Child | None) -> Verdict:
    is_harmless = child is None and is_cosmetic(resource_type, change)
    return Verdict(Direction.COSMETIC if is_harmless else Direction.UNKNOWN)
