"""What has become of each request for approval, as of now."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from trueup.model.clock import now
from trueup.model.drift.decision import Approval, ApprovalState, WriteState, same_person
from trueup.model.drift.finding import Finding
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.triage import decisions


class RequestState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    HELD_UP = "held up"  # approved, and refused when a worker tried it
    RUNNING = "running"
    DONE = "carried out"
    FAILED = "failed"
    UNVERIFIED = "not confirmed"
    USED = "used"  # from before a request kept its write
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    VOID = "void"


_OF_WRITE = {
    WriteState.STARTED: RequestState.RUNNING,
    WriteState.DONE: RequestState.DONE,
    WriteState.FAILED: RequestState.FAILED,
    WriteState.INTERRUPTED: RequestState.FAILED,
    WriteState.UNVERIFIED: RequestState.UNVERIFIED,
}


@dataclass(frozen=True, slots=True)
class ListedRequest:
    approval: Approval
    state: RequestState
    finding: Finding

    @property
    def is_live(self) -> bool:
        return self.state in (RequestState.PENDING, RequestState.APPROVED, RequestState.HELD_UP)

    @property
    def why(self) -> str:
        """What stands in its way, or else what was said when it was decided."""
        return self.approval.obstacle or self.approval.comment


def with_states(connection: Connection, listed: Sequence[Approval]) -> list[ListedRequest]:
    about = findings.by_ids(connection, {approval.finding_id for approval in listed})
    return [
        ListedRequest(approval, _state(connection, approval), about[approval.finding_id])
        for approval in listed
    ]


def _state(connection: Connection, approval: Approval) -> RequestState:
    if approval.state in decisions.LIVE_APPROVALS and approval.expires_at <= now():
        return RequestState.EXPIRED
    if approval.state is ApprovalState.APPROVED and approval.obstacle:
        return RequestState.HELD_UP
    is_own = same_person(approval.decided_by or "", approval.requested_by)
    if approval.state is ApprovalState.REJECTED and is_own:
        return RequestState.WITHDRAWN
    if approval.write_id and (write := decisions.writes.get(connection, approval.write_id)):
        return _OF_WRITE[write.state]
    return RequestState(approval.state)
