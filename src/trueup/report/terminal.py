"""The view for a person at a terminal: worst first, with what to run, and the sum at the end."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from rich.style import Style

from trueup.diff.summary import shown
from trueup.model.clock import timestamp
from trueup.model.drift.category_names import category_name
from trueup.model.drift.change_records import revision
from trueup.model.drift.finding import Finding, Kind, Severity, Status, Tool
from trueup.model.drift.scan import CoverageStatus, ScanResult
from trueup.model.estate.target import Target
from trueup.model.text import counted, join_truncated, printable
from trueup.report import wording
from trueup.report.groups import by_stack_set, deployed_as
from trueup.report.wording import ways_to_mend

_SEVERITY = {
    Severity.CRITICAL: "bold red",
    Severity.HIGH: "red",
    Severity.MEDIUM: "yellow",
    Severity.LOW: "blue",
}
_SIGNS = {"+": "green", "-": "red", "~": "yellow"}
_MOST_CHANGES = 8
_MOST_TARGETS = 4


@dataclass(frozen=True, slots=True)
class Terminal:
    colour: bool = False
    width: int = 100

    def paint(self, text: str, style: str = "") -> str:
        text = printable(text)
        return Style.parse(style).render(text) if self.colour and style else text

    def wrapped(self, text: str, style: str = "", indent: str = "  ") -> list[str]:
        lines = textwrap.wrap(
            text, max(40, self.width - len(indent)), break_long_words=False, break_on_hyphens=False
        )
        return [indent + self.paint(line, style) for line in lines]

    def report(self, result: ScanResult, explain: bool = False, with_baselined: bool = True) -> str:
        blocks = by_stack_set(filter(gets_a_block, result.findings))
        sections = [self.instances(alike, result.at) for alike in blocks]
        quiet = [finding for finding in result.findings if not gets_a_block(finding)]
        if not with_baselined:
            quiet = [finding for finding in quiet if finding.status is not Status.BASELINED]
        lists = {
            "Not applied yet (not drift)": [f for f in quiet if not f.is_drift],
            "Expected or decided": [f for f in quiet if f.is_drift],
            "Resolved": list(result.resolved),
        }
        sections += [self.titled(title, self._brief(group)) for title, group in lists.items()]
        warned = (f"{w.location}  {w.address}: {w.message}" for w in result.warnings)
        sections.append(self.titled("Warnings", ["  " + self.paint(line) for line in warned]))
        if explain:
            dropped = [
                f"  {self.paint(f'{d.workspace}  {d.address}  {d.path}')}  "
                + self.paint(f"{d.rule}: {d.reason}", "dim")
                for d in result.dropped
            ]
            sections.append(self.titled("Differences that were dropped", dropped or ["  none"]))
        sections.append(self.titled("Not fully checked", self.gaps(result)))
        sections += [self.titled("Notes", self._notes(result)), self.ways_to_mend(result)]
        return joined(*sections, self.totals(result))

    def ways_to_mend(self, result: ScanResult) -> list[str]:
        lines = [f"  {self.paint(line)}" for line in ways_to_mend(result)]
        return self.titled("These gaps keep a scan from exit 0", lines)

    def totals(self, result: ScanResult) -> list[str]:
        managed = [_managed(result)] if result.shares else []
        style = "bold green" if result.exit_code() == 0 else "bold"
        versions = dict.fromkeys(str(entry.code) for entry in result.coverage if entry.code)
        code = self.wrapped(f"Code: {join_truncated(versions)}.", "dim", "") if versions else []
        return [*code, *managed, *self.wrapped(wording.headline(result), style, "")]

    def instances(
        self, alike: Sequence[Finding], at: datetime, most: int = _MOST_CHANGES
    ) -> list[str]:
        """One finding's block, and the other instances of its StackSet that have the same drift."""
        first, *others = alike
        lines = self.finding(first, at, most)
        if others:
            named = (f"{f.account}/{f.region} {f.id[: wording.SHORT_ID]}" for f in others)
            said = (
                f"The same in {counted(len(others), 'more instance')}: {join_truncated(named, 5)}"
            )
            lines += self.wrapped(said)
        return lines

    def finding(self, finding: Finding, at: datetime, most: int = _MOST_CHANGES) -> list[str]:
        target = deployed_as(finding)
        if finding.stack_set:
            target += f" in {finding.account}/{finding.region}"
        place = str(finding.location or target)
        if finding.location and not place.startswith(target.strip(".")):
            place = f"{target} ({place})"
        head = (
            self.paint(f"{finding.severity.upper():8}", _SEVERITY[finding.severity]),
            f"{finding.kind:9}",
            self.paint(wording.subject(finding), "bold"),
            self.paint(
                f"{place}  {wording.age(finding, at)}  {finding.id[: wording.SHORT_ID]}", "dim"
            ),
        )
        changes = wording.standing_lines(finding, at)
        lines = ["  ".join(head)]
        lines += [f"  {self.paint(line, _SIGNS[line[0]])}" for line in changes[:most]]
        if len(changes) > most:
            lines.append(f"  and {len(changes) - most} more: trueup show {finding.id}")
        lines += self.wrapped(wording.explanation(finding))
        facts = (
            wording.culprit(finding),
            finding.noncompliant and f"fails AWS Config: {join_truncated(finding.noncompliant)}",
            finding.root_stack and f"nested stack: {Target.parse(finding.workspace).label}",
            finding.owner and f"owner: {finding.owner}",
            finding.decision,
        )
        lines += self.wrapped("; ".join(fact for fact in facts if fact))
        if steps := wording.next_steps(finding):
            lines.append(f"  {self.paint(' | '.join(steps), 'cyan')}")
        return lines

    def detail(
        self, finding: Finding, at: datetime, history: Sequence[str], children: str = ""
    ) -> str:
        facts = {
            "id": finding.id,
            "revision": revision(finding),
            "status": finding.status,
            "category": category_name(finding),
            "classified by": finding.rule,
            "remedy": finding.remedy,
            "workspace": f"{finding.workspace} ({finding.tool})",
            "code": finding.code,
            "resource": finding.arn or finding.resource_id,
            "account": " ".join(filter(None, (finding.account, finding.region))),
            "children read": children,
            "environment": finding.environment,
            "channel": finding.channel,
            "first seen": finding.first_seen and timestamp(finding.first_seen),
            "last seen": finding.last_seen and timestamp(finding.last_seen),
            "due": finding.due and timestamp(finding.due),
        }
        sections = [
            self.finding(finding, at, len(finding.changes) + 1),
            [f"  {name:14}{self.paint(str(fact))}" for name, fact in facts.items() if fact],
        ]
        for change in finding.changes:
            live = "was live" if finding.status is Status.RESOLVED else "live"
            recorded = finding.recorded_value(change)
            sides = {"declared": change.declared, "recorded": recorded, live: change.live}
            if finding.tool is Tool.INVENTORY and finding.kind is Kind.CHANGED:
                del sides["declared"]  # it was found from a state, with no code at hand
            lines = [f"  {name:14}{self.paint(shown(side, None))}" for name, side in sides.items()]
            sections.append(self.titled(change.path, lines))
        sections.append(self.titled("History", ["  " + self.paint(line) for line in history]))
        return joined(*sections)

    def titled(self, title: str, lines: list[str]) -> list[str]:
        return [self.paint(title, "bold"), *lines] if lines else []

    def _notes(self, result: ScanResult) -> list[str]:
        """What there is to know of the targets that were checked."""
        by_reason: dict[str, list[str]] = {}
        for entry in result.coverage:
            if entry.status is CoverageStatus.CHECKED and entry.reason:
                by_reason.setdefault(entry.reason, []).append(entry.target)
        notes = (
            f"{join_truncated(names, _MOST_TARGETS)}: {reason}"
            for reason, names in by_reason.items()
        )
        return [line for note in notes for line in self.wrapped(note, "dim")]

    def _brief(self, findings: list[Finding]) -> list[str]:
        lines = []
        for finding in findings:
            why = finding.rule if finding.status is Status.EXPECTED else finding.decision
            head = (
                f"{finding.id[: wording.SHORT_ID]}  {finding.workspace}  {wording.subject(finding)}"
            )
            lines.append(f"  {self.paint(head)}  {self.paint(finding.summary, 'dim')}")
            lines += self.wrapped(wording.culprit(finding) or "", "dim", " " * 12)
            if why and finding.status not in (Status.OPEN, Status.RESOLVED):
                said = why if why.startswith(finding.status) else f"{finding.status}: {why}"
                lines += self.wrapped(said, "dim", " " * 12)
            elif finding.note and "never settles" in finding.note:
                lines += self.wrapped(finding.note, "dim", " " * 12)
        return lines

    def gaps(self, result: ScanResult) -> list[str]:
        lines = []
        for status, names, reason in wording.gaps(result):
            failed = status is CoverageStatus.FAILED
            label = self.paint(f"{status:8}", "bold red" if failed else "yellow")
            named = join_truncated(names, len(names) if failed else _MOST_TARGETS)
            lines.append(f"  {label}{self.paint(named)}")
            lines += self.wrapped(reason, "" if failed else "dim", " " * 10)
        return lines


def joined(*sections: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def gets_a_block(finding: Finding) -> bool:
    risky = finding.status is Status.OPEN and finding.severity.rank >= Severity.HIGH.rank
    return finding.is_open_drift or risky


def _managed(result: ScanResult) -> str:
    managed = sum(share.managed for share in result.shares)
    withheld = sum(share.withheld for share in result.shares)
    total = managed + withheld + sum(share.unmanaged for share in result.shares)
    at_least = "At least " if withheld else ""
    return f"{at_least}{managed} of {total} listed resources are in a state or stack."
