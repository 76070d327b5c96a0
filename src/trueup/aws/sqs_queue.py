"""The worker's SQS queue and its dead-letter queue.

`open_queue` gives a `Queue`. Every receive counts toward the queue's redrive limit, so defer a
message with `send_copy` and then `delete` it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.config.schema import Config
from trueup.model.batches import batches
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import AwsAccess

BATCH = 10
LONGEST_DELAY = 900
_MOST_ATTRIBUTES = 10
_OURS = "trueup-"
_REGION = re.compile(r"\b(?:eusc|[a-z]{2})(?:-[a-z]+)+-\d\b")


def own_client(service: str, place: str = "") -> Any:
    """A client with the process's own credentials, in the region that a URL or ARN names."""
    cloud = AwsClients(Config())
    named = place.split(":")[3] if place.startswith("arn:") else urlsplit(place).hostname
    found = _REGION.search(named or "")
    usual = cloud.verify(cloud.account_of(AwsAccess()))
    return cloud.client_by(AwsAccess(), service, found[0] if found else usual)


@dataclass(frozen=True, slots=True)
class QueueMessage:
    id: str
    receipt: str
    body: str
    receives: int
    attributes: Mapping[str, Any]

    def note(self, name: str) -> str | None:
        """An attribute that trueup put on the message."""
        text = self.attributes.get(_OURS + name, {}).get("StringValue")
        return text if isinstance(text, str) else None


class Queue:
    def __init__(self, client: Any, url: str) -> None:
        self._client = client
        self.url = url
        with aws_errors():
            answer = client.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])
        attributes = answer["Attributes"]
        self.name = str(attributes["QueueArn"]).rpartition(":")[2]
        if self.name.endswith(".fifo"):
            raise TrueupError(
                f"{self.name} is a FIFO queue, which cannot delay a message; use a standard queue"
            )
        self.visibility = int(attributes["VisibilityTimeout"])
        self._redrive = json.loads(attributes.get("RedrivePolicy") or "{}")
        self.most_receives = int(self._redrive.get("maxReceiveCount", 0))

    def dead_letters(self) -> "Queue":
        if not self._redrive:
            raise TrueupError(f"{self.name} has no dead-letter queue; give it a redrive policy")
        *_, account, name = self._redrive["deadLetterTargetArn"].split(":")
        with aws_errors():
            answer = self._client.get_queue_url(QueueName=name, QueueOwnerAWSAccountId=account)
        return Queue(self._client, answer["QueueUrl"])

    def receive(self, wait: int, hide_for: int, most: int = BATCH) -> list[QueueMessage]:
        with aws_errors():
            answer = self._client.receive_message(
                QueueUrl=self.url,
                MaxNumberOfMessages=most,
                WaitTimeSeconds=wait,
                VisibilityTimeout=hide_for,
                MessageSystemAttributeNames=["ApproximateReceiveCount"],
                MessageAttributeNames=["All"],
            )
        return [
            QueueMessage(
                item["MessageId"],
                item["ReceiptHandle"],
                item["Body"],
                int(item.get("Attributes", {}).get("ApproximateReceiveCount", 1)),
                item.get("MessageAttributes", {}),
            )
            for item in answer.get("Messages", ())
        ]

    def send_copy(self, message: QueueMessage, notes: Mapping[str, str], delay: int = 0) -> str:
        """The same body with the sender's attributes, and `notes` in place of trueup's last."""
        ours = {_OURS + n: {"DataType": "String", "StringValue": v} for n, v in notes.items()}
        theirs = [
            (name, {k: v for k, v in value.items() if not k.endswith("ListValues")})
            for name, value in message.attributes.items()
            if not name.startswith(_OURS)
        ]
        with aws_errors():
            answer = self._client.send_message(
                QueueUrl=self.url,
                MessageBody=message.body,
                DelaySeconds=min(delay, LONGEST_DELAY),
                MessageAttributes=ours | dict(theirs[: _MOST_ATTRIBUTES - len(ours)]),
            )
        return str(answer["MessageId"])

    def send(self, bodies: Sequence[str]) -> None:
        entries = [{"MessageBody": body} for body in bodies]
        if failed := self._in_batches(self._client.send_message_batch, entries):
            raise AwsError(f"{self.name} refused {failed} of {len(bodies)} messages")

    def delete(self, messages: Sequence[QueueMessage]) -> int:
        """How many could not be deleted. They come back, and a replay is harmless."""
        entries = [{"ReceiptHandle": message.receipt} for message in messages]
        return self._in_batches(self._client.delete_message_batch, entries)

    def hide(self, messages: Sequence[QueueMessage], seconds: int) -> None:
        entries = [{"ReceiptHandle": m.receipt, "VisibilityTimeout": seconds} for m in messages]
        self._in_batches(self._client.change_message_visibility_batch, entries)

    def _in_batches(self, call: Any, entries: Sequence[dict[str, Any]]) -> int:
        """Entries can fail inside a 200: each gets three tries. Returns how many still failed."""
        failed = 0
        for batch in batches(entries, BATCH):
            pending = [entry | {"Id": str(number)} for number, entry in enumerate(batch)]
            for _ in range(3):
                with aws_errors():
                    answer = call(QueueUrl=self.url, Entries=pending)
                again = {failure["Id"] for failure in answer.get("Failed", ())}
                if not (pending := [entry for entry in pending if entry["Id"] in again]):
                    break
            failed += len(pending)
        return failed


def open_queue(named: str) -> Queue:
    """By URL, ARN or name."""
    if named.startswith("arn:") and named.count(":") != 5:
        raise TrueupError(f"{named!r} is not a queue's URL, ARN or name")
    client = own_client("sqs", named)
    if "://" in named:
        return Queue(client, named)
    *place, name = named.split(":")
    owner = {"QueueOwnerAWSAccountId": place[-1]} if place else {}
    with aws_errors():
        return Queue(client, client.get_queue_url(QueueName=name, **owner)["QueueUrl"])
