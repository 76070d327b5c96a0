"""The wording that every format shares.

Each format builds its output from these plain-text pieces, and does its own escaping.
"""

import json
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from trueup.aws.services import families_of
from trueup.diff.summary import change_line
from trueup.guards.suggestions import suggested_remedies
from trueup.model.clock import format_duration
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import changes_by_key
from trueup.model.drift.finding import (
    ACCEPTED,
    Change,
    ChangeRecord,
    Finding,
    Kind,
    Severity,
    Status,
    Tool,
)
from trueup.model.drift.scan import CoverageStatus, Gap, ScanResult
from trueup.model.drift.suppression import Suppression
from trueup.model.text import counted, join_truncated

SHORT_ID = 8
_SIGNS = {Kind.DELETED: "-", Kind.UNMANAGED: "+"}
_MOST_LINES = 8


def subject(finding: Finding) -> str:
    if finding.construct:
        return f"{finding.construct.removesuffix('/Resource')} ({finding.address})"
    return finding.address or f"{finding.resource_type} {finding.resource_id}"


def change_lines(finding: Finding) -> list[str]:
    """What differs, one change a line, each starting with `+`, `-` or `~`."""
    if finding.child:
        return [f"+ {finding.child.label}"]
    if not finding.changes or finding.kind is Kind.UNMANAGED:
        return [f"{_SIGNS.get(finding.kind, '~')} {finding.summary}"]
    pending = finding.kind is Kind.UNAPPLIED
    return [" ".join(change_line(change, pending)) for change in finding.changes]


def standing_lines(finding: Finding, at: datetime) -> list[str]:
    """The change lines. Where their histories differ, each has its own, and the newest is first."""
    lines = change_lines(finding)
    notes = change_notes(finding, at)
    if not notes or len(lines) != len(notes):
        return lines
    rows = sorted(
        zip(records_of(finding), lines, notes, strict=False),
        key=lambda row: (row[0].status is not Status.OPEN, at - (row[0].value_since or at)),
    )
    return [f"{line}  ({note})" for _, line, note in rows]


def change_notes(finding: Finding, at: datetime) -> list[str]:
    """The status and age of each change, or nothing if the finding's own hold for all of them."""
    if len(finding.changes) < 2 or finding.status is Status.RESOLVED:
        return []
    records = records_of(finding)[: len(finding.changes)]
    if len({(r.status, r.opened_at, r.value_since, r.recurrences) for r in records}) == 1:
        return []
    return [f"{record.status}, {age(record, at)}" for record in records]


def lines_of(finding: Finding, keys: Collection[str]) -> list[str]:
    """The change lines for the changes that have these keys."""
    chosen = [change for key, change in changes_by_key(finding).items() if key in keys]
    return lines_for(finding, chosen) if chosen else []


def lines_for(finding: Finding, changes: Sequence[Change]) -> list[str]:
    return change_lines(replace(finding, changes=tuple(c for c in changes if c.path)))


def explanation(finding: Finding) -> str:
    ignored = dict.fromkeys(change.ignored for change in finding.changes if change.ignored)
    said = [finding.note or ""]
    if ignored:
        said.append(f"`ignore_changes` ({', '.join(ignored)}) hides this from plans.")
    elif finding.kind is Kind.UNAPPLIED and finding.changes:
        said.insert(0, "The next apply would make these changes.")
    if finding.action == "replace":
        said.append("The next apply would replace the resource.")
    return " ".join(filter(None, said))


def culprit(finding: Finding) -> str | None:
    actor = finding.actor
    if actor is None:
        return None
    who = f"{actor.name} as {actor.session}" if actor.session else actor.name
    return f"by {who} ({actor.call}, {actor.at.day} {actor.at:%b %H:%M} UTC)"


def age(drift: Finding | ChangeRecord, at: datetime) -> str:
    since = at - (drift.opened_at or at)
    if drift.recurrences:
        return f"{format_duration(since)}, back {counted(drift.recurrences, 'time')}"
    return format_duration(since) if since.total_seconds() >= 60 else "new"


def next_steps(finding: Finding) -> list[str]:
    """The commands to suggest for open drift."""
    if not finding.is_open_drift:
        return []
    name = finding.id[:SHORT_ID]
    home = finding.obstacles.home
    flags = f" --workspace {shlex.quote(home)}" if home else ""
    steps = [f"trueup {remedy} {name}{flags}" for remedy in suggested_remedies(finding)]
    if not steps:
        steps = [f"trueup show {name}"]
    return [*steps, f"trueup exception add {name} --until 3d"]


def headline(result: ScanResult) -> str:
    """Sum a scan up. It never says "no drift" without saying what was not checked."""
    drift = Counter(f.severity for f in result.findings if f.is_open_drift)
    gaps = Counter(entry.status for entry in result.coverage)
    checked = gaps.pop(CoverageStatus.CHECKED, 0)
    if drift:
        levels = ", ".join(
            f"{drift[level]} {level}" for level in reversed(Severity) if drift[level]
        )
        said = [f"{counted(drift.total(), 'open finding')}: {levels}."]
    elif result.exit_code() == 1:
        said = ["The scan is incomplete, so drift cannot be ruled out."]
    elif result.is_filtered:
        said = ["No open drift matches the filters."]
    else:
        is_accepted = any(finding.status in ACCEPTED for finding in result.findings)
        none = "No open drift" if is_accepted else "No drift"
        said = [f"{none} in what was checked." if gaps else f"{none}."]
    others = Counter(
        f.kind.value if f.status is Status.OPEN else f.status.value
        for f in result.findings
        if not f.is_open_drift
    )
    others["resolved"] += len(result.resolved)
    if also := ", ".join(f"{number} {name}" for name, number in others.items() if number):
        said.append(f"Also {also}.")
    rest = "".join(f", {number} {status}" for status, number in sorted(gaps.items()))
    return " ".join([*said, f"{counted(checked, 'target')} checked{rest}."])


def gaps(result: ScanResult) -> list[tuple[CoverageStatus, list[str], str]]:
    """What was not fully checked, worst first, with targets that share a reason together."""
    grouped: dict[tuple[CoverageStatus, str], list[str]] = {}
    for entry in result.coverage:
        if entry.status is not CoverageStatus.CHECKED:
            grouped.setdefault((entry.status, entry.reason or ""), []).append(entry.target)
    return [(status, names, reason) for (status, reason), names in sorted(grouped.items())]


class Depth(NamedTuple):
    """Families of children, by their names."""

    read: list[str]
    not_read: list[str]

    def __str__(self) -> str:
        said = ", ".join(self.read) or "none"
        return f"{said}; not read: {', '.join(self.not_read)}" if self.not_read else said


def depth_of(finding: Finding, coverage_reason: str | None) -> Depth:
    """`coverage_reason` is that of the latest scan of the finding's target."""
    depth = Depth([], [])
    for family in families_of(finding.resource_type):
        is_read = f"{family.name} could not be read" not in (coverage_reason or "")
        if finding.tool is Tool.PLAN_FILE:
            is_read = bool(family.shown_in)
        if finding.kind in (Kind.UNMANAGED, Kind.DELETED):
            is_read = False
        (depth.read if is_read else depth.not_read).append(family.name)
    return depth


def ways_to_mend(result: ScanResult) -> list[str]:
    """Each fix once, and then the lines of trueup.yaml that accept the gaps instead."""
    gaps = [(entry.target, gap) for entry in result.coverage for gap in entry.open_gaps]
    if not gaps:
        return []
    by_fix: dict[str, dict[str, None]] = {}
    for target, gap in gaps:
        by_fix.setdefault(gap.fix, {})[target] = None
    return [
        *(f"{join_truncated(targets)}: {fix}" for fix, targets in by_fix.items()),
        "Or accept what is not checked, in trueup.yaml:",
        "  accepted_gaps:",
        *(f"    - {json.dumps(name, ensure_ascii=False)}" for name in _names(gaps)),
    ]


def _names(gaps: list[tuple[str, Gap]]) -> list[str]:
    """The narrowest names that fit in a few lines. The JSON report has every one."""
    exact = [gap.name_in(target) for target, gap in gaps]
    by_subject = [gap.name_in("*") for _, gap in gaps]
    by_target = [f"{target} *" for target, _ in gaps]
    choices = [list(dict.fromkeys(names)) for names in (exact, by_subject, by_target)]
    return next((names for names in choices if len(names) <= _MOST_LINES), min(choices, key=len))


def entry_lines(entry: Suppression, drift: Sequence[Finding]) -> list[str]:
    """`drift` is all that the entry's resource has."""
    lines = []
    if not entry.covered:
        lines.append("It will cover what the next complete scan finds new on this resource.")
    for finding in drift:
        lines += [f"Covers {finding.id}: {line}" for line in lines_of(finding, entry.covered)]
    for finding in drift:
        others = {r.key for r in records_of(finding) if r.status is Status.OPEN}
        left_out = lines_of(finding, others - entry.covered.keys())
        lines += [f"Still open, unless you log {finding.id}: {line}" for line in left_out]
    return lines
