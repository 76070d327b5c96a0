"""`TagWorker` consumes the SQS queue. It deletes a message only once its outcome is audited."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    sleep_using_event,
    wait_exponential,
)

from trueup.aws.client import AwsClients, AwsError
from trueup.aws.sqs_queue import LONGEST_DELAY, Queue, QueueMessage
from trueup.config.schema import Config
from trueup.model.clock import format_duration, now
from trueup.model.estate.tags import TagEvent, TagOutcome
from trueup.model.text import printable, truncate
from trueup.store.database import StoreError
from trueup.tags.aws.api import TagApi
from trueup.tags.aws.service_calls import is_transient
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.ownership_index import ManifestCache
from trueup.tags.repair import Repairer
from trueup.tags.worker.dispatch import Dispatcher, Handling, WorkerAction
from trueup.tags.worker.handler import Handled, handle

MOST_PREVIEWED = 1000
_FIRST_DELAY = 5
# So that work goes on soon after a lock or a claim ends.
_LONGEST_DELAYS: dict[str, int] = {TagOutcome.LOCKED: 120, TagOutcome.BUSY: 10}
_LONGEST_UNKNOWN = timedelta(days=1)
_SHORTEST_VISIBILITY = 10
_POLL_SECONDS = 10  # also the longest wait for a stop
_DEAD = "dead"
_DEAD_MEMORY = timedelta(days=14)
_MOST_REDRIVEN = 10_000
_HIDE_SECONDS = 60


@dataclass
class TagWorker:
    config: Config
    ledger: Ledger
    queue: Queue
    report: Callable[[Handled], None]
    warn: Callable[[str], None]
    measure: Callable[[dict[str, int]], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self._dead_letters = self.queue.dead_letters()
        self._manifest_cache = ManifestCache(self.ledger, self.config.tags.max_age)
        self._api = TagApi(AwsClients(self.config), writer=True)
        self._visibility = max(self.queue.visibility, _SHORTEST_VISIBILITY)

    def run(self, *, once: bool = False) -> None:
        """Handle messages until stopped or, with `once`, until the queue has nothing to give."""

        def may_pass(error: BaseException) -> bool:
            passing = isinstance(error, AwsError) and is_transient(error)
            return not once and (passing or isinstance(error, StoreError))

        retrying = Retrying(
            retry=retry_if_exception(may_pass),
            wait=wait_exponential(multiplier=2, max=60),
            before_sleep=self._warn_of_retry,
            sleep=sleep_using_event(self.stop),
        )
        while not self.stop.is_set():
            found_any = retrying(self._receive_and_work, once)
            if once and not found_any:
                return

    def _receive_and_work(self, once: bool) -> bool:
        if self.stop.is_set():
            return False
        # Before receiving, so that a ledger that is down uses up no receives.
        self._manifest_cache.current()
        messages = self.queue.receive(1 if once else _POLL_SECONDS, self._visibility)
        if messages or not once:
            self._work(messages)
        return bool(messages)

    def _warn_of_retry(self, state: RetryCallState) -> None:
        assert state.outcome
        self.warn(f"{state.outcome.exception()}; trying again")

    def preview(self) -> list[QueueMessage]:
        """Receive each message once, change nothing else, and make them all visible again."""
        held: dict[str, QueueMessage] = {}
        try:
            with hidden(self.queue, held, self._visibility):
                while len(held) < MOST_PREVIEWED and not self.stop.is_set():
                    got = self.queue.receive(1, self._visibility)
                    new = [message for message in got if message.id not in held]
                    held.update({message.id: message for message in got})
                    if not new:
                        break
                    for handled in self._handle(new, dry_run=True):
                        self.report(handled)
        finally:
            self.queue.hide(list(held.values()), 0)
        return list(held.values())

    def _handle(self, messages: Sequence[QueueMessage], *, dry_run: bool) -> list[Handled]:
        policy = self.config.tags
        repairer = Repairer(self._api, self.ledger, policy, self._manifest_cache.current())
        handled = handle(
            messages, repairer, Dispatcher(self.ledger, policy, self.config.channels, dry_run)
        )
        return [replace(one, handling=self._within_limits(one)) for one in handled]

    def _work(self, messages: Sequence[QueueMessage]) -> None:
        if not messages:
            return
        with hidden(self.queue, {m.id: m for m in messages}, self._visibility):
            handled = self._handle(messages, dry_run=False)
            self.ledger.audit([_event(one) for one in handled])
        for one in handled:
            self._pass_on(one.message, one.handling)
            self.report(one)
        finished = [one.message for one in handled if one.handling.action is not WorkerAction.RETRY]
        if left := self.queue.delete(finished):
            self.warn(f"{left} finished messages were not deleted, and will come back")
        if self.measure:
            try:
                self.measure(_counts(handled))
            except AwsError as error:
                self.warn(f"metrics were not sent: {error}")

    def _within_limits(self, one: Handled) -> Handling:
        handling = one.handling
        message = one.message
        if handling.action is WorkerAction.RETRY and message.receives >= self.queue.most_receives:
            # SQS would move it now, but with no reason on it.
            reason = f"after {message.receives} tries: {handling.reason}"
            return replace(handling, action=WorkerAction.DEAD, reason=reason)
        waited = timedelta(seconds=_number(message, "waited"))
        if handling.action is WorkerAction.DEFER and waited > _LONGEST_UNKNOWN:
            reason = f"after {format_duration(waited)}: {handling.reason}"
            code = "unknown-ownership" if handling.code == TagOutcome.UNKNOWN else handling.code
            return replace(handling, action=WorkerAction.DEAD, reason=reason, code=code)
        return handling

    def _pass_on(self, message: QueueMessage, handling: Handling) -> None:
        if handling.action is WorkerAction.RETRY:
            pause = min(LONGEST_DELAY, _FIRST_DELAY * 4 ** (message.receives - 1))
            self.queue.hide([message], round(pause * random.uniform(1, 1.5)))
        elif handling.action in (WorkerAction.BLOCK, WorkerAction.DEFER):
            # A new message starts with no receives, so waiting never leads to the dead letters.
            note = "blocked" if handling.action is WorkerAction.BLOCK else "waited"
            so_far = _number(message, note)
            delay = min(
                _LONGEST_DELAYS.get(handling.code, LONGEST_DELAY), max(_FIRST_DELAY, so_far)
            )
            self.queue.send_copy(message, {note: str(so_far + delay)}, delay)
        elif handling.action is WorkerAction.DEAD and not self.ledger.records.get(
            _DEAD, [message.id]
        ):
            reason = truncate(printable(handling.reason), 1000)
            # SQS refuses the non-characters, which `printable` lets through.
            reason = reason.encode("ascii", "backslashreplace").decode()
            self._dead_letters.send_copy(message, {"code": handling.code, "reason": reason})
            self.ledger.records.put(_DEAD, {message.id: handling.code}, now() + _DEAD_MEMORY)


@contextmanager
def hidden(queue: Queue, messages: dict[str, QueueMessage], seconds: int) -> Iterator[None]:
    """Keep extending the visibility of the messages, which the block may add to."""
    done = threading.Event()

    def extend() -> None:
        while not done.wait(seconds / 3):
            with suppress(AwsError):  # at worst another worker gets one, and finds it claimed
                queue.hide(list(messages.copy().values()), seconds)

    thread = threading.Thread(target=extend, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _number(message: QueueMessage, note: str) -> int:
    text = message.note(note) or ""
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _event(one: Handled) -> TagEvent:
    handling = one.handling
    detail = one.cause | {"keys": {r.key: r.outcome for r in handling.results if r.key}}
    if handling.notice:
        detail["notice"] = handling.notice
    return TagEvent(
        handling.action, handling.code or "done", handling.reason, handling.resource, detail
    )


def _counts(handled: Sequence[Handled]) -> dict[str, int]:
    actions = Counter(one.handling.action for one in handled)
    notices = Counter(one.handling.notice for one in handled)
    return {
        "Handled": len(handled),
        "Blocked": actions[WorkerAction.BLOCK],
        "Quarantined": actions[WorkerAction.QUARANTINE],
        "Notified": notices["sent"],
        "Reminded": notices["reminded"],
    }


def code_of(message: QueueMessage) -> str:
    """SQS itself moves a message that was received too often, and gives no reason."""
    return message.note("code") or "too-many-receives"


def redrive(queue: Queue, code: str | None, ledger: Ledger | None) -> list[QueueMessage]:
    """Send back the dead letters with that code, or all. With no ledger it only lists them."""
    dead = queue.dead_letters()
    held: dict[str, QueueMessage] = {}
    try:
        with hidden(dead, held, _HIDE_SECONDS):
            # All are received first, or one that fails again at once would go round for ever.
            while len(held) < _MOST_REDRIVEN and (got := dead.receive(1, _HIDE_SECONDS)):
                held.update({message.id: message for message in got})
            chosen = [message for message in held.values() if code in (None, code_of(message))]
            if ledger is None:
                return chosen
            for message in chosen:
                detail = {"message": message.id, "queue": queue.name}
                ledger.audit([TagEvent("redrive", "intent", code_of(message), detail=detail)])
                queue.send_copy(message, {})
                if not dead.delete([message]):
                    del held[message.id]
                ledger.audit([TagEvent("redrive", "done", code_of(message), detail=detail)])
    finally:
        dead.hide(list(held.values()), 0)
    return chosen
