"""Moved to `trueup.ownership.claims`."""

from trueup.ownership.claims import Claims, StateResource, claims_of, inline_claims

__all__ = ["Claims", "StateResource", "claims_of", "inline_claims"]
