"""`trueup doctor` calls `check_up`, which tests what a scan needs without planning anything."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from trueup.aws.access_check import denied_actions
from trueup.aws.client import AwsClients, AwsError
from trueup.config.folders import real_path
from trueup.config.load import load_config
from trueup.integrations import process
from trueup.model.drift.finding import Tool
from trueup.model.drift.scan import CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import AwsAccess, Workspace
from trueup.model.text import counted, join_truncated
from trueup.project import Project, open_project
from trueup.sources.registry import has_targets
from trueup.terraform import check_workspace, discover, program_for

_WORKSPACES_AT_ONCE = 4


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    passed: bool
    detail: str


def check_up(path: Path) -> Iterator[Check]:
    config = _checked("config", lambda: str(load_config(real_path(path)).file or "none needed"))
    yield config
    if not config.passed:
        return
    try:
        with open_project(path) as project:
            yield Check("store", True, project.store.location)
            yield from _project_checks(project)
    except (TrueupError, OSError) as error:
        yield Check("set-up", False, str(error))


def _checked(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, look())
    except (TrueupError, OSError) as error:
        return Check(name, False, str(error))


def _project_checks(project: Project) -> Iterator[Check]:
    found = discover(project)
    names = [workspace.target for workspace in found.workspaces]
    listed = f"{counted(len(names), 'workspace')}: {join_truncated(names, 6)}".rstrip(": ")
    yield Check("workspaces", has_targets(project, found), listed)
    for entry in found.others:
        yield Check(entry.target, entry.status is not CoverageStatus.FAILED, entry.reason or "")
    engines = {
        engine: _checked(engine, partial(_version, engine, folder))
        for engine, folder in sorted({w.engine: w.directory for w in found.workspaces}.items())
    }
    yield from engines.values()
    runnable = [workspace for workspace in found.workspaces if engines[workspace.engine].passed]
    with ThreadPoolExecutor(project.config.jobs or _WORKSPACES_AT_ONCE) as pool:
        for checks in pool.map(_workspace_checks, runnable):
            yield from checks
    yield from _aws_checks(project)


def _workspace_checks(workspace: Workspace) -> list[Check]:
    return [Check(workspace.target, *outcome) for outcome in check_workspace(workspace)]


def _aws_checks(project: Project) -> Iterator[Check]:
    endpoint = os.environ.get("AWS_ENDPOINT_URL")
    through = f", through {endpoint}" if endpoint else ""
    cloud = AwsClients(project.config)
    try:
        account = cloud.account_of(AwsAccess())
    except AwsError as error:
        yield Check("AWS", False, f"{error}. Sign in with `aws login`, or set AWS_PROFILE")
        return
    yield Check("AWS", True, f"account {account}{through}")
    denied, tried = denied_actions(cloud, project.config, account)
    if denied:
        fix = "Attach the scanner's policy from `trueup guardrails iam`, or ReadOnlyAccess"
        yield Check("IAM", False, f"denied: {', '.join(denied)}. {fix}")
    else:
        yield Check("IAM", True, f"none of {tried} listing calls was denied")


def _version(engine: Tool, folder: Path) -> str:
    env = {**os.environ, "CHECKPOINT_DISABLE": "1"}
    program = program_for(engine, folder, env) if engine.engine else engine.value
    finished = process.run([program, "--version"], folder, env, time.monotonic() + 60)
    if finished.code:
        raise TrueupError(f"`{engine} --version` failed: {finished.stderr.strip()}")
    return finished.stdout.decode(errors="replace").partition("\n")[0]
