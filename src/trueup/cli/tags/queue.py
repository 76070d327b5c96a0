"""`trueup tags worker` and `trueup tags redrive`."""

import json
import signal
from collections import Counter
from functools import partial
from itertools import chain

from pydantic import ValidationError

from trueup.aws.sqs_queue import Queue, QueueMessage, open_queue, own_client
from trueup.cli.client import person
from trueup.cli.output import say
from trueup.cli.tags.common import LedgerFolder, ledger_at
from trueup.config.estate import Organization
from trueup.config.schema import Config
from trueup.model.clock import now, timestamp
from trueup.model.errors import TrueupError
from trueup.model.text import counted, printable, truncate
from trueup.notify import channels
from trueup.tags.aws.lookups import put_metrics
from trueup.tags.ledger.ledger import WORKER
from trueup.tags.worker import consumer
from trueup.tags.worker.consumer import MOST_PREVIEWED, TagWorker
from trueup.tags.worker.handler import Handled


def worker(
    queue: str,
    *,
    path: LedgerFolder = None,
    role: str | None = None,
    once: bool = False,
    dry_run: bool = False,
    metrics: bool = False,
) -> None:
    """Repair tags from verdicts and events on an SQS queue. Prints a line of JSON for each.

    Parameters
    ----------
    queue
        The queue's URL, ARN or name.
    role
        The role to assume in each account that trueup.yaml gives none.
    once
        Stop when the queue has nothing to give.
    dry_run
        Say what would happen to each message, and stop. This uses up one of its receives.
    metrics
        Send counts to CloudWatch, for the alarms.
    """
    with ledger_at(path, WORKER) as (config, ledger):
        _check_policy(config)
        opened = open_queue(queue)
        measure = partial(put_metrics, own_client("cloudwatch", opened.url), opened.name)
        running = TagWorker(
            _with_role(config, role), ledger, opened, _report, say, measure if metrics else None
        )
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, lambda *_: running.stop.set())
        if dry_run:
            _say_cost(running.preview(), opened)
        else:
            say(f"Reading {opened.name}.")
            running.run(once=once)


def _check_policy(config: Config) -> None:
    notices = config.tags.notify
    for recipient in chain(notices.security, notices.default, *notices.owners.values()):
        channels.check(channels.channel_for(config.channels, recipient))
    if not config.tags.writable:
        say("trueup.yaml has no `tags.writable`, so every proposed tag will be refused.")
    if not notices.security:
        say("trueup.yaml has no `tags.notify.security`, so nobody will hear of a quarantine.")


def _with_role(config: Config, role: str | None) -> Config:
    if role is None:
        return config
    settings = config.organization.model_dump() if config.organization else {}
    try:
        everywhere = Organization.model_validate(settings | {"role": role, "write_role": role})
    except ValidationError:
        raise TrueupError(f"--role: {role!r} is not a role's name or ARN") from None
    return config.model_copy(update={"organization": everywhere})


def _report(one: Handled) -> None:
    handling = one.handling
    line = {
        "at": timestamp(now()),
        "message": one.message.id,
        "arn": handling.resource and handling.resource.arn,
        "outcome": handling.action,
        "code": handling.code or None,
        "reason": handling.reason,
        "keys": {result.key: result.outcome for result in handling.results if result.key},
        "notice": handling.notice or None,
    }
    print(json.dumps(line), flush=True)


def _say_cost(messages: list[QueueMessage], queue: Queue) -> None:
    say(
        f"Dry run: nothing was written or deleted, but each of {counted(len(messages), 'message')} "
        f"has used up one of its {queue.most_receives} receives."
    )
    if spent := sum(message.receives >= queue.most_receives for message in messages):
        say(f"{spent} have none left, and will become dead letters; `tags redrive` restores them.")
    if len(messages) >= MOST_PREVIEWED:
        say("There may be more: a dry run stops there.")


def redrive(
    queue: str, *, code: str | None = None, apply: bool = False, path: LedgerFolder = None
) -> None:
    """List dead letters with their reasons, or move them back to the queue.

    Parameters
    ----------
    queue
        The worker's queue, not the dead-letter queue: its URL, ARN or name.
    code
        Only those with this code, such as key-not-allowed.
    apply
        Move them. Without it, they are only listed.
    """
    opened = open_queue(queue)
    if apply:
        with ledger_at(path, person()) as (_, ledger):
            chosen = consumer.redrive(opened, code, ledger)
    else:
        chosen = consumer.redrive(opened, code, None)
    for message in chosen:
        print(printable(f"{consumer.code_of(message)}  {message.note('reason') or ''}"))
        print(f"  {printable(truncate(' '.join(message.body.split()), 300))}")
    codes = Counter(map(consumer.code_of, chosen)).most_common()
    tally = f" ({', '.join(f'{count} {name}' for name, count in codes)})" if codes else ""
    letters = counted(len(chosen), "dead letter") + printable(tally)
    hint = " Add --apply to move them back." if chosen else ""
    print(f"Moved {letters} to {opened.name}." if apply else f"{letters}.{hint}")
