"""Why a write is refused.

A guard gives an `Objection`. Code that cannot even prepare a fix raises `StoppedError`, which
becomes one.
"""

from dataclasses import dataclass
from enum import StrEnum

from trueup.model.errors import TrueupError


class Guard(StrEnum):
    """Reasons to refuse that a person can override by name."""

    SCOPE = "scope"
    DESTROY = "destroy"
    DATA = "data"
    DOWNGRADE = "downgrade"
    CAPACITY = "capacity"
    ROLLBACK = "rollback"
    CONTROLLER = "controller"
    EXPOSURE = "exposure"
    PROTECTION = "protection"
    RESTART = "restart"
    EXCLUSIVE = "exclusive"
    IRREVERSIBLE = "irreversible"
    EXCEPTION = "exception"
    BREAK_GLASS = "break-glass"
    LOCK = "lock"
    CAP = "cap"
    FLAPPING = "flapping"
    INTERRUPTED = "interrupted"
    PAUSE = "pause"
    OWNER = "owner"


class Stop(StrEnum):
    """Reasons to refuse that nobody can override."""

    POLICY = "policy"
    UNMANAGED = "unmanaged"
    UNAPPLIED = "unapplied"
    STALE = "stale"
    BUSY = "busy"
    UNFIXABLE = "unfixable"
    SIGN_OFF = "sign-off"
    UNSAFE_EDIT = "unsafe-edit"
    UNPROVEN = "unproven"


@dataclass(frozen=True, slots=True)
class Objection:
    guard: Guard | Stop
    message: str

    def __str__(self) -> str:
        return f"{self.guard}: {self.message}"


@dataclass(frozen=True, slots=True)
class RefusedFinding:
    """One of many findings, for which a decision or an import was refused."""

    finding_id: str
    resource: str
    reason: str


class StoppedError(Exception):
    """Ends the preparation of a remedy. It becomes a refusal, and never reaches a caller."""

    def __init__(self, stop: Stop, message: str) -> None:
        super().__init__(message)
        self.objection = Objection(stop, message)


class UnsafeEditError(TrueupError):
    """The code cannot be edited safely. The message says where and why."""

    in_download = False  # the place is in a downloaded module, which tells its user little
