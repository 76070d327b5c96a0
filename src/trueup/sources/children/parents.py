"""Candidates: differences that become findings unless another target turns out to own them.

A source cannot tell alone whether a rule on its security group is drift, since another state may
declare it. So it gives `Candidate`s, and `assemble` makes findings of them once the ownership
index has every target's claims.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from trueup.diff.noise import Noise
from trueup.diff.summary import summarise
from trueup.model.drift.finding import Change, Child, Finding, Kind, finding_id
from trueup.model.drift.scan import Dropped
from trueup.model.estate.workspace import ChildQuery as ChildQuery


@dataclass(frozen=True, slots=True)
class Candidate:
    about: Finding  # the resource; its id, kind and summary are still blank
    kind: Kind
    change: Change | None = None
    summary: str | None = None  # where the changes do not say it
    note: str | None = None
    child: Child | None = None
    unless: ChildQuery | None = None  # if some code declares this, it is no drift


_FIGHT = (
    "{} declares this too. Inline blocks and standalone resources undo each other on every "
    "apply; keep one style."
)


def assemble(
    verdicts: Iterable[Candidate],
    declarer: Callable[[ChildQuery, tuple[str, str | None]], str | None],
) -> tuple[list[Finding], list[Dropped]]:
    """One finding for each resource and kind, and one for each attached child."""
    # Two addresses that differ only by a secret give one id, and are told apart later.
    groups: dict[tuple[str, str | None], list[Candidate]] = {}
    dropped = []
    for verdict in verdicts:
        about = verdict.about
        change = verdict.change
        asker = (about.workspace, about.address)
        if verdict.unless and change and (owner := declarer(verdict.unless, asker)):
            if verdict.kind is Kind.ATTACHED or not change.planned:
                place = (about.workspace, about.address or "", change.path)
                dropped.append(Dropped(*place, Noise.ECHO.rule, f"{owner} declares it"))
                continue
            declared = replace(change, may_be_absorbed=False)
            note = _FIGHT.format(owner)
            verdict = replace(verdict, kind=Kind.UNAPPLIED, change=declared, note=note)
        child = (verdict.child.family, verdict.child.key) if verdict.child else ()
        name = finding_id(about.workspace, about.address, verdict.kind, *child)
        groups.setdefault((name, about.address), []).append(verdict)
    return [_finding(name, group) for (name, _), group in groups.items()], dropped


def _finding(name: str, group: list[Candidate]) -> Finding:
    first = group[0]
    changes = tuple(verdict.change for verdict in group if verdict.change)
    said = list(dict.fromkeys(verdict.summary for verdict in group if verdict.summary))
    if unsaid := [verdict.change for verdict in group if verdict.change and not verdict.summary]:
        pending = first.kind is Kind.UNAPPLIED
        said.append(("an apply would change: " if pending else "") + summarise(unsaid, pending))
    return replace(
        first.about,
        id=name,
        kind=first.kind,
        summary="; ".join(said),
        changes=changes,
        child=first.child,
        note=" ".join(dict.fromkeys(verdict.note for verdict in group if verdict.note)) or None,
        action=None if first.kind in (Kind.ATTACHED, Kind.HIDDEN) else first.about.action,
    )


def parents_in(verdicts: Iterable[Candidate]) -> set[str]:
    """The parents whose children's claims `assemble` will ask about."""
    return {parent for verdict in verdicts if verdict.unless for parent in verdict.unless.parents}
