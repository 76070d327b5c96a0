"""Build policy documents. `packed` splits statements to fit AWS's limits on size."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from trueup.aws.services import TYPES, WRITES, terraform_type
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import COMMERCIAL, Partition
from trueup.terraform.hcl.edit import render_block

Statement = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    body: dict[str, Any]

    @property
    def text(self) -> str:
        """The document as JSON without white space, which counts toward an SCP's size."""
        return compact(self.body)


@dataclass(frozen=True, slots=True)
class Guardrails:
    """What one `trueup guardrails` command made."""

    documents: list[Document]
    terraform: str
    notes: list[str]  # limits, and what to do before attaching
    lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # rows, by topic


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def policy(statements: list[Statement]) -> dict[str, Any]:
    return {"Version": "2012-10-17", "Statement": statements}


def packed(
    name: str, statements: Iterable[Statement], limit: int, partition: Partition = COMMERCIAL
) -> list[Document]:
    """Pack statements into documents of at most `limit` characters each."""
    statements = [json.loads(partition.localised(compact(statement))) for statement in statements]
    room = limit - len(compact(policy([])))
    groups: list[list[Statement]] = []
    left: list[int] = []
    for piece in (piece for statement in statements for piece in _pieces(statement, room - 1)):
        size = len(compact(piece)) + 1
        place = next((n for n, free in enumerate(left) if size <= free), len(groups))
        if place == len(groups):
            groups.append([])
            left.append(room)
        groups[place].append(piece)
        left[place] -= size
    numbered = len(groups) > 1
    return [
        Document(f"{name}-{number}" if numbered else name, policy(group))
        for number, group in enumerate(groups, 1)
    ]


def _pieces(statement: Statement, room: int) -> Iterator[Statement]:
    """Split a statement that is too large, along the longer of its two lists."""
    if len(compact(statement)) <= room:
        yield statement
        return
    key = max(("Action", "Resource"), key=lambda name: len(compact(statement[name])))
    empty = len(compact(statement | {key: [], "Sid": statement["Sid"] + "999"}))
    chunks: list[list[str]] = [[]]
    size = empty
    for item in statement[key]:
        cost = len(compact(item)) + 1
        if empty + cost > room:
            raise TrueupError(
                "the exempt roles and marker values leave no room in one policy; "
                "name fewer, or use a wildcard"
            )
        if size + cost > room:
            chunks.append([])
            size = empty
        chunks[-1].append(item)
        size += cost
    for number, chunk in enumerate(chunks, 1):
        yield statement | {key: chunk, "Sid": f"{statement['Sid']}{number}"}


def resource_block(resource_type: str, name: str, arguments: dict[str, Any]) -> str:
    """Write a Terraform block. A string that holds JSON is written with `jsonencode`."""
    header = f'resource "{resource_type}" "{name.replace("-", "_")}"'
    return render_block(header, arguments).rstrip("\n") + "\n"


def row_name(resource_type: str) -> str | None:
    """Find the row for this type itself, in any tool's spelling."""
    name = terraform_type(resource_type)
    for spelling in (name, name.replace("aws_default_", "aws_")):
        if spelling in WRITES:
            return spelling
    return None


@lru_cache(maxsize=4096)
def guarding_row(resource_type: str) -> str | None:
    """Find the type's own row, or that of the type of which it is a part."""
    name = terraform_type(resource_type)
    wholes = (
        row.name
        for row in TYPES.values()
        if name not in row.not_parts and any(fnmatchcase(name, part) for part in row.parts)
    )
    return row_name(name) or next(wholes, None)
