"""Adopt one attached child: into the map that declares its siblings, or else as a resource."""

import re
from contextlib import suppress
from pathlib import Path

from trueup.aws.imports.parts import PartFinder, ways_to_declare
from trueup.aws.services import FAMILIES
from trueup.diff.normalise import UNKNOWN, has_unknown
from trueup.model.drift.finding import Child, Finding
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.model.text import join_truncated
from trueup.ownership.index import ChildClaimIndex
from trueup.ownership.owners import child_query
from trueup.sources.workspaces.drift.resources import child_claims
from trueup.sources.workspaces.edits import proof
from trueup.sources.workspaces.edits.imports.files import import_block
from trueup.sources.workspaces.edits.imports.names import free_name, names_in, with_names
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform.editing.child_lists import PARENT, element_drafts
from trueup.terraform.editing.editor import UnsafeEditError
from trueup.terraform.editing.new_resource import HOLDS_A_SECRET
from trueup.terraform.engine.session import EngineError
from trueup.terraform.hcl import edit
from trueup.terraform.plan.changes import planned
from trueup.terraform.plan.document import Plan, PlannedResource

_MOST_DRAFTS = 3


def import_child(
    before: PlanBeforeEdit, finding: Finding, child: Child, remark: str | None, finder: PartFinder
) -> Edits:
    address, edits = child_edits(before, finding, child, remark, finder)
    if in_its_map := _as_an_element(before, finding, child, remark, finder):
        return in_its_map
    try:
        return _proven(before, edits, _file(before, address), address, child)
    except EngineError as error:
        raise proof.unplannable(error) from None


def _as_an_element(
    before: PlanBeforeEdit, finding: Finding, child: Child, remark: str | None, finder: PartFinder
) -> Edits | None:
    """None if the code loops over no such collection, or if no plan proves a new element."""
    if not FAMILIES[child.family].can_import:
        return None
    editor = before.editor
    parent = before.plan.by_address[str(finding.address)]
    name = free_name(_own_words(before, child), lambda _: False)
    ways = ways_to_declare(child, PARENT)
    with suppress(UnsafeEditError):
        for draft in element_drafts(editor, before.plan, parent, child, ways, name)[:_MOST_DRAFTS]:
            editor.splice(draft.file, draft.node, draft.splice)
            edits = before.with_references(editor.edits(remark), parent.address)
            with suppress(EngineError, StoppedError):
                return _with_import(before, edits, finding, child, finder)
    return None


def _with_import(
    before: PlanBeforeEdit, edits: Edits, finding: Finding, child: Child, finder: PartFinder
) -> Edits:
    """Only a plan can tell the address that the new element gets."""
    after = proof.plan_after(before, edits)
    new = [r for r in after.resources if r.address not in before.plan.by_address]
    place = (str(finding.account), finding.region)
    import_id = finder.child_id(child, new[0].type, *place) if len(new) == 1 else None
    if import_id is None:
        raise StoppedError(Stop.UNPROVEN, "the new element does not make just this child")
    folder = before.workspace.directory
    name = free_name(
        f"imports {_own_words(before, child)}", lambda name: (folder / f"{name}.tf").exists()
    )
    file = folder / f"{name}.tf"
    before.editor.check_new(file)
    edits = {**edits, file: f"{import_block(new[0].address, import_id)}\n".encode()}
    return _proven(before, edits, file, new[0].address, child)


def _own_words(before: PlanBeforeEdit, child: Child) -> str:
    return with_names(re.sub(r"^(inline )?policy |:.*", "", child.label), names_in(before.plan))


def child_edits(
    before: PlanBeforeEdit, finding: Finding, child: Child, remark: str | None, finder: PartFinder
) -> tuple[str, Edits]:
    """The child's new address, and the code that declares and imports it."""
    if child.family not in FAMILIES:
        raise UnsafeEditError(f"declare it as {child.family}, with an `import` block")
    parent = before.plan.by_address.get(str(finding.address))
    family = FAMILIES[child.family]
    if parent is None or family.parent_name(parent.id or "", parent.arn) != child.parent:
        raise StoppedError(Stop.STALE, f"{finding.address} has moved since the scan; scan again")
    # The finding stays open until the code is deployed, so it can be asked for again.
    pending = (c for c in child_claims(finding.workspace, before.plan) if c.unapplied is not None)
    if holder := ChildClaimIndex(pending).holder(child_query(child, parent.account, parent.region)):
        raise StoppedError(Stop.STALE, f"this code already declares it, as {holder.address}")
    if any(change.masked for change in finding.changes):
        raise UnsafeEditError(f"{finding.location or finding.address}: {HOLDS_A_SECRET}")
    if not family.can_declare(child):
        message = f"no {family.resource_type} can declare this as it is; revert it, or except it"
        raise StoppedError(Stop.UNFIXABLE, message)
    ways = ways_to_declare(child, _reference(parent, family.parent_attribute, child.parent))
    # Where several types can declare it, follow the workspace's own choice.
    in_use = (name for name in ways if before.plan.declared_of_type(name))
    resource_type = next(in_use, family.resource_type)
    values = ways[resource_type]
    import_id = finder.child_id(child, resource_type, str(finding.account), finding.region)
    if import_id is None:
        raise StoppedError(Stop.STALE, f"{child.label} is gone; scan again")
    # An empty text is left out as a rule, but here it is a required argument.
    values = {name: edit.Expression('""') if v == "" else v for name, v in values.items()}
    if family.set_only_once:
        ignored = edit.Expression(f"[{', '.join(family.set_only_once)}]")
        values["lifecycle"] = [{"ignore_changes": ignored}]
    words = f"{parent.config_address.split('.')[-1]} {_own_words(before, child)}"

    def is_taken(name: str) -> bool:
        address = f"{resource_type}.{name}"
        return address in before.plan.blocks or _file(before, address).exists()

    name = free_name(words, is_taken)
    alias = provider_of(before.plan, parent)
    block = edit.render_block(f'resource "{resource_type}" "{name}"', alias | values)
    address = f"{resource_type}.{name}"
    importing = [import_block(address, import_id)] if family.can_import else []
    path = _file(before, address)
    before.editor.check_new(path)
    heading = f"{edit.comment(remark)}\n" if remark else ""
    source = (heading + "\n\n".join([block, *importing]) + "\n").encode()
    return address, {path: before.references.put_in(path, source)}


def _reference(parent: PlannedResource, attribute: str, name: str) -> edit.Expression | str:
    """Refer to the parent where new code can reach it, and else give its name."""
    if parent.address.startswith("module.") or parent.values.get(attribute) != name:
        return name
    return edit.Expression(f"{parent.address}.{attribute}")


def _proven(before: PlanBeforeEdit, edits: Edits, file: Path, address: str, child: Child) -> Edits:
    """The edits, with a comment in `file` that names any value that the import fills in."""
    after = proof.plan_after(before, edits)
    resource = after.by_address[address]
    is_made_again = (
        not FAMILIES[child.family].can_import and resource.action == "create"
    )  # which changes nothing
    if not (resource.importing or is_made_again):
        raise StoppedError(Stop.UNPROVEN, f"a plan would not import {address}")
    filled = [
        c.path for _, c in planned(after, resource) if c.live is None and c.declared != UNKNOWN
    ]
    if is_made_again or _keeps_every_value(after, resource):
        after = Plan([other for other in after.resources if other is not resource], after.document)
    proof.prove(before, after, address)
    if not filled:
        return edits
    said = edit.comment(f"Importing this also sets {join_truncated(filled)}.")
    return {**edits, file: f"{said}\n".encode() + edits[file]}


def _keeps_every_value(plan: Plan, resource: PlannedResource) -> bool:
    """Whether an update only fills in the provider's defaults, such as its `default_tags`."""
    return resource.action == "update" and all(
        change.live is None
        or has_unknown(difference.declared)
        or str(change.live).lower() == str(change.declared).lower()
        for difference, change in planned(plan, resource)
    )


def provider_of(plan: Plan, resource: PlannedResource) -> dict[str, edit.Expression]:
    """The `provider` argument, if any, that gives a new block the same provider."""
    key = plan.provider_key(resource)
    if ":" in key:
        raise UnsafeEditError(f"the provider of {resource.address} is set up inside its module")
    return {"provider": edit.Expression(key)} if "." in key else {}


def _file(before: PlanBeforeEdit, address: str) -> Path:
    """Name a file for one resource alone, so that two open pull requests never conflict."""
    return before.workspace.directory / f"{address}.tf"
