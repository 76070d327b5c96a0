"""The use cases of tag remediation that more than one front offers."""

from trueup.model.access import Principal, UserAction
from trueup.model.estate.tags import plain_arn
from trueup.tags.ledger.ledger import Ledger
from trueup.triage.inputs import checked_name, checked_reason


def release_quarantine(ledger: Ledger, caller: Principal, arn: str, reason: str) -> bool:
    """Let a resource out of quarantine. Returns False if it was not held."""
    caller.require(UserAction.RELEASE_QUARANTINE)
    arn = plain_arn(checked_name(arn, "the ARN"))
    return ledger.release(arn, caller.name, checked_reason(reason))
