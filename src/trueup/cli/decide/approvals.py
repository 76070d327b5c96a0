"""trueup approvals."""

import shlex
import sys
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.decide.shared import Folder, Reason, local_user, project_at, say
from trueup.model.clock import now, timestamp
from trueup.model.drift.decision import Approval, ApprovalState
from trueup.project import Project
from trueup.store.triage import decision_lists
from trueup.triage.approvals import approval_states, approvals

app = App(name="approvals", help="List the reverts that wait for approval, or are approved.")
_MOST_PAST = 10
RequestId = Annotated[str, Parameter(help="Its id, from `trueup approvals`.")]


@app.default
def list_current(*, path: Folder = None) -> int:
    with project_at(path) as project:
        problems = approvals.poll_tickets(project)
        current = approvals.current(project)
        ended = _lately_ended(project)
    for approval in current:
        _show(approval)
    if not current:
        say("No request is waiting.")
    if ended:
        say("", "Lately ended:", *ended)
    for problem in problems:
        print(f"trueup: {problem}", file=sys.stderr)
    return 1 if problems else 0


@app.command
def approve(request: RequestId, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Approve another person's request, for exactly the changes that it lists."""
    with project_at(path) as project:
        approval = approvals.approve(project, local_user(), request, reason)
    _show(approval)
    flags = [f"--attribute {shlex.quote(attribute)}" for attribute in approval.attributes]
    flags += [f"--override {guard}" for guard in approval.overrides]
    if approval.overrides:
        flags.append(f"--reason {shlex.quote(approval.reason)}")
    command = " ".join(["trueup", approval.action, approval.finding_id, "--apply", *flags])
    say(f"To carry it out: {command}")


@app.command
def reject(request: RequestId, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Reject a request, or withdraw your own."""
    with project_at(path) as project:
        _show(approvals.reject(project, local_user(), request, reason))


def _lately_ended(project: Project) -> list[str]:
    with project.store.read() as connection:
        past = decision_lists.past_approvals(connection, _MOST_PAST)
        listed = approval_states.with_states(connection, [a for a in past if a.expires_at > now()])
    return [
        f"  {row.approval.id}  {row.state}  {row.approval.action} {row.finding.id}  {row.why}"
        for row in listed
    ]


def _state(approval: Approval) -> str:
    is_verdict = approval.state in (ApprovalState.APPROVED, ApprovalState.REJECTED)
    return f"{approval.state} by {approval.decided_by}" if is_verdict else approval.state


def _show(approval: Approval) -> None:
    held_up = approval.obstacle and f"held up: {approval.obstacle}"
    say(
        f"{approval.id}  {_state(approval)}  {approval.action} {approval.finding_id}  "
        f"expires {timestamp(approval.expires_at)}",
        f"  asked by {approval.requested_by}: {approval.reason}",
        *(f"  {line}" for line in (*approval.lines, approval.ticket_url, held_up) if line),
    )
