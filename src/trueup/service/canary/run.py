"""The canary: change one tag on a marked resource, see the loop report it, and put it back.

A run is a row that moves one step at a time, so any process can finish what another began.
"""

import secrets
from dataclasses import replace
from datetime import timedelta
from typing import Any

from trueup.aws.client import AwsError
from trueup.config.service import CanarySettings
from trueup.model.clock import now
from trueup.model.drift.decision import AUTOMATION
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.estate.tags import TagResource, parse_arn
from trueup.notify.routing import CANARY_TAG, canary_channels
from trueup.project import Project
from trueup.service.canary import progress
from trueup.service.jobs.enqueue import scan_job
from trueup.service.jobs.scheduler import has_fired
from trueup.sources.cloud import cloud_for
from trueup.store.database import Connection, StoreError
from trueup.store.estate import targets
from trueup.store.mutex import exclusive
from trueup.store.service import health, jobs
from trueup.store.service.health import CanaryRun, canary_runs
from trueup.store.service.jobs import Lane, Task
from trueup.store.triage import audit, locks
from trueup.tags.aws.api import TagApi
from trueup.tags.aws.service_calls import is_gone

_RESTORING = "intent to restore"


def settings_of(project: Project) -> CanarySettings:
    if project.config.canary is None:
        raise TrueupError(
            f"trueup.yaml has no `canary.resource`. Give a managed resource the tag {CANARY_TAG} "
            "in its code, and name its ARN there"
        )
    return project.config.canary


def unfinished(project: Project) -> list[CanaryRun]:
    with project.store.read() as connection:
        return health.unfinished_canaries(connection)


def begin(
    project: Project, who: str, timeout: timedelta | None = None, prompted: bool = False
) -> CanaryRun:
    with project.store.write() as connection:
        if health.unfinished_canaries(connection):
            raise TrueupError("a canary run is already under way; wait for it to end")
        return _add(connection, settings_of(project), who, timeout, prompted)


def run_on_schedule(project: Project) -> None:
    """Begin a run when its time comes, and hand the workers any whose process may have died."""
    settings = project.config.canary
    zone = project.config.service.timezone
    if not (settings and settings.cron) and not unfinished(project):
        return
    with project.store.write() as connection:
        runs = health.unfinished_canaries(connection)
        fired = (
            settings
            and settings.cron
            and has_fired(connection, "canary", settings.cron, zone, now())
        )
        paused = any(lock.scope is locks.Scope.EVERYTHING for lock in locks.live(connection))
        if settings and fired and not runs and not paused:
            runs = [_add(connection, settings, AUTOMATION, None, False)]
        asked = [jobs.job(Task.CANARY, run.id, Lane.REMEDIES, "canary") for run in runs]
        jobs.ask(connection, [job for job in asked if not jobs.jobs.get(connection, job.key)])


def give_up(project: Project, run_id: str, why: str) -> None:
    """Fail the run. Its next step restores the resource."""
    with project.store.write() as connection:
        run = canary_runs.get(connection, run_id)
        if run and not (run.failure or run.delivered_at):
            canary_runs.set(connection, run_id, failure=why)


def advance(project: Project, run_id: str) -> CanaryRun:
    """One step. It raises only if the resource could not be restored, and may be called again."""
    with exclusive(project.store, "canary") as free:
        run = _read(project, run_id)
        if not free or run.finished_at:
            return run
        if not (run.failure or run.delivered_at):
            try:
                if run.changed_at:
                    _watch(project, run)
                else:
                    _change_tag(project, run)
            except StoreError:
                raise
            except TrueupError as error:
                give_up(project, run.id, str(error))
        run = _read(project, run_id)
        if run.failure or run.delivered_at:
            _restore(project, run)
    return _read(project, run_id)


def marked_resource(project: Project, arn: str) -> tuple[TagResource, str]:
    """The canary's resource, and the value of its tag."""
    with project.store.read() as connection:
        claim = next(targets.claims_where(connection, arn=arn), None)
        if claim is None or not claim.account or not parse_arn(arn):
            raise TrueupError(progress.why_unclaimed(connection, arn))
    resource = TagResource(arn, claim.account, claim.region, workspace=claim.target)
    tags = TagApi(cloud_for(project), writer=True).read([resource])[arn]
    if isinstance(tags, AwsError):
        raise TrueupError(f"the tags of {arn} could not be read: {tags}")
    if CANARY_TAG not in tags:
        raise RefusedError(
            f"{arn} has no {CANARY_TAG} tag, so it is not marked for the canary; "
            "add that tag in its code"
        )
    return resource, tags[CANARY_TAG]


def _add(
    connection: Connection,
    settings: CanarySettings,
    who: str,
    timeout: timedelta | None,
    prompted: bool,
) -> CanaryRun:
    deadline = now() + (timeout or settings.timeout)
    run = CanaryRun(secrets.token_hex(4), settings.resource, who, now(), deadline, prompted)
    canary_runs.add(connection, run)
    return run


def _change_tag(project: Project, run: CanaryRun) -> None:
    if not canary_channels(project.config):
        raise TrueupError("no channel would get its notice; add one, or set `canary.channel`")
    with project.store.read() as connection:
        if not health.has_worker_since(connection, now() - project.config.service.worker_timeout):
            raise TrueupError("no service is running on this store; start `trueup serve`")
        obstacle = progress.obstacle(connection, project.config, run)
    if obstacle and now() < run.deadline:
        return
    if obstacle:
        raise TrueupError(f"it could not start: {obstacle}")
    resource, value = marked_resource(project, run.resource)
    original = value if run.original is None else run.original  # a crash may have cut in here
    place: dict[str, Any] = {n: getattr(resource, n) for n in ("workspace", "account", "region")}
    run = replace(run, original=original, **place)
    _note(project, run, "intent", original=original, **place)
    began = now()
    if error := _write(project, run, progress.value_of(run)):
        raise TrueupError(f"the tag could not be changed: {error}")
    _note(project, run, "done", scan=run.prompted, changed_at=began)


def _watch(project: Project, run: CanaryRun) -> None:
    with project.store.write() as connection:
        if changed := progress.changed_fields(connection, project.config, run):
            canary_runs.set(connection, run.id, **changed)


def _restore(project: Project, run: CanaryRun) -> None:
    if run.original is not None and (cause := _put_back(project, run, run.original)):
        failed = f"The run had failed: {run.failure}" if run.failure else "The run had passed"
        raise TrueupError(f"the canary's tag is yet to be put back: {cause}. {failed}")
    outcome = "passed" if run.passed else "failed"
    _note(project, run, outcome, scan=run.original is not None, finished_at=now())


def _put_back(project: Project, run: CanaryRun, original: str) -> object:
    """Restore the tag. Gives what stood in the way, if anything did."""
    if held := locks.blocking(project.store, run.workspace, run.account, [run.resource]):
        return held[0]
    if not run.changed_at and _value(project, run) == original:
        return None
    with project.store.read() as connection:
        last = audit.last_about(connection, run.resource)
    if not (last and last.outcome == _RESTORING):  # it may take many tries
        _note(project, run, _RESTORING)
    error = _write(project, run, original)
    return None if error and is_gone(error) else error


def _resource(run: CanaryRun) -> TagResource:
    return TagResource(run.resource, str(run.account), run.region)


def _value(project: Project, run: CanaryRun) -> str | None:
    tags = TagApi(cloud_for(project), writer=True).read([_resource(run)])[run.resource]
    return None if isinstance(tags, AwsError) else tags.get(CANARY_TAG)


def _write(project: Project, run: CanaryRun, value: str) -> AwsError | None:
    api = TagApi(cloud_for(project), writer=True)
    resource = _resource(run)
    if failed := api.add([(resource, {CANARY_TAG: value})]):
        return failed[run.resource]
    # The tagging API lags, so the owning service is asked where that is possible.
    tags = (api.read_from_services([resource]) or api.read([resource]))[run.resource]
    if isinstance(tags, AwsError):
        return tags
    return None if tags.get(CANARY_TAG) == value else AwsError("a read does not show the new value")


def _note(
    project: Project, run: CanaryRun, outcome: str, scan: bool = False, **values: Any
) -> None:
    reason = progress.unconfirmed(project.config) if run.passed else run.failure or ""
    entry = audit.AuditEntry(run.who, "canary", outcome, run.resource, reason, {"run": run.id})
    with project.store.write() as connection:
        if values:
            canary_runs.set(connection, run.id, **values)
        audit.append(connection, entry)
        if scan:
            jobs.ask(connection, [scan_job(str(run.workspace), Lane.URGENT, "canary", full=True)])


def _read(project: Project, run_id: str) -> CanaryRun:
    with project.store.read() as connection:
        run = canary_runs.get(connection, run_id)
    if run is None:
        raise TrueupError(f"no canary run has the id {run_id}")
    return run
