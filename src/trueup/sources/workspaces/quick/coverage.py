"""Say what a quick scan read, what it did not, and how old those readings are."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from trueup.model.clock import format_duration
from trueup.model.drift.scan import NOT_MENDABLE, Dropped
from trueup.model.text import join_truncated
from trueup.sources.observation import Observation
from trueup.sources.workspaces.quick.fingerprint import WorkspaceFingerprint
from trueup.sources.workspaces.quick.readings import LastReading

_RULE = "not-read"


def describe(
    observation: Observation,
    current: WorkspaceFingerprint,
    read: int,
    unread: Mapping[str, LastReading],
    times: tuple[datetime, datetime],
    has_trail: bool,
) -> Observation:
    """`unread` are those that nothing showed. `times` are of the last full scan and of this one."""
    target = observation.coverage.target
    planned_at, at = times
    total = len(current.held)
    said = "nothing has moved"
    if read:
        said = f"read {read} of {total} resources again, and nothing else has moved"
    said += f" (last full scan {format_duration(at - planned_at)} ago)"
    ages = {address: at - reading.at for address, reading in unread.items()}
    if not ages:
        reason = f"{said}; every resource was watched or read"
        return replace(observation, coverage=replace(observation.coverage, reason=reason))
    dropped = list(observation.dropped)
    oldest: dict[str, timedelta] = {}
    for address, age in sorted(ages.items(), key=lambda item: (-item[1], item[0])):
        oldest.setdefault(current.held[address].type, age)
        why = f"no bulk call shows all of it, and it was last read {format_duration(age)} ago"
        dropped.append(Dropped(target, address, "", _RULE, why))
    how = (
        "watched only through CloudTrail or in part"
        if has_trail
        else "not watched, or only in part"
    )
    types = join_truncated(
        [f"{name} (read {format_duration(age)} ago)" for name, age in oldest.items()], 5
    )
    gap = f"{len(ages)} of {total} resources were {how}: {types}"
    coverage = replace(observation.coverage, reason=None).lacking(
        f"{said}, but {gap}", NOT_MENDABLE
    )
    return replace(observation, coverage=coverage, dropped=dropped)
