"""trueup audit."""

import csv
import json
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter, validators
from pydantic import TypeAdapter, ValidationError

from trueup.cli.client import project_at
from trueup.cli.decide.shared import Folder, say, table
from trueup.model.clock import timestamp
from trueup.model.drift.decision import resource_of
from trueup.model.errors import TrueupError
from trueup.model.text import counted, truncate
from trueup.report.formats import cell
from trueup.store.triage import audit, audit_search
from trueup.triage.inputs import checked_name, parse_since

app = App(name="audit", help="List the latest records of the audit trail.")

Subject = Annotated[
    str | None, Parameter(help="Only records about this id, address, ARN, incident or text.")
]
Since = Annotated[str | None, Parameter(help="A time, or a duration back from now such as 7d.")]
_RECORD = TypeAdapter(audit.AuditRecord)


@app.default
def list_latest(
    *,
    subject: Subject = None,
    since: Since = None,
    limit: Annotated[
        int, Parameter(help="How many.", validator=validators.Number(gte=1, lte=100_000))
    ] = 50,
    path: Folder = None,
) -> None:
    records = deque(_stored(path, subject, since, limit), limit)
    with project_at(path) as project, project.store.read() as connection:
        about = audit_search.findings_of(connection, records)
    names = {name: resource_of(finding) for name, finding in about.items()}
    rows = [
        (
            *(r.number, timestamp(r.at), r.who, r.action, r.outcome, r.subject),
            *(names.get(r.subject), _reason(r)),
        )
        for r in records
    ]
    header = ("no", "time", "who", "action", "outcome", "subject", "resource", "reason")
    table(header, rows, "No records.")


@app.command
def export(
    *,
    format: Annotated[
        Literal["jsonl", "csv"], Parameter(help="Use csv for a spreadsheet.")
    ] = "jsonl",
    subject: Subject = None,
    since: Since = None,
    path: Folder = None,
) -> None:
    """Print records in full. A whole trail in jsonl can be verified on its own."""
    rows = map(_plain, _stored(path, subject, since))
    if format == "jsonl":
        sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)
        return
    sheet = csv.writer(sys.stdout)
    sheet.writerow(field.name for field in fields(audit.AuditRecord))
    sheet.writerows([cell(str(value)) for value in row.values()] for row in rows)


@app.command
def verify(
    file: Annotated[Path | None, Parameter(help="An export, in place of the store.")] = None,
    /,
    *,
    head: Annotated[str | None, Parameter(help="A head that an earlier check printed.")] = None,
    path: Folder = None,
) -> None:
    """Check the hash chain. Keep the head elsewhere: only it shows records cut from the end."""
    trail = _exported(file) if file else _stored(path, None, None)
    verdict = audit.verify(trail, head.strip().lower() if head else None)
    if verdict.fault:
        raise TrueupError(f"the audit trail is broken: {verdict.fault}")
    say(f"{counted(verdict.records, 'record')}, unbroken. Head: {verdict.head}")


def _reason(record: audit.AuditRecord) -> str:
    """A failure is shown whole, since its error is often at the end."""
    reason = audit_search.reason_of(record)
    return reason if record.outcome == "failed" else truncate(reason, 100)


def _stored(
    path: Path | None, subject: str | None, since: str | None, last: int | None = None
) -> Iterator[audit.AuditRecord]:
    with project_at(path) as project, project.store.read() as connection:
        if last and not subject and not since:
            yield from reversed(audit.latest(connection, last))
        else:
            typed = checked_name(subject, "the subject") if subject else None
            about = audit_search.subjects_named(connection, typed) if typed else ()
            yield from audit.records(connection, about, parse_since(since) if since else None)


def _exported(file: Path) -> Iterator[audit.AuditRecord]:
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield _RECORD.validate_json(line)
            except ValidationError:
                raise TrueupError(
                    f"{file}:{number}: not a UTF-8 jsonl record from `trueup audit export`"
                ) from None


def _plain(record: audit.AuditRecord) -> dict[str, Any]:
    return asdict(record) | {"at": timestamp(record.at)}
