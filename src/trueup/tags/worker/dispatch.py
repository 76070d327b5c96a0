"""`Dispatcher.after` picks the worker's action for a repair, and tells whoever must know."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from trueup.config.service import Channel
from trueup.config.tags import TagPolicy
from trueup.model.clock import now
from trueup.model.drift.finding import Severity
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import KeyResult, TagOutcome, TagResource
from trueup.model.secrets.text import mask_text
from trueup.notify.channels import ChannelMessage, channel_for, send
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.repair import Repair

_NOTICE = "notice"
_SENDING = "sending"
_SENDING_LEASE = timedelta(minutes=2)
_NOTICE_MEMORY = timedelta(days=30)
_FOR_THE_OWNER = (TagOutcome.NO_VALUE, TagOutcome.CODE_CHANGE, TagOutcome.FIGHT)


class WorkerAction(StrEnum):
    APPLY = "apply-missing"
    QUARANTINE = "quarantine"
    NOTIFY = "notify"
    BLOCK = "block"
    NO_OP = "no-op"
    DEFER = "defer"  # ownership is unknown, or another run has the resource
    RETRY = "retry"
    DEAD = "dead-letter"


@dataclass(frozen=True, slots=True)
class Handling:
    action: WorkerAction
    reason: str
    code: str = ""
    resource: TagResource | None = None
    results: tuple[KeyResult, ...] = ()
    notice: str = ""  # sent, reminded, or why none was


@dataclass(frozen=True, slots=True)
class Dispatcher:
    ledger: Ledger
    policy: TagPolicy
    channels: Mapping[str, Channel]
    dry_run: bool = False

    def after(self, repair: Repair) -> Handling:
        """An outcome that keeps the message queued wins. Written keys stay written."""
        resource = repair.request.resource
        results = repair.results
        if repair.breaches:
            held = self.quarantine(resource, "; ".join(b.reason for b in repair.breaches))
            return replace(held, results=results)

        def those(*outcomes: TagOutcome) -> list[KeyResult]:
            return [result for result in results if result.outcome in outcomes]

        def handling(action: WorkerAction, because: Sequence[KeyResult]) -> Handling:
            code = because[0].code or because[0].outcome if because else ""
            return Handling(
                action, _reasons(because) or "it meets the policy", code, resource, results
            )

        failed = those(TagOutcome.FAILED)
        for action, because in (
            (WorkerAction.QUARANTINE, those(TagOutcome.QUARANTINED)),
            (WorkerAction.BLOCK, those(TagOutcome.LOCKED)),
            (
                WorkerAction.DEFER,
                those(TagOutcome.BUSY) or [r for r in failed if r.code == "unverified"],
            ),
            (WorkerAction.RETRY, [result for result in failed if result.transient]),
            (WorkerAction.DEAD, failed or those(TagOutcome.REJECTED)),
        ):
            if because:
                return handling(action, because)
        if open_keys := those(*_FOR_THE_OWNER):
            told = self._tell_owner(handling(WorkerAction.NOTIFY, open_keys), resource, open_keys)
            if told.action is not WorkerAction.NOTIFY or not those(TagOutcome.UNKNOWN):
                return told
        if unknown := those(TagOutcome.UNKNOWN):
            return handling(WorkerAction.DEFER, unknown)
        written = those(TagOutcome.WRITTEN, TagOutcome.WRITE)
        return (
            handling(WorkerAction.APPLY, written)
            if written
            else handling(WorkerAction.NO_OP, results)
        )

    def quarantine(self, resource: TagResource, reason: str) -> Handling:
        handling = Handling(WorkerAction.QUARANTINE, reason, "quarantined", resource)
        if self.dry_run:
            return handling
        hold = self.ledger.hold(resource, reason)
        body = f"{reason}\n\ntrueup writes no tag on it until `trueup tags release {resource.arn}`."
        recipients = self.policy.notify.security
        topic = [hold.since.isoformat()]
        return self._send(handling, recipients, f"Quarantined: {resource.arn}", body, topic)

    def _tell_owner(
        self, handling: Handling, resource: TagResource, keys: Sequence[KeyResult]
    ) -> Handling:
        notices = self.policy.notify
        recipients = notices.owners.get(resource.owner or "") or notices.default
        if not recipients and any(key.outcome is TagOutcome.NO_VALUE for key in keys):
            reason = f"{handling.reason}, and tags.notify names nobody to tell"
            return replace(handling, action=WorkerAction.DEAD, code="nobody-to-tell", reason=reason)
        if self.dry_run:
            return handling
        lines = [f"{key.key}: {key.reason}" for key in keys]
        if resource.address:
            lines.append(f"\nIt is {resource.address} in {resource.workspace}.")
        topic = sorted(f"{key.key} {key.outcome}" for key in keys)
        return self._send(
            handling, recipients, f"Tags are missing on {resource.arn}", "\n".join(lines), topic
        )

    def _send(
        self, handling: Handling, recipients: Sequence[str], title: str, body: str, topic: list[str]
    ) -> Handling:
        """Once for each topic until a reminder is due. The message lives until it is delivered."""
        if not recipients:
            return replace(handling, notice="no channel")
        records = self.ledger.records
        name = hashlib.sha256(json.dumps([title, topic]).encode()).hexdigest()
        holder = uuid.uuid4().hex
        if not records.claim(_SENDING, [name], holder, now() + _SENDING_LEASE):
            return replace(handling, action=WorkerAction.DEFER, code=TagOutcome.BUSY)
        try:
            last = records.get(_NOTICE, [name]).get(name)
            if last and now() - datetime.fromisoformat(last) < self.policy.notify.remind_after:
                return replace(handling, notice="sent earlier")
            message = _message(f"msg_{name[:24]}", handling, title, body)
            errors = list(filter(None, (self._error_from(one, message) for one in recipients)))
            if len(errors) == len(recipients):
                reason = f"{handling.reason}; no channel took the notice ({'; '.join(errors)})"
                return replace(
                    handling, action=WorkerAction.RETRY, code="undelivered", reason=reason
                )
            keep = now() + self.policy.notify.remind_after + _NOTICE_MEMORY
            records.put(_NOTICE, {name: now().isoformat()}, keep)
            return replace(handling, notice="reminded" if last else "sent")
        finally:
            records.release(_SENDING, [name], holder)

    def _error_from(self, recipient: str, message: ChannelMessage) -> str | None:
        try:
            send(channel_for(self.channels, recipient), message)
        except TrueupError as error:
            return str(error)
        return None


def _message(topic_id: str, handling: Handling, title: str, body: str) -> ChannelMessage:
    """A reminder gets a new id, or its receiver would drop it as a repeat."""
    message_id = f"{topic_id}_{now():%Y%m%d%H}"
    title, lines = mask_text(title), tuple(map(mask_text, body.splitlines()))
    severity = Severity.HIGH if handling.action is WorkerAction.QUARANTINE else Severity.LOW
    tags = {"outcome": handling.action, "lines": lines}
    document = {"schema": 1, "id": message_id, "title": title, "notices": [], "tags": tags}
    return ChannelMessage(message_id, title, lines, severity, document)


def _reasons(results: Sequence[KeyResult]) -> str:
    keys_by_reason: dict[str, list[str]] = {}
    for result in results:
        keys_by_reason.setdefault(result.reason, []).append(result.key)
    return "; ".join(
        f"{', '.join(keys)}: {reason}" if any(keys) else reason
        for reason, keys in keys_by_reason.items()
    )
