"""Who declares a child, among the claims of every workspace and stack."""

from collections.abc import Iterable

from trueup.aws.children.keys import EVERY_KEY
from trueup.model.cloud_object import may_be_equal
from trueup.model.workspace import ChildClaim
from trueup.ownership.unapplied import agrees
from trueup.project import Project
from trueup.sources.properties import Declared
from trueup.sources.terraform.drift.candidates import Candidate, ChildQuery
from trueup.store import targets


class ChildClaimIndex:
    def __init__(self, claims: Iterable[ChildClaim]) -> None:
        self._claims: dict[tuple[str, str, str], list[ChildClaim]] = {}
        for claim in claims:
            self._claims.setdefault((claim.family, claim.parent, claim.key), []).append(claim)

    def of(self, query: ChildQuery, asker: tuple[str, str | None]) -> str | None:
        """Find the claim on a child.

        A claim by the asking resource itself, `(target, address)`, does not count.
        """
        found = (
            claim
            for family in query.families
            for parent in query.parents
            for key in (query.key, EVERY_KEY)
            for claim in self._claims.get((family, parent, key), ())
            if (claim.target, claim.address) != asker
            and agrees(claim, query.child)
            # An ARN names its account, and another account's code may declare a child on it.
            and (parent.startswith("arn:") or may_be_equal(claim.account, query.account))
        )
        claim = next(found, None)
        if claim is None:
            return None
        return claim.address if claim.target == asker[0] else f"{claim.address} in {claim.target}"


def parents_in(verdicts: Iterable[Candidate]) -> set[str]:
    return {parent for verdict in verdicts if verdict.unless for parent in verdict.unless.parents}


def declared_on(project: Project, parents: Iterable[str | None]) -> Declared:
    """The children that any code declares on these resources."""
    with project.store.read() as connection:
        claims = targets.children_of(connection, [parent for parent in parents if parent])
        return {(c.family, c.parent, c.key): f"{c.address} in {c.target}" for c in claims}
