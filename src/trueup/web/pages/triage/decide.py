"""Decisions about one or many findings, and their previews."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fastapi import Response
from starlette.datastructures import ImmutableMultiDict

from trueup.model.access import UserAction
from trueup.model.drift.finding import Finding
from trueup.model.errors import RefusedError
from trueup.model.text import counted
from trueup.triage import bulk, decide
from trueup.triage.bulk import BulkResult
from trueup.triage.inputs import checked_name, checked_reason, chosen_changes, parse_until
from trueup.triage.suppressions import exceptions
from trueup.triage.suppressions.baseline import changes as baseline
from trueup.triage.suppressions.matcher import require_unchanged
from trueup.web.pages.drift.findings import (
    chosen_findings,
    left_out,
    selection_digest,
    shown_revisions,
)
from trueup.web.pages.frame import session_memory
from trueup.web.pages.frame.forms import Fields, back_to, form_route, to_keep
from trueup.web.pages.frame.layout import PageError, page_router
from trueup.web.pages.frame.page_request import PageRequest, Typed, Visitor
from trueup.web.pages.frame.session_memory import Answer

router = page_router()
_MOST_LISTED = 200


@dataclass(frozen=True, slots=True)
class DecisionKind:
    action: UserAction
    button: str
    done: str
    needs_reason: bool = True


_KINDS = {
    "assign": DecisionKind(UserAction.ASSIGN, "Assign", "Assigned", needs_reason=False),
    "acknowledge": DecisionKind(UserAction.ACKNOWLEDGE, "Acknowledge", "Acknowledged"),
    "unacknowledge": DecisionKind(
        UserAction.UNACKNOWLEDGE,
        "Take back",
        "Took back the acknowledgement of",
        needs_reason=False,
    ),
    "sign-off": DecisionKind(UserAction.SIGN_OFF, "Sign off", "Signed off"),
    "except": DecisionKind(UserAction.ADD_EXCEPTION, "Add the exception", "Excepted"),
    "baseline": DecisionKind(UserAction.ACCEPT_BASELINE, "Accept into the baseline", "Baselined"),
}


@form_route(router, "/findings/exception")
def ask_exception(visit: PageRequest, fields: Fields) -> Answer:
    return _to_preview(visit, fields, "except")


@form_route(router, "/findings")
def decide_on(visit: PageRequest, fields: Fields) -> Answer:
    """Make one decision on each chosen finding. One that is refused does not stop the others."""
    visit.person.require(*(kind.action for kind in _KINDS.values()))
    # Enter presses no button of its own, and only an owner leaves no doubt about what is meant.
    name = fields.get("decision") or ("assign" if "owner" in fields else "")
    if name not in _KINDS:
        raise PageError(400, "Press the button of the decision that you want.")
    if (name == "baseline" or "matching" in fields) and "selection" not in fields:
        return _to_preview(visit, fields, name)
    _check(visit, fields, name)
    chosen = chosen_findings(visit.project, fields)
    result = _decide(visit, fields, name, chosen)
    owner = _also_assigned(fields, name)
    if owner:
        bulk.for_each(
            result.done, lambda one, _: decide.assign(visit.project, visit.person, one, owner)
        )
    if len(chosen) == 1 and result.refused and "page" not in fields:
        raise RefusedError(result.refused[0][1])  # there is no page to show it on
    return _reported(fields, _KINDS[name], result, owner)


@router.get("/previews/{name}")
def preview(visit: Visitor, name: Typed) -> Response:
    fields = _draft(visit, name)
    chosen = chosen_findings(visit.project, fields)
    attributes = fields.getlist("attribute")
    return visit.page(
        "preview.html",
        fields=fields,
        kind=_KINDS[fields["decision"]],
        chosen=chosen,
        listed=[(f, chosen_changes(f, attributes)) for f in chosen[:_MOST_LISTED]],
        groups=Counter((f.severity, f.kind, f.resource_type) for f in chosen),
        selection=selection_digest(chosen),
        until=parse_until(fields["until"]) if fields["decision"] == "except" else None,
        back=back_to(fields, "/findings"),
        left_out=sorted(left_out(fields)) if "matching" in fields else [],
        name=name,
    )


@router.get("/previews/{name}/cancel")
def cancel_preview(visit: Visitor, name: Typed) -> Response:
    """Return to the form as it was, with its ticks and what was typed."""
    fields = _draft(visit, name)
    back = back_to(fields, "/findings")
    return visit.send(Answer(back, "Nothing was changed.", fields=to_keep(fields)))


def _draft(visit: PageRequest, name: str) -> Fields:
    kept = session_memory.draft(visit.session, name)
    if kept is None:
        raise PageError(404, "That preview is no longer kept. Choose the findings again.")
    return ImmutableMultiDict(kept)


def _also_assigned(fields: Fields, name: str) -> str:
    """An owner that was typed beside another decision."""
    return "" if name == "assign" else fields.get("owner", "").strip()


def _to_preview(visit: PageRequest, fields: Fields, name: str) -> Answer:
    _check(visit, fields, name)
    for finding in chosen_findings(visit.project, fields):
        chosen_changes(finding, fields.getlist("attribute"))
    kept = [*to_keep(fields), ("decision", name)]
    draft = session_memory.keep_draft(visit.project.store, visit.session, kept)
    return Answer(f"/previews/{draft}")


def _check(visit: PageRequest, fields: Fields, name: str) -> None:
    """Refuse what would be refused for every finding, so that no preview passes it."""
    visit.person.require(_KINDS[name].action)
    checked_reason(fields.get("reason", ""), required=_KINDS[name].needs_reason)
    if name == "assign" or _also_assigned(fields, name):
        visit.person.require(UserAction.ASSIGN)
        checked_name(fields.get("owner", ""), "the owner")
    if name == "except":
        exceptions.checked_expiry(visit.project, fields.get("until", ""))


def _decide(visit: PageRequest, fields: Fields, name: str, chosen: Sequence[Finding]) -> BulkResult:
    project, caller = visit.project, visit.person
    reason = fields.get("reason", "")
    shown = shown_revisions(chosen, fields)
    if name == "baseline":
        by_id = {finding.id: finding for finding in chosen}
        seen = bulk.for_each(chosen, lambda one, _: require_unchanged(by_id[one], shown))
        result = baseline.accept(project, caller, seen.done, reason, in_file=False)
        return BulkResult(result.done, seen.refused + result.refused)
    decisions: dict[str, Callable[[str], object]] = {
        "assign": lambda one: decide.assign(project, caller, one, fields["owner"], reason),
        "acknowledge": lambda one: decide.acknowledge(project, caller, one, reason, shown),
        "unacknowledge": lambda one: decide.unacknowledge(project, caller, one, reason),
        "sign-off": lambda one: decide.sign_off(project, caller, one, reason, shown),
        "except": lambda one: exceptions.add(
            project,
            caller,
            one,
            parse_until(fields["until"]),
            reason,
            fields.getlist("attribute"),
            shown,
        ),
    }
    return bulk.for_each(chosen, lambda finding_id, _: decisions[name](finding_id))


def _reported(fields: Fields, kind: DecisionKind, result: BulkResult, owner: str) -> Answer:
    done = f"{kind.done} {counted(len(result.done), 'finding')}."
    if owner:
        done += f" The new owner is {owner}."
    back = back_to(fields, "/findings")
    if not result.refused:
        return Answer(back, done, "good")
    refusals = result.refusals[:_MOST_LISTED]
    left = f"Not done for {counted(len(result.refused), 'finding')}:"
    typed = [(name, value) for name, value in to_keep(fields) if name != "finding"]
    typed += [("finding", refusal.finding_id) for refusal in refusals]
    if result.done:
        return Answer(back, f"{done} {left}", "medium", refusals, typed)
    return Answer(back, f"Refused, so nothing was saved. {left}", "critical", refusals, typed)
