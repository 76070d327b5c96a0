"""Move dead letters back to the worker's queue."""

from trueup.aws.sqs_queue import Queue, QueueMessage
from trueup.model.estate.tags import TagEvent
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.worker.consumer import hidden

MOST = 10_000
_HIDE_SECONDS = 60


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
            while len(held) < MOST and (got := dead.receive(1, _HIDE_SECONDS)):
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
