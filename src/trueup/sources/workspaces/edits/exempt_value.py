"""Exempt an attribute: add the narrowest `ignore_changes` entry that the engine accepts."""

from collections.abc import Sequence

from trueup.terraform import hcl
from trueup.terraform.editing.editor import CodeEditor
from trueup.terraform.hcl import edit


def add_ignores(
    sources: CodeEditor, config_address: str, entries: Sequence[str], remark: str
) -> None:
    file, block = sources.resource(config_address)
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
        raise sources.unsafe(file, ignoring.node, "ignore_changes is not a list")
    sources.splice(file, block.node, *splices)
