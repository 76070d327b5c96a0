"""Read and patch any type of resource through Cloud Control, and get its schema.

Make a `CloudControl` for one account and region. Its calls raise `AwsError`. Cloud Control calls
the resource's own service with the caller's rights, and `read_actions` lists those for a policy.
"""

import json
import threading
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from cachetools import LRUCache, TTLCache, cached

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.aws.services import terraform_type
from trueup.aws.single_flight import SingleFlight
from trueup.integrations.rate_limit import RateLimiter

HANDLER_READS = Path(__file__).with_name("handler_reads.json")  # from tools/handler_reads.py
INLINE_POLICY = "AWS::IAM::Policy"  # it has no handlers, and is read as its copies
NOT_FOUND = "ResourceNotFoundException"
# AWS publishes no quota for either call. Cloud Control is seen to throttle at about 25 a second,
# and deployments share that.
_CALLS_PER_SECOND = {"GetResource": 10, "DescribeType": 5}
_SCHEMA_SECONDS = 3600

# A service's scans share AWS's own schemas, which are the same in every account of a region.
_schemas: TTLCache[tuple[str, ...], dict[str, Any]] = TTLCache(2048, _SCHEMA_SECONDS)
_schemas_lock = threading.Lock()


class CloudControl:
    """Safe to share between threads."""

    def __init__(self, cloud: AwsClients, account: str, region: str | None) -> None:
        self._cloud = cloud
        self._account = account
        self._region = region
        self._asked = SingleFlight()

    def schema(self, type_name: str) -> dict[str, Any]:
        return self._asked.ask(type_name, lambda: self._schema(type_name))

    def read(self, type_name: str, identifier: str) -> dict[str, Any]:
        _limiter(self._account, self._region, "GetResource").wait()
        with aws_errors():
            answer = self._client().get_resource(TypeName=type_name, Identifier=identifier)
        return _object_in(answer.get("ResourceDescription", {}).get("Properties"), "GetResource")

    def start_patch(self, type_name: str, identifier: str, patch: list[dict[str, Any]]) -> str:
        """Give the token with which `has_finished` asks about it."""
        with aws_errors():
            started = self._client(write=True).update_resource(
                TypeName=type_name, Identifier=identifier, PatchDocument=json.dumps(patch)
            )
        return str(started["ProgressEvent"]["RequestToken"])

    def has_finished(self, token: str) -> bool:
        """Raises if the patch has failed."""
        with aws_errors():
            answer = self._client(write=True).get_resource_request_status(RequestToken=token)
        event = answer["ProgressEvent"]
        if event["OperationStatus"] in ("FAILED", "CANCEL_COMPLETE"):
            code = event.get("ErrorCode") or event["OperationStatus"]
            raise AwsError(f"UpdateResource: {code}: {event.get('StatusMessage')}", code)
        return bool(event["OperationStatus"] == "SUCCESS")

    def _client(self, write: bool = False) -> Any:
        return self._cloud.client(self._account, "cloudcontrol", self._region, write=write)

    def _schema(self, type_name: str) -> dict[str, Any]:
        client = self._cloud.client(self._account, "cloudformation", self._region)
        owner = "" if type_name.startswith("AWS::") else self._account
        key = (client.meta.endpoint_url, str(self._region), owner, type_name)
        with _schemas_lock:
            known = _schemas.get(key)
        if known is None:
            _limiter(self._account, self._region, "DescribeType").wait()
            with aws_errors():
                answer = client.describe_type(Type="RESOURCE", TypeName=type_name)
            known = _object_in(answer.get("Schema"), "DescribeType")
            with _schemas_lock:
                _schemas[key] = known
        return known


def read_actions(resource_types: Collection[str]) -> set[str]:
    """The IAM actions that reading these types takes. They are named as claims name them.

    Actions that write, or that give out a secret, a parameter or an object, are never among them.
    """
    return {
        action
        for name, actions in _handler_reads().items()
        if terraform_type(name) in resource_types
        for action in actions.split()
    }


def granted_reads(type_name: str) -> list[str] | None:
    """What trueup's generated policy allows for one type. None for a type that it does not know."""
    actions = _handler_reads().get(type_name)
    return None if actions is None else actions.split()


@cache
def _handler_reads() -> dict[str, str]:
    return dict(json.loads(HANDLER_READS.read_text()))


@cached(LRUCache(4096), lock=threading.Lock())
def _limiter(account: str, region: str | None, call: str) -> RateLimiter:
    return RateLimiter(_CALLS_PER_SECOND[call])


def _object_in(text: Any, call: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise AwsError(f"{call} gave no JSON object")
    return parsed
