"""Lay imported resources out as files: one for each subject, and one for the `import` blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trueup.model.remedies.imports import Import
from trueup.model.text import counted
from trueup.sources.workspaces.edits.imports.names import free_name
from trueup.terraform.editing.new_resource import Blocks
from trueup.terraform.hcl import edit
from trueup.terraform.plan.document import Values

_OWN_FILE_FROM = 4  # blocks; smaller subjects of one service share a file
_FIRST = ("provider", "name", "function_name", "bucket", "identifier", "description")
_PAIRED = {"to_port": "from_port", "value": "key"}  # each follows the other


@dataclass(frozen=True, slots=True)
class NewBlock:
    item: Import
    address: str
    arguments: Values
    ignored: Mapping[str, str]  # the `ignore_changes` entries, each with its reason


def lay_out(blocks: Sequence[NewBlock], folder: Path, heading: Sequence[str]) -> dict[Path, bytes]:
    """`blocks` has each parent before its parts. No file that exists is touched."""
    texts: dict[Path, list[str]] = {}

    def add(stem: str, parts: list[str]) -> None:
        def is_taken(name: str) -> bool:
            paths = (folder / f"{name}{suffix}" for suffix in (".tf", ".tofu"))
            return any(path in texts or path.exists() for path in paths)

        texts[folder / f"{free_name(stem, is_taken)}.tf"] = parts

    subjects = _subjects(blocks)
    for stem, members in subjects.items():
        add(stem, [_resource(block) for block in members])
    ordered = (block for members in subjects.values() for block in members)
    comments = ["\n".join(map(edit.comment, heading))] if heading else []
    # Two pull requests that import different things then add different files.
    stem = f"imports {next(iter(subjects))}" if len(subjects) == 1 else "imports"
    add(stem, [*comments, *(import_block(b.address, b.item.import_id) for b in ordered)])
    return {path: ("\n\n".join(parts) + "\n").encode() for path, parts in texts.items()}


def in_reading_order(imports: Sequence[Import], addresses: Mapping[str, str]) -> list[Import]:
    """Each is followed by its parts. Types keep their order, and those of one type go by name."""
    parts: dict[str | None, dict[str, list[Import]]] = defaultdict(dict)
    for item in imports:
        parent = item.parent if item.parent in addresses else None
        parts[parent].setdefault(item.resource_type, []).append(item)

    def below(parent: str | None) -> Iterator[Import]:
        for siblings in parts[parent].values():
            for item in sorted(siblings, key=lambda one: _natural(addresses[one.id])):
                yield item
                yield from below(item.id)

    return list(below(None))


def _natural(text: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text)


def import_block(address: str, import_id: str, provider: Values | None = None) -> str:
    arguments = {"to": edit.Expression(address), "id": import_id, **(provider or {})}
    return edit.render_block("import", arguments)


def tree(blocks: Sequence[NewBlock]) -> Iterator[str]:
    """The addresses, each under that of its parent."""
    depths: dict[str | None, int] = {}
    for block in blocks:
        item = block.item
        depths[item.id] = depths.get(item.parent, -1) + 1
        is_telling = not item.finding.child and len(item.import_id) < 40
        yield (
            "  " * depths[item.id] + block.address + (f"  ({item.import_id})" if is_telling else "")
        )


def default_tags_note(added: Mapping[str, Sequence[str]]) -> list[str]:
    """`added` has the keys that each resource gains."""
    keys = sorted({key for keys in added.values() for key in keys})
    if not keys:
        return []
    tagged = counted(sum(map(bool, added.values())), "resource")
    return [
        f"Importing this adds the provider's default tags: {', '.join(keys)}.",
        f"So the plan also updates {tagged}, in their tags alone.",
    ]


def _subjects(blocks: Sequence[NewBlock]) -> dict[str, list[NewBlock]]:
    tops: dict[str | None, NewBlock] = {}
    for block in blocks:
        tops[block.item.id] = tops.get(block.item.parent, block)
    sizes = Counter(top.address for top in tops.values())
    small: dict[str, list[str]] = defaultdict(list)  # the types of the small subjects, by service
    for address, size in sizes.items():
        if size < _OWN_FILE_FROM:
            small[_service(address)].append(address.partition(".")[0])
    types = {service: set(kinds) for service, kinds in small.items()}
    subjects: dict[str, list[NewBlock]] = {}
    for block in blocks:
        address = tops[block.item.id].address
        kind, _, name = address.removeprefix("aws_").partition(".")
        service = _service(address)
        if sizes[address] >= _OWN_FILE_FROM or len(small[service]) == 1:
            stem = f"{kind} {name.removeprefix(kind.rpartition('_')[2] + '_')}"
        else:
            stem = _plural(kind) if len(types[service]) == 1 else service
        subjects.setdefault(stem, []).append(block)
    return subjects


def _service(address: str) -> str:
    return re.split(r"[_.]", address)[1]


def _plural(word: str) -> str:
    return re.sub(r"(?<=[^aeo])y$", "ie", word).removesuffix("s") + "s"


def _resource(block: NewBlock) -> str:
    kind, name = block.address.split(".")
    paragraphs = _paragraphs(block.arguments)
    if block.ignored:
        lines = []
        for reason in dict.fromkeys(block.ignored.values()):
            entries = (entry for entry, why in block.ignored.items() if why == reason)
            lines += [edit.comment(reason), *(f"{entry}," for entry in entries)]
        ignoring = f"ignore_changes = {edit.enclosed('[', lines, ']')}"
        paragraphs.append(f"lifecycle {edit.enclosed('{', [ignoring], '}')}")
    return f'resource "{kind}" "{name}" {_body(paragraphs)}'


def _paragraphs(arguments: Values) -> list[str]:
    """Short arguments, with what identifies the resource first; then long ones, blocks and tags."""
    ordered = dict(sorted(arguments.items(), key=lambda pair: _position(*pair)))
    texts = {
        name: edit.render_argument(value)
        for name, value in ordered.items()
        if not isinstance(value, Blocks)
    }
    tags = texts.pop("tags", None)
    short = {name: text for name, text in texts.items() if "\n" not in text}
    paragraphs = ["\n".join(edit.aligned(short))] if short else []
    paragraphs += [f"{name} = {text}" for name, text in texts.items() if name not in short]
    for name, value in ordered.items():
        if isinstance(value, Blocks):
            paragraphs += [f"{name} {_body(_paragraphs(inner))}" for inner in value]
    return [*paragraphs, f"tags = {tags}"] if tags else paragraphs


def _position(name: str, value: Any) -> tuple[int, str, bool]:
    if name in _FIRST:
        return _FIRST.index(name), name, False
    is_reference = isinstance(value, edit.Expression)
    is_parent = is_reference and name in ("vpc_id", "security_group_id", "route_table_id", "role")
    if is_parent or name.startswith("destination_"):
        return len(_FIRST) + (not is_parent), name, False
    rank = len(_FIRST) + (2 if is_reference else 3)
    return rank, _PAIRED.get(name, name), name in _PAIRED


def _body(paragraphs: Sequence[str]) -> str:
    return edit.enclosed("{", ["\n\n".join(paragraphs)] if paragraphs else [], "}")
