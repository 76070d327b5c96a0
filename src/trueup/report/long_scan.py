"""A scan with too much to print: the worst findings, groups with counts, and the next step."""

from collections import Counter
from collections.abc import Sequence

from trueup.model.drift.finding import Finding, Kind, Severity, Status
from trueup.model.drift.scan import ScanResult
from trueup.model.text import counted
from trueup.report.groups import by_stack_set, group_lines
from trueup.report.table import aligned
from trueup.report.terminal import Terminal, gets_a_block, joined

# A log also holds the lines of progress, and both together should fit in 120.
MOST_LINES = 100
_FOR_FINDINGS = 44
_FOR_ONE_FINDING = 9
_FOR_GROUPS = 18
_FOR_GAPS = 14
_ALIKE = 3
_CHANGES = 3


def fit_to_screen(terminal: Terminal, result: ScanResult) -> str:
    """The whole report if it is short enough, and otherwise its summary."""
    if sum(f.status is not Status.BASELINED for f in result.findings) < MOST_LINES:
        whole = terminal.report(result, with_baselined=False)
        if whole.count("\n") <= MOST_LINES:
            return whole
    drift = [finding for finding in result.findings if finding.is_open_drift]
    groups = [f"  {terminal.paint(line)}" for line in group_lines(drift, _FOR_GROUPS)]
    gaps = _cut(terminal.gaps(result), _FOR_GAPS, "more lines: trueup findings")
    return joined(
        *_worst(terminal, result),
        terminal.titled(f"All {counted(len(drift), 'open finding')}", groups),
        terminal.titled("Not fully checked", gaps),
        terminal.ways_to_mend(result) if result.exit_code() == 1 else [],
        terminal.totals(result),
        terminal.titled("Next", _next_steps(terminal, result, drift)),
    )


def _worst(terminal: Terminal, result: ScanResult) -> list[list[str]]:
    """Blocks for the most severe findings. A few stand for many that are alike."""
    blocks = []
    room = _FOR_FINDINGS
    shown: Counter[tuple[Severity, Kind, str]] = Counter()
    worst_first = sorted(filter(gets_a_block, result.findings), key=lambda f: -f.severity.rank)
    for alike in by_stack_set(worst_first):
        finding = alike[0]
        group = (finding.severity, finding.kind, finding.resource_type)
        shown[group] += 1
        if shown[group] > _ALIKE and finding.severity is not Severity.CRITICAL:
            continue
        whole = terminal.instances(alike, result.at, _CHANGES)
        block = _cut(whole, _FOR_ONE_FINDING, f"more lines: trueup show {finding.id}")
        room -= len(block) + 1
        if room < 0:
            break
        blocks.append(block)
    return blocks


def _cut(lines: list[str], most: int, rest: str) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"  and {len(lines) - most + 1} {rest}"]


def _next_steps(terminal: Terminal, result: ScanResult, drift: Sequence[Finding]) -> list[str]:
    steps = []
    urgent = sum(finding.severity.rank >= Severity.HIGH.rank for finding in drift)
    if 0 < urgent < len(drift):
        steps.append(("trueup findings --severity high", f"the {urgent} that matter most"))
    warned = f", and {counted(len(result.warnings), 'warning')}" if result.warnings else ""
    steps.append(("trueup findings", f"every finding in full{warned}; --help lists the filters"))
    if drift and not any(finding.status is Status.BASELINED for finding in result.findings):
        command = 'trueup baseline accept --reason "here before trueup"'
        steps.append((command, "then only what is new or worse is open"))
    return [f"  {terminal.paint(line, 'cyan')}" for line in aligned(steps).splitlines()]
