"""Put references in the place of literal ids in new code, through modules' outputs too."""

import copy
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tree_sitter import Node

from trueup.model.paths import value_at
from trueup.terraform import hcl
from trueup.terraform.engine.session import EngineError, EngineSession
from trueup.terraform.hcl import edit, syntax
from trueup.terraform.hcl.outline import outline
from trueup.terraform.plan.document import Plan, PlannedResource, Values, config_address

_OUTPUT = "trueup_module_outputs"
# What names one thing only, wherever it is written.
_UNIQUE = re.compile(
    r"arn:.+|[a-z]+(-[a-z]+)?-[0-9a-f]{8,}|[0-9a-f]{8}(-[0-9a-f]{4,12}){4}|Z[A-Z0-9]{9,}"
)
_NAMING = ("arn", "name", "function_name", "key_name", "id", "url")
# Other values that stand for one resource, or for what AWS made along with it.
_DERIVED = (
    *("invoke_arn", "qualified_arn", "execution_arn", "stream_arn", "arn_suffix", "dns_name"),
    *("bucket_regional_domain_name", "repository_url", "root_resource_id"),
    *("default_security_group_id", "default_route_table_id", "default_network_acl_id"),
)
# What an argument names, where that is not the end of its type's name.
_KINDS = {"_key": "_key_pair", "_target_bucket": "_bucket", "_parent": "_resource"}
_ARN_PART = re.compile(r"[/:]")
_ARGUMENT_ENDING = re.compile(r"(_(name|id|identifier|url))?s?$")
_OUTERMOST_CALL = re.compile(r'module\.([\w-]+)(?:\[(\d+|"(?:[^"\\]|\\.)*")\])?')
_DEEPEST = 3


def plan_with_module_outputs(session: EngineSession) -> tuple[Values, Values]:
    """A plan's document, and what each of the root's module calls gives, which no plan shows."""
    folder = session.workspace.directory
    names = sorted({call.name for call in outline(folder, session.workspace.engine).calls})
    if names:
        file = folder / f"{_OUTPUT}.tf"
        calls = {name: edit.Expression(f"module.{name}") for name in names}
        block = edit.render_block(f'output "{_OUTPUT}"', {"value": calls, "sensitive": True})
        session.shadow.write(file, f"{block}\n".encode())
        try:
            with suppress(EngineError):  # an ephemeral output, for one, cannot be shown
                document = session.plan().document
                return document, _take_output(document)
        finally:
            session.shadow.remove(file)
    return session.plan().document, {}


def _take_output(document: Values) -> Values:
    ((document.get("planned_values") or {}).get("outputs") or {}).pop(_OUTPUT, None)
    state = (document.get("prior_state") or {}).get("values") or {}
    (state.get("outputs") or {}).pop(_OUTPUT, None)
    return (document.get("output_changes") or {}).pop(_OUTPUT, {}).get("after") or {}


class References:
    """What code in the root module can call each resource of a plan."""

    def __init__(self, plan: Plan, module_outputs: Mapping[str, Any]) -> None:
        self._module_outputs = module_outputs
        root = (plan.document.get("configuration") or {}).get("root_module") or {}
        self._calls = root.get("module_calls") or {}
        self._named: dict[str, list[tuple[PlannedResource, str]]] = {}
        lasting = (r for r in plan.by_address.values() if r.action in ("no-op", "update"))
        # A setting such as a bucket's versioning has its parent's id, and no ARN.
        self._add(sorted(lasting, key=lambda r: (r.arn is None, len(r.address))))

    def including(self, resources: Iterable[PlannedResource]) -> "References":
        """A copy that can also refer to these, by their `declared` values."""
        more = copy.copy(self)
        more._named = {value: list(holders) for value, holders in self._named.items()}
        more._add(resources)
        return more

    def _add(self, resources: Iterable[PlannedResource]) -> None:
        for resource in resources:
            for attribute in (*_NAMING, *_DERIVED):
                value = (resource.declared or {}).get(attribute)
                if value and isinstance(value, str):
                    self._named.setdefault(value, []).append((resource, attribute))

    def put_in(self, path: Path, source: bytes, earlier: bytes = b"", editing: str = "") -> bytes:
        """Replace the literals that `earlier` lacks. `editing` is an address not to refer to."""
        own = _outermost(config_address(editing))
        splices = []
        for block in hcl.parse(source, path).blocks:
            if block.type not in ("resource", "module", "data", "locals"):
                continue
            for name, node in _strings(block):
                value = hcl.literal(node)
                if (node.text or b"") in earlier or not isinstance(value, str):
                    continue
                ways = self.ways_to(name, value, block.labels[0] if block.labels else "")
                if text := next(
                    (t for at, t in ways if _outermost(config_address(at)) != own), None
                ):
                    splices.append(edit.Splice(node.start_byte, node.end_byte, text.encode()))
        return edit.spliced(source, splices)

    def ways_to(self, argument: str, value: str, user: str) -> Iterator[tuple[str, str]]:
        """Each expression that gives the value, after the address that it depends on.

        `user` is the type of the resource whose argument this is.
        """
        holders = self._holders(argument, value, user)
        yield from self._expressions(holders, value)
        if holders or not value.startswith("arn:"):
            return
        for end in reversed([found.start() for found in _ARN_PART.finditer(value)]):
            start = value[:end]  # as a bucket's ARN is the start of its objects'
            if start.count(":") >= 5:
                for address, text in self._expressions(self._named.get(start, []), start):
                    yield address, edit.interpolated("", text, value[end:])

    def _holders(self, argument: str, value: str, user: str) -> list[tuple[PlannedResource, str]]:
        """A name may be anything's, so it counts only where the argument says of what."""
        kind = "_" + _ARGUMENT_ENDING.sub("", argument, count=1)
        found = [
            (resource, attribute)
            for resource, attribute in self._named.get(value, ())
            if _UNIQUE.fullmatch(value)
            or attribute in _DERIVED
            or resource.type.endswith((kind, _KINDS.get(kind, kind)))
        ]
        if _UNIQUE.fullmatch(value):
            return found
        service = user.split("_")[:2]  # an ECS and an EKS cluster may have one name
        return sorted(found, key=lambda pair: pair[0].type.split("_")[:2] != service)

    def _expressions(
        self, holders: Iterable[tuple[PlannedResource, str]], value: str
    ) -> Iterator[tuple[str, str]]:
        for resource, attribute in holders:
            if not resource.address.startswith("module."):
                yield resource.address, f"{resource.address}.{attribute}"
            elif output := self._output(resource, value):
                yield resource.address, output

    def _output(self, resource: PlannedResource, value: str) -> str | None:
        """Of the outputs that give the value, the plainest of those named after the resource."""
        call = _OUTERMOST_CALL.match(resource.address)
        if call is None or call[1] not in self._module_outputs:
            return None
        outputs = self._module_outputs[call[1]]
        if call[2]:  # the engine leaves out an instance that has no outputs
            outputs = value_at(outputs, (json.loads(call[2], strict=False),))
        declared = self._calls.get(call[1], {}).get("module", {}).get("outputs", {})
        words = {*resource.type.split("_"), "arn" if value.startswith("arn:") else "id"}
        found = [
            (-len(words & set(name.split("_"))), len(keys), len(name), f"{call[0]}.{name}{keys}")
            for name, output in (outputs or {}).items()
            if not declared.get(name, {}).get("sensitive")
            for keys in _ways_to(value, output, _DEEPEST)
        ]
        return min(found)[-1] if found else None


def _ways_to(value: str, holder: Any, depth: int) -> Iterator[str]:
    if holder == value:
        yield ""
    elif depth and isinstance(holder, dict | list):
        for key, inner in holder.items() if isinstance(holder, dict) else enumerate(holder):
            yield from (f"[{edit.render(key)}]{rest}" for rest in _ways_to(value, inner, depth - 1))


def _strings(block: hcl.Block) -> Iterator[tuple[str, Node]]:
    """Each plain string that is a value, with its argument's name. Tags are only words."""
    for name, attribute in block.body.attributes.items():
        pairs = syntax.descendants(attribute.node, "object_elem")
        keys = {hcl.parts(pair)[0].start_byte for pair in pairs}
        for node in syntax.descendants(attribute.node, "string_lit"):
            if name != "tags" and node.start_byte not in keys:
                yield name, node
    for inner in block.body.blocks:
        yield from _strings(inner)


def _outermost(address: str) -> list[str]:
    return address.split(".")[:2]
