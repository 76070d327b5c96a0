"""The wording that every format shares.

Each format builds its output from these plain-text pieces, and does its own escaping.
"""

import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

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
)
from trueup.model.drift.scan import CoverageStatus, ScanResult
from trueup.model.text import counted

SHORT_ID = 8
_SIGNS = {Kind.DELETED: "-", Kind.UNMANAGED: "+"}


def subject(finding: Finding) -> str:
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
