"""What a backfill did, or would do, with each key."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from trueup.model.drift.scan import Coverage
from trueup.model.estate.tags import KeyResult, TagOutcome, TagResource
from trueup.model.text import counted, printable
from trueup.report.json_report import coverage_json
from trueup.report.table import aligned
from trueup.tags.report.rows import WIDEST_COLUMN, Row, as_csv, as_markdown

TagFormat = Literal["table", "json", "csv", "markdown"]

RESOURCE_COLUMNS = ("arn", "account", "region", "resource_type", "workspace", "address", "owner")
_COLUMNS = (*RESOURCE_COLUMNS, "key", "value", "outcome", "reason")


def resource_row(resource: TagResource) -> dict[str, object]:
    return {name: getattr(resource, name) for name in RESOURCE_COLUMNS}


def name_of(resource: TagResource) -> str:
    return f"{resource.workspace}  {resource.address}" if resource.address else resource.arn


def render_results(
    results: Sequence[KeyResult], gaps: Sequence[Coverage], format: TagFormat, *, applied: bool
) -> str:
    if format == "table":
        return _table(results, applied)
    rows: list[Row] = [
        resource_row(r.resource) | {c: getattr(r, c) for c in ("key", "value", "outcome", "reason")}
        for r in results
    ]
    if format != "json":
        return (as_csv if format == "csv" else as_markdown)(_COLUMNS, rows)
    counts = Counter(result.outcome for result in results)
    document = {"schema": 1, "applied": applied, "counts": counts, "results": rows}
    return json.dumps(document | {"gaps": [coverage_json(gap) for gap in gaps]}, indent=2)


def _table(results: Sequence[KeyResult], applied: bool) -> str:
    """Under each outcome and reason, the keys that it is true of."""
    groups: dict[tuple[TagOutcome, str], list[KeyResult]] = {}
    for result in sorted(results, key=lambda result: list(TagOutcome).index(result.outcome)):
        groups.setdefault((result.outcome, result.reason), []).append(result)
    parts = [
        f"{outcome.upper()}  {printable(reason)}\n"
        + aligned([("", _tag(result), name_of(result.resource)) for result in those], WIDEST_COLUMN)
        for (outcome, reason), those in groups.items()
    ]
    counts = Counter(outcome for (outcome, _), those in groups.items() for _ in those)
    resources = counted(len({result.resource.arn for result in results}), "resource")
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    ending = [f"{counted(len(results), 'key')} on {resources}" + (f": {tally}." if tally else ".")]
    if not applied and counts[TagOutcome.WRITE]:
        ending.append("This was a dry run. Add --apply to write.")
    if counts[TagOutcome.CODE_CHANGE]:
        ending.append("`trueup tags propose`, with the same options, drafts the code changes.")
    return "\n\n".join([*parts, "\n".join(ending)])


def _tag(result: KeyResult) -> str:
    shown = result.value and result.outcome not in (TagOutcome.PRESENT, TagOutcome.PIPELINE)
    return f"{result.key}={result.value}" if shown else result.key
