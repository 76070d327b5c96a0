"""What a caller asks of a remedy, and what it gets back.

A front builds a `RemedyRequest`. The fix works out a `Proposal`, and returns a `RemedyOutcome`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from trueup.model.drift.decision import Action, Approval
from trueup.model.drift.finding import Finding
from trueup.model.remedies.refusal import Objection, RefusedFinding


@dataclass(frozen=True, slots=True)
class RemedyRequest:
    who: str
    reason: str = ""
    apply: bool = False
    attributes: tuple[str, ...] = ()  # only these of the finding's; by default all
    overrides: frozenset[str] = frozenset()  # names of guards
    digest: str | None = None  # of the preview that was agreed to
    unattended: bool = False
    approved: bool = False  # it carries out an approval, so people have chosen it
    ask_only: bool = False  # ask for approval, and write nothing even if one stands
    pull_request: bool = False  # adopt and exempt: propose the edit and leave the tree alone
    comment: bool = False  # adopt: date the edit in a comment
    workspace: str | None = None  # adopt: where an unmanaged resource goes
    system: str | None = None  # exempt: what owns the attribute

    @property
    def why(self) -> str:
        return self.reason or "no reason given"


@dataclass(frozen=True, slots=True)
class Proposal:
    finding: Finding
    action: Action
    lines: tuple[str, ...] = ()  # masked
    digest: str = ""
    objections: tuple[Objection, ...] = ()
    overridden: tuple[Objection, ...] = ()
    diff: str = ""  # for adopt and exempt
    caveat: str = ""  # what the person should know beyond the diff


class Result(StrEnum):
    PREVIEW = "preview"
    DONE = "done"
    NOTHING = "nothing"
    WAITING = "waiting"
    REFUSED = "refused"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class RemedyOutcome:
    result: Result
    message: str
    proposal: Proposal
    approval: Approval | None = None
    url: str | None = None
    left_out: tuple[RefusedFinding, ...] = ()  # of an import of many

    @property
    def exit_code(self) -> int:
        return {Result.FAILED: 1, Result.REFUSED: 3, Result.WAITING: 3}.get(self.result, 0)


# Shown the exact changes just before they are made; False calls the write off.
Confirm = Callable[[Proposal], bool]
