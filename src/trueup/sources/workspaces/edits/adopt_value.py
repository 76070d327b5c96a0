"""Adopt a changed attribute, or a deletion: try the likeliest edits until a plan proves one."""

from collections.abc import Sequence

from trueup.model.drift.finding import Change, Finding
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.sources.workspaces.edits import proof
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform.editing.adoption import Adoption
from trueup.terraform.editing.deltas import Delta
from trueup.terraform.editing.editor import UnsafeEditError
from trueup.terraform.engine.session import EngineError

_MOST_PLANS = 12
_MOST_DRAFTS = 5  # for one value


def take_live_values(
    before: PlanBeforeEdit, finding: Finding, changes: Sequence[Change], remark: str | None
) -> Edits:
    """Raises StoppedError or UnsafeEditError where no edit is proven."""
    resource = proof.drifted_resource(before, finding, changes)
    adoption = Adoption(before.editor, before.plan, resource, changes)
    trial = _Trial(before, adoption, resource.address, [c for c in changes if c.path])
    if not trial.all_at_once():
        trial.one_by_one()
    trial.prefer_references()
    return before.editor.edits(remark)


class _Trial:
    """Tries drafts against plans. The editor keeps those that are proven."""

    def __init__(
        self, before: PlanBeforeEdit, adoption: Adoption, address: str, changes: Sequence[Change]
    ) -> None:
        self._before = before
        self._editor = before.editor
        self._adoption = adoption
        self._address = address
        self._changes = changes
        self._outcomes: dict[frozenset[object], list[Delta] | StoppedError] = {}

    def all_at_once(self) -> bool:
        """The likeliest edit for each value. This one plan is usually enough."""
        refusals = []
        for delta in self._adoption.deltas:
            try:
                draft = self._adoption.drafts(delta)[0]
                self._editor.splice(draft.file, draft.node, draft.splice)
            except UnsafeEditError as refusal:  # it may only mirror another attribute
                refusals.append(refusal)
        if self._editor.pending and self._outcome() == []:
            return True
        if refusals:
            raise refusals[0]
        return False

    def one_by_one(self) -> None:
        self._editor.resume({})
        left = self._adoption.deltas
        while left:
            left = self._with_one_more(left)

    def prefer_references(self) -> None:
        """An id that the root module can refer to is not written out, if a plan agrees."""
        literal = self._editor.pending
        self._editor.resume(self._before.with_references(literal, self._address))
        if self._outcome() != []:
            self._editor.resume(literal)

    def _with_one_more(self, left: list[Delta]) -> list[Delta]:
        """Keep the first draft that brings the code nearer, and give what is then left."""
        proven = self._editor.pending
        failures = []
        drafts = self._adoption.drafts(left[0])[:_MOST_DRAFTS]
        for draft in drafts:
            if len(self._outcomes) >= _MOST_PLANS:
                message = f"{_MOST_PLANS} plans proved no edit; adopt a part (--attribute)"
                raise StoppedError(Stop.UNPROVEN, message)
            self._editor.splice(draft.file, draft.node, draft.splice)
            outcome = self._outcome()
            if isinstance(outcome, list) and len(outcome) < len(left):
                return outcome
            failures.append(outcome)
            self._editor.resume(proven)
        place = self._editor.place(drafts[0].file, drafts[0].node)
        if isinstance(failures[0], StoppedError):
            raise StoppedError(Stop.UNPROVEN, f"{place}: {failures[0]}")
        what = f"change {left[0].path[0]} of" if left[0].path else "create"
        message = f"after each edit that trueup tried, a plan would still {what} {self._address}"
        raise StoppedError(Stop.UNPROVEN, f"{place}: {message}; edit it by hand")

    def _outcome(self) -> list[Delta] | StoppedError:
        """What the editor's edits leave to do, or why they will not do. None is planned twice."""
        edits = self._editor.pending
        key: frozenset[object] = frozenset(edits.items())
        if key not in self._outcomes:
            try:
                self._outcomes[key] = self._left_after(edits)
            except StoppedError as stopped:
                self._outcomes[key] = stopped
        return self._outcomes[key]

    def _left_after(self, edits: Edits) -> list[Delta]:
        before = self._before
        try:
            after, declared = proof.declared_after(
                before, edits, self._address, self._adoption.unplanned
            )
        except EngineError as error:
            raise proof.unplannable(error) from None
        left = self._adoption.remaining(declared)
        try:
            proof.prove(before, after, self._address, self._changes)
        except StoppedError:
            if not left:
                raise
            proof.prove_contained(before, after, self._address)
            return left
        # A provider may spell a value in its own way, so the plan's word counts where it has one.
        return [delta for delta in left if delta.path and delta.path[0] in self._adoption.unplanned]
