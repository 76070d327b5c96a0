"""`render` gives the gate's answer for a terminal, a pull request or a program."""

import json
from collections.abc import Iterator
from typing import Literal

from trueup.model.clock import timestamp
from trueup.model.remedies.gate import Effect, GateResult, UndoneDrift
from trueup.model.text import counted, join_truncated, truncate
from trueup.report import json_report, wording
from trueup.report.markdown import code
from trueup.report.terminal import Terminal

GateFormat = Literal["table", "markdown", "json"]

_EFFECTS = {
    Effect.OVERWRITES: "The apply overwrites this live change",
    Effect.REMOVES: "The apply removes this, which was added outside the code",
    Effect.RECREATES: "The apply makes this again, after it was deleted outside the code",
    Effect.DESTROYS: "The apply destroys the resource, and this live change with it",
}
_WAY_ON = (
    "To keep a change, put it in the code and plan again. "
    "To let it go, revert it first, or apply in spite of this check."
)
_ROOM = 55_000  # GitHub refuses a comment over 65,536 characters
_MOST_CHANGES = 8
_LONGEST_LINE = 500


def render(result: GateResult, format: GateFormat, terminal: Terminal) -> str:
    if format == "json":
        return _json(result)
    return markdown(result) if format == "markdown" else _table(result, terminal)


def headline(result: GateResult) -> str:
    kept = sum(_size(drift) for drift in result.undone if drift.kept_because)
    undecided = sum(_size(drift) for drift in result.undone if not drift.kept_because)
    parts = []
    if kept:
        parts.append(f"{counted(kept, 'change')} that someone chose to keep")
    if undecided:
        parts.append(f"{counted(undecided, 'live change')} that nobody has decided")
    return f"This apply undoes {', and '.join(parts) or 'no live change'}."


def markdown(result: GateResult) -> str:
    lines = [
        f"### trueup gate: {code(join_truncated(result.workspaces))}",
        "",
        f"**{headline(result)}**",
        "",
    ]
    room = _ROOM
    for number, drift in enumerate(result.undone):
        block = list(_markdown_item(drift))
        room -= sum(map(len, block)) + len(block)
        if room < 0:
            lines.append(f"- and {len(result.undone) - number} more; see the job's log")
            break
        lines += block
    if result.undone:
        lines += ["", _WAY_ON, ""]
    lines += [f"> {code(name)}: {caveat}\n" for name, caveat in result.caveats[:20]]
    return "\n".join(lines).rstrip() + "\n"


def _markdown_item(drift: UndoneDrift) -> Iterator[str]:
    finding = drift.finding
    standing = "kept" if drift.kept_because else "undecided"
    subject = code(truncate(wording.subject(finding), _LONGEST_LINE))
    yield f"- **{standing}**, {finding.severity}: {subject}. {_EFFECTS[drift.effect]}:"
    for line in (*_change_lines(drift), *_facts(drift)):
        yield f"  - {code(truncate(line, _LONGEST_LINE))}"


def _table(result: GateResult, terminal: Terminal) -> str:
    sections = []
    for drift in result.undone:
        finding = drift.finding
        standing = ("KEPT     ", "bold red") if drift.kept_because else ("UNDECIDED", "yellow")
        head = (
            terminal.paint(*standing),
            f"{finding.severity:8}",
            terminal.paint(wording.subject(finding), "bold"),
            terminal.paint(str(finding.location or finding.workspace), "dim"),
        )
        lines = ["  ".join(head), f"  {_EFFECTS[drift.effect]}:"]
        lines += [f"  {terminal.paint(line)}" for line in (*_change_lines(drift), *_facts(drift))]
        sections.append(lines)
    sections += [terminal.wrapped(f"{name}: {text}", "dim", "") for name, text in result.caveats]
    last = terminal.wrapped(headline(result), "bold" if result.undone else "bold green", "")
    sections.append(last + (terminal.wrapped(_WAY_ON, "", "") if result.undone else []))
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def _json(result: GateResult) -> str:
    undone = [
        json_report.finding_json(drift.finding)
        | {"effect": drift.effect, "kept_because": drift.kept_because}
        for drift in result.undone
    ]
    report = {
        "schema": json_report.SCHEMA,
        "checked_at": timestamp(result.at),
        "workspaces": result.workspaces,
        "findings": undone,
        "caveats": [{"workspace": name, "message": text} for name, text in result.caveats],
    }
    return json.dumps(report, indent=2) + "\n"


def _size(drift: UndoneDrift) -> int:
    return len(drift.finding.changes) or 1


def _change_lines(drift: UndoneDrift) -> list[str]:
    lines = wording.change_lines(drift.finding)
    rest = [f"and {len(lines) - _MOST_CHANGES} more"] if lines[_MOST_CHANGES:] else []
    return lines[:_MOST_CHANGES] + rest


def _facts(drift: UndoneDrift) -> list[str]:
    finding = drift.finding
    facts = [wording.culprit(finding), drift.kept_because]
    if drift.is_stored:
        facts.append(f"trueup show {finding.id[: wording.SHORT_ID]}")
    return [fact for fact in facts if fact]
