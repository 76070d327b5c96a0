"""`trueup scan`."""

import gc
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from trueup.cli import output
from trueup.cli.client import server
from trueup.config.workspaces import EngineName
from trueup.model.drift.finding import Severity, Tool
from trueup.model.drift.scan import CoverageStatus, ScanResult
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Discovery
from trueup.project import Project, open_project
from trueup.report import long_scan
from trueup.report.formats import Format, render
from trueup.report.wording import ways_to_mend
from trueup.sources.options import ScanOptions
from trueup.store.service.jobs import SCHEDULED
from trueup.triage.inputs import target_name
from trueup.triage.suppressions.baseline.entries import read_entries

# GitHub Actions, GitLab CI, Buildkite and Azure Pipelines each say why a job runs.
_REASONS = ("GITHUB_EVENT_NAME", "CI_PIPELINE_SOURCE", "BUILDKITE_SOURCE", "BUILD_REASON")


def scan(
    path: Path | None = None,
    /,
    *,
    engine: EngineName | None = None,
    plan: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    refreshed: bool = False,
    states: tuple[str, ...] = (),
    quick: bool = False,
    jobs: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=256))] = None,
    only: tuple[str, ...] = (),
    module: str | None = None,
    since: str | None = None,
    fail_on: Severity = Severity.LOW,
    explain: bool = False,
    full: bool = False,
    notify: bool = False,
    format: Format = "table",
) -> int:
    """Compare code, state and cloud, and report the drift.

    Exits 0 if all was checked and is clean, 2 with open drift, and 1 if a target could not be
    scanned or a gap that you can mend may hide drift.

    Parameters
    ----------
    path
        The folder in which to look for root modules. By default this one, or none with --states.
    engine
        By default it follows from each root module's files and from what is installed.
    plan
        Read saved `show -json` output (`-` for stdin), with no engine and no cloud.
    refreshed
        With --plan: it was not made with -refresh=false, so it can resolve findings.
    states
        Scan these states without their code: `s3://BUCKET/PREFIX`, `hcp://ORGANIZATION`, a folder
        or a glob. May be repeated.
    quick
        Read only the resources that have moved since the last scan, or are due in rotation.
    jobs
        How many workspaces to plan at once.
    only
        Scan just this target. May be repeated.
    module
        Scan just the workspaces that use this module, by its folder or source.
    since
        Scan just the workspaces that the changes since this git ref affect.
    fail_on
        The lowest severity that gives exit code 2.
    explain
        List each difference that was dropped, and the rule.
    full
        Print every finding. Without it, a report of over 100 lines is summed up.
    notify
        Tell the channels in trueup.yaml what is new since the last scan in this store.
    format
        How to print the result.
    """
    if refreshed and not plan:
        raise TrueupError("--refreshed is about a saved plan; give one with --plan")
    if plan and (quick or only or module or since):
        raise TrueupError("--plan reads one file; leave out --quick, --only, --module and --since")
    if plan and states:
        raise TrueupError("--plan reads one file; leave out --states")
    states_only = bool(states) and path is None
    if states_only and (module or since):
        raise TrueupError(
            "--module and --since choose among code; give its folder too, such as `.`"
        )
    if server() and not os.environ.get("TRUEUP_STORE"):
        output.say("This scan is stored here, and is not sent to TRUEUP_SERVER.")
    with open_project(path or Path()) as project:
        read_entries(project.root)  # a broken baseline should not cost a whole scan
        send = _sender(project) if notify else list
        if plan:
            result = _saved(project, plan, refreshed)
        else:
            from trueup.scan import run
            from trueup.sources.state_files.observe import with_states

            chosen = _chosen(project, only, module, since)
            with output.progress() as progress:
                tool = Tool(engine) if engine else None
                trigger = trigger_in(os.environ)
                result = run.scan(
                    with_states(project, states),
                    ScanOptions(
                        tool, jobs, chosen, quick, trigger, progress, states_only=states_only
                    ),
                    run.ScanContext(Discovery() if states_only else None),
                )
        undelivered = send()
    if format == "table" and not (full or explain):
        output.emit(long_scan.fit_to_screen(output.terminal(), result))
    else:
        output.emit(render(result, format, explain, output.terminal()))
    if format != "table" or plan:
        for entry in result.coverage:
            if entry.status is CoverageStatus.FAILED:
                output.say(f"trueup: {entry.target} failed: {entry.reason}")
    if format != "table" and result.exit_code(fail_on) == 1:
        for line in ways_to_mend(result):
            output.say(line)
    for problem in undelivered:
        output.say(f"trueup: a notice was not delivered, and stays in the outbox: {problem}")
    return 1 if undelivered else result.exit_code(fail_on)


def _sender(project: Project) -> Callable[[], list[str]]:
    from trueup.notify.outbox import notify_now
    from trueup.notify.routing import check_channels

    if not project.config.channels:
        raise TrueupError("--notify needs `channels` in trueup.yaml")
    check_channels(project.config)
    return lambda: notify_now(project)


def _saved(project: Project, plan: Path, refreshed: bool) -> ScanResult:
    from trueup.scan.saved_plan import scan_saved

    # A large plan is millions of objects and no garbage, so collecting only costs time.
    gc.disable()
    return scan_saved(project, plan, refreshed)


def _chosen(
    project: Project, only: tuple[str, ...], module: str | None, since: str | None
) -> frozenset[str] | None:
    named = frozenset(map(target_name, only))
    if not (module or since):
        return named or None
    from trueup.scan.affected import affected_targets

    return named | affected_targets(project, module, since)


def trigger_in(environ: Mapping[str, str]) -> str:
    reasons = [environ[name].lower() for name in _REASONS if environ.get(name)]
    if "schedule" in reasons:
        return SCHEDULED
    return "ci" if reasons or environ.get("CI", "").lower() in ("true", "1") else "manual"
