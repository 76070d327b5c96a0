"""A provider's schema: the shape of its settings and of each resource type.

`ProviderSchema` asks the program once, and keeps the answer in the cache folder. A type is decoded
only when it is used, since the AWS provider describes some 2,000.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from trueup.config.folders import cache_folder
from trueup.diff.noise import read_only_names
from trueup.integrations.private_folder import SHORT_PARENT, private_folder
from trueup.model.errors import TrueupError
from trueup.terraform.provider import messages
from trueup.terraform.provider.process import ProviderProcess, grpc
from trueup.terraform.states.document import Instance, Names

Values = dict[str, Any]
Block = dict[str, Any]  # as `providers schema -json` gives it
_NESTINGS = {1: "single", 2: "list", 3: "set", 4: "map", 5: "group"}
_SECONDS_TO_ANSWER = 300


def cached_reply(program: Path, call: str, ask: Callable[[], bytes]) -> Path:
    """The file with a program's answer to a call that takes nothing, such as `GetSchema`."""
    status = program.stat()
    seen = (str(program.resolve()), status.st_size, status.st_mtime_ns)
    file = cache_folder("schemas") / f"{hashlib.sha256(repr(seen).encode()).hexdigest()}.{call}"
    with FileLock(f"{file}.lock"):
        if not file.exists():
            partly = file.with_name(f"{file.name}.part")
            partly.write_bytes(ask())
            partly.replace(file)
    return file


@dataclass(frozen=True)
class TypeSchema:
    version: int
    block: Block

    @cached_property
    def names(self) -> set[str]:
        return {name for name, _ in _members(self.block)}

    @cached_property
    def sensitive(self) -> list[Names]:
        return list(_paths(self.block, _is_sensitive))

    @cached_property
    def sets(self) -> set[Names]:
        """The collections whose order means nothing."""
        return set(_paths(self.block, _is_a_set))

    def is_read_only(self, names: Names) -> bool:
        dotted = ".".join(names) + "."
        return any(dotted.startswith(f"{name}.") for name in self._read_only)

    def decode(self, value: Values | None) -> Values | None:
        """Turn what msgpack gave into the values that `show -json` prints."""
        decoded: Values | None = _object(value, self.block)
        return decoded

    @cached_property
    def _read_only(self) -> list[str]:
        return ["id", *read_only_names(self.block)]


class ProviderSchema:
    def __init__(self, program: Path, version: str) -> None:
        self.program = program
        self.version = version
        reply = cached_reply(program, "GetSchema", self._ask).read_bytes()
        whole = messages.SchemaReply.FromString(reply)
        self._settings = bytes(whole.provider)
        entries = map(messages.MapEntry.FromString, whole.resources)
        self._encoded = {entry.key.decode(): bytes(entry.value) for entry in entries}
        self._types: dict[str, TypeSchema] = {}

    def __contains__(self, resource_type: str) -> bool:
        return resource_type in self._encoded

    def of(self, resource_type: str) -> TypeSchema:
        if resource_type not in self._types:
            self._types[resource_type] = _schema(self._encoded[resource_type])
        return self._types[resource_type]

    def why_unreadable(self, instance: Instance) -> str | None:
        """An engine upgrades an older instance, and refuses a newer one."""
        if instance.type not in self._encoded:
            return f"has no type {instance.type}"
        if instance.schema_version > self.of(instance.type).version:
            return f"is older than the release that wrote {instance.type}"
        return None

    def unknown_attributes(self, instance: Instance) -> list[str]:
        """Those with a value that only a newer release can have written. An upgrade drops them."""
        names = self.of(instance.type).names
        if not instance.attributes.keys() > names:
            return []
        return sorted(
            name for name in instance.attributes.keys() - names if instance.attributes[name]
        )

    def configuration(self, settings: Values) -> Values:
        """The value of a `provider` block that has these arguments, and leaves all others out."""
        return {
            name: settings.get(name, empty)
            for name, empty in _empty(_schema(self._settings).block).items()
        }

    def _ask(self) -> bytes:
        with private_folder(SHORT_PARENT) as private:
            folder = private.path
            process = ProviderProcess(self.program, folder, {"HOME": str(folder)}, folder, "5,6")
            try:
                return process.ask("GetSchema", b"", _SECONDS_TO_ANSWER)
            except (OSError, grpc.RpcError):
                raise TrueupError(f"the provider {self.program} did not start") from None
            finally:
                process.stop()


def _schema(encoded: bytes) -> TypeSchema:
    schema = messages.Schema.FromString(encoded)
    return TypeSchema(schema.version, _block(schema.block))


def _block(encoded: bytes) -> Block:
    block = messages.Block.FromString(encoded)
    return {
        "attributes": dict(map(_attribute, block.attributes)),
        "block_types": {
            inner.name.decode(): {"block": _block(inner.block), "nesting": _NESTINGS[inner.nesting]}
            for inner in map(messages.NestedBlock.FromString, block.blocks)
        },
    }


def _attribute(encoded: bytes) -> tuple[str, Values]:
    attribute = messages.Attribute.FromString(encoded)
    about = {flag: getattr(attribute, flag) for flag in ("optional", "computed", "sensitive")}
    if attribute.nested_type:  # protocol 6 alone has these
        inner = messages.NestedType.FromString(attribute.nested_type)
        about["nested_type"] = {"attributes": dict(map(_attribute, inner.attributes))}
        about["nesting"] = _NESTINGS[inner.nesting]
    else:
        about["type"] = json.loads(attribute.type)
    return attribute.name.decode(), about


def _members(block: Block) -> Iterator[tuple[str, Values]]:
    yield from block["attributes"].items()
    yield from block.get("block_types", {}).items()


def _inner(member: Values) -> Block | None:
    return member.get("block") or member.get("nested_type")


def _paths(block: Block, is_wanted: Callable[[Values], bool]) -> Iterator[Names]:
    for name, member in _members(block):
        inner = _inner(member)
        below = list(_paths(inner, is_wanted)) if inner else []
        # The keys of a map of blocks are not known here, so the whole map stands for them.
        if is_wanted(member) or (below and member["nesting"] == "map"):
            yield (name,)
        yield from ((name, *path) for path in below)


def _is_sensitive(member: Values) -> bool:
    return bool(member.get("sensitive"))


def _is_a_set(member: Values) -> bool:
    kind = member.get("type")
    return member.get("nesting") == "set" or (isinstance(kind, list) and kind[0] == "set")


def _empty(block: Block) -> Values:
    values: Values = dict.fromkeys(block["attributes"])
    for name, member in block["block_types"].items():
        if member["nesting"] == "group":
            values[name] = _empty(member["block"])
        else:
            values[name] = {"single": None, "map": {}}.get(member["nesting"], [])
    return values


def _object(value: Any, block: Block) -> Any:
    if not isinstance(value, dict):
        return None
    decoded = {}
    for name, member in _members(block):
        item = value.get(name)
        inner = _inner(member)
        if inner is None:
            decoded[name] = _typed(item, member["type"])
        elif member["nesting"] == "map":
            decoded[name] = item and {key: _object(one, inner) for key, one in item.items()}
        elif member["nesting"] in ("list", "set") and (item or "block" in member):
            decoded[name] = [_object(one, inner) for one in item or ()]
        else:
            decoded[name] = item and _object(item, inner)
    return decoded


def _typed(value: Any, kind: Any) -> Any:
    if value is None or kind in ("string", "bool"):
        return value
    if kind == "number":  # one that no float holds exactly comes as text
        return json.loads(value) if isinstance(value, str) else value
    if kind == "dynamic":  # it comes with its type
        return _typed(value[1], json.loads(value[0]))
    if kind[0] == "object":
        return {name: _typed(item, kind[1][name]) for name, item in value.items()}
    if kind[0] == "map":
        return {key: _typed(item, kind[1]) for key, item in value.items()}
    if kind[0] == "tuple":
        return [_typed(item, inner) for item, inner in zip(value, kind[1], strict=True)]
    return [_typed(item, kind[1]) for item in value]
