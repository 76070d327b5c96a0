"""Adopt an attached child or an unmanaged resource: write its block and an `import` block."""

import re
from collections.abc import Collection
from pathlib import Path

from trueup.aws.children.imports import child_import
from trueup.aws.services import FAMILIES
from trueup.diff.normalise import has_unknown
from trueup.model.drift.finding import Child, Finding
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.sources.workspaces.edits import proof
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform.editing.editor import UnsafeEditError
from trueup.terraform.engine.session import EngineError
from trueup.terraform.hcl import edit
from trueup.terraform.plan.changes import planned
from trueup.terraform.plan.document import Plan, PlannedResource

HOLDS_A_SECRET = "it holds a secret, which stays out of code; write this resource by hand"


def import_child(
    before: PlanBeforeEdit, finding: Finding, child: Child, remark: str | None
) -> Edits:
    address, edits = child_edits(before, finding, child, remark)
    try:
        _prove_import(
            before, proof.plan_after(before, edits), address, FAMILIES[child.family].can_import
        )
    except EngineError as error:
        raise proof.unplannable(error) from None
    return edits


def child_edits(
    before: PlanBeforeEdit,
    finding: Finding,
    child: Child,
    remark: str | None,
    taken: Collection[str] = (),
) -> tuple[str, Edits]:
    """The child's new address, and the code that declares and imports it."""
    if child.family not in FAMILIES:
        raise UnsafeEditError(f"declare it as {child.family}, with an `import` block")
    parent = before.plan.by_address.get(str(finding.address))
    family = FAMILIES[child.family]
    if parent is None or family.parent_name(parent.id or "", parent.arn) != child.parent:
        raise StoppedError(Stop.STALE, f"{finding.address} has moved since the scan; scan again")
    if any(change.masked for change in finding.changes):
        raise UnsafeEditError(f"{finding.location or finding.address}: {HOLDS_A_SECRET}")
    if not family.can_declare(child):
        message = f"no {family.resource_type} can declare this as it is; revert it, or except it"
        raise StoppedError(Stop.UNFIXABLE, message)
    made = child_import(child)
    values = family.arguments(child, _reference(parent, family.parent_attribute, child.parent))
    # An empty text is left out as a rule, but here it is a required argument.
    values = {name: edit.Expression('""') if v == "" else v for name, v in values.items()}
    if family.set_only_once:
        ignored = edit.Expression(f"[{', '.join(family.set_only_once)}]")
        values["lifecycle"] = [{"ignore_changes": ignored}]
    label = re.sub(r"^(inline )?policy |:.*", "", child.label)
    words = f"{parent.config_address.split('.')[-1]} {label}"
    name = _free_name(before, made.resource_type, words, taken)
    alias = _provider(before.plan, parent)
    block = edit.render_block(f'resource "{made.resource_type}" "{name}"', alias | values)
    address = f"{made.resource_type}.{name}"
    importing = [import_block(address, made.import_id)] if family.can_import else []
    return address, new_file(before, address, [block, *importing], remark)


def _reference(parent: PlannedResource, attribute: str, name: str) -> edit.Expression | str:
    """Refer to the parent where new code can reach it, and else give its name."""
    if parent.address.startswith("module.") or parent.values.get(attribute) != name:
        return name
    return edit.Expression(f"{parent.address}.{attribute}")


def bare_import(
    before: PlanBeforeEdit, finding: Finding, taken: Collection[str]
) -> tuple[str, Edits]:
    """An unmanaged resource's new address, and the block from which the engine drafts it."""
    tags = {key.lower(): value for key, value in finding.tags.items()}
    own_name = tags.get("name") or re.split(r"[:/]", str(finding.resource_id))[-1]
    name = _free_name(before, finding.resource_type, own_name, taken)
    address = f"{finding.resource_type}.{name}"
    alias = _provider(before.plan, _neighbour(before, finding))
    importing = import_block(address, str(finding.resource_id), alias)
    return address, new_file(before, address, [importing])


def _prove_import(before: PlanBeforeEdit, after: Plan, address: str, can_import: bool) -> None:
    resource = after.by_address[address]
    is_made_again = not can_import and resource.action == "create"  # which changes nothing
    if not (resource.importing or is_made_again):
        raise StoppedError(Stop.UNPROVEN, f"a plan would not import {address}")
    if is_made_again or _keeps_every_value(after, resource):
        after = Plan([other for other in after.resources if other is not resource], after.document)
    proof.prove(before, after, address)


def _keeps_every_value(plan: Plan, resource: PlannedResource) -> bool:
    """Whether an update only fills in the provider's defaults, such as its `default_tags`."""
    return resource.action == "update" and all(
        change.live is None
        or has_unknown(difference.declared)
        or str(change.live).lower() == str(change.declared).lower()
        for difference, change in planned(plan, resource)
    )


def import_block(
    address: str, import_id: str, alias: dict[str, edit.Expression] | None = None
) -> str:
    return edit.render_block(
        "import", {"to": edit.Expression(address), "id": import_id, **(alias or {})}
    )


def _neighbour(before: PlanBeforeEdit, finding: Finding) -> PlannedResource:
    """A resource whose provider is known to reach the finding's account and region."""
    for resource in before.plan.resources:
        near = finding.region in (None, resource.region) and resource.account == finding.account
        if near and ":" not in before.plan.provider_key(resource):
            return resource
    place = " ".join(filter(None, (finding.account, finding.region)))
    raise UnsafeEditError(f"{before.workspace.target} manages nothing in {place}; choose another")


def _provider(plan: Plan, resource: PlannedResource) -> dict[str, edit.Expression]:
    key = plan.provider_key(resource)
    if ":" in key:
        raise UnsafeEditError(f"the provider of {resource.address} is set up inside its module")
    return {"provider": edit.Expression(key)} if "." in key else {}


def _free_name(
    before: PlanBeforeEdit, resource_type: str, words: str, taken: Collection[str]
) -> str:
    words = words.replace("0.0.0.0/0", "anywhere").replace("::/0", "anywhere v6")
    stem = re.sub(r"[^a-z0-9]+", "_", words.lower())[:60].strip("_")
    stem = stem if stem[:1].isalpha() else f"adopted_{stem}".rstrip("_")
    name = stem
    number = 1
    while _is_used(before, f"{resource_type}.{name}", taken):
        number += 1
        name = f"{stem}_{number}"
    return name


def _is_used(before: PlanBeforeEdit, address: str, taken: Collection[str]) -> bool:
    return address in taken or address in before.plan.blocks or _file(before, address).exists()


def _file(before: PlanBeforeEdit, address: str) -> Path:
    """Name a file for one resource alone, so that two open pull requests never conflict."""
    return before.workspace.directory / f"{address}.tf"


def new_file(
    before: PlanBeforeEdit, address: str, blocks: list[str], remark: str | None = None
) -> Edits:
    path = _file(before, address)
    before.editor.check_new(path)
    heading = f"{edit.comment(remark)}\n" if remark else ""
    source = (heading + "\n\n".join(blocks) + "\n").encode()
    return {path: before.references.put_in(path, source)}
