"""`TagApi` reads and adds tags in few calls. A failed read gives an error, never "no tags"."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.aws.pagination import listed
from trueup.aws.tags.tag_calls import calls_for
from trueup.integrations.rate_limit import RateLimiter
from trueup.model.batches import batches
from trueup.model.estate.partitions import COMMERCIAL, partition_of
from trueup.model.estate.tags import Arn, TagResource, Tags, parse_arn
from trueup.tags.aws.service_calls import (
    add_directly,
    is_gone,
    is_transient,
    read_directly,
    tags_from,
)

READ_BATCH = 100
WRITE_BATCH = 20
_TAGGING = "resourcegroupstaggingapi"
_CALLS_A_SECOND = {"tag_resources": 5, "get_resources": 15}
_OTHER_CALLS_A_SECOND = 10


class TagApi:
    def __init__(
        self,
        cloud: AwsClients,
        sleep: Callable[[float], object] = time.sleep,
        *,
        writer: bool = False,
    ) -> None:
        """A `writer` also reads through each account's write role."""
        self.cloud = cloud
        self._writer = writer
        self._sleep = sleep
        self._limiters: dict[tuple[str, str], RateLimiter] = {}  # by account and kind of call

    def read(self, resources: Iterable[TagResource]) -> dict[str, Tags | AwsError]:
        """Each resource's tags, or why they could not be read."""
        found: dict[str, Tags | AwsError] = {}
        by_route = defaultdict(list)
        for resource in resources:
            by_route[_route(resource), resource.account, _region(resource)].append(resource)
        for (route, _, _), group in by_route.items():
            for batch in batches(group, READ_BATCH):
                try:
                    if route == "ec2":
                        found |= self._read_ec2(batch)
                    elif route == "listed":
                        found |= self._read_listed(batch)
                except AwsError as error:
                    if route == "ec2" or is_transient(error):
                        found |= {resource.arn: error for resource in batch}
                found |= {r.arn: self._read_one(r) for r in batch if r.arn not in found}
        return found

    def read_from_services(self, resources: Iterable[TagResource]) -> dict[str, Tags | AwsError]:
        """A second opinion, for those that `read` may have taken from the lagging tagging API."""
        lagging = (r for r in resources if _route(r) == "listed" and calls_for(_arn(r)))
        return {resource.arn: self._read_one(resource) for resource in lagging}

    def read_back(self, writes: Sequence[tuple[TagResource, Tags]]) -> dict[str, Tags | AwsError]:
        live = self.read(resource for resource, _ in writes)
        return live | self.read_from_services(
            resource
            for resource, tags in writes
            if isinstance(found := live[resource.arn], AwsError) or not tags.keys() <= found.keys()
        )

    def add(
        self, writes: Sequence[tuple[TagResource, Tags]], in_time: Callable[[], bool] = lambda: True
    ) -> dict[str, AwsError]:
        """The resources that were not tagged. No call starts once `in_time` says no."""
        failed: dict[str, AwsError] = {}
        alike = defaultdict(list)
        for resource, tags in writes:
            try:
                placed = self._placed(resource)
            except AwsError as error:
                failed[resource.arn] = error
            else:
                alike[placed.account, _region(placed), frozenset(tags.items())].append(placed)
        for (_, _, pairs), group in alike.items():
            tags = dict(sorted(pairs))
            for resource in filter(_is_blind, group):
                failed |= self._add_one(resource, tags, in_time)
            for batch in batches([r for r in group if not _is_blind(r)], WRITE_BATCH):
                failed |= self._add_batch(batch, tags, in_time)
        return failed

    def _add_batch(
        self, batch: Sequence[TagResource], tags: Tags, in_time: Callable[[], bool]
    ) -> dict[str, AwsError]:
        arns = [resource.arn for resource in batch]
        try:
            client = self._client(batch[0], _TAGGING, "tag_resources", in_time)
            with aws_errors():
                answer = client.tag_resources(ResourceARNList=arns, Tags=tags)
        except AwsError as error:
            if len(batch) == 1 or is_transient(error) or "AccessDenied" in error.code:
                return dict.fromkeys(arns, error)
            # One bad ARN fails the whole call. Each of the others deserves its own answer.
            return {a: e for r in batch for a, e in self._add_batch([r], tags, in_time).items()}
        failures = answer.get("FailedResourcesMap") or {}
        failed: dict[str, AwsError] = {}
        for resource in (r for r in batch if r.arn in failures):
            failure = _failure(failures[resource.arn])
            calls = calls_for(_arn(resource))
            if calls and calls.write and not (is_transient(failure) or is_gone(failure)):
                failed |= self._add_one(resource, tags, in_time)
            else:
                failed[resource.arn] = failure
        return failed

    def _add_one(
        self, resource: TagResource, tags: Tags, in_time: Callable[[], bool]
    ) -> dict[str, AwsError]:
        calls = calls_for(_arn(resource))
        assert calls
        try:
            client = self._client(resource, calls.client, calls.client, in_time)
            add_directly(client, calls, resource, tags)
        except AwsError as error:
            return {resource.arn: error}
        return {}

    def _read_listed(self, batch: Sequence[TagResource]) -> dict[str, Tags]:
        arns = [resource.arn for resource in batch]
        found: dict[str, Tags] = {}
        paging: dict[str, str] = {}
        while True:
            client = self._client(batch[0], _TAGGING, "get_resources")
            with aws_errors():
                answer = client.get_resources(ResourceARNList=arns, **paging)
            asked = (i for i in answer["ResourceTagMappingList"] if i["ResourceARN"] in arns)
            found |= {item["ResourceARN"]: tags_from(item.get("Tags")) for item in asked}
            # AWS answers a list of ARNs in one page; emulators do not.
            if not answer.get("PaginationToken"):
                return found
            paging = {"PaginationToken": answer["PaginationToken"]}

    def _read_ec2(self, batch: Sequence[TagResource]) -> dict[str, Tags]:
        """EC2's own call also covers what was never tagged, and does not lag."""
        tags: dict[str, dict[str, str]] = {_arn(resource).name: {} for resource in batch}
        client = self._client(batch[0], "ec2", "ec2")
        wanted = [{"Name": "resource-id", "Values": list(tags)}]
        for tag in listed(client, "describe_tags", "Tags", Filters=wanted):
            tags[tag["ResourceId"]][tag["Key"]] = tag.get("Value", "")
        return {resource.arn: tags[_arn(resource).name] for resource in batch}

    def _read_one(self, resource: TagResource) -> Tags | AwsError:
        calls = calls_for(_arn(resource))
        if calls is None:
            return AwsError(
                "the tagging API did not list it, which does not mean that it has no tags, and "
                f"trueup cannot ask {_arn(resource).service} itself",
                "Unreadable",
            )
        try:
            placed = self._placed(resource)
            return read_directly(self._client(placed, calls.client, calls.client), calls, placed)
        except AwsError as error:
            return error

    def _placed(self, resource: TagResource) -> TagResource:
        """A bucket's ARN has no region."""
        arn = _arn(resource)
        if arn.service != "s3" or arn.region or resource.region:
            return resource
        with aws_errors():
            answer = self._client(resource, "s3", "s3").get_bucket_location(
                Bucket=arn.name, ExpectedBucketOwner=resource.account
            )
        region = answer.get("LocationConstraint") or COMMERCIAL.global_region
        return replace(resource, region="eu-west-1" if region == "EU" else region)

    def _client(
        self, resource: TagResource, service: str, pace: str,
        in_time: Callable[[], bool] | None = None,
    ) -> Any:  # fmt: skip
        """A client for one call, after waiting for the account's turn. Writes pass `in_time`."""
        rate = _CALLS_A_SECOND.get(pace, _OTHER_CALLS_A_SECOND)
        limiter = RateLimiter(rate, burst=1, sleep=self._sleep)
        self._limiters.setdefault((resource.account, pace), limiter).wait()
        if in_time and not in_time():
            raise AwsError("too long has passed since its tags were read", "RequestTimeout")
        write = self._writer or in_time is not None
        return self.cloud.client(resource.account, service, _region(resource), write=write)


def _arn(resource: TagResource) -> Arn:
    arn = parse_arn(resource.arn)
    assert arn, resource.arn
    return arn


def _region(resource: TagResource) -> str:
    arn = _arn(resource)
    region = arn.region or (resource.region if arn.service == "s3" else None)
    return region or partition_of(resource.arn).home_of(arn.service)


def _is_blind(resource: TagResource) -> bool:
    calls = calls_for(_arn(resource))
    return bool(calls and calls.blind)


def _route(resource: TagResource) -> str:
    arn = _arn(resource)
    if arn.service == "ec2":
        return "ec2"
    # Tagging a bucket rewrites its whole set, so only the bucket's own answer will do.
    return "alone" if _is_blind(resource) or (arn.service, arn.kind) == ("s3", "") else "listed"


def _failure(detail: Mapping[str, Any]) -> AwsError:
    """An error from inside a 200. Its status says more than its code."""
    code = str(detail.get("ErrorCode", ""))
    status = int(detail.get("StatusCode", 0))
    message = f"TagResources: {code}: {detail.get('ErrorMessage', '')}"
    if code == "InternalServiceException" and 400 <= status < 500:
        code = "Unsupported"
    return AwsError(message, "ServiceUnavailable" if status >= 500 or status == 429 else code)
