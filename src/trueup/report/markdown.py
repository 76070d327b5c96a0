"""Markdown for a pull request. Cloud text is always in a code span, where it can do nothing."""

import re
from collections.abc import Iterator

from trueup.model.drift.finding import Finding, Status
from trueup.model.drift.scan import ScanResult
from trueup.model.text import counted, join_truncated, printable, truncate
from trueup.report import wording
from trueup.report.groups import by_stack_set, deployed_as
from trueup.report.wording import ways_to_mend

_ROOM = 55_000  # GitHub refuses a comment over 65,536 characters
_MOST_LISTED = 20
_MOST_CHANGES = 6


def code(text: object) -> str:
    value = printable(str(text))
    fence = "`" * (max(map(len, re.findall("`+", value)), default=0) + 1)
    return f"{fence} {value} {fence}" if "`" in value else f"`{value}`"


def render(result: ScanResult, explain: bool = False) -> str:
    lines = ["## trueup", "", f"**{wording.headline(result)}**"]
    gaps = [
        f"**{status}** {code(join_truncated(names))}: {code(truncate(reason, 1000))}"
        for status, names, reason in wording.gaps(result)
    ]
    lines += _listed("Not fully checked", gaps)
    if mending := ways_to_mend(result):
        lines += ["", "These gaps keep a scan from exit 0:", ""]
        lines += [f"    {printable(line)}" for line in mending]
    room = _ROOM - sum(map(len, lines))
    every = (*result.findings, *result.resolved)
    listed = by_stack_set(f for f in every if f.status is not Status.BASELINED)
    lines += ["", "### Findings", ""] if listed else []
    for number, (finding, *others) in enumerate(listed):
        block = list(_finding(finding, result))
        if others:
            named = join_truncated((f"{f.account}/{f.region}" for f in others), 5)
            block.append(f"  - the same in {counted(len(others), 'more instance')}: {code(named)}")
        room -= sum(map(len, block)) + len(block)
        if room < 0:
            lines.append(f"- and {sum(map(len, listed[number:]))} more; run `trueup findings`")
            break
        lines += block
    warned = [f"{code(w.location)} {code(w.address)}: {w.message}" for w in result.warnings]
    lines += _listed("Warnings", warned)
    if explain:
        dropped = [f"{code(f'{d.address} {d.path}')}: {d.rule}" for d in result.dropped]
        lines += _listed("Differences that were dropped", dropped, len(dropped))
    return "\n".join(lines) + "\n"


def _listed(title: str, items: list[str], most: int = _MOST_LISTED) -> list[str]:
    if not items:
        return []
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return ["", f"### {title}", "", *(f"- {item}" for item in items[:most] + rest)]


def _finding(finding: Finding, result: ScanResult) -> Iterator[str]:
    standing = f"**{finding.severity}**" if finding.is_open_drift else finding.status.value
    place = code(finding.location or deployed_as(finding))
    if finding.location and finding.construct:  # one line of a CDK app may make many stacks
        place += f" of {code(deployed_as(finding))}"
    yield (
        f"- {standing} {finding.kind} {code(wording.subject(finding))} in {place} "
        f"({wording.age(finding, result.at)}, `{finding.id[: wording.SHORT_ID]}`)"
    )
    changes = wording.change_lines(finding)
    yield from (f"  - {code(line)}" for line in changes[:_MOST_CHANGES])
    if changes[_MOST_CHANGES:]:
        yield f"  - and {len(changes) - _MOST_CHANGES} more"
    if culprit := wording.culprit(finding):
        yield f"  - {code(culprit)}"
