"""revert, undo, adopt, exempt and heal."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from trueup.cli.client import Client, connect, project_at
from trueup.cli.decide.bulk import OptionalId
from trueup.cli.decide.bulk_import import NO_IMPORTS, ImportSelection, import_many
from trueup.cli.decide.shared import Attributes, FindingId, Folder, Reason, Yes, agrees, say
from trueup.cli.output import working
from trueup.model.drift.decision import Action, resource_of
from trueup.model.remedies.refusal import Guard
from trueup.remedy import auto_heal
from trueup.remedy.request import Proposal, RemedyRequest, Result

Apply = Annotated[bool, Parameter(help="Make the change. Without it, this is a dry run.")]
Overrides = Annotated[
    tuple[str, ...],
    Parameter(help="Set aside the guard with this name. May be repeated.", show_default=False),
]
PullRequest = Annotated[
    bool, Parameter(help="With --apply, open a pull request and leave your files alone.")
]


def revert(
    finding: FindingId,
    /,
    *,
    apply: Apply = False,
    reason: Reason = "",
    yes: Yes = False,
    attribute: Attributes = (),
    override: Overrides = (),
    path: Folder = None,
) -> int:
    """Change the cloud back to what the code says, for this finding and nothing else."""
    request = RemedyRequest("", reason, apply, attribute, _guards(override))
    return _command(Action.REVERT, path, finding, request, yes)


def undo(
    finding: FindingId,
    /,
    *,
    apply: Apply = False,
    reason: Reason = "",
    yes: Yes = False,
    override: Overrides = (),
    path: Folder = None,
) -> int:
    """Put back the rule, route, policy or member that a revert of this finding removed."""
    request = RemedyRequest("", reason, apply, overrides=_guards(override))
    return _command(Action.UNDO, path, finding, request, yes)


def adopt(
    finding: OptionalId = None,
    /,
    *,
    apply: Apply = False,
    pr: PullRequest = False,
    reason: Reason = "",
    yes: Yes = False,
    attribute: Attributes = (),
    override: Overrides = (),
    comment: Annotated[bool, Parameter(help="Add a dated comment above the edit.")] = False,
    workspace: Annotated[
        str | None,
        Parameter(help="Where unmanaged resources go. With filters, also whose children to take."),
    ] = None,
    path: Folder = None,
    selection: ImportSelection = NO_IMPORTS,
) -> int:
    """Write the live value into the code, and prove it with a plan. With filters, import many."""
    selection.check(finding, attribute)
    request = RemedyRequest(
        "",
        reason,
        apply,
        attribute,
        _guards(override),
        pull_request=pr,
        comment=comment,
        workspace=workspace,
    )
    if finding is None:
        with project_at(path) as project:
            return import_many(project, selection, request, yes)
    return _command(Action.ADOPT, path, finding, request, yes)


def exempt(
    finding: FindingId,
    /,
    *,
    apply: Apply = False,
    pr: PullRequest = False,
    reason: Reason = "",
    yes: Yes = False,
    attribute: Attributes = (),
    system: Annotated[
        str | None, Parameter(help="The system that owns the attribute, for the comment.")
    ] = None,
    path: Folder = None,
) -> int:
    """Add a precise ignore_changes entry, with a comment that names the owning system."""
    request = RemedyRequest("", reason, apply, attribute, pull_request=pr, system=system)
    return _command(Action.EXEMPT, path, finding, request, yes)


def heal(*, apply: Apply = False, path: Folder = None) -> int:
    """Carry out approved and `auto` remedies, and follow up break-glass changes. Scan first."""
    with project_at(path) as project:
        with working("Going through approved and automatic remedies"):
            outcomes = auto_heal.heal(project, apply=apply)
        for outcome in outcomes:
            _show(outcome.proposal)
            say(outcome.message, "")
        followed = auto_heal.follow_up_break_glass(project) if apply else []
    say(*followed)
    if not outcomes and not followed:
        say("Nothing is approved or marked `auto`.")
    results = {outcome.result for outcome in outcomes}
    if Result.FAILED in results:
        return 1
    return 0 if Result.DONE in results else max((o.exit_code for o in outcomes), default=0)


def converse(
    action: Action, client: Client, finding: str, request: RemedyRequest, yes: bool
) -> int:
    """Show the proposal, ask before any change, and print the outcome. Returns the exit code."""
    shown = []
    step = ExitStack()

    def confirm(proposal: Proposal) -> bool:
        step.close()
        _show(proposal)
        shown.append(proposal)
        if not agrees(yes):
            return False
        step.enter_context(working("Making the change, and checking it"))
        return True

    with step:
        step.enter_context(working(f"Preparing to {action}"))
        outcome = client.fix(finding, action, request, confirm)
    if shown:
        _show_objections(outcome.proposal)
    elif outcome.result is not Result.NOTHING:
        _show(outcome.proposal)
    if outcome.result is not Result.NOTHING:
        say("")
    say(outcome.message)
    return outcome.exit_code


def _command(
    action: Action, path: Path | None, finding: str, request: RemedyRequest, yes: bool
) -> int:
    with connect(path) as client:
        return converse(action, client, finding, request, yes)


def _guards(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name.strip().lower() for name in names)


def _show(proposal: Proposal) -> None:
    finding = proposal.finding
    say(f"{proposal.action} {finding.id}  {resource_of(finding)} in {finding.workspace}")
    say(f"  {finding.summary}")
    if proposal.lines or proposal.diff:
        say(
            "",
            *(f"  {line}" for line in proposal.diff.expandtabs(4).splitlines() or proposal.lines),
        )
    if proposal.caveat:
        say("", *(f"  {line}" for line in proposal.caveat.splitlines()))
    say(*(f"  overridden, {objection}" for objection in proposal.overridden))
    _show_objections(proposal)


def _show_objections(proposal: Proposal) -> None:
    if proposal.objections:
        say("", *(f"  ✗ {objection}" for objection in proposal.objections))
    guards = dict.fromkeys(objection.guard for objection in proposal.objections)
    if guards and all(isinstance(guard, Guard) for guard in guards):
        flags = " ".join(f"--override {guard}" for guard in guards)
        say(f"  If you are sure, add: {flags} --reason TEXT")
