"""State files in S3."""

from fnmatch import fnmatchcase
from typing import Any

from trueup.aws.client import AwsError, aws_errors
from trueup.aws.pagination import listed


def state_keys(client: Any, bucket: str, pattern: str) -> list[str]:
    """A key, a pattern with `*`, or a prefix under which every `.tfstate` counts."""
    prefix = pattern.partition("*")[0]
    contents = listed(client, "list_objects_v2", "Contents", Bucket=bucket, Prefix=prefix)
    keys = [entry["Key"] for entry in contents]
    if "*" in pattern:
        return [key for key in keys if fnmatchcase(key, pattern) and not key.endswith(".tflock")]
    return [pattern] if pattern in keys else [key for key in keys if key.endswith(".tfstate")]


def read_object(client: Any, bucket: str, key: str, largest: int) -> bytes:
    with aws_errors():
        answer = client.get_object(Bucket=bucket, Key=key)
        with answer["Body"] as body:
            if answer["ContentLength"] > largest:
                raise AwsError(f"it is over {largest >> 20} MB")
            return bytes(body.read())
