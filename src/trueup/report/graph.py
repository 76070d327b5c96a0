"""Draw a `ModuleGraph` as `mermaid`, `dot` or JSON. The dashboard lays out `drawing_of`."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from trueup.model.estate.graph import ModuleGraph
from trueup.model.text import printable

_WORKSPACE, _MODULE, _STATE = "workspace", "module", "state"
_MERMAID_SHAPES = {_WORKSPACE: '["{}"]', _MODULE: '(["{}"])', _STATE: '[("{}")]'}
_DOT_SHAPES = {_WORKSPACE: "box", _MODULE: "ellipse", _STATE: "cylinder"}
_Node = tuple[str, str]  # its sort and label


@dataclass(slots=True)
class Drawing:
    nodes: dict[_Node, str] = field(default_factory=dict)  # each with its id
    edges: dict[tuple[str, str, bool], None] = field(default_factory=dict)  # True: reads state

    def node(self, sort: str, label: str) -> str:
        return self.nodes.setdefault((sort, printable(label)), f"n{len(self.nodes)}")


def drawing_of(graph: ModuleGraph) -> Drawing:
    drawing = Drawing()
    for target, calls in graph.calls.items():
        workspace = drawing.node(_WORKSPACE, target)
        for call in calls:
            caller = drawing.node(_MODULE, call.caller.label) if call.caller else workspace
            drawing.edges[caller, drawing.node(_MODULE, call.module.label), False] = None
    for link in graph.links:
        source = drawing.node(_WORKSPACE if link.is_workspace else _STATE, link.source)
        drawing.edges[drawing.node(_WORKSPACE, link.reader), source, True] = None
    return drawing


def mermaid(graph: ModuleGraph) -> str:
    drawing = drawing_of(graph)
    lines = [
        name + _MERMAID_SHAPES[sort].format(re.sub(r"[^\w ./@:~=,-]", _entity, label))
        for (sort, label), name in drawing.nodes.items()
    ]
    lines += [f"{a} {'-. state .->' if state else '-->'} {b}" for a, b, state in drawing.edges]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _entity(found: re.Match[str]) -> str:
    return f"#{ord(found[0])};"


def dot(graph: ModuleGraph) -> str:
    drawing = drawing_of(graph)
    lines = [
        f"{name} [label={json.dumps(label, ensure_ascii=False)}, shape={_DOT_SHAPES[sort]}]"
        for (sort, label), name in drawing.nodes.items()
    ]
    dashed = ' [style=dashed, label="state"]'
    lines += [f"{a} -> {b}{dashed if state else ''}" for a, b, state in drawing.edges]
    return "digraph trueup {\n  rankdir=LR;\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def graph_json(graph: ModuleGraph) -> str:
    users: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for target, calls in graph.calls.items():
        for call in calls:
            users[call.module.source, call.module.version].add(target)
    document = {
        "schema": 1,
        "workspaces": list(graph.calls),
        "modules": [
            {"source": source, "version": version, "workspaces": sorted(users[source, version])}
            for source, version in sorted(users, key=str)
        ],
        "state_links": [{"reader": link.reader, "source": link.source} for link in graph.links],
        "gaps": graph.gaps,
    }
    return json.dumps(document, indent=2) + "\n"
