"""Edits that give a tag a lasting place: in `tags`, `default_tags` or `ignore_tags`."""

from collections.abc import Sequence

from trueup.model.errors import RefusedError
from trueup.model.estate.tags import Tags
from trueup.terraform import hcl
from trueup.terraform.hcl import edit
from trueup.terraform.hcl.edit import Splice, render, render_key

WITHOUT_DEFAULT_TAGS = "aws_autoscaling_group"  # it has `tag` blocks of its own


def add_tags(source: bytes, block: hcl.Block, tags: Tags) -> list[Splice]:
    """To a resource, a module call or `default_tags`."""
    if block.type == "resource" and block.labels[0] == WITHOUT_DEFAULT_TAGS:
        blocks = (
            edit.render_block("tag", {"key": key, "value": value, "propagate_at_launch": False})
            for key, value in tags.items()
        )
        return [edit.add_block(source, block, "\n\n".join(blocks))]
    existing = block.body.attributes.get("tags")
    if existing is None:
        return [edit.set_attribute(source, block, "tags", render(tags))]
    items = [f"{render_key(key)} = {render(value)}" for key, value in tags.items()]
    if hcl.unwrapped(existing.node).type == "object":
        return [edit.add_items(source, existing.node, items)]
    # Ours go first, so that the expression wins if it ever gives the same key.
    opening = f"merge({{ {', '.join(items)} }}, ".encode()
    start = existing.value_start
    end = existing.value_end
    return [Splice(start, start, opening), Splice(end, end, b")")]


def add_default_tags(source: bytes, provider: hcl.Block, tags: Tags) -> list[Splice]:
    if blocks := provider.body.named("default_tags"):
        return add_tags(source, blocks[0], tags)
    return [edit.add_block(source, provider, edit.render_block("default_tags", {"tags": tags}))]


def ignore_keys(source: bytes, provider: hcl.Block, keys: Sequence[str]) -> list[Splice]:
    blocks = provider.body.named("ignore_tags")
    if not blocks:
        text = edit.render_block("ignore_tags", {"keys": list(keys)})
        return [edit.add_block(source, provider, text)]
    existing = blocks[0].body.attributes.get("keys")
    if existing is None:
        return [edit.set_attribute(source, blocks[0], "keys", render(list(keys)))]
    if hcl.unwrapped(existing.node).type != "tuple":
        raise RefusedError(f"ignore_tags takes its keys from `{existing.text}`; add them there")
    return [edit.add_items(source, existing.node, [render(key) for key in keys])]
