"""Exempt an attribute: add the narrowest `ignore_changes` entry that the engine accepts."""

from collections.abc import Sequence

from trueup.model.drift.finding import Change, Finding
from trueup.model.paths import split_path
from trueup.sources.workspaces.edits import proof
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform import hcl
from trueup.terraform.editing.editor import CodeEditor
from trueup.terraform.engine.session import EngineError
from trueup.terraform.hcl import edit
from trueup.terraform.plan.changes import ignore_entry
from trueup.terraform.plan.document import config_address


def exemption(
    before: PlanBeforeEdit, finding: Finding, changes: Sequence[Change], remark: str
) -> Edits:
    resource = proof.drifted_resource(before, finding, changes)
    values = resource.declared or {}, resource.live or {}
    precise = sorted(
        {max((ignore_entry(v, split_path(c.path)) for v in values), key=len) for c in changes}
    )
    # A plan does not say which blocks form a set, and the engine lets nobody index into one.
    coarse = sorted({entry.partition("[0]")[0] for entry in precise})
    for entries in (precise, coarse):
        add_ignores(before.editor, config_address(resource.address), entries, remark)
        edits = before.editor.edits()
        try:
            after = proof.plan_after(before, edits)
        except EngineError as error:
            if entries == coarse:
                raise proof.unplannable(error) from None
        else:
            break
    proof.prove(before, after, resource.address, changes)
    return edits


def add_ignores(editor: CodeEditor, address: str, entries: Sequence[str], remark: str) -> None:
    file, block = editor.resource(address)
    source = file.source
    comment = edit.comment(remark)
    listed = f"[{', '.join(entries)}]"
    lifecycle = next(iter(block.body.named("lifecycle")), None)
    ignoring = lifecycle.body.attributes.get("ignore_changes") if lifecycle else None
    if lifecycle is None:
        text = f"lifecycle {{\n  {comment}\n  ignore_changes = {listed}\n}}"
        splices = [edit.add_block(source, block, text)]
    elif ignoring is None:
        splices = [edit.add_attributes(source, lifecycle, [comment, f"ignore_changes = {listed}"])]
    elif hcl.unwrapped(ignoring.node).type == "tuple":
        about = edit.comment_above(source, ignoring.start, f"{', '.join(entries)}: {remark}")
        splices = [about, edit.add_items(source, ignoring.node, list(entries))]
    else:
        raise editor.unsafe(file, ignoring.node, "ignore_changes is not a list")
    editor.splice(file, block.node, *splices)
