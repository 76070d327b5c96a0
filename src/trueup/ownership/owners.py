"""Ask who holds a cloud object or a child.

    save_claims(project, holdings, at)         # what each source has just read
    ownership = Ownership(project, holdings)
    ownership.holder_of(finding)               # a Verdict

The claims of the project's own targets come first. Only for what they do not hold does `Ownership`
search further: it asks each source's `OwnerFinder` what has been applied since it read, and reads
the states that lie beside the project's own. A search runs after the cloud has been read, so
whatever an apply has made is by then either in a state or under that state's lock.

`stored_object_claims` and `stored_child_claims` answer from the store alone, for callers that may
not reach the cloud, such as the gate.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Protocol, TypeVar

from trueup.aws.children.keys import claim_of
from trueup.aws.services import LISTINGS
from trueup.diff.masking_gate import mask_claim
from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Child, Finding
from trueup.model.estate.target import Place
from trueup.model.estate.workspace import ChildClaim, ChildQuery, Claim
from trueup.model.text import join_truncated
from trueup.ownership import found_states
from trueup.ownership.claims import Claims
from trueup.ownership.found_states import FoundStates, Listing
from trueup.ownership.index import ChildClaimIndex, ClaimIndex
from trueup.ownership.unread import UnreadOwner
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import found_states as stored_states
from trueup.store.estate import ownership as stored_claims
from trueup.store.estate import targets
from trueup.store.triage import suppressions

AnyClaim = TypeVar("AnyClaim", Claim, ChildClaim)


@dataclass(frozen=True, slots=True)
class Search:
    """What one look for owners found, beyond the claims in the store."""

    claims: Sequence[Claim] = ()
    children: Sequence[ChildClaim] = ()
    unread: Sequence[UnreadOwner] = ()
    unsearched: Sequence[str] = ()  # each names a place, and why it could not be read

    @staticmethod
    def joined(searches: Iterable["Search"]) -> "Search":
        parts = list(searches)
        return Search(
            [claim for part in parts for claim in part.claims],
            [child for part in parts for child in part.children],
            [owner for part in parts for owner in part.unread],
            [place for part in parts for place in part.unsearched],
        )


class OwnerFinder(Protocol):
    """One source's part of a search."""

    def latest(self, account: str | None, region: str | None) -> Search:
        """What its targets hold now in one place, those that the scan leaves out too."""

    def other_states(self) -> tuple[Sequence[Listing], Collection[str]]:
        """The containers that hold other states, and the URLs of the source's own among them."""
        return (), ()

    def backends(self) -> Collection[tuple[str, str]]:
        """The type and name of each bucket and table that its states and their locks are in."""
        return ()


@dataclass(frozen=True, slots=True)
class Holdings:
    """What one source has read of who holds what. Targets that it lacks keep their last claims."""

    claims: Mapping[str, Claims] = field(default_factory=dict)  # by target
    unread: Sequence[UnreadOwner] = ()
    gone: Collection[str] = ()  # targets that no longer exist
    renamed: Mapping[str, str] = field(default_factory=dict)  # each target's earlier name
    stack_places: Collection[Place] = ()  # where stacks were looked for
    finder: OwnerFinder | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    holder: Claim | ChildClaim | None
    unread: Sequence[UnreadOwner]  # those that may hold it, and could not say
    unsearched: Sequence[str]


def save_claims(project: Project, holdings: Iterable[Holdings], at: datetime) -> None:
    """Store what a scan that began `at` has read, unless a later scan has already finished."""
    latest: dict[str, Claims] = {}
    for read in holdings:
        for name, former in read.renamed.items():
            with project.store.write() as connection:
                _rename(connection, former, name, at)
        latest |= {**dict.fromkeys(read.gone, Claims([], [])), **read.claims}
    for target, held in latest.items():
        with project.store.write() as connection:
            known = targets.known(connection, [target]).get(target)
            if known is None or known.scanned_at <= at:
                claims = [mask_claim(claim) for claim in held.claims]
                targets.replace_claims(connection, target, claims, held.children)
                if held.lineage:
                    targets.save_lineage(connection, target, held.lineage)


def _rename(connection: Connection, old: str, new: str, at: datetime) -> None:
    """The state has a new name, so its findings, exceptions and scan state get it too."""
    moved = [replace(finding, workspace=new) for finding in findings.of_target(connection, old)]
    findings.save(connection, moved, at)
    claims = targets.claims_of(connection, old)
    addresses = {claim.address for claim in claims} | set(map(resource_of, moved))
    suppressions.move_exceptions(connection, {(old, a): (new, a) for a in addresses})
    targets.hand_over(connection, old, new)


def stored_object_claims(connection: Connection, names: Collection[str]) -> ClaimIndex:
    """The claims on the resources with these ids or ARNs, by targets and by found states."""
    found = stored_states.claims_named(connection, names)
    return ClaimIndex([*stored_claims.claims_named(connection, names), *found])


def stored_child_claims(connection: Connection, parents: Collection[str]) -> list[ChildClaim]:
    """The claims on these parents' children, by targets and by found states."""
    return stored_states.all_children_of(connection, parents)


def child_query(child: Child, account: str | None, region: str | None) -> ChildQuery:
    parent, key = claim_of(child)
    return ChildQuery((child.family,), (parent, child.parent), key, account, region, child)


def _counting(connection: Connection, claims: Iterable[AnyClaim], urls: Set[str]) -> list[AnyClaim]:
    """The claims by these found states, apart from old copies of a target's own state."""
    found = [claim for claim in claims if claim.target in urls]
    copies = stored_states.copies_of_targets(connection, {claim.target for claim in found})
    return [claim for claim in found if claim.target not in copies]


class Ownership:
    """Who holds what, for one scan or one guard. Each place is searched at most once."""

    def __init__(self, project: Project, holdings: Sequence[Holdings]) -> None:
        self._project = project
        self._finders = [read.finder for read in holdings if read.finder]
        self._unread = [owner for read in holdings for owner in read.unread]
        self._searches: dict[tuple[str | None, str | None], Search] = {}
        self.stack_places = {place for read in holdings for place in read.stack_places}

    @property
    def unread(self) -> Sequence[UnreadOwner]:
        """The targets that their sources could not read."""
        return self._unread

    @cached_property
    def backends(self) -> set[tuple[str, str]]:
        """What must exist before the first apply, and so is seldom in a state."""
        return {backend for finder in self._finders for backend in finder.backends()}

    def own_child_claims(self, parents: Collection[str]) -> ChildClaimIndex:
        if not parents:
            return ChildClaimIndex(())
        with self._project.store.read() as connection:
            return ChildClaimIndex(targets.children_of(connection, parents))

    def found_child_claims(self, parents: Collection[str]) -> list[ChildClaim]:
        """The claims by other states on these parents' children."""
        urls = self._found.urls
        with self._project.store.read() as connection:
            return _counting(
                connection, stored_states.children_of(connection, parents if urls else ()), urls
            )

    def found_claims(self, names: Collection[str]) -> list[Claim]:
        """The claims by other states on the resources with these ids or ARNs."""
        urls = self._found.urls
        with self._project.store.read() as connection:
            return _counting(
                connection, stored_states.claims_named(connection, names if urls else ()), urls
            )

    def latest(self, account: str | None, region: str | None) -> Search:
        """Look again, for something new that no stored claim holds."""
        if (account, region) not in self._searches:
            search = Search.joined(finder.latest(account, region) for finder in self._finders)
            unread = (*search.unread, *self._found.applying)
            here = [owner for owner in unread if owner.may_use(account, region)]
            self._searches[account, region] = replace(search, unread=here)
        return self._searches[account, region]

    def holder_of(self, finding: Finding) -> Verdict:
        """Search everything in reach for the holder of an attached child or a stray resource."""
        listing = LISTINGS.get(finding.resource_type)
        region = None if listing and listing.is_global else finding.region
        latest = self.latest(finding.account, region)
        unread = [*self._unread, *latest.unread]
        holder: Claim | ChildClaim | None
        if finding.child:
            query = child_query(finding.child, finding.account, finding.region)
            children = self.own_child_claims(query.parents)
            children.add([*latest.children, *self.found_child_claims(query.parents)])
            holder = children.holder(query, (finding.workspace, finding.address))
            unread = [owner for owner in unread if owner.may_declare(finding)]
        else:
            names = [name for name in (finding.resource_id, finding.arn) if name]
            with self._project.store.read() as connection:
                claims = ClaimIndex(stored_claims.claims_named(connection, names))
            claims.add([*latest.claims, *self.found_claims(names)])
            holder = claims.of(finding.resource_type, names, finding.account, region)
            unread = [owner for owner in unread if owner.may_use(finding.account, region)]
        return Verdict(holder, unread, [*latest.unsearched, *self._found.unsearched])

    def with_search_noted(self, finding: Finding) -> Finding:
        """Say on a finding that nothing holds where else was searched, and where not."""
        searches = (s for place, s in self._searches.items() if place[0] == finding.account)
        places = [place for search in searches for place in search.unsearched]
        unsearched = list(dict.fromkeys([*self._found.unsearched, *places]))
        said = [finding.note]
        if self._found.searched:
            said.append(f"Also searched: {join_truncated(self._found.searched)}.")
        if unsearched:
            said.append(
                f"Other code may own it, since this was not searched: {join_truncated(unsearched)}."
            )
        return replace(finding, note=" ".join(filter(None, said)) or None)

    @cached_property
    def _found(self) -> FoundStates:
        listings: list[Listing] = []
        own: set[str] = set()
        for finder in self._finders:
            listed, urls = finder.other_states()
            listings += listed
            own.update(urls)
        return found_states.refresh(self._project, listings, own)
