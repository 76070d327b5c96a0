"""`linked` replaces the ids among new resources with references, without making a cycle."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from trueup.terraform.editing.new_resource import Blocks
from trueup.terraform.editing.references import References
from trueup.terraform.hcl import edit
from trueup.terraform.plan.document import Values


def linked(resources: Mapping[str, Values], references: References) -> dict[str, Values]:
    """Each resource's arguments, by address. An id whose reference would close a cycle stays."""
    linker = _Linker(references)
    # A role's trust policy may name the function that uses the role. The plain argument wins.
    for address, arguments in resources.items():
        linker.link(address, "", arguments, in_documents=False)
    return {
        address: linker.link(address, "", arguments, in_documents=True)
        for address, arguments in resources.items()
    }


class _Linker:
    def __init__(self, references: References) -> None:
        self._references = references
        self._needs: dict[str, set[str]] = defaultdict(set)

    def link(self, address: str, argument: str, value: Any, *, in_documents: bool) -> Any:
        def inner(name: str, item: Any) -> Any:
            return self.link(address, name, item, in_documents=in_documents)

        if argument in ("tags", "description"):
            return value
        if isinstance(value, dict):
            return {name: inner(name, item) for name, item in value.items()}
        if isinstance(value, list):
            items = [inner(argument, item) for item in value]
            return Blocks(items) if isinstance(value, Blocks) else items
        if (document := edit.json_document(value)) is not None:
            return edit.jsonencode(inner("", document)) if in_documents else value
        if not isinstance(value, str) or isinstance(value, edit.Verbatim):
            return value
        for target, text in self._references.ways_to(argument, value, address.partition(".")[0]):
            if not self._leads_to(target, address):
                self._needs[address].add(target)
                return edit.Expression(text)
        return value

    def _leads_to(self, start: str, goal: str) -> bool:
        seen = {start}
        waiting = [start]
        while waiting:
            new = self._needs.get(waiting.pop(), set()) - seen
            seen |= new
            waiting += new
        return goal in seen
