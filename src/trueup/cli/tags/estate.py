"""The tag commands that have the code at hand: check, backfill, propose and manifest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from trueup.aws.sqs_queue import open_queue
from trueup.cli.client import person
from trueup.cli.decide.shared import ask
from trueup.cli.output import emit, progress, say
from trueup.cli.tags.common import CodeFolder
from trueup.model.drift.finding import Tool
from trueup.model.errors import RefusedError
from trueup.model.estate.tags import TagOutcome
from trueup.model.text import counted, join_truncated, printable
from trueup.project import Project, open_project
from trueup.tags import backfill as filling
from trueup.tags import check as checking
from trueup.tags import propose as proposing
from trueup.tags.ledger.manifests import manifest_text
from trueup.tags.ledger.refresh import TagEstate, read_estate
from trueup.tags.ledger.scanned_manifests import scanned_manifests
from trueup.tags.repair import TagRequest
from trueup.tags.report.compliance import render_compliance
from trueup.tags.report.results import TagFormat, name_of, render_results
from trueup.tags.sheet import read_sheet

Settings = Annotated[tuple[str, ...], Parameter(name="--set", json_list=False)]
FromFile = Annotated[Path | None, Parameter(name="--from")]
_HERE = Path()


def check(
    path: CodeFolder = _HERE, *, enqueue: str | None = None, format: TagFormat = "table"
) -> int:
    """Report compliance with the tag policy, by account, owner and key. Exits 2 on a violation.

    Parameters
    ----------
    enqueue
        Send a verdict for each violating resource to this queue: its URL, ARN or name.
    format
        How to print the report.
    """
    with open_project(path) as project:
        checking.judged_keys(project.config.tags)
        queue = open_queue(enqueue) if enqueue else None
        known = _survey(project)
        with _progress("Reading tags", len(known.index.resources())) as advance:
            report = checking.check(known, advance)
    emit(render_compliance(report.compliance, report.resources, known.gaps, format) + "\n")
    if queue:
        bodies = [verdict.body() for verdict in checking.verdicts(report)]
        queue.send(bodies)
        say(f"Sent {counted(len(bodies), 'verdict')} to {queue.name}.")
    total = report.compliance.total
    return 1 if known.failed or total.unread else 2 if total.violating else 0


def backfill(
    path: CodeFolder = _HERE,
    *,
    settings: Settings = (),
    file: FromFile = None,
    apply: bool = False,
    yes: bool = False,
    format: TagFormat = "table",
) -> int:
    """Add missing tags wherever an apply will keep them. It never overwrites or removes one.

    Parameters
    ----------
    settings
        KEY=VALUE, for every resource. With no --set or --from, the policy's rules give values.
    file
        A CSV with a column named arn, id, workspace or account, and one for each key.
    apply
        Write the tags. Without it, this is a dry run.
    yes
        Do not ask before writing.
    format
        How to print each key's outcome.
    """
    with _asked(path, settings, file) as (known, requests):
        repairer = known.repairer()
        if not (apply and yes):
            with _progress("Reading tags", len(requests)) as advance:
                results = filling.preview(repairer, requests, advance)
            writes = [result for result in results if result.outcome is TagOutcome.WRITE]
            resources = counted(len({result.resource.arn for result in writes}), "resource")
            if (
                apply
                and writes
                and not _agreed(f"Add {counted(len(writes), 'tag')} to {resources}?")
            ):
                raise RefusedError("nothing was written; answer y, or give --yes")
            # Only what was agreed to, even if more has gone missing since.
            requests = filling.only(requests, writes)
        if apply:
            with _progress("Tagging", len(requests)) as advance:
                done = filling.apply(repairer, requests, advance)
            results = done if yes else filling.updated(results, done)
    emit(render_results(results, known.gaps, format, applied=apply) + "\n")
    return 1 if known.failed else filling.exit_code(results, applied=apply)


def propose(
    path: CodeFolder = _HERE,
    *,
    settings: Settings = (),
    file: FromFile = None,
    ignore: bool = False,
    apply: bool = False,
    pr: bool = False,
) -> int:
    """Draft code changes for the missing tags that the next apply would remove.

    Parameters
    ----------
    settings
        KEY=VALUE, as for backfill.
    file
        A CSV, as for backfill.
    ignore
        Add the keys to the provider's ignore_tags, instead of the tags to each resource.
    apply
        Make the change. Without it, only the diff is printed.
    pr
        With --apply, open a pull request and leave the files alone.
    """
    with _asked(path, settings, file) as (known, requests):
        with _progress("Reading tags", len(requests)) as advance:
            results = filling.preview(known.repairer(), requests, advance)
        proposal = proposing.propose(known, results, ignore=ignore)
        for line in proposal.diff.splitlines():
            print("\t".join(map(printable, line.split("\t"))))
        for result, why in proposal.left:
            say(f"No edit for {result.key} on {name_of(result.resource)}: {why}")
        if not proposal.covered:
            say("There is nothing that trueup can edit.")
        elif apply:
            print(printable(proposing.deliver_proposal(known, proposal, pull_request=pr)))
        else:
            say("A plan confirms this change. Add --apply to make it, and --pr for a pull request.")
    if known.failed or filling.exit_code(results, applied=False):
        return 1
    return RefusedError.exit_code if apply and proposal.left and not proposal.covered else 0


def manifest(path: CodeFolder = _HERE, *, unmanaged: bool = False) -> int:
    """Print who owns each tag key, as JSON for `trueup tags import`. It holds no tag values.

    Parameters
    ----------
    unmanaged
        Also list what is in no state or stack. Give it only where the scan sees them all.
    """
    with open_project(path) as project:
        known = _survey(project)
        manifests = [
            found
            for found in scanned_manifests(project.store)
            if (unmanaged or found.tool is not Tool.INVENTORY) and not known.index.stale(found)
        ]
    print(manifest_text(manifests))
    return int(known.failed)


@contextmanager
def _asked(
    path: Path, settings: Sequence[str], file: Path | None
) -> Iterator[tuple[TagEstate, list[TagRequest]]]:
    given = filling.GivenTags(filling.parse_settings(settings), read_sheet(file) if file else None)
    if given.sheet and given.sheet.unused:
        say(f"{file}: {given.sheet.note}")
    with open_project(path) as project:
        given.check(project.config.tags)
        known = _survey(project)
        resources = known.index.resources()
        if unmatched := given.unmatched(resources):
            rows = counted(len(unmatched), "row")
            say(
                f"{file}: no scan knows the subject of {rows}, left out: "
                f"{join_truncated(unmatched, 10)}"
            )
        yield known, given.requests(project.config.tags, resources)


def _agreed(question: str) -> bool:
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


def _survey(project: Project) -> TagEstate:
    with progress() as scanning:
        known = read_estate(project, person(), say, scanning)
    for gap in known.gaps:
        say(f"{gap.target} is {gap.status}: {gap.reason}")
    return known


@contextmanager
def _progress(title: str, total: int) -> Iterator[Callable[[int], object]]:
    """A bar on a terminal; in a log, a line for each batch of a long run."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=total)

        def advance(count: int) -> None:
            bar.advance(task, count)
            if not console.is_terminal and count < total:
                say(f"{title}: {bar.tasks[0].completed:.0f} of {total}")

        yield advance
