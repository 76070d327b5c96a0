"""The words of notices: `about_finding` gives a body to queue, and `compose` a message to send."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.model.clock import now, timestamp
from trueup.model.drift.finding import Finding, Severity
from trueup.model.secrets.text import MaskedText, mask_strings, outgoing
from trueup.model.text import counted, join_truncated, printable
from trueup.notify.channels import ChannelMessage
from trueup.report import wording
from trueup.report.json_report import SCHEMA, finding_json
from trueup.store.service.notices import DIGEST, Notice, NoticeKind
from trueup.triage.links import code_line, repository_name

_MOST_SPELLED_OUT = 10
_MOST_CHANGES = 5
_LONGEST_LINE = 300
_LONGEST_LINK = 2000
_FOR_PROGRAMS = ("finding", "alarm", "repository", "links")
_HEADINGS = {
    NoticeKind.OPENED: "Drift",
    NoticeKind.WORSENED: "Worse",
    NoticeKind.OVERDUE: "Overdue",
    NoticeKind.RESOLVED: "Resolved",
    NoticeKind.ACCEPTED: "Accepted",
    NoticeKind.ALARM: "trueup alarm",
    NoticeKind.ALARM_ENDED: "trueup alarm ended",
}


def about_finding(
    finding: Finding, news: NoticeKind, is_canary: bool, links: Mapping[str, str]
) -> dict[str, Any]:
    place = " ".join(filter(None, (finding.account, finding.region)))
    title = f"{wording.subject(finding)} in {finding.workspace}"
    if place:
        title += f" ({place})"
    changes = wording.standing_lines(finding, now())
    rest = len(changes) - _MOST_CHANGES
    lines = list(changes[:_MOST_CHANGES])
    if rest > 0:
        lines.append(f"and {counted(rest, 'more change')}")
    repository = repository_name(finding)
    code = [repository, code_line(finding.location) if finding.location else None]
    where = f"in {', '.join(filter(None, code))}" if any(code) else ""
    if news.is_an_end:
        lines = [f"was: {finding.summary}", finding.decision or "", where]
    else:
        due = f"due {timestamp(finding.due)}" if finding.due else ""
        lines += [
            wording.culprit(finding) or "who did it is not known",
            where,
            ", ".join(filter(None, (finding.owner and f"owner {finding.owner}", due))),
            " | ".join(wording.next_steps(finding)),
        ]
    if is_canary:
        lines = ["This is trueup's canary, which puts itself back. There is nothing to do."]
    return {
        "title": f"{finding.severity.upper()} {title}",
        "lines": list(filter(None, lines)),
        "finding": finding_json(finding),
        "repository": repository,
        "links": dict(links),
    }


def about_alarm(name: str, message: str) -> dict[str, Any]:
    return {"title": name, "lines": [message], "alarm": {"name": name, "message": message}}


def compose(message_id: str, notices: Sequence[Notice]) -> ChannelMessage:
    worst_first = sorted(notices, key=lambda notice: (notice.news.is_an_end, -notice.severity))
    first = worst_first[0]
    many = len(notices) > 1
    severity = list(Severity)[first.severity]
    title = _title(worst_first, severity) if many else _heading(first)
    lines: list[MaskedText] = []
    for notice in worst_first[:_MOST_SPELLED_OUT]:
        if many:
            lines += [_line(_heading(notice)), *_lines_of(notice), _line("")]
        else:
            lines += _lines_of(notice)
    if (rest := len(notices) - _MOST_SPELLED_OUT) > 0:
        lines.append(_line(f"And {rest} more. The dashboard and `trueup findings` have them all."))
    items = [
        {"news": notice.news, "at": timestamp(notice.created_at)}
        | {key: notice.body[key] for key in _FOR_PROGRAMS if key in notice.body}
        for notice in notices
    ]
    heading = _line(title)
    document = {
        "schema": SCHEMA,
        "id": message_id,
        "title": heading,
        "notices": mask_strings(items),
    }
    links = tuple(
        (_line(f"{name.capitalize()}: {notice.body['title']}" if many else name.capitalize()), url)
        for notice in worst_first[:_MOST_SPELLED_OUT]
        for name, url in _links_of(notice).items()
    )
    return ChannelMessage(message_id, heading, tuple(lines), severity, document, links)


def _line(text: str) -> MaskedText:
    return outgoing(printable(text), _LONGEST_LINE)


def _lines_of(notice: Notice) -> list[MaskedText]:
    links = (MaskedText(f"{name}: {url}") for name, url in _links_of(notice).items())
    return [*map(_line, notice.body["lines"]), *links]


def _links_of(notice: Notice) -> dict[str, MaskedText]:
    """An alarm has none, and nor has a notice that an earlier release queued."""
    links = notice.body.get("links", {})
    return {name: outgoing(printable(url), _LONGEST_LINK) for name, url in links.items()}


def _heading(notice: Notice) -> str:
    return f"{_HEADINGS[notice.news]}: {notice.body['title']}"


def _title(notices: Sequence[Notice], worst: Severity) -> str:
    first = notices[0]
    if first.cause == DIGEST:
        counts = Counter(notice.news for notice in notices)
        return "Drift digest: " + ", ".join(f"{n} {news}" for news, n in counts.items())
    if "alarm" in first.body:
        return f"{_HEADINGS[first.news]}: {join_truncated(notice.subject for notice in notices)}"
    return f"{_HEADINGS[first.news]}: {len(notices)} findings {first.cause}, the worst {worst}"
