"""`planned` gives what a plan would change in one resource, in the terms that findings use."""

import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.exact import shape
from trueup.diff.normalise import canonical
from trueup.model.drift.change_kinds import is_reordering
from trueup.model.drift.finding import Change
from trueup.model.estate.workspace import IGNORE_ALL, ResourceCode
from trueup.model.paths import Steps, join_path
from trueup.terraform import hcl
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.hcl import edit
from trueup.terraform.hcl.outline import json_blocks
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import assessed_change, differences


def planned(plan: Plan, resource: PlannedResource) -> list[tuple[Difference, Change]]:
    """Each difference that the plan acts on, raw and masked."""
    if resource.live is None or resource.declared is None or resource.action == "no-op":
        return []
    return [
        (difference, assessed_change(resource, difference, plan.secrets))
        for difference in differences(resource)
        if difference.planned
    ]


def identity(change: Change) -> Hashable:
    """Equal for a finding's change and a later plan's, unless the cloud or the code moved."""
    if change.masked:  # a mask's number depends on what the state recorded
        return change.path, change.secret_hash, change.declared is None
    if is_reordering(change):
        return change.path, shape(change.live), shape(change.declared)
    return change.path, canonical(change.live), canonical(change.declared)


def ignore_entry(values: Any, steps: Steps) -> str:
    """The most precise `ignore_changes` entry for a path: it stops at a set or a document."""
    entry, in_block = "", True
    for step in steps:
        if isinstance(values, list) and len(values) == 1 and step == 0:
            entry += "[0]"
            values = values[0]
            in_block = True
        elif isinstance(step, str) and (isinstance(values, dict) or entry == "tags"):
            name = f".{join_path((step,))}" if in_block else f"[{edit.render(step)}]"
            entry = (entry + name).lstrip(".")
            values = (values or {}).get(step)
            in_block = False
        else:
            break
    return entry.removesuffix("[0]")


def set_ignores(
    session: EngineSession, address: str, code: ResourceCode, entries: Sequence[str]
) -> None:
    """Give one resource these `ignore_changes`, in this session's shadow only.

    What the session has already changed in that file stays.
    """
    file = code.ignores_at[0] if code.ignores_at else code.file
    labels = tuple(address.split(".")[-2:])
    rewrite = _json_ignoring if file.suffix == ".json" else _hcl_ignoring
    real = session.shadow.real(file)
    session.shadow.open_folder(real.parent)
    session.shadow.write(real, rewrite(session.shadow.of(real), labels, entries))


def _hcl_ignoring(file: Path, labels: tuple[str, ...], entries: Sequence[str]) -> bytes:
    source = file.read_bytes()
    listed = IGNORE_ALL if IGNORE_ALL in entries else f"[{', '.join(entries)}]"
    block = next(b for b in hcl.parse(source, file).named("resource") if b.labels == labels)
    if lifecycles := block.body.named("lifecycle"):
        splice = edit.set_attribute(source, lifecycles[0], "ignore_changes", listed)
    else:
        splice = edit.add_block(source, block, f"lifecycle {{\n  ignore_changes = {listed}\n}}")
    return edit.spliced(source, [splice])


def _json_ignoring(file: Path, labels: tuple[str, ...], entries: Sequence[str]) -> bytes:
    document = json.loads(file.read_bytes())
    for _, top in json_blocks(document):
        for body in (b for found, b in json_blocks(top.get("resource"), 2) if found == labels):
            for _, lifecycle in json_blocks(body.setdefault("lifecycle", {})):
                lifecycle["ignore_changes"] = IGNORE_ALL if IGNORE_ALL in entries else list(entries)
    return json.dumps(document).encode()
