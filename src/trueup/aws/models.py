"""botocore's service models, read once and trimmed. Give `loader()` to every new session."""

import gzip
import json
import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import botocore.loaders
from botocore.model import ServiceModel

# botocore's sessions and its loader are not safe between threads.
BUILDING = threading.RLock()
# Required in a call, though an empty one is valid and AWS may leave it out of its answer.
_MAY_BE_EMPTY = ("filterPattern", "Prefix", "TargetPrefix", "Value")


class _WithoutDocs(botocore.loaders.JSONFileLoader):  # type: ignore[misc]
    """A scan loads some fifty models, and most of each is documentation."""

    def load_file(self, file_path: str) -> Any:
        for suffix, unpacked in ((".json", bytes), (".json.gz", gzip.decompress)):
            file = Path(file_path + suffix)
            if file.is_file():
                return json.loads(unpacked(file.read_bytes()), object_hook=_undocumented)
        return None


def _undocumented(part: dict[str, Any]) -> dict[str, Any]:
    if isinstance(part.get("documentation"), str):  # a shape may have a member of that name
        part["documentation"] = ""
    return part


@cache
def loader() -> Any:
    made = botocore.loaders.create_loader(os.environ.get("AWS_DATA_PATH"))
    made.file_loader = _WithoutDocs()
    return made


def is_offered(client: Any) -> bool:
    """False only where botocore knows the client's region, and not its service there."""
    meta = client.meta
    if meta.region_name not in meta.endpoint_url:  # a global endpoint, or the user's own
        return True
    with BUILDING:
        partitions = loader().load_data("endpoints")["partitions"]
    for partition in partitions:
        if meta.region_name in partition["regions"]:
            service = partition["services"].get(meta.service_model.endpoint_prefix, {})
            return meta.region_name in service.get("endpoints", {})
    return True


@cache
def input_shape(service: str, call: str) -> Any:
    with BUILDING:
        model = ServiceModel(loader().load_service_model(service, "service-2"))
    return model.operation_model(call).input_shape


def fit_to_shape(shape: Any, value: Any) -> Any:
    """Cut a value down to what a call takes.

    That lets what one call described be handed to the call that makes it again.
    """
    if shape.type_name == "list" and isinstance(value, list):
        return [fit_to_shape(shape.member, item) for item in value]
    if shape.type_name != "structure" or not isinstance(value, dict):
        return value
    kept = {}
    for name, member in shape.members.items():
        if value.get(name) is not None:
            kept[name] = fit_to_shape(member, value[name])
        elif name in _MAY_BE_EMPTY and name in shape.required_members:
            kept[name] = ""
    return kept
