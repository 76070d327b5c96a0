"""The job behind a pipeline's hook: queue scans of what a release, push or apply affects."""

from typing import Any

from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.text import truncate
from trueup.scan.affected import affected_targets
from trueup.scan.module_graph import build_graph
from trueup.service.context import CODE_MOVED, WorkerContext
from trueup.service.jobs import scheduler
from trueup.service.jobs.enqueue import scan_job
from trueup.store.service import jobs, watchlist
from trueup.store.service.health import set_bookmark, watched
from trueup.store.service.jobs import Job, Lane

MODULE_RELEASED = "module-released"
CODE_PUSHED = "code-pushed"
APPLY_FINISHED = "apply-finished"


def follow(context: WorkerContext, job: Job) -> dict[str, Any]:
    with context.store.write() as connection:
        set_bookmark(connection, CODE_MOVED, job.run_id)
    present = context.code().workspaces
    applied = _applied_target(context, str(job.details.get("workspace") or ""))
    affected, certain = _affected(context, job, applied)
    with context.store.write() as connection:
        scheduler.watch(connection, context.config, dict.fromkeys(affected & present.keys()))
        # A release can touch thousands, which must not hold up events.
        urgent = {applied} if job.trigger == APPLY_FINISHED else set()
        asked = [
            scan_job(
                name, Lane.URGENT if name in urgent else Lane.ROUTINE, job.trigger, full=certain
            )
            for name in sorted(affected)
        ]
        jobs.ask(connection, asked)
    return {"targets": sorted(affected)}


def _applied_target(context: WorkerContext, typed: str) -> str:
    """The watched target that a pipeline has named, or else the workspace of that name."""
    name = typed.removeprefix("./").rstrip("/") or "."
    if Target.parse(name).is_workspace:
        return name
    with context.store.read() as connection:
        is_watched = watched.get(connection, name) is not None
    workspace = Target.typed_workspace(typed).name
    return name if is_watched and typed != workspace else workspace


def _affected(context: WorkerContext, job: Job, applied: str) -> tuple[set[str], bool]:
    """The targets to scan, and whether the module graph named them or quick scans must tell."""
    project = context.reading
    if job.trigger == MODULE_RELEASED:
        return set(affected_targets(project, module=job.details["module"])), True
    if job.trigger == APPLY_FINISHED:
        if Target.parse(applied).is_workspace and applied not in context.code().workspaces:
            name = truncate(applied.removeprefix("./"), 200)
            raise TrueupError(f"no workspace is named {name}")
        return build_graph(project).readers_of({applied}), True
    try:
        if before := job.details.get("before"):
            return set(affected_targets(project, since=before)), True
    except TrueupError:
        pass  # a forced push or a new branch has no earlier commit to compare with
    with context.store.read() as connection:
        known = {name for name in watchlist.names(connection) if Target.parse(name).is_workspace}
    return known | context.code().workspaces.keys(), False
