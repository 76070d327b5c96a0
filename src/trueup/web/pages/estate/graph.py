"""The module graph, and which workspaces use each module."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

from cachetools import TTLCache, cached
from fastapi import Response

from trueup.model.estate.graph import ModuleGraph
from trueup.model.text import printable
from trueup.project import Project
from trueup.report.graph import drawing_of
from trueup.scan.module_graph import build_graph
from trueup.web.pages.estate.graph_layout import Edge, lay_out
from trueup.web.pages.frame.layout import page_router
from trueup.web.pages.frame.page_request import Typed, Visitor

router = page_router()
_KEPT_SECONDS = 60
_MOST_DRAWN = 80
_LINE = 27  # characters across a node


def cached_graph(project: Project) -> Callable[[], ModuleGraph]:
    """Building it reads all the code, so one reading serves every visitor for a minute."""

    @cached(TTLCache(1, _KEPT_SECONDS), condition=threading.Condition())
    def graph() -> ModuleGraph:
        return build_graph(project)

    return graph


@router.get("/modules")
def modules(visit: Visitor, q: Typed = "") -> Response:
    graph: ModuleGraph = visit.request.app.state.graph()
    drawing = drawing_of(graph)
    nodes = {name: node for node, name in drawing.nodes.items()}
    labels = _matching([label for _, label in drawing.nodes], q)
    focus = [name for name, (_, label) in nodes.items() if label in labels]
    edges = list(drawing.edges)
    backward = [(used, user, state) for user, used, state in edges]
    related = list(dict.fromkeys([*_reached(focus, edges), *_reached(focus, backward)]))
    kept = dict.fromkeys(related[:_MOST_DRAWN])
    drawn = [edge for edge in edges if edge[0] in kept and edge[1] in kept]
    return visit.page(
        "modules.html",
        nodes=nodes,
        lines={name: _wrapped(nodes[name][1]) for name in kept},
        layout=lay_out(list(kept), drawn),
        left_out=len(related) - len(kept),
        users=_users(graph, labels),
        gaps=graph.gaps,
        q=q,
    )


def _matching(labels: Sequence[str], typed: str) -> set[str]:
    """A whole name means that one, in each of its versions, and not longer names that hold it."""
    whole = {label for label in labels if typed in (label, label.partition(" @ ")[0])}
    return whole or {label for label in labels if typed.casefold() in label.casefold()}


def _wrapped(label: str) -> list[str]:
    """The whole label, since any part may be what tells it from another. It breaks after a `/`."""
    lines = [""]
    for piece in re.findall(rf"[^/ ]{{0,{_LINE - 1}}}[/ ]|[^/ ]{{1,{_LINE}}}", label):
        if len(lines[-1] + piece) > _LINE:
            lines.append("")
        lines[-1] += piece
    return lines


def _reached(starts: Sequence[str], edges: Sequence[Edge]) -> list[str]:
    """The nearest first."""
    found = dict.fromkeys(starts)
    while new := [to for origin, to, _ in edges if origin in found and to not in found]:
        found |= dict.fromkeys(new)
    return list(found)


def _users(graph: ModuleGraph, labels: set[str]) -> list[tuple[str, list[str]]]:
    """All the users of each module that has one of these labels, or whose user has."""
    users: dict[str, set[str]] = defaultdict(set)
    for target, calls in graph.calls.items():
        for call in calls:
            users[printable(call.module.label)].add(printable(target))
    listed = [(m, sorted(using)) for m, using in users.items() if m in labels or using & labels]
    return sorted(listed, key=lambda item: (-len(item[1]), item[0]))
