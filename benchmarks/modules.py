"""How much of what trueup offers works on an estate that is made of other people's modules."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import TRUEUP, print_table
from tests.support.community import community_estate, make_changes
from trueup.demo import tools
from trueup.demo.lab import start_lab
from trueup.guards.suggestions import suggested_remedies
from trueup.model.access import UserAction
from trueup.model.drift.finding import Finding, Kind
from trueup.model.remedies.refusal import Guard
from trueup.project import Project, open_project
from trueup.remedy.cloud.revert import revert
from trueup.remedy.code.change import adopt, exempt
from trueup.remedy.request import RemedyOutcome, RemedyRequest, Result
from trueup.scan.run import scan

DRY = RemedyRequest("benchmark", "benchmark")
# A refusal by one of these says that the revert itself is not safe.
HARM = {Guard.DATA, Guard.DESTROY, Guard.DOWNGRADE, Guard.CAPACITY, Guard.ROLLBACK}
HARM |= {Guard.EXPOSURE, Guard.PROTECTION, Guard.RESTART}

Remedy = Callable[[Project, str, RemedyRequest], RemedyOutcome]
Row = tuple[str, str]


def tried(
    project: Project, remedy: Remedy, found: Sequence[Finding], request: RemedyRequest = DRY
) -> dict[str, RemedyOutcome]:
    outcomes = {}
    for finding in found:
        outcome = remedy(project, finding.id, replace(request, workspace=finding.obstacles.home))
        said = "; ".join(map(str, outcome.proposal.objections)) or outcome.message
        print(outcome.proposal.action, finding.address, outcome.result, said, file=sys.stderr)
        outcomes[finding.id] = outcome
    return outcomes


def works(outcome: RemedyOutcome) -> bool:
    return outcome.result in (Result.PREVIEW, Result.DONE)


def share(good: Sequence[bool]) -> str:
    return f"{sum(good)} of {len(good)}"


def is_own_code(root: Path, finding: Finding) -> bool:
    file = root / finding.location.file if finding.location else root
    return file.is_file() and ".terraform" not in file.parts


def tag_fixes(root: Path) -> str:
    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*TRUEUP, "tags", *arguments, "--set", "cost_center=42"]
        return subprocess.run(command, cwd=root, capture_output=True, text=True)

    needed = run("backfill", "--format", "json").stdout.count('"outcome": "code-change"')
    proposed = run("propose")
    print(proposed.stdout, proposed.stderr, file=sys.stderr)
    left = proposed.stderr.count("No edit for") if proposed.stdout else needed
    return f"{needed - left} of {needed}"


def measured(project: Project, revert_request: RemedyRequest) -> list[Row]:
    """Edits are proven by plans and not written, so each starts from the same code."""
    drift = [f for f in scan(project).findings if f.is_open_drift]
    managed = [finding for finding in drift if finding.kind is not Kind.UNMANAGED]
    changed = [finding for finding in managed if finding.kind is Kind.CHANGED]
    outcomes = {
        UserAction.ADOPT: tried(project, adopt, managed),
        UserAction.EXEMPT: tried(project, exempt, changed),
    }
    unmanaged = [f for f in drift if f.kind is Kind.UNMANAGED and suggested_remedies(f)]
    imports = tried(project, adopt, unmanaged)
    tags = tag_fixes(project.root)
    outcomes[UserAction.REVERT] = tried(project, revert, managed, revert_request)
    safe = [
        outcome
        for outcome in outcomes[UserAction.REVERT].values()
        if HARM.isdisjoint(objection.guard for objection in outcome.proposal.objections)
    ]
    printed = [outcomes[remedy][f.id] for f in managed for remedy in suggested_remedies(f)]
    printed += imports.values()
    placed = [is_own_code(project.root, finding) for finding in managed]
    return [
        ("findings placed in the user's own code", share(placed)),
        ("reverts that work", share([*map(works, outcomes[UserAction.REVERT].values())])),
        ("of the reverts that do no harm", share([*map(works, safe)])),
        ("adopts that work", share([*map(works, outcomes[UserAction.ADOPT].values())])),
        ("exempts that work", share([*map(works, outcomes[UserAction.EXEMPT].values())])),
        ("tag fixes proposed as code", tags),
        ("suggested commands that work", share([*map(works, printed)])),
    ]


def main() -> None:
    with (
        start_lab(tools.OPENTOFU) as lab,
        tempfile.TemporaryDirectory() as folder,
        community_estate(lab, Path(folder)) as estate,
    ):
        make_changes()
        estate.write("trueup.yaml", "remedies: {max_per_account: 100}\n")
        with open_project(estate.root) as project:
            rows = measured(project, replace(DRY, apply=True))
    print_table("Through modules", ("", "result"), rows)


if __name__ == "__main__":
    main()
