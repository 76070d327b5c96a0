"""The block that the engine drafts for an import. It sets every argument, and is often invalid."""

from collections.abc import Collection, Iterator
from pathlib import Path

from trueup.terraform import hcl
from trueup.terraform.hcl import edit

_EMPTY: tuple[object, ...] = ("", [], {}, False, 0)


class Draft:
    """Its arguments are named by dotted paths without indexes, such as `ttl.enabled`."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        (block,) = hcl.parse(source, Path("draft.tf")).named("resource")
        self._arguments = list(_arguments_in(block, ""))
        values = [(path, hcl.literal(argument.node)) for path, argument in self._arguments]
        self.unread = {path for path, value in values if value is None and "." not in path}
        empty = {path for path, value in values if value in _EMPTY}
        self.empty_at_the_top = {path for path in empty if "." not in path}
        self.empty_in_blocks = empty - self.empty_at_the_top

    def pruned(self, left_out: Collection[str], ignored: Collection[str]) -> str:
        """The block without its nulls, and with `ignore_changes` for what is `ignored`."""
        splices = [
            edit.remove(self._source, argument.start, argument.end)
            for path, argument in self._arguments
            if (value := hcl.literal(argument.node)) is None
            or (path in left_out and (path not in self.empty_in_blocks or value in _EMPTY))
        ]
        text = edit.spliced(self._source, splices).decode().strip()
        if ignored:
            lifecycle = f"  lifecycle {{\n    ignore_changes = [{', '.join(sorted(ignored))}]\n  }}"
            text = f"{text.removesuffix('}')}\n{lifecycle}\n}}"
        return edit.realigned(text)


def _arguments_in(block: hcl.Block, above: str) -> Iterator[tuple[str, hcl.Attribute]]:
    for name, argument in block.body.attributes.items():
        yield above + name, argument
    for inner in block.body.blocks:
        yield from _arguments_in(inner, f"{above}{inner.type}.")
