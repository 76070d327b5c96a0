"""Calls that read CloudFormation: its stacks, their resources, and its own drift detection.

Each function takes a client for one account and region, and raises `AwsError`.
"""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar, cast

from tenacity import (
    RetryError,
    Retrying,
    retry_if_result,
    sleep_using_event,
    stop_before_delay,
    stop_when_event_set,
    wait_exponential,
)

from trueup.aws.client import AwsError, aws_errors
from trueup.aws.pagination import listed

Description = dict[str, Any]
T = TypeVar("T")

_INSTANCE = re.compile(r"StackSet-(.+)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONGEST_PAUSE = 10.0
_CLOCK_SLACK = timedelta(seconds=2)


@dataclass(frozen=True)
class Detection:
    drifts: list[Description]  # one for each resource that this detection looked at
    problem: str | None = None  # why it failed for the others

    @cached_property
    def drifted(self) -> set[str]:
        """The logical ids of the resources that are modified or deleted."""
        statuses = {d["LogicalResourceId"]: d["StackResourceDriftStatus"] for d in self.drifts}
        return {name for name, status in statuses.items() if status in ("MODIFIED", "DELETED")}


def stacks(client: Any) -> list[Description]:
    """Nested stacks are listed like any other."""
    found = listed(client, "describe_stacks", "Stacks")
    return [stack for stack in found if stack["StackStatus"] != "DELETE_COMPLETE"]


def described(client: Any, name: str) -> Description:
    with aws_errors():
        return dict(client.describe_stacks(StackName=name)["Stacks"][0])


def root_name(stack: Description) -> str:
    """The name of the outermost stack that holds this one, or else its own."""
    root_id = stack.get("RootId") or stack.get("ParentId")
    return str(root_id.split("/")[1] if root_id and "/" in root_id else stack["StackName"])


def stack_set_of(stack: Description) -> str | None:
    """Only its name shows, in the account that holds it, that a stack is a StackSet's instance."""
    found = _INSTANCE.fullmatch(root_name(stack))
    return found[1] if found else None


def is_deploying(stack: Description) -> bool:
    status = stack["StackStatus"]
    return bool(status.endswith("_IN_PROGRESS") and status != "REVIEW_IN_PROGRESS")


def resources(client: Any, stack_id: str) -> list[Description]:
    found = listed(client, "list_stack_resources", "StackResourceSummaries", StackName=stack_id)
    return [
        {"PhysicalResourceId": ""} | resource
        for resource in found
        if resource.get("ResourceType")  # an emulator gives none where a condition is false
        and resource["ResourceStatus"] != "DELETE_COMPLETE"
        and (resource.get("PhysicalResourceId") or resource["ResourceStatus"] == "CREATE_COMPLETE")
    ]


def template(client: Any, stack_id: str) -> Any:
    """Text, or a mapping if it was JSON. Transforms are already applied."""
    with aws_errors():
        return client.get_template(StackName=stack_id, TemplateStage="Processed")["TemplateBody"]


def exports(client: Any) -> dict[str, str]:
    return {entry["Name"]: entry["Value"] for entry in listed(client, "list_exports", "Exports")}


def wait_for(
    ask: Callable[[], T | None], timeout: timedelta, stopping: threading.Event | None = None
) -> T:
    """Ask again, with growing pauses, until the answer is not None."""
    stopping = stopping or threading.Event()
    polling = Retrying(
        retry=retry_if_result(lambda answer: answer is None),
        wait=wait_exponential(0.2, max=_LONGEST_PAUSE),
        stop=stop_before_delay(timeout) | stop_when_event_set(stopping),
        sleep=sleep_using_event(stopping),
    )
    try:
        with aws_errors():
            return cast(T, polling(ask))
    except RetryError:
        message = "CloudFormation did not finish in time; raise `cloudformation.timeout`"
        raise AwsError(message) from None


def detect_drift(
    client: Any, stack_id: str, timeout: timedelta, stopping: threading.Event
) -> Detection:
    detection_id = wait_for(lambda: _start(client, stack_id), timeout, stopping)
    status = wait_for(lambda: _status_once_ended(client, detection_id), timeout, stopping)
    drifts = listed(
        client, "describe_stack_resource_drifts", "StackResourceDrifts", StackName=stack_id
    )
    # A resource that could not be read this time still shows an earlier detection's result.
    fresh = [d for d in drifts if d["Timestamp"] >= status["Timestamp"] - _CLOCK_SLACK]
    if status["DetectionStatus"] == "DETECTION_FAILED":
        return Detection(fresh, status.get("DetectionStatusReason") or "no reason was given")
    return Detection(fresh)


def _start(client: Any, stack_id: str) -> str | None:
    """None while someone else's detection is running on the stack."""
    try:
        with aws_errors():
            return str(client.detect_stack_drift(StackName=stack_id)["StackDriftDetectionId"])
    except AwsError as error:
        if "already in progress" in str(error).lower():
            return None
        raise


def _status_once_ended(client: Any, detection_id: str) -> Description | None:
    status = client.describe_stack_drift_detection_status(StackDriftDetectionId=detection_id)
    return None if status["DetectionStatus"] == "DETECTION_IN_PROGRESS" else dict(status)
