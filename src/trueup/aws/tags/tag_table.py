"""The tag ledger's records in DynamoDB, for users with no database. Get one from `open_table`."""

import json
import math
import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from pydantic import TypeAdapter
from tenacity import RetryError, Retrying, retry_if_result, stop_after_attempt, wait_exponential

from trueup.aws.client import AwsError, aws_errors
from trueup.aws.sqs_queue import own_client
from trueup.model.batches import batches
from trueup.model.clock import now, timestamp
from trueup.model.estate.tags import TagWrite
from trueup.store.triage.audit import AuditEntry

AUDIT = "audit"  # the kind of the items that hold the audit trail
_LOST = "ConditionalCheckFailedException"
_MOST_ROUNDS = 8
_WRITES = "writes"
_WRITES_JSON = TypeAdapter(list[TagWrite])


class DynamoRecords:
    """A table keyed by `kind` and `name`. Its TTL lags by days, so expiry is compared here."""

    def __init__(self, client: Any, table: str) -> None:
        self._client = client
        self.table = table

    def get(self, kind: str, names: Collection[str] | None = None) -> dict[str, str]:
        with aws_errors():
            items = self._all(kind) if names is None else self._named(kind, names)
        moment = now().timestamp()
        return {
            item["name"]: item.get("body", "")
            for item in map(_unmarshal, items)
            if item.get("expires_at", math.inf) > moment
        }

    def put(self, kind: str, bodies: Mapping[str, str], until: datetime | None = None) -> None:
        self._write([{"PutRequest": {"Item": _item(kind, *i, until)}} for i in bodies.items()])

    def audit(self, entries: Sequence[AuditEntry]) -> None:
        """Each entry becomes an item that nothing replaces, named so that it sorts by time."""
        for entry in entries:
            at = now()
            name = f"{at.isoformat(timespec='microseconds')} {uuid.uuid4().hex}"
            body = json.dumps({"at": timestamp(at), **asdict(entry)}, default=str)
            with aws_errors():
                self._client.put_item(
                    TableName=self.table,
                    Item=_item(AUDIT, name, body, None),
                    ConditionExpression="attribute_not_exists(kind)",
                )

    def delete(self, kind: str, names: Collection[str]) -> None:
        self._write([{"DeleteRequest": {"Key": _key(kind, name)}} for name in set(names)])

    def claim(self, kind: str, names: Collection[str], holder: str, until: datetime) -> set[str]:
        values = {":me": holder, ":now": int(now().timestamp())}
        free = "attribute_not_exists(kind) OR body = :me OR expires_at <= :now"
        return {
            name
            for name in names
            if self._if(self._client.put_item, free, values, Item=_item(kind, name, holder, until))
        }

    def release(self, kind: str, names: Collection[str], holder: str) -> None:
        for name in names:
            self._if(self._client.delete_item, "body = :me", {":me": holder}, Key=_key(kind, name))

    def writes_on(self, arns: Collection[str]) -> list[TagWrite]:
        bodies = self.get(_WRITES, arns).values()
        return [write for body in bodies for write in _WRITES_JSON.validate_json(body)]

    def change_writes(self, saved: Sequence[TagWrite], removed: Sequence[TagWrite]) -> None:
        """One item holds a resource's writes, so the caller must have claimed the resource."""
        by_arn: dict[str, dict[str, TagWrite]] = {write.arn: {} for write in (*saved, *removed)}
        for write in (*self.writes_on(by_arn), *saved):
            by_arn[write.arn][write.key] = write
        for write in removed:
            by_arn[write.arn].pop(write.key, None)
        bodies = {a: _WRITES_JSON.dump_json(list(w.values())).decode() for a, w in by_arn.items()}
        self.put(_WRITES, bodies)

    def _if(self, call: Any, condition: str, values: Any, **arguments: Any) -> bool:
        try:
            with aws_errors():
                call(
                    TableName=self.table,
                    ConditionExpression=condition,
                    ExpressionAttributeValues=_marshal(values),
                    **arguments,
                )
        except AwsError as error:
            if error.code == _LOST:
                return False
            raise
        return True

    def _all(self, kind: str) -> list[Any]:
        pages = self._client.get_paginator("query").paginate(
            TableName=self.table,
            KeyConditionExpression="kind = :kind",
            ExpressionAttributeValues=_marshal({":kind": kind}),
            ConsistentRead=True,
        )
        return [item for page in pages for item in page["Items"]]

    def _named(self, kind: str, names: Collection[str]) -> list[Any]:
        return [
            item
            for batch in batches([_key(kind, name) for name in set(names)], 100)
            for answer in self._to_the_end(
                self._client.batch_get_item,
                {"Keys": batch, "ConsistentRead": True},
                "UnprocessedKeys",
            )
            for items in answer["Responses"].values()
            for item in items
        ]

    def _write(self, requests: list[Any]) -> None:
        with aws_errors():
            for batch in batches(requests, 25):
                self._to_the_end(self._client.batch_write_item, batch, "UnprocessedItems")

    def _to_the_end(self, call: Any, request: Any, left_over: str) -> list[Any]:
        """Repeat a batch call until nothing is left: it may do a part and still answer 200.

        boto3's BatchWriter does not read, and repeats a write for ever with no pause.
        """
        answers: list[Any] = []

        def send_the_rest() -> Any:
            pending = answers[-1][left_over] if answers else {self.table: request}
            answers.append(call(RequestItems=pending))
            return answers[-1].get(left_over)

        retrying = Retrying(
            retry=retry_if_result(bool),
            wait=wait_exponential(multiplier=0.05),
            stop=stop_after_attempt(_MOST_ROUNDS),
        )
        try:
            retrying(send_the_rest)
        except RetryError:
            message = f"the table {self.table} keeps throttling"
            raise AwsError(message, "ThrottlingException") from None
        return answers


def open_table(named: str) -> DynamoRecords:
    """By name or ARN."""
    return DynamoRecords(own_client("dynamodb", named), named)


def _key(kind: str, name: str) -> dict[str, Any]:
    return _marshal({"kind": kind, "name": name})


def _item(kind: str, name: str, body: str, until: datetime | None) -> dict[str, Any]:
    expiry = {"expires_at": math.ceil(until.timestamp())} if until else {}
    return _marshal({"kind": kind, "name": name, "body": body, **expiry})


def _marshal(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: TypeSerializer().serialize(value) for name, value in values.items()}


def _unmarshal(item: Mapping[str, Any]) -> dict[str, Any]:
    return {name: TypeDeserializer().deserialize(value) for name, value in item.items()}
