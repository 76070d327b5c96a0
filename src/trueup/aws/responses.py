"""Tell an answer of AWS from what a proxy, a portal or a broken connection leaves in its place.

botocore reads most such bodies as a result with no members, which would pass for an empty list.
"""

import json
from typing import Any
from xml.etree import ElementTree

_CBOR_MAP = 5  # the major type, in a value's first three bits
_ERROR_PAGES = ("html", "Error", "ErrorResponse", "Errors")
# In JSON, AWS leaves out members that are empty, so `{}` can be right. These never are absent.
_ALWAYS_PRESENT = {
    "DescribeLogGroups": "logGroups",
    "ListTables": "TableNames",
    "ListKeys": "Keys",
    "ListFunctions": "Functions",
    "ListSecrets": "SecretList",
    "DescribeRepositories": "repositories",
    "DescribeParameters": "Parameters",
    "LookupEvents": "Events",
    "ListAccounts": "Accounts",
    "GetResources": "ResourceTagMappingList",
}
_READS = ("Describe", "List", "Get", "Lookup", "Search", "Select", "BatchGet")


def is_aws_response(operation: Any, status: int, content_type: str, body: Any) -> bool:
    """Whether a successful answer has the form that the operation's protocol gives it."""
    shape = operation.output_shape
    if not isinstance(body, bytes):  # a stream, which its reader judges
        return True
    if shape is None or not _body_members(shape) or not operation.name.startswith(_READS):
        return not body.lstrip().lower().startswith((b"<html", b"<!doctype html"))
    payload = shape.members.get(shape.serialization.get("payload"))
    if payload and payload.type_name in ("string", "blob"):
        return payload.type_name == "blob" or _json_object(body) is not None
    if not body.strip():
        return status == 204 and not operation.name.startswith("List")
    protocol = operation.service_model.resolved_protocol
    if protocol in ("json", "rest-json"):
        return _fits_json(operation, payload or shape, _json_object(body))
    if protocol == "smithy-rpc-v2-cbor":
        return body[0] >> 5 == _CBOR_MAP and "html" not in content_type
    return _fits_xml(operation, protocol, payload or shape, body)


def _body_members(shape: Any) -> dict[str, Any]:
    """By their names on the wire."""
    return {
        member.serialization.get("name", name): member
        for name, member in shape.members.items()
        if "location" not in member.serialization
    }


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def _fits_json(operation: Any, shape: Any, document: dict[str, Any] | None) -> bool:
    if document is None:
        return False
    members = _body_members(shape)
    if document and document.keys().isdisjoint(members):
        return False
    needed = _ALWAYS_PRESENT.get(operation.name)
    if needed in members and document.get(needed) is None:
        return False
    kinds = {"list": list, "map": dict, "structure": dict}
    return all(
        isinstance(document[name], kinds.get(member.type_name, object))
        for name, member in members.items()
        if document.get(name) is not None and not getattr(member, "is_document_type", False)
    )


def _fits_xml(operation: Any, protocol: str, shape: Any, body: bytes) -> bool:
    try:
        root = ElementTree.fromstring(body)
    except (ElementTree.ParseError, ValueError, LookupError):
        return False
    if protocol == "rest-xml":
        return _fits_rest_xml(operation, shape, root)
    if _name(root) != f"{operation.name}Response":
        return False
    if protocol == "ec2":  # it sends a list's element even when the list is empty
        lists = {name for name, m in _body_members(shape).items() if m.type_name == "list"}
        is_listing = operation.name.startswith("Describe") and len(lists) == 1
        is_listing &= not operation.name.endswith("Attribute")
        return not is_listing or any(_name(child) in lists for child in root)
    results = [child for child in root if _name(child) == shape.serialization.get("resultWrapper")]
    return bool(results) and _has_required(shape, results[0])


def _fits_rest_xml(operation: Any, shape: Any, root: ElementTree.Element) -> bool:
    if _name(root) in _ERROR_PAGES:
        return False
    if len(root):
        return any(_name(child) in _body_members(shape) for child in root)
    # An unset setting is a bare root, whose name the model does not always give.
    named = _name(root) in (shape.name, *_body_members(shape))
    is_setting = named or _name(root).endswith(("Configuration", "Status", "Response", "Output"))
    return is_setting and not operation.name.startswith("List")


def _has_required(shape: Any, result: ElementTree.Element) -> bool:
    present = {_name(child) for child in result}
    lists = (name for name in shape.required_members if shape.members[name].type_name == "list")
    return all(shape.members[name].serialization.get("name", name) in present for name in lists)


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
