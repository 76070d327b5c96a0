"""The methods and routes that an API's OpenAPI `body` declares."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from trueup.aws.expressions import pick
from trueup.aws.rows.children import EVERY_KEY, OUT_OF_SIGHT, UNRESOLVED, Values
from trueup.diff.normalise import document

_UNKNOWN = (EVERY_KEY, OUT_OF_SIGHT)
_VERBS = {
    **{verb.lower(): verb for verb in ("GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH")},
    "x-amazon-apigateway-any-method": "ANY",
}


def rest_methods(api: Values) -> Iterator[tuple[str, str]]:
    """A body does not know its resources' ids, so each method is claimed by its verb and path."""
    operations = _operations(api)
    if operations is None:
        yield from ((api.get("id") or "", key) for key in _UNKNOWN)
    for verb, path in operations or ():
        yield f"{api.get('id')} {verb} {path}", EVERY_KEY


def http_routes(api: Values) -> Iterator[tuple[str, str]]:
    operations = _operations(api)
    keys = [
        "$default" if path == "/$default" else f"{verb} {path}" for verb, path in operations or ()
    ]
    if operations is None:
        keys += _UNKNOWN
    if api.get("target"):  # a quick create
        keys.append(api.get("route_key") or "$default")
    return ((api.get("id") or "", key) for key in keys)


def _operations(api: Values) -> list[tuple[str, str]] | None:
    """Each verb and path. None if the body is out of sight, and so may declare any."""
    body = api.get("body")
    if not body:
        return None if api.get("body_s3_location") else []
    parsed = _parsed(body) if isinstance(body, str) else body
    paths = parsed.get("paths") if isinstance(parsed, dict) else None
    if not isinstance(paths, dict) or any(UNRESOLVED in str(path) for path in paths):
        return None
    base = _base_path(parsed, pick("parameters.basepath", api))
    return [
        (verb, "/" + f"{base}{path}".strip("/"))
        for path, item in paths.items()
        for name, verb in _VERBS.items()
        if not isinstance(item, dict) or name in item or "$ref" in item
    ]


@lru_cache(maxsize=16)
def _parsed(body: str) -> Any:
    with suppress(YAMLError, RecursionError, ValueError):
        return document(body) or YAML(typ="safe").load(body)
    return None


def _base_path(body: Values, mode: str | None) -> str:
    """An import ignores the base path, unless told to prepend it, or all but its first part."""
    written = pick("basePath || servers[0].variables.basePath.default", body)
    url = pick("servers[0].url", body)
    if not written and isinstance(url, str):
        written = url.rpartition("//")[2].partition("/")[2]
    parts = [part for part in str(written or "").split("/") if part]
    return "/".join({"prepend": parts, "split": parts[1:]}.get(mode or "", []))
