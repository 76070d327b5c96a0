"""What a notice says: what changed, who did it and what to run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from trueup.model.clock import now, timestamp
from trueup.model.drift.finding import Finding, Severity
from trueup.model.secrets.text import mask_strings, outgoing
from trueup.model.text import counted, join_truncated, printable
from trueup.notify.channels import ChannelMessage
from trueup.report import wording
from trueup.report.json_report import SCHEMA, finding_json
from trueup.store.service.notices import DIGEST, Notice, NoticeKind

_MOST_SPELLED_OUT = 10
_MOST_CHANGES = 5
_LONGEST_LINE = 300
_HEADINGS = {
    NoticeKind.OPENED: "Drift",
    NoticeKind.WORSENED: "Worse",
    NoticeKind.OVERDUE: "Overdue",
    NoticeKind.RESOLVED: "Resolved",
    NoticeKind.ACCEPTED: "Accepted",
    NoticeKind.ALARM: "trueup alarm",
    NoticeKind.ALARM_ENDED: "trueup alarm ended",
}


def about_finding(finding: Finding, news: NoticeKind, is_canary: bool) -> dict[str, Any]:
    place = " ".join(filter(None, (finding.account, finding.region)))
    title = f"{wording.subject(finding)} in {finding.workspace}"
    if place:
        title += f" ({place})"
    changes = wording.standing_lines(finding, now())
    rest = len(changes) - _MOST_CHANGES
    lines = list(changes[:_MOST_CHANGES])
    if rest > 0:
        lines.append(f"and {counted(rest, 'more change')}")
    if news.is_an_end:
        lines = [f"was: {finding.summary}", finding.decision or ""]
    else:
        due = f"due {timestamp(finding.due)}" if finding.due else ""
        lines += [
            wording.culprit(finding) or "who did it is not known",
            ", ".join(filter(None, (finding.owner and f"owner {finding.owner}", due))),
            " | ".join(wording.next_steps(finding)),
        ]
    if is_canary:
        lines = ["This is trueup's canary, which puts itself back. There is nothing to do."]
    return {
        "title": f"{finding.severity.upper()} {title}",
        "lines": list(filter(None, lines)),
        "finding": finding_json(finding),
    }


def about_alarm(name: str, message: str) -> dict[str, Any]:
    return {"title": name, "lines": [message], "alarm": {"name": name, "message": message}}


def compose(message_id: str, notices: Sequence[Notice]) -> ChannelMessage:
    worst_first = sorted(notices, key=lambda notice: (notice.news.is_an_end, -notice.severity))
    first = worst_first[0]
    many = len(notices) > 1
    severity = list(Severity)[first.severity]
    title = _title(worst_first, severity) if many else _heading(first)
    lines: list[str] = []
    for notice in worst_first[:_MOST_SPELLED_OUT]:
        if many:
            lines += [_heading(notice), *notice.body["lines"], ""]
        else:
            lines += notice.body["lines"]
    if (rest := len(notices) - _MOST_SPELLED_OUT) > 0:
        lines.append(f"And {rest} more. The dashboard and `trueup findings` have them all.")
    items = [
        {"news": notice.news, "at": timestamp(notice.created_at)}
        | {key: notice.body[key] for key in ("finding", "alarm") if key in notice.body}
        for notice in notices
    ]
    heading, *text = (outgoing(printable(line), _LONGEST_LINE) for line in (title, *lines))
    document = {
        "schema": SCHEMA,
        "id": message_id,
        "title": heading,
        "notices": mask_strings(items),
    }
    return ChannelMessage(message_id, heading, tuple(text), severity, document)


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
