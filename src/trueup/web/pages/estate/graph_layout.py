"""Lay a graph out in columns, so that no line passes behind a node that is not one of its ends."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

Edge = tuple[str, str, bool]  # a user, what it uses, and whether that is its state
Cell = tuple[int, int]  # a column and a row


@dataclass(frozen=True, slots=True)
class Line:
    edge: Edge
    cells: Sequence[Cell]  # from left to right; no node stands in those between the ends
    is_backward: bool  # its user is on the right, since two workspaces read each other's state


@dataclass(frozen=True, slots=True)
class Layout:
    cells: dict[str, Cell]
    lines: list[Line]

    @property
    def size(self) -> Cell:
        used = [*self.cells.values(), *(cell for line in self.lines for cell in line.cells)]
        return max(column for column, _ in used) + 1, max(row for _, row in used) + 1


def lay_out(names: Sequence[str], edges: Sequence[Edge]) -> Layout:
    edges = [edge for edge in edges if edge[0] != edge[1]]
    columns: dict[Hashable, int] = dict(_columns(names, edges).items())
    routes: dict[Edge, list[Hashable]] = {}
    for edge in edges:
        left, right = sorted(edge[:2], key=columns.__getitem__)
        # Lines of one sort that end at one node may share their way without saying anything false.
        shared = edge if right == edge[0] else edge[1:]
        lanes = {(shared, column): column for column in range(columns[left] + 1, columns[right])}
        columns.update(lanes.items())
        routes[edge] = [left, *lanes, right]
    cells = _rows(columns, list(routes.values()))
    lines = [
        Line(edge, [cells[stop] for stop in route], route[0] != edge[0])
        for edge, route in routes.items()
    ]
    return Layout({name: cells[name] for name in names}, lines)


def _columns(names: Sequence[str], edges: Sequence[Edge]) -> dict[str, int]:
    """Each node stands right of all its users. One edge of each cycle is turned round."""
    users: dict[str, set[str]] = {name: set() for name in names}
    for user, used, _ in edges:
        users[used].add(user)
    while True:
        try:
            order = list(TopologicalSorter(users).static_order())
            break
        except CycleError as cycle:
            user, used = cycle.args[1][:2]
            users[used].discard(user)
    position = {name: number for number, name in enumerate(order)}
    before = defaultdict(set)
    for edge in edges:
        left, right = sorted(edge[:2], key=position.__getitem__)
        before[right].add(left)
    columns: dict[str, int] = {}
    for name in order:
        columns[name] = max((columns[left] + 1 for left in before[name]), default=0)
    return {name: columns[name] for name in names}


def _rows(columns: dict[Hashable, int], routes: Sequence[list[Hashable]]) -> dict[Hashable, Cell]:
    before = defaultdict(list)
    for route in routes:
        for left, right in pairwise(route):
            before[right].append(left)
    cells: dict[Hashable, Cell] = {}

    def beside_its_users(stop: Hashable) -> float:
        rows = [cells[left][1] for left in before[stop]]
        return sum(rows) / len(rows) if rows else 0

    for column in sorted(set(columns.values())):
        stops = sorted((s for s, at in columns.items() if at == column), key=beside_its_users)
        cells |= {stop: (column, row) for row, stop in enumerate(stops)}
    return cells
