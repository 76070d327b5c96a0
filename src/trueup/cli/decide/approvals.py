"""trueup approvals."""

import shlex
import sys
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.client import connect, server
from trueup.cli.decide.shared import Folder, Reason, say
from trueup.model.clock import timestamp
from trueup.model.drift.decision import Approval, ApprovalState
from trueup.triage.approvals import approvals

app = App(name="approvals", help="List the reverts that wait for approval, or are approved.")
RequestId = Annotated[str, Parameter(help="Its id, from `trueup approvals`.")]


@app.default
def list_current(*, path: Folder = None) -> int:
    with connect(path) as client:
        problems = [] if server() else client.query(approvals.poll_tickets)  # a service polls them
        current, ended = client.query(approvals.list_recent)
    for approval in current:
        _show(approval)
    if not current:
        say("No request is waiting.")
    if ended:
        say("", "Lately ended:")
    for row in ended:
        say(f"  {row.approval.id}  {row.state}  {row.approval.action} {row.finding.id}  {row.why}")
    for problem in problems:
        print(f"trueup: {problem}", file=sys.stderr)
    return 1 if problems else 0


@app.command
def approve(request: RequestId, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Approve another person's request, for exactly the changes that it lists."""
    with connect(path) as client:
        approval = client.act(approvals.approve, request, reason)
    _show(approval)
    if server() and not approval.overrides:
        say("A worker of the service will carry it out.")
        return
    flags = [f"--attribute {shlex.quote(attribute)}" for attribute in approval.attributes]
    flags += [f"--override {guard}" for guard in approval.overrides]
    if approval.overrides:
        flags.append(f"--reason {shlex.quote(approval.reason)}")
    command = " ".join(["trueup", approval.action, approval.finding_id, "--apply", *flags])
    say(f"To carry it out: {command}")


@app.command
def reject(request: RequestId, /, *, reason: Reason = "", path: Folder = None) -> None:
    """Reject a request, or withdraw your own."""
    with connect(path) as client:
        _show(client.act(approvals.reject, request, reason))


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
