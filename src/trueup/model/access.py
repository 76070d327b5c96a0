"""Who is calling, and which role each operation needs.

A front makes a `Principal` for its caller, and a use case calls `require` with its `UserAction`
before it does anything.
"""

from dataclasses import dataclass
from enum import StrEnum

from trueup.model.errors import RefusedError


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    APPROVER = "approver"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class UserAction(StrEnum):
    """Something that a person can do, through any front."""

    VIEW = "view"
    ASSIGN = "assign"
    ACKNOWLEDGE = "acknowledge"
    UNACKNOWLEDGE = "unacknowledge"
    SIGN_OFF = "sign-off"
    OPEN_TICKET = "open-ticket"
    ADD_EXCEPTION = "add-exception"
    END_EXCEPTION = "end-exception"
    KEEP_INCIDENTS = "keep-incidents"
    ACCEPT_BASELINE = "accept-baseline"
    SHRINK_BASELINE = "shrink-baseline"
    REVERT = "revert"
    UNDO = "undo"
    ADOPT = "adopt"
    EXEMPT = "exempt"
    SCAN = "scan"
    LOCK = "lock"  # the global pause too
    WITHDRAW = "withdraw"  # one's own request for approval
    APPROVE = "approve"
    REJECT = "reject"
    OVERRIDE_GUARD = "override-guard"
    RELEASE_QUARANTINE = "release-quarantine"
    END_ANY_LOCK = "end-any-lock"
    MANAGE_TOKENS = "manage-tokens"


ROLE_NEEDED = {
    UserAction.VIEW: Role.VIEWER,
    UserAction.ASSIGN: Role.OPERATOR,
    UserAction.ACKNOWLEDGE: Role.OPERATOR,
    UserAction.UNACKNOWLEDGE: Role.OPERATOR,
    UserAction.SIGN_OFF: Role.OPERATOR,
    UserAction.OPEN_TICKET: Role.OPERATOR,
    UserAction.ADD_EXCEPTION: Role.OPERATOR,
    UserAction.END_EXCEPTION: Role.OPERATOR,
    UserAction.KEEP_INCIDENTS: Role.OPERATOR,
    UserAction.SHRINK_BASELINE: Role.OPERATOR,
    UserAction.REVERT: Role.OPERATOR,
    UserAction.UNDO: Role.OPERATOR,
    UserAction.ADOPT: Role.OPERATOR,
    UserAction.EXEMPT: Role.OPERATOR,
    UserAction.SCAN: Role.OPERATOR,
    UserAction.LOCK: Role.OPERATOR,
    UserAction.WITHDRAW: Role.OPERATOR,
    UserAction.APPROVE: Role.APPROVER,
    UserAction.REJECT: Role.APPROVER,
    UserAction.ACCEPT_BASELINE: Role.APPROVER,  # it has no end, unlike an exception
    UserAction.OVERRIDE_GUARD: Role.APPROVER,
    UserAction.RELEASE_QUARANTINE: Role.APPROVER,
    UserAction.END_ANY_LOCK: Role.ADMIN,
    UserAction.MANAGE_TOKENS: Role.ADMIN,
}


class RoleError(RefusedError):
    """The caller's role is too low."""


@dataclass(frozen=True, slots=True)
class Principal:
    name: str
    role: Role
    token_id: str | None = None

    def may(self, operation: UserAction) -> bool:
        return self.role.includes(ROLE_NEEDED[operation])

    def require(self, *operations: UserAction) -> None:
        """Refuse a caller who may do none of these, and name the lowest role that would do."""
        if not any(map(self.may, operations)):
            needed = {ROLE_NEEDED[operation] for operation in operations}
            lowest = min(needed, key=list(Role).index)
            raise RoleError(
                f"this needs the {lowest} role, and yours is {self.role}; ask someone who has it"
            )
