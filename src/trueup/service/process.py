"""`serving` runs one process of the service: a worker, and the scheduler's duties if it leads."""

import gc
import logging
import secrets
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

from trueup.config.folders import WORK_FOLDER
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.notify import outbox
from trueup.notify.notifications import queue_notices, queue_overdue_notices
from trueup.project import Project
from trueup.service import alarms
from trueup.service.canary import run as canary
from trueup.service.context import WorkerContext
from trueup.service.events import listener
from trueup.service.jobs import queues, remedies, scheduler
from trueup.service.jobs.runner import described
from trueup.service.reload import ConfigWatcher
from trueup.store.database import StoreError
from trueup.store.service import health, jobs
from trueup.store.service.health import Worker, note_failure, note_success, workers
from trueup.store.service.jobs import Lane
from trueup.triage.approvals import approvals
from trueup.triage.suppressions import exceptions

SCHEDULER = "scheduler"  # listed among the lanes of a `trueup serve`
_RETRY_SECONDS = 10
_LOOK_SECONDS = 2  # between two looks at trueup.yaml
_log = logging.getLogger(__name__)


class FleetMember:
    """This process in the fleet. The newest scheduler leads, and two leaders do no harm."""

    def __init__(self, context: WorkerContext, lanes: Collection[str]) -> None:
        self.id = secrets.token_hex(6)
        self.leads = False
        self._context = context
        self._lanes = tuple(lanes)
        self._started_at = now()
        self._last_beat = self._unbroken_since = time.monotonic()

    @property
    def _timeout(self) -> timedelta:
        return self._context.config.service.worker_timeout

    @property
    def beat_seconds(self) -> float:
        return min(5, self._timeout.total_seconds() / 5)

    def beat(self) -> None:
        with self._context.store.write() as connection:
            moment = time.monotonic()
            seconds = self._timeout.total_seconds()
            if moment - self._last_beat > seconds / 2:
                self._unbroken_since = moment
            health.remove_worker(connection, self.id)
            me = Worker(self.id, socket.gethostname(), self._lanes, self._started_at, now())
            workers.add(connection, me)
            # After an outage of the store everyone looks silent, so give them time to speak.
            if moment - self._unbroken_since > seconds / 2:
                health.remove_workers_silent_since(connection, now() - self._timeout)
            everyone = workers.where(connection)
        self._last_beat = moment
        self.leads = max(everyone, key=lambda w: (SCHEDULER in w.lanes, w.started_at)).id == self.id

    def leave(self) -> None:
        with self._context.store.write() as connection:
            health.remove_worker(connection, self.id)


@dataclass(frozen=True, slots=True)
class _Duty:
    name: str
    seconds: float  # between the end of one run and the start of the next
    run: Callable[[], object]


@contextmanager
def serving(
    project: Project,
    lanes: Collection[Lane],
    schedules: bool,
    on_change: Callable[[Project], None] = lambda _: None,
) -> Iterator[None]:
    """`on_change` gets each changed config first, and may raise TrueupError to refuse it."""
    context = WorkerContext(project)
    member = FleetMember(context, [*lanes, SCHEDULER] if schedules else lanes)
    member.beat()
    gone = threading.Event()
    heartbeat_thread = threading.Thread(
        target=_send_heartbeats, args=(member, gone, project.root), daemon=True
    )
    heartbeat_thread.start()
    try:
        if schedules:
            scheduler.apply_schedules(context)
            outbox.start_afresh(project)
        else:
            context.code()  # before taking work, which would otherwise wait for this
        with queues.running(context, member.id, lanes):
            duties = _Duties(context, member, schedules)
            duties.start()

            def use(changed: Project) -> None:
                on_change(changed)
                context.use(changed)
                duties.start()
                queues.register_queues(context)
                if schedules:
                    scheduler.apply_schedules(context)
                    outbox.start_afresh(changed)

            watcher = ConfigWatcher(project, member.id, use, is_server=schedules)
            threading.Thread(target=_watch, args=(context, watcher), daemon=True).start()
            tune_garbage_collection()
            _log.info("started", extra={"facts": {"worker": member.id, "lanes": list(lanes)}})
            yield
    finally:
        gone.set()
        heartbeat_thread.join()
        with suppress(StoreError):
            member.leave()
        _log.info("stopped", extra={"facts": {"worker": member.id}})


class _Duties:
    """Starting them again retires the earlier ones, each once its current run has ended."""

    def __init__(self, context: WorkerContext, member: FleetMember, schedules: bool) -> None:
        self._context = context
        self._member = member
        self._schedules = schedules
        self._retired = threading.Event()

    def start(self) -> None:
        duties = _queue_duties(self._context, self._member)
        if self._schedules:
            duties += _scheduler_duties(self._context)
        self._retired.set()
        self._retired = threading.Event()
        for duty in duties:
            given = (self._context, self._member, duty, self._retired)
            threading.Thread(target=_repeat, args=given, daemon=True).start()


def _watch(context: WorkerContext, watcher: ConfigWatcher) -> None:
    while not context.stop.wait(_LOOK_SECONDS):
        try:
            watcher.look()
        except Exception as error:
            _log.warning("config not yet taken in", extra={"facts": {"error": described(error)}})


def tune_garbage_collection() -> None:
    """Make full collections about ten times as frequent as Python would.

    Each account's AWS clients leave about 6 MB of cycles behind when the cache drops them, and by
    then they are old enough that only a full collection frees them.
    """
    gc.freeze()  # or each full collection would walk all that was imported
    gc.set_threshold(gc.get_threshold()[0], 2, 2)


def _queue_duties(context: WorkerContext, member: FleetMember) -> list[_Duty]:
    """The duties that need no secret, which a worker takes on while no scheduler is alive."""
    return [
        _Duty("dispatch", 0.5, partial(queues.dispatch, context)),
        _Duty("rescue", 2 * member.beat_seconds, partial(queues.rescue, context)),
        _Duty("queue upkeep", 60, partial(queues.forget_ended, context)),
    ]


def _scheduler_duties(context: WorkerContext) -> list[_Duty]:
    project = context.reading
    settings = context.config.events
    duties = [
        _Duty("discovery", 60, _Discovery(context).refresh),
        _Duty("schedules", 5, partial(scheduler.enqueue_due_scans, context)),
        _Duty("news", 1, partial(queue_notices, project)),
        _Duty("deadlines", 15, partial(_check_deadlines, project)),
        _Duty("remedies", 2, remedies.Healer(context).enqueue_due),
        _Duty("unfinished remedies", 120, partial(remedies.enqueue_follow_ups, context)),
        _Duty("tickets", 60, partial(_follow_tickets, project)),
        _Duty("canary schedule", 5, partial(canary.run_on_schedule, project)),
        _Duty("alarms", 5, partial(alarms.review, project)),
        _Duty(
            "retention",
            3600,
            partial(jobs.prune, context.store, context.config.service.retention),
        ),
    ]
    # Each channel has a thread, so that one that hangs holds up no other.
    duties += [
        _Duty(f"outbox {name}", 1, partial(outbox.deliver, project, name))
        for name in context.config.channels
    ]
    if settings.queue:
        duties.append(_Duty("events", 0.05, listener.Listener(context, settings.queue).receive))
    elif settings.poll:
        seconds = settings.poll_every.total_seconds()
        duties.append(_Duty("polling", seconds, partial(listener.enqueue_polls, context)))
    if context.config.service.heartbeat_url:
        duties.append(_Duty("heartbeat", 60, partial(alarms.ping, project)))
    return duties


class _Discovery:
    """Refreshes the watched targets whenever the code has been looked at again."""

    def __init__(self, context: WorkerContext) -> None:
        self._context = context
        self._found_at = 0.0

    def refresh(self) -> None:
        if (found_at := self._context.code().found_at) != self._found_at:
            scheduler.refresh(self._context)
            self._found_at = found_at


def _check_deadlines(project: Project) -> None:
    exceptions.expire(project)
    queue_overdue_notices(project)


def _follow_tickets(project: Project) -> None:
    if problems := approvals.poll_tickets(project):
        raise TrueupError(problems[0])


def _send_heartbeats(member: FleetMember, gone: threading.Event, root: Path) -> None:
    file = root / WORK_FOLDER / "heartbeat"  # a container's probe looks at its age
    while not gone.wait(member.beat_seconds):
        with suppress(OSError):
            file.touch()
        try:
            member.beat()
        except Exception as error:
            _log.warning("no heartbeat", extra={"facts": {"error": described(error)}})


def _repeat(
    context: WorkerContext, member: FleetMember, duty: _Duty, retired: threading.Event
) -> None:
    """Repeat a duty until the config changes. One that keeps failing becomes an alarm."""
    troubled = True  # an earlier leader may have left a failure on record
    pause = 0.0
    while not context.stop.wait(pause) and not retired.is_set():
        if not member.leads:
            troubled = True
            pause = 1
            continue
        try:
            duty.run()
            if troubled:
                with context.store.write() as connection:
                    note_success(connection, duty.name)
            troubled = False
            pause = duty.seconds
        except Exception as error:
            troubled = True
            pause = min(max(duty.seconds, 2), _RETRY_SECONDS)
            if not context.stop.is_set():
                _report(context, duty, error)


def _report(context: WorkerContext, duty: _Duty, error: Exception) -> None:
    facts = {"duty": duty.name, "error": described(error)}
    known = isinstance(error, TrueupError | OSError)
    _log.error("a duty failed", exc_info=not known, extra={"facts": facts})
    with suppress(StoreError), context.store.write() as connection:
        note_failure(connection, duty.name, facts["error"])
