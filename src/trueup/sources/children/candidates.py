"""A source calls `read_by_place` for its parents, then gets candidates and gaps from the result."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from trueup.aws.children.reads import ChildReader, ChildReadResult, ParentsWithChild
from trueup.aws.rows.children import ChildFamily
from trueup.diff.compare import Difference
from trueup.diff.mask import mask_text
from trueup.diff.normalise import as_list, document
from trueup.diff.summary import statement_label
from trueup.model.drift.finding import Change, Child, Finding, Kind
from trueup.model.drift.scan import NOT_MENDABLE, Dropped, Gap
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.text import join_truncated, truncate
from trueup.ownership.index import is_in_place
from trueup.ownership.owners import child_query
from trueup.sources.children.parents import Candidate

NO_PLAN_REMOVES_IT = "No code declares this, so no plan will remove it."
BUILT_IN = "built-in"
_LONGEST_LABEL = 240
_LET_IT_READ = "Allow the read (`trueup guardrails iam` prints the policy), and scan again."


class Unchecked(NamedTuple):
    """A part of one target that was not checked."""

    reason: str
    hides: Callable[[Finding], bool]  # the earlier findings that it leaves in doubt
    gaps: tuple[Gap, ...]  # what the user can do about it, if anything
    is_lasting: bool = False  # the endpoint lacks the call, so planning again would not help


def read_by_place(
    reader: ChildReader,
    parents: Iterable[Claim],
    declared: Iterable[ChildClaim],
    is_wanted: Callable[[Claim, ChildFamily], bool],
    seen: ParentsWithChild,
) -> ChildReadResult:
    """Read what hangs on the parents. Only an applied claim in its own place excuses a child."""
    applied = [claim for claim in declared if claim.unapplied is None]
    by_place = defaultdict(list)
    for parent in parents:
        by_place[parent.account, parent.region].append(parent)
    whole = ChildReadResult()
    for place, here in by_place.items():
        claims = (claim for claim in applied if is_in_place(claim, *place))
        read = reader.read(here, claims, is_wanted, seen)
        whole.found += read.found
        whole.built_in += read.built_in
        for joined, part in ((whole.unread, read.unread), (whole.unserved, read.unserved)):
            for family, reasons in part.items():
                joined[family] |= reasons
    return whole


def attached_to(
    about: Finding, child: Child, masked: Callable[[Difference], Change], note: str
) -> Candidate:
    names = (child.attribute,)
    difference = Difference(names, None, None, child.value, element=True, names=names)
    change = replace(masked(difference), planned=False)
    policy = document(change.live.get("policy") if isinstance(change.live, dict) else change.live)
    statements = as_list(policy.get("Statement")) if isinstance(policy, dict) else []
    grants = join_truncated((statement_label(s) for s in statements if "Effect" in s), 2)
    label = f"{child.label}: {grants}" if grants else child.label
    if child.risk:
        label = truncate(_without_masked(label, child.value, change.live), _LONGEST_LABEL)
    # A change leaves out what is empty or false, which a call that puts the child back may need.
    value = child.value if child.risk and not change.masked else change.live
    return Candidate(
        about,
        Kind.ATTACHED,
        change,
        summary=f"{label}; no code declares this",
        note=note,
        child=replace(child, value=value, label=label),
        unless=child_query(child, about.account, about.region),
    )


def _without_masked(label: str, value: object, shown: object) -> str:
    """A label quotes the child's fields, and must not show one that its change hides."""
    if isinstance(value, dict) and isinstance(shown, dict):
        for name, text in value.items():
            if isinstance(text, str) and text and shown.get(name, text) != text:
                label = label.replace(text, str(shown[name]))
    return mask_text(label)


def unchecked_in(read: ChildReadResult) -> list[Unchecked]:
    """One for each family that could not be read. It hides that family's findings alone."""

    def entry(family: str, reasons: dict[str, str], gaps: tuple[Gap, ...]) -> Unchecked:
        parents = join_truncated(sorted(reasons))
        why = f"{family} could not be read on {parents}: {reasons[min(reasons)]}"
        return Unchecked(
            why, lambda f: bool(f.child and f.child.family == family and f.address in reasons), gaps
        )

    return [
        *(
            entry(name, why, (Gap(name, _LET_IT_READ),))
            for name, why in sorted(read.unread.items())
        ),
        *(
            entry(name, why, NOT_MENDABLE)._replace(is_lasting=True)
            for name, why in sorted(read.unserved.items())
        ),
    ]


def left_out_of(read: ChildReadResult) -> list[Dropped]:
    reason = "AWS or a controller makes and keeps these"
    return [Dropped(p.target, p.address, family, BUILT_IN, reason) for p, family in read.built_in]
