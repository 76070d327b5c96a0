"""CloudFormation's drift-aware change sets."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from trueup.aws.client import AwsError, aws_errors
from trueup.sources.cloudformation.stacks import Description, described, wait_for

_NOT_YET_RUN = "^AVAILABLE|IN_PROGRESS"


@dataclass(frozen=True, slots=True)
class ChangeSet:
    id: str
    stack_id: str
    changes: list[Description]  # each a ResourceChange


@contextmanager
def revert_drift(client: Any, stack: Description, timeout: timedelta) -> Iterator[ChangeSet]:
    """For the template and parameters that are deployed. It is deleted unless it was executed."""
    with aws_errors():
        made = client.create_change_set(
            StackName=stack["StackId"],
            ChangeSetName=f"trueup-{secrets.token_hex(6)}",
            DeploymentMode="REVERT_DRIFT",
            UsePreviousTemplate=True,
            Parameters=[
                {"ParameterKey": parameter["ParameterKey"], "UsePreviousValue": True}
                for parameter in stack.get("Parameters", ())
            ],
            Capabilities=stack.get("Capabilities", []),
        )["Id"]
    try:
        yield ChangeSet(made, stack["StackId"], _changes(client, made, timeout))
    finally:
        with suppress(AwsError), aws_errors():  # AWS refuses once it has been executed
            client.delete_change_set(ChangeSetName=made)


def execute(client: Any, change_set: ChangeSet, timeout: timedelta) -> None:
    with aws_errors():
        client.execute_change_set(ChangeSetName=change_set.id)
    describe = partial(client.describe_change_set, ChangeSetName=change_set.id)
    ran = wait_for(lambda: _once_past(describe, "ExecutionStatus", _NOT_YET_RUN), timeout)
    describe = partial(described, client, change_set.stack_id)
    stack = wait_for(lambda: _once_past(describe, "StackStatus", "_IN_PROGRESS"), timeout)
    if ran["ExecutionStatus"] != "EXECUTE_COMPLETE" or stack["StackStatus"] != "UPDATE_COMPLETE":
        raise AwsError(f"the stack ended in {stack['StackStatus']}; its events say why")


def _changes(client: Any, change_set_id: str, timeout: timedelta) -> list[Description]:
    which = {"ChangeSetName": change_set_id, "IncludePropertyValues": True}
    describe = partial(client.describe_change_set, **which)
    page = wait_for(lambda: _once_past(describe, "Status", "PENDING|IN_PROGRESS"), timeout)
    if page["Status"] != "CREATE_COMPLETE":
        raise AwsError(f"the change set failed: {page.get('StatusReason')}")
    if page.get("DeploymentMode") != "REVERT_DRIFT":
        raise AwsError("CloudFormation made an ordinary change set, which would revert nothing")
    changes = list(page.get("Changes", ()))
    while page.get("NextToken"):
        with aws_errors():
            page = describe(NextToken=page["NextToken"])
        changes += page.get("Changes", ())
    return [change["ResourceChange"] for change in changes]


def _once_past(ask: Callable[[], Description], field: str, waiting: str) -> Description | None:
    """The answer, or None while one of its fields still matches a regular expression."""
    answer = ask()
    return None if re.search(waiting, answer[field]) else answer
