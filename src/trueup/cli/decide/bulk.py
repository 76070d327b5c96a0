"""Deciding many findings with one command: choose, preview, confirm, report."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from trueup.cli.client import Client
from trueup.cli.decide.shared import ask, say
from trueup.cli.filters import Filters
from trueup.diff.summary import shown
from trueup.model.drift.decision import ACCESS, is_access
from trueup.model.drift.finding import Finding, Status
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.text import counted, join_truncated, truncate
from trueup.report import wording
from trueup.report.groups import group_lines
from trueup.report.table import aligned
from trueup.triage import bulk
from trueup.triage.bulk import BulkResult
from trueup.triage.decide import Shown

OptionalId = Annotated[
    str | None,
    Parameter(name="ID", help="The finding's id, or its first characters. For many, use filters."),
]
_MOST_NAMED = 15
_MOST_GROUPS = 25


@Parameter(name="*", group="Filters")
@dataclass(frozen=True, kw_only=True)
class Selection(Filters):
    all: Annotated[bool, Parameter(help="Every finding that the command fits.")] = False

    def check(self, finding: str | None, *for_one_only: object) -> None:
        """A command takes an id or filters, and never both or neither."""
        has_filters = self.all or not self.is_empty
        if (finding is not None) == has_filters:
            raise TrueupError("give either a finding's id, or filters such as --kind, or --all")
        if has_filters and any(for_one_only):
            raise TrueupError("--attribute and --revision go with a finding's id, not with filters")


NO_SELECTION = Selection()


def decide_many(
    client: Client,
    selection: Selection,
    verbs: tuple[str, str],
    yes: bool,
    decide: Callable[[str, Shown], object],
    usual: Sequence[Status] = (Status.OPEN,),
) -> int:
    """`verbs` are such as ("acknowledge", "Acknowledged"). Returns the exit code."""
    chosen = client.query(bulk.select, selection.to_decide(), usual)
    if not confirmed(chosen, verbs[0], yes):
        return 0
    return reported(bulk.for_each(chosen, decide), verbs[1])


def confirmed(chosen: Sequence[Finding], verb: str, yes: bool) -> bool:
    """Show what the command would cover, and ask."""
    if not chosen:
        say(f"No finding matches, so there is nothing to {verb}.")
        return False
    say(f"This would {verb} {counted(len(chosen), 'finding')}:")
    worst = sorted(chosen, key=lambda finding: -finding.severity.rank)[:_MOST_NAMED]
    rows = [
        (f.id[: wording.SHORT_ID], f.severity, wording.subject(f), truncate(f.summary, 80))
        for f in worst
    ]
    say(*(f"  {line}" for line in aligned(rows, 60).splitlines()))
    say(*access_lines(chosen))
    if len(chosen) > len(worst):
        say("Those are the worst. In all:")
        say(*(f"  {line}" for line in group_lines(chosen, _MOST_GROUPS)))
    answer = "yes" if yes else ask("Go ahead? [y/N]")
    if answer is None:
        say("That was a preview, and nothing was changed. Add --yes to go ahead.")
    elif answer.lower() not in ("y", "yes"):
        say("Called off. Nothing was changed.")
    return (answer or "").lower() in ("y", "yes")


def access_lines(chosen: Sequence[Finding]) -> list[str]:
    """Who may use each unmanaged resource. A decision covers just these values."""
    by_finding = [
        (finding, held)
        for finding in sorted(chosen, key=lambda finding: -finding.severity.rank)
        if (held := [c for c in finding.changes if is_access(c.path) and c.live])
    ]
    lines = ["It covers this access, and any change to it is open again:"] if by_finding else []
    for finding, changes in by_finding:
        lines.append(f"  {finding.id[: wording.SHORT_ID]}  {wording.subject(finding)}")
        lines += [f"    {c.path.removeprefix(ACCESS)}: {shown(c.live, None)}" for c in changes]
    return lines


def reported(result: BulkResult, done: str) -> int:
    """Exits 3 if every finding was refused, and 1 if only some were."""
    say(f"{done} {counted(len(result.done), 'finding')}.", *refusal_lines(result.refused))
    if not result.refused:
        return 0
    return 1 if result.done else RefusedError.exit_code


def refusal_lines(refused: Sequence[tuple[Finding, str]]) -> list[str]:
    """Findings that were refused for one reason stand together."""
    by_reason = defaultdict(list)
    for finding, reason in refused:
        name = f"{wording.subject(finding)} ({finding.id[: wording.SHORT_ID]})"
        by_reason[reason.replace(finding.id, "ID")].append(name)
    lines = [f"Refused for {counted(len(refused), 'finding')}:"] if refused else []
    for reason, names in by_reason.items():
        lines += [f"  ✗ {join_truncated(names, 5)}", f"    {reason}"]
    return lines
