"""Turn a batch of queue messages into what should become of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from trueup.aws.client import AwsError
from trueup.aws.sqs_queue import QueueMessage
from trueup.model.estate.tags import TagProblem
from trueup.tags.aws.lookups import arn_from_config
from trueup.tags.aws.service_calls import is_transient
from trueup.tags.policy.rules import Breach, value_from_rules
from trueup.tags.repair import Repairer, TagRequest
from trueup.tags.worker.dispatch import Dispatcher, Handling, WorkerAction
from trueup.tags.worker.messages import (
    ComplianceMessage,
    ConfigEvent,
    NoWork,
    checked_arn,
    read_message,
)

_CLAIMED = {
    Breach.FORBIDDEN: "a verdict reports a forbidden value",
    Breach.RESTRICTED: "a verdict reports a restricted classification",
}


@dataclass(frozen=True, slots=True)
class Handled:
    message: QueueMessage
    handling: Handling
    cause: dict[str, object]  # what the audit trail keeps of the message


def handle(
    messages: Sequence[QueueMessage], repairer: Repairer, dispatcher: Dispatcher
) -> list[Handled]:
    done: list[Handled] = []
    waiting: list[tuple[QueueMessage, TagRequest]] = []
    for message in messages:
        cause: dict[str, object] = {"message": message.id}
        step = _prepare(message, repairer, dispatcher, cause)
        if isinstance(step, TagRequest):
            waiting.append((message, step))
        else:
            done.append(Handled(message, step, cause))
    while waiting:
        # Messages about one resource take turns, so the second sees what the first wrote.
        turn = {request.resource.arn: (message, request) for message, request in reversed(waiting)}
        waiting = [pair for pair in waiting if pair[0] is not turn[pair[1].resource.arn][0]]
        requests = [request for _, request in turn.values()]
        repairs = repairer.preview(requests) if dispatcher.dry_run else repairer.repair(requests)
        for (message, request), repair in zip(turn.values(), repairs, strict=True):
            done.append(Handled(message, dispatcher.after(repair), dict(request.cause)))
    return done


def _prepare(
    message: QueueMessage, repairer: Repairer, dispatcher: Dispatcher, cause: dict[str, object]
) -> TagRequest | Handling:
    policy = repairer.policy
    try:
        verdict = read_message(message.body, policy)
        if isinstance(verdict, ConfigEvent):
            verdict = _from_config(verdict, repairer)
    except TagProblem as problem:
        return Handling(WorkerAction.DEAD, str(problem), problem.code)
    except AwsError as error:
        action = WorkerAction.RETRY if is_transient(error) else WorkerAction.DEAD
        return Handling(action, str(error), error.code or "unreachable")
    if isinstance(verdict, NoWork):
        return Handling(WorkerAction.NO_OP, verdict.reason)
    cause |= {"verdict": verdict.digest, "schema_version": verdict.schema_version}
    resource = repairer.index.resource(verdict.arn, verdict.account)
    if resource.account != verdict.account:
        reason = f"the account is {verdict.account}, but the resource is in {resource.account}"
        return Handling(WorkerAction.DEAD, reason, "account-mismatch", resource)
    if verdict.breach is not Breach.MISSING:
        keys = f" ({', '.join(verdict.tags)})" if verdict.tags else ""
        return dispatcher.quarantine(resource, _CLAIMED[verdict.breach] + keys)
    asked = verdict.tags or dict.fromkeys(policy.required)
    tags = {key: value or value_from_rules(policy, resource, key) for key, value in asked.items()}
    return TagRequest(
        resource, tags, unattended=True, checks_existing=not verdict.tags, cause=cause
    )


def _from_config(event: ConfigEvent, repairer: Repairer) -> ComplianceMessage | NoWork:
    arn = arn_from_config(
        repairer.api.cloud, event.account, event.region, event.resource_type, event.resource_id
    )
    if arn is None:
        return NoWork(f"Config no longer has {event.resource_type} {event.resource_id}")
    return ComplianceMessage(
        checked_arn(arn, event.account), event.account, repairer.policy.schema_version
    )
