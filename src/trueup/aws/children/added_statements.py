"""Whether a service has added its own statement to a policy that code declares.

The next apply removes that statement, so the difference is real. But a revert would cut off the
service, and the right fix is to adopt the statement.
"""

from typing import Any

from trueup.aws.services import FAMILIES
from trueup.aws.values import statements_of
from trueup.model.drift.finding import Child, Finding


def makers_of_statements(finding: Finding) -> list[str]:
    """The makers whose statement is live, and is not in the code."""
    return list(
        dict.fromkeys(
            addition.maker
            for change in finding.changes
            if change.attribute == "policy"
            for family in FAMILIES.values()
            if family.access_name == "policy"
            for addition in family.additions
            if addition.has_sign(_as_policy(change.live))
            and not addition.has_sign(_as_policy(change.declared))
        )
    )


def _as_policy(value: Any) -> Child:
    """A change holds a whole policy, or one statement of it."""
    return Child("", "", "", "policy", {"Statement": statements_of(value) or [value]}, "")
