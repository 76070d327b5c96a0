"""What a plan would send to the cloud without showing it: files, and write-only arguments.

A plan names a file and says nothing of what is in it. So a revert may ship one only if its digest
is among the resource's recorded values, as a function's `code_sha256` or an object's `etag` is.
Nothing records a write-only value, so a revert never sends one.
"""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trueup.model.secrets.known import strings_in
from trueup.terraform.plan.document import Plan, PlannedResource

_NAMES_A_FILE = re.compile(r"file|source|path|zip|archive|package|content|code|chart")
_NAMES_A_FOLDER = re.compile(r"^(chart|source|context|\w*_dir|\w*directory)$")
_NEVER_SENT_WITH = {"tags", "tags_all"}
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
# Most types send their content again with any update. These do so only with some attributes.
_SENT_ONLY_WITH = {
    "aws_lambda_function": {
        *("filename", "source_code_hash", "code_sha256", "architectures", "source_kms_key_arn"),
        *("s3_bucket", "s3_key", "s3_object_version", "image_uri"),
    },
}
# A write-only argument is sent again only when its version changes, except by these types.
_ALWAYS_SEND_WRITE_ONLY = ("aws_ssm_parameter", "kubernetes_secret", "kubernetes_secret_v1")


def unrecorded_content(plan: Plan, resource: PlannedResource, folder: Path) -> list[str]:
    """Describe each such thing that this resource would get. `folder` is where the engine runs."""
    if resource.action not in ("create", "replace", "update"):
        return []
    declared = resource.declared or {}
    live = resource.live or {}
    changed = {name for name, value in declared.items() if value != live.get(name)}
    if resource.action == "update" and changed <= _NEVER_SENT_WITH:
        return []
    expressions = plan.blocks.get(resource.config_address, {}).get("expressions") or {}
    found = [
        f"the write-only {name}"
        for name in dict.fromkeys(_write_only(expressions))
        if _sends_write_only(resource, name)
    ]
    if resource.action != "update" or changed & _SENT_ONLY_WITH.get(resource.type, changed):
        given = {name: declared.get(name) for name in expressions}
        found += _unrecorded_files(resource, given, folder)
    return found


def _write_only(expressions: Any) -> Iterator[str]:
    for block in expressions if isinstance(expressions, list) else [expressions]:
        for name, expression in block.items():
            if isinstance(expression, list):
                yield from _write_only(expression)
            elif name.endswith("_wo") and expression != {"constant_value": None}:
                yield name


def _sends_write_only(resource: PlannedResource, name: str) -> bool:
    before, after = (
        [value for key, value in _fields(side) if key.startswith(f"{name}_")]
        for side in (resource.live, resource.declared)
    )
    if after and all(version is None for version in after):
        return False  # a module passes the argument on, and its caller has left it out
    if resource.action != "update" or resource.type in _ALWAYS_SEND_WRITE_ONLY:
        return True
    return not after or before != after


def _fields(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value, at any depth, with the name of its argument."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key not in (*_NEVER_SENT_WITH, "variables"):
                yield from _fields(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, name)
    else:
        yield name, value


def _unrecorded_files(
    resource: PlannedResource, given: dict[str, Any], folder: Path
) -> Iterator[str]:
    # The declared values count too: they are written only if they were applied before.
    sides = (resource.recorded, resource.declared if resource.action != "update" else given)
    recorded = {text.strip('"') for side in sides for text in strings_in(side)}
    for name, value in _fields(given):
        if not (isinstance(value, str) and value.strip("/")):
            continue
        # Unlike Path's methods, these do not raise on text that is too long to be a name.
        path = folder / value
        is_file = _NAMES_A_FILE.search(name) and os.path.isfile(path)  # noqa: PTH113
        if is_file and recorded.isdisjoint(_digests(path)):
            yield f"the file that {name} names"
        elif _NAMES_A_FOLDER.search(name) and os.path.isdir(path):  # noqa: PTH112
            yield f"the folder that {name} names"
    is_code_from_s3 = resource.type == "aws_lambda_function" and given.get("s3_key")
    if is_code_from_s3 and not given.get("s3_object_version"):
        yield "whatever is now at s3_key, since no s3_object_version is set"


def _digests(file: Path) -> Iterator[str]:
    if not os.access(file, os.R_OK):
        return
    for algorithm in _ALGORITHMS:
        with file.open("rb") as opened:
            digest = hashlib.file_digest(opened, algorithm).digest()
        yield digest.hex()
        yield base64.b64encode(digest).decode()
