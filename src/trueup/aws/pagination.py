"""Read a listing to its end.

Use `pages` or `listed` for every list call. They follow botocore's paginator where there is one,
and the answer's own token where there is none.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from trueup.aws.client import AwsError, aws_errors

MOST_PAGES = 20_000
_EC2_PAGE = 1000
_SMALLER_EC2_PAGES = {"describe_hosts": 500}  # limits that the docs give and the model does not
# For calls with no paginator: each field that leads on, with the argument that takes it.
TOKENS = {
    "NextToken": "NextToken",
    "nextToken": "nextToken",
    "NextMarker": "Marker",
    "Marker": "Marker",
    "NextContinuationToken": "ContinuationToken",
}
_UNSERVED_CODES = ("404", "UnsupportedOperation", "XNotImplemented")
# Lambda's words for a call that a region lacks. They come with the code of a denial.
_UNKNOWN_CALL = "Unable to determine service/operation name"
_CUT_SHORT = ("IsTruncated", "HasMoreDeliveryStreams")


def pages(client: Any, operation: str, **arguments: Any) -> Iterator[dict[str, Any]]:
    """Read every page, empty ones too. An error on any page raises, so no list is cut short."""
    arguments = _page_size(client, operation, arguments) | arguments
    with _naming_unserved(client, operation), aws_errors():
        if client.can_paginate(operation):
            answers = client.get_paginator(operation).paginate(**arguments)
        else:
            answers = _by_token(client, operation, arguments)
        for number, page in enumerate(answers):
            if number == MOST_PAGES:
                raise AwsError(f"{operation} gave more than {MOST_PAGES} pages")
            yield page


def listed(client: Any, operation: str, key: str, **arguments: Any) -> list[Any]:
    return [item for page in pages(client, operation, **arguments) for item in page.get(key, ())]


def is_unserved(error: AwsError) -> bool:
    """Whether the endpoint or the region lacks the call, so that no permission or retry helps."""
    return error.unsupported or error.code in _UNSERVED_CODES or _UNKNOWN_CALL in str(error)


@contextmanager
def _naming_unserved(client: Any, operation: str) -> Iterator[None]:
    """An endpoint answers a path that it does not know with a whole web page."""
    try:
        yield
    except AwsError as error:
        if error.code != "404":
            raise
        call = client.meta.method_to_api_mapping[operation]
        raise AwsError(f"the endpoint does not serve {call}", error.code) from None


def _page_size(client: Any, operation: str, arguments: dict[str, Any]) -> dict[str, int]:
    """Unasked, EC2 answers in one page, which throttles and times out in a large account."""
    model = client.meta.service_model
    # It refuses a page size together with a list of ids.
    by_ids = any(name.endswith("Ids") and name != "OwnerIds" for name in arguments)
    if model.service_name != "ec2" or by_ids or not operation.startswith("describe_"):
        return {}
    shape = model.operation_model(client.meta.method_to_api_mapping[operation]).input_shape
    size = shape.members.get("MaxResults")
    if size is None:
        return {}
    most = _SMALLER_EC2_PAGES.get(operation, _EC2_PAGE)
    return {"MaxResults": min(size.metadata.get("max", most), most)}


def _by_token(client: Any, operation: str, arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    resume: dict[str, Any] = {}
    while True:
        page = getattr(client, operation)(**arguments | resume)
        field = next((field for field in TOKENS if page.get(field)), None)
        if field is None and any(page.get(flag) for flag in _CUT_SHORT):
            raise AwsError(f"{operation} gave part of a list, and no way to the rest")
        if field and resume == {TOKENS[field]: page[field]}:
            raise AwsError(f"{operation} gave the same page twice")
        yield page
        if field is None:
            return
        resume = {TOKENS[field]: page[field]}
