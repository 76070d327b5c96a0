"""Run the job table's rows as DBOS workflows, inside `running`.

DBOS limits the work in each account, orders it, and runs a dead worker's jobs again once `rescue`
names that worker. Its step retries are not used: a step that waits keeps its slot and its account's
turn, so a job that must wait goes back to the table with `RetryLaterError`.
"""

import logging
import os
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_errors

from trueup.model.clock import now
from trueup.service.context import WorkerContext
from trueup.service.jobs.enqueue import accounts_for
from trueup.service.jobs.runner import run_job
from trueup.store.database import StoreError
from trueup.store.service import health, job_queue, jobs
from trueup.store.service.jobs import SCHEDULED, Job, Lane, Task

_WORKFLOW = "job"
# A workflow holds only a job's key and run id, so any release can finish what another began.
_VERSION = "1"
_BATCH = 200
_MOST_JOBS = 8
_LOOK_SECONDS = 0.5
_POLL_SECONDS = 5
_HANDOVER_SECONDS = 0.05  # DBOS frees a slot only once it has recorded the job's end
_LONE_SLOT_SECONDS = 1.0
_LIVE = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_KEPT = timedelta(minutes=2)  # the rate limits count the workflows of the last minute
_log = logging.getLogger(__name__)


@contextmanager
def running(context: WorkerContext, worker_id: str, lanes: Collection[Lane]) -> Iterator[None]:
    """Take work from these lanes. On the way out, scans are handed back and remedies finished."""
    slots = _Slots(context)

    @DBOS.workflow(name=_WORKFLOW)
    def work(key: str, run_id: str, lane: str) -> None:
        try:
            with slots.taken(lane):
                run_job(context, key, run_id)
        except StoreError as error:
            _log.warning("a job lost the store", extra={"facts": {"job": key, "error": str(error)}})

    DBOS(config=_settings(context, worker_id))
    try:
        DBOS.listen_queues([lane.value for lane in lanes])
        _launch(context)
        threading.Thread(target=_watch_lanes, args=(context, lanes), daemon=True).start()
        yield
    finally:
        context.stop.set()
        _log.info("stopping", extra={"facts": {"jobs": slots.in_use()}})
        slots.wait_until_free()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=1)


class _Slots:
    """Counts this worker's running jobs, and has DBOS look for more when some have ended.

    A look costs as much for one slot as for two, so a single free slot waits a moment for another.
    """

    def __init__(self, context: WorkerContext) -> None:
        self._context = context
        self._running: Counter[str] = Counter()  # by lane
        self._cancel: dict[str, threading.Event] = {}  # of the looks that are planned, by lane
        self._changed = threading.Condition()

    @contextmanager
    def taken(self, lane: str) -> Iterator[None]:
        with self._changed:
            self._running[lane] += 1
            if self._running[lane] >= _at_once(self._context):
                self._cancel_looks(lane)
        try:
            yield
        finally:
            with self._changed:
                self._running[lane] -= 1
                self._changed.notify_all()
                self._plan_looks(lane)

    def in_use(self) -> int:
        with self._changed:
            return self._running.total()

    def wait_until_free(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running.total())

    def _plan_looks(self, lane: str) -> None:
        self._cancel_looks(lane)
        cancelled = self._cancel[lane] = threading.Event()
        pauses = [_LONE_SLOT_SECONDS]
        if self._running[lane] <= _at_once(self._context) // 2:
            pauses.insert(0, _HANDOVER_SECONDS)

        def look() -> None:
            for pause in pauses:
                if not cancelled.wait(pause):
                    _wake(self._context, lane)

        threading.Thread(target=look, daemon=True).start()

    def _cancel_looks(self, lane: str) -> None:
        if cancelled := self._cancel.pop(lane, None):
            cancelled.set()


def _wake(context: WorkerContext, lane: str) -> None:
    if not context.stop.is_set():
        with suppress(dbos_errors.DBOSException):
            DBOS.wake_queue(lane)


def _watch_lanes(context: WorkerContext, lanes: Collection[Lane]) -> None:
    """Wake the queues that have new work, or work that cannot wait.

    One query here costs less than DBOS's polls, which are left to find what a limit held back.
    """
    before: Mapping[str, int] = {}
    while lanes and not context.stop.wait(_LOOK_SECONDS):
        with suppress(StoreError):
            with context.store.read() as connection:
                queued = job_queue.queued_by_lane(connection)
            for lane in queued.keys() & lanes:
                if lane != Lane.ROUTINE or queued[lane] > before.get(lane, 0):
                    _wake(context, lane)
            before = queued


def dispatch(context: WorkerContext) -> None:
    """Queue a batch of the jobs that are due. A run is queued once, however often this runs."""
    if due := _due(context):
        with context.store.read() as connection:
            accounts = accounts_for(connection, [j.subject for j in due if j.task is Task.SCAN])
        for job in due:
            options = EnqueueOptions(
                workflow_name=_WORKFLOW,
                queue_name=job.lane.value,
                workflow_id=job.run_id,
                app_version=_VERSION,
                priority=2 if job.trigger == SCHEDULED else 1,
                queue_partition_key=job.account or accounts.get(job.subject) or "unknown",
            )
            DBOS.enqueue_workflow_with_options(options, job.key, job.run_id, job.lane.value)
        with context.store.write() as connection:
            job_queue.mark_queued(connection, due)


def rescue(context: WorkerContext) -> None:
    """Hand on the work of workers that have gone, and jobs that DBOS no longer has."""
    pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
    with context.store.read() as connection:
        alive = health.worker_ids(connection)
        run_ids = job_queue.run_ids_handed_over(connection)
    if gone := {str(workflow.executor_id) for workflow in pending} - alive:
        _log.warning("taking over from silent workers", extra={"facts": {"workers": sorted(gone)}})
        DBOS.recover_workflows(sorted(gone))
    live = DBOS.list_workflows(status=_LIVE, load_input=False, load_output=False)
    if lost := run_ids - {workflow.workflow_id for workflow in live}:
        with context.store.write() as connection:
            for job in job_queue.handed_over(connection, lost):
                jobs.put_back(connection, job, now())


def forget_ended(context: WorkerContext) -> None:
    before = (now() - _KEPT).isoformat()
    while not context.stop.is_set() and (
        ended := DBOS.list_workflows(
            status=_ENDED, completed_before=before, limit=1000, load_input=False, load_output=False
        )
    ):
        DBOS.delete_workflows([workflow.workflow_id for workflow in ended])


def _due(context: WorkerContext) -> Sequence[Job]:
    with context.store.read() as connection:
        return job_queue.due(connection, _BATCH)


def _launch(context: WorkerContext) -> None:
    try:
        DBOS.launch()
        register_queues(context)
    except (dbos_errors.DBOSException, job_queue.DriverError) as error:
        cause = error.orig if isinstance(error, job_queue.DriverError) else error
        raise StoreError(
            f"the queues could not be set up in {context.store.location}: {cause}"
        ) from None


def _settings(context: WorkerContext, worker_id: str) -> DBOSConfig:
    url = context.store.url
    if context.store.is_sqlite:  # a file of its own, so that the two never wait for each other
        url = url.set(database=f"{url.database}.queues")
        Path(str(url.database)).touch(0o600)
    return DBOSConfig(
        name="trueup",
        system_database_url=url.render_as_string(hide_password=False),
        application_version=_VERSION,
        executor_id=worker_id,
        serializer=DBOSPortableJSONSerializer(),
        sys_db_pool_size=6,
        # It uses each connection every few seconds, and tries again if one has been lost.
        db_engine_kwargs={"pool_pre_ping": False},
        use_listen_notify=False,
        log_level="WARNING",
    )


def _at_once(context: WorkerContext) -> int:
    return context.config.jobs or min(os.cpu_count() or 1, _MOST_JOBS)


def register_queues(context: WorkerContext) -> None:
    """DBOS orders by priority only within an account, so what goes ahead has a queue of its own."""
    limits = context.config.service
    at_once = _at_once(context)
    for lane, in_account, on_worker in (
        (Lane.ROUTINE, limits.scans_per_account, at_once),
        (Lane.URGENT, 1, at_once),
        (Lane.REMEDIES, 1, at_once),
        (Lane.MAINTENANCE, 1, _MOST_JOBS),
    ):
        scans = lane in (Lane.ROUTINE, Lane.URGENT)
        DBOS.register_queue(
            lane.value,
            worker_concurrency=on_worker,
            partition_concurrency=in_account,
            partition_limiter={"limit": limits.starts_per_minute, "period": 60} if scans else None,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
