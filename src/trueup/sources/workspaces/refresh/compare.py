"""Compare what a state records with what its provider has read, where there is no code to ask.

`compare_state` runs the comparison of a plan, with the state standing in for the code. It adds what
that lacks: a guess at which children a parent declares inline, and a memory of the drift that a
refresh has since copied into the state.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from trueup.aws.children.keys import MIRRORED, SHOWN, live_children
from trueup.aws.services import FAMILIES
from trueup.diff.compare import Difference, is_restored
from trueup.diff.normalise import canonical, same
from trueup.model.drift.change_kinds import deployment_of
from trueup.model.drift.finding import ON_VALUES, Change, Child, Finding, Kind
from trueup.model.drift.scan import Dropped
from trueup.model.estate.workspace import ChildClaim
from trueup.model.paths import names_in, split_path, value_at
from trueup.ownership.index import ChildClaimIndex
from trueup.ownership.owners import child_query
from trueup.policy.harm import is_function_code
from trueup.providers import provider_of
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift import declared_digests, resources
from trueup.sources.workspaces.drift.attached import attached
from trueup.sources.workspaces.drift.declared_digests import EXACT
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.resources import ClassifiedPlan
from trueup.terraform.plan.document import PlannedResource
from trueup.terraform.plan.sides import shaped

_ABSORBED = (
    "The state now has this value too, through a refresh or an apply. Only the code can say which. "
    "If it was meant, `trueup forget` with this finding's id closes it."
)
_DEPLOYED = "a new image from the same repository, as a pipeline deploys it"
_MANY_TAGGED = 10
_SAME_TAG = "same-tag"
_MAY_BE_IGNORED = (
    "{} more resources of this state have gained the tag {}. If the provider's `ignore_tags` names "
    "it, set TF_AWS_IGNORE_TAGS_KEYS for the scan."
)

FindClaims = Callable[[set[str]], Iterable[ChildClaim]]  # on these parents, by any other target


def inline_mirrors(evidence: WorkspaceEvidence, own: Sequence[ChildClaim]) -> dict[str, set[str]]:
    """By address, the attributes with children that a parent seems to set itself.

    These are the ones whose children are read from AWS, and those of other providers.
    """
    with_standalones = {(claim.family, claim.parent) for claim in own}
    families = {claim.family for claim in own}
    inline = defaultdict(set)
    for address, resource in evidence.plan.by_address.items():
        reported = {f.child.family for f in evidence.earlier.get(address, ()) if f.child}
        recorded = resource.recorded or {}
        for name, family in MIRRORED.get(resource.type, {}).items():
            parent = FAMILIES[family].parent_name(resource.id or "", resource.arn)
            guess = FAMILIES[family].is_set_inline(recorded) and bool(canonical(recorded.get(name)))
            is_its_own = (family, parent) not in with_standalones and family not in reported
            if is_its_own and _is_set(evidence, resource, name, guess):
                inline[address].add(name)
        for mirror in provider_of(resource.type).mirrors:
            is_its_own = mirror.parent == resource.type and mirror.child not in families | reported
            if is_its_own and recorded.get(mirror.attribute):
                inline[address].add(mirror.attribute)
    return dict(inline)


def compare_state(
    evidence: WorkspaceEvidence, own: Sequence[ChildClaim], find_claims: FindClaims
) -> ClassifiedPlan:
    """`own` are the children that the state's standalone resources declare.

    The result's `baseline` is what `evidence.baseline` should be at the next scan.
    """
    evidence = replace(evidence, inline=_with_inline_children(evidence, own, find_claims))
    classified = resources.compute_findings(evidence, remember=False)
    by_address = defaultdict(list)
    for candidate in classified.verdicts:
        by_address[candidate.about.address].append(candidate)
    candidates: list[Candidate] = []
    for address, resource in evidence.plan.by_address.items():
        history = _History(evidence, resource)
        found = history.corrected(by_address[address])
        candidates += _with_deployments_as_routine(found)
        if entry := history.next_entry(found):
            classified.baseline[address] = entry
    classified.verdicts, folded = _without_repeated_tags(evidence, candidates)
    classified.dropped += folded
    return classified


def _is_set(evidence: WorkspaceEvidence, resource: PlannedResource, name: str, guess: bool) -> bool:
    """A workspace that cannot be planned may still have code that says."""
    block = evidence.block(resource)
    return guess if block is None or name in block.nullable else name in block.lines


def _with_inline_children(
    evidence: WorkspaceEvidence, own: Sequence[ChildClaim], find_claims: FindClaims
) -> dict[str, set[str]]:
    """A child in a parent's state is inline, an echo of a standalone resource, or absorbed.

    Inline blocks and standalone resources undo each other, so beside a standalone one it is drift.
    """
    parents = [r for r in evidence.plan.by_address.values() if r.type in SHOWN and r.live]
    own_claims = ChildClaimIndex(own)
    inline = {address: set(names) for address, names in (evidence.inline or {}).items()}
    undecided = []
    for resource in parents:
        recorded = live_children(resource.type, resource.recorded or {})
        live = live_children(resource.type, resource.live or {})
        is_own = partial(_is_claimed, own_claims, resource)
        with_standalones = {child.attribute for child in (*recorded, *live) if is_own(child)}
        reported = _reported_children(evidence.earlier.get(resource.address, ()))
        for name in SHOWN[resource.type].keys() - with_standalones:
            held = [c for c in recorded if c.attribute == name and c.key not in reported]
            undecided.append((resource, name, held, {child.key for child in live}))
    others = ChildClaimIndex(find_claims({c.parent for _, _, held, _ in undecided for c in held}))
    for resource, name, held, live_keys in undecided:
        unclaimed = [child for child in held if not _is_claimed(others, resource, child)]
        if len(unclaimed) < len(held):  # so one that has gone may have been another state's too
            unclaimed = [child for child in unclaimed if child.key in live_keys]
        # A default group, table or ACL is taken over with all of its children.
        guess = bool(unclaimed) or (resource.type.startswith("aws_default_") and not held)
        if _is_set(evidence, resource, name, guess):
            inline.setdefault(resource.address, set()).add(name)
    return inline


def _is_claimed(claims: ChildClaimIndex, parent: PlannedResource, child: Child) -> bool:
    return claims.holder(child_query(child, parent.account, parent.region)) is not None


def _reported_children(earlier: Iterable[Finding]) -> set[str]:
    return {finding.child.key for finding in earlier if finding.child}


class _History:
    """One resource's earlier findings, and the digests of its values from before they began."""

    def __init__(self, evidence: WorkspaceEvidence, resource: PlannedResource) -> None:
        self._evidence = evidence
        self._resource = resource
        self._earlier = evidence.earlier.get(resource.address, ())
        self._before = declared_digests.digests(evidence.baseline.get(resource.address, ""))

    def corrected(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        if not (self._resource.live and (self._earlier or self._before)):
            return list(candidates)
        live = shaped(self._resource, self._resource.live)
        found = [
            self._as_first_reported(candidate)
            for candidate in candidates
            if not (
                candidate.kind in ON_VALUES
                and candidate.change
                and self._is_as_before(live, candidate.change)
            )
        ]
        for finding in (f for f in self._earlier if f.kind in ON_VALUES):
            for old in finding.changes:
                if self._is_absorbed(old) and not any(is_about(c, old) for c in found):
                    found.append(self._carried(finding, old))
        return self._with_reported_children(found)

    def next_entry(self, found: Sequence[Candidate]) -> str:
        """Empty once the cloud and the state both have what they had before the drift."""
        recorded = shaped(self._resource, self._resource.recorded) if found or self._before else {}
        live = shaped(self._resource, self._resource.live) if recorded else {}
        drifted = {c.change.attribute for c in found if c.change and c.kind in ON_VALUES}
        kept: dict[str, str] = {}
        for name in drifted | {word.removesuffix(EXACT) for word in self._before}:
            in_state = _digests(name, recorded.get(name))
            before = {word: self._before.get(word, short) for word, short in in_state.items()}
            in_cloud = _digests(name, live.get(name))
            is_back_early = any(in_cloud[word] == before[word] != in_state[word] for word in before)
            if name in drifted or is_back_early:
                kept |= before
        return " ".join(f"{word}={short}" for word, short in sorted(kept.items()))

    def _is_as_before(self, values: Mapping[str, object], change: Change) -> bool:
        name = change.attribute
        is_of_order = not change.masked and same(change.recorded, change.live)
        word = name + EXACT if is_of_order else name
        return self._before.get(word) == _digests(name, values.get(name))[word]

    def _is_absorbed(self, old: Change) -> bool:
        """Whether the state has moved since the change, and the cloud is not known to be back."""
        recorded, live = (
            shaped(self._resource, side) for side in (self._resource.recorded, self._resource.live)
        )
        is_settled = self._is_as_before(live, old) or is_restored(live, old)
        return not (is_settled or self._is_as_before(recorded, old))

    def _as_first_reported(self, candidate: Candidate) -> Candidate:
        """A value that has drifted again is held against the one from before its first drift."""
        change = candidate.change
        if change is None or change.element or change.masked:
            return candidate
        for old in (old for f in self._earlier if f.kind in ON_VALUES for old in f.changes):
            if old.path == change.path and not old.element and self._is_absorbed(old):
                return self._carried_to(candidate.kind, old, candidate.note)
        return candidate

    def _carried(self, finding: Finding, old: Change) -> Candidate:
        """A secret, an element or a part of a document stays as it was last seen."""
        steps = split_path(old.path)
        live = shaped(self._resource, self._resource.live)
        in_a_document = any(isinstance(value_at(live, steps[:n]), str) for n in range(len(steps)))
        if old.masked or old.element or in_a_document or same(value_at(live, steps), old.live):
            about = self._evidence.about(self._resource, old.attribute)
            return Candidate(about, finding.kind, old, note=_ABSORBED)
        return self._carried_to(finding.kind, old, _ABSORBED)

    def _carried_to(self, kind: Kind, old: Change, note: str | None) -> Candidate:
        resource = self._resource
        steps = split_path(old.path)
        value = value_at(shaped(resource, resource.live), steps)
        was = old.declared if old.planned else old.recorded
        difference = Difference(steps, None, was, value, names=names_in(old.path))
        change = self._evidence.change(resource, difference, planned=False, ignored=old.ignored)
        return Candidate(self._evidence.about(resource, old.attribute), kind, change, note=note)

    def _with_reported_children(self, found: list[Candidate]) -> list[Candidate]:
        """A child stays `attached`, with its id and decisions, if its siblings turn out inline."""
        resource = self._resource
        keys = _reported_children(self._earlier) - {c.child.key for c in found if c.child}
        kept = [c for c in found if c.child or not (c.unless and c.unless.key in keys)]
        return kept + [
            attached(self._evidence, resource, child)
            for child in live_children(resource.type, resource.live or {})
            if child.key in keys and self._evidence.sets(resource, (child.attribute,))
        ]


def is_about(candidate: Candidate, old: Change) -> bool:
    """Whether it is about the same attribute, or the same element of it."""
    change = candidate.change
    if change is None or change.path != old.path or change.element != old.element:
        return False
    is_the_element = same(change.live, old.live) and (
        old.live or same(change.recorded, old.recorded)
    )
    return bool(is_the_element) or not old.element


def _digests(name: str, value: object) -> dict[str, str]:
    """An attribute's words in an entry, which has the form of a workspace's baseline."""
    plain = declared_digests.digest(value if canonical(value) else None)
    return {name: plain or "empty", name + EXACT: declared_digests.exact_digest(value) or "empty"}


def _with_deployments_as_routine(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Code that a pipeline deploys to nearly always ignores the image. No state can show that."""
    has_new_image = any(deployment_of(c.change) for c in candidates if c.change)
    for candidate in candidates:
        change = candidate.change
        deployment = deployment_of(change) if change and candidate.kind is Kind.CHANGED else None
        if change and deployment and deployment.is_plain and not change.routine:
            yield replace(candidate, change=replace(change, routine=_DEPLOYED))
        elif not (has_new_image and change and is_function_code(change)):  # the image's digest
            yield candidate


def _without_repeated_tags(
    evidence: WorkspaceEvidence, candidates: Sequence[Candidate]
) -> tuple[list[Candidate], list[Dropped]]:
    """Report once a tag that many resources have gained. `ignore_tags` keeps one out of a state."""
    gained = defaultdict(list)
    for position, candidate in enumerate(candidates):
        change = candidate.change
        if change and change.attribute == "tags" and change.recorded is None:
            gained[change.path].append(position)
    kept = dict(enumerate(candidates))
    dropped = []
    for path, positions in gained.items():
        if len(positions) < _MANY_TAGGED:
            continue
        first = candidates[positions[0]]
        for position in positions[1:]:
            address = str(candidates[position].about.address)
            if not any(
                c.path == path for f in evidence.earlier.get(address, ()) for c in f.changes
            ):
                del kept[position]
                why = f"many resources have gained it; it is reported on {first.about.address}"
                dropped.append(Dropped(evidence.target, address, path, _SAME_TAG, why))
        note = _MAY_BE_IGNORED.format(len(positions) - 1, names_in(path)[-1])
        kept[positions[0]] = replace(first, note=note)
    return list(kept.values()), dropped
