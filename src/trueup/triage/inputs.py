"""Check what people type. Each function gives the value as it is kept, or a `TrueupError`."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from trueup.config.base import parse_duration
from trueup.model.clock import now, timestamp
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import changes_of, is_access
from trueup.model.drift.finding import Change, ChangeRecord, Finding
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.paths import Steps, split_path
from trueup.model.secrets.text import mask_text
from trueup.model.text import join_truncated, printable, truncate

LONGEST_REASON = 2000
LONGEST_NAME = 1000
_DAYS_BACK = {"today": timedelta(), "yesterday": timedelta(days=1)}


def checked_reason(text: str, *, required: bool = True) -> str:
    if len(text) > LONGEST_REASON:
        raise TrueupError(f"the reason has {len(text)} characters; the limit is {LONGEST_REASON}")
    if required and not text.strip():
        raise TrueupError("give a reason (--reason): it is shown again if the drift comes back")
    return mask_text(printable(" ".join(text.split())))


def checked_name(text: str, what: str) -> str:
    name = text.strip()
    if not name or len(name) > LONGEST_NAME or printable(name) != name:
        raise TrueupError(f"{what} should be one line of 1 to {LONGEST_NAME} characters")
    return name


def target_name(typed: str) -> str:
    """The stored name of a target of any kind, also as a shell completes it: `./network/`."""
    name = typed.rstrip("/")
    if Target.parse(name).is_workspace:
        return Target.typed_workspace(name).name
    return name


def parse_until(text: str) -> datetime:
    """A duration from now, or an ISO 8601 date or time, in UTC unless it names an offset."""
    try:
        until = now() + parse_duration(text)
    except ValueError:
        until = parse_time(text)
    if until <= now():
        raise TrueupError(
            f"{timestamp(until)} is not in the future; give a later time, or a duration such as 3d"
        )
    return until


def parse_since(text: str) -> datetime:
    """A duration back from now, an ISO 8601 time, or the start of `today` or `yesterday` in UTC."""
    if (day := text.strip().lower()) in _DAYS_BACK:
        return now().replace(hour=0, minute=0, second=0, microsecond=0) - _DAYS_BACK[day]
    try:
        return now() - parse_duration(text)
    except ValueError:
        return parse_time(text)


def parse_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise TrueupError(
            f"{truncate(text, 60)!r} is neither a duration nor a time; "
            "write it like 12h, 3d, 2w, 2030-01-31 or 2030-01-31T18:00Z"
        ) from None


def steps_of(path: str) -> Steps:
    try:
        return split_path(path)
    except ValueError:
        raise TrueupError(
            f"{truncate(path, 60)!r} is not an attribute path; write it like tags.Owner"
        ) from None


def within(path: str, outer: str) -> bool:
    """Whether `path` is `outer` or lies below it."""
    steps = steps_of(outer)
    return split_path(path)[: len(steps)] == steps


def chosen_changes(finding: Finding, attributes: Sequence[str]) -> tuple[Change, ...]:
    """The changes at or below the given attributes, or all of them."""
    changes = changes_of(finding)
    for attribute in attributes:
        if not steps_of(attribute) or not any(within(c.path, attribute) for c in changes):
            drifted = (
                join_truncated(dict.fromkeys(c.path for c in finding.changes), 10) or "no attribute"
            )
            raise TrueupError(f"{finding.id} has no drift in {attribute!r}; it is about {drifted}")
    return tuple(c for c in changes if not attributes or any(within(c.path, a) for a in attributes))


def chosen_records(finding: Finding, attributes: Sequence[str]) -> list[ChangeRecord]:
    """The records of `chosen_changes`. Whoever saw part of a resource saw that it exists.

    Its existence is accepted only together with who may use it.
    """
    paths = {"", *(change.path for change in chosen_changes(finding, attributes))}
    return [
        record for record in records_of(finding) if record.path in paths or is_access(record.path)
    ]
