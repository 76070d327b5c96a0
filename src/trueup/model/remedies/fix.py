"""A cloud write that is ready to run, described alike for every tool, for the guards to judge.

A source prepares a `Fix`, the guards read its `steps`, and an approval binds to its `digest`.
Nothing changes until `write` is called.
"""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from trueup.model.drift.assessment import Verdict
from trueup.model.drift.decision import digest_of
from trueup.model.drift.finding import Change
from trueup.model.remedies.refusal import Objection
from trueup.model.text import truncate

# The fields of a step and of its changes that an approval binds to. Stored approvals depend on it.
_SHOWN = (
    *("address", "resource_type", "effect", "changes", "beyond", "labels", "holder"),
    *("path", "declared", "recorded", "live", "element", "planned", "ignored", "masked", "seal"),
)


class Effect(StrEnum):
    UPDATE = "update"
    CREATE = "create"
    REPLACE = "replace"
    DESTROY = "destroy"
    RESTATE = "move, import or forget"


@dataclass(frozen=True, slots=True)
class Step:
    """What happens to one resource. Each change, masked, goes from `live` to `declared`."""

    address: str
    resource_type: str
    effect: Effect
    changes: tuple[Change, ...] = ()
    beyond: tuple[str, ...] = ()  # what it changes that the finding is not about
    labels: tuple[str, ...] = ()  # in place of the changes, where words say it better
    holder: str = ""  # the policy, role or group that an attachment resource is about
    creation: Verdict | None = None  # for a create, the grade of all its values


@dataclass(frozen=True, slots=True)
class WrittenValue:
    """One value that a fix would write, and those known to have been applied in its place.

    A source chooses their form, such as a digest. They are compared, and never shown or stored.
    """

    address: str
    path: str  # empty for a whole resource
    written: Any = field(repr=False)
    applied: tuple[Any, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Fix:
    steps: tuple[Step, ...]
    write: Callable[[], None]
    code: str  # a fingerprint of the code that it was worked out from
    objections: tuple[Objection, ...] = ()
    removed: Any = None
    values: tuple[WrittenValue, ...] | None = None  # a fix that does not list them is refused
    # Stops the fix if it has gone stale. Run once the person has agreed, which may take minutes.
    recheck: Callable[[], None] | None = None

    @property
    def digest(self) -> str:
        return digest_of([asdict(s, dict_factory=_as_shown) for s in self.steps], self.code)

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(
            line
            for step in self.steps
            for line in (
                f"{step.effect} {step.address}",
                *(f"  {text}" for text in step.labels or map(_change_line, step.changes)),
            )
        )


def _as_shown(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """An approval is of what would be written, however a later version grades it."""
    stored = {"seal" if name == "secret_hash" else name: value for name, value in fields}
    return {name: value for name, value in stored.items() if name in _SHOWN}


def unchosen_changes(others: Iterable[Change], touched: Collection[str]) -> list[str]:
    """CloudFormation and Pulumi set a property whole, so its other drift would go too."""
    return [f"{c.path} (drift that was not chosen)" for c in others if c.attribute in touched]


def _change_line(change: Change) -> str:
    if not change.element:
        return f"~ {change.path}: {brief(change.live)} -> {_whole(change.declared)}"
    if change.declared is None:
        return f"- {change.path}: {brief(change.live)}"
    return created_line(change.path, change.declared)


def created_line(path: str, value: Any) -> str:
    return f"+ {path}: {_whole(value)}"


def _whole(value: Any) -> str:
    """What will be written is never cut short."""
    return json.dumps(value, ensure_ascii=False, default=str)


def brief(value: Any) -> str:
    return truncate(_whole(value), 400)
