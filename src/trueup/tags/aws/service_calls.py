"""Read or add one resource's tags through its own service, and classify the errors."""

import re
from collections.abc import Mapping
from typing import Any

import jmespath

from trueup.aws.client import AwsError, aws_errors
from trueup.aws.rows.service import GROUP_PAIRS, KMS_PAIRS, LOWER_PAIRS, MAP, PAIRS, TagCalls
from trueup.model.batches import batches
from trueup.model.estate.tags import TagResource, Tags, parse_arn

_TRANSIENT = re.compile(
    "Throttl|TooManyRequests|RequestLimit|SlowDown|Timeout|Unavailable|Internal|ServiceFailure"
    "|Concurrent|OperationAborted|PriorRequest|ThroughputExceeded|ExpiredToken|^5[0-9][0-9]$"
)
_REFUSED = re.compile("AccessDenied|they are for account|Parameter validation failed")
_GONE = re.compile("NotFound|NoSuch|NonExistent|DoesNotExist|InvalidResourceId")
_PAIR_NAMES = {
    PAIRS: ("Key", "Value"),
    LOWER_PAIRS: ("key", "value"),
    KMS_PAIRS: ("TagKey", "TagValue"),
}


def is_transient(error: AwsError) -> bool:
    """Whether a failed call is worth trying again.

    An error with no code never reached the service, which only a refusal makes lasting.
    """
    if not error.code:
        return not _REFUSED.search(str(error))
    return bool(_TRANSIENT.search(error.code))


def is_gone(error: AwsError) -> bool:
    return bool(_GONE.search(error.code))


def tags_from(answer: Any) -> dict[str, str]:
    """Tags from any service's spelling of them."""
    if isinstance(answer, Mapping):
        return dict(answer)
    return {
        pair[key]: pair.get(value, "")
        for pair in answer or ()
        for key, value in _PAIR_NAMES.values()
        if key in pair
    }


def read_directly(client: Any, calls: TagCalls, resource: TagResource) -> Tags:
    arguments = _filled(calls.subject, _names(client, resource), {})
    try:
        with aws_errors():
            if client.can_paginate(calls.read):
                answer = client.get_paginator(calls.read).paginate(**arguments).build_full_result()
            else:
                answer = getattr(client, calls.read)(**arguments)
    except AwsError as error:
        if error.code == "NoSuchTagSet":
            return {}
        raise
    if answer.get("AutoScalingGroups") == []:
        raise AwsError("no Auto Scaling group has that name", "NotFound")
    if answer.get("HasMoreTags"):
        raise AwsError(f"{calls.client} gave only some of its tags", "Unreadable")
    return tags_from(jmespath.search(calls.found_at, answer))


def add_directly(client: Any, calls: TagCalls, resource: TagResource, tags: Tags) -> None:
    assert calls.write
    subject = calls.subject if calls.write_subject is None else calls.write_subject
    for some in batches(list(tags.items()), calls.most_at_once):
        arguments = _filled({**subject, **calls.tags}, _names(client, resource), dict(some))
        with aws_errors():
            getattr(client, calls.write)(**arguments)


def _names(client: Any, resource: TagResource) -> dict[str, str]:
    arn = parse_arn(resource.arn)
    assert arn
    rest = arn.resource.partition("/")[2]
    return {
        "arn": resource.arn,
        "name": arn.name,
        # A parameter's ARN drops the leading slash that a name with a path must have.
        "rest": "/" + rest if "/" in rest else rest,
        "group": arn.resource.partition("autoScalingGroupName/")[2],
        "account": resource.account,
        "url": f"{client.meta.endpoint_url}/{resource.account}/{arn.name}",
    }


def _filled(shape: Any, names: Mapping[str, str], tags: Tags) -> Any:
    if isinstance(shape, Mapping):
        return {argument: _filled(inner, names, tags) for argument, inner in shape.items()}
    if isinstance(shape, list):
        return [_filled(inner, names, tags) for inner in shape]
    if shape == MAP:
        return dict(tags)
    if shape == GROUP_PAIRS:
        group = {"ResourceId": names["group"], "ResourceType": "auto-scaling-group"}
        return [group | {"Key": k, "Value": v, "PropagateAtLaunch": False} for k, v in tags.items()]
    if shape in _PAIR_NAMES:
        return [dict(zip(_PAIR_NAMES[shape], pair, strict=True)) for pair in tags.items()]
    return shape.format_map(names) if isinstance(shape, str) else shape
