"""Render the value that `review` or `readiness` gives, as JSON, HTML, Markdown or text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from importlib.resources import files
from typing import NamedTuple

from trueup.governance.measures import Distribution, span
from trueup.governance.questions import LEVELS
from trueup.governance.recovery import Readiness
from trueup.governance.report import GovernanceReport
from trueup.model.clock import timestamp
from trueup.model.text import counted, printable
from trueup.report.markdown import code
from trueup.report.templating import environment
from trueup.report.wording import SHORT_ID
from trueup.tags.report.rows import as_markdown, escaped

NOT_KNOWN = "not known"
_MOST_ROWS = 20
_BLOCKS = "▁▂▃▄▅▆▇█"


class Figure(NamedTuple):
    name: str
    value: str
    basis: str


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[object]]


def headline(review: GovernanceReport) -> str:
    known = [day for day in review.days if day.drifted is not None]
    if not known:
        return "Whether there is drift is not known: nothing was checked in this period."
    first = known[0]
    last = known[-1]
    now = f"{counted(last.drifted or 0, 'resource')} drifted on {last.day}"
    now += f", {last.security_critical} of them security-critical"
    gaps = len(review.not_checked)
    doubt = f" {counted(gaps, 'target')} not fully checked may hold more." if gaps else ""
    if review.direction is None:
        return f"The trend is not known, with scans on one day only. {now}.{doubt}"
    return f"Drift is {review.direction}: {now}, against {first.drifted} on {first.day}.{doubt}"


def figures(review: GovernanceReport) -> list[Figure]:
    fixes = review.automatic_fixes
    exceptions = review.exceptions
    incidents = review.incidents
    scanned = review.open_findings is not None
    return [
        _timed("Drift age", review.drift_age, "open finding", "nothing was checked")
        if review.drift_age or not scanned
        else Figure("Drift age", "none", "no drift is open"),
        _timed("Time to detect", review.time_to_detect, "change", "CloudTrail dated no change"),
        _timed("Time to resolve", review.time_to_resolve, "finding", "nothing was resolved"),
        Figure("Overdue", str(len(review.overdue)), f"of {review.open_findings} open")
        if scanned
        else Figure("Overdue", NOT_KNOWN, "nothing was checked"),
        Figure(
            "Automatic fixes",
            f"{100 * fixes.succeeded // fixes.attempted}%",
            f"{fixes.succeeded} of {fixes.attempted} confirmed by a scan",
        )
        if fixes
        else Figure("Automatic fixes", NOT_KNOWN, "none was tried"),
        Figure(
            "Exceptions",
            f"{exceptions.live} live",
            f"{exceptions.made} made and {exceptions.expired} expired in the period",
        ),
        Figure(
            "Tied to incidents",
            counted(sum(incident.findings for incident in incidents), "finding"),
            f"in {counted(len(incidents), 'logged incident')}",
        ),
    ]


def tables(review: GovernanceReport) -> Iterator[Table]:
    gaps = [(gap.target, gap.reason) for gap in review.not_checked]
    yield Table("Not fully checked", ("Target", "Why"), gaps)
    late = [
        (f.severity, f.resource, f.workspace, f.owner or "nobody", f"{f.due:%Y-%m-%d}", f.finding)
        for f in review.overdue
    ]
    yield Table("Overdue", ("Severity", "Resource", "Workspace", "Owner", "Due", "Finding"), late)
    tied = [
        (i.name, "closed" if i.closed else "open", i.changes, i.findings, i.unresolved)
        for i in review.incidents
    ]
    yield Table("Incidents", ("Incident", "State", "Changes", "Findings", "Unresolved"), tied)
    for noun in ("Resource", "Team", "Actor"):
        repeats = [astuple(repeat) for repeat in getattr(review.recurring, f"{noun.lower()}s")]
        yield Table(f"{noun}s that recur", (noun, "Times", "Prevention"), repeats)


def _timed(name: str, spread: Distribution | None, noun: str, why_not: str) -> Figure:
    if spread is None:
        return Figure(name, NOT_KNOWN, why_not)
    basis = f"median of {counted(spread.samples, noun)}; 90% within {span(spread.p90_seconds)}"
    return Figure(name, span(spread.median_seconds), basis)


def as_json(value: GovernanceReport | Readiness) -> str:
    return json.dumps({"schema": 1, **asdict(value)}, indent=2, default=timestamp) + "\n"


def review_html(review: GovernanceReport) -> str:
    """One file, with no script and no network."""
    theme = files("trueup.report").joinpath("static/theme.css").read_text(encoding="utf-8")
    page = environment("trueup.governance").get_template("report.html")
    return page.render(
        review=review,
        headline=headline,
        figures=figures,
        tables=tables,
        not_known=NOT_KNOWN,
        levels=LEVELS,
        theme=theme,
        most=_MOST_ROWS,
    )


def review_markdown(review: GovernanceReport) -> str:
    return "\n\n".join(_sections(review)) + "\n"


def _sections(review: GovernanceReport) -> Iterator[str]:
    yield f"# Drift report, {review.since:%Y-%m-%d} to {review.at:%Y-%m-%d}"
    yield f"**{headline(review)}**"
    yield "\n".join(
        [
            "```",
            f"drifted            {_sparkline([day.drifted for day in review.days])}",
            f"security-critical  {_sparkline([day.security_critical for day in review.days])}",
            "```",
            "One mark a day; `·` is a day with no scan.",
        ]
    )
    yield _table(("Measure", "Value", "Basis"), figures(review))
    level = review.maturity
    yield f"## Maturity: {level.level}, {level.name}"
    if level.next_needs:
        yield f"Level {level.level + 1}, {LEVELS[level.level + 1]}, needs:"
        yield _bullets(level.next_needs)
    for answer in review.answers:
        yield from (f"## {answer.question}", _prose(answer.answer))
        if answer.details:
            yield _bullets(answer.details)
    for title, header, rows in tables(review):
        if rows:
            yield from (f"## {title}", _table(header, rows[:_MOST_ROWS]))
            if len(rows) > _MOST_ROWS:
                yield f"And {len(rows) - _MOST_ROWS} more."


def _sparkline(values: Sequence[int | None]) -> str:
    top = max((value for value in values if value is not None), default=None)
    marks = ("·" if v is None else _BLOCKS[-(-v * 7 // (top or 1))] for v in values)
    return f"{''.join(marks)}  {NOT_KNOWN if top is None else f'at most {top}'}"


def _prose(text: str) -> str:
    """Code spans stay, and all else is escaped, so that a name from the cloud is only text."""
    parts = enumerate(text.split("`"))
    return "".join(code(part) if number % 2 and part else escaped(part) for number, part in parts)


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {_prose(line)}" for line in lines)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    plain = ([str(cell).replace("`", "") for cell in row] for row in rows)
    return as_markdown(header, [dict(zip(header, row, strict=True)) for row in plain])


def readiness_text(ready: Readiness) -> str:
    lines = []
    for found in ready.differences:
        facts = [found.workspace, found.kind, found.status, (found.finding or "")[:SHORT_ID]]
        facts += [f"due {found.due:%Y-%m-%d}"] if found.due else []
        lines.append("  ".join([found.resource, *filter(None, facts)]))
        lines += [*(f"  {change}" for change in found.changes), f"  {found.effect}", ""]
    if ready.not_checked:
        lines += ["Not checked", *(f"  {g.target}: {g.reason}" for g in ready.not_checked), ""]
    scope = counted(len(ready.workspaces), "workspace")
    if ready.differences:
        ways = counted(len(ready.differences), "way")
        lines.append(f"Not ready: a rebuild of {scope} would differ from what runs in {ways}.")
    elif ready.not_checked:
        lines.append("Not known: no difference was seen, but not everything was checked.")
    else:
        lines.append(f"Ready: a rebuild of {scope} would match what runs. Data is not compared.")
    return "".join(f"{printable(line)}\n" for line in lines)
