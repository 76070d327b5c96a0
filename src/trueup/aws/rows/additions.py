"""A child that AWS, a provider or a controller adds by itself, and that something depends on.

A family lists these in `additions`. A name proves nothing, since anyone can choose it. A child is
taken for the maker's only if it grants no more than the maker's own does (`has_shape`), and
something that makes the maker add it is declared in code (`declared_by`) or is live (`is_in_use`).
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from trueup.aws.expressions import pick
from trueup.aws.values import accounts_in, statements_of
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child

if TYPE_CHECKING:
    from trueup.aws.rows.children import ReadApi, Values


@dataclass(frozen=True, slots=True)
class Addition:
    name: str  # stored, as part of the claims that `declared_by` gives
    maker: str  # follows "added by"
    has_shape: Callable[[Child], bool]
    # True where the child is likely the maker's, or holds a part that is, even with no evidence.
    has_sign: Callable[[Child], bool] = lambda _: False
    # By Terraform type: from a resource's attributes, the subjects on which it has one added.
    declared_by: Mapping[str, Callable[["Values"], Iterable[str | None]]] = field(
        default_factory=dict
    )
    subject: Callable[[Child], str] = lambda child: child.parent
    is_in_use: Callable[["ReadApi", Child], bool] = lambda *_: False
    actions: tuple[str, ...] = ()  # the IAM actions of `is_in_use`

    def claimed_as(self, subject: str) -> str:
        """The parent's name in a claim that covers this addition and no other child."""
        return f"{subject} {self.name}"


def sign_of(maker: str, when: str) -> Addition:
    """For a maker that leaves no evidence: the child is reported, and its revert is stopped."""
    return Addition(
        maker,
        maker,
        has_shape=lambda _: False,
        has_sign=lambda child: bool(pick(when, {"parent": child.parent, "child": child.value})),
    )


@dataclass(frozen=True, slots=True)
class Origin:
    maker: str
    is_proven: bool  # if not, only a name points to the maker


@dataclass(frozen=True, slots=True)
class ServiceStatement:
    """The statements that a service writes into a resource's policy, to let itself in."""

    sid: str  # a regular expression
    principal: str
    actions: str  # with spaces between them

    def is_all_of(self, child: Child) -> bool:
        statements = statements_of(child.value)
        return bool(statements) and all(map(self._fits, statements))

    def is_part_of(self, child: Child) -> bool:
        return any(map(self._fits, statements_of(child.value)))

    def _fits(self, statement: "Values") -> bool:
        principal = statement.get("Principal")
        actions = {str(action).lower() for action in as_list(statement.get("Action"))}
        return (
            bool(re.fullmatch(self.sid, str(statement.get("Sid"))))
            and isinstance(principal, dict)
            and list(principal) == ["Service"]
            and as_list(principal["Service"]) == [self.principal]
            and "NotAction" not in statement
            and actions <= set(self.actions.lower().split())
        )


def claim_subject(child: Child) -> str:
    """A subject that names the accounts a policy lets in, so that only theirs declare it."""
    return " ".join((child.parent, *sorted(accounts_in(child.value))))


def claim_subjects(parent: str | None, arn: str | None) -> list[str]:
    """The subjects that `claim_subject` gives for a policy of this ARN's account, or of none."""
    if not parent:
        return []
    return [parent, *(f"{parent} {account}" for account in accounts_in(arn))]
