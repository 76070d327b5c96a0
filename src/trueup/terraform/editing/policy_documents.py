"""Restate an edit to a JSON policy as edits to an `aws_iam_policy_document` block."""

import json
from collections.abc import Iterator
from typing import Any

from trueup.terraform.editing.deltas import Delta, Item, NewItem, deltas

DATA_SOURCE = "aws_iam_policy_document"
_ARGUMENTS = {
    "Sid": "sid",
    "Effect": "effect",
    "Action": "actions",
    "NotAction": "not_actions",
    "Resource": "resources",
    "NotResource": "not_resources",
}
_PRINCIPALS = {"Principal": "principals", "NotPrincipal": "not_principals"}
_MERGED = ("source_policy_documents", "override_policy_documents")


def in_data_source(delta: Delta) -> Iterator[Delta]:
    """The ways to make the edit, the most usual first."""
    if delta.path[:1] != ("Statement",) or len(delta.path) < 2:
        return
    step = delta.path[1]
    if isinstance(step, NewItem):
        yield Delta(("statement", step), None, _block(delta.new))
        alone = json.dumps({"Version": "2012-10-17", "Statement": [delta.new]})
        yield from (Delta((merged, step), None, alone) for merged in _MERGED)
    elif isinstance(step, Item):
        before = _block(step.value)
        if delta.inner.removes_member:
            yield Delta(("statement", Item(before)), before, None)
        else:
            after = _block(_applied(step.value, delta.inner.inner))
            yield from (d.under("statement", Item(before)) for d in deltas(before, after))
    yield from (delta.under(merged, Item()) for merged in _MERGED)


def _block(statement: dict[str, Any]) -> dict[str, Any]:
    block = {argument: statement.get(key) for key, argument in _ARGUMENTS.items()}
    for key, name in _PRINCIPALS.items():
        listed = statement.get(key, {}).items()
        block[name] = [{"type": kind, "identifiers": named} for kind, named in listed]
    block["condition"] = [
        {"test": test, "variable": variable, "values": values}
        for test, variables in statement.get("Condition", {}).items()
        for variable, values in variables.items()
    ]
    return block


def _applied(value: Any, delta: Delta) -> Any:
    if not delta.path:
        return delta.new
    step = delta.path[0]
    if isinstance(step, NewItem):
        return [*value, delta.new]
    if isinstance(step, Item):
        items = (_applied(item, delta.inner) if item == step.value else item for item in value)
        return [item for item in items if item is not None]
    edited = value | {step: _applied(value.get(step), delta.inner)}
    return {key: item for key, item in edited.items() if item is not None}
