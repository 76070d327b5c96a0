"""`provider_tags` says which tag keys an AWS provider ignores, and which it adds by default."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trueup.terraform import hcl
from trueup.terraform.hcl.outline import code_files, plain

_REFERENCE = re.compile(r"(var|local)\.([\w-]+)")
_FROM_ENVIRONMENT = {
    "keys": "TF_AWS_IGNORE_TAGS_KEYS",
    "key_prefixes": "TF_AWS_IGNORE_TAGS_KEY_PREFIXES",
}
_DOUBT = (
    "its provider computes ignore_tags, and a plan does not show the result; list the keys "
    "there, or in a variable or a local that holds a plain list"
)


@dataclass(frozen=True, slots=True)
class ProviderTags:
    ignored: tuple[str, ...] = ()
    ignored_prefixes: tuple[str, ...] = ()
    defaults: tuple[str, ...] | None = ()  # None where they are computed
    doubt: str | None = None


def provider_blocks(folder: Path, alias: str | None) -> list[tuple[Path, hcl.Block]]:
    """The blocks that configure one alias of the AWS provider, overrides last."""
    return [
        (file, block)
        for file, body in _bodies(folder)
        for block in body.named("provider")
        if block.labels == ("aws",) and plain(block.body, "alias") == alias
    ]


def provider_tags(
    config: Mapping[str, Any], folder: Path | None, variables: Mapping[str, Any],
    env: Mapping[str, str],
) -> ProviderTags:  # fmt: skip
    """`config` is the provider's entry in a plan, which holds the values of constants only."""
    blocks = [b for _, b in provider_blocks(folder, config.get("alias"))] if folder else []
    dynamic = {inner.labels[0] for b in blocks for inner in b.body.named("dynamic") if inner.labels}

    def setting(block: str, name: str) -> Any:
        written = (config.get("expressions", {}).get(block) or [{}])[0].get(name)
        if block in dynamic:
            return hcl.NOT_LITERAL
        if written is None or "constant_value" in written:
            return (written or {}).get("constant_value") or ()
        found = [i.body.attributes.get(name) for b in blocks for i in b.body.named(block)]
        if folder and found and found[-1]:
            return _followed(found[-1].text, folder, variables)
        return hcl.NOT_LITERAL

    ignored = {name: setting("ignore_tags", name) for name in _FROM_ENVIRONMENT}
    keys, prefixes = (
        (*_texts(ignored[name]), *_texts([key.strip() for key in env.get(variable, "").split(",")]))
        for name, variable in _FROM_ENVIRONMENT.items()
    )
    defaults = setting("default_tags", "tags")
    return ProviderTags(
        keys,
        prefixes,
        None if defaults is hcl.NOT_LITERAL else _texts(defaults),
        _DOUBT if hcl.NOT_LITERAL in ignored.values() else None,
    )


def _followed(text: str, folder: Path, variables: Mapping[str, Any]) -> Any:
    """A bare `var.x` has its value in the plan, and a bare `local.x` may be a literal."""
    found = _REFERENCE.fullmatch(text)
    if not found:
        return hcl.NOT_LITERAL
    if found[1] == "var":
        return variables.get(found[2], hcl.NOT_LITERAL)
    values = [
        hcl.literal(block.body.attributes[found[2]].node)
        for _, body in _bodies(folder)
        for block in body.named("locals")
        if found[2] in block.body.attributes
    ]
    return values[-1] if values else hcl.NOT_LITERAL


def _texts(value: Any) -> tuple[str, ...]:
    listed = value if isinstance(value, list | dict) else ()
    return tuple(item for item in listed if item and isinstance(item, str))


def _bodies(folder: Path) -> list[tuple[Path, hcl.Body]]:
    bodies = []
    for file in code_files(folder):
        source = file.read_bytes()
        if file.suffix != ".json" and (b"provider" in source or b"locals" in source):
            try:
                bodies.append((file, hcl.parse(source, file)))
            except hcl.HclError:
                continue  # what it holds stays unknown, and so unwritten
    return bodies
