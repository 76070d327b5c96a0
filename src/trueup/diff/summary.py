"""Say what a change is in a few words.

`summarise` gives a finding's summary, and `change_line` one line of its detail. Give them changes
that are already masked.
"""

import json
from collections.abc import Sequence
from typing import Any

from trueup.diff.compare import name_of
from trueup.diff.network_rules import SOURCES, acl_entry_label, route_label, rule_label
from trueup.diff.normalise import UNKNOWN, as_list, document, same
from trueup.model.drift.assessment import Deployment, repository_of
from trueup.model.drift.change_kinds import deployment_of, is_reordering
from trueup.model.drift.finding import Change
from trueup.model.text import join_truncated, truncate

_LONGEST_VALUE = 120


def shown(value: Any, most: int | None = _LONGEST_VALUE) -> str:
    if value is None:
        return "unset"
    if isinstance(value, str) and value.startswith("(") and value.endswith(")"):
        return value
    text = json.dumps(document(value) or value, ensure_ascii=False)
    return truncate(text, most) if most else text


def element_label(path: str, value: Any) -> str:
    if isinstance(value, dict):
        if path in ("ingress", "egress") and "rule_no" in value:
            return acl_entry_label(value, path)
        if path in ("ingress", "egress") and value.keys() & SOURCES:
            return rule_label(value, path)
        if path == "route":
            return route_label(value)
        if "Effect" in value:
            return f"{path.removesuffix('.Statement')}: {statement_label(value)}"
    return f"{path}: {shown(value)}"


def statement_label(statement: dict[str, Any]) -> str:
    words = [str(statement["Effect"]).lower(), _listed(statement, "Action")]
    if resources := _listed(statement, "Resource"):
        words.append(f"on {resources}")
    if principals := _listed(statement, "Principal"):
        words.append(f"for {principals}")
    label = " ".join(words)
    return f"{label}, with a condition" if statement.get("Condition") else label


def _listed(statement: dict[str, Any], key: str) -> str:
    """Name what a statement holds under a key, or under its negation."""
    items: list[Any] = []
    for held in (statement.get(key), statement.get(f"Not{key}")):
        groups = list(held.values()) if isinstance(held, dict) else [held]
        items += [item for group in groups for item in as_list(group)]
    named = join_truncated(map(str, items))
    return f"all but {named}" if f"Not{key}" in statement else named


def change_line(change: Change, towards_code: bool = False) -> tuple[str, str]:
    """A sign (`+`, `-` or `~`) and words: what happened to the cloud, or what the code would do."""
    deployment = deployment_of(change)
    if deployment and not towards_code:
        return "~", _deployed(change, deployment)
    was = change.declared if change.planned else change.recorded
    if was == UNKNOWN and not towards_code:
        was = change.recorded
    before, after = (change.live, was) if towards_code else (was, change.live)
    if change.element and (before is None or after is None):
        sign, held = ("+", after) if before is None else ("-", before)
        return sign, element_label(change.path, held)
    if change.element and isinstance(before, dict) and isinstance(after, dict):
        edits = ", ".join(
            f"{key} {shown(before.get(key))} → {shown(after.get(key))}"
            for key in sorted({*before, *after})
            if not same(before.get(key), after.get(key))
        )
        return "~", f"{element_label(change.path, after)}: {edits}"
    if before is None or after is None:
        sign, held = ("+", after) if before is None else ("-", before)
        return sign, f"{change.path} = {shown(held)}"
    subject = f"the order of {change.path}" if is_reordering(change) else change.path
    if is_reordering(change):
        before, after = ([name_of(item) or item for item in side] for side in (before, after))
    return "~", f"{subject}: {shown(before)} → {shown(after)}"


def _deployed(change: Change, deployment: Deployment) -> str:
    repositories = set(map(repository_of, deployment.images))
    replaced = [image for image in deployment.former if repository_of(image) in repositories]
    is_one_tag = len(repositories) == len(replaced) == 1 and deployment.is_plain
    former = (
        replaced[0].rpartition("/")[2]
        if is_one_tag
        else join_truncated(replaced or deployment.former)
    )
    words = f"deployed {join_truncated(deployment.images)} in place of {former}"
    if change.deployment:
        revision = f"revision {str(change.live).rpartition('/')[2]}"
        words = f"{words}, as {revision}" if deployment.images else f"deployed {revision}"
    if deployment.other_edits:
        words += f", with changes to {join_truncated(deployment.other_edits)}"
    return words


def summarise(changes: Sequence[Change], towards_code: bool = False) -> str:
    verbs = {"+": "add ", "-": "remove "} if towards_code else {"+": "added ", "-": "removed "}
    lines = (change_line(change, towards_code) for change in changes[:2])
    said = "; ".join(verbs.get(sign, "") + words for sign, words in lines)
    return said + (f"; and {len(changes) - 2} more" if len(changes) > 2 else "")
