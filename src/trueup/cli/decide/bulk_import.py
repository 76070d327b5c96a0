"""`trueup adopt` with filters."""

from dataclasses import dataclass, replace
from typing import Annotated

from cyclopts import Parameter

from trueup.cli.client import local_user
from trueup.cli.decide.bulk import Selection, refusal_lines
from trueup.cli.decide.shared import agrees, say
from trueup.cli.output import working
from trueup.model.drift.finding import Kind, Status
from trueup.model.errors import RefusedError
from trueup.model.text import counted
from trueup.project import Project
from trueup.remedy.code import bulk_import
from trueup.remedy.request import RemedyRequest
from trueup.triage import bulk
from trueup.triage.inputs import target_name


@Parameter(name="*", group="Filters")
@dataclass(frozen=True, kw_only=True)
class ImportSelection(Selection):
    # `adopt` has a --workspace of its own.
    workspace: Annotated[
        str | None, Parameter(name="--target", help="The workspace or inventory that has them.")
    ] = None


NO_IMPORTS = ImportSelection()


def import_many(project: Project, selection: Selection, request: RemedyRequest, yes: bool) -> int:
    """Exits 3 if every finding was refused, and 1 if only some were."""
    wanted = selection.to_decide()
    wanted = replace(wanted, kinds=wanted.kinds or bulk_import.IMPORTED_KINDS)
    chosen = bulk.select(project, wanted, (Status.OPEN, Status.BASELINED))
    if request.workspace:
        home = target_name(request.workspace)
        chosen = [f for f in chosen if f.kind is Kind.UNMANAGED or f.workspace == home]
    if not chosen:
        say("No unmanaged resource or attached child matches, so there is nothing to import.")
        return 0
    with working(f"Writing code for {counted(len(chosen), 'finding')}, and proving it with a plan"):
        prepared = bulk_import.prepare(project, local_user(), chosen, request)
    result = prepared.result
    say(*(f"  {line.expandtabs(4)}" for line in prepared.patch.masked_diff()))
    say("", *(f"  {line}" for line in prepared.preview), "")
    say(*refusal_lines(result.refused))
    if not result.done:
        say("Nothing was changed.")
        return RefusedError.exit_code
    say(f"A plan proves that this imports {counted(prepared.resources, 'resource')}.")
    if not request.apply:
        step = "open the pull request" if prepared.request.pull_request else "write this edit"
        say(f"Dry run. Add --apply to {step}.")
    elif agrees(yes):
        with working("Making the change, and checking it"):
            outcome = bulk_import.deliver_imports(project, prepared)
        say(outcome)
    else:
        say("Called off. Nothing was changed.")
    return 1 if result.refused else 0
