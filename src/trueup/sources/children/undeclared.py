"""`with_findings` turns a target's candidates into findings, by asking who holds each child."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import take_snapshots
from trueup.aws.client import AwsError
from trueup.aws.services import FAMILIES
from trueup.model.drift.finding import Child, Finding
from trueup.model.drift.scan import Coverage, Dropped
from trueup.model.estate.workspace import ChildQuery
from trueup.model.text import counted
from trueup.ownership.index import ChildClaimIndex, is_in_place
from trueup.ownership.owners import Ownership
from trueup.ownership.signs import signs_in_tags, tags_of
from trueup.ownership.unread import UnreadOwner
from trueup.sources.children.candidates import BUILT_IN, Unchecked
from trueup.sources.children.parents import Candidate, assemble, parents_in
from trueup.sources.observation import Observation
from trueup.sources.properties import Declared

_RULES = "security_group_rule"


def with_findings(
    observation: Observation,
    candidates: Sequence[Candidate],
    earlier: Iterable[Finding],
    unchecked: Sequence[Unchecked],
    ownership: Ownership,
    reader: ChildReader,
) -> Observation:
    """A new child that an unread owner may declare is withheld, and the coverage says so."""
    reported = {_identity(finding, finding.child) for finding in earlier if finding.child}

    def is_new(about: Finding, child: Child | None) -> bool:
        return child is not None and _identity(about, child) not in reported

    parents = parents_in(candidates)
    claims = ownership.own_child_claims(parents)
    if _unheld(candidates, claims):
        claims.add(ownership.found_child_claims(parents))
    candidates, made_by_aws = _with_origins(candidates, claims, reader)
    unread = list(ownership.unread)
    new = (c.about for c in _unheld(candidates, claims) if is_new(c.about, c.child))
    for place in {(about.account, about.region) for about in new}:
        latest = ownership.latest(*place)
        claims.add(latest.children)
        unread += latest.unread
    found, dropped = assemble(candidates, claims.of)
    withheld = _possible_declarers([f for f in found if is_new(f, f.child)], unread)
    shown = [_with_search(f, ownership) for f in found if f.id not in withheld]
    coverage = _with_withheld(observation.coverage, list(withheld.values()))
    for entry in reversed(unchecked):
        coverage = coverage.lacking(entry.reason, entry.gaps)
    proof = observation.proof
    return replace(
        observation,
        coverage=coverage,
        findings=[*observation.findings, *_with_tags_as_signs(shown, reader)],
        dropped=[*observation.dropped, *made_by_aws, *dropped],
        proof=replace(proof, gaps=[*proof.gaps, *(entry.hides for entry in unchecked)]),
    )


def declared_on(
    ownership: Ownership, parents: Iterable[str | None], account: str | None, region: str | None
) -> Declared:
    """The children that any state or stack holds on these resources, which are in one place."""
    names = [parent for parent in parents if parent]
    if not names:
        return {}
    claims = [*ownership.found_child_claims(names), *ownership.own_child_claims(names)]
    return {
        (claim.family, claim.parent, claim.key): f"{claim.address} in {claim.target}"
        for claim in claims
        if not claim.unapplied and is_in_place(claim, account, region)
    }


def _identity(parent: Finding, child: Child) -> tuple[str | None, ...]:
    return parent.account, parent.region, parent.resource_id, child.family, child.key


def _unheld(candidates: Iterable[Candidate], claims: ChildClaimIndex) -> list[Candidate]:
    """Only in AWS can a state beside the project's be matched with a child."""
    return [
        candidate
        for candidate in candidates
        if (query := candidate.unless)
        and candidate.about.resource_type.startswith("aws_")
        and not _is_held(candidate, query, claims)
    ]


def _is_held(candidate: Candidate, query: ChildQuery, claims: ChildClaimIndex) -> bool:
    return claims.holder(query, (candidate.about.workspace, candidate.about.address)) is not None


def _with_origins(
    candidates: Sequence[Candidate], claims: ChildClaimIndex, reader: ChildReader
) -> tuple[list[Candidate], list[Dropped]]:
    """Drop the children that AWS or a controller is proven to have added, and mark the likely."""
    kept = []
    dropped = []
    for candidate in candidates:
        about = candidate.about
        query = candidate.unless
        origin = None
        if query and query.child and not _is_held(candidate, query, claims):
            origin = reader.origin_of(query.child, about.account, about.region)
        if origin is None or candidate.child is None:
            kept.append(candidate)
        elif origin.is_proven:
            place = (about.workspace, about.address or "", candidate.child.family)
            dropped.append(Dropped(*place, BUILT_IN, f"added by {origin.maker}"))
        else:
            sign = f"its likeness to what {origin.maker} adds"
            kept.append(replace(candidate, about=replace(about, signs=(sign,))))
    return kept, dropped


def _possible_declarers(
    found: Sequence[Finding], unread: Sequence[UnreadOwner]
) -> dict[str, UnreadOwner]:
    """For each attached child that an unread owner may declare, the first such owner."""
    declarers = {}
    for finding in found:
        if owner := next((owner for owner in unread if owner.may_declare(finding)), None):
            declarers[finding.id] = owner
    return declarers


def _with_withheld(coverage: Coverage, owners: Sequence[UnreadOwner]) -> Coverage:
    for owner in dict.fromkeys(owners):
        items = counted(owners.count(owner), "attached item")
        reason = f"{items} could not be judged, because {owner.reason} and it may declare them"
        coverage = coverage.lacking(reason, owner.gaps)
    return replace(
        coverage,
        is_waiting=coverage.is_waiting or any(owner.is_applying for owner in owners),
        unread_owners=frozenset(owner.target for owner in owners),
    )


def _with_search(finding: Finding, ownership: Ownership) -> Finding:
    if not (finding.child and finding.resource_type.startswith("aws_")):
        return finding
    return ownership.with_search_noted(finding)


def _with_tags_as_signs(found: Sequence[Finding], reader: ChildReader) -> list[Finding]:
    """One call gives the tags of all of a region's rules. A revert reads other children's."""
    signed = []
    for finding in found:
        if finding.child and finding.child.family == _RULES:
            finding = replace(finding, signs=(*finding.signs, *signs_on_child(finding, reader)))
        signed.append(finding)
    return signed


def signs_on_child(finding: Finding, reader: ChildReader) -> list[str]:
    """Read an attached child's own tags. If they cannot be read, they give no sign."""
    if finding.child and finding.account and finding.child.family in FAMILIES:
        with suppress(AwsError):
            alike = take_snapshots(reader, finding.child, finding.account, finding.region)
            return [sign for one in alike for sign in signs_in_tags(tags_of(one.child.value))]
    return []
